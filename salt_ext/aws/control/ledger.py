"""
The ledger: what salt-ext knows of each resource that it made or changed, in Parameter Store.

No API lists all types, many types have no tags, and a tag can be changed only by updating the whole
resource. So a resource's record is kept here, and for a type without tags all its marks.

| Below ``/salt-ext/resources/`` | Holds |
|---|---|
| ``<id>`` | The resource's :class:`Entry` |
| ``by-name/<type>/<state's name>/<token>`` | A :class:`Pointer` to that entry |

Each part of a path but the token is a digest.
"""

import dataclasses
import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from salt_ext.aws.client import Account
from salt_ext.aws.control.schema import Json
from salt_ext.aws.control.values.applied import Applied
from salt_ext.aws.failures import DENIED
from salt_ext.core import clock
from salt_ext.core.errors import InputError, ProviderError
from salt_ext.core.resource import digest

READS = ("ssm:GetParameter", "ssm:GetParametersByPath")
WRITES = ("ssm:PutParameter", "ssm:DeleteParameter")
_PATH = "/salt-ext/resources"
_DENIED = "aws_resource.ledger is denied"
_LONGEST_STANDARD_VALUE = 4096


@dataclass(frozen=True)
class Entry:
    """Entries of an earlier release have only ``id`` and ``marks``."""

    id: str
    """Until the create has been answered, this is only the type and a bar."""
    marks: dict[str, str] = field(default_factory=dict)
    scope: Json = field(default_factory=dict)
    """The parents and the identifier as the state gave them. A read may spell them otherwise."""
    stamps: dict[str, str] = field(default_factory=dict)
    """A digest of each property that a later resource with this id would have another value of."""
    sensitive: list[str] = field(default_factory=list)
    applied: Applied | None = None
    deleted_at: float | None = None
    """When a run set out to delete the resource."""

    @property
    def type(self) -> str:
        return self.id.partition("|")[0]


@dataclass(frozen=True)
class Pointer:
    """Leads from a state's name to a resource. It is written first, as the intent to create one."""

    path: str
    at: float
    stack: str | None = None
    id: str | None = None
    intent: Entry | None = None
    """The entry that the resource will have, while its id is not known."""
    traits: Json = field(default_factory=dict)
    """With an intent: some of the properties, by which a resource without tags is recognised."""

    @property
    def token(self) -> str:
        return self.path.rpartition("/")[2]


def is_denied(aws: Account) -> bool:
    """Return whether a read has been refused. Credentials that use no stack may do without."""
    return not aws.stack and bool(aws.memo.get(_DENIED))


def needed(purpose: str) -> InputError:
    return InputError(
        f"Only the ledger can {purpose}, and these credentials may not read it. "
        f"Allow {', '.join(READS + WRITES)} on {_PATH}/*."
    )


def entry_of(aws: Account, resource_id: str) -> Entry | None:
    if is_denied(aws):
        return None
    reply = aws.api("ssm").get_parameter(
        Name=_entry_path(resource_id),
        done=lambda error: error.code == "ParameterNotFound" or _can_do_without(aws, error),
    )
    return _entry(json.loads(reply["Parameter"]["Value"])) if reply else None


def pointers(aws: Account, type_name: str, name: str | None = None) -> list[Pointer]:
    """Return the pointers of one state's name, in every stack, or those of the whole type."""
    found = [] if is_denied(aws) else _below(aws, _folder(type_name, name))
    return [_pointer(path, value) for path, value in found]


def of_stack(aws: Account, stack: str) -> tuple[list[Entry], list[Pointer]]:
    """Return a stack's entries, and its intents."""
    found = _below(aws, _PATH)
    entries = [_entry(value) for path, value in found if "/by-name/" not in path]
    leads = [_pointer(path, value) for path, value in found if "/by-name/" in path]
    return (
        [each for each in entries if each.marks.get("stack") == stack],
        [each for each in leads if each.intent and each.stack == stack],
    )


def stack_names(aws: Account) -> set[str]:
    """Return the stacks that have an entry or an intent."""
    values = (value for _, value in _below(aws, _PATH))
    return {name for it in values if (name := it.get("marks", it).get("stack"))}


