"""Runs an old state as one native state or several, and gives one return for them."""

import copy
import functools
import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from salt.utils import dictupdate
from salt.utils.data import traverse_dict_and_list

from salt_ext.core import cautions, gate
from salt_ext.core.converge import StateReturn, failure, own_arguments
from salt_ext.core.errors import CloudError, InputError
from salt_ext.core.fields import models_in
from salt_ext.core.kind import Kind
from salt_ext.core.plan import Plan, merged, plain
from salt_ext.core.reader import Reader
from salt_ext.core.run import Local
from salt_ext.legacy.arguments import OldState
from salt_ext.legacy.connection import AUTH, native_profile, option
from salt_ext.salt_io.host import SaltHost
from salt_ext.salt_io.profiles import Scope, run_of
from salt_ext.salt_io.states import run_state, with_attributes

# Native advice that an old state has no argument to follow.
_ADVICE = {
    r", or set `replace: True`[^.]*": "",
    r"Set `allow_stop: True`[^.]*": "Stop it first, or set `target_state: stopped`",
    r"set `termination_protection: False`": "switch off its attribute `disableApiTermination`",
}


class PartFailed(Exception):
    """Ends an old state. The part's own return has the reason."""


class Performed(NamedTuple):
    kind: Kind[Any, Any]
    goal: str
    name: str
    arguments: Mapping[str, Any]
    part: str | None
    result: StateReturn


class Job:
    def __init__(self, scope: Scope, old: OldState) -> None:
        self.old = old
        # Without a run around it, the parts still need a history to share.
        chunks = scope.get("__lowstate__") or [{"state": "", "fun": "", "name": old.name}]
        self.scope = {**scope, "__lowstate__": chunks}
        self.run = run_of(self.scope)
        self.profile = native_profile(scope, old.service, **old.given(*AUTH))
        self.connection = {"profile": self.profile, **old.given("timeout")}
        self.notes: list[str] = []
        self.warnings: list[str] = []
        self.performed: list[Performed] = []
        """The native states that have succeeded."""
        self._parts: list[tuple[str | None, StateReturn]] = []

    def reader(self, batched: bool = False, profile: Mapping[str, Any] | None = None) -> Reader:
        """An observation of what must be known between the parts."""
        profile = profile or self.profile
        cloud = SaltHost(self.scope).connect("aws", profile)
        connection = {**self.connection, "profile": profile}
        return Reader(self.run, cloud, connection, batched and self.run.may_batch)

    def option(self, key: str | None) -> Any:
        return option(self.scope, key) if key else None

    def over_default(self, own: Mapping[str, Any] | None, key: str) -> dict[str, Any]:
        """``own``, merged into what the config or pillar has under ``key``."""
        if not isinstance(default := self.option(key) or {}, Mapping):
            raise InputError(f"The config or pillar key {key!r} needs to hold a mapping.")
        return dict(dictupdate.update(plain(default), plain(own or {})))

    def pillar(self, path: str) -> Any:
        """Not through ``pillar.get``, which masks values on Salt 3008."""
        pillar = self.scope["__pillar__"]
        return traverse_dict_and_list(getattr(pillar, "value", lambda: pillar)(), path, None)

    def attempt(
        self,
        kind: Kind[Any, Any],
        goal: str,
        name: str,
        arguments: Mapping[str, Any],
        part: str | None = None,
    ) -> StateReturn:
        """Run a native state, whose return is not yet part of ours."""
        # What the old state left empty is empty in the native one, where the gate looks for that.
        names, chunk = {**self.old.plain, **self.old.reshaped}, self.run.chunk
        empty = [names[old] for old in names if old in chunk and not self.old.given(old)]
        nulls = kind.arguments.model_fields.keys() & empty if part is None else ()
        nested = {key for key, each in kind.fields.items() if any(models_in(each.annotation))}
        arguments = {key: _pruned(it) if key in nested else it for key, it in arguments.items()}
        given = {**dict.fromkeys(nulls), **self.connection, **arguments}
        result = run_state(self.scope, self._placed(kind, goal), goal, name, given)
        if result["result"] is not False:
            self.performed.append(Performed(kind, goal, name, arguments, part, result))
        return result

    def _placed(self, kind: Kind[Any, Any], goal: str) -> Kind[Any, Any]:
        """An empty ``profile`` or ``region`` must not move a delete to the default one."""
        old, chunk = self.old, self.run.chunk
        stated = {"profile": old.profile or old.keyid, "region": old.region or old.profile}
        empty = {name: None for name, value in stated.items() if name in chunk and not value}
        if not empty:
            return kind
        plan_for = getattr(kind, goal)

        @functools.wraps(plan_for)
        def checked(reader: Reader, wanted: Any) -> Plan:
            plan: Plan = plan_for(reader, wanted)
            gate.check_selectors(kind.selectors, empty, plan)
            return plan

        guarded = copy.copy(kind)
        setattr(guarded, goal, checked)
        return guarded

    def keep(self, result: StateReturn, part: str | None = None) -> StateReturn:
        """``part`` prefixes the changes of what is not the state's own resource."""
        self._parts.append((part, result))
        if result["result"] is False:
            raise PartFailed
        self.run.history.pretend(result.get("planned") or {})
        return result

    def converge(
        self,
        kind: Kind[Any, Any],
        goal: str,
        name: str,
        arguments: Mapping[str, Any] | None = None,
        part: str | None = None,
    ) -> StateReturn:
        return self.keep(self.attempt(kind, goal, name, arguments or {}, part), part)

    def report(self, error: CloudError | None) -> StateReturn:
        parts = [*self._parts, *([(None, failure(self.old.name, error))] if error else [])]
        results = [result for _, result in parts]
        own = next((result for part, result in parts if part is None), {})
        changes = merged(
            {f"{part}.{field}" if part else field: c for field, c in result["changes"].items()}
            for part, result in parts
        )
        outcomes = {result["result"] for result in results}
        told = [
            result["comment"]
            for part, result in parts
            if part is None or result["result"] is False or result["changes"] or not own
        ]
        report = {
            "resource": None,
            **own,
            "name": self.old.name,
            "result": False if False in outcomes else None if None in outcomes else True,
            "changes": changes,
            "comment": self._in_old_words(" ".join([*told, *self.notes]) or "Nothing to do."),
            "action": own.get("action") or ("update" if changes else None),
        }
        for key in ("warnings", "removed", "blockers", "claims"):
            if items := [item for result in results for item in result.get(key, ())]:
                report[key] = [*map(self._in_old_words, items)] if key == "warnings" else items
        if self.warnings:
            report["warnings"] = [*self.warnings, *report.get("warnings", ())]
        if planned := [result["planned"] for result in results if "planned" in result]:
            report["planned"] = {
                side: [item for each in planned for item in each[side]] for side in planned[0]
            }
        return report

    def _in_old_words(self, comment: str) -> str:
        for advice, ours in _ADVICE.items():
            comment = re.sub(advice, ours, comment)
        names = self.old.old_names()
        return re.sub(r"(?<=`)\w+(?=[`\[.:])", lambda it: names.get(it[0], it[0]), comment)


