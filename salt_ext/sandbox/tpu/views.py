"""Resources as the API shows them."""

import ipaddress
from typing import Any

from salt_ext.sandbox.rest import Json, timestamp
from salt_ext.sandbox.tpu import model
from salt_ext.sandbox.tpu.model import Node, Operation, QueuedResource

_TYPES = "type.googleapis.com/google"
# Reserved for benchmarks, so it is nobody's real address.
_EXTERNAL_BLOCK = ipaddress.ip_network("198.19.0.0/16")
_PORT = 8470
_SAME_IN_V1 = (
    "name",
    "description",
    "acceleratorType",
    "cidrBlock",
    "createTime",
    "health",
    "healthDescription",
    "labels",
    "state",
    "useServiceNetworking",
)


def sparse(value: Any) -> Any:
    """Protocol buffers leave out false, zero and empty values; maps keep theirs."""
    if isinstance(value, list):
        return [sparse(each) for each in value]
    if not isinstance(value, dict):
        return value
    maps = ("labels", "metadata")
    return {
        key: dict(each) if key in maps else sparse(each)
        for key, each in value.items()
        if each or (each == {} and key not in maps)
    }


def resource(found: Node | QueuedResource) -> Json:
    return sparse(_node(found) if isinstance(found, Node) else _queued_resource(found))


def _node(found: Node) -> Json:
    shown = {
        **found.fields,
        "name": found.name,
        "id": str(7_000_000_000_000_000_000 + found.serial),
        "state": found.state,
        "createTime": timestamp(found.created),
        "apiVersion": found.api_version.upper(),
        "queuedResource": found.queued_resource,
        "multisliceNode": found.multislice,
    }
    if found.state == "READY":
        shown["health"] = found.health
    if found.state != "CREATING":
        shown["networkEndpoints"] = [_endpoint(found, host) for host in range(found.hosts)]
    return shown


def _endpoint(found: Node, host: int) -> Json:
    first = ipaddress.ip_network(found.fields["cidrBlock"])[2]
    endpoint: Json = {"ipAddress": str(first + host), "port": _PORT}
    networks = found.fields.get("networkConfigs") or [found.fields["networkConfig"]]
    if networks[0].get("enableExternalIps") and found.state == "READY":
        address = _EXTERNAL_BLOCK[(found.serial * 16 + host) % _EXTERNAL_BLOCK.num_addresses]
        endpoint["accessConfig"] = {"externalIp": str(address)}
    return endpoint


def node_in(version: str, shown: Json) -> Json:
    """Both versions show all nodes, each in its own fields."""
    if version == "v2":
        return {key: value for key, value in shown.items() if key != "useServiceNetworking"}
    scheduling = shown.get("schedulingConfig", {})
    return sparse(
        {
            **{key: shown.get(key) for key in _SAME_IN_V1},
            "apiVersion": "V1" if shown["apiVersion"] == "V1" else "V2_ALPHA1",
            "tensorflowVersion": shown["runtimeVersion"],
            "network": shown.get("networkConfig", {}).get("network"),
            "serviceAccount": f"service-{model.PROJECT_NUMBER}@cloud-tpu.iam.gserviceaccount.com",
            "schedulingConfig": {key: scheduling.get(key) for key in ("preemptible", "reserved")},
            "networkEndpoints": [
                {"ipAddress": each["ipAddress"], "port": each["port"]}
                for each in shown.get("networkEndpoints", [])
            ],
        }
    )


def _queued_resource(found: QueuedResource) -> Json:
    state: Json = {"state": found.state, "stateInitiator": found.initiator}
    if found.state != "WAITING_FOR_RESOURCES":
        state[f"{found.state.lower()}Data"] = (
            {"error": found.error} if found.state == "FAILED" else {}
        )
    return {
        **found.fields,
        "name": found.name,
        "createTime": timestamp(found.created),
        "state": state,
    }


def response(operation: str, version: str, target: Node | QueuedResource) -> Json:
    if operation.startswith("delete"):
        return {"@type": f"{_TYPES}.protobuf.Empty"}
    shown = node_in(version, resource(target)) if isinstance(target, Node) else resource(target)
    return {"@type": f"{_TYPES}.cloud.tpu.{version}.{type(target).__name__}", **shown}


def operation(found: Operation) -> Json:
    metadata = {
        "@type": f"{_TYPES}.cloud.tpu.{found.api_version}.OperationMetadata",
        "createTime": timestamp(found.created),
        "endTime": found.ended and timestamp(found.ended),
        "target": found.target,
        "verb": found.operation.partition("_")[0].replace("patch", "update"),
        "cancelRequested": found.cancel_requested,
        "apiVersion": found.api_version,
    }
    return sparse(
        {
            "name": found.name,
            "metadata": sparse(metadata),
            "done": found.ended is not None,
            "error": found.error,
            "response": found.response,
        }
    )
