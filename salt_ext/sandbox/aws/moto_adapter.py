"""Calls moto in process, and turns its objects into data of AWS's shapes."""

from collections.abc import Callable, Iterator, Mapping
from functools import cache
from importlib import import_module
from typing import Any

from moto.backends import get_backend
from moto.core.base_backend import BackendDict
from moto.core.exceptions import ServiceException
from moto.core.model_instances import reset_model_data
from moto.core.responses import ActionResult
from moto.core.serialize import AttributePickerContext, XFormedAttributePicker
from moto.core.utils import camelcase_to_underscores, get_service_model
from moto.utilities.utils import get_partition
from werkzeug.exceptions import HTTPException

from salt_ext.sandbox.aws.wire import AwsCall, AwsError, Json, for_moto
from salt_ext.sandbox.service import Reply

_RESPONDERS = {
    "cloudwatch": "CloudWatchResponse",
    "ec2": "EC2Response",
    "elbv2": "ELBV2Response",
    "iam": "IamResponse",
    "route53": "Route53",
    "ssm": "SimpleSystemManagerResponse",
    "sts": "TokenResponse",
}
STOCK_SERVICES = {"resourcegroupstaggingapi"}
"""These get the request as it came, and write their own replies. ``stock/kinds.py`` adds more."""
_MISSING = object()
_ATTRIBUTES: dict[tuple[type, str, str], tuple[str, ...]] = {}

Transformers = Mapping[str, Callable[[Any], Any]]


def services_in_use() -> list[Any]:
    return vars(BackendDict)["_instances"]


def backends(service: str) -> Iterator[Any]:
    """Those in use, without importing a service that nobody has called."""
    for each in services_in_use():
        if each.service_name == service:
            yield from (backend for _, _, backend in each.iter_backends())


def backend(service: Any, account: str, region: str) -> Any:
    in_account = get_backend(service)[account]
    return in_account[region if region in in_account else get_partition(region)]


def bucket_owners() -> dict[str, Any]:
    """S3's names are global, so moto keeps them outside any account."""
    found = (it.bucket_accounts for it in services_in_use() if it.service_name == "s3")
    return next(found, {})


def forget_everything() -> None:
    # moto's own reset would build every region again, only to drop it.
    for service in services_in_use():
        for account in service.values():
            account.clear()
    bucket_owners().clear()
    reset_model_data()


def unsupported(call: AwsCall) -> AwsError:
    return AwsError("UnsupportedOperation", f"The sandbox does not serve {call.name}.")


@cache
def _responder(service: str) -> Any:
    """Return the class with which moto answers a service: by default, that of its URLs."""
    package = f"moto.{_package(service)}"
    if service in _RESPONDERS:
        return getattr(import_module(f"{package}.responses"), _RESPONDERS[service])
    if service == "s3":
        return import_module(f"{package}.responses").S3Response
    handlers = import_module(f"{package}.urls").url_paths.values()
    return next(each.__self__ for each in handlers if hasattr(each, "__self__"))


def _package(service: str) -> str:
    """Return moto's name for the service that boto3 calls ``service``."""
    return "awslambda" if service == "lambda" else service.replace("-", "")


def run(call: AwsCall, account: str, params: Json) -> Any:
    """moto's result, which may hold its own objects; or a reply that it has written itself."""
    if call.service not in _RESPONDERS and call.service not in STOCK_SERVICES:
        raise unsupported(call)
    responder = _responder(call.service)()
    responder.get_current_account = lambda: account
    responder.get_access_key = lambda: call.access_key
    if call.service not in _RESPONDERS:
        return _dispatch(call, responder)
    if call.protocol in ("ec2", "query"):
        # The request is parsed already, and these services read nothing else of it.
        vars(responder).update(
            current_account=account,
            region=call.region,
            partition=get_partition(call.region),
            uri_match={},
            querystring={},
            data={},
            _get_action=lambda: call.name,
        )
    else:
        responder.setup_class(call.http)
    responder.params = params
    method = getattr(responder, camelcase_to_underscores(call.name), None)
    if method is None:
        raise unsupported(call)
    try:
        result = method()
    except NotImplementedError:
        raise unsupported(call) from None
    if isinstance(result, ActionResult):
        return result.result or {}
    return _reply(*responder._transform_response({}, _as_tuple(result)))


