"""
The ``minion`` argument, and the cloud-init parts that it adds to a machine's user data.

A change to any text in here is a change of every such machine's user data, which rolls groups.
"""

import base64
import gzip
import json
import shlex
import zlib
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field, JsonValue

from salt_ext.aws.ec2.launch import minion_keys
from salt_ext.core import files
from salt_ext.core.arguments import Model
from salt_ext.core.connection import Host
from salt_ext.core.errors import InputError
from salt_ext.core.resource import digest, without_none
from salt_ext.core.values import Many, Name, Word, matching

MARKER = "salt-ext-minion-key"
"""Begins the console's line, before the instance id and the key."""
ENROLMENT = ("ec2:DescribeInstances", "ec2:GetConsoleOutput")
"""The actions with which the master finds that line."""

_HASHES = ("sha224", "sha256", "sha384", "sha512")
_OURS = {
    "id": "the minion's id is the instance's",
    "master": "give `minion.master`",
    "master_finger": "give `minion.master_key`",
    "grains": "give `minion.grains`",
    "pki_dir": "the bootstrap looks for the key in the default folder",
    "autosign_grains": "the cloud vouches for the key, so no shared secret is needed",
}
_PUBLISHER = "/var/lib/cloud/scripts/per-boot/salt-ext-minion-key"
_PATHS = """\
#!/bin/sh
set -eu
etc=/etc/salt
id=$(cat /var/lib/cloud/data/instance-id)
key=$etc/pki/minion/minion.pub
"""
_PUBLISH = f"""{_PATHS}\
# Until the first boot has set the id, any key is the image's.
grep -qsx "id: $id" $etc/minion.d/salt-ext-id.conf || exit 0
tries=0
until grep -qs 'END PUBLIC KEY' $key; do
  [ $((tries += 1)) -le 120 ] || {{ echo "salt-minion has made no key" >&2; exit 1; }}
  sleep 1
done
printf '\\n{MARKER} %s %s\\n' "$id" "$(grep -v -e ----- $key | tr -d '\\r\\n')" >> /dev/console
"""
_INSTALL = f"""\
# A key that came with the image is on all of its machines.
systemctl stop salt-minion 2> /dev/null || true
rm -f $etc/pki/minion/minion.pem $key $etc/pki/minion/minion_master.pub
echo "id: $id" > $etc/minion.d/salt-ext-id.conf
case "$(salt-minion --version 2> /dev/null) " in
  *" $version"[.\\ ]*) ;;
  *)
    script=$(mktemp)
    curl -fsSL --retry 8 -o "$script" "$url" || wget -q -O "$script" "$url"
    echo "$sha256  $script" | sha256sum -c -
    sh "$script" -X stable "$version"
    rm "$script"
esac
systemctl enable salt-minion
systemctl restart salt-minion
sh {_PUBLISHER}
"""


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
    """Such as `3007` or `'3007.13'`. Default: the major release that runs the state."""
    grains: Values | None = None
    """A minion can change its grains, so keep roles in tags."""
    config: Annotated[Values, AfterValidator(_config)] | None = Field(None, repr=False)
    """Further minion settings."""
    installer: Installer = Field(default_factory=Installer)
    """What installs Salt, unless the image has this version."""


def joined(host: Host, minion: Minion, own: str | bytes | None) -> str:
    """A MIME document: the user's own data, then the bootstrap."""
    installer = minion.installer
    variables = {
        "version": minion.version or host.salt_release(),
        "url": installer.url,
        "sha256": installer.sha256,
    }
    assigned = "".join(f"{name}={shlex.quote(value)}\n" for name, value in variables.items())
    parts = [
        *([_own_part(own)] if own and own.strip() else ()),
        _part("text/cloud-config", _cloud_config(host, minion)),
        # cloud-init runs scripts in the order of their names, so the user's have run by then.
        _part("text/x-shellscript", _PATHS + assigned + _INSTALL, "zz-salt-ext-minion"),
    ]
    boundary = digest(parts)[:32]
    head = f'Content-Type: multipart/mixed; boundary="{boundary}"\nMIME-Version: 1.0\n'
    return f"\n--{boundary}\n".join([head, *parts]) + f"\n--{boundary}--\n"


def _cloud_config(host: Host, minion: Minion) -> str:
    import yaml

    # Without rejected_retry, a minion exits if somebody else has claimed its id first.
    config: dict[str, Any] = {"hash_type": "sha256", "rejected_retry": True}
    config |= minion.config or {}
    config |= without_none({"grains": minion.grains})
    config["master"] = minion.master if len(minion.master) > 1 else minion.master[0]
    config["master_finger"] = minion_keys.finger(_master_key(host, minion), config["hash_type"])
    # Through JSON, since Salt's renderers give subclasses that YAML does not dump.
    settings = yaml.safe_dump(json.loads(json.dumps(config)))
    document = {
        # Or these files would take the place of the user's own.
        "merge_how": "dict(no_replace,recurse_list)+list(append)",
        "write_files": [
            {"path": "/etc/salt/minion.d/salt-ext.conf", "content": settings},
            {"path": _PUBLISHER, "permissions": "0700", "content": _PUBLISH},
        ],
    }
    return f"#cloud-config\n{json.dumps(document, indent=1)}\n"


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
