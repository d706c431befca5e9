"""
What AWS is free to do, and a simulator never does: any order, empty pages, and "busy".

It stands in front of every service, and works from the tables below and from botocore's models.
"""

import json
import random
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from typing import Any
from urllib.parse import parse_qsl, urlencode
from xml.etree import ElementTree

from moto.core.utils import get_service_model

from salt_ext.sandbox.aws import paging
from salt_ext.sandbox.aws.wire import AwsCall, AwsError, Json, for_moto
from salt_ext.sandbox.service import Reply

ORDERED = {
    "autoscaling": ("DescribeScalingActivities", "DescribeInstanceRefreshes"),
    "cloudwatch": ("DescribeAlarmHistory",),
    "dynamodb": ("ListTables", "Query"),
    "iam": ("ListPolicyVersions",),
    "logs": ("DescribeLogGroups", "DescribeLogStreams", "GetLogEvents"),
    "route53": ("ListResourceRecordSets", "ListHostedZonesByName"),
    "s3": ("ListObjects*", "ListObjectVersions", "Get*Configuration", "GetBucket[CRW]*"),
}
"""The reads whose order AWS promises, or that give a document back. All others are shuffled."""

UNORDERED_PARTS = frozenset(
    {
        *("Tags", "TagSet", "TagList", "Instances", "Subnets", "AvailabilityZones", "VPCs"),
        *("Groups", "SecurityGroups", "VpcSecurityGroups", "NetworkInterfaces", "Attachments"),
        *("Routes", "Associations", "Entries", "RouteTableIds", "SubnetIds", "PrivateIpAddresses"),
        *("IpPermissions", "IpPermissionsEgress", "IpRanges", "Ipv6Ranges", "UserIdGroupPairs"),
        *("LoadBalancerNames", "TargetGroupARNs", "ListenerDescriptions", "SuspendedProcesses"),
        *("GlobalSecondaryIndexes", "LocalSecondaryIndexes", "AttributeDefinitions", "Dimensions"),
        *("DomainValidationOptions", "SubjectAlternativeNames", "DhcpConfigurations"),
    }
)
"""The lists inside an item that are shuffled too."""

EMPTY_PAGES = frozenset(
    {
        *("acm", "autoscaling", "cloudcontrol", "ec2", "iam", "kms", "logs", "rds"),
        *("resourcegroupstaggingapi", "secretsmanager", "sns", "ssm"),
    }
)
"""The services whose listings may begin with a page that has a token and no items."""

REFUSALS = (
    ("acm", "DeleteCertificate", "ConflictException", 400),
    ("autoscaling", "*", "ResourceContention", 500),
    ("autoscaling", "*", "ScalingActivityInProgress", 400),
    ("cloudcontrol", "*Resource", "ConcurrentOperationException", 400),
    ("cloudcontrol", "*", "ResourceConflictException", 400),
    ("cloudwatch", "*", "ConcurrentModificationException", 429),
    ("dynamodb", "UpdateContinuousBackups", "ContinuousBackupsUnavailableException", 400),
    ("dynamodb", "[DTU]*", "ResourceInUseException", 400),
    ("dynamodb", "*", "LimitExceededException", 400),
    ("ec2", "*eTags", "ConcurrentTagAccess", 400),
    ("iam", "*", "ConcurrentModification", 409),
    ("kms", "[DGLPTU]*", "DependencyTimeoutException", 500),
    ("logs", "*", "OperationAbortedException", 400),
    ("rds", "[MDR]*DBInstance", "InvalidDBInstanceState", 400),
    ("rds", "CreateDBSnapshot", "InvalidDBInstanceState", 400),
    ("rds", "[MR]*DBParameterGroup", "InvalidDBParameterGroupState", 400),
    ("route53", "*", "PriorRequestNotComplete", 400),
    ("s3", "[CDP]*Bucket*", "OperationAborted", 409),
    ("sns", "*", "ConcurrentAccess", 400),
    ("sns", "*", "StaleTag", 400),
    ("ssm", "*", "TooManyUpdates", 400),
)
"""
The refusals that pass: a service, a shell pattern for its actions, a code and a status.

An action gets one only if botocore's model lists it for that action.
"""
_ERRORS_NOT_IN_MODEL = ("ec2", "s3")
_AFTER_EMPTY_PAGE = "after-an-empty-page"


