"""The file, the cloud and what was last applied."""

import pytest

from tests.aws.control.helpers import (
    FUNCTION,
    RULE,
    TEXT,
    THING,
    add_thing,
    edit,
    ledger,
    make,
    the,
)
from tests.support.minion import state

ANY = {}
OPTION = {"type": "object", "properties": {"Code": {"type": "integer"}}}


def showing(spell):
    """Return the fields of a type whose reads show ``spell`` of the property `Value`."""
    return {"shown": lambda held, _: held | {"Value": spell(held.get("Value"))}}


def test_new_code_is_planned_and_sent_once(cloud, resource, rests, function):
    def given(key):
        return function | {"Code": {"S3Bucket": "builds", "S3Key": key}}

    resource(FUNCTION, given("v1"))
    rests(FUNCTION, given("v1"))
    for test in (True, False):
        result = resource(FUNCTION, given("v2"), test=test)
        assert result["changes"] == {"Code.S3Key": {"old": "v1", "new": "v2"}}
    rests(FUNCTION, given("v2"))

    assert the(cloud, FUNCTION)["Code"]["S3Key"] == "v2"
    assert cloud.count_calls("UpdateResource") == 1


def test_without_a_record_what_cannot_be_read_is_sent_once_and_replaces_nothing(
    cloud, resource, rests
):
    traits = {"writeOnlyProperties": "Password Seed", "createOnlyProperties": "Name Seed"}
    add_thing(cloud, {"Password": TEXT, "Seed": TEXT}, **traits)
    make(cloud, THING, {"Name": "job", "Password": "by-hand", "Seed": "by-hand"})
    given = {"Password": "declared", "Seed": "declared"}

    assert not resource(THING, given, stack="blue")["changes"]
    result = resource(THING, given, replace=True, delete_data=True, adopt=True)
    assert (result["action"], "Password" in result["changes"]) == ("update", True)
    rests(THING, given)
    assert the(cloud, THING) == {"Name": "job", "Password": "declared", "Seed": "by-hand"}
    assert "cannot be changed in place" in resource(THING, given | {"Seed": "other"})["comment"]


SPELLINGS = {
    "case": ("MySQL", str.lower, "postgres"),
    "version": ("8.0", lambda it: it + ".45", "8.4"),
    "other words": ("rate(60 minutes)", lambda it: it.replace("60 minutes", "1 hour"), "rate(2 h)"),
    "order": (["b", "a"], sorted, ["a", "c"]),
    "an added item": (["a"], lambda it: [*dict.fromkeys([*it, "own"])], ["a", "theirs"]),
    "an added key": ({"a": "1"}, lambda it: it | {"own": "1"}, {"a": "1", "theirs": "1"}),
    "an omitted false": (False, lambda it: it or None, True),
}


@pytest.mark.parametrize("case", SPELLINGS)
@pytest.mark.parametrize("fixed", [False, True], ids=["changeable", "create-only"])
def test_another_spelling_rests_and_an_outside_edit_is_still_drift(
    cloud, clock, resource, rests, case, fixed
):
    value, spell, edited = SPELLINGS[case]
    traits = {"createOnlyProperties": "Name Value"} if fixed else {}
    add_thing(cloud, {"Value": ANY}, showing(spell), **traits)

    created = resource(THING, {"Value": value})
    assert created["result"] and "AWS " in created["comment"] and "`Value" in created["comment"]
    rests(THING, {"Value": value})
    clock.sleep(60)
    assert resource(THING, {"Value": edited}, test=True, replace=True, delete_data=True)["changes"]
    if not fixed:
        edit(cloud, THING, "job", "/Value", edited)
        assert resource(THING, {"Value": value})["changes"]
        assert the(cloud, THING)["Value"] == value
        rests(THING, {"Value": value})


def test_a_spelling_without_a_record_costs_one_update(cloud, resource, rests):
    add_thing(cloud, {"Value": TEXT}, showing(lambda it: "8.0.45"))
    make(cloud, THING, {"Name": "job"})

    assert "sent as '8.0', as '8.0.45'" in resource(THING, {"Value": "8.0"})["comment"]
    rests(THING, {"Value": "8.0"})


@pytest.mark.parametrize(
    ("first", "second"), [("blue", "green"), (1, 2), (["a", "b"], ["a"]), ("a", "ab")]
)
def test_an_update_that_aws_ignores_fails_on_every_run(cloud, resource, first, second):
    add_thing(cloud, {"Value": ANY}, showing(lambda _: first))
    assert resource(THING, {"Value": first})["result"]

    for _ in range(2):
        result = resource(THING, {"Value": second}, profile={"consistency_window": 1})
        assert "still differs in: Value" in result["comment"]