def _dispatch(call: AwsCall, responder: Any) -> Reply:
    http = for_moto(call.request)
    if call.service != "s3":
        serve = responder._dispatch
    elif call.request.path.strip("/").count("/"):
        serve = responder.key_response
    else:
        serve = responder.bucket_response
    try:
        return _reply(*serve(http, http.raw_url, http.headers))
    except NotImplementedError:
        raise unsupported(call) from None


def _reply(status: int, headers: Json, body: Any) -> Reply:
    body = body.encode() if isinstance(body, str) else body or b""
    return Reply(status, body, {name: str(value) for name, value in headers.items()})


def _as_tuple(result: Any) -> Any:
    return (result, {}) if isinstance(result, str) else result


MOTO_ERRORS = (ServiceException, HTTPException)


def translate(service: str, error: Any) -> AwsError:
    if isinstance(error, HTTPException):
        code = getattr(error, "error_type", "ValidationError")
        return AwsError(code, getattr(error, "message", str(error)), error.code or 400)
    model = get_service_model(service)
    for shape in model.error_shapes:
        if error.code in (shape.name, shape.error_code):
            status = shape.metadata.get("error", {}).get("httpStatusCode", 400)
            return AwsError(shape.error_code, error.message, status)
    return AwsError(error.code, error.message)


def render(call: AwsCall, result: Any) -> Json:
    """The whole result of a call as plain data."""
    shape = get_service_model(call.service).operation_model(call.name).output_shape
    if shape is None:
        return {}
    transformers = _responder(call.service).RESPONSE_KEY_PATH_TO_TRANSFORMER
    return _structure(result, shape, {}, f"{call.name}.{shape.name}", transformers)


def view(thing: Any, shape_name: str, **fields: Any) -> Json:
    """One of moto's EC2 objects as plain data. ``fields`` outrank it; None leaves one out."""
    return _structure(thing, _ec2_shape(shape_name), fields, "", {})


@cache
def _ec2_shape(name: str) -> Any:
    return get_service_model("ec2").shape_for(name)


def _structure(thing: Any, shape: Any, fields: Json, path: str, transformers: Transformers) -> Json:
    data = {}
    for key, member in shape.members.items():
        value = fields[key] if key in fields else _pick(thing, shape, key, member)
        if value is None:
            continue
        here = f"{path}.{key}" if transformers else ""
        for ending, transform in transformers.items():
            if here.endswith(ending):
                value = transform(value)
                break
        if value is not None:
            data[key] = _plain(value, member, here, transformers)
    return data


def _plain(value: Any, shape: Any, path: str, transformers: Transformers) -> Any:
    if shape.type_name == "structure":
        return _structure(value, shape, {}, path, transformers)
    if shape.type_name == "list":
        here = f"{path}.{shape.member.name}"
        return [_plain(item, shape.member, here, transformers) for item in value]
    if shape.type_name == "map":
        return {key: _plain(item, shape.value, path, transformers) for key, item in value.items()}
    return value


def _pick(thing: Any, shape: Any, key: str, member: Any) -> Any:
    """moto's search for a field's attribute, with the candidates worked out only once."""
    names = _ATTRIBUTES.get(known := (type(thing), shape.name, key))
    if names is None:
        member.parent = shape
        found = XFormedAttributePicker().get_possible_keys(
            AttributePickerContext(thing, key, member)
        )
        names = _ATTRIBUTES[known] = tuple(dict.fromkeys(found))
    mapping = isinstance(thing, Mapping)
    for name in names:
        value = thing.get(name, _MISSING) if mapping else getattr(thing, name, _MISSING)
        if value is not _MISSING:
            return value
    return None
