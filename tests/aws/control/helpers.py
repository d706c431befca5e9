"""The sandbox's types, and edits that somebody makes by hand."""

import json

FUNCTION, RULE = "AWS::Lambda::Function", "AWS::Events::Rule"
PERMISSION, GATEWAY = "AWS::Lambda::Permission", "AWS::EC2::CustomerGateway"
IDENTITY = "AWS::CloudFront::CloudFrontOriginAccessIdentity"
CLUSTER, DEFINITION, SERVICE = (
    f"AWS::ECS::{it}" for it in ("Cluster", "TaskDefinition", "Service")
)
TUNNEL = {"IpAddress": "192.0.2.1", "Type": "ipsec.1"}
CODE = "print('hunter2-hunter2')"
THING = "Test::Shop::Thing"
TEXT = {"type": "string"}
TAGS = {"type": "array", "insertionOrder": False, "items": {"type": "object"}}


def add_thing(cloud, properties, fields=None, **traits):
    """Serve a type of the test's own. ``traits`` are lists of paths, as a schema has them."""
    traits = {"primaryIdentifier": "Name", "createOnlyProperties": "Name"} | traits
    handlers = {verb: {} for verb in ("create", "read", "update", "delete", "list")}
    schema = {
        "typeName": THING,
        "properties": {traits["primaryIdentifier"]: TEXT, **properties},
        "handlers": handlers,
        **{key: [f"/properties/{it}" for it in paths.split()] for key, paths in traits.items()},
    }
    cloud.add_resource_type(schema, **(fields or {}))


def make(cloud, type, properties):
    """Create a resource by hand, and return its identifier."""
    reply = cloud.aws("cloudcontrol").create_resource(
        TypeName=type, DesiredState=json.dumps(properties)
    )
    assert reply["ProgressEvent"]["Identifier"] in cloud.true_properties(type)
    return reply["ProgressEvent"]["Identifier"]


def edit(cloud, type, identifier, path, value):
    patch = json.dumps([{"op": "add", "path": path, "value": value}])
    cloud.aws("cloudcontrol").update_resource(
        TypeName=type, Identifier=identifier, PatchDocument=patch
    )


def remove(cloud, type, identifier):
    cloud.aws("cloudcontrol").delete_resource(TypeName=type, Identifier=identifier)


def the(cloud, type):
    """Return the properties of the one resource of a type."""
    (held,) = cloud.true_properties(type).values()
    return held


def ledger(cloud):
    pages = cloud.aws("ssm").get_paginator("get_parameters_by_path")
    found = pages.paginate(Path="/salt-ext", Recursive=True).search("Parameters[]")
    return {each["Name"]: each["Value"] for each in found}
