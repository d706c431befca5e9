"""Creates, updates and deletes one resource, and keeps its ledger entry in step."""

import json
from collections.abc import Callable, Collection, Mapping
from dataclasses import replace

from salt_ext.aws import tagging
from salt_ext.aws.client import Account, Reply
from salt_ext.aws.control import ledger, requests
from salt_ext.aws.control.changes import spelling_notes
from salt_ext.aws.control.declared import Declared, id_of
from salt_ext.aws.control.ledger import Entry
from salt_ext.aws.control.lookup import Lookup
from salt_ext.aws.control.observed import Observed, is_ledger_only, read_properties, stamps_of
from salt_ext.aws.control.schema import Json
from salt_ext.aws.control.values import patch
from salt_ext.aws.control.values.applied import Applied
from salt_ext.aws.control.values.compare import Difference, Sort
from salt_ext.aws.control.values.place import readable
from salt_ext.core import clock, record
from salt_ext.core.errors import Exists, InputError, ProviderError
from salt_ext.core.once import Attempt, CreateOnce, TokenSpent
from salt_ext.core.wait import NotYet, within

_ACCEPTED = "aws_resource.accepted"
_TIMEOUT = Lookup.timeout
_TOKEN_LIFE = 36 * 3600.0


def create(
    aws: Account, declared: Declared, name: str, tags: Mapping[str, str], marks: Mapping[str, str]
) -> Observed:
    """Create the resource once, and record what was sent and what AWS then shows."""
    schema, lookup = declared.schema, Lookup(declared)
    pointers = ledger.pointers(aws, schema.type, name)
    applied = Applied.of_create(declared.top, declared.properties)
    intent = Entry(id_of(schema.type, ""), {}, declared.scope, {}, [*declared.sensitive], applied)
    tokens: list[str] = []

    def send(attempt: Attempt) -> list[str]:
        tokens.append(attempt.token)
        entry = replace(intent, marks={**marks, "token": attempt.token})
        ledger.intend(aws, entry, declared.traits)
        return [_send_create(aws, declared, entry, tags, attempt)]

    # Another machine may have been killed during this very create. Its token replays that one.
    resumable = (
        each.token
        for each in pointers
        if each.intent and each.intent.applied and each.intent.applied.unread == applied.unread
        if each.stack == aws.stack and clock.now() < each.at + _TOKEN_LIFE
    )
    request = [declared.top.masked(readable(schema.root, declared.properties)), tags]
    once = CreateOnce(lookup, aws, name, request, send, client_token=True)
    once.token = next(resumable, None)
    (new,) = once.once()

    def is_whole(held: Json) -> bool:
        return not any(applied.unexplained(declared.differences(held)))

    held = _read_after_write(aws, declared, new, is_whole)
    entry = replace(
        intent,
        id=new,
        marks=record.naming(
            {**record.Record().as_marks(), **marks, "token": tokens[-1]}, {"id": new}
        ),
        stamps=stamps_of(schema, held),
        applied=applied.after_reading(
            declared.top, declared.properties, (), declared.differences(held)
        ),
    )
    ledger.save(aws, entry)
    return _observed(aws, declared, entry, held, applied)


def _send_create(
    aws: Account, declared: Declared, entry: Entry, tags: Mapping[str, str], attempt: Attempt
) -> str:
    schema, name = declared.schema, entry.marks["name"]

    def left_behind(identifier: str | None) -> bool:
        """A handler may fail after its create, and a repeat would then make another."""
        if not identifier or (held := read_properties(aws, schema, identifier)) is None:
            return False
        if schema.tag_property:
            return (
                tagging.from_api(held.get(schema.tag_property)).get(tagging.TOKEN) == attempt.token
            )
        return not schema.has_own_identifier

    def took_effect(event: Reply) -> bool:
        return requests.may_pass(event) and left_behind(event.get("Identifier"))

    ours = {key: mark for key, mark in entry.marks.items() if not is_ledger_only(key)}
    if not ledger.is_denied(aws):
        # This empty record says that the ledger has the real one, which a copy of the tags lacks.
        ours |= record.Record().as_marks()
    if schema.tag_property:
        tagging.check_room(tags, len(ours))
    state = schema.with_tags(declared.properties, {**tags, **tagging.reserved(ours)})
    params = {"DesiredState": json.dumps(state)}
    try:
        event = requests.perform(aws, schema, "create", name, params, attempt, took_effect)
    except requests.Failed as error:
        if error.code not in requests.MAY_LEAVE_A_RESOURCE and not left_behind(error.identifier):
            ledger.erase_intent(aws, entry)
        raise (Exists(str(error)) if error.code == "AlreadyExists" else error) from None
    except ProviderError as error:
        if error.code == "ClientTokenConflictException":
            raise TokenSpent(str(error)) from None
        if error.code in requests.REJECTED:
            ledger.erase_intent(aws, entry)
        raise
    return id_of(schema.type, event.get("Identifier") or declared.identifier or name)


