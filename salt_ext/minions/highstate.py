"""``wait_for_highstate``: enrols a group's members, and follows each one's first highstate."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from salt_ext.aws.client import Account
from salt_ext.core import clock
from salt_ext.core.errors import CloudError
from salt_ext.core.resource import Resource
from salt_ext.core.wait import NotYet, within
from salt_ext.minions import machines
from salt_ext.minions.enrolment import Enrolment
from salt_ext.salt_io.master import Master

_POLL_EVERY = 2.0
_START_WITHIN = 20.0
"""A job that has neither returned nor been seen running for this long was lost."""


class Highstates:
    """One wait or roll. A pass is kept in the ledger, and a failure is tried again next time."""

    def __init__(self, aws: Account, master: Master) -> None:
        self._aws, self._master = aws, master
        self._enrolment = Enrolment(self._master)
        self._jobs: dict[str, list[str]] = {}
        self._busy_at: dict[str, float] = {}
        self._reasons: dict[str, str] = {}
        self._next_poll = 0.0

    def check(self) -> "Highstates":
        self._master.check_running()
        self._master.check_job_cache()
        return self

    def obstacles(self, members: Sequence[Resource]) -> dict[str, str]:
        """Why each member's highstate has not passed, by id. Starts nothing."""
        records = {each["id"]: self._enrolment.ledger.get(each["id"]) for each in members}
        return {
            key: self._reasons.get(key, "has not passed a highstate")
            for key, record in records.items()
            if not (record and record.highstate_passed)
        }

    def advance(self, group: Resource, among: Sequence[Resource]) -> None:
        """Enrol members and start highstates, once a poll. Raises if a highstate has failed."""
        waiting = list(self.obstacles(among))
        if not waiting or clock.now() < self._next_poll:
            return
        standings = self._enrolment.admit(machines.members(self._aws, group, waiting))
        for each in standings:
            if each.outcome in ("refused", "failed"):
                raise CloudError(f"The instance {each.id} {each.comment.rstrip('.')}.")
            self._reasons[each.id] = each.comment or "has an accepted key, and none on its console"
        ids = [it.id for it in standings if it.is_in and self._enrolment.ledger.get(it.id)]
        self._start([each for each in ids if not self._has_passed(each)])
        self._next_poll = clock.now() + _POLL_EVERY

    def _has_passed(self, minion_id: str) -> bool:
        for jid in self._jobs.get(minion_id, ()):
            returns = self._master.returns(jid)
            if minion_id not in returns or _met_another_run(returns[minion_id]):
                continue
            if failure := _failure(returns[minion_id]):
                raise CloudError(
                    f"The highstate of {minion_id} failed: {failure}. "
                    f"See `salt-run jobs.lookup_jid {jid}`."
                )
            self._enrolment.ledger.amend(minion_id, highstate_passed=True)
            return True
        return False

    def _start(self, ids: Sequence[str]) -> None:
        answers, idle = self._master.ask(ids, "saltutil.is_running", "state.*"), []
        for each in ids:
            self._reasons[each] = "runs its highstate" if each in answers else "does not answer"
            if each not in answers:
                continue
            self._enrolment.note_answer(each)
            if answers[each]:
                self._busy_at[each] = clock.now()
            elif each not in self._jobs or clock.now() - self._busy_at[each] > _START_WITHIN:
                idle.append(each)
        if idle and (jid := self._master.start(idle, "state.apply")):
            for each in idle:
                self._jobs.setdefault(each, []).append(jid)
                self._busy_at[each] = clock.now()

    def remove_keys(self, ended: Collection[str]) -> None:
        """Remove the keys of members that have left the group. A failure only warns."""

        def probe() -> None:
            self._enrolment.prune(self._aws)
            if left := [each for each in ended if self._enrolment.ledger.get(each)]:
                raise NotYet(", ".join(left))

        try:
            within(self._aws.window, "the old instances to show as terminated", probe)
        except CloudError as error:
            self._aws.warn(f"The keys of the old instances are left for later: {error}")


def _met_another_run(returned: Any) -> bool:
    return isinstance(returned, list) and "is running as PID" in str(returned[:1])


def _failure(returned: Any) -> str | None:
    """What failed in a highstate, without the states' comments, which may quote a secret."""
    if not isinstance(returned, Mapping) or not returned:
        return "its states did not render"
    failed = [
        ([*str(tag).split("_|-"), tag])[1]
        for tag, result in returned.items()
        if not isinstance(result, Mapping) or result.get("result") is not True
    ]
    if any(str(tag).startswith("no_|-states") for tag in returned):
        return "the top file has nothing for it"
    return f"{', '.join(failed[:5])}{' and more' * (len(failed) > 5)}" if failed else None
