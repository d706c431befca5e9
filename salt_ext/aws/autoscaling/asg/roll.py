"""
The rolling replace: grow by a batch, wait until it serves, end as many old machines.

The sizes to go back to are in a tag on the group, written before the first change and removed
after the last. Every decision comes from a fresh read, so a later run goes on from any point.
"""

import logging
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from itertools import islice
from typing import Any

from salt_ext.aws.autoscaling import api
from salt_ext.aws.autoscaling.asg import members, refresh, serving, sizes, view
from salt_ext.aws.autoscaling.asg.highstates import Highstates
from salt_ext.aws.autoscaling.asg.launches import Launches
from salt_ext.aws.autoscaling.asg.serving import SERVING
from salt_ext.aws.client import Account
from salt_ext.core import clock
from salt_ext.core.errors import CloudError, InputError, WaitTimeout
from salt_ext.core.resource import Resource
from salt_ext.core.wait import NotYet

log = logging.getLogger(__name__)


def replace(
    aws: Account,
    group: Resource,
    ids: Collection[str],
    outdated: bool,
    batch_size: int,
    strategy: str,
    highstates: Highstates | None,
) -> list[str]:
    """Replace the members among ``ids``, and perhaps the outdated. Return the old ids."""
    check_possible(group)
    if strategy == "rolling":
        return sorted(Roll(aws, group, ids, outdated, highstates).run(batch_size))
    if group["roll"]:
        Roll(aws, group, outdated=True).abandon()
    return refresh.run(aws, group, batch_size, outdated)


def check_possible(group: Resource) -> None:
    stopped = members.cannot_grow(group) + ["Terminate"] * (
        "Terminate" in group["suspended_processes"]
    )
    if stopped:
        raise InputError(
            f"The instances of {group['name']} cannot be replaced while {' and '.join(stopped)} is "
            "suspended. Take it out of `suspended_processes`."
        )