def update(
    aws: Account,
    declared: Declared,
    observed: Observed,
    marks: Mapping[str, str],
    put: Mapping[str, str] | None = None,
    remove: Collection[str] = (),
) -> Observed:
    """
    Bring the properties, the marks and the tags ``put`` and ``remove`` about in one request.

    No request is sent if only the ledger has to change.
    """
    schema, top, given = declared.schema, declared.top, declared.properties
    held, changes = observed.held, observed.outstanding(declared)
    for each in (each for each in changes if each.place.node.create_only):
        raise InputError(f"{each.place} of {observed.id} cannot change in place.")
    tags = _tags_after(observed, marks, put or {}, remove)
    saved = observed.entry if observed.is_saved else None
    applied, before = observed.applied or Applied(), declared.differences(held)
    if applied.unread:
        applied = applied.once_recovered(top, given, before)
    if observed.entry and (unsure := applied.while_sending(changes)) != applied:
        # A run that is killed after sending must not leave the digest of the old value.
        ledger.save(aws, entry := replace(observed.entry, applied=unsure), saved)
        saved = entry
    if changes or tags != observed.tags:
        held = _send_update(aws, declared, observed, changes, tags)
    earlier = observed.entry or Entry(observed.id)
    entry = Entry(
        observed.id,
        dict(marks),
        declared.some(schema.scope) | earlier.scope,
        stamps_of(schema, held),
        sorted({*earlier.sensitive, *declared.sensitive}),
        applied.after_reading(top, given, before, declared.differences(held)),
    )
    ledger.save(aws, entry, saved)
    return _observed(aws, declared, entry, held, applied)


def _send_update(
    aws: Account,
    declared: Declared,
    observed: Observed,
    changes: list[Difference],
    tags: dict[str, str],
) -> Json:
    """Send the request, and return the properties as a read shows them afterwards."""
    schema, held = declared.schema, observed.held
    after = patch.updated(declared.comparer, declared.top, declared.properties, held, changes)
    after = {name: value for name, value in after.items() if name not in declared.removed}
    if tags != observed.tags:
        after = schema.with_tags(after, tags)
    params = {"Identifier": observed.identifier, "PatchDocument": patch.between(held, after)}
    requests.perform(aws, schema, "update", observed.id, params)

    def has_moved(read: Json) -> bool:
        shown_tags = tagging.from_api(read.get(schema.tag_property or ""))
        stale = (each for each in declared.differences(read) if _is_as_before(each, changes))
        return _own(shown_tags) == _own(tags) and not any(stale)

    return _read_after_write(aws, declared, observed.id, has_moved)


def _own(tags: Mapping[str, str]) -> dict[str, str]:
    return {key: tag for key, tag in tags.items() if not key.startswith("aws:")}


def _tags_after(
    observed: Observed, marks: Mapping[str, str], put: Mapping[str, str], remove: Collection[str]
) -> dict[str, str]:
    tags = {key: tag for key, tag in observed.tags.items() if key not in remove} | dict(put)
    if not observed.schema.has_changeable_tags:
        if tags != observed.tags:
            raise InputError(f"The tags of {observed.id} cannot change in place.")
    elif _in_tags(marks) != _in_tags(observed.marks):
        tags = {key: tag for key, tag in tags.items() if not key.startswith(tagging.OURS)}
        has_record = observed.has_ledger and "record" in marks
        tags |= tagging.reserved(
            _in_tags(marks) | (record.Record().as_marks() if has_record else {})
        )
    return tags


def _in_tags(marks: Mapping[str, str]) -> dict[str, str]:
    return {key: mark for key, mark in marks.items() if not is_ledger_only(key)}


def _is_as_before(difference: Difference, changes: list[Difference]) -> bool:
    return difference.sort is not Sort.WRITE_ONLY and any(
        (it.place.steps, it.found) == (difference.place.steps, difference.found) for it in changes
    )


def delete(aws: Account, observed: Observed) -> None:
    schema, entry = observed.schema, observed.entry
    if entry and observed.is_saved and not schema.tag_property and schema.has_own_identifier:
        # If this run is killed, nothing else could tell a namesake that is made afterwards.
        ledger.save(aws, replace(entry, deleted_at=clock.now()), entry)
    requests.perform(
        aws,
        schema,
        "delete",
        observed.id,
        {"Identifier": observed.identifier},
        took_effect=lambda event: event.get("ErrorCode") == "NotFound",
    )
    if entry:
        ledger.erase(aws, entry)

    def gone() -> None:
        if read_properties(aws, schema, observed.identifier) is not None:
            raise NotYet("still shown")

    aws.wait(f"{observed.id} to go", gone, _TIMEOUT)


def _read_after_write(
    aws: Account, declared: Declared, resource_id: str, is_fresh: Callable[[Json], bool]
) -> Json:
    """Return a read that shows the write or, failing that, one that is too late to be stale."""
    reads: list[Json] = []

    def read() -> Json:
        held = read_properties(aws, declared.schema, resource_id.partition("|")[2])
        if held is None:
            raise NotYet("not visible")
        return held

    def fresh() -> bool:
        reads.append(aws.wait(f"{resource_id} to show", read, _TIMEOUT))
        if not is_fresh(reads[-1]):
            raise NotYet("as before the write")
        return True

    within(aws.window, f"{resource_id} to show the write", fresh)
    return reads[-1]


def _observed(
    aws: Account, declared: Declared, entry: Entry, held: Json, before: Applied
) -> Observed:
    """Return the resource after a write, and note the spellings that it has come to accept."""
    has_ledger = not ledger.is_denied(aws)
    kept = entry if has_ledger else None
    observed = Observed(declared.schema, entry.id, held, kept, has_ledger=has_ledger).kept(aws)
    new = set(observed.applied.spellings if observed.applied else ()) - set(before.spellings)
    if accepted := [it for it in declared.differences(held) if before.fingerprint(it) in new]:
        aws.memo[_ACCEPTED, entry.id] = aws.work, list(spelling_notes(observed, accepted))
    return observed


def accepted_spellings(aws: Account, resource_id: str) -> list[str]:
    """Return a sentence for each spelling of AWS's that the running state has accepted."""
    work, notes = aws.memo.get((_ACCEPTED, resource_id), (None, []))
    return list(notes) if work is aws.work else []