def intend(aws: Account, entry: Entry, traits: Json) -> None:
    """Say that a create is about to leave, so that a later run can tell whose resource it made."""
    value = {"at": clock.now(), "stack": aws.stack, "intent": _stored(entry), "traits": traits}
    # A resumed create replays its first request, so the first intent is the true one.
    _put(aws, _pointer_path(entry), value, overwrite=False)


def save(aws: Account, entry: Entry, before: Entry | None = None) -> None:
    """Write what has changed since ``before``. The pointer comes second: it ends the intent."""
    if entry != before:
        _put(aws, _entry_path(entry.id), _stored(entry))
    path, old_path = _pointer_path(entry), before and before.applied and _pointer_path(before)
    stack = entry.marks.get("stack")
    if path != old_path or (before and before.marks.get("stack") != stack):
        _put(aws, path, {"at": clock.now(), "stack": stack, "id": entry.id})
    if old_path and old_path != path:
        _delete(aws, old_path)


def erase(aws: Account, entry: Entry) -> None:
    """The pointer goes last, since by it a later run finds what a killed one has left."""
    _delete(aws, _entry_path(entry.id))
    _delete(aws, _pointer_path(entry))


def erase_pointer(aws: Account, pointer: Pointer) -> None:
    """Erase a pointer whose resource is gone, or was never made, with its entry."""
    if pointer.id:
        _delete(aws, _entry_path(pointer.id))
    _delete(aws, pointer.path)


def erase_intent(aws: Account, entry: Entry) -> None:
    _delete(aws, _pointer_path(entry))


def _entry_path(resource_id: str) -> str:
    return f"{_PATH}/{digest(resource_id)}"


def _folder(type_name: str, name: str | None) -> str:
    return "/".join([_PATH, "by-name", *(digest(it) for it in (type_name, name) if it)])


def _pointer_path(entry: Entry) -> str | None:
    """A resource that salt-ext has only changed has no state's name, and so no pointer."""
    if not (name := entry.marks.get("name")):
        return None
    return f"{_folder(entry.type, name)}/{entry.marks.get('token') or digest(entry.id)}"


def _can_do_without(aws: Account, error: ProviderError) -> bool:
    if error.code in DENIED and not aws.stack:
        aws.memo[_DENIED] = True
    return error.code in DENIED and not aws.stack


def _below(aws: Account, path: str) -> list[tuple[str, Json]]:
    parameters = aws.api("ssm").all(
        "get_parameters_by_path",
        "Parameters",
        Path=path,
        Recursive=True,
        done=lambda error: _can_do_without(aws, error),
    )
    return [(each["Name"], json.loads(each["Value"])) for each in parameters]


def _put(aws: Account, path: str | None, value: Json, overwrite: bool = True) -> None:
    if not path or is_denied(aws):
        return
    text = json.dumps(value, separators=(",", ":"))
    aws.api("ssm").put_parameter(
        Name=path,
        Value=text,
        Type="String",
        Overwrite=overwrite,
        # The advanced tier is charged for, so only an entry that needs it asks for it.
        Tier="Advanced" if len(text) > _LONGEST_STANDARD_VALUE else None,
        done=("ParameterAlreadyExists",),
    )


def _delete(aws: Account, path: str | None) -> None:
    if path and not is_denied(aws):
        aws.api("ssm").delete_parameter(Name=path, done=("ParameterNotFound",))


def _stored(entry: Entry) -> Json:
    return dataclasses.asdict(entry)


def _entry(value: Mapping[str, Any]) -> Entry:
    applied = value.get("applied") and Applied(**_known(Applied, value["applied"]))
    return dataclasses.replace(Entry(**_known(Entry, value)), applied=applied)


def _pointer(path: str, value: Mapping[str, Any]) -> Pointer:
    intent = value.get("intent") and _entry(value["intent"])
    return dataclasses.replace(Pointer(path, **_known(Pointer, value)), intent=intent)


def _known(record: type, value: Mapping[str, Any]) -> Json:
    """A later release may have written more fields."""
    names = {each.name for each in dataclasses.fields(record)}
    return {key: each for key, each in value.items() if key in names}