@dataclass
class Unkindness:
    """The seed and the odds. Give it to a sandbox, whose resets start it again."""

    seed: str = ""
    refusals: float = 0.1
    """The chance of a passing refusal, for a call that can get one."""
    empty_pages: float = 0.1
    """The chance that a listing begins with an empty page."""
    done: list[tuple[str, str]] = field(default_factory=list, init=False)
    """Each call that was turned away, with the error's code or ``empty page``."""

    def __post_init__(self) -> None:
        self.restart(0)

    def restart(self, seed_of_faults: int) -> None:
        # Its own generator leaves the other faults of a seed as they are.
        self._random = random.Random(f"{self.seed} {seed_of_faults}")
        self.done.clear()

    def turn_away(self, call: AwsCall) -> AwsError | Json | None:
        """Return a refusal or an empty page in place of the answer, or None to let the call in."""
        if call.problem or call.params.get("DryRun"):
            return None
        refusals = _refusals_of(call)
        if refusals and self._random.random() < self.refusals:
            code, status = self._random.choice(refusals)
            self.done.append((call.name, code))
            return AwsError(code, "Another change is under way. Try again.", status)
        if not (pages := _paginator(call)):
            return None
        token = call.params.get(pages["input_token"])
        if token == _AFTER_EMPTY_PAGE:
            _drop_parameter(call, pages["input_token"])
        elif not token and self._random.random() < self.empty_pages:
            self.done.append((call.name, "empty page"))
            return _empty_page(pages)
        return None

    def shuffled(self, call: AwsCall, result: Any) -> Any:
        """Return the result of a call, as data or as moto's own reply, in another order."""
        shape = get_service_model(call.service).operation_model(call.name).output_shape
        is_ordered = any(fnmatchcase(call.name, it) for it in ORDERED.get(call.service, ()))
        if call.write or is_ordered or not shape or "Body" in shape.members:
            return result
        if not isinstance(result, Reply):
            return self._data(result, is_top=True)
        if result.status >= 300 or not result.body:
            return result
        if call.protocol in ("json", "rest-json"):
            body = json.dumps(self._data(json.loads(result.body), is_top=True)).encode()
        elif result.body.lstrip().startswith(b"<"):
            body = self._xml(result.body, shape)
        else:
            return result
        headers = {k: v for k, v in result.headers.items() if k.lower() not in _OF_THE_BODY}
        return Reply(result.status, body, headers)

    def _data(self, data: Any, is_top: bool = False) -> Any:
        if isinstance(data, list):
            return [self._data(item) for item in data]
        if not isinstance(data, dict):
            return data
        copied = {key: self._data(value) for key, value in data.items()}
        for key, value in copied.items():
            if isinstance(value, list) and (is_top or key in UNORDERED_PARTS):
                self._random.shuffle(value)
        return copied

    def _xml(self, body: bytes, shape: Any) -> bytes:
        listings = {name for name, member in shape.members.items() if member.type_name == "list"}
        root = ElementTree.fromstring(body)
        for element in list(root.iter()):
            element.tag = element.tag.rpartition("}")[2]
            if element.tag in listings or element.tag in UNORDERED_PARTS:
                element[:] = self._random.sample(list(element), len(element))
        return ElementTree.tostring(root)


_OF_THE_BODY = ("content-length", "x-amz-crc32")


def _refusals_of(call: AwsCall) -> list[tuple[str, int]]:
    rows = [
        (code, status)
        for service, pattern, code, status in REFUSALS
        if service == call.service and fnmatchcase(call.name, pattern)
    ]
    if not rows or call.service in _ERRORS_NOT_IN_MODEL:
        return rows if call.write else []
    errors = get_service_model(call.service).operation_model(call.name).error_shapes
    return [row for row in rows if any(row[0] == each.error_code for each in errors)]


def _paginator(call: AwsCall) -> Json | None:
    """Return botocore's paginator of a call that may get an empty page."""
    # EC2 sends everything at once unless it is asked for pages.
    is_paged = call.service != "ec2" or "MaxResults" in call.params
    if call.write or call.service not in EMPTY_PAGES or not is_paged:
        return None
    return paging.models(call.service).get(call.name)


def _empty_page(paginator: Json) -> Json:
    keys = paginator["result_key"]
    page: Json = {key: [] for key in ([keys] if isinstance(keys, str) else keys)}
    more = {paginator["more_results"]: True} if "more_results" in paginator else {}
    return page | more | {paginator["output_token"]: _AFTER_EMPTY_PAGE}


def _drop_parameter(call: AwsCall, name: str) -> None:
    """Take it out of the body too, which stock moto reads for itself."""
    del call.params[name]
    if call.protocol == "json":
        text = json.dumps({k: v for k, v in json.loads(call.request.body).items() if k != name})
    else:
        pairs = parse_qsl(call.request.body.decode(), keep_blank_values=True)
        text = urlencode([pair for pair in pairs if pair[0] != name])
    headers = call.request.headers | {"content-length": str(len(text))}
    call.request = replace(call.request, body=text.encode(), headers=headers)
    call.http = for_moto(call.request)
