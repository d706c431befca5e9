"""Cloud Control's calls. A write is a request, which fails or succeeds later."""

import json
import re
import uuid
from collections.abc import Callable

from salt_ext.sandbox.aws import permissions
from salt_ext.sandbox.aws.context import Context, action
from salt_ext.sandbox.aws.control import properties
from salt_ext.sandbox.aws.control.schemas import TYPES, ResourceType
from salt_ext.sandbox.aws.wire import AwsError, Json

_TOKEN_LIFE = 36 * 3600


def _type(context: Context, verb: str = "") -> ResourceType:
    name = context.need("TypeName")
    if not (kind := context.state.resource_types.get(name)):
        raise AwsError("TypeNotFoundException", f"The type '{name}' cannot be found.", 404)
    if verb and verb not in kind.schema.get("handlers", {}):
        message = f"Resource type {name} does not support {verb.upper()} action"
        raise AwsError("UnsupportedActionException", message)
    return kind


def _store(context: Context, type_name: str = "") -> dict[str, Json]:
    return context.region.resources.setdefault(type_name or context.params["TypeName"], {})


def _where(context: Context) -> str:
    return f"{context.call.region}:{context.account}"


def lag_key(context: Context, type_name: str, identifier: str) -> str:
    return f"{type_name} {context.account} {context.call.region} {identifier}"


def _sees(context: Context, identifier: str) -> bool:
    key = lag_key(context, context.params["TypeName"], identifier)
    return identifier in _store(context) and context.sees(key)


def _identifier(context: Context, kind: ResourceType) -> str:
    given = context.need("Identifier")
    return properties.identifier(kind.schema, properties.parse(given)) if given[0] == "{" else given


def _missing(context: Context, identifier: str, code: str) -> AwsError:
    name = context.params["TypeName"]
    return AwsError(
        code, f"Resource of type '{name}' with identifier '{identifier}' was not found."
    )


def _authorize(context: Context, kind: ResourceType, verb: str, code: str) -> None:
    """A handler acts with the caller's own permissions."""
    needed = kind.schema["handlers"][verb].get("permissions", ())
    if missing := [it for it in needed if not permissions.allows(context, it)]:
        raise AwsError(code, permissions.refusal(context, missing[0]))


def _replay(context: Context) -> Json | None:
    token = context.params.get("ClientToken", "")
    if not (token and (known := context.region.tokens.get(("cloudcontrol", token)))):
        return None
    if known[0] != context.params:
        message = "The client token has been used with other parameters."
        raise AwsError("ClientTokenConflictException", message)
    return {"ProgressEvent": known[1]}


def _begin(
    context: Context, kind: ResourceType, verb: str, identifier: str, work: Callable[[], object]
) -> Json:
    region, time, name = context.region, context.state.time, context.params["TypeName"]
    for other in region.requests.values():
        same = (other["TypeName"], other["Identifier"]) == (name, identifier)
        if same and other["OperationStatus"] == "IN_PROGRESS":
            message = f"Another request, {other['RequestToken']}, is in progress for {identifier}."
            raise AwsError("ConcurrentOperationException", message)
    event = {
        "TypeName": name,
        "Identifier": identifier,
        "RequestToken": str(uuid.uuid4()),
        "Operation": verb.upper(),
        "OperationStatus": "IN_PROGRESS",
        "EventTime": context.state.date(),
    }
    region.requests[event["RequestToken"]] = event
    if token := context.params.get("ClientToken"):
        region.tokens["cloudcontrol", token] = (context.params, event)
        time.after(_TOKEN_LIFE, lambda: region.tokens.pop(("cloudcontrol", token)))
    failures = context.state.settings.failing_requests
    failure = failures.pop(0) if failures and not context.truth else None

    def finish() -> None:
        try:
            _authorize(context, kind, verb, "AccessDenied")
            # A resource that does not stabilize or cannot be read back is there all the same.
            if failure in (None, "NotStabilized", "NotFound"):
                work()
            if failure == "NotFound":
                raise AwsError(failure, f"Resource of type '{name}' was not found.")
            if failure:
                raise AwsError(failure, f"The handler failed: {failure}.")
        except AwsError as error:
            event.update(
                OperationStatus="FAILED", ErrorCode=error.code, StatusMessage=error.message
            )
        else:
            event.update(OperationStatus="SUCCESS")
        event["EventTime"] = context.state.date()

    context.later(finish, 2)
    return {"ProgressEvent": dict(event)}