def _pruned(value: Any) -> Any:
    """Drop the null keys of a translation, which the old state's own model has let through."""
    if isinstance(value, Mapping):
        return {key: _pruned(item) for key, item in value.items() if item is not None}
    return [_pruned(item) for item in value] if isinstance(value, list) else value


def perform(scope: Scope, model: type[OldState], name: Any, kwargs: Any) -> StateReturn:
    """Run an old state. ``scope`` is the state module's ``globals()``."""
    given = {**own_arguments(kwargs), "name": name}
    removing = "absent" in str((scope.get("__low__") or {}).get("fun"))
    return with_attributes(scope, "aws", given, removing, lambda _, it: _perform(scope, model, it))


def _perform(scope: Scope, model: type[OldState], given: Mapping[str, Any]) -> StateReturn:
    name = given["name"]
    try:
        job = Job(scope, model.check(given))
    except CloudError as error:
        return failure(name, error)
    # A migration asks to see it.
    job.run.local.get("jobs", []).append(job)
    problem = None
    try:
        job.old.perform(job)
    except PartFailed:
        pass
    except CloudError as error:
        problem = error
    finally:
        if job.run.chunk.get("__prereq__"):
            # It was only asked what it would do, in a run that is real.
            Local.of(scope["__context__"]).pop("history", None)
    report = job.report(problem) | {"name": name}
    # The native states get blocks without their host bits, and so cannot warn of those.
    if warnings := [*report.get("warnings", ()), *cautions.warnings(given, None)]:
        report["warnings"] = list(dict.fromkeys(warnings))
    return report
