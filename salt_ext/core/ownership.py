"""Which of the resources that a state selects it may manage, and which it may delete."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from salt_ext.core import creations
from salt_ext.core.arguments import Arguments
from salt_ext.core.errors import InputError
from salt_ext.core.fields import Selector, with_trait
from salt_ext.core.kind import Kind
from salt_ext.core.plan import is_planned
from salt_ext.core.reader import Reader
from salt_ext.core.record import is_proven
from salt_ext.core.resource import Resource, is_ours, label, mark_of, without_copies


def contested(resources: Iterable[Resource]) -> set[str]:
    """
    Return the ids of those resources of one kind whose marks may be a copy.

    Marks whose record names no resource are believed, unless they are on two resources.
    """
    alike: dict[tuple[str | None, ...], dict[str, Resource]] = defaultdict(dict)
    for each in resources:
        token, name = mark_of(each, "token"), mark_of(each, "name")
        if token or name:
            # An adopted resource has no token, and its name is unique only within its VPC.
            key = (token,) if token else (name, mark_of(each, "stack"), each.get("vpc_id"))
            alike[key][each["id"]] = each
    groups = (group.values() for group in alike.values() if len(group) > 1)
    return {each["id"] for group in groups for each in group if not is_proven(each)}


def to_manage(kind: Kind[Any, Any], reader: Reader, wanted: Arguments) -> list[Resource]:
    """What any goal but ``absent`` may manage, each under the name that the state gives it."""
    found = _owned(kind, reader, wanted)
    if wanted.renamed_from and (earlier := _renamed(kind, reader, wanted)):
        if not found and not kind.renamable:
            raise InputError(
                f"The provider cannot rename {kind.noun} {label(earlier[0])}. Keep its name, or "
                "drop `renamed_from` to make a new one beside it."
            )
        # A fleet's rename may have been cut short.
        if not found or (kind.renamable and kind.selection(wanted).many):
            found += [each for each in earlier if each["id"] not in {it["id"] for it in found}]
    reader.subjects = found
    return [
        {**each, "name": wanted.name, "tags": {**each["tags"], "Name": wanted.name}}
        if is_misnamed(kind, wanted, each)
        else each
        for each in found
    ]


def to_remove(kind: Kind[Any, Any], reader: Reader, wanted: Arguments) -> list[Resource]:
    """Return what ``absent`` may delete. The other namesakes are left, with a warning."""
    found = _selected(kind, reader, wanted)
    if wanted.renamed_from and kind.renamable:
        found += [it for it in _selected(kind, reader, _as_before(wanted)) if it not in found]
    _look_for_unmarked_own(kind, reader, wanted, found)
    ours = [each for each in found if not _why_not_deleted(reader, wanted, each)]
    if wanted.adopt and (not ours or kind.selection(wanted).many):
        ours += [it for it in found if it not in ours and not mark_of(it, "stack")]
    for each in (each for each in found if each not in ours):
        owner = mark_of(each, "stack")
        # Another stack's namesake is none of this stack's business.
        missed = is_ours(each) and not (owner and wanted.stack)
        if not ours or (kind.selection(wanted).many and not owner):
            fix = f"set `stack: {owner}`" if owner else "set `adopt: True`"
            if reader.run.options.destroying:
                fix = f"destroy with stack={owner}" if owner else "add adopt=True"
            reason = _why_not_deleted(reader, wanted, each)
            leave(kind, reader, each, reason, fix, missed)
    return ours


def leave(
    kind: Kind[Any, Any], reader: Reader, found: Resource, reason: str, fix: str, ours: bool
) -> None:
    """Report that ``absent`` leaves a resource. If it is ``ours``, a destroy is incomplete."""
    text = f"{reason}. To delete it, {fix}."
    reader.cloud.warn(f"The {kind.noun} {label(found)} is left alone: {text}")
    shown = {"kind": kind.name, "id": found["id"], "name": found.get("name")}
    reader.cloud.work.left[found["id"]] = shown | {"reason": text, "ours": ours}


def _why_not_deleted(reader: Reader, wanted: Arguments, found: Resource) -> str:
    """Return why ``absent`` may not delete a resource without ``adopt``, or nothing if it may."""
    owner = owner_of(reader, wanted, found)
    if owner != wanted.stack:
        return f"it belongs to the stack {owner}" if owner else "it belongs to no stack"
    if is_ours(found) or is_planned(found["id"]) or found["id"] in reader.unmarked_own:
        return ""
    if reader.run.options.destroying:
        return "salt-ext did not create it"
    by_id = wanted.name in (found["id"], found.get("arn")) or _lists_id(wanted, found)
    return "it has only a copy of salt-ext's tags" if "copied_marks" in found and not by_id else ""


def _lists_id(wanted: Arguments, found: Resource) -> bool:
    """Return whether the state selects the resource by a list of ids, such as ``instance_ids``."""
    lists = wanted.given(*with_trait(type(wanted), Selector)).values()
    return any(found["id"] in each for each in lists if isinstance(each, list))


def _look_for_unmarked_own(
    kind: Kind[Any, Any], reader: Reader, wanted: Arguments, found: list[Resource]
) -> None:
    """Tell the reader which of ``found`` a run of ours has made and died before marking."""
    for each in found if kind.marks_follow_create else ():
        if creations.awaits_marks(reader.cloud, kind.name, wanted.name, each):
            reader.unmarked_own.add(each["id"])
        elif each.get("marks") and not is_planned(each["id"]):
            creations.settle(reader.cloud, kind.name, wanted.name)


def owner_of(reader: Reader, wanted: Arguments, found: Resource) -> str | None:
    if (owner := mark_of(found, "stack")) or not wanted.stack:
        return owner
    return wanted.stack if is_planned(found["id"]) or found["id"] in reader.unmarked_own else None


def _with_copies_told(
    kind: Kind[Any, Any], reader: Reader, found: list[Resource]
) -> list[Resource]:
    """Old marks are a copy where a namesake proves that they are its own."""
    if len(found) < 2:
        return found
    proven = {mark_of(each, "token") for each in found if is_proven(each)} - {None}
    return [
        {**each, "token": None, "marks": {}, "copied_marks": each["marks"]}
        if (token := mark_of(each, "token")) in proven
        and not is_proven(each)
        and not creations.was_repeated(reader.cloud, kind.name, token)
        else each
        for each in found
    ]


def _selected(kind: Kind[Any, Any], reader: Reader, wanted: Arguments) -> list[Resource]:
    """The matches of any owner, less this stack's that were declared under another name."""
    with reader.of_all_owners(kind.name):
        found = _with_copies_told(kind, reader, kind.selected(reader, wanted))
    if not wanted.stack or not kind.selection(wanted).by_name:
        return found
    names = (None, wanted.name, wanted.renamed_from)
    return [
        each
        for each in found
        if each["id"] == wanted.name
        or mark_of(each, "stack") != wanted.stack
        or mark_of(each, "name") in names
    ]


