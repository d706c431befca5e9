"""No secret reaches a plan, a return, the ledger or the job cache."""

import pytest

from tests.aws.control.helpers import (
    DEFINITION,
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

PAIRS = {"type": "array", "items": {"properties": {"Name": TEXT, "Value": TEXT}}}
HIDING = {
    "variable": lambda it: {"Environment": {"Variables": {"DB": it}}},
    "variable in a list": lambda it: {"Env": [{"Name": "DB", "Value": it}]},
    "key": lambda it: {"Config": {"client_secret": it}},
    "pair": lambda it: {"Pairs": [{"Name": "db.password", "Value": it}]},
    "JSON text": lambda it: {"Text": f'{{"apiToken": "{it}"}}'},
    "URL": lambda it: {"Text": f"postgres://shop:{it}@db/shop"},
    "write-only": lambda it: {"Material": it},
    "sensitive": lambda it: {"Pairs": [{"Name": "plain", "Value": it}]},
}


@pytest.mark.parametrize("case", HIDING)
def test_a_secret_is_sent_and_compared_but_never_shown(cloud, minion, resource, salt, case):
    environment = {"properties": {"Variables": {"type": "object"}}}
    properties = {"Environment": environment, "Env": PAIRS, "Pairs": PAIRS, "Config": {}}
    add_thing(cloud, properties | {"Text": TEXT, "Material": TEXT}, writeOnlyProperties="Material")
    more = {"stack": "blue", "sensitive": ["Pairs.*.Value"] if case == "sensitive" else None}

    results = [
        resource(THING, HIDING[case](f"hunter2-{version}"), test=test, **more)
        for version in ("old", "new")
        for test in (True, False)
    ]
    assert [it["action"] for it in results] == ["create", "create", "update", "update"]
    assert "hunter2-new" in str(the(cloud, THING))
    results += [salt("aws_resource.get", "job", THING), salt("aws_resource.owned", "blue")]
    results += [ledger(cloud), resource(THING, None, "absent", stack="blue", delete_data=True)]
    files = [it.read_text() for it in (minion.cachedir / "salt_ext").rglob("*") if it.is_file()]
    assert "hunter2" not in str([results, files])


def test_a_return_holds_only_what_is_declared_and_what_is_read_only(cloud, resource):
    target = {"Id": "a", "Arn": "1"}
    arn = make(cloud, RULE, {"Name": "job", "Description": "theirs", "Targets": [target]})
    edit(cloud, RULE, arn, "/Targets/0/Input", "theirs")

    result = resource(RULE, {"Targets": [target]})
    assert result["resource"]["properties"] == {"Name": "job", "Arn": arn, "Targets": [target]}
    assert "theirs" not in str(result)


def test_a_reference_gives_what_the_return_leaves_out(cloud, highstate, salt):
    add_thing(cloud, {"ClientSecret": TEXT, "Size": TEXT}, readOnlyProperties="ClientSecret")
    make(cloud, THING, {"Name": "client", "Size": "undeclared"})
    secret, size = (salt("aws_resource.ref", "client", it) for it in ("ClientSecret", "Size"))
    user = {"Description": size, "Targets": [{"Id": "a", "Arn": "1", "Input": secret}]}

    results = highstate(
        {
            "client": state("aws_resource.present", type=THING),
            "user": state("aws_resource.present", type=RULE, properties=user),
        }
    ).ok()
    rule, true_secret = the(cloud, RULE), the(cloud, THING)["ClientSecret"]
    assert (rule["Description"], rule["Targets"][0]["Input"]) == ("undeclared", true_secret)
    assert true_secret not in str(results)
    assert true_secret in str(salt("aws_resource.get", "client", THING, reveal=True))


def test_a_replace_shows_no_variable(cloud, resource):
    def given(value):
        variables = [{"Name": "DB", "Value": value}]
        return {"ContainerDefinitions": [{"Name": "web", "Image": "a", "Environment": variables}]}

    resource(DEFINITION, given("hunter2-old"))
    results = [resource(DEFINITION, given("hunter2-new"), replace=it) for it in (False, True)]

    assert [it["action"] for it in results] == [None, "replace"]
    assert "hunter2" not in str(results)


def test_a_misspelt_sensitive_path_is_refused(resource):
    assert "did you mean `Input`?" in resource(RULE, sensitive="Targets.Inptu")["comment"]


def test_an_error_of_aws_quotes_no_secret(cloud, resource, function):
    cloud.refuse("CreateResource", "ValidationException", status=400, message="Not hunter2-old!")
    result = resource(FUNCTION, function | {"Environment": {"Variables": {"DB": "hunter2-old"}}})
    assert "Not (hidden)!" in result["comment"]


@pytest.mark.slow
@pytest.mark.cli
def test_the_job_cache_and_a_saved_plan_hold_no_secret(cloud, salt_call, function, tmp_path):
    salt_call.configure(cache_jobs=True)
    code = {"S3Bucket": "builds", "S3Key": "harmless.zip"}
    given = function | {"Code": code, "Environment": {"Variables": {"DB": "hunter2-old"}}}
    sls = {"job": state("aws_resource.present", type=FUNCTION, properties=given)}

    saved = tmp_path / "saved.plan"
    plan = salt_call("infra.plan", salt_call.sls_name(sls), f"save={saved}", program="salt-run")
    results = salt_call.highstate(sls).ok()

    jobs = salt_call.cachedir.rglob("return.p")
    kept = [*(it.read_bytes() for it in jobs), saved.read_bytes()]
    assert b"harmless.zip" in kept[0]
    assert "hunter2" not in str([plan.data, results, kept])
    assert the(cloud, FUNCTION)["Environment"] == given["Environment"]
