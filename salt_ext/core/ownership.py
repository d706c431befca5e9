"""
Which resources a state may manage or delete, and the marks that say so.

| Mark | Holds |
|---|---|
| ``token`` | The token of the create, which shows that salt-ext made the resource |
| ``adopted`` | ``True``, on a resource that a state without ``stack`` has adopted |
| ``stack`` | The stack's name |
| ``name`` | The state's name, where the provider's own can be edited |
| ``sls`` | The SLS files that declare it, separated by spaces |
| ``protect`` | ``True`` |
| ``record`` | Which resource all of these were written for; see :mod:`salt_ext.core.record` |
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from salt_ext.core import creations
from salt_ext.core.arguments import Arguments
from salt_ext.core.connection import Connection
from salt_ext.core.errors import InputError, ProviderError
from salt_ext.core.fields import Selector, marked
from salt_ext.core.kind import Kind
from salt_ext.core.plan import Plan, Step, change, is_planned, merged
from salt_ext.core.reader import Reader
from salt_ext.core.record import LONGEST_MARK, Record, files_mark, is_proven, naming, record_keys
from salt_ext.core.resource import Resource, is_ours, label, mark_of, without_copies
from salt_ext.core.run import Run


def marks_for(kind: Kind[Any, Any], wanted: Arguments, run: Run) -> dict[str, str]:
    """Return the marks for what the state creates."""
    marks = {"protect": "True"} if wanted.protect else {}
    if wanted.stack:
        marks["stack"] = wanted.stack
        if kind.renamable and kind.selection(wanted).by_name:
            marks["name"] = wanted.name
        if sls := run.chunk.get("__sls__"):
            marks["sls"] = files_mark([str(sls)])
    return marks | _declared_in(Record(), wanted, run).as_marks()


def complete_record(kind: Kind[Any, Any], cloud: Connection, made: Resource) -> None:
    """
    Make the record of a new resource name that resource, where its create could not.

    Nothing waits for this write to show, since marks with half a record are still believed.
    """
    held = made.get("marks") or {}
    marks = naming(held, made)
    if marks == held:
        return
    try:
        kind.write_marks(cloud, made, {key: marks[key] for key in record_keys(marks)}, ())
    except ProviderError as error:
        cloud.warn(
            f"The record of {kind.noun} {label(made)} is incomplete, so a copy of its tags could "
            f"pass for it. The next run tries again. {error}"
        )
    else:
        cloud.journal(kind.name).remember(_record_note(made), {})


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
        if _is_misnamed(kind, wanted, each)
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


def completed(kind: Kind[Any, Any], reader: Reader, wanted: Arguments, plan: Plan) -> Plan:
    """Put the steps that adopt, rename and protect before the kind's own, or refuse those."""
    going = {each for step in plan.steps for each in step.removes}
    steps: list[Step] = []
    for each in reader.subjects:
        if wanted.stack and not wanted.adopt and not _owner(reader, wanted, each):
            _use_unowned(kind, reader, wanted, each, plan)
        elif each["id"] not in going and not is_planned(each["id"]):
            steps += _marking(kind, reader, wanted, each, plan)
    plan.steps[:0] = steps
    return plan


def check_delete(noun: str, found: Resource) -> None:
    """Refuse the direct call of a function that does not yet declare what it destroys."""
    if mark_of(found, "protect"):
        raise InputError(
            f"The {noun} {label(found)} is protected. To delete or replace it, declare it with "
            "`protect: False`."
        )


def _why_not_deleted(reader: Reader, wanted: Arguments, found: Resource) -> str:
    """Return why ``absent`` may not delete a resource without ``adopt``, or nothing if it may."""
    owner = _owner(reader, wanted, found)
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
    lists = wanted.given(*marked(type(wanted), Selector)).values()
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


