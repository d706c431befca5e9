"""Which resource a state means."""

import json

import pytest

from salt_ext.core.resource import digest
from tests.aws.control.helpers import (
    CLUSTER,
    DEFINITION,
    FUNCTION,
    GATEWAY,
    IDENTITY,
    PERMISSION,
    RULE,
    SERVICE,
    TEXT,
    THING,
    TUNNEL,
    add_thing,
    ledger,
    make,
    remove,
    the,
)

SITE = {"CloudFrontOriginAccessIdentityConfig": {"Comment": "site"}}
WEB = {"Family": "web", "ContainerDefinitions": [{"Name": "web", "Image": "shop:1"}]}


@pytest.mark.parametrize("made_by", ["hand", "state"])
def test_a_name_counts_within_its_parent(cloud, resource, made_by):
    for name in ("prod", "staging"):
        make(cloud, CLUSTER, {"ClusterName": name})
    if made_by == "hand":
        make(cloud, SERVICE, {"ServiceName": "web", "Cluster": "prod"})
    else:
        assert resource(SERVICE, {"Cluster": "prod"}, name="web")["result"]
    prod = cloud.true_properties(SERVICE)

    for elsewhere in ({"Cluster": "staging"}, None):
        result = resource(SERVICE, elsewhere, "absent", "web")
        assert (result["result"], result["changes"]) == (True, {})
        assert bool(result.get("left")) == (made_by == "state")
    staged = resource(SERVICE, {"Cluster": "staging"}, name="web", replace=True, adopt=True)
    assert staged["action"] == "create"
    assert resource(SERVICE, {"Cluster": "staging"}, "absent", "web")["action"] == "delete"

    assert cloud.true_properties(SERVICE) == prod


def test_a_parent_is_the_same_by_name_and_by_arn_but_only_in_this_account(cloud, resource, rests):
    make(cloud, CLUSTER, {"ClusterName": "prod"})
    arn = the(cloud, CLUSTER)["Arn"]
    resource(SERVICE, {"Cluster": "prod"}, name="web")

    rests(SERVICE, {"Cluster": arn}, name="web")
    account = arn.split(":")[4]
    for foreign in (arn.replace(account, "999999999999"), arn.replace("us-east-1", "eu-west-1")):
        assert not resource(SERVICE, {"Cluster": foreign}, "absent", "web")["changes"]
    assert len(cloud.true_ids(SERVICE)) == 1


def test_an_arn_as_the_name_counts_with_its_account_and_region(cloud, resource, rests):
    arn = make(cloud, RULE, {"Name": "nightly"})

    rests(RULE, name=arn)
    for foreign in (
        arn.replace(arn.split(":")[4], "9" * 12),
        arn.replace("us-east-1", "eu-west-1"),
    ):
        assert resource(RULE, None, "absent", foreign)["result"] is False
    assert resource(RULE, None, "absent", arn)["action"] == "delete"
    assert resource(RULE, name=arn)["result"] is False
    assert cloud.true_ids(RULE) == []


@pytest.mark.parametrize(
    ("type", "given"), [(RULE, {"EventBusName": "orders"}), (IDENTITY, SITE), (GATEWAY, TUNNEL)]
)
def test_its_own_resource_is_found_with_no_listing(cloud, resource, rests, type, given):
    assert resource(type, given)["action"] == "create"
    listings = cloud.count_calls("ListResources")

    rests(type, given)
    assert resource(type, given, "absent")["action"] == "delete"

    # Only the look for a namesake, once ours is gone, may list.
    assert cloud.count_calls("ListResources") <= listings + 1
    assert (cloud.true_ids(type), ledger(cloud)) == ([], {})


def test_rules_of_one_name_on_two_buses_are_two(cloud, resource, rests):
    for given in ({"EventBusName": "orders"}, {}):
        assert resource(RULE, given)["action"] == "create"
    rests(RULE, {"EventBusName": "orders"})
    resource(RULE, None, "absent")
    assert the(cloud, RULE)["EventBusName"] == "orders"


def test_a_key_that_aws_respells_grants_once(cloud, resource, rests, function):
    resource(FUNCTION, function)
    grant = {"FunctionName": "job", "Action": "lambda:InvokeFunction", "Principal": "210987654321"}
    make(cloud, PERMISSION, grant)

    rests(PERMISSION, grant, name="partner", key=["Principal"])
    assert resource(PERMISSION, grant | {"Principal": "111111111111"}, key=["Principal"])["changes"]
    rests(PERMISSION, grant | {"Principal": "111111111111"}, key=["Principal"])
    assert len(cloud.true_ids(PERMISSION)) == 2


def test_a_state_that_goes_by_an_identifier_manages_the_name_only_if_it_gives_one(
    cloud, resource, rests
):
    traits = {"primaryIdentifier": "Id", "readOnlyProperties": "Id", "createOnlyProperties": ""}
    add_thing(cloud, {"Name": TEXT}, **traits)
    identifier = make(cloud, THING, {"Name": "by hand"})

    rests(THING, name=identifier)
    assert resource(THING, {"Name": identifier}, name=identifier)["result"]
    assert the(cloud, THING)["Name"] == identifier


def test_an_existing_resource_is_found_by_its_name_tag(cloud, resource, rests):
    make(cloud, GATEWAY, TUNNEL | {"Tags": [{"Key": "Name", "Value": "hub"}]})
    rests(GATEWAY, TUNNEL, name="hub")


