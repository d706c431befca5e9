"""Who waits for whom. No state runs here."""

import importlib
import inspect
import pkgutil
import re
from pathlib import Path

import pytest

import salt_ext.legacy.states
import salt_ext.stack
import salt_ext.states
from salt_ext.core import registry
from salt_ext.core.errors import InputError
from salt_ext.stack.declared import declared_by, kind_named, refs_of
from salt_ext.stack.order import for_apply


def low(state_id, function, **arguments):
    module, _, fun = function.partition(".")
    return {"__id__": state_id, "name": state_id, "state": module, "fun": fun, **arguments}


def waits(*chunks, orders=None):
    """For each id, all ids that are done before it starts."""
    nodes, found = for_apply(chunks, orders or {}), {}
    for node in nodes:
        earlier = [*node.waits_for, *(each for each in nodes if each.phase < node.phase)]
        found[node] = set(earlier).union(*(found[each] for each in earlier))

    def name(node):
        return node.low["__id__"] + "'" * bool(node.first_pass_of)

    return {name(node): set(map(name, earlier)) for node, earlier in found.items()}


def state_functions(package):
    for info in pkgutil.iter_modules(package.__path__):
        module = importlib.import_module(f"{package.__name__}.{info.name}")
        for name, function in inspect.getmembers(module, inspect.isfunction):
            if function.__module__ == module.__name__ and not name.startswith(("_", "mod_")):
                yield f"{getattr(module, '__virtualname__', info.name)}.{name}"


def test_every_state_is_known_to_the_ordering():
    functions = [*state_functions(salt_ext.states), *state_functions(salt_ext.legacy.states)]
    assert len(functions) > 40
    unknown = [each for each in functions if not declared_by(low("x", each))]
    assert unknown == ["aws_waiter.satisfied"], "which declares no resource"


def test_every_reference_leads_to_a_kind():
    named = {kind_named(ref) for kind in registry.names() for ref in refs_of(kind)}
    assert len(named) > 10 and named <= set(registry.names())


def test_the_runner_names_no_kind():
    files = list(Path(salt_ext.stack.__file__).parent.rglob("*.py"))
    pattern = re.compile(rf"\b({'|'.join(registry.names())})\b")
    assert files and [path.name for path in files if pattern.search(path.read_text())] == []


NETWORK = (
    low("gateway", "aws_internet_gateway.present", vpc="vpc"),
    low("far", "aws_internet_gateway.present", vpc="other"),
    low("open", "aws_subnet.present", vpc="vpc", map_public_ip=True),
    low("closed", "aws_subnet.present", vpc="vpc"),
    low("vpc", "aws_vpc.present"),
)


@pytest.mark.parametrize(
    ("function", "arguments", "expected"),
    [
        ("aws_instance.running", {"subnet": "closed"}, {"closed"}),
        ("aws_instance.running", {"subnet": "open"}, {"open", "gateway"}),
        ("aws_instance.running", {"subnet": "open", "assign_public_ip": False}, {"open"}),
        (
            "aws_instance.present",
            {"subnet": "closed", "assign_public_ip": 1},
            {"closed", "gateway"},
        ),
        ("aws_nat_gateway.present", {"subnet": "closed"}, {"closed", "gateway"}),
        ("aws_nat_gateway.present", {"subnet": "closed", "connectivity": "private"}, {"closed"}),
        ("boto_vpc.nat_gateway_present", {"subnet_name": "closed"}, {"closed", "gateway"}),
    ],
)
def test_only_a_public_address_waits_for_the_gateway(function, arguments, expected):
    assert waits(low("it", function, **arguments), *NETWORK)["it"] == {"vpc", *expected}


def test_namesakes_in_other_regions_and_vpcs_are_not_waited_for():
    found = waits(
        low("it", "aws_instance.running", subnet="a", vpc="main", region="eu-west-1"),
        low("right", "aws_subnet.present", name="a", vpc="main", region="eu-west-1"),
        low("other vpc", "aws_subnet.present", name="a", vpc="side", region="eu-west-1"),
        low("other region", "aws_subnet.present", name="a", vpc="main", region="us-east-1"),
    )
    assert found["it"] == {"right"}


def test_a_group_in_two_states_needs_no_extra_pass():
    found = waits(
        low("bare", "aws_security_group.present", name="web"),
        low("db", "aws_security_group.present", ingress=[{"group": "web"}]),
        low("rules", "aws_security_group.present", name="web", ingress=[{"group": ["db", "web"]}]),
    )
    assert found == {"bare": set(), "db": {"bare"}, "rules": {"bare", "db"}}


def test_a_subnet_whose_table_leads_back_to_it_is_made_in_two_passes():
    found = waits(
        low("a", "aws_subnet.present", route_table="table"),
        low("table", "aws_route_table.present", routes=[{"instance": "router"}]),
        low("router", "aws_instance.running", subnet="a"),
    )
    assert found["router"] == {"a'"}
    assert found["a"] == {"a'", "router", "table"}


def test_a_cycle_is_named():
    with pytest.raises(InputError, match="a -> vpc -> note -> a"):
        waits(
            low("vpc", "aws_vpc.present", require=[{"cmd": "note"}]),
            low("note", "cmd.run", watch=[{"aws_subnet": "a"}]),
            low("a", "aws_subnet.present", vpc="vpc"),
        )


def test_other_states_and_given_orders_keep_their_place():
    found = waits(
        low("a", "aws_vpc.present"),
        low("b", "aws_vpc.present"),
        low("note", "cmd.run"),
        low("c", "aws_vpc.present"),
        low("old", "aws_vpc.absent"),
        low("d", "aws_vpc.present"),
        low("last", "aws_vpc.present"),
        orders={("last", "aws_vpc"): "last"},
    )
    assert [len(earlier) for earlier in found.values()] == [0, 0, 2, 3, 4, 5, 6]


def test_removals_that_name_nothing_go_by_kind():
    kinds = ("vpc", "internet_gateway", "subnet", "security_group", "nat_gateway", "instance")
    found = waits(*(low(kind, f"aws_{kind}.absent") for kind in kinds))
    assert found["vpc"] == set(kinds[1:])
    assert found["internet_gateway"] == found["subnet"] == {"nat_gateway", "instance"}
    assert found["security_group"] == {"instance"}
