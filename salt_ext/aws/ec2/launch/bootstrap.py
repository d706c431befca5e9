"""
The ``minion`` argument, and the cloud-init parts that it adds to a machine's user data.

User data is compared by what it declares and not by its text. So neither a change to our scripts
nor an upgrade of the master stops a machine or rolls a group.
"""

import base64
import email
import gzip
import json
import re
import shlex
import zlib
from collections.abc import Mapping
from typing import Annotated, Any, cast

from pydantic import AfterValidator, BeforeValidator, Field, JsonValue

from salt_ext.aws.ec2.launch import boot_scripts, minion_keys
from salt_ext.core import files
from salt_ext.core.arguments import Model
from salt_ext.core.connection import Host
from salt_ext.core.errors import InputError
from salt_ext.core.resource import digest, without_none
from salt_ext.core.values import Many, Name, Word, matching

ENROLMENT = ("ec2:DescribeInstances", "ec2:GetConsoleOutput")
"""The actions with which the master finds the key that a machine has published."""

_HASHES = ("sha224", "sha256", "sha384", "sha512")
_OURS = {
    "id": "the minion's id is the instance's",
    "master": "give `minion.master`",
    "master_finger": "give `minion.master_key`",
    "grains": "give `minion.grains`",
    "pki_dir": "the bootstrap looks for the key in the default folder",
    "autosign_grains": "the cloud vouches for the key, so no shared secret is needed",
}
_HEAD = 'Content-Type: multipart/mixed; boundary="{}"\nMIME-Version: 1.0\n'
# cloud-init runs scripts in the order of their names, so the user's have run before this one.
_LAST_NAME = "zz-salt-ext-minion"


def _version(value: Any) -> Any:
    if isinstance(value, float):
        raise ValueError(f"YAML read this as the number {value}, as it would {value}0; quote it")
    return value


def _config(config: dict[str, JsonValue]) -> dict[str, JsonValue]:
    if taken := sorted(config.keys() & _OURS.keys()):
        raise ValueError(f"cannot have `{taken[0]}`: {_OURS[taken[0]]}")
    if config.get("hash_type", "sha256") not in _HASHES:
        raise ValueError(f"`hash_type` needs one of {', '.join(_HASHES)}")
    return config


def _public(values: dict[str, JsonValue]) -> dict[str, JsonValue]:
    if "PRIVATE KEY-----" in json.dumps(values):
        raise ValueError("holds a private key, and user data is no secret; use the pillar")
    return values


Values = Annotated[dict[str, JsonValue], AfterValidator(_public)]
Version = Annotated[
    Name, BeforeValidator(_version), matching(r"3\d{3}(\.\d+)?", "a release such as '3007.13'")
]


class Installer(Model):
    url: Annotated[Name, matching(r"https?://\S+", "an http or https URL")] = (
        "https://github.com/saltstack/salt-bootstrap/releases/download/v2026.09.28/bootstrap-salt.sh"
    )
    """Of salt-bootstrap, or of a script that takes `-X stable VERSION`."""
    sha256: Annotated[Word, matching("[0-9a-f]{64}", "64 hexadecimal digits")] = (
        "a320303167987719d89a97399f50526e572a319ae51336b0aea679b74710375c"
    )
    """It is not run unless it has this checksum."""


class Minion(Model):
    master: Annotated[Many[Name], Field(min_length=1)]
    """The master's address, or those of several that share a key."""
    master_key: Name | None = Field(None, repr=False)
    """Its public key, as text or a file. Default: that of the master under which the state runs."""
    version: Version | None = None
    """Such as `3007` or `'3007.13'`. Default: that of the Salt which runs the state."""
    grains: Values | None = None
    """A minion can change its grains, so keep roles in tags."""
    config: Annotated[Values, AfterValidator(_config)] | None = Field(None, repr=False)
    """Further minion settings."""
    installer: Installer = Field(default_factory=Installer)
    """What installs Salt, unless the image has this version."""


def joined(host: Host, minion: Minion, own: str | bytes | None) -> str:
    """Return a MIME document that holds the user's own data, and then the bootstrap."""
    running = host.salt_version()
    variables = {
        "version": minion.version or "",
        "newest": running if minion.version in (None, _major(running)) else str(minion.version),
        "url": minion.installer.url,
        "sha256": minion.installer.sha256,
    }
    hook = boot_scripts.boot_hook(_settings(host, minion), variables)
    parts = [
        *([_own_part(own)] if own and own.strip() else ()),
        _part("text/cloud-boothook", hook, "salt-ext-minion"),
        _part("text/x-shellscript", boot_scripts.LAST_SCRIPT, _LAST_NAME),
    ]
    return _document(parts)


