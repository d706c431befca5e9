"""What a TPU is made from, as users write it, and its form in the API."""

import ipaddress
import re
from collections.abc import Mapping
from typing import Annotated, Any, Literal, TypeVar

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from salt_ext.core.arguments import Arguments, Model
from salt_ext.core.errors import InputError
from salt_ext.core.fields import Fixed, Grants, Hidden, Place, Selector
from salt_ext.core.resource import without_none
from salt_ext.core.values import Cidr, Flag, Lower, Many, Name, Text, TextMap, Word
from salt_ext.gcp.credentials import OVERRIDES, ApiVersion, AuthKind, Scopes, Site
from salt_ext.gcp.labels import Labels, from_marks, to_marks
from salt_ext.gcp.project import Project
from salt_ext.rest import Json

S = TypeVar("S", bound="Spec")

ID = re.compile(r"projects/(?P<project>[^/]+)/locations/(?P<zone>[^/]+)/nodes/(?P<name>[^/]+)")
_V2_ONLY = (
    "runtime_version",
    "subnetwork",
    "external_ips",
    "service_account",
    "metadata",
    "network_tags",
    "data_disks",
    "spot",
    "queued",
)


def _rfc1035(name: str) -> str:
    if not re.fullmatch(r"[a-z]([a-z0-9-]{0,61}[a-z0-9])?", name):
        raise ValueError(
            f"{name!r} must be 1 to 63 letters, digits and dashes, starting with a letter and "
            "not ending in a dash"
        )
    return name


def _description(text: str) -> str:
    if len(text) > 512:
        raise ValueError(f"has {len(text)} characters, and Google allows 512")
    return text


def _slash_29(block: str) -> str:
    network = ipaddress.ip_network(block)
    if (network.version, network.prefixlen) != (4, 29):
        raise ValueError(f"{block} must be a /29, such as 10.2.0.0/29")
    return block


def _version(value: Any) -> Any:
    """YAML's 2.1 may have been written 2.10, but its 1.15 can only be 1.15."""
    return str(value) if isinstance(value, float) and re.search(r"\.\d\d$", str(value)) else value


def _short_for(key: str) -> BeforeValidator:
    return BeforeValidator(lambda value: value if isinstance(value, Mapping) else {key: value})


def _mode(value: Any) -> Any:
    text = str(value).replace("-", "_")
    return {"ro": "read_only", "rw": "read_write"}.get(text, text)


TpuName = Annotated[Word, AfterValidator(_rfc1035)]
_NetworkTags = Annotated[Many[TpuName], AfterValidator(lambda tags: sorted(set(tags)))]
TensorFlowVersion = Annotated[Word, BeforeValidator(_version)]


class Disk(Model):
    source_disk: Name
    """The disk's name in the TPU's zone, or its full path."""
    mode: Annotated[Literal["read_write", "read_only"], BeforeValidator(_mode), Lower] = (
        "read_write"
    )
    """`read_write` or `read_only`."""


class ServiceAccount(Model):
    email: Word
    """The account's address."""
    scopes: Scopes | None = None
    """Its scopes. Google adds some of its own."""


class Patch(Model):
    """What v2 can change in place."""

    description: Annotated[Text, AfterValidator(_description)] | None = None
    """Free text, up to 512 characters."""
    labels: Labels | None = None
    """Merged into the labels that are there, in lower case as Google demands."""
    purge_labels: Flag = False
    """Remove the labels that are not in `labels`."""
    metadata: Annotated[TextMap | None, Hidden] = Field(None, repr=False)
    """
    v2: the VM's metadata, such as `startup-script`. Merged into what is there. Values are never
    shown.
    """
    purge_metadata: Flag = False
    """Remove the keys that are not in `metadata`."""
    network_tags: Annotated[_NetworkTags | None, Grants([])] = None
    """v2: all the tags that firewall rules can select it by."""
    external_ips: Annotated[Flag | None, Grants(False)] = None
    """v2: give each worker a public address. Google's default is not to."""

    @model_validator(mode="before")
    @classmethod
    def _null_purges_nothing(cls, given: Any) -> Any:
        """A template renders an unset key as null, and that must not strip a TPU."""
        nulls = [key for key in ("labels", "metadata") if key in given and given[key] is None]
        return {**given, **{f"purge_{key}": False for key in nulls}}

    def onto(self, node: Json) -> Json:
        """A node's fields after this patch, by their paths in an update mask."""
        fields: Json = {
            "description": self.description,
            "tags": self.network_tags,
            "network_config.enable_external_ips": self.external_ips,
        }
        # Google replaces a map whole.
        for key, purge in (("labels", self.purge_labels), ("metadata", self.purge_metadata)):
            if getattr(self, key) is not None or purge:
                fields[key] = {**({} if purge else node.get(key, {})), **(getattr(self, key) or {})}
        if "labels" in fields:
            fields["labels"] |= from_marks(to_marks(node.get("labels", {})))
        return without_none(fields)


def with_fields(node: Json, fields: Json) -> Json:
    """``fields`` come from :meth:`Patch.onto`."""
    node = {**node, **fields}
    external = node.pop("network_config.enable_external_ips", None)
    if external is not None:
        node["networkConfig"] = {**node.get("networkConfig", {}), "enableExternalIps": external}
    return node


