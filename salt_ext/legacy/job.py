"""Runs an old state as one native state or several, and gives one return for them."""

import contextlib
import functools
import re
from collections.abc import Iterator, Mapping
from contextvars import ContextVar
from typing import Any, NamedTuple

from salt.utils import dictupdate
from salt.utils.data import traverse_dict_and_list

from salt_ext.core import cautions
from salt_ext.core.converge import Outcome, StateReturn, Translation, failure
from salt_ext.core.errors import CloudError, InputError
from salt_ext.core.fields import models_in
from salt_ext.core.kind import Kind
from salt_ext.core.plan import merged, plain, without_planned_ids
from salt_ext.core.reader import Reader
from salt_ext.legacy.adoption import OldSelectors
from salt_ext.legacy.arguments import OldState
from salt_ext.legacy.connection import AUTH, native_profile, option
from salt_ext.salt_io import states
from salt_ext.salt_io.host import SaltHost
from salt_ext.salt_io.runs import Scope, memory_of, own_arguments, run_of

_ADVICE = {
    "replace": "Correct the state.",
    "allow_stop": "Stop it first, or set `target_state: stopped`.",
    "termination_protection": "To go on, switch off its attribute `disableApiTermination`.",
}
"""What to advise in the place of a native argument that the old states lack."""

_WATCHER: ContextVar[list["Job"] | None] = ContextVar("watcher", default=None)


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
        self.written = self.run.state.written if self.run.state else {}
        """The old state's arguments as its author wrote them, nulls included."""
        self.error: CloudError | None = None
        """The error of the last native state that has failed."""
        self.profile = native_profile(scope, old.service, **old.given(*AUTH))
        self.connection = {"profile": self.profile, **old.given("timeout")}
        self.notes: list[str] = []
        self.warnings: list[str] = []
        self.performed: list[Performed] = []
        """The native states that have succeeded."""
        self._parts: list[tuple[str | None, StateReturn]] = []

    def reader(self, batched: bool = False, profile: Mapping[str, Any] | None = None) -> Reader:
        """Return a reader, for what an old state must look up between its native states."""
        profile = profile or self.profile
        cloud = SaltHost(self.scope).connect("aws", profile)
        connection = {**self.connection, "profile": profile}
        return Reader(self.run, cloud, connection, batched and self.run.may_batch)

    def option(self, key: str | None) -> Any:
        return option(self.scope, key) if key else None

    def over_default(self, own: Mapping[str, Any] | None, key: str) -> dict[str, Any]:
        """Return ``own``, merged into what the config or pillar has under ``key``."""
        if not isinstance(default := self.option(key) or {}, Mapping):
            raise InputError(f"The config or pillar key {key!r} needs to hold a mapping.")
        return dict(dictupdate.update(plain(default), plain(own or {})))

    def pillar(self, path: str) -> Any:
        """Read the pillar directly, since ``pillar.get`` masks values on Salt 3008."""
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
        names = {**self.old.plain, **self.old.reshaped}
        empty = [names[old] for old in names if old in self.written and not self.old.given(old)]
        nulls = kind.arguments.model_fields.keys() & empty if part is None else set()
        nulls -= set(kind.not_narrowing if isinstance(kind, OldSelectors) else ())
        nested = {key for key, each in kind.fields.items() if any(models_in(each.annotation))}
        arguments = {key: _pruned(it) if key in nested else it for key, it in arguments.items()}
        given = {**dict.fromkeys(nulls), **self.connection, **arguments}
        # The old states have no `delete_data`, and have always deleted what they were told to.
        translation = Translation(may_lose_data=True, empty_selectors=self._empty_selectors(kind))
        result, error = states.perform(self.scope, kind, goal, self.run, name, given, translation)
        if error:
            self.error = error
            if error.remedy and (advice := _ADVICE.get(error.remedy.argument)):
                result["comment"] = without_planned_ids(f"{error.remedy.cause} {advice}")
        else:
            self.performed.append(Performed(kind, goal, name, arguments, part, result))
        return result

    def _empty_selectors(self, kind: Kind[Any, Any]) -> tuple[str, ...]:
        """Return the arguments that are written but empty, and that would narrow a delete."""
        old, written = self.old, self.written
        # An empty `profile` or `region` must not move a delete to the default one.
        stated = {"profile": old.profile or old.keyid, "region": old.region or old.profile}
        empty = [name for name, value in stated.items() if not value]
        for group in kind.narrowing if isinstance(kind, OldSelectors) else ():
            if all(written.get(name) in (None, "", {}) for name in group):
                empty += group
        return tuple(name for name in empty if name in written)

    def keep(self, result: StateReturn, part: str | None = None) -> StateReturn:
        """Add a native state's return to ours. ``part`` prefixes another resource's changes."""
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
        for key in ("warnings", "removed", "blockers", "claims", "loses", "left", "protected"):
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
        """Return a comment with the old name for each argument that it has in backticks."""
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
    try:
        run = run_of(scope)
    except CloudError as error:
        return failure(name, error)
    removing = bool(run.state and run.state.removes)
    attempt = functools.partial(_perform, scope, model)
    return states.with_attributes(scope, run, "aws", given, removing, attempt).report


@contextlib.contextmanager
def watched() -> Iterator[list[Job]]:
    """Yield a list that gains the job of each old state which runs meanwhile, for a migration."""
    token = _WATCHER.set(jobs := list[Job]())
    try:
        yield jobs
    finally:
        _WATCHER.reset(token)


def _perform(scope: Scope, model: type[OldState], given: Mapping[str, Any]) -> Outcome:
    name = given["name"]
    try:
        job = Job(scope, model.check(given))
    except CloudError as error:
        return Outcome(failure(name, error), error)
    if (watcher := _WATCHER.get()) is not None:
        watcher.append(job)
    problem = None
    try:
        job.old.perform(job)
    except PartFailed:
        pass
    except CloudError as error:
        problem = error
    finally:
        if job.run.state and job.run.state.previewed:
            # It was only asked what it would do, in a run that is real.
            memory_of(scope).forget_history()
    report = job.report(problem) | {"name": name}
    # The native states get blocks without their host bits, and so cannot warn of those.
    if warnings := [*report.get("warnings", ()), *cautions.warnings(given, None)]:
        report["warnings"] = list(dict.fromkeys(warnings))
    return Outcome(report, (problem or job.error) if report["result"] is False else None)
