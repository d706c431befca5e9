"""A few resource types. Their schemas are short, but have the traits of the real ones."""

import itertools
from collections.abc import Callable
from dataclasses import dataclass, field

from salt_ext.sandbox.aws.wire import Json

_TEXT = {"type": "string"}


@dataclass
class ResourceType:
    schema: Json
    defaults: Json = field(default_factory=dict)
    """What reads show unasked. Few schemas declare it."""
    outputs: Callable[[Json, str], Json] = lambda properties, where: {}
    """Read-only values, from the properties and ``region:account``. The others are made up."""
    shown: Callable[[Json, str], Json] = lambda properties, where: properties
    """The properties as the provider spells them in a read, from the same two arguments."""


def _object(required: str = "", **properties: Json) -> Json:
    schema = {"type": "object", "additionalProperties": False, "properties": properties}
    return schema | ({"required": required.split()} if required else {})


def _set_of(item: Json) -> Json:
    return {"type": "array", "uniqueItems": True, "insertionOrder": False, "items": item}


def _schema(name: str, body: Json, permissions: dict[str, str], **pointers: str) -> Json:
    taggable = "Tags" in body["properties"]
    tagging: Json = dict.fromkeys(("taggable", "tagOnCreate", "tagUpdatable"), taggable)
    return {
        "typeName": name,
        "description": f"The sandbox's {name}.",
        "definitions": {"Tag": _object("Key", Key=_TEXT, Value=_TEXT)} if taggable else {},
        **body,
        **{key: [f"/properties/{it}" for it in paths.split()] for key, paths in pointers.items()},
        "tagging": tagging | ({"tagProperty": "/properties/Tags"} if taggable else {}),
        "handlers": {verb: {"permissions": it.split()} for verb, it in permissions.items()},
    }


