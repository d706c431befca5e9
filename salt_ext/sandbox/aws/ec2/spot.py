"""The Spot requests behind instances that RunInstances launched."""

from typing import Any

from salt_ext.sandbox.aws.context import Context, action
from salt_ext.sandbox.aws.ec2 import describe, filters
from salt_ext.sandbox.aws.wire import AwsError, Json


def _machines(context: Context) -> list[Any]:
    machines = context.ec2.machines.values()
    known = {it.spot_instance_request_id: it for it in machines if it.spot_instance_request_id}
    for request_id in (ids := context.params.get("SpotInstanceRequestIds", known)):
        if request_id not in known:
            message = f"The spot instance request ID '{request_id}' does not exist"
            raise AwsError("InvalidSpotInstanceRequestID.NotFound", message)
    return [known[request_id] for request_id in ids]


def _view(machine: Any) -> Json:
    ended = "closed" if machine.one_time else "open"
    state = {"terminated": ended, "stopped": "disabled"}.get(machine.state, "active")
    return {
        "SpotInstanceRequestId": machine.spot_instance_request_id,
        "InstanceId": machine.id,
        "Type": "one-time" if machine.one_time else "persistent",
        "InstanceInterruptionBehavior": "terminate" if machine.one_time else "stop",
        "State": "cancelled" if machine.spot_cancelled else state,
    }


@action("ec2", "DescribeSpotInstanceRequests")
def _describe(context: Context) -> Json:
    known = filters.paths("spot-instance-request-id instance-id state type")
    found = filters.select(context.params.get("Filters", []), map(_view, _machines(context)), known)
    return describe.page_of_list(context, found, "SpotInstanceRequests")


@action("ec2", "CancelSpotInstanceRequests")
def _cancel(context: Context) -> Json:
    context.need("SpotInstanceRequestIds")
    for machine in (machines := _machines(context)):
        machine.spot_cancelled = True
    return {"CancelledSpotInstanceRequests": [_view(machine) for machine in machines]}
