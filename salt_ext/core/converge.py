"""Check, observe, plan, apply, and plan again: the one loop behind every state."""

import contextlib
from collections.abc import Callable, Mapping
from typing import Any, Generic, NamedTuple, TypeVar

from salt_ext.core import (
    cautions,
    claims,
    clock,
    creations,
    gate,
    leftovers,
    marking,
    planner,
    read_ahead,
    unset,
    usage,
)
from salt_ext.core.arguments import Arguments
from salt_ext.core.connection import Connection, Work
from salt_ext.core.errors import Blocked, CloudError, Exists, InputError, NotFound
from salt_ext.core.journal import Journal
from salt_ext.core.kind import Kind
from salt_ext.core.last_applied import UNSURE, Applying
from salt_ext.core.plan import (
    SELF,
    Changes,
    Plan,
    Step,
    action_of,
    merged,
    plain,
    use_of,
    without_planned_ids,
)
from salt_ext.core.reader import Reader
from salt_ext.core.record import Record, record_keys
from salt_ext.core.resource import Resource, as_list, digest
from salt_ext.core.run import Claim, NeedsWork, Run
from salt_ext.core.wait import NotYet, within

W = TypeVar("W", bound=Arguments)

StateReturn = dict[str, Any]

_NO_STACK_TO_MOVE_INTO = (
    "`adopt` names a stack, which moves the resource from that stack into this state's. "
    "Give `stack` too."
)
_DONE = {"create": "created", "update": "updated", "replace": "replaced", "delete": "deleted"}


class Outcome(NamedTuple):
    """A state's return and, if the state has failed, the error. Callers decide by the error."""

    report: StateReturn
    error: CloudError | None = None


class Translation(NamedTuple):
    """What the gate must know of a state whose author wrote it with other arguments."""

    may_lose_data: bool = False
    """The state has no argument ``delete_data`` by which to give its consent."""
    empty_selectors: tuple[str, ...] = ()
    """The author's arguments that are empty, and that would have narrowed a delete."""


def converge(
    run: Run,
    connect: Callable[[W], Connection],
    kind: Kind[Any, W],
    goal: str,
    name: Any,
    given: Mapping[str, Any],
    translation: Translation | None = None,
) -> Outcome:
    """Run a state. ``goal`` is its function, such as ``present``."""
    defaults = {key: it for key, it in run.options.defaults.items() if given.get(key) is None}
    try:
        wanted = kind.arguments.check({**given, **defaults, "name": name})
        cloud = connect(wanted)
    except CloudError as error:
        return Outcome(failure(name, error), error)
    wanted = (
        wanted.but(stack=cloud.profile.stack)
        if not wanted.stack and cloud.profile.stack
        else wanted
    )
    if cloud.profile.default_tags and goal != "absent":
        wanted = kind.with_default_tags(wanted, cloud.profile.default_tags)
    work = Work(marking.marks_for(kind, wanted, run), forked=bool(run.state and run.state.parallel))
    problem = None
    if isinstance(wanted.adopt, str):
        if not wanted.stack:
            refusal = InputError(_NO_STACK_TO_MOVE_INTO)
            return Outcome(failure(name, refusal), refusal)
        # Naming a stack gives no leave to take, or to delete, what belongs to none.
        work.adopt_from, wanted = wanted.adopt, wanted.but(adopt=False)
    state = _State(run, cloud, kind, goal, wanted, given, translation or Translation())
    with cloud.working(work), state.applying.active():
        try:
            report = {"name": name, **state.converge()}
        except CloudError as error:
            report = failure(name, error, merged(state.changes)) | state.aftermath()
            problem = error
    remarks = {"warnings": work.warnings, "left": list(work.left.values())}
    return Outcome(report | {key: items for key, items in remarks.items() if items}, problem)


