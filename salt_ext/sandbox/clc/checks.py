"""The provider's rules for single fields. Each returns the value to keep."""

import ipaddress
from typing import Any

from salt_ext.sandbox.clc import model
from salt_ext.sandbox.clc.store import Context, invalid
from salt_ext.sandbox.rest import Json


def number(field: str, value: Any, low: int, high: int) -> int:
    # The provider's own examples send some numbers as text.
    if not str(value).isdecimal() or not low <= int(value) <= high:
        raise invalid(field, f"The field {field} must be between {low} and {high}.")
    return int(value)


def choice(field: str, value: Any, allowed: tuple[str, ...]) -> str:
    for each in allowed:
        if each.lower() == str(value).lower():
            return each
    raise invalid(field, f"The field {field} must be one of: {', '.join(allowed)}.")


def address(field: str, value: Any) -> str:
    try:
        return str(ipaddress.IPv4Address(str(value)))
    except ValueError:
        raise invalid(field, f"The field {field} must be an IPv4 address.") from None


def objects(field: str, value: Any) -> list[Json]:
    if not (isinstance(value, list) and all(isinstance(each, dict) for each in value)):
        raise invalid(field, f"The field {field} must be an array of objects.")
    return value


def policy(field: str, value: Any, held: dict[str, Json]) -> str:
    if (policy_id := str(value).lower()) not in held:
        raise invalid(field, f"The policy {value} was not found.")
    return policy_id


def anti_affinity_policy(ctx: Context, field: str, value: Any, kind: str, location: str) -> str:
    policy_id = policy(field, value, ctx.account.anti_affinity_policies)
    if kind != "hyperscale":
        raise invalid(field, "Only hyperscale servers can have an anti-affinity policy.")
    if ctx.account.anti_affinity_policies[policy_id]["location"] != location:
        raise invalid(field, "The anti-affinity policy is in another data center.")
    return policy_id


def password(value: Any) -> str:
    text = str(value)
    classes = (str.islower, str.isupper, str.isdigit, lambda letter: not letter.isalnum())
    if len(text) < 8 or sum(any(map(test, text)) for test in classes) < 3:
        raise invalid(
            "password",
            "A password needs 8 characters and 3 of: upper case, lower case, digits, symbols.",
        )
    return text


def custom_fields(ctx: Context, value: Any) -> dict[str, str]:
    known = ctx.account.custom_fields
    given = {}
    for each in objects("customFields", value):
        if str(each.get("id")) not in known or each.get("value") is None:
            raise invalid("customFields", f"The custom field {each.get('id')} is not valid.")
        text = each["value"]
        given[each["id"]] = str(text).lower() if isinstance(text, bool) else str(text)
    for field_id, field in known.items():
        if field["isRequired"] and field_id not in given:
            raise invalid("customFields", f"The custom field {field['name']} is required.")
    return given


def disks(value: Any) -> list[Json]:
    kept = []
    for each in objects("additionalDisks", value):
        kind = choice("additionalDisks.type", each.get("type"), ("raw", "partitioned"))
        size = number("additionalDisks.sizeGB", each.get("sizeGB"), 1, 1024)
        path = str(each.get("path") or "")
        if kind == "partitioned" and path.strip("/") in ("", *model.RESERVED_PATHS):
            raise invalid("additionalDisks.path", f"The path '{path}' is missing or reserved.")
        kept.append({**each, "sizeGB": size, "type": kind})
    return kept


def packages(value: Any) -> list[Json]:
    for each in objects("packages", value):
        if not each.get("packageId") or not isinstance(each.get("parameters", {}), dict):
            raise invalid("packages", "A package needs a packageId, and parameters by name.")
    return list(value)


def ports(value: Any) -> list[Json]:
    kept = []
    for each in objects("ports", value):
        protocol = choice("ports.protocol", each.get("protocol"), ("TCP", "UDP", "ICMP"))
        low = 0 if protocol == "ICMP" else 1
        port: Json = {
            "protocol": protocol,
            "port": number("ports.port", each.get("port", 0), low, 65535),
        }
        if each.get("portTo") is not None:
            port["portTo"] = number("ports.portTo", each["portTo"], port["port"], 65535)
        kept.append(port)
    return kept


def source_restrictions(value: Any) -> list[Json]:
    try:
        return [
            {"cidr": str(ipaddress.IPv4Network(str(each.get("cidr")), strict=False))}
            for each in objects("sourceRestrictions", value)
        ]
    except ValueError:
        raise invalid("sourceRestrictions", "Each restriction needs a CIDR block.") from None
