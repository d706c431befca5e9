"""
Access that a state once granted, and no longer names.

An argument that a state leaves out is unmanaged, so taking the line ``ingress`` out of a file would
leave the port open unnoticed. Under ``stack`` the record lists the arguments that are marked
``Grants`` and that the stack has set. One that no state of the run gives any more is a leftover
while the cloud still holds something in it. Plan and drift show it, and a prune clears it.
"""

import shlex
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from salt_ext.core.arguments import Arguments, Model
from salt_ext.core.fields import arguments_of
from salt_ext.core.plan import Plan, merged
from salt_ext.core.reader import Reader
from salt_ext.core.record import Record
from salt_ext.core.resource import Resource, handles_of, mark_of


def granted_by(wanted: Arguments) -> set[str]:
    """Return the arguments by which a state takes charge of some access."""
    # A state that only adds to a list does not answer for the rest of that list.
    if not wanted.stack or getattr(wanted, "purge", True) is False:
        return set()
    granted: set[str] = set()
    for name, each in arguments_of(type(wanted)).items():
        if each.grants and (value := getattr(wanted, name)) is not None:
            grants = each.grants.keys
            granted |= {f"{name}.{key}" for key in value if grants(key)} if grants else {name}
    return granted | {path for path, it in _item_grants(wanted).items() if it.value is not None}


class _ItemGrant(NamedTuple):
    """A key that grants access in one item of a list, such as the ``rules`` of a listener."""

    item: Model
    key: str
    value: Any
    none: Any


def _item_grants(wanted: Arguments) -> dict[str, _ItemGrant]:
    """Return each such key by its path, whether the state gives it or not."""
    grants = {}
    for name, each in arguments_of(type(wanted)).items():
        if not each.grants or not each.grants.item_key:
            continue
        items: Sequence[Model] = getattr(wanted, name) or ()
        for item in items:
            path = f"{name}.{getattr(item, each.grants.item_key)}"
            for key, inner in arguments_of(type(item)).items():
                if inner.grants:
                    value = getattr(item, key)
                    grants[f"{path}.{key}"] = _ItemGrant(item, key, value, inner.grants.none)
    return grants


def with_leftovers(
    reader: Reader,
    kind_name: str,
    wanted: Arguments,
    plan: Plan,
    plan_with: Callable[[Mapping[str, Any]], Plan],
) -> Plan:
    """
    Return the plan with its leftovers listed. In a prune, the plan also clears them.

    ``plan_with`` plans the state again with more arguments.
    """
    arguments, run = arguments_of(type(wanted)), reader.run
    abandoned = {
        name: (sls, grants.none)
        for each in reader.subjects
        for name, sls in _abandoned(reader, wanted, each).items()
        if (argument := arguments.get(name.partition(".")[0])) and (grants := argument.grants)
    }
    if not abandoned or not run.state or run.state.module != kind_name:
        return plan
    changes, leftovers, cleared = merged(step.changes for step in plan.steps), [], {}
    for name, (sls, nothing) in sorted(abandoned.items()):
        clearing = merged(
            step.changes for step in plan_with(_as_arguments(wanted, {name: nothing})).steps
        )
        if not (held := {key: it["old"] for key, it in clearing.items() if changes.get(key) != it}):
            continue
        entry = {"kind": kind_name, "id": reader.subjects[0]["id"], "name": wanted.name}
        entry |= {"argument": name, "holds": held.get(name, held)}
        # A file that is not here may be another repository's, which still gives the argument.
        if run.has_file(sls) or sls in run.options.retired:
            cleared[name] = nothing
        else:
            entry["needs_retire"] = sls
        leftovers.append(entry)
    if cleared and run.options.prune:
        plan = plan_with(_as_arguments(wanted, cleared))
    plan.leftovers += leftovers
    plan.released = abandoned.keys() - {each["argument"] for each in leftovers}
    return plan


def _as_arguments(wanted: Arguments, values: Mapping[str, Any]) -> dict[str, Any]:
    """Return values for arguments and for keys of arguments, as whole arguments."""
    arguments: dict[str, Any] = {}
    for path, value in values.items():
        name, _, key = path.partition(".")
        now = wanted.but(**arguments)
        if not key:
            arguments[name] = value
        elif not _is_in_item(wanted, path):
            arguments[name] = {**(getattr(now, name) or {}), key: value}
        elif grant := _item_grants(now).get(path):
            cleared = grant.item.but(**{grant.key: grant.none})
            arguments[name] = [cleared if it is grant.item else it for it in getattr(now, name)]
    return arguments


def _is_in_item(wanted: Arguments, path: str) -> bool:
    name, _, key = path.partition(".")
    argument = arguments_of(type(wanted)).get(name)
    return bool(key and argument and argument.grants and argument.grants.item_key)


def describe(leftovers: Sequence[Mapping[str, Any]], pruning: bool) -> Iterator[str]:
    """Yield a sentence for each leftover that this run does not clear."""
    for each in leftovers:
        sls = each.get("needs_retire")
        if sls or not pruning:
            how = f"prune=True {retire_option([sls])}" if sls else "prune=True"
            yield f"It still has the `{each['argument']}` that left the file; {how} clears that."


def _abandoned(reader: Reader, wanted: Arguments, found: Resource) -> dict[str, str]:
    """Return the granting arguments that no state may still give, each with the SLS that did."""
    record, run = Record.of(found), reader.run
    names = record.granted.keys() - granted_by(wanted)
    if not names or not wanted.stack or mark_of(found, "stack") != wanted.stack:
        return {}
    # The files of another environment are not in this run, and may give any of them.
    if set(record.saltenvs) - {run.state and run.state.saltenv}:
        return {}
    return {
        name: sls
        for name, sls in record.granted.items()
        if name in names
        # Only a state that gives the list can say which of its items are left.
        and not (_is_in_item(wanted, name) and getattr(wanted, name.partition(".")[0]) is None)
        and not run.files_that_give(name, handles_of(found, wanted.stack))
        and (run.has_file(sls) or not reader.cloud.host.has_sls(sls))
    }


def retire_option(names: Iterable[str]) -> str:
    """Return the option that retires these files, as it must be typed in a shell."""
    return shlex.quote(f"retire={','.join(names)}")
