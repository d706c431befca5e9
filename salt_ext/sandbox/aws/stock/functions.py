"""Lambda: names are unique, a change takes a while, and no function is ever run."""

import json
from typing import Any

from salt_ext.sandbox.aws.context import Context, action
from salt_ext.sandbox.aws.wire import AwsError


def _conflict(message: str) -> AwsError:
    return AwsError("ResourceConflictException", message, 409)


def _function(context: Context) -> Any:
    name = context.need("FunctionName").rpartition(":function:")[2]
    functions = context.backend("lambda").list_functions()
    return next((each for each in functions if each.function_name == name), None)


def _check_role(context: Context) -> None:
    if "Role" in context.params and not context.sees(context.params["Role"]):
        message = "The role defined for the function cannot be assumed by Lambda."
        raise AwsError("InvalidParameterValueException", message)


def _for_a_while(context: Context, function: Any, attribute: str, now: str, then: str) -> None:
    if context.state.world.faults.lag and not context.truth:
        setattr(function, attribute, now)
        context.later(lambda: setattr(function, attribute, then), 2)


@action("lambda", "CreateFunction")
def _create(context: Context) -> Any:
    if _function(context):
        raise _conflict(f"Function already exist: {context.params['FunctionName']}")
    _check_role(context)
    reply = context.moto()
    if function := _function(context):
        # moto would start Docker, also for a message, an object or a stream's record.
        function._invoke_lambda = lambda event=None: ("The sandbox runs no function.", True, "")
        function.last_update = "Successful"
        _for_a_while(context, function, "state", "Pending", "Active")
    return reply


@action("lambda", "UpdateFunctionCode", "UpdateFunctionConfiguration")
def _update(context: Context) -> Any:
    function = _function(context)
    is_busy = function and (function.state == "Pending" or function.last_update == "InProgress")
    if is_busy and not context.truth:
        raise _conflict("The operation cannot be performed at this time.")
    _check_role(context)
    reply = context.moto()
    if reply.status < 300:
        function.architectures = context.params.get("Architectures", function.architectures)
        function.last_update = "Successful"
        _for_a_while(context, function, "last_update", "InProgress", "Successful")
    return reply


@action("lambda", "GetFunction")
def _get(context: Context) -> Any:
    reply = context.moto()
    if reply.status >= 300 or not (function := _function(context)):
        return reply
    body = json.loads(reply.body)
    body["Configuration"]["LastUpdateStatus"] = function.last_update
    return type(reply)(reply.status, json.dumps(body).encode(), reply.headers)


@action("lambda", "AddPermission")
def _add_permission(context: Context) -> Any:
    function, wanted = _function(context), context.need("StatementId")
    if function and any(each["Sid"] == wanted for each in function.policy.statements):
        raise _conflict(f"The statement id ({wanted}) provided already exists.")
    return context.moto()


@action("lambda", "CreateEventSourceMapping")
def _create_mapping(context: Context) -> Any:
    source, name = context.need("EventSourceArn"), context.need("FunctionName")
    if context.backend("lambda").list_event_source_mappings(source, name):
        raise _conflict("An event source mapping with this source and function already exists.")
    return context.moto()
