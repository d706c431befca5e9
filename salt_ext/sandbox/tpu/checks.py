"""The provider's rules for a node, and the defaults that it fills in."""

import copy
import ipaddress
import re

from salt_ext.sandbox.rest import Json
from salt_ext.sandbox.tpu import model
from salt_ext.sandbox.tpu.store import Store, invalid

_NAME = re.compile(r"[a-z]([a-z0-9-]{0,61}[a-z0-9])?")
_ADDED_SCOPE = "https://www.googleapis.com/auth/pubsub"


def name(what: str, value: str) -> str:
    if not _NAME.fullmatch(value):
        raise invalid(f"The {what} '{value}' does not match the expression '{_NAME.pattern}'.")
    return value


def version(store: Store, api_version: str, value: str | None) -> str:
    if value is None or value not in store.versions[api_version]:
        what = "TensorFlow" if api_version == "v1" else "runtime"
        raise invalid(f"The {what} version '{value or ''}' is not available in this zone.")
    return value


def patchable(fields: Json) -> None:
    if len(fields.get("description", "")) > 512:
        raise invalid("The description is longer than 512 characters.")
    for tag in fields.get("tags", []):
        name("network tag", tag)
    for key, value in fields.get("labels", {}).items():
        shaped = re.fullmatch(r"[^\W\d_][\w-]{0,62}", key) and re.fullmatch(r"[\w-]{0,63}", value)
        if not shaped or (key + value).lower() != key + value:
            raise invalid(
                f"The label '{key}' is not valid: use at most 63 lower-case letters, digits,"
                " dashes and underscores."
            )


def node(store: Store, parent: str, api_version: str, body: Json) -> Json:
    """Check a new node, and return its fields in v2's names, with the defaults."""
    fields = copy.deepcopy(body)
    if api_version == "v1":
        fields["runtimeVersion"] = fields.pop("tensorflowVersion", None)
        fields["networkConfig"] = {"network": fields.pop("network", "")}
    version(store, api_version, fields.get("runtimeVersion"))
    patchable(fields)
    _accelerator(store, fields)
    scheduling = fields.setdefault("schedulingConfig", {})
    if sum(scheduling.values()) > 1:
        raise invalid("A node can be only one of preemptible, reserved and spot.")
    if any(not disk.get("sourceDisk") for disk in fields.get("dataDisks", [])):
        raise invalid("Each data disk needs a sourceDisk.")
    for disk in fields.get("dataDisks", []):
        disk.setdefault("mode", "READ_WRITE")
    _networks(parent, fields)
    fields["cidrBlock"] = _cidr_block(store, fields)
    account = fields.setdefault("serviceAccount", {})
    account["email"] = account.get("email") or model.MACHINE_ACCOUNT
    account["scope"] = sorted({*(account.get("scope") or [model.CLOUD_SCOPE]), _ADDED_SCOPE})
    return fields


def _accelerator(store: Store, fields: Json) -> None:
    kind, config = fields.get("acceleratorType"), fields.get("acceleratorConfig")
    if bool(kind) == bool(config):
        raise invalid("Give either acceleratorType or acceleratorConfig.")
    for known, known_config in store.accelerator_types.items():
        if kind == known or config == known_config:
            fields.update(acceleratorType=known, acceleratorConfig=dict(known_config))
            return
    raise invalid(f"The accelerator type '{kind or config}' is not available in this zone.")


def _networks(parent: str, fields: Json) -> None:
    if "networkConfig" in fields and fields.get("networkConfigs"):
        raise invalid("Give networkConfig or networkConfigs, not both.")
    _, project, _, zone = parent.split("/")
    homes = {
        "network": f"projects/{project}/global/networks",
        "subnetwork": f"projects/{project}/regions/{zone.rpartition('-')[0]}/subnetworks",
    }
    for config in fields.get("networkConfigs") or [fields.setdefault("networkConfig", {})]:
        for key, home in homes.items():
            value = config.get(key) or "default"
            config[key] = value if "/" in value else f"{home}/{value}"


def _cidr_block(store: Store, fields: Json) -> str:
    used = {each.fields["cidrBlock"] for each in store.nodes.values()}
    used.update(f["cidrBlock"] for each in store.queued.values() for f in each.nodes.values())
    if not (asked := fields.get("cidrBlock")):
        blocks = map(str, ipaddress.ip_network("10.240.0.0/16").subnets(new_prefix=29))
        return next(block for block in blocks if block not in used)
    if fields.get("useServiceNetworking"):
        raise invalid("A node with useServiceNetworking takes no cidrBlock.")
    try:
        block = ipaddress.IPv4Network(asked)
    except ValueError as error:
        raise invalid(f"The CIDR block is not valid: {error}.") from None
    if block.prefixlen != 29:
        raise invalid(f"The CIDR block {asked} must be a /29.")
    if str(block) in used:
        raise invalid(f"The CIDR block {asked} is in use by another node.")
    return str(block)
