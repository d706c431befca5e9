"""
The marks that a state writes on its resources, and the steps that keep them up to date.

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

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from salt_ext.core import last_applied, leftovers
from salt_ext.core.arguments import Arguments
from salt_ext.core.connection import Connection
from salt_ext.core.errors import InputError, ProviderError
from salt_ext.core.kind import Kind
from salt_ext.core.ownership import contested, is_misnamed, owner_of
from salt_ext.core.plan import Plan, Step, change, is_planned, merged
from salt_ext.core.reader import Reader
from salt_ext.core.record import LONGEST_MARK, Record, files_mark, naming, record_keys
from salt_ext.core.resource import Resource, is_ours, label, mark_of
from salt_ext.core.run import Run


def marks_for(kind: Kind[Any, Any], wanted: Arguments, run: Run) -> dict[str, str]:
    """Return the marks for what the state creates."""
    marks = {"protect": "True"} if wanted.protect else {}
    if wanted.stack:
        marks["stack"] = wanted.stack
        if kind.renamable and kind.selection(wanted).by_name:
            marks["name"] = wanted.name
        if sls := run.state and run.state.sls:
            marks["sls"] = files_mark([str(sls)])
    return marks | _declared_in(Record(), wanted, run).as_marks()


def complete_record(kind: Kind[Any, Any], cloud: Connection, made: Resource) -> None:
    """
    Make the record of a new resource name that resource, where its create could not.

    Nothing waits for this write to show, since marks with half a record are still believed.
    """
    held = made.get("marks") or {}
    marks = naming(held, made)
    if marks == held or made.get("can_be_marked") is False:
        return
    record, read = (
        {key: marks[key] for key in record_keys(marks)},
        kind.current_read(cloud, made["id"]),
    )
    try:
        kind.write_marks(cloud, made, record, ())
    except ProviderError as error:
        cloud.warn(
            f"The record of {kind.noun} {label(made)} is incomplete, so a copy of its tags could "
            f"pass for it. The next run tries again. {error}"
        )
    else:
        cloud.journal(kind.name).remember(_record_note(made), {})
        if read:
            # The write has changed nothing else, so the read that showed the create still holds.
            kind.noted(cloud, [{**read, "marks": {**read["marks"], **record}}])


def amend_record(
    kind: Kind[Any, Any], cloud: Connection, found: Resource, **entries: Mapping[str, str]
) -> None:
    """Add entries to a resource's record at once, outside any plan."""
    record = Record.of(found)
    more: Any = {name: {**getattr(record, name), **each} for name, each in entries.items()}
    marks = replace(record, **more).for_resource(found).as_marks()
    kind.write_marks(cloud, found, marks, sorted(record_keys(found["marks"]) - marks.keys()))


def completed(kind: Kind[Any, Any], reader: Reader, wanted: Arguments, plan: Plan) -> Plan:
    """Put the steps that adopt, rename and protect before the kind's own, or refuse those."""
    going = {each for step in plan.steps for each in step.removes}
    steps: list[Step] = []
    for each in reader.subjects:
        if wanted.stack and not wanted.adopt and not owner_of(reader, wanted, each):
            _use_unowned(kind, reader, wanted, each, plan)
        elif each["id"] not in going and not is_planned(each["id"]):
            steps += _marking(kind, reader, wanted, each, plan)
    plan.steps[:0] = steps
    return plan