_TAGS = _set_of({"$ref": "#/definitions/Tag"})
_FUNCTION = _schema(
    "AWS::Lambda::Function",
    _object(
        "Code Role",
        FunctionName=_TEXT | {"minLength": 1},
        Arn=_TEXT,
        Code=_object(
            ZipFile=_TEXT, S3Bucket=_TEXT, S3Key=_TEXT, S3ObjectVersion=_TEXT, ImageUri=_TEXT
        ),
        Role=_TEXT | {"pattern": r"^arn:aws[a-z-]*:iam::\d{12}:role/.+$"},
        Handler=_TEXT,
        Runtime=_TEXT,
        Description=_TEXT,
        PackageType=_TEXT | {"enum": ["Image", "Zip"]},
        MemorySize={"type": "integer"},
        Timeout={"type": "integer", "minimum": 1},
        Architectures={"type": "array", "items": _TEXT | {"enum": ["x86_64", "arm64"]}},
        Environment=_object(Variables=_object() | {"patternProperties": {r"^[a-zA-Z]\w+$": _TEXT}}),
        VpcConfig=_object(SubnetIds=_set_of(_TEXT), SecurityGroupIds=_set_of(_TEXT)),
        TracingConfig=_object(Mode=_TEXT | {"enum": ["Active", "PassThrough"]}),
        Tags=_TAGS,
    ),
    {
        "create": "lambda:CreateFunction lambda:GetFunction lambda:TagResource iam:PassRole",
        "read": "lambda:GetFunction",
        "update": "lambda:UpdateFunctionConfiguration lambda:UpdateFunctionCode "
        "lambda:TagResource lambda:UntagResource iam:PassRole",
        "delete": "lambda:DeleteFunction",
        "list": "lambda:ListFunctions",
    },
    primaryIdentifier="FunctionName",
    readOnlyProperties="Arn",
    createOnlyProperties="FunctionName PackageType",
    writeOnlyProperties="Code/ZipFile Code/S3Bucket Code/S3Key Code/S3ObjectVersion",
)
_RULE = _schema(
    "AWS::Events::Rule",
    _object(
        Name=_TEXT,
        Arn=_TEXT,
        Description=_TEXT,
        EventBusName=_TEXT,
        EventPattern={"type": ["string", "object"]},
        ScheduleExpression=_TEXT,
        RoleArn=_TEXT,
        State=_TEXT | {"enum": ["DISABLED", "ENABLED"]},
        Targets=_set_of(
            _object("Id Arn", Id=_TEXT, Arn=_TEXT, Input=_TEXT, InputPath=_TEXT, RoleArn=_TEXT)
        ),
        Tags=_TAGS,
    ),
    {
        "create": "events:PutRule events:PutTargets events:DescribeRule events:TagResource",
        "read": "events:DescribeRule events:ListTargetsByRule events:ListTagsForResource",
        "update": "events:PutRule events:PutTargets events:RemoveTargets events:TagResource "
        "events:UntagResource",
        "delete": "events:DeleteRule events:RemoveTargets",
        "list": "events:ListRules",
    },
    primaryIdentifier="Arn",
    readOnlyProperties="Arn",
    createOnlyProperties="Name",
)
_PERMISSION = _schema(
    "AWS::Lambda::Permission",
    _object(
        "FunctionName Action Principal",
        Id=_TEXT,
        FunctionName=_TEXT,
        Action=_TEXT,
        Principal=_TEXT,
        SourceArn=_TEXT,
        SourceAccount=_TEXT,
    ),
    {
        "create": "lambda:AddPermission",
        "read": "lambda:GetPolicy",
        "delete": "lambda:RemovePermission",
        "list": "lambda:GetPolicy",
    },
    primaryIdentifier="FunctionName Id",
    readOnlyProperties="Id",
    createOnlyProperties="FunctionName Action Principal SourceArn SourceAccount",
)
_PERMISSION["handlers"]["list"]["handlerSchema"] = {
    "properties": {"FunctionName": {"$ref": "resource-schema.json#/properties/FunctionName"}},
    "required": ["FunctionName"],
}
_GATEWAY = _schema(
    "AWS::EC2::CustomerGateway",
    _object(
        "IpAddress Type",
        CustomerGatewayId=_TEXT,
        IpAddress=_TEXT,
        Type=_TEXT,
        BgpAsn={"type": "integer", "default": 65000},
        Tags=_TAGS,
    ),
    {
        "create": "ec2:CreateCustomerGateway ec2:CreateTags",
        "read": "ec2:DescribeCustomerGateways",
        "update": "ec2:CreateTags ec2:DeleteTags",
        "delete": "ec2:DeleteCustomerGateway",
        "list": "ec2:DescribeCustomerGateways",
    },
    primaryIdentifier="CustomerGatewayId",
    readOnlyProperties="CustomerGatewayId",
    createOnlyProperties="IpAddress Type BgpAsn",
)
_IDENTITY = _schema(
    "AWS::CloudFront::CloudFrontOriginAccessIdentity",
    _object(
        "CloudFrontOriginAccessIdentityConfig",
        Id=_TEXT,
        S3CanonicalUserId=_TEXT,
        CloudFrontOriginAccessIdentityConfig=_object("Comment", Comment=_TEXT),
    ),
    {
        "create": "cloudfront:CreateCloudFrontOriginAccessIdentity",
        "read": "cloudfront:GetCloudFrontOriginAccessIdentity",
        "update": "cloudfront:UpdateCloudFrontOriginAccessIdentity",
        "delete": "cloudfront:DeleteCloudFrontOriginAccessIdentity",
        "list": "cloudfront:ListCloudFrontOriginAccessIdentities",
    },
    primaryIdentifier="Id",
    readOnlyProperties="Id S3CanonicalUserId",
)
_CLUSTER = _schema(
    "AWS::ECS::Cluster",
    _object(ClusterName=_TEXT, Arn=_TEXT, Tags=_TAGS),
    {
        "create": "ecs:CreateCluster ecs:DescribeClusters ecs:TagResource",
        "read": "ecs:DescribeClusters",
        "update": "ecs:UpdateCluster ecs:TagResource ecs:UntagResource",
        "delete": "ecs:DeleteCluster",
        "list": "ecs:ListClusters",
    },
    primaryIdentifier="ClusterName",
    readOnlyProperties="Arn",
    createOnlyProperties="ClusterName",
)
_DEFINITION = _schema(
    "AWS::ECS::TaskDefinition",
    _object(
        TaskDefinitionArn=_TEXT,
        Family=_TEXT,
        NetworkMode=_TEXT,
        ContainerDefinitions=_set_of(
            _object(
                "Name Image",
                Name=_TEXT,
                Image=_TEXT,
                Memory={"type": "integer"},
                Essential={"type": "boolean"},
                Command={"type": "array", "insertionOrder": True, "items": _TEXT},
                Environment=_set_of(_object(Name=_TEXT, Value=_TEXT)),
            )
        ),
        Tags=_TAGS,
    ),
    {
        "create": "ecs:RegisterTaskDefinition ecs:DescribeTaskDefinition ecs:TagResource",
        "read": "ecs:DescribeTaskDefinition",
        "update": "ecs:TagResource ecs:UntagResource",
        "delete": "ecs:DeregisterTaskDefinition",
        "list": "ecs:ListTaskDefinitions",
    },
    primaryIdentifier="TaskDefinitionArn",
    readOnlyProperties="TaskDefinitionArn",
    createOnlyProperties="Family NetworkMode ContainerDefinitions",
)
_SERVICE = _schema(
    "AWS::ECS::Service",
    _object(
        ServiceArn=_TEXT,
        ServiceName=_TEXT,
        Cluster=_TEXT,
        TaskDefinition=_TEXT,
        SchedulingStrategy=_TEXT | {"enum": ["DAEMON", "REPLICA"]},
        DesiredCount={"type": "integer"},
        Tags=_TAGS,
    ),
    {
        "create": "ecs:CreateService ecs:DescribeServices ecs:TagResource",
        "read": "ecs:DescribeServices",
        "update": "ecs:UpdateService ecs:TagResource ecs:UntagResource",
        "delete": "ecs:DeleteService",
        "list": "ecs:ListServices",
    },
    primaryIdentifier="ServiceArn Cluster",
    readOnlyProperties="ServiceArn",
    createOnlyProperties="Cluster ServiceName SchedulingStrategy",
)
_REVISIONS = itertools.count(1)


