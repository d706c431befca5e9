"""Any type, through the sandbox's Cloud Control."""

import logging

import pytest

from salt_ext.sandbox import Faults
from tests.aws.control.helpers import (
    CODE,
    FUNCTION,
    GATEWAY,
    IDENTITY,
    PERMISSION,
    RULE,
    THING,
    TUNNEL,
    add_thing,
    edit,
    ledger,
    the,
)
from tests.support.minion import EXAMPLES, state


def nested(depth):
    return {"a": nested(depth - 1)} if depth else "x"


@pytest.mark.slow
def test_the_example_goes_up_rests_drifts_and_goes_down(cloud, clock, highstate):
    text = (EXAMPLES / "function.sls").read_text()
    cloud.reset(Faults(lag=2, throttle=0.1, lost_replies=0.3))
    plan = highstate(text, test=True).ok()
    assert "(known after apply)" in str(plan["report-nightly"]["changes"])
    assert cloud.writes() == []

    highstate(text).ok()
    (held,), (rule,) = (cloud.true_properties(it).values() for it in (FUNCTION, RULE))
    (permission,) = cloud.true_properties(PERMISSION).values()
    assert (rule["Targets"][0]["Arn"], permission["SourceArn"]) == (held["Arn"], rule["Arn"])
    writes = len(cloud.writes())
    highstate(text).unchanged()
    assert len(cloud.writes()) == writes

    edit(cloud, FUNCTION, "report", "/Timeout", 1)
    clock.sleep(60)
    assert highstate(text).ok().changes == {"report": {"Timeout": {"old": 1, "new": 30}}}
    mended = cloud.true_properties(FUNCTION)["report"]
    for each in (mended, held):
        each["Tags"].sort(key=str)
    assert mended == held

    first, *rest = reversed(text.replace(".present", ".absent").split("\n\n"))
    for _ in range(2):
        highstate("\n\n".join([first, *rest])).ok()
    assert cloud.leftovers() == []


@pytest.mark.parametrize(
    ("type", "given", "words"),
    [
        (FUNCTION, {"Timeuot": 3}, "did you mean `Timeout`?"),
        (
            FUNCTION,
            {"Code": {"zipfile": "x"}},
            "`properties.Code`: `zipfile` is unknown (did you mean `ZipFile`?)",
        ),
        (FUNCTION, {"Arn": "x"}, "is read-only"),
        (FUNCTION, {"Timeout": 0}, "minimum: 1"),
        (FUNCTION, {"Code": {"ZipFile": [CODE]}}, "rule type: string"),
        (FUNCTION, {"Code": {}}, "'Role' is a required property"),
        (FUNCTION, {"FunctionName": None}, "`FunctionName` is null"),
        ("AWS::Lambda::Functon", {}, "has no type AWS::Lambda::Functon"),
        (FUNCTION, {"Architectures": [None]}, "`properties.Architectures[0]`: is null"),
        (FUNCTION, {"Runtime": 3.1}, "Put it in quotes"),
        (FUNCTION, {"Environment": {"Variables": {"DB": "None"}}}, "is the text None"),
        (RULE, {"EventPattern": nested(200)}, "is nested more than 60 deep"),
        (None, {}, "give `type`"),
    ],
)
def test_bad_input_is_refused_before_any_write(cloud, resource, type, given, words):
    result = resource(type, given)
    assert words in result["comment"]
    assert CODE not in str(result)
    assert cloud.writes() == []


def test_a_write_only_value_is_sent_again_and_never_shown(
    cloud, minion, resource, function, caplog
):
    caplog.set_level(logging.DEBUG)
    sets = {"VpcConfig": {"SubnetIds": ["a", "b"]}, "PackageType": "zip", "MemorySize": "256"}
    results = [
        resource(FUNCTION, function | sets, test=True),
        resource(FUNCTION, function | sets),
        resource(FUNCTION, function | {"Timeout": 9}, tags={"team": "web"}),
        resource(FUNCTION, function | sets, stack="blue", adopt=True),
        resource(FUNCTION, function | sets | {"Code": {"ZipFile": "other"}}, stack="blue"),
    ]
    assert [it["action"] for it in results] == ["create", "create", "update", "update", "update"]
    held = cloud.true_properties(FUNCTION)["job"]
    assert (held["Code"], held["Timeout"], held["MemorySize"]) == ({"ZipFile": "other"}, 9, 256)
    ours = [it.getMessage() for it in caplog.records if it.name.startswith(("salt_ext", "boto"))]
    files = [it.read_text() for it in (minion.cachedir / "salt_ext").rglob("*") if it.is_file()]
    assert "hunter2" not in str([results, ours, files])


