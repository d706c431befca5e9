"""AWS's wire formats: who asks for what, and replies in each service's protocol."""

import contextlib
import json
import re
import uuid
from dataclasses import dataclass
from typing import Any
from xml.sax.saxutils import escape

from moto.core import cbor
from moto.core.parse import PROTOCOL_PARSERS
from moto.core.request import Request as MotoRequest
from moto.core.request import determine_request_protocol
from moto.core.routing import get_service_router
from moto.core.serialize import get_serializer_class
from moto.core.utils import get_service_model

from salt_ext.sandbox.aws import quick_xml
from salt_ext.sandbox.service import Call, Reply, Request

Json = dict[str, Any]

ACCOUNT = "123456789012"
REGION = "us-east-1"
TRUTH_HEADER = "x-sandbox-truth"

_SCOPE = re.compile(r"Credential=([^/]+)/\d+/([^/]+)/([^/]+)/")
SIGNING_NAMES = {
    "monitoring": "cloudwatch",
    "elasticloadbalancing": "elbv2",
    "tagging": "resourcegroupstaggingapi",
    "cloudcontrolapi": "cloudcontrol",
}
"""boto3's name for each service that signs its requests under another."""
_READS = ("Describe", "Get", "List", "AssumeRole", "Simulate", "Head", "Query", "Scan", "BatchGet")
_THROTTLES = {
    "ec2": (503, "RequestLimitExceeded", "Request limit exceeded."),
    "s3": (503, "SlowDown", "Please reduce your request rate."),
    "sqs": (400, "RequestThrottled", "Request is throttled."),
    "resourcegroupstaggingapi": (400, "ThrottledException", "Rate exceeded"),
}
# SQS speaks JSON, and still names its errors as it did in the query protocol.
_QUERY_CODES = {"QueueDeletedRecently": "AWS.SimpleQueueService.QueueDeletedRecently"}


class AwsError(Exception):
    def __init__(self, code: str, message: str, status: int = 400) -> None:
        super().__init__(f"{code}: {message}")
        self.code, self.message, self.status = code, message, status


@dataclass
class AwsCall(Call):
    access_key: str = ""
    region: str = REGION
    protocol: str = "query"
    http: Any = None
    """The request as moto wants it."""
    problem: AwsError | None = None
    """Why the request could not be read."""

    def __repr__(self) -> str:
        return f"<{self.service} {self.name} {self.params} {self.fault or self.status}>"


def for_moto(request: Request) -> Any:
    url = f"http://sandbox{request.path}?{request.query}"
    return MotoRequest.from_primitives(request.method, url, request.headers, request.body)


def identify(request: Request) -> AwsCall | None:
    scope = _SCOPE.search(request.headers.get("authorization", ""))
    if not scope:
        return None
    access_key, region, service = scope.groups()
    service = SIGNING_NAMES.get(service, service)
    if service == "elbv2" and b"Version=2012-06-01" in request.body:
        service = "elb"
    call = AwsCall(service, "Unknown", False, request, access_key=access_key, region=region)
    call.http = http = for_moto(request)
    try:
        model = get_service_model(service)
        call.protocol = determine_request_protocol(model, http)
        operation, path_parts = get_service_router(service).match(http)
    except Exception:
        call.problem = AwsError("InvalidAction", "The action is not valid for this web service.")
        return call
    call.name = str(operation.name)
    call.write = not call.name.startswith(_READS)
    parts: Any = {
        "method": http.method,
        "values": http.values,
        "headers": http.headers,
        "body": request.body,
        "url_path": http.path,
        "url_params": path_parts,
    }
    try:
        call.params = PROTOCOL_PARSERS[call.protocol](operation).parse(parts)
    except Exception as error:
        # moto reads S3's requests by other means.
        if service != "s3":
            call.problem = AwsError("InvalidParameterValue", f"The request is malformed: {error}")
    call.write &= not call.params.get("DryRun")
    return call


def reply(call: AwsCall, result: Json) -> Reply:
    operation = get_service_model(call.service).operation_model(call.name)
    if call.service == "ec2" and operation.output_shape:
        with contextlib.suppress(quick_xml.NotPlain):
            return Reply(200, quick_xml.body(operation, result), {"Content-Type": "text/xml"})
    sent = get_serializer_class(call.service, call.protocol)(operation).serialize(result)
    body: Any = sent["body"]
    headers = {name: str(value) for name, value in sent["headers"].items()}
    return Reply(sent["status_code"], body.encode() if isinstance(body, str) else body, headers)


def error(call: AwsCall, status: int, code: str, message: str) -> Reply:
    request_id = str(uuid.uuid4())
    headers = {"x-amzn-RequestId": request_id}
    fields = f"<Code>{escape(code)}</Code><Message>{escape(message)}</Message>"
    side = "Sender" if status < 500 else "Receiver"
    if call.protocol == "ec2":
        headers["Content-Type"] = "text/xml"
        body = (
            f"<Response><Errors><Error>{fields}</Error></Errors>"
            f"<RequestID>{request_id}</RequestID></Response>"
        ).encode()
    elif call.service == "s3":
        headers["Content-Type"] = "application/xml"
        body = f"<Error>{fields}<RequestId>{request_id}</RequestId></Error>".encode()
    elif call.protocol in ("query", "rest-xml"):
        headers["Content-Type"] = "text/xml"
        body = (
            f"<ErrorResponse><Error><Type>{side}</Type>{fields}</Error>"
            f"<RequestId>{request_id}</RequestId></ErrorResponse>"
        ).encode()
    elif "cbor" in call.protocol:
        headers |= {"Content-Type": "application/cbor", "smithy-protocol": "rpc-v2-cbor"}
        body = cbor.dumps({"__type": code, "message": message})
    else:
        headers["Content-Type"] = "application/x-amz-json-1.1"
        body = json.dumps({"__type": code, "message": message}).encode()
    if call.service in ("cloudwatch", "sqs"):
        headers["x-amzn-query-error"] = f"{_QUERY_CODES.get(code, code)};{side}"
    return Reply(status, body, headers)


def throttled(call: AwsCall) -> Reply:
    speaks_json = "json" in call.protocol and call.service != "cloudwatch"
    usual = (400, "ThrottlingException" if speaks_json else "Throttling", "Rate exceeded")
    return error(call, *_THROTTLES.get(call.service, usual))