def _rule_outputs(rule: Json, where: str) -> Json:
    bus = "" if rule["EventBusName"] == "default" else f"{rule['EventBusName']}/"
    return {"Arn": f"arn:aws:events:{where}:rule/{bus}{rule['Name']}"}


def _permission_as_shown(permission: Json, where: str) -> Json:
    """A permission is a statement of its function's policy, which has ARNs."""
    name, principal = (
        permission["FunctionName"].rpartition(":function:")[2],
        permission["Principal"],
    )
    return permission | {
        "FunctionName": f"arn:aws:lambda:{where}:function:{name}",
        "Principal": f"arn:aws:iam::{principal}:root" if principal.isdigit() else principal,
    }


def _definition_outputs(definition: Json, where: str) -> Json:
    name = f"{definition.get('Family', 'task')}:{next(_REVISIONS)}"
    return {"TaskDefinitionArn": f"arn:aws:ecs:{where}:task-definition/{name}"}


def _definition_as_shown(definition: Json, where: str) -> Json:
    defaults = {"Essential": True, "Command": [], "Environment": []}
    containers = [defaults | each for each in definition.get("ContainerDefinitions", ())]
    return definition | {"ContainerDefinitions": containers}


def _service_outputs(service: Json, where: str) -> Json:
    name = f"{service['Cluster'].rpartition('/')[2]}/{service.get('ServiceName', 'service')}"
    return {"ServiceArn": f"arn:aws:ecs:{where}:service/{name}"}


_TYPES = (
    ResourceType(
        _FUNCTION,
        {
            "Description": "",
            "MemorySize": 128,
            "Timeout": 3,
            "PackageType": "Zip",
            "Architectures": ["x86_64"],
            "TracingConfig": {"Mode": "PassThrough"},
        },
        lambda it, where: {"Arn": f"arn:aws:lambda:{where}:function:{it['FunctionName']}"},
    ),
    ResourceType(
        _RULE,
        {"EventBusName": "default", "State": "ENABLED"},
        _rule_outputs,
    ),
    ResourceType(_PERMISSION, shown=_permission_as_shown),
    ResourceType(
        _CLUSTER,
        outputs=lambda it, where: {"Arn": f"arn:aws:ecs:{where}:cluster/{it['ClusterName']}"},
    ),
    ResourceType(_DEFINITION, {"NetworkMode": "bridge"}, _definition_outputs, _definition_as_shown),
    ResourceType(_SERVICE, {"Cluster": "default", "DesiredCount": 1}, _service_outputs),
    *map(ResourceType, (_GATEWAY, _IDENTITY)),
)
TYPES = {it.schema["typeName"]: it for it in _TYPES}
