"""Salt's compiled states and results, as the engine's types."""

import copy

import pytest

from salt_ext.salt_io.runs import memory_of, run_of, state_of, tag_of


def low(function, name="web", **more):
    module, _, fun = function.partition(".")
    return {"state": module, "fun": fun, "name": name, "__id__": "it", "__sls__": "shop", **more}


def scope(lows, running, results, test=False):
    dunders = {"__lowstate__": lows, "__low__": running, "__running__": results}
    return {"__salt__": {}, "__opts__": {"test": test}, "__context__": {}, **dunders}


def test_a_state_has_its_authors_arguments_and_none_of_salts():
    state = state_of(low("aws_vpc.absent", " main ", tags=None, require=["x"], __env__="dev"))

    assert (state.name, state.sls, state.saltenv, state.removes) == ("main", "shop", "dev", True)
    assert state.written == {"name": " main ", "tags": None}
    assert state.label == "it (aws_vpc.absent)"


@pytest.mark.parametrize(
    ("function", "written", "meant", "arguments"),
    [
        (
            "boto_secgroup.absent",
            {"vpc_id": "v"},
            "aws_security_group.absent",
            {"vpc": "v"},
        ),
        (
            "boto_vpc.route_table_present",
            {"subnet_names": "a", "subnet_ids": ["subnet-1"], "vpc_name": None},
            "aws_route_table.present",
            {"subnets": ["a", "subnet-1"]},
        ),
        ("file.managed", {}, "file.managed", {}),
    ],
)
def test_an_old_state_stands_for_a_native_one(function, written, meant, arguments):
    state = state_of(low(function, **written))

    assert f"{state.kind}.{state.goal}" == meant
    assert state.arguments == {"name": "web", **written, **arguments}


@pytest.mark.parametrize(
    ("earlier", "own", "may_batch"),
    [
        ({"result": True, "changes": {}}, {}, True),
        ({"result": True, "changes": {"size": {}}}, {}, False),
        ({"result": False, "changes": {}}, {}, False),
        ({"result": None, "changes": {}}, {}, False),
        ({"result": True, "changes": {}}, {"retry": True}, False),
        ({"result": True, "changes": {}}, {"parallel": True}, False),
        ({"result": True, "changes": {}}, {"__prereq__": True}, False),
    ],
)
def test_when_a_state_may_use_a_batched_read(earlier, own, may_batch):
    lows = [low("cmd.run"), low("aws_vpc.present", **own)]

    assert run_of(scope(lows, lows[1], {tag_of(lows[0]): earlier})).may_batch is may_batch


def test_a_function_that_a_state_calls_leaves_the_history_alone():
    lows = [low("aws_vpc.present")]
    of_state = scope(lows, lows[0], {})
    history = run_of(of_state).history

    run_of({key: of_state[key] for key in ("__salt__", "__opts__", "__context__")})

    assert run_of(of_state).history is history


def test_a_copy_of_the_context_holds_no_connection():
    own = scope([], {}, {})
    memory_of(own).connections["aws"] = object()

    assert copy.deepcopy(own["__context__"])["salt_ext"].connections == {}