def failure(name: Any, error: CloudError, changes: Changes | None = None) -> StateReturn:
    return {
        "name": name,
        "result": False,
        "changes": changes or {},
        "comment": without_planned_ids(str(error)),
        "resource": None,
        "action": None,
        **({"blockers": error.holders} if isinstance(error, Blocked) and error.holders else {}),
        **({"protected": [error.entry]} if isinstance(error, gate.Protected) else {}),
        **({"at_fault": list(error.at_fault)} if error.at_fault else {}),
    }


class _State(Generic[W]):
    def __init__(
        self,
        run: Run,
        cloud: Connection,
        kind: Kind[Any, W],
        goal: str,
        wanted: W,
        given: Mapping[str, Any],
        translation: Translation,
    ) -> None:
        self.run, self.cloud, self.kind, self.goal = run, cloud, kind, goal
        self.wanted, self.given, self._translation = wanted, given, translation
        self._losses: list[gate.Loss] = []
        self.what = f"{kind.noun} {wanted.name}"
        self.applying = Applying(cloud, wanted, kind.noun)
        self.applied: list[Step] = []
        self.changes: list[Changes] = []
        self._writes_before = len(self.cloud.writes)
        self._is_missing = False
        """The batch has shown that the resource does not exist."""

    @property
    def journal(self) -> Journal:
        """Opened on first use, since learning its folder may take a login, which can fail."""
        return self.cloud.journal(self.kind.name)

    def converge(self) -> StateReturn:
        if self.run.may_batch:
            read_ahead.cover(self.run, self.cloud)
            if self.run.rehearsing:
                if report := self._rehearsed():
                    return report
            elif plan := self._batched_plan():
                self.run.history.batch.note_served()
                return self._report(self._checked(plan), [])
            elif self.run.test and self._is_missing and (report := self._rehearsed()):
                return report
        if self.run.test:
            plan = self._checked(self._fresh_plan())
            return self._report(plan, plan.steps)
        if self.run.prechecking:
            # The lock needs this, and every fork would otherwise ask for itself.
            self.cloud.account()
            raise NeedsWork
        url = self.run.options.lock or self.cloud.profile.lock
        name = self.kind.selection(self.wanted).lock_name
        with (
            self.cloud.host.leased(self.cloud, url),
            self.cloud.lock(self.kind.name, name, self.what),
        ):
            plan = self._checked(self._fresh_plan())
            if not plan.steps:
                return self._report(plan, [])
            if stack := self.wanted.stack:
                usage.note(self.cloud.cache, self.kind.name.partition("_")[0], stack)
            try:
                self._apply_afresh(plan)
                verified = self._verify()
                verified.leftovers = plan.leftovers
                return self._report(verified, self.applied)
            finally:
                self.run.history.batch.drop()
                self._remember(plan)

    def aftermath(self) -> StateReturn:
        """More keys for the return of a state that has failed midway."""
        done = {each for step in self.applied for each in step.removed}
        more = gate.summary([each for each in self._losses if each.key in done])
        if len(self.cloud.writes) > self._writes_before:
            with contextlib.suppress(CloudError):
                if describe := self._last_plan.after_failure:
                    more |= plain(describe(self._reader()))
        return more

    def _reader(self, batched: bool = False) -> Reader:
        self._last_reader = Reader(self.run, self.cloud, self.wanted.connection(), batched)
        return self._last_reader

    def _plan(self, reader: Reader) -> Plan:
        plan = self._last_plan = planner.plan(self.kind, self.goal, reader, self.wanted)
        gate.spare_duplicates(reader, plan, self._consent)
        return plan

    @property
    def _consent(self) -> gate.Consent:
        wanted = self.wanted
        return gate.Consent(
            named=self.goal == "absent" and not self.run.options.destroying,
            stack=wanted.stack,
            adopt=bool(wanted.adopt),
            protect=wanted.protect,
            delete_data=wanted.delete_data or self._translation.may_lose_data,
        )

    def _gated(self, plan: Plan) -> Plan:
        """Return the plan once it has passed the gate. No other plan is ever applied."""
        gate.check_selectors(self.kind.selectors, self.given, plan)
        empty = self._translation.empty_selectors
        gate.check_selectors(empty, dict.fromkeys(empty), plan)
        for step in plan.steps:
            self.applying.check_replace(step)
        self._losses += gate.check_plan(self._last_reader, plan, self._consent)
        return plan

    def _claim(self, plan: Plan) -> Claim | None:
        if self.goal == "absent":
            return None
        made = [it for step in plan.steps for kind, it in step.makes if kind == self.kind.name]
        ids = [each["id"] for each in (*self._last_reader.subjects, *made)]
        place = self._last_reader.key(self.kind.name)
        return claims.claim_of(self.run, place, self.wanted, plan, ids)

    def _checked(self, plan: Plan) -> Plan:
        if plan.failure and not any(step.changes for step in plan.steps):
            raise CloudError(plan.failure)
        self._gated(plan)
        unset.check_create(self.kind, self._last_reader, self.wanted, plan)
        if claim := self._claim(plan):
            claims.check(self.run, self.what, claim, plan)
        if plan.steps:
            self.cloud.check_write()
        return plan

    def _batched_plan(self) -> Plan | None:
        try:
            with self.run.history.batch.replies.shared(trailing=True):
                plan = self._plan(self._reader(batched=True))
        except CloudError:
            # The fault may be another state's. If it is ours, the fresh read meets it again.
            return None
        creates = any(step.action == "create" for step in plan.steps)
        self._is_missing = creates and not self._last_reader.subjects
        return None if plan.steps or plan.failure or self._staleness(plan) else plan

    def _rehearsed(self) -> StateReturn | None:
        """Rehearse on what was read ahead. A refusal is final, so it must rest on a fresh read."""
        with contextlib.suppress(CloudError), self.run.history.batch.replies.shared():
            plan = self._plan(self._reader())
            if not self._staleness(plan):
                return self._report(self._checked(plan), plan.steps)
        return None

    def _fresh_plan(self) -> Plan:
        plans = [self._plan(self._reader())]

        def probe() -> None:
            plans.append(self._plan(self._reader()))
            if self._staleness(plans[-1]):
                raise NotYet("as before the last run's change")

        if seconds := self._staleness(plans[0]):
            within(seconds, f"{self.what} to show a recent change", probe)
        return plans[-1]

    def _fingerprint(self) -> str:
        # Secret fields are left out of a model's repr.
        return digest(self.goal, repr(self.wanted))

    def _remember(self, plan: Plan) -> None:
        if functions := [step.function for step in self.applied if step.changes]:
            before = [_view(plan.resource)] if plan.resource else []
            marks = {"wanted": [self._fingerprint()], "steps": functions, "before": before}
            self.journal.remember(self.wanted.name, marks)

    def _staleness(self, plan: Plan) -> float:
        """For how long to read again, if this plan rests on a view from before our last write."""
        if not (note := self.journal.recall(self.wanted.name)):
            return 0.0
        age, marks = note
        if self._fingerprint() in marks.get("wanted", ()):
            stale = any(step.function in marks.get("steps", ()) for step in plan.steps)
        else:
            stale = _view(plan.resource) in marks.get("before", ())
        return self.cloud.stale_for(age) if stale else 0.0

    def _apply_afresh(self, plan: Plan) -> None:
        try:
            self._apply(plan.steps)
        except Exists:
            # Somebody else has just made it. Adopt it, as a run a moment later would.
            failed = plan.steps[len(self.applied)]

            def probe() -> Plan:
                again = self._plan(self._reader())
                if any(step.function == failed.function for step in again.steps):
                    raise NotYet("not visible")
                return again

            if not (again := within(min(self.cloud.window, 2), self.what, probe)):
                raise
            self._apply(self._gated(again).steps)

    def _apply(self, steps: list[Step]) -> None:
        new: Any = None
        for step in steps:
            arguments = {**_with_self(plain(step.arguments), new), **self.wanted.connection()}
            writes, work = len(self.cloud.writes), self.cloud.work
            marks, work.marks = work.marks, {**work.marks, **step.marks}
            work.passed_gate = True
            try:
                self.cloud.check_write()
                if step.action == "create":
                    new = self._create(step, arguments)
                else:
                    self._change(step, arguments)
            except CloudError as error:
                if error.changes is not None:
                    self.changes.append(error.changes)
                elif len(self.cloud.writes) > writes:
                    self.changes.append(step.changes)
                raise
            finally:
                work.marks, work.passed_gate = marks, False
            self.applied.append(step)
            self.changes.append(step.changes)

    def _create(self, step: Step, arguments: Mapping[str, Any]) -> str | list[str]:
        """Apply a create, with its values in the new resource's record. Return the id or ids."""
        kind, cloud = self.kind, self.cloud
        record = self.applying.for_create(step, Record.in_marks(cloud.work.marks), kind.fixed)
        cloud.work.marks |= record.as_marks()
        intent = creations.unmarked_create(cloud, kind.name, self.wanted.name)
        with intent if kind.marks_follow_create else contextlib.nullcontext():
            made = self.run.call(step.function, arguments)
        for each in as_list(made):
            marking.complete_record(kind, cloud, each)
        ids = [each["id"] for each in as_list(made)]
        self.applying.after(step, ids)
        return ids if isinstance(made, list) else ids[0]

    def _change(self, step: Step, arguments: Mapping[str, Any]) -> None:
        """Apply any step but a create, and note what it sends for the record."""
        kind, cloud, subject = self.kind, self.cloud, arguments.get("name")
        ids = [subject] if step.action == "update" and isinstance(subject, str) else []
        for each in ids:
            sealed = self.applying.before_update(step, each)
            found = cloud.work.reads.get((kind.name, each))
            if found and (doubted := Record.of(found).sealed.keys() & sealed):
                # A run that died after sending would otherwise leave the digest of the old value.
                marking.amend_record(kind, cloud, found, sealed=dict.fromkeys(doubted, UNSURE))
        self.run.call(step.function, arguments)
        self.applying.after(step, ids)
        if step.action == "delete" and kind.marks_follow_create:
            creations.settle(cloud, kind.name, self.wanted.name)

    def _verify(self) -> Plan:
        """Plan again until the cloud shows all of it. Anything left over is a failure."""
        left: list[str] = []
        began = clock.now()

        def probe() -> Plan:
            earlier, reader = self._last_reader, self._reader()
            if not left:
                reader.inherit(earlier, but=self.kind.name)
                if (found := self._seen_by_last_step()) is not None:
                    reader.take_as_read(self.kind.name, self.wanted.name, found)
            try:
                plan = self._plan(reader)
            except (Blocked, InputError, NotFound) as error:
                left.append(str(error))
                raise NotYet(error) from None
            if not plan.steps and plan.failure:
                left.append(plan.failure)
                raise NotYet(plan.failure)
            if not plan.steps:
                return plan
            if all(step.action == "record" for step in plan.steps) and not plan.failure:
                # That step itself waits until the record shows, and nothing else is left.
                self._apply(self._gated(plan).steps)
                return plan
            quiet = all(step.action == "tidy" or not step.changes for step in plan.steps)
            if quiet or (self._completes(plan) and not self.cloud.stale_for(clock.now() - began)):
                self._apply(self._gated(plan).steps)
            left.append(", ".join(merged(step.changes for step in plan.steps)) or "its state")
            raise NotYet(f"differs in {left[-1]}")

        if plan := within(self.cloud.window, f"{self.what} to show its changes", probe):
            return plan
        for resource_id, values in self.applying.not_taken.items():
            # So that no later run replaces the resource, only to send the same values again.
            if values and (found := self.cloud.work.reads.get((self.kind.name, resource_id))):
                marking.amend_record(self.kind, self.cloud, found, created_with=values)
        if self._last_plan.failure:
            raise CloudError(f"The changes were accepted. {self._last_plan.failure}")
        raise CloudError(
            f"The changes to {self.what} were accepted, but after {self.cloud.window:g} s it still "
            f"differs in: {left[-1].rstrip('.')}. Something else may be changing it; if the cloud "
            "is only slow, raise `consistency_window`."
        )

    def _seen_by_last_step(self) -> list[Resource] | None:
        """
        Return what had the state's name when the last step saw its write, or None to read again.

        Where names are not unique, only a look-up of the name would show a duplicate.
        """
        kind, cloud, name = self.kind, self.cloud, self.wanted.name
        if not kind.unique_name or self.goal not in ("present", "absent"):
            return None
        if self.goal == "absent":
            found = self._last_plan.resource
            is_only_one = found and found.get("name") == name and not kind.scope_arguments
            return [] if found and is_only_one and kind.was_seen_gone(cloud, found) else None
        ids = (resource_id for each, resource_id in cloud.work.reads if each == kind.name)
        reads = filter(None, (kind.current_read(cloud, each) for each in ids))
        named = [each for each in reads if each.get("name") == name and kind.alive(each)]
        return named if len(named) == 1 else None

    def _completes(self, plan: Plan) -> bool:
        """Whether the plan only gives a new resource what its create asked for and did not get."""
        return any(step.action == "create" for step in self.applied) and all(
            step.action == "update"
            and not (step.cuts or step.removes)
            and step.function not in {each.function for each in self.applied}
            for step in plan.steps
        )

    def _report(self, plan: Plan, steps: list[Step]) -> StateReturn:
        changes, action = merged(step.changes for step in steps), action_of(steps)
        pending = self.run.test and bool(changes)
        if action:
            outcome = f"{'would be' if pending else 'was'} {_DONE[action]}"
        else:
            outcome = plan.outcome or ("is as declared" if plan.resource else "is absent")
        notes = [*(step.note for step in steps if step.note), *plan.notes]
        notes += self._last_reader.forecasts
        notes += [plan.failure] if plan.failure else []
        notes += leftovers.describe(plan.leftovers, self.run.options.prune)
        report = {
            "result": None if pending else True,
            "changes": changes,
            "comment": " ".join([f"{self.what[0].upper()}{self.what[1:]} {outcome}.", *notes]),
            "resource": plain(plan.resource),
            "action": action,
            **plain(plan.extra),
        }
        for warning in cautions.warnings(self.given, plan.resource):
            self.cloud.warn(warning)
        if (claim := self._claim(plan)) and not (self.run.state and self.run.state.previewed):
            self.run.history.claim(claim)
            if self.cloud.work.forked:
                report["claims"] = [claims.portable(claim)]
        report |= gate.summary(self._losses)
        if plan.leftovers:
            report["leftovers"] = plain(plan.leftovers, labels=True)
        if forced_by := [name for step in steps for name in step.forced_by]:
            report["forced_by"] = list(dict.fromkeys(forced_by))
        if pending:
            report["planned"] = self._planned(steps)
            # For a saved plan. Arguments may hold secrets, so they stay out of the return.
            calls = [(step.function, plain(step.arguments)) for step in steps if step.changes]
            self.run.planned_calls.append(digest(calls))
        return report

    def _planned(self, steps: list[Step]) -> dict[str, Any]:
        """What later states of this dry run count as done. They read it from ``__running__``."""
        reader = self._reader()
        return {
            "made": [
                [reader.key(kind), {"marks": self.cloud.work.marks, **planned}]
                for step in steps
                for kind, planned in step.makes
            ],
            "gone": [
                f"{reader.key(kind)} {gone}"
                for step in steps
                for kind, gone in (
                    *step.removed,
                    *((kind, use_of(step.arguments["name"], it)) for kind, it in step.releases),
                )
            ],
        }


def _view(found: Resource | None) -> str:
    """Return a digest of a read. The record is left out, since nothing waits for it to show."""
    marks = (found or {}).get("marks") or {}
    others = {key: value for key, value in marks.items() if key not in record_keys(marks)}
    return digest({**found, "marks": others} if found and marks else found)


def _with_self(value: Any, new: Any) -> Any:
    if isinstance(value, dict):
        return {key: _with_self(item, new) for key, item in value.items()}
    if isinstance(value, list):
        return [_with_self(item, new) for item in value]
    return new if value == SELF else value
