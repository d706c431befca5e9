"""Parses request bodies as Google's front end does: unknown names and wrong types are errors."""

import re
from typing import Any

from salt_ext.sandbox.rest import Json
from salt_ext.sandbox.tpu.store import invalid


class Enum:
    def __init__(self, **numbers: int) -> None:
        self.numbers = numbers


# A shape is a type, an Enum, [a repeated shape] or {a message's shapes}.
# `dict` is a map of strings, and None marks an output field, which is accepted and ignored.
_OUTPUT = dict.fromkeys(
    ["name", "apiVersion", "createTime", "health", "healthDescription", "networkEndpoints", "state"]
)
_COMMON = {
    **_OUTPUT,
    "symptoms": None,
    "acceleratorType": str,
    "cidrBlock": str,
    "description": str,
    "labels": dict,
}
_ACCELERATORS = Enum(TYPE_UNSPECIFIED=0, V2=2, V3=4, V4=7, V5LITE_POD=9, V5P=10, V6E=11)
_NETWORK = {
    "network": str,
    "subnetwork": str,
    "enableExternalIps": bool,
    "canIpForward": bool,
    "queueCount": int,
}
NODE: dict[str, Json] = {
    "v1": {
        **_COMMON,
        **dict.fromkeys(["ipAddress", "port", "serviceAccount"]),
        "tensorflowVersion": str,
        "network": str,
        "schedulingConfig": {"preemptible": bool, "reserved": bool},
        "useServiceNetworking": bool,
    },
    "v2": {
        **_COMMON,
        **dict.fromkeys(
            ["id", "multisliceNode", "protectionTier", "queuedResource", "upcomingMaintenance"]
        ),
        "runtimeVersion": str,
        "acceleratorConfig": {
            "type": _ACCELERATORS,
            "topology": str,
        },
        "networkConfig": _NETWORK,
        "networkConfigs": [_NETWORK],
        "serviceAccount": {"email": str, "scope": [str]},
        "schedulingConfig": {"preemptible": bool, "reserved": bool, "spot": bool},
        "dataDisks": [
            {"sourceDisk": str, "mode": Enum(DISK_MODE_UNSPECIFIED=0, READ_WRITE=1, READ_ONLY=2)}
        ],
        "shieldedInstanceConfig": {"enableSecureBoot": bool},
        "bootDiskConfig": {"customerEncryptionKey": {"kmsKeyName": str}},
        "metadata": dict,
        "tags": [str],
    },
}
_NODE_SPEC = {
    "parent": str,
    "nodeId": str,
    "multisliceParams": {"nodeCount": int, "nodeIdPrefix": str},
    "node": NODE["v2"],
}
QUEUED_RESOURCE = {
    **dict.fromkeys(["name", "createTime", "state"]),
    "tpu": {"nodeSpec": [_NODE_SPEC]},
    "spot": {},
    "guaranteed": {"minDuration": str},
    "reservationName": str,
    "queueingPolicy": {
        "validAfterDuration": str,
        "validAfterTime": str,
        "validUntilDuration": str,
        "validUntilTime": str,
        "validInterval": {"startTime": str, "endTime": str},
    },
}


def camel(name: str) -> str:
    return re.sub(r"_([a-z])", lambda match: match[1].upper(), name)


def parse(value: Any, shape: Any, where: str) -> Any:
    """Return ``value`` with names in camel case, and without nulls and output fields."""
    if isinstance(shape, dict) and isinstance(value, dict):
        parsed = {}
        for given, each in value.items():
            if (name := camel(given)) not in shape:
                raise invalid(
                    f"Invalid JSON payload received. Unknown name \"{given}\" at '{where}':"
                    " Cannot find field."
                )
            if each is not None and shape[name] is not None:
                parsed[name] = parse(each, shape[name], f"{where}.{name}")
        return parsed
    if isinstance(shape, list) and isinstance(value, list):
        return [parse(each, shape[0], f"{where}[{index}]") for index, each in enumerate(value)]
    if shape is dict and isinstance(value, dict):
        return {key: parse(each, str, f"{where}[{key}]") for key, each in value.items()}
    if isinstance(shape, Enum):
        for name, number in shape.numbers.items():
            # Google's own clients send the number.
            if value in (name, number):
                return name
    if type(value) is shape:
        return value
    raise invalid(f"Invalid value at '{where}', {value!r}")
