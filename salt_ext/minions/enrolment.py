"""Which keys the master accepts and removes. A key's own word counts for nothing."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Literal

from salt_ext.aws.client import Account
from salt_ext.aws.ec2.launch import minion_keys
from salt_ext.core import clock
from salt_ext.core.errors import CloudError
from salt_ext.core.resource import Resource
from salt_ext.minions import machines
from salt_ext.minions.ledger import Ledger, Record
from salt_ext.minions.machines import Console, Machine

if TYPE_CHECKING:
    from salt_ext.salt_io.master import Master

Outcome = Literal["accepted", "unchanged", "removed", "waiting", "silent", "refused", "failed"]

EVENT = "salt_ext/infra/minion/{id}/{what}"
_UNPROVEN = "is not enrolled, because {}; if it is yours, apply its state with `adopt: True`"
_MISSING_FOR = 300.0
"""EC2 lists a terminated instance only briefly, but it can also miss a live one for a moment."""
_CONSOLE_EVERY = 15.0
"""The console of a machine that is still booting is read no more often than this."""
_LATE = (
    ". It is not a Nitro instance, so its console can be 20 minutes late: run `infra.enroll` again "
    "or raise the timeout"
)


@dataclass(frozen=True)
class Standing:
    id: str
    name: str | None
    outcome: Outcome
    comment: str = ""

    @property
    def is_in(self) -> bool:
        return self.outcome in ("accepted", "unchanged")


class Enrolment:
    """With ``test`` it only says what it would do."""

    def __init__(self, master: "Master", test: bool = False) -> None:
        self.master, self.ledger, self._test = master, Ledger(master.opts), test
        self._refusals: set[Standing] = set()
        self._consoles: dict[str, tuple[float, Console]] = {}

    def admit(self, declared: Sequence[Machine]) -> list[Standing]:
        """Leaves out those that are down, and those with neither a bootstrap nor a key."""
        held = self.master.keys([each.id for each in declared])
        standings = []
        for machine in declared:
            offered = _parsed(held.get(machine.id, {}))
            if machine.is_up and (machine.expected or offered):
                try:
                    standings.append(self._judge(machine, offered))
                except CloudError as error:
                    standings.append(_standing(machine, "failed", f"cannot be checked: {error}"))
        return standings

    def _judge(self, machine: Machine, offered: dict[str, set[str | None]]) -> Standing:
        owner = "its group" if machine.group else "it"
        if machine.is_unclaimed:
            return self._refuse(machine, _UNPROVEN.format(f"{owner} belongs to no stack"))
        if not machine.is_ours:
            return self._refuse(machine, _UNPROVEN.format(f"salt-ext did not make {owner}"))
        record = self.ledger.get(machine.id)
        if record and record.key in offered.get("accepted", ()):
            self._refresh(machine.aws, record, machine.pillar)
            return _standing(machine, "unchanged")
        # Only now, so that a minion which an earlier release has enrolled stays enrolled.
        if not (machine.is_proven or self._has_enrolled_member(machine.group)):
            return self._refuse(machine, _UNPROVEN.format(f"our tags on {owner} may be a copy"))
        if "rejected" in offered:
            return self._refuse(machine, "has a rejected key; delete that to let it ask again")
        if not offered:
            return self._not_asking(machine)
        console = machines.console(machine)
        published = console.keys
        key = next(iter(published)) if len(published) == 1 else None
        if "accepted" in offered:
            if not self._test:
                self._note_foreign(machine, key if key in offered["accepted"] else None)
            if published and published.isdisjoint(offered["accepted"]):
                why = "has published another key than the accepted one, which is left as it is"
                return self._refuse(machine, why)
            return _standing(machine, "unchanged")
        if len(published) > 1:
            return self._refuse(machine, "has published several keys; check it, and use salt-key")
        if not key:
            return _held_up(machine, console, "has published no key on its console")
        # Salt denies the machine's own key if an impostor asked first.
        if key not in offered.get("pending", set()) | offered.get("denied", set()):
            why = "has not asked with the key that it published, and another key has claimed its id"
            return self._refuse(machine, why, "waiting")
        return _standing(machine, "accepted") if self._test else self._accept(machine, key)

    def _has_enrolled_member(self, group: Resource | None) -> bool:
        """Return whether it is the same group that we enrolled before, though it has no record."""
        if not group:
            return False
        records = (self.ledger.get(each["id"]) for each in group["instances"])
        return any(each and each.pillar["group"] == group["name"] for each in records)

    def _not_asking(self, machine: Machine) -> Standing:
        """Return what the console says of a machine that has not asked the master."""
        read_at, console = self._consoles.get(machine.id, (0.0, None))
        if not console or clock.now() - read_at >= _CONSOLE_EVERY:
            console = machines.console(machine)
            fresh = clock.now() - _CONSOLE_EVERY
            self._consoles = {key: it for key, it in self._consoles.items() if it[0] > fresh}
            self._consoles[machine.id] = clock.now(), console
        why = "has not asked the master; check `minion.master`, ports 4505-4506 and its console"
        return _held_up(machine, console, why)

    def _accept(self, machine: Machine, key: str) -> Standing:
        def now() -> dict[str, set[str | None]]:
            return _parsed(self.master.keys([machine.id]).get(machine.id, {}))

        with self.ledger.locked():
            before = now()
            if settled := before.keys() & {"accepted", "rejected"}:
                return _standing(machine, "waiting", f"has just had a key {min(settled)}")
            # First, so that its first pillar is right and a killed run leaves no key unrecorded.
            self.ledger.put(_record(machine, key, ours=True))
            if before.get("pending") != {key}:
                self.master.make_pending(machine.id, key)
            # Salt accepts whichever key is pending by then, so it is read back.
            self.master.accept(machine.id)
            if (accepted := now().get("accepted")) != {key}:
                self.master.delete("accepted", [machine.id] if accepted else [])
                self.ledger.drop(machine.id)
                return _standing(machine, "waiting", "had its pending key changed meanwhile")
            if before.get("denied") == {key}:
                self.master.delete("denied", [machine.id])
        if before.get("pending", {key}) != {key}:
            self._refuse(machine, "had its id claimed with another key, which was dropped")
        self._fire("accepted", machine.pillar)
        return _standing(machine, "accepted")

    def _refresh(self, aws: Account, record: Record, pillar: dict[str, Any]) -> None:
        seen: dict[str, Any] = {"pillar": pillar, "place": machines.place(aws)}
        seen["missing_since"] = None
        changed = not self._test and replace(record, **seen) != record
        if changed and self.ledger.amend(record.id, **seen) and record.pillar != pillar:
            self.master.start([record.id], "saltutil.refresh_pillar")

    def _note_foreign(self, machine: Machine, key: str | None) -> None:
        """Somebody else has accepted a key. It gets the pillar only if it is the published one."""
        with self.ledger.locked():
            if not key:
                self.ledger.drop(machine.id)
            # Unless that was another run of ours, a moment ago.
            elif not (record := self.ledger.get(machine.id)) or record.key != key:
                self.ledger.put(_record(machine, key, ours=False))

    def _refuse(self, machine: Machine, why: str, outcome: Outcome = "refused") -> Standing:
        standing = _standing(machine, outcome, why)
        if standing not in self._refusals:
            self._refusals.add(standing)
            self._fire("refused", machine.pillar | {"reason": why})
        return standing

    def greet(self, ids: Collection[str]) -> set[str]:
        """Ping the minions, and return those that answer."""
        answering = set(self.master.ask(ids, "test.ping"))
        for each in answering:
            self.note_answer(each)
        return answering

    def note_answer(self, minion_id: str) -> None:
        record = self.ledger.get(minion_id)
        if record and not record.answered and self.ledger.amend(minion_id, answered=True):
            self._fire("ready", record.pillar)

    def prune(self, aws: Account, up: Collection[str] = ()) -> list[Standing]:
        """Follow this account's and region's other machines, and remove our keys of ended ones."""
        records = [each for each in self.ledger.all() if each.id not in up]
        here = records and machines.place(aws)
        if not (records := [each for each in records if each.place == here]):
            return []
        known, gone, standings = machines.known(aws, [each.id for each in records]), [], []
        for record in records:
            instance = known.get(record.id)
            if self._is_gone(record, instance):
                gone.append(record)
            elif instance and instance["state"] == "shutting-down":
                # Its minion would ask again, and leave a pending key.
                why = "is shutting down, and keeps its key until it has ended"
                standings += [
                    Standing(record.id, record.pillar["name"], "waiting", why)
                ] * record.ours
            elif instance:
                # The tag that was taken from it may be the one by which the files selected it.
                self._refresh(aws, record, record.pillar | {"tags": instance["tags"]})
        for each in self._still_ours(gone) if self._test or not gone else self._remove(gone):
            self._fire("removed", each.pillar)
            standings.append(Standing(each.id, each.pillar["name"], "removed"))
        return standings

    def _is_gone(self, record: Record, instance: Resource | None) -> bool:
        if instance:
            return bool(instance["state"] == "terminated")
        if record.missing_since is None and not self._test:
            self.ledger.amend(record.id, missing_since=clock.now())
        return clock.now() - (record.missing_since or clock.now()) >= _MISSING_FOR

    def _still_ours(self, records: Sequence[Record]) -> list[Record]:
        held = self.master.keys([each.id for each in records if each.ours])
        return [it for it in records if it.key in _parsed(held.get(it.id, {})).get("accepted", ())]

    def _remove(self, gone: Sequence[Record]) -> list[Record]:
        with self.ledger.locked():
            ours = self._still_ours(gone)
            # At once: each delete makes every minion authenticate again.
            self.master.delete("accepted", [each.id for each in ours])
            if left := self._still_ours(ours):
                raise CloudError(f"Salt did not delete the key of {left[0].id}. See its log.")
            for each in gone:
                self.ledger.drop(each.id)
        return ours

    def _fire(self, what: str, data: dict[str, Any]) -> None:
        if not self._test:
            self.master.fire(EVENT.format(id=data["id"], what=what), data)


def _parsed(held: dict[str, list[str]]) -> dict[str, set[str | None]]:
    return {status: set(map(minion_keys.normal, texts)) for status, texts in held.items()}


def _standing(machine: Machine, outcome: Outcome, comment: str = "") -> Standing:
    return Standing(machine.id, machine.pillar["name"], outcome, comment)


def _held_up(machine: Machine, console: Console, otherwise: str) -> Standing:
    """Return the standing of a machine that is not ready, in its bootstrap's words if any."""
    if console.has_failed:
        advice = "See its /var/log/cloud-init-output.log; a reboot tries again"
        return _standing(machine, "failed", f"has {console.status}. {advice}")
    why = f"is {console.status}" if console.status else otherwise
    return _standing(machine, "waiting", why + _LATE * (console.is_late and not console.keys))


def _record(machine: Machine, key: str, ours: bool) -> Record:
    return Record(machine.id, key, ours, machines.place(machine.aws), machine.pillar)