def test_a_changed_item_keeps_what_is_unmanaged_and_a_map_is_exact(cloud, resource, function):
    resource(RULE, {"Targets": [{"Id": "a", "Arn": "1", "Input": "{}"}, {"Id": "b", "Arn": "2"}]})
    assert resource(RULE, {"Targets": [{"Id": "a", "Arn": "3"}]})["result"]
    (rule,) = cloud.true_properties(RULE).values()
    assert rule["Targets"] == [{"Id": "a", "Arn": "3", "Input": "{}"}]
    for variables in ({"AA": "1", "BB": 2}, {"AA": "1"}):
        assert resource(FUNCTION, function | {"Environment": {"Variables": variables}})["changes"]
    assert cloud.true_properties(FUNCTION)["job"]["Environment"] == {"Variables": {"AA": "1"}}


def test_a_create_only_property_needs_replace(cloud, resource):
    resource(GATEWAY, TUNNEL)
    moved = TUNNEL | {"IpAddress": "192.0.2.2"}
    assert "`IpAddress` is '192.0.2.1'" in resource(GATEWAY, moved)["comment"]
    result = resource(GATEWAY, moved, replace=True)
    assert (result["action"], result["forced_by"]) == ("replace", ["IpAddress"])
    assert [it["IpAddress"] for it in cloud.true_properties(GATEWAY).values()] == ["192.0.2.2"]


@pytest.mark.parametrize("failure", ["Throttling", "NotFound", "NotStabilized", "InvalidRequest"])
def test_a_failed_request_leads_to_one_resource(cloud, resource, failure):
    cloud.aws_settings.failing_requests.append(failure)
    first = resource(GATEWAY, TUNNEL)
    assert first["result"] if failure in ("Throttling", "NotFound") else failure in first["comment"]
    if failure == "NotFound":
        assert cloud.count_calls("CreateResource") == 1
    assert resource(GATEWAY, TUNNEL)["result"]
    assert len(cloud.true_ids(GATEWAY)) == 1


def test_a_create_that_outlasts_its_run_is_resumed(cloud, clock, resource):
    cloud.reset(Faults(lag=100))
    assert "Waited 1 s" in resource(GATEWAY, TUNNEL, timeout=1)["comment"]
    assert resource(GATEWAY, TUNNEL, profile={"consistency_window": 400})["result"]
    clock.sleep(600)
    assert len(cloud.true_ids(GATEWAY)) == 1


def test_stacks_keep_apart_with_tags_and_without(cloud, salt, resource, function):
    config = {"CloudFrontOriginAccessIdentityConfig": {"Comment": "site"}}
    keyed = {"key": list(config), "name": "site"}
    for stack in ("blue", "green"):
        assert resource(GATEWAY, TUNNEL, stack=stack)["action"] == "create"
    resource(FUNCTION, function, stack="blue")
    resource(IDENTITY, config, stack="blue", protect=True, **keyed)
    assert "belongs to the stack blue" in resource(FUNCTION, function, stack="green")["comment"]
    assert not resource(IDENTITY, config, "absent", stack="green", **keyed)["changes"]
    assert "is protected" in resource(IDENTITY, config, "absent", stack="blue", **keyed)["comment"]

    owned = salt("aws_resource.owned", "blue")
    assert {it["type"] for it in owned} == {GATEWAY, FUNCTION, IDENTITY}
    for each in owned:
        assert resource(None, None, "absent", each["id"], stack="blue", protect=False)["changes"]
    assert [len(cloud.true_ids(it)) for it in (GATEWAY, FUNCTION, IDENTITY)] == [1, 0, 0]
    assert ["green" in each for each in ledger(cloud).values()] == [True, True]


def test_a_missing_property_fails_the_plan_even_beside_a_value_that_is_not_known(highstate, salt):
    given = {"Description": salt("aws_resource.ref", "a", "Arn"), "Code": {"ZipFile": CODE}}
    states = {
        "a": state("aws_resource.present", type=RULE),
        "b": state("aws_resource.present", type=FUNCTION, properties=given),
    }
    assert "'Role' is a required property" in highstate(states, test=True).failures["b"]


def test_a_schema_with_patterns_that_only_java_reads_is_served(cloud, resource):
    words = {"type": "string", "pattern": r"^[\p{L}\p{N}]+$"}
    labels = {"patternProperties": {words["pattern"]: words}, "additionalProperties": False}
    add_thing(cloud, {"Title": words, "Labels": labels})
    assert resource(THING, {"Title": "Größe", "Labels": {"é": "è"}})["result"]
    assert the(cloud, THING)["Labels"] == {"é": "è"}


def test_a_misspelt_attribute_names_the_nearest(highstate, salt):
    rule = state("aws_resource.present", type=RULE)
    described = {"Description": salt("aws_resource.ref", "a", "Arm")}
    other = state("aws_resource.present", type=RULE, properties=described)
    assert "did you mean `Arn`?" in highstate({"a": rule, "b": other}, test=True).failures["b"]
