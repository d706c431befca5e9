"""``infra.enroll``, and the sweep over the declared machines that it shares with the engine."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from salt_ext.core import clock, interrupt
from salt_ext.core.errors import CloudError
from salt_ext.core.wait import NotYet, within
from salt_ext.minions.declared import Declared
from salt_ext.minions.enrolment import Enrolment, Standing
from salt_ext.salt_io.master import Master
from salt_ext.stack import report
from salt_ext.stack.report import Report
from salt_ext.stack.request import Apply, Enroll, Request

_PAUSE = 2.0
_DRY = {"accepted": "to accept", "removed": "to remove"}


@dataclass
class Sweep:
    standings: list[Standing] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)


def sweep(enrolment: Enrolment, declared: Declared) -> Sweep:
    done = Sweep()
    alive = declared.machines(done.errors)
    up = {each.id for each in alive if each.is_up and not each.is_unclaimed}
    for aws in declared.accounts:
        try:
            done.standings += enrolment.prune(aws, up)
        except CloudError as error:
            done.errors.append(f"No key was removed: {error}")
    done.standings += enrolment.admit(alive)
    return done


def enroll(opts: Mapping[str, Any], request: Enroll) -> Report:
    test, master = request.test or bool(opts.get("test")), Master(opts)
    enrolment = Enrolment(master, test)
    if not test:
        master.check_running()
    with request.engine(opts, test=True) as engine, interrupt.caught():
        declared = Declared(engine, request.files, request.target)
        if test:
            return _report(sweep(enrolment, declared), test)
        return _report(_until_answered(enrolment, declared, request.timeout), test)


def _until_answered(enrolment: Enrolment, declared: Declared, timeout: float) -> Sweep:
    last, answering = Sweep(), set[str]()
    changed: dict[str, Standing] = {}

    def probe() -> None:
        nonlocal last
        last = sweep(enrolment, declared)
        changed.update({it.id: it for it in last.standings if it.outcome in _DRY})
        asked = [it.id for it in last.standings if it.is_in and it.id not in answering]
        answering.update(enrolment.greet(asked))
        waiting = [it.id for it in last.standings if it.outcome == "waiting"]
        if waiting := waiting + [each for each in asked if each not in answering]:
            clock.sleep(min(_PAUSE, timeout))
            raise NotYet(", ".join(waiting[:5]))

    try:
        within(timeout, "the minions to answer", probe)
    except CloudError as error:
        last.errors.append(str(error))
    standings = dict(changed)
    for each in last.standings:
        if each.is_in and each.id not in answering:
            why = "has an accepted key, and does not answer"
            standings[each.id] = replace(each, outcome="silent", comment=why)
        elif not each.is_in or each.id not in changed:
            standings[each.id] = each
    return Sweep(list(standings.values()), last.errors)


def _report(done: Sweep, test: bool) -> Report:
    standings = sorted(set(done.standings), key=lambda it: (it.name or "", it.id))
    fine = ("accepted", "unchanged", "removed", *["waiting"] * test)
    failed = done.errors or any(each.outcome not in fine for each in standings)
    errors = {"error": "\n".join(done.errors)} if done.errors else {}
    return report.finished(
        report.FAILED if failed else 0,
        minions=[asdict(each) for each in standings],
        summary=_summary(standings, test),
        test=test,
        **errors,
    )


def _summary(standings: Sequence[Standing], test: bool) -> str:
    counts = Counter(each.outcome for each in standings)
    parts = [f"{n} {_DRY.get(key, key) if test else key}" for key, n in sorted(counts.items())]
    return f"Minions: {', '.join(parts)}." if parts else "No running machine has `minion`."


def apply(opts: Mapping[str, Any], request: Apply, run: Callable[[], Report]) -> Report:
    """Enrols even after a failed state, since the machines that were made are there."""
    Master(opts).check_running()
    applied = run()
    if applied["summary"].startswith("Interrupted"):
        return applied
    shared = request.given(*Request.model_fields, "target")
    try:
        enrolled = enroll(opts, Enroll.check({**shared, "timeout": request.enroll_timeout}))
    except CloudError as error:
        enrolled = report.finished(report.FAILED, error=str(error), minions=[], summary="")
    both = {"minions": enrolled["minions"]}
    for key, gap in (("summary", " "), ("error", "\n")):
        if texts := [each[key] for each in (applied, enrolled) if each.get(key)]:
            both[key] = gap.join(texts)
    return applied | report.finished(applied["retcode"] or enrolled["retcode"], **both)