def _check_role(context: Context, wanted: Json) -> None:
    roles = context.backend("iam").roles.values()
    if not (any(role.arn == wanted["Role"] for role in roles) and context.sees(wanted["Role"])):
        message = "The role defined for the function cannot be assumed by Lambda."
        raise AwsError("InvalidRequest", message)


def _check_function(context: Context, wanted: Json) -> None:
    name = wanted["FunctionName"].rpartition(":function:")[2]
    if name not in _store(context, "AWS::Lambda::Function"):
        raise AwsError("NotFound", f"Function not found: {name}")


def _check_service(context: Context, wanted: Json) -> None:
    if _last_part(wanted["Cluster"]) not in {"default", *_store(context, "AWS::ECS::Cluster")}:
        raise AwsError("InvalidRequest", "The specified cluster is inactive.")
    definition = wanted.get("TaskDefinition")
    if definition and definition not in _store(context, "AWS::ECS::TaskDefinition"):
        raise AwsError("InvalidRequest", "TaskDefinition is inactive.")


def _last_part(name_or_arn: object) -> str:
    return re.split("[:/]", str(name_or_arn))[-1]


_CHECKS = {
    "AWS::ECS::Service": _check_service,
    "AWS::Lambda::Function": _check_role,
    "AWS::Lambda::Permission": _check_function,
}


def _put(context: Context, identifier: str, wanted: Json) -> None:
    name = context.params["TypeName"]
    # A type that a test has added in the place of one of ours brings no neighbours with it.
    if (check := _CHECKS.get(name)) and context.state.resource_types[name] is TYPES[name]:
        check(context, wanted)
    _store(context)[identifier] = wanted


@action("cloudcontrol", "CreateResource")
def _create(context: Context) -> Json:
    kind, name = _type(context, "create"), context.params["TypeName"]
    if replay := _replay(context):
        return replay
    where = _where(context)
    wanted = properties.new(kind, properties.parse(context.need("DesiredState")), where)
    identifier = properties.identifier(kind.schema, kind.shown(wanted, where))

    def create() -> None:
        if identifier in _store(context):
            message = f"Resource of type '{name}' with identifier '{identifier}' already exists."
            raise AwsError("AlreadyExists", message)
        _put(context, identifier, wanted)
        # Its lag counts from the end of the request, however much later somebody reads it.
        late = context.state.world.now() - context.state.time.now()
        context.state.world.born(name, lag_key(context, name, identifier), context.lag, late)

    return _begin(context, kind, "create", identifier, create)


@action("cloudcontrol", "UpdateResource")
def _update(context: Context) -> Json:
    kind = _type(context, "update")
    if replay := _replay(context):
        return replay
    if not _sees(context, identifier := _identifier(context, kind)):
        raise _missing(context, identifier, "ResourceNotFoundException")
    patch = properties.parse(context.need("PatchDocument"))
    wanted = properties.patched(kind, _store(context)[identifier], patch, _where(context))
    return _begin(context, kind, "update", identifier, lambda: _put(context, identifier, wanted))