class Roll:
    def __init__(
        self,
        aws: Account,
        group: Resource,
        ids: Collection[str] = (),
        outdated: bool = False,
        highstates: Highstates | None = None,
    ) -> None:
        self._aws, self._group, self._name = aws, group, group["name"]
        self._ids, self._outdated, self._highstates = set(ids), outdated, highstates
        self._weight = members.heaviest(group)
        self._record: dict[str, int] = {}
        self._launches = Launches(aws)
        self._ended: set[str] = set()
        self.replaced: list[str] = []

    def run(self, batch_size: int) -> list[str]:
        """Replace the machines, and return their ids."""
        self._launches = Launches.from_now(self._aws, self._group)
        self._begin(batch_size)
        try:
            number = 1
            while self._batch(number, batch_size):
                number += 1
        except CloudError as error:
            raise self._stopped(error) from None
        self._restore()
        return self.replaced

    def abandon(self) -> None:
        """End a roll that another run began."""
        self._begin(0)
        self._restore()

    def _begin(self, batch_size: int) -> None:
        earlier = self._group["roll"]
        surge = max(batch_size * self._weight, earlier["surge"] if earlier else 0)
        view.ENDED_ROLLS.note(self._aws, self._group, ())
        self._write(sizes.resting(self._group) | {"surge": surge})
        # The first read may have been from before an update. One that has the tag is not.
        found = self._wait("to show its record", self._with_record)
        if earlier:
            log.warning("Taking over the interrupted roll of %s", self._name)
        else:
            self._write({name: found[name] for name in sizes.SIZES} | {"surge": surge})
        # Only now: a template that changes meanwhile must not make the roll chase its own machines.
        if self._outdated:
            self._ids.update(members.outdated(found, members.source_of(self._aws, found)))

    def _write(self, record: dict[str, int]) -> None:
        if record != self._record:
            text = " ".join(f"{key}={value}" for key, value in record.items())
            view.kind().write_tags(self._aws, [self._group], {view.ROLL_TAG: text}, ())
            self._record = record

    def _wait(self, goal: str, probe: Callable[[], Resource]) -> Resource:
        return self._aws.wait(f"Auto Scaling group {self._name} {goal}", probe, members.TIMEOUT)

    def _with_record(self) -> Resource:
        found = view.read(self._aws, self._group)
        if found["roll"] != self._record:
            raise NotYet(f"its tag {view.ROLL_TAG} is not as this run wrote it")
        return found

    def _read_group(self) -> Resource:
        """The group, without the members that a stale read still shows in service."""
        found = self._with_record()
        if (record := self._record | sizes.resting(found)) != self._record:
            self._write(record)
            raise NotYet("its sizes have changed")
        return found | {
            "instances": [it for it in found["instances"] if it["id"] not in self._ended]
        }

    def _old(self, found: Resource) -> list[Resource]:
        return [each for each in members.active(found) if each["id"] in self._ids]

    def _resize(self, desired: int) -> None:
        most = max(self._record["max_size"], desired)
        api.on_group(
            self._aws,
            "update_auto_scaling_group",
            self._group,
            MaxSize=most,
            DesiredCapacity=desired,
        )

    def _batch(self, number: int, size: int) -> bool:
        going: list[str] = []

        def probe() -> Resource:
            found = self._read_group()
            if not (old := self._old(found)):
                return found
            count = min(size, len(old))
            raised = self._record["desired_capacity"] + count * self._weight
            if found["desired_capacity"] < raised:
                self._resize(raised)
                raise NotYet("growing")
            self._launches.check(found)
            # Old machines that do not serve go first, so the others need not be asked to.
            new = [it for it in members.active(found) if it not in old]
            verdicts = serving.expect(
                self._aws, found, new, raised - members.units(old), self._highstates
            )
            if self._highstates:
                # An old member may have served for years without a highstate that we saw.
                verdicts = serving.verdicts(self._aws, found)
            ranked = _ranked(found, old, lambda key: verdicts[key] == SERVING)
            going.extend(each["id"] for each in islice(ranked, count))
            log.warning(
                "Roll of %s, batch %d: the new instances serve; ending %s, with %d more to replace",
                *(self._name, number, ", ".join(going), len(old) - count),
            )
            return found

        try:
            self._wait(f"to serve with batch {number}", probe)
        except WaitTimeout as error:
            raise CloudError(f"The new instances did not get healthy in time. {error}") from None
        for instance_id in going:
            self._end(instance_id)
            self.replaced.append(instance_id)
        members.wait_until_left(self._aws, self._group, going)
        return bool(going)

    def _end(self, instance_id: str) -> None:
        members.terminate(self._aws, self._group, instance_id)
        self._ended.add(instance_id)

    def _restore(self) -> None:
        """Put the sizes back. We pick the surplus, since AWS would end machines that serve."""
        patience = clock.now() + min(self._aws.window, self._aws.timeout or self._aws.window) / 2
        surplus: list[str] = []

        def probe() -> Resource:
            found, desired = self._read_group(), self._record["desired_capacity"]
            extra = found["desired_capacity"] - desired
            spare = min(extra, members.units(members.active(found)) - desired)
            if spare > 0 and (ended := self._end_surplus(found, spare)):
                surplus.extend(ended)
                raise NotYet("shrinking")
            # A launch that is on its way would make AWS pick.
            launching = extra > 0 and spare <= 0 and clock.now() < patience
            if launching and not self._launches.failure(found):
                raise NotYet("launching")
            if extra or found["max_size"] != self._record["max_size"]:
                self._resize(desired)
            return found

        last = self._wait("to shrink back", probe)
        view.kind().write_tags(self._aws, [self._group], {}, [view.ROLL_TAG])
        view.kind().until(self._aws, self._group, "lose its record", lambda it: not it["roll"])
        view.ENDED_ROLLS.note(self._aws, self._group, ["rolling"])
        # An interrupted run may have left some draining.
        surplus += [it["id"] for it in last["instances"] if it["state"].startswith("Terminating")]
        members.wait_until_left(self._aws, self._group, surplus)
        if self._highstates:
            self._highstates.remove_keys(self._ended)

    def _end_surplus(self, found: Resource, spare: int) -> list[str]:
        verdicts, ended = serving.verdicts(self._aws, found), []
        new = [each for each in found["instances"] if each["id"] not in self._ids]
        verdicts |= self._highstates.obstacles(new) if self._highstates else {}
        for each in _ranked(
            found, members.active(found), lambda key: (verdicts[key] == SERVING, key in self._ids)
        ):
            if (spare := spare - each["weight"]) < 0:
                break
            self._end(each["id"])
            ended.append(each["id"])
        return ended

    def _stopped(self, cause: CloudError) -> CloudError:
        outcome = "The sizes are back as they were."
        try:
            self._restore()
        except CloudError as error:
            outcome = f"The next run puts the sizes back, since this one could not: {error}"
        failure = CloudError(
            f"The roll of {self._name} stopped after replacing {len(self.replaced)} instances, and "
            f"the other old ones were kept. {cause} {outcome}"
        )
        failure.changes = members.replacement(sorted(self.replaced))
        return failure


def _ranked(
    group: Resource, among: list[Resource], worth: Callable[[str], Any]
) -> Iterator[Resource]:
    """Lowest ``worth`` first, from the fullest zones, or AWS would rebalance the group."""
    crowding, left = Counter(it["zone"] for it in members.active(group)), list(among)
    while left:
        member = min(left, key=lambda it: (worth(it["id"]), -crowding[it["zone"]], it["id"]))
        left.remove(member)
        crowding[member["zone"]] -= 1
        yield member
