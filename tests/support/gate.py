"""Holds every state and function that a test runs in process to the gate."""

import re

from salt_ext.aws.autoscaling.asg.roll import Roll
from salt_ext.core import gate

DELETES = re.compile(
    r"Delete(Alarms|AutoScalingGroup|Bucket|Certificate|DBInstance|DBParameterGroup|DBSubnetGroup"
    r"|DhcpOptions|EgressOnlyInternetGateway|Function|HostedZone|InstanceProfile|InternetGateway"
    r"|KeyPair|LaunchConfiguration|LaunchTemplate|LoadBalancer|LogGroup|NatGateway|NetworkAcl"
    r"|NetworkInterface|Objects?|Policy|Queue|Resource|Role|RouteTable|Secret|SecurityGroup"
    r"|Snapshot|Subnet|Table|TargetGroup|Topic|Volume|Vpc|VpcEndpoints|VpcPeeringConnection)"
    r"|DeleteParameter|DeregisterImage|ReleaseAddress|ScheduleKeyDeletion|TerminateInstance\w*"
    r"|clc\.delete_server|tpu\.delete_\w+"
)
"""The providers' calls that delete a whole resource, or the data in one."""


_UNDOES = {
    "clc.delete_server": "clc.create_server",
    "tpu.delete_queued_resource": "tpu.create_queued_resource",
}
"""A create that has failed removes what it has made, which no plan could have named."""


def _deletes_a_resource(call, earlier):
    is_scaling_policy = (call.service, call.name) == ("autoscaling", "DeletePolicy")
    is_undoing = _UNDOES.get(call.name) in (each.name for each in earlier)
    is_delete = call.took_effect and DELETES.fullmatch(call.name)
    return is_delete and not is_scaling_policy and not is_undoing


def _has_passed(call, losses):
    request = f"{call.params!r} {call.request.path}".lower()
    # salt-ext's own parameters hold marks, and go with the resource that they describe.
    if "/salt-ext/" in request:
        return True
    keys = ("id", "name", "arn", "identifier")
    handles = [str(it.resource[key]) for it in losses for key in keys if it.resource.get(key)]
    return any(each.lower() in request for each in handles)


def watch(cloud, minion, monkeypatch):
    """Returns the set that collects the deletes of resources which the gate has not seen."""
    check, passed, bypassed = gate._checked, [], set()

    def checked(*arguments):
        passed.append(loss := check(*arguments))
        return loss

    def end_surplus(*arguments, end=Roll._end_surplus):
        """A roll gives back the capacity that it has added. Only then is it known who goes."""
        ended = end(*arguments)
        passed.extend(gate.Loss("aws_instance", {"id": each}) for each in ended)
        return ended

    def watched(run, label):
        def watching(first, /, *args, **kwargs):
            calls, start, before = cloud.calls, len(cloud.calls), len(passed)
            try:
                return run(first, *args, **kwargs)
            finally:
                bypassed.update(
                    f"{label(first)}: {each.name}"
                    for position, each in enumerate(calls[start:], start)
                    if each.write and _deletes_a_resource(each, calls[start:position])
                    if not _has_passed(each, passed[before:])
                )

        return watching

    monkeypatch.setattr(gate, "_checked", checked)
    monkeypatch.setattr(Roll, "_end_surplus", end_surplus)
    monkeypatch.setattr(
        minion._state, "call", watched(minion._state.call, "{state}.{fun}".format_map)
    )
    monkeypatch.setattr(minion, "call", watched(minion.call, str))
    return bypassed
