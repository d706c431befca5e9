"""A run that is killed after any one write leaves nothing that the next cannot own."""

import itertools

import pytest

from tests.aws.control.helpers import (
    GATEWAY,
    IDENTITY,
    TEXT,
    THING,
    TUNNEL,
    add_thing,
    ledger,
    make,
    the,
)

SITE = {"CloudFrontOriginAccessIdentityConfig": {"Comment": "site"}}
SHAPES = {
    "own identifier, no tags": (THING, {}),
    "AWS's identifier, no tags": (THING, {"primaryIdentifier": "Id", "readOnlyProperties": "Id"}),
    "AWS's identifier, tags": (GATEWAY, {}),
}


def kill_after_write(cloud, minion, count, run):
    return minion.killed(cloud, "*", run, skip=count, when=lambda call: call.write)


@pytest.mark.sweep
@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize(
    "replacing", [False, pytest.param(True, marks=pytest.mark.slow)], ids=["create", "replace"]
)
@pytest.mark.parametrize("then", ["present", "absent"])
def test_a_kill_after_any_write_is_recovered_on_another_machine(
    cloud, minion, resource, rests, salt, shape, replacing, then
):
    type, traits = SHAPES[shape]
    old, new = (TUNNEL | {"IpAddress": it} for it in ("192.0.2.1", "192.0.2.2"))

    def run(given=new, goal="present"):
        return resource(type, given, goal, stack="blue", replace=True, delete_data=True)

    for count in itertools.count():
        cloud.reset()
        minion.forget()
        properties = {"Id": TEXT, "IpAddress": TEXT, "Type": TEXT}
        add_thing(cloud, properties, createOnlyProperties="IpAddress", **traits)
        if replacing:
            assert run(old)["result"]
        if not kill_after_write(cloud, minion, count, run):
            break
        minion.forget()
        assert len(salt("aws_resource.owned", "blue")) == len(cloud.true_ids(type)), count

        result = run(goal=then)
        assert result["result"], (count, result["comment"])
        if then == "present":
            assert the(cloud, type)["IpAddress"] == "192.0.2.2", count
            assert len(ledger(cloud)) == 2, count
            rests(type, new, stack="blue")
        else:
            assert cloud.true_ids(type) == [], count
    assert count >= (6 if replacing else 4)


@pytest.mark.parametrize("stack", [None, "blue"])
def test_a_resource_without_tags_is_owned_after_a_kill(cloud, minion, resource, rests, stack):
    assert minion.killed(cloud, "CreateResource", lambda: resource(IDENTITY, SITE, stack=stack))

    assert resource(IDENTITY, SITE, stack=stack)["result"]
    rests(IDENTITY, SITE, stack=stack)
    assert resource(IDENTITY, SITE, "absent", stack=stack)["action"] == "delete"
    assert (cloud.true_ids(IDENTITY), ledger(cloud)) == ([], {})


def test_an_intent_that_led_to_nothing_owns_no_later_namesake(cloud, clock, minion, resource):
    add_thing(cloud, {})
    assert minion.killed(cloud, "PutParameter", lambda: resource(THING, stack="blue"))
    clock.sleep(3 * 3600)
    make(cloud, THING, {"Name": "job"})

    assert not resource(THING, None, "absent", stack="blue", delete_data=True)["changes"]
    assert (cloud.true_ids(THING), ledger(cloud)) == (["job"], {})


def test_an_entry_that_a_killed_delete_left_owns_no_later_namesake(cloud, minion, resource, salt):
    add_thing(cloud, {})
    resource(THING, stack="blue")
    assert minion.killed(
        cloud,
        "DeleteResource",
        lambda: resource(THING, None, "absent", stack="blue", delete_data=True),
    )
    make(cloud, THING, {"Name": "job"})

    assert salt("aws_resource.owned", "blue") == []


def test_a_kill_after_sending_a_write_only_value_leaves_no_stale_digest(cloud, minion, resource):
    add_thing(cloud, {"Password": TEXT}, writeOnlyProperties="Password")
    resource(THING, {"Password": "first-one"})
    assert minion.killed(cloud, "UpdateResource", lambda: resource(THING, {"Password": "second"}))

    assert resource(THING, {"Password": "first-one"})["action"] == "update"
    assert the(cloud, THING)["Password"] == "first-one"


def test_a_kill_before_the_record_does_not_replace_for_a_spelling(cloud, minion, resource, rests):
    shown = {"shown": lambda held, _: held | {"Engine": "v8"}}
    add_thing(cloud, {"Engine": TEXT}, shown, createOnlyProperties="Name Engine")
    assert minion.killed(cloud, "CreateResource", lambda: resource(THING, {"Engine": "latest"}))
    minion.forget()

    assert resource(THING, {"Engine": "latest"}, replace=True, delete_data=True)["result"]
    rests(THING, {"Engine": "latest"})
    assert cloud.count_calls("CreateResource") == 1