def check_version(host: Host, minion: Minion) -> None:
    """Refuse a version that is newer than the master's, where we know that."""

    def numbers(version: str) -> list[int]:
        return [int(each) for each in version.split(".")]

    if not minion.version or minion.master_key or not host.runs_on_master():
        return
    if numbers(minion.version) > numbers(running := host.salt_version()):
        raise InputError(
            f"`minion.version` is {minion.version}, and the master runs Salt {running}. A newer "
            "minion may be unable to log in. Upgrade the master first, or leave `version` out."
        )


def declared_in(content: bytes) -> dict[str, str] | None:
    """
    Return the Salt version that a document of :func:`joined` declares, and a digest of the rest.

    Any release of salt-ext may have written it. Other user data gives None, and so does a document
    that somebody has edited, since its boundary is then no longer the digest of its parts.
    """
    text = content.decode(errors="replace")
    if not (boundary := re.match(r'.*boundary="(\w+)"\n', text)):
        return None
    parts = text.removesuffix(f"\n--{boundary[1]}--\n").split(f"\n--{boundary[1]}\n")[1:]
    if len(parts) < 2 or _document(parts) != text:
        return None
    first, last = map(_payload, parts[-2:])
    if first.startswith("#cloud-config"):
        # Machines and templates from the first release hold this form.
        settings = json.loads(first.partition("\n")[2])["write_files"][0]["content"]
        script = last
    else:
        end = boot_scripts.SETTINGS_END
        settings, _, script = first.partition(f"'{end}'\n")[2].rpartition(f"{end}\n")
    assigned = re.findall(r"^(version|url|sha256)=(.*)$", script, re.M)
    values = {name: "".join(shlex.split(value)) for name, value in assigned}
    return {"version": values.pop("version", ""), "digest": digest(parts[:-2], settings, values)}


def satisfies(held: Mapping[str, str] | None, wanted: Mapping[str, str] | None) -> bool:
    """Return whether two results of :func:`declared_in` make the same minion."""
    if not held or not wanted or held["digest"] != wanted["digest"]:
        return False
    # The first release wrote its master's major release where the state gave no version.
    return wanted["version"] == held["version"] or (
        not wanted["version"] and held["version"].isdecimal()
    )


def _major(version: str) -> str:
    return version.partition(".")[0]


def _document(parts: list[str]) -> str:
    boundary = digest(parts)
    return f"\n--{boundary}\n".join([_HEAD.format(boundary), *parts]) + f"\n--{boundary}--\n"


def _payload(part: str) -> str:
    return cast(bytes, email.message_from_string(part).get_payload(decode=True)).decode()


def _settings(host: Host, minion: Minion) -> str:
    import yaml

    # Without rejected_retry, a minion exits if somebody else has claimed its id first.
    config: dict[str, Any] = {"hash_type": "sha256", "rejected_retry": True}
    config |= minion.config or {}
    config |= without_none({"grains": minion.grains})
    config["master"] = minion.master if len(minion.master) > 1 else minion.master[0]
    config["master_finger"] = minion_keys.finger(_master_key(host, minion), config["hash_type"])
    # Through JSON, since Salt's renderers give subclasses that YAML does not dump.
    return str(yaml.safe_dump(json.loads(json.dumps(config))))


def _master_key(host: Host, minion: Minion) -> str:
    argument = "minion.master_key"
    if minion.master_key:
        text = files.text_or_file(host, minion.master_key, argument, lambda it: "-----" in it)
    elif not (text := host.master_key() or ""):
        raise InputError(
            f"The machine must know its master's key, and this Salt has none. Give `{argument}`: "
            "the master's `master.pub`, as text or a file."
        )
    if not (pem := minion_keys.normal(text)):
        raise InputError(f"`{argument}` is not a public key. Give the master's `master.pub`.")
    return pem


def _own_part(content: str | bytes) -> str:
    try:
        if isinstance(content, bytes):
            content = (gzip.decompress(content) if content[:2] == b"\x1f\x8b" else content).decode()
    except (OSError, EOFError, zlib.error, UnicodeDecodeError):
        content = ""
    text = content.lstrip()
    if text.startswith("#"):
        # cloud-init tells the type of such a part by its first line.
        return _part("text/plain", text)
    if "mime-version:" in text[:4096].lower():
        return text
    raise InputError(
        "`minion` needs cloud-init, which would not run this `user_data`. Begin it with `#!` or "
        "`#cloud-config`, or give a MIME document."
    )


def _part(content_type: str, text: str, name: str | None = None) -> str:
    headers = [f'Content-Type: {content_type}; charset="utf-8"']
    if name:
        headers.append(f'Content-Disposition: attachment; filename="{name}"')
    if not text.isascii():
        # cloud-init garbles a part in 8 bits.
        headers.append("Content-Transfer-Encoding: base64")
        text = base64.encodebytes(text.encode()).decode()
    return "\n".join([*headers, "", text])