def test_a_stale_read_is_taken_for_no_spelling(cloud, resource, rests):
    stale = []
    add_thing(cloud, {"Value": TEXT}, showing(lambda it: stale.pop() if stale else it))
    resource(THING, {"Value": "8.0.45"})
    cloud.after("GetResourceRequestStatus", lambda _: stale.extend(["8.0.45"] * 3))

    assert resource(THING, {"Value": "8.0"})["result"]
    assert stale == []
    edit(cloud, THING, "job", "/Value", "8.0.45")
    assert resource(THING, {"Value": "8.0"}, test=True)["changes"]


def test_a_value_that_aws_drops_fails_and_is_never_replaced_again(cloud, minion, resource):
    add_thing(cloud, {"Value": TEXT}, showing(lambda _: None), createOnlyProperties="Name Value")
    quick = {"replace": True, "delete_data": True, "profile": {"consistency_window": 1}}

    for _ in range(2):
        assert "would fare no better" in resource(THING, {"Value": "kept"}, **quick)["comment"]
        minion.forget()
    assert cloud.count_calls("CreateResource") == 1
    assert resource(THING, {"Value": "kept"}, "absent", **quick)["action"] == "delete"


@pytest.mark.parametrize("value", [0, False, {}], ids=str)
def test_an_empty_looking_value_is_sent(cloud, resource, value):
    add_thing(cloud, {"Value": OPTION if value == {} else ANY})
    resource(THING)

    assert resource(THING, {"Value": value})["changes"] == {"Value": {"old": None, "new": value}}
    assert the(cloud, THING)["Value"] == value


@pytest.mark.parametrize("by_hand", [False, True])
def test_a_choice_is_replaced_and_not_merged(cloud, clock, resource, by_hand):
    action = {"type": "object", "properties": {"Allow": OPTION, "Block": OPTION}}
    add_thing(cloud, {"DefaultAction": action, "Note": TEXT})
    resource(THING, {"DefaultAction": {"Block" if by_hand else "Allow": {}}})
    clock.sleep(60)
    if by_hand:
        edit(cloud, THING, "job", "/DefaultAction", {"Allow": {}})

    result = resource(THING, {"DefaultAction": {"Block": {}}, "Note": "new"})
    assert result["changes"]["DefaultAction.Allow"] == {"old": {}, "new": None}
    assert the(cloud, THING)["DefaultAction"] == {"Block": {}}


def test_access_that_leaves_the_file_is_a_leftover_until_a_prune(cloud, infra):
    def sls(**properties):
        return {"nightly": state("aws_resource.present", type=RULE, properties=properties)}

    targets = [{"Id": "a", "Arn": "1"}]
    infra.ok("apply", sls(Targets=targets, Description="stays"), stack="blue")

    (leftover,) = infra("drift", sls(), stack="blue")["leftovers"]
    assert (leftover["argument"], leftover["holds"]) == ("properties.Targets", {"Targets": targets})
    infra.ok("apply", sls(), stack="blue")
    assert the(cloud, RULE)["Targets"] == targets
    elsewhere = sls() | {
        "more": state(
            "aws_resource.present", name="nightly", type=RULE, properties={"Targets": targets}
        )
    }
    assert not infra.ok("drift", elsewhere, stack="blue")["leftovers"]

    infra.ok("apply", sls(), stack="blue", prune=True)
    assert "Targets" not in the(cloud, RULE)
    assert the(cloud, RULE)["Description"] == "stays"
    infra.ok("drift", sls(), stack="blue")


def test_a_broken_resource_fails_and_its_correction_is_sent(cloud, resource):
    shown = {"shown": lambda it, _: it | {"Status": "FAILED" if it["Value"] == "bad" else "ACTIVE"}}
    add_thing(cloud, {"Value": TEXT, "Status": TEXT}, shown, readOnlyProperties="Status")
    make(cloud, THING, {"Name": "job", "Value": "bad"})

    result = resource(THING, {"Value": "bad"})
    assert result["result"] is False and "is FAILED" in result["comment"]
    assert resource(THING, {"Value": "good"})["result"]


def test_an_entry_fits_a_standard_parameter_with_many_properties(cloud, resource):
    names = [f"AFairlyLongPropertyName{number}" for number in range(100)]
    add_thing(cloud, dict.fromkeys(names, TEXT))

    assert resource(THING, dict.fromkeys(names, "x" * 500))["result"]
    assert max(map(len, ledger(cloud).values())) < 4096