@action("cloudcontrol", "DeleteResource")
def _delete(context: Context) -> Json:
    kind = _type(context, "delete")
    identifier = _identifier(context, kind)

    def delete() -> None:
        if context.params["TypeName"] == "AWS::ECS::Cluster" and any(
            _last_part(each["Cluster"]) == identifier
            for each in _store(context, "AWS::ECS::Service").values()
        ):
            message = "The Cluster cannot be deleted while Services are active."
            raise AwsError("InvalidRequest", message)
        if _store(context).pop(identifier, None) is None:
            raise _missing(context, identifier, "NotFound")
        if context.params["TypeName"] == "AWS::Lambda::Function":
            # Its permissions are the statements of its own policy.
            permissions = _store(context, "AWS::Lambda::Permission")
            for key in [key for key in permissions if f":function:{identifier}|" in key]:
                del permissions[key]

    return _replay(context) or _begin(context, kind, "delete", identifier, delete)


@action("cloudcontrol", "GetResource")
def _get(context: Context) -> Json:
    kind = _type(context, "read")
    _authorize(context, kind, "read", "AccessDeniedException")
    if not _sees(context, identifier := _identifier(context, kind)):
        raise _missing(context, identifier, "ResourceNotFoundException")
    shown = json.dumps(properties.as_read(kind, _store(context)[identifier], _where(context)))
    return {
        "TypeName": context.params["TypeName"],
        "ResourceDescription": {"Identifier": identifier, "Properties": shown},
    }


@action("cloudcontrol", "ListResources")
def _list(context: Context) -> Json:
    """A list need show no more than identifiers, so this one does not."""
    kind = _type(context, "list")
    _authorize(context, kind, "list", "AccessDeniedException")
    model = properties.parse(context.params.get("ResourceModel", "{}"))
    for name in kind.schema["handlers"]["list"].get("handlerSchema", {}).get("required", ()):
        if name not in model:
            message = f"Missing or invalid ResourceModel property: required key [{name}] not found"
            raise AwsError("InvalidRequestException", message)
    # A parent may be given by its name or by its ARN. Rules are listed only on the default bus.
    parents = {name: _last_part(value) for name, value in model.items()}
    if context.params["TypeName"] == "AWS::Events::Rule":
        parents["EventBusName"] = "default"
    found = [
        {"Identifier": key, "Properties": json.dumps(properties.primary(kind.schema, held))}
        for key, held in _store(context).items()
        if all(_last_part(held.get(name)) == parent for name, parent in parents.items())
        if _sees(context, key)
    ]
    return {"TypeName": context.params["TypeName"], "ResourceDescriptions": found}


@action("cloudcontrol", "GetResourceRequestStatus")
def _status(context: Context) -> Json:
    if not (event := context.region.requests.get(token := context.need("RequestToken"))):
        raise AwsError("RequestTokenNotFoundException", f"Request with token {token} was not found")
    return {"ProgressEvent": event}


@action("cloudcontrol", "ListResourceRequests")
def _requests(context: Context) -> Json:
    wanted = context.params.get("ResourceRequestStatusFilter", {})
    found = [
        event
        for event in context.region.requests.values()
        if event["Operation"] in wanted.get("Operations", [event["Operation"]])
        and event["OperationStatus"] in wanted.get("OperationStatuses", [event["OperationStatus"]])
    ]
    return {"ResourceRequestStatusSummaries": found}


@action("cloudformation", "DescribeType")
def _describe_type(context: Context) -> Json:
    schema = _type(context).schema
    name, handlers = schema["typeName"], schema.get("handlers", {})
    provisioning = "FULLY_MUTABLE" if "update" in handlers else "IMMUTABLE"
    if not {"create", "read", "delete"} <= handlers.keys():
        provisioning = "NON_PROVISIONABLE"
    path = name.replace("::", "-")
    return {
        "Arn": f"arn:aws:cloudformation:{context.call.region}::type/resource/{path}",
        "Type": "RESOURCE",
        "TypeName": name,
        "Schema": json.dumps(schema),
        "ProvisioningType": provisioning,
        "DeprecatedStatus": "LIVE",
        "Visibility": "PUBLIC",
    }