def _owner(reader: Reader, wanted: Arguments, found: Resource) -> str | None:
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
    ours = [each for each in found if _owner(reader, wanted, each) == wanted.stack]
    unowned = [each for each in found if each not in ours and not mark_of(each, "stack")]
    if not wanted.adopt and not kind.unique_name:
        unowned = [each for each in unowned if not _is_elsewhere(kind, reader, wanted, each)]
    if not ours or (wanted.adopt and kind.selection(wanted).many):
        ours += unowned
    if found and not ours and (kind.unique_name or found[0]["id"] == wanted.name):
        raise InputError(
            f"The {kind.noun} {label(found[0])} belongs to the stack {mark_of(found[0], 'stack')}, "
            f"and the provider allows only one of that name. Give the one of {wanted.stack} "
            "another name."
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


def _is_misnamed(kind: Kind[Any, Any], wanted: Arguments, found: Resource) -> bool:
    named = wanted.name in (found.get("name"), found["id"], found.get("arn"))
    return kind.renamable and not named and kind.selection(wanted).by_name


def _use_unowned(
    kind: Kind[Any, Any], reader: Reader, wanted: Arguments, found: Resource, plan: Plan
) -> None:
    differing = [*merged(step.changes for step in plan.steps)]
    differing += ["name"] * _is_misnamed(kind, wanted, found) + ["protect"] * bool(wanted.protect)
    if differing:
        raise InputError(
            f"The {kind.noun} {label(found)} belongs to no stack, and differs in: "
            f"{', '.join(differing)}. Set `adopt: True` to claim it, or use another name."
        )
    reader.cloud.warn(
        f"The {kind.noun} {label(found)} belongs to no stack. It is used as it is; "
        "`adopt: True` claims it."
    )


def _marking(
    kind: Kind[Any, Any], reader: Reader, wanted: Arguments, found: Resource, plan: Plan
) -> Iterator[Step]:
    held, marks = found.get("marks") or {}, marks_for(kind, wanted, reader.run)
    marks = {key: value for key, value in marks.items() if key not in record_keys(marks)}
    if found["id"] == wanted.name:
        marks.pop("name", None)
    if "sls" in marks:
        marks["sls"] = _declarers(reader.run, found)
    adopting = wanted.adopt or found["id"] in reader.unmarked_own
    if adopting and not wanted.stack and not is_ours(found):
        marks["adopted"] = "True"
    put = {key: value for key, value in marks.items() if held.get(key) != value}
    remove = ["protect"] if wanted.protect is False and "protect" in held else []
    changes = merged(
        change(key, held.get(key), put.get(key)) for key in (*put, *remove) if key != "name"
    )
    changes = changes or (change("name", held.get("name"), wanted.name) if put else {})
    if put or _keeps_a_record(kind, reader, wanted, found):
        record = _declared_in(Record.of(found), wanted, reader.run).for_resource(found).as_marks()
        put |= {key: value for key, value in record.items() if held.get(key) != value}
        # Once the record names this resource, the rest of a copy's marks would be believed.
        stale = {*record_keys(held), *found.get("copied_marks", ())} - {*record, *marks, "protect"}
        remove += sorted(stale)
    if put and not changes and reader.run.test:
        plan.notes.append("An apply would bring its record up to date.")
    elif put or remove:
        # The mark comes first: by it the next run finds a resource whose rename was cut short.
        more = kind.beside_marks(reader, wanted)
        yield kind.step("set_marks", found, changes, marks=put, remove=remove, **more)
    if _is_misnamed(kind, wanted, found):
        renaming = change("name", found.get("name"), wanted.name)
        yield kind.step("set_tags", found, renaming, tags={"Name": wanted.name})


def _keeps_a_record(
    kind: Kind[Any, Any], reader: Reader, wanted: Arguments, found: Resource
) -> bool:
    """Return whether to bring the record up to date, though no other mark changes."""
    if not wanted.stack and not record_keys(found.get("marks") or {}):
        return False
    record = Record.of(found)
    if record == record.for_resource(found):
        return True
    # A record must not vouch for what may be a copy. And a read may not show a recent record yet.
    doubtful = not wanted.adopt and found["id"] in contested(reader.subjects)
    return not doubtful and not reader.cloud.journal(kind.name).recall(_record_note(found))


def _record_note(found: Resource) -> str:
    return f"record:{found['id']}"


def _declared_in(record: Record, wanted: Arguments, run: Run) -> Record:
    saltenv = run.chunk.get("__env__")
    return record.with_saltenv(str(saltenv)) if wanted.stack and saltenv else record


def _declarers(run: Run, found: Resource) -> str:
    """An SLS stays on the list until a run has it, and it does not declare the resource."""
    own, names = str(run.chunk["__sls__"]), Record.of(found).files
    # Old marks hold a name with a space as it is, where it reads as two names.
    if names == (own,) or mark_of(found, "sls") == own:
        return files_mark([own])
    chunks = run.history.chunks
    same = (run.chunk.get("state"), run.chunk.get("name"))
    declaring = {it.get("__sls__") for it in chunks if (it["state"], it["name"]) == same}
    silent = {it.get("__sls__") for it in chunks} - declaring
    text = files_mark({own, *names} - silent)
    return text if len(text) <= LONGEST_MARK else files_mark([own])