def test_a_foreign_resource_that_cannot_be_read_is_passed_over(cloud, resource):
    foreign = make(cloud, RULE, {"Name": "theirs"})
    cloud.refuse(
        "GetResource",
        "AccessDeniedException",
        status=400,
        times=99,
        when=lambda call: call.params["Identifier"] == foreign,
    )

    result = resource(RULE)
    assert result["action"] == "create"
    assert foreign in result["warnings"][0]
    assert "AccessDenied" in resource(RULE, name="theirs")["comment"]


def test_many_foreign_resources_cost_no_reads_and_hide_no_namesake(cloud, resource, rests):
    for _ in range(20):
        make(cloud, DEFINITION, WEB | {"Family": "theirs"})
    make(cloud, DEFINITION, WEB | {"Tags": [{"Key": "Name", "Value": "older"}]})

    assert resource(DEFINITION, WEB)["action"] == "create"
    rests(DEFINITION, WEB, name="older")
    assert cloud.count_calls("GetResource") <= 4


def test_a_copy_of_its_tags_owns_nothing(cloud, infra):
    sls = {"hub": {"aws_resource.present": [{"type": GATEWAY}, {"properties": TUNNEL}]}}
    infra.ok("apply", sls, stack="blue")
    copy = make(cloud, GATEWAY, TUNNEL | {"Tags": the(cloud, GATEWAY)["Tags"]})

    assert infra.outcomes("apply", sls, stack="blue") == {"hub": "unchanged"}
    for _ in range(2):
        infra("destroy", sls, stack="blue", confirm=True)
    assert cloud.true_ids(GATEWAY) == [copy]


@pytest.mark.parametrize("told_by", ["tags", "read-only id", "create-only value"])
def test_an_entry_beside_a_remade_resource_owns_nothing(cloud, resource, salt, told_by):
    extra = {"Tags": {"type": "object"}} if told_by == "tags" else {}
    read_only = "ThingId" if told_by == "read-only id" else ""
    properties = {"ThingId": TEXT, "Zone": TEXT, **extra}
    add_thing(cloud, properties, readOnlyProperties=read_only, createOnlyProperties="Name Zone")
    resource(THING, {"Zone": "a"}, stack="blue")
    assert len(salt("aws_resource.owned", "blue")) == 1
    remove(cloud, THING, "job")
    make(cloud, THING, {"Name": "job", "Zone": "b" if told_by == "create-only value" else "a"})

    assert salt("aws_resource.owned", "blue") == []
    assert not resource(THING, None, "absent", stack="blue", delete_data=True)["changes"]
    assert (cloud.true_ids(THING), ledger(cloud)) == (["job"], {})


@pytest.mark.parametrize(("type", "given"), [(IDENTITY, SITE), (GATEWAY, TUNNEL)])
def test_a_destroy_without_a_stack_removes_only_what_salt_ext_made(cloud, infra, type, given):
    key = [{"key": list(given)[:1]}]
    theirs = json.loads(json.dumps(given).replace("site", "x").replace(".1", ".9"))
    kept = make(cloud, type, theirs)
    sls = {
        name: {"aws_resource.present": [{"type": type}, {"properties": properties}, *key]}
        for name, properties in (("ours", given), ("theirs", theirs))
    }
    infra.ok("apply", sls)
    infra.forget()

    infra("destroy", sls, confirm=True)
    assert (cloud.true_ids(type), ledger(cloud)) == ([kept], {})


def test_what_an_earlier_release_left_is_still_owned(cloud, resource, rests, salt):
    marks = {"stack": "blue", "sls": "given", "name": "job", "kind": "aws_resource"}
    tags = [{"Key": f"salt-ext:{key}", "Value": it} for key, it in (marks | {"token": "t"}).items()]
    made = [(GATEWAY, TUNNEL, {}), (IDENTITY, SITE, {"key": list(SITE)})]
    for type, given, _ in made:
        new = f"{type}|" + make(cloud, type, given | ({"Tags": tags} if type == GATEWAY else {}))
        cloud.aws("ssm").put_parameter(
            Name=f"/salt-ext/resources/{digest(new)}",
            Value=json.dumps({"id": new, "marks": marks}),
            Type="String",
        )

    assert len(salt("aws_resource.owned", "blue")) == 2
    for type, given, more in made:
        result = resource(type, given, stack="blue", **more)
        assert (result["result"], result["changes"]) == (True, {})
        listings = cloud.count_calls("ListResources")
        rests(type, given, stack="blue", **more)
        assert cloud.count_calls("ListResources") == listings
        assert resource(type, given, "absent", stack="blue", **more)["action"] == "delete"
    assert ledger(cloud) == {}


def test_credentials_without_the_ledger_still_manage_what_has_a_name(cloud, resource, function):
    denied = cloud.refuse("*Parameter*", "AccessDeniedException", status=400, times=99)

    actions = [resource(FUNCTION, function | {"Timeout": it})["action"] for it in (5, 5, 6)]
    assert actions == ["create", None, "update"]
    assert "ssm:GetParameter" in resource(IDENTITY, SITE)["comment"]
    assert resource(FUNCTION, None, "absent")["action"] == "delete"
    assert denied.fired and cloud.true_ids(IDENTITY) == []