class Spec(Patch):
    accelerator_type: Annotated[Word | None, Fixed] = None
    """The hardware, such as `v3-8`. Needed to create."""
    runtime_version: Annotated[Word | None, Fixed] = None
    """v2: the image, such as `tpu-ubuntu2204-base`. Needed to create."""
    tensorflow_version: TensorFlowVersion | None = None
    """v1: needed to create, and changed by reimaging the node."""
    network: Annotated[Name | None, Fixed, Place, Selector] = None
    """The VPC network's name or path."""
    subnetwork: Annotated[Name | None, Fixed, Place, Selector] = None
    """v2: the subnetwork's name or path."""
    cidr_block: Annotated[Annotated[Cidr, AfterValidator(_slash_29)] | None, Fixed] = None
    """A free /29 for the node's addresses. Default: Google's choice."""
    service_account: Annotated[Annotated[ServiceAccount, _short_for("email")] | None, Fixed] = None
    """v2: the account that the VM runs as: an address, or `{email, scopes}`."""
    data_disks: Annotated[Many[Annotated[Disk, _short_for("source_disk")]] | None, Fixed] = None
    """v2: existing disks to attach, each a name or `{source_disk, mode}`."""
    preemptible: Annotated[Flag | None, Fixed] = None
    """Cheaper; Google may end it at any time, and does after 24 hours."""
    spot: Annotated[Flag | None, Fixed] = None
    """v2: like `preemptible` with no time limit, but it cannot be restarted."""
    queued: Annotated[Flag | None, Fixed] = None
    """v2: ask through a queued resource, which waits for capacity."""

    @model_validator(mode="after")
    def _consistent(self: S) -> S:
        if self.preemptible and self.spot:
            raise ValueError("give `preemptible` or `spot`, not both")
        if self.preemptible and self.queued:
            raise ValueError("a queued resource cannot be `preemptible`; use `spot`")
        return self

    def check_version(self, version: str) -> None:
        if version == "v2" and self.tensorflow_version:
            raise InputError(
                "`tensorflow_version` belongs to the retired `api_version: v1`. "
                "For a TPU VM, give `runtime_version`."
            )
        if version == "v1" and (new := [name for name in _V2_ONLY if getattr(self, name)]):
            raise InputError(f"`api_version: v1` has no `{'`, `'.join(new)}`. Use v2.")

    def check_complete(self, version: str, name: str) -> None:
        image = "tensorflow_version" if version == "v1" else "runtime_version"
        self.require(f"create the TPU {name}", "accelerator_type", image)

    def node(self, gcp: Project) -> Json:
        node: Json = {
            "acceleratorType": self.accelerator_type,
            "cidrBlock": self.cidr_block,
            "schedulingConfig": {
                how: True for how in ("preemptible", "spot") if getattr(self, how)
            },
        }
        if gcp.version == "v1":
            node |= {"tensorflowVersion": self.tensorflow_version, "network": self.network}
        else:
            node |= self._vm(f"projects/{gcp.project}/zones/{gcp.zone}/disks/")
        fields = {path: value for path, value in self.onto({}).items() if value}
        return with_fields({key: value for key, value in node.items() if value}, fields)

    def _vm(self, disks: str) -> Json:
        account = self.service_account
        return {
            "runtimeVersion": self.runtime_version,
            "networkConfig": self.given("network", "subnetwork"),
            "serviceAccount": account
            and {"email": account.email, **({"scope": account.scopes} if account.scopes else {})},
            "dataDisks": [
                {
                    "sourceDisk": ("" if "/" in disk.source_disk else disks) + disk.source_disk,
                    "mode": disk.mode.upper(),
                }
                for disk in self.data_disks or ()
            ],
        }


class TpuArgs(Spec, Arguments):
    name: TpuName
    """The TPU's name, which is unique in its zone, or its id."""
    wait: Flag = True
    """With `False`, a TPU that is queued or being created is left for a later run to complete."""
    project: Annotated[Site | None, Selector] = None
    """The project. Default: the profile's, else the credentials'."""
    zone: Annotated[Site | None, Selector] = None
    """The zone, such as `us-central1-b`. Needed unless the profile has it."""
    api_version: Annotated[ApiVersion | None, Fixed] = None
    """`v2` (the default) for TPU VMs; `v1`, which is retired, for TPU nodes."""
    auth_kind: AuthKind | None = None
    """`application`, `serviceaccount` or `machineaccount`. Default: by whether a key is given."""
    service_account_file: Annotated[Name | None, Hidden] = Field(None, repr=False)
    """A JSON key file: a path on the minion, or a `salt://` URL."""
    service_account_contents: Annotated[Any, Hidden] = Field(None, repr=False)
    """That file's contents, as text or as a mapping."""
    service_account_email: Name | None = None
    """For `machineaccount`: which of the machine's accounts to use."""
    scopes: Scopes | None = None
    """OAuth scopes. Default: `cloud-platform`."""

    @model_validator(mode="before")
    @classmethod
    def _from_id(cls, given: Any) -> Any:
        if not (match := ID.fullmatch(str(given.get("name")).strip())):
            return given
        for key in ("project", "zone"):
            if str(given.get(key) or match[key]).strip().lower() != match[key]:
                raise ValueError(f"the id in `name` has another `{key}`; leave `{key}` out")
        return {**given, **match.groupdict()}

    def connection(self) -> dict[str, Any]:
        return self.given("profile", *OVERRIDES, "timeout")