def _owned(kind: Kind[Any, Any], reader: Reader, wanted: Arguments) -> list[Resource]:
    found = _selected(kind, reader, wanted)
    _look_for_unmarked_own(kind, reader, wanted, found)
    if not wanted.stack:
        if not kind.selection(wanted).many:
            return without_copies(found)
        return [
            each
            for each in found
            if wanted.adopt or "copied_marks" not in each or _lists_id(wanted, each)
        ]
    ours = [each for each in found if owner_of(reader, wanted, each) == wanted.stack]
    if (source := reader.cloud.work.adopt_from) and (not ours or kind.selection(wanted).many):
        ours += [each for each in found if mark_of(each, "stack") == source]
    unowned = [each for each in found if each not in ours and not mark_of(each, "stack")]
    if not wanted.adopt and not kind.unique_name:
        unowned = [each for each in unowned if not _is_elsewhere(kind, reader, wanted, each)]
    if not ours or (wanted.adopt and kind.selection(wanted).many):
        ours += unowned
    foreign = [each for each in found if mark_of(each, "stack")]
    adopting = wanted.adopt or source
    if foreign and not ours and (kind.unique_name or foreign[0]["id"] == wanted.name or adopting):
        owner = mark_of(foreign[0], "stack")
        takes = f"`adopt: {source or True}` takes only what belongs to {source or 'none'}"
        why, fix = (
            ("the provider allows only one of that name", f"give {wanted.stack}'s another name")
            if kind.unique_name or not adopting
            else (takes, "drop `adopt` to make another")
        )
        raise InputError(
            f"The {kind.noun} {label(foreign[0])} belongs to the stack {owner}, and {why}. "
            f"Set `adopt: {owner}` to move it into {wanted.stack}, or {fix}."
        )
    return ours


def _is_elsewhere(kind: Kind[Any, Any], reader: Reader, wanted: Arguments, found: Resource) -> bool:
    """A namesake in another zone or subnet is not what the state means."""
    differing = () if found["id"] == wanted.name else kind.contradictions(reader, wanted, found)
    return any(name in differing for name in kind.places)


def _as_before(wanted: Arguments) -> Arguments:
    return wanted.but(name=wanted.renamed_from, renamed_from=None)


def _renamed(kind: Kind[Any, Any], reader: Reader, wanted: Arguments) -> list[Resource]:
    found = _selected(kind, reader, _as_before(wanted))
    owners = (wanted.stack, None) if wanted.adopt else (wanted.stack,)
    if not any(mark_of(each, "stack") in owners for each in found) and wanted.stack:
        owners = (None,)
    return [each for each in found if mark_of(each, "stack") in owners]


def is_misnamed(kind: Kind[Any, Any], wanted: Arguments, found: Resource) -> bool:
    named = wanted.name in (found.get("name"), found["id"], found.get("arn"))
    return kind.renamable and not named and kind.selection(wanted).by_name