def _use_unowned(
    kind: Kind[Any, Any], reader: Reader, wanted: Arguments, found: Resource, plan: Plan
) -> None:
    differing = [*merged(step.changes for step in plan.steps)]
    differing += ["name"] * is_misnamed(kind, wanted, found) + ["protect"] * bool(wanted.protect)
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
    held, marks = found.get("marks") or {}, _plain_marks(kind, reader, wanted, found)
    put = {key: value for key, value in marks.items() if held.get(key) != value}
    remove = ["protect"] if wanted.protect is False and "protect" in held else []
    changes = merged(
        change(key, _shown(key, held), _shown(key, put)) for key in (*put, *remove) if key != "name"
    )
    changes = changes or (change("name", held.get("name"), wanted.name) if "name" in put else {})
    record = last_applied.record_of(found)
    if put or record != Record.of(found) or _keeps_a_record(kind, reader, wanted, found):
        if _is_moving(wanted, found):
            record = replace(record, saltenvs=(), granted={})
        granted = {name: it for name, it in record.granted.items() if name not in plan.released}
        record = _declared_in(replace(record, granted=granted), wanted, reader.run)
        text = record.for_resource(found).as_marks()
        put |= {key: value for key, value in text.items() if held.get(key) != value}
        # Once the record names this resource, the rest of a copy's marks would be believed.
        stale = {*record_keys(held), *found.get("copied_marks", ())} - {*text, *marks, "protect"}
        remove += sorted(stale)
    if put and not changes and reader.run.test:
        plan.notes.append("An apply would bring its record up to date.")
    elif put or remove:
        # The mark comes first: by it the next run finds a resource whose rename was cut short.
        more = kind.marking_arguments(wanted)
        step = kind.step("set_marks", found, changes, marks=put, remove=remove, **more)
        if _is_moving(wanted, found):
            step = kind.also_makes(step, kind.name, {**found, "marks": held | put})
        yield step if changes else replace(step, action="record")
    if is_misnamed(kind, wanted, found):
        renaming = change("name", found.get("name"), wanted.name)
        yield kind.step("set_tags", found, renaming, tags={"Name": wanted.name})


def _shown(key: str, marks: Mapping[str, str]) -> str | None:
    """Return a mark as a plan shows it: the names of files without their escapes."""
    if key == "sls" and key in marks:
        return " ".join(Record.in_marks(marks).files)
    return marks.get(key)


def _plain_marks(
    kind: Kind[Any, Any], reader: Reader, wanted: Arguments, found: Resource
) -> dict[str, str]:
    """Return the marks that an existing resource should have, its record aside."""
    marks = marks_for(kind, wanted, reader.run)
    marks = {key: value for key, value in marks.items() if key not in record_keys(marks)}
    if found["id"] == wanted.name:
        marks.pop("name", None)
    if "sls" in marks and not _is_moving(wanted, found):
        marks["sls"] = _declarers(reader.run, found)
    adopting = wanted.adopt or found["id"] in reader.unmarked_own
    if adopting and not wanted.stack and not is_ours(found):
        marks["adopted"] = "True"
    return marks


def _is_moving(wanted: Arguments, found: Resource) -> bool:
    return bool(wanted.stack) and mark_of(found, "stack") not in (None, wanted.stack)


def _keeps_a_record(
    kind: Kind[Any, Any], reader: Reader, wanted: Arguments, found: Resource
) -> bool:
    """Return whether to bring the record up to date, though no other mark changes."""
    has_record = record_keys(found.get("marks") or {})
    if not (wanted.stack or wanted.adopt or has_record) or found.get("can_be_marked") is False:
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
    """Return the record with the saltenv of the running state, and the access that it grants."""
    saltenv, sls = (run.state.saltenv, run.state.sls) if run.state else (None, None)
    if not wanted.stack or not saltenv:
        return record
    granted = dict(record.granted)
    for name in leftovers.granted_by(wanted) if sls else ():
        # Of two files that give the same argument, the first stays, or they would take turns.
        if granted.get(name) not in run.files_that_give(name):
            granted[name] = str(sls)
    return replace(record.with_saltenv(str(saltenv)), granted=granted)


def _declarers(run: Run, found: Resource) -> str:
    """An SLS stays on the list until a run has it, and it does not declare the resource."""
    assert run.state
    own, names = str(run.state.sls), Record.of(found).files
    if not record_keys(found.get("marks") or {}):
        # Marks without a record hold a name with a space as it is, where it reads as two names.
        names = tuple(each for each in names if each not in own.split())
    if set(names) <= {own}:
        return files_mark([own])
    declaring = {each.sls for each in run.history.named(run.state.module, run.state.name)}
    silent = {each.sls for each in run.history.states} - declaring
    text = files_mark({own, *names} - silent)
    return text if len(text) <= LONGEST_MARK else files_mark([own])
