"""Domain names and record values, in one spelling each."""

import ipaddress
import re
from collections.abc import Sequence
from typing import Annotated

from pydantic import AfterValidator

from salt_ext.core.errors import InputError
from salt_ext.core.resource import Resource
from salt_ext.core.values import Name, Word

TYPES = "A AAAA CAA CNAME DS HTTPS MX NAPTR NS PTR SPF SRV SSHFP SVCB TLSA TXT"
_HOLD_NAMES = ("CNAME", "MX", "NS", "PTR", "SRV")
_LONGEST_STRING = 255
_OCTAL = r"\\([0-3][0-7]{2})"


def _octal(match: re.Match[str]) -> str:
    return "".join(f"\\{byte:03o}" for byte in match[0].encode())


def _unescaped(text: str) -> str:
    """A dot within a label, a backslash and what cannot be seen stay escaped."""

    def character(match: re.Match[str]) -> str:
        code = int(match[1], 8)
        return chr(code) if 32 < code < 127 and chr(code) not in ".\\" else match[0]

    return re.sub(_OCTAL, character, text)


def bare(name: str) -> str:
    """In lower case and Punycode, without the final dot, and with ``*`` for ``\\052``."""
    labels = _unescaped(name).replace(" ", r"\040").rstrip(".").lower().split(".")
    return ".".join(each if each.isascii() else each.encode("idna").decode() for each in labels)


def escaped(name: str) -> str:
    """A bare name as Route 53 lists it."""
    return re.sub(r"[^a-z0-9_.\\-]", _octal, name) + "."


def is_zone_id(text: str) -> bool:
    return bool(re.fullmatch(r"((/|arn:[\w-]+:route53:::)hostedzone/)?[A-Z0-9]+", text))


def _record_type(value: str) -> str:
    if value.upper() not in TYPES.split():
        raise ValueError(f"{value!r} is not one of {TYPES.replace(' ', ', ')}")
    return value.upper()


def zone_name(text: str) -> str:
    return text.rpartition("/")[2] if is_zone_id(text) else bare(text)


DomainName = Annotated[Name, AfterValidator(bare)]
ZoneName = Annotated[Name, AfterValidator(zone_name)]
"""A domain or a hosted zone's id."""
RecordType = Annotated[Word, AfterValidator(_record_type)]


def is_within(name: str, domain: str) -> bool:
    return f".{name}".endswith(f".{domain}")


def check_within(name: str, zone: Resource) -> None:
    if not is_within(name, zone["name"]):
        raise InputError(f"{name} is not in the zone {zone['name']}. Give the record's full name.")


def canonical(record_type: str, values: Sequence[str]) -> list[str]:
    """Values in one spelling, which Route 53 takes."""
    return sorted({_value(record_type, each) for each in values})


def _value(record_type: str, value: str) -> str:
    if record_type in ("TXT", "SPF"):
        text = value if value.startswith('"') else _quoted(value)
        return re.sub(r"[^\x20-\x7e]", _octal, text)
    if record_type in _HOLD_NAMES:
        return re.sub(r"(?<=\w)\.$", "", " ".join(_unescaped(value).lower().split()))
    try:
        return str(ipaddress.IPv6Address(value.strip())) if record_type == "AAAA" else value.strip()
    except ValueError:
        return value


def _quoted(text: str) -> str:
    parts, size = [""], 0
    for char in text:
        size += len(char.encode())
        if size > _LONGEST_STRING:
            parts, size = [*parts, ""], len(char.encode())
        parts[-1] += char
    return " ".join('"' + re.sub(r'(["\\])', r"\\\1", part) + '"' for part in parts)


def text_of(value: str) -> str:
    """What the quoted strings of a TXT value spell."""
    joined = "".join(re.findall(r'"((?:[^"\\]|\\.)*)"', value))
    raw = re.sub(rf"{_OCTAL}|\\(.)", lambda it: it[2] or chr(int(it[1], 8)), joined)
    return raw.encode("latin-1", "replace").decode(errors="replace")
