"""The sandbox's Cloud Control."""

import json

import pytest

from tests.aws.control.helpers import THING, add_thing, edit, make

FUNCTION, RULE = "AWS::Lambda::Function", "AWS::Events::Rule"
PERMISSION, GATEWAY = "AWS::Lambda::Permission", "AWS::EC2::CustomerGateway"
TUNNEL = {"IpAddress": "192.0.2.1", "Type": "ipsec.1"}
TAGS = [{"Key": "a", "Value": "1"}, {"Key": "b", "Value": "2"}]


@pytest.fixture
def control(aws_client):
    return aws_client("cloudcontrol")


@pytest.fixture
def function(cloud):
    trust = '{"Statement": [{"Effect": "Allow", "Principal": "*", "Action": "sts:AssumeRole"}]}'
    role = cloud.aws("iam").create_role(RoleName="job", AssumeRolePolicyDocument=trust)["Role"]
    return {"FunctionName": "job", "Role": role["Arn"], "Code": {"ZipFile": "pass"}, "Tags": TAGS}


def create(control, type_name, wanted, **more):
    return control.create_resource(TypeName=type_name, DesiredState=json.dumps(wanted), **more)


def outcome(control, started):
    token = started["ProgressEvent"]["RequestToken"]
    event = control.get_resource_request_status(RequestToken=token)["ProgressEvent"]
    return event.get("ErrorCode", event["OperationStatus"])


def test_a_function_reads_back_as_the_provider_has_it(cloud, control, function, aws_error):
    named = {"TypeName": FUNCTION, "Identifier": "job"}
    assert outcome(control, create(control, FUNCTION, function)) == "SUCCESS"
    assert outcome(control, create(control, FUNCTION, function)) == "AlreadyExists"
    found = json.loads(control.get_resource(**named)["ResourceDescription"]["Properties"])
    assert (found["Code"], found["Timeout"], found["Tags"]) == ({}, 3, TAGS[::-1])
    assert found["Arn"] == "arn:aws:lambda:us-east-1:123456789012:function:job"

    def update(path, value):
        patch = [{"op": "add", "path": path, "value": value}]
        control.update_resource(**named, PatchDocument=json.dumps(patch))

    with aws_error("NotUpdatableException", "PackageType"):
        update("/PackageType", "Image")
    with aws_error("ValidationException", "Timeuot"):
        update("/Timeuot", 9)
    assert cloud.true_properties(FUNCTION)["job"]["Code"] == {"ZipFile": "pass"}
    update("/Timeout", 9)
    held = cloud.true_properties(FUNCTION)["job"]
    assert (held["Timeout"], held["Code"]) == (9, {})
    assert f"{FUNCTION} job" in cloud.leftovers()
    ends = [outcome(control, control.delete_resource(**named)) for _ in range(2)]
    assert (ends, cloud.true_ids(FUNCTION)) == (["SUCCESS", "NotFound"], [])


def test_a_request_takes_time_and_blocks_another(cloud, clock, control, aws_error):
    cloud.faults.lag, cloud.faults.flicker = 5, 0
    started = create(control, RULE, {"Name": "nightly"})
    named = {"TypeName": RULE, "Identifier": started["ProgressEvent"]["Identifier"]}
    assert outcome(control, started) == "IN_PROGRESS"
    with aws_error("ConcurrentOperationException"):
        control.delete_resource(**named)
    clock.sleep(12)
    assert outcome(control, started) == "SUCCESS"
    with aws_error("ResourceNotFoundException"):
        control.get_resource(**named)
    clock.sleep(3)
    assert "ENABLED" in control.get_resource(**named)["ResourceDescription"]["Properties"]


def test_a_token_counts_for_36_hours(cloud, clock, control, aws_client, aws_error):
    wanted = TUNNEL | {"Tags": TAGS}
    for _ in range(2):
        create(control, GATEWAY, wanted, ClientToken="once")
    with aws_error("ClientTokenConflictException"):
        create(control, GATEWAY, TUNNEL, ClientToken="once")
    assert len(cloud.true_ids(GATEWAY)) == 1
    clock.sleep(36 * 3600)
    create(control, GATEWAY, wanted, ClientToken="once")
    cloud.faults.page_size = 1
    assert len(list(control.get_paginator("list_resources").paginate(TypeName=GATEWAY))) == 2
    tagged = aws_client("resourcegroupstaggingapi").get_resources()["ResourceTagMappingList"]
    assert tagged[0]["ResourceARN"].endswith(f":customer-gateway/{cloud.true_ids(GATEWAY)[0]}")


def test_a_permission_needs_its_function(cloud, control, function, aws_error):
    wanted = {"FunctionName": "job", "Action": "lambda:InvokeFunction", "Principal": "*"}
    assert outcome(control, create(control, PERMISSION, wanted)) == "NotFound"
    create(control, FUNCTION, function)
    create(control, PERMISSION, wanted)
    with aws_error("InvalidRequestException"):
        control.list_resources(TypeName=PERMISSION)
    listed = control.list_resources(TypeName=PERMISSION, ResourceModel='{"FunctionName": "job"}')
    (found,) = listed["ResourceDescriptions"]
    assert ":function:job|" in found["Identifier"]


def test_a_request_fails_inside_a_good_reply(cloud, control):
    cloud.aws_settings.failing_requests += ["Throttling", "NotStabilized"]
    ends = [outcome(control, create(control, GATEWAY, TUNNEL)) for _ in range(2)]
    cloud.aws_settings.policy = {"Statement": {"Effect": "Allow", "Action": "cloudformation:*"}}
    ends.append(outcome(control, create(control, GATEWAY, TUNNEL)))
    assert ends == ["Throttling", "NotStabilized", "AccessDenied"]
    assert len(cloud.true_ids(GATEWAY)) == 1


def test_a_test_adds_a_type(cloud, control, aws_client, aws_error):
    registry, named = (
        aws_client("cloudformation"),
        {"Type": "RESOURCE", "TypeName": "My::Own::Thing"},
    )
    with aws_error("TypeNotFoundException"):
        registry.describe_type(**named)
    schema = {
        "typeName": "My::Own::Thing",
        "properties": {"Name": {"type": "string"}, "Size": {"type": "integer"}},
        "primaryIdentifier": ["/properties/Name"],
        "handlers": {"create": {}, "read": {}, "delete": {}},
    }
    cloud.add_resource_type(schema, defaults={"Size": 1})
    found = registry.describe_type(**named)
    assert (json.loads(found["Schema"]), found["ProvisioningType"]) == (schema, "IMMUTABLE")
    create(control, "My::Own::Thing", {"Name": "a"})
    assert cloud.true_properties("My::Own::Thing") == {"a": {"Name": "a", "Size": 1}}


def test_a_made_up_read_only_value_does_not_refuse_an_update(cloud):
    properties = {"Size": {"type": "integer"}, "Id": {"type": "string", "pattern": "^[0-9]+$"}}
    add_thing(cloud, properties, readOnlyProperties="Id")

    edit(cloud, THING, make(cloud, THING, {"Name": "one"}), "/Size", 2)

    assert cloud.true_properties(THING)["one"]["Size"] == 2
