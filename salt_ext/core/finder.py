"""Finds resources despite lag: our own recent write outranks what the cloud shows."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any, ClassVar, Generic, TypeVar

from salt_ext.core import clock, discovery
from salt_ext.core.connection import Connection
from salt_ext.core.errors import CloudError, Incomplete, InputError, NotFound
from salt_ext.core.hooks import hook
from salt_ext.core.journal import GONE, MADE, OPEN, Entry
from salt_ext.core.record import drop_copied_marks
from salt_ext.core.resource import (
    Resource,
    Where,
    digest,
    handles_of,
    label,
    only,
    preferred,
    satisfies,
    without_none,
)
from salt_ext.core.wait import NotYet, within

C = TypeVar("C", bound=Connection)

_REREAD = 3.0
"""Seconds to read again for a name that was just seen: a read may miss it, or it may be gone."""


def _always(_: Resource) -> bool:
    return True


class Finder(ABC, Generic[C]):
    """The one way to look for a kind of resource."""

    name: ClassVar[str]
    """The name of the execution module. The journal's paths hash it, so it never changes."""
    noun: ClassVar[str]
    identity: ClassVar[tuple[str, ...]] = ("id",)
    """The keys that every read must give. A reply that lacks one is an error."""
    dead: ClassVar[tuple[str, ...]] = ()
    """The states in which a resource counts as absent."""
    ended: ClassVar[tuple[str, ...]] = ()
    """Those of the dead states in which a resource is still listed, but blocks no delete."""
    leaving: ClassVar[tuple[str, ...]] = ()
    """The states in which a resource is still found, though it is on its way out."""
    failed_states: ClassVar[Mapping[str, str]] = {}
    """
    The states in which a resource is broken, each with a sentence of advice.

    A state of Salt's then fails with that status. A plan that changes something is applied first,
    since it may mend the resource. With the advice ``REPLACE_IT``, only a replace is planned.
    """
    timeout: ClassVar[float] = 120.0
    """The default for the longest that a wait may take, in seconds."""

    def __init_subclass__(cls, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        if "name" in vars(cls):
            discovery.register(cls.name, cls)

    @hook
    def canonical_name(self, cloud: C, name: str) -> str:
        """Return a name or an id as resources show it. Every look-up starts with this."""
        return name

    @hook
    @abstractmethod
    def read(self, cloud: C, names: Sequence[str] | None, where: Where) -> list[Resource]:
        """
        Ask the cloud for all these names or ids at once or, for None, for every resource.

        It may return too many resources, and dead ones, since :meth:`find` checks every match.
        """

    @hook
    def is_part(self, found: Resource) -> bool:
        """
        Return whether another resource brought this one along, as an instance does its root volume.

        A stack does not list a part as its own, and a look-up by name prefers any other namesake.
        """
        return False

    def is_leaving(self, resource: Resource) -> bool:
        return resource.get("state") in self.leaving

    def alive(self, resource: Resource) -> bool:
        return resource.get("state") not in self.dead

    def fetch(self, cloud: C, names: Sequence[str] | None, where: Where) -> list[Resource]:
        """Call :meth:`read`, and keep the result for the steps of the running state."""
        return self.noted(cloud, self.read(cloud, names, where))

    def read_again(self, cloud: C, resources: Sequence[Resource]) -> list[Resource]:
        """Return what one read shows now of just these resources, dead or alive."""
        ids = [each["id"] for each in resources]
        return [each for each in self.fetch(cloud, ids, {}) if each["id"] in ids]

    def noted(self, cloud: C, found: list[Resource]) -> list[Resource]:
        """Check what a read has given, and keep it. Every read must pass through here."""
        for key in self.identity:
            if not all(each.get(key) for each in found):
                raise Incomplete(f"A listed {self.noun}", f"its `{key}`")
        for each in found:
            drop_copied_marks(each)
        reads = {(self.name, each["id"]): each for each in found}
        cloud.work.reads.update(reads)
        cloud.work.read_after.update(dict.fromkeys(reads, len(cloud.writes)))
        return found

    def current_read(self, cloud: C, resource_id: str) -> Resource | None:
        """Return the running state's last read of a resource, if no write has followed it."""
        key = self.name, resource_id
        is_current = cloud.work.read_after.get(key) == len(cloud.writes)
        return cloud.work.reads.get(key) if is_current else None

    def find(
        self,
        cloud: C,
        names: Sequence[str] | None = None,
        where: Where | None = None,
        dead: bool = False,
    ) -> list[Resource]:
        """Return the live resources with one of ``names`` that satisfy ``where``. None is "any"."""
        where = without_none(where or {})
        names = names and [self.canonical_name(cloud, each) for each in names]
        if (names is not None and not names) or any(value == [] for value in where.values()):
            return []
        # The journal is read first, so that a create which ends meanwhile is not missed by both.
        # An old intent is settled too, or a later create would take its resource for a new one.
        entries = cloud.journal(self.name).recent(all_open=True)
        gone = {
            pair
            for entry in entries
            if entry.state == GONE
            for pair in zip(entry.ids, entry.tokens, strict=False)
        }
        listing = _Listing(self, cloud, names, entries, gone)
        listing.add(self.fetch(cloud, names, where))
        listing.catch_up()
        wanted = None if names is None else set(names)
        found = [
            resource
            for resource in listing.resources()
            if (wanted is None or not wanted.isdisjoint(handles_of(resource, cloud.stack)))
            and satisfies(resource, where)
            and (dead or self.alive(resource))
        ]
        cloud.saw((resource["id"] for resource in found if self.alive(resource)), self.name)
        for resource in found:
            if resource.get("name") not in (None, resource["id"]):
                cloud.named.setdefault((self.name, resource["name"]), set()).add(resource["id"])
        return sorted(found, key=lambda resource: (resource.get("name") or "", resource["id"]))

    def find_one(self, cloud: C, name: str, where: Where | None = None) -> Resource | None:
        """Return the one resource with this name or id, or None. Several are an error."""
        if not name:
            raise InputError(f"Give the name or the id of the {self.noun}.")
        matches = preferred(self.find(cloud, [name], where), cloud.stack, name)
        return only([it for it in matches if not self.is_part(it)] or matches, self.noun, name)

    def recall(self, cloud: C, name: str, where: Where | None = None) -> Resource | None:
        """Return what :meth:`find_one` does, with no call for an id that this state has read."""
        known = cloud.work.reads.get((self.name, name))
        if known and self.alive(known) and satisfies(known, without_none(where or {})):
            return known
        return self.find_one(cloud, name, where)

    def need(self, cloud: C, name: str, where: Where | None = None) -> Resource:
        """Return what :meth:`recall` does, and fail if there is no such resource."""
        if found := self.recall(cloud, name, where):
            return found
        raise not_found(self.noun, name, where)

    def until(
        self,
        cloud: C,
        resource: Resource,
        goal: str = "show the change",
        check: Callable[[Resource], object] = _always,
    ) -> Resource:
        """Wait until a read shows our write, which ``check`` tells, and return that read."""
        return self.until_all(cloud, [resource], goal, check)[0]

    def until_all(
        self,
        cloud: C,
        resources: Sequence[Resource],
        goal: str,
        check: Callable[[Resource], object],
    ) -> list[Resource]:
        """Wait as :meth:`until` does, with one read for all. It fails if any of them dies."""
        done: dict[str, Resource] = {}

        def probe() -> list[Resource]:
            waiting = {each["id"]: "not visible" for each in resources if each["id"] not in done}
            for found in self.fetch(cloud, list(waiting), {}) if waiting else ():
                if found["id"] not in waiting:
                    continue
                if not self.alive(found):
                    raise self.failed(found)
                cloud.saw([found["id"]], self.name)
                if check(found):
                    done[found["id"]] = found
                    del waiting[found["id"]]
                else:
                    waiting[found["id"]] = found.get("state") or "unchanged"
            if waiting:
                raise NotYet(summary(waiting))
            return [done[each["id"]] for each in resources]

        return cloud.wait(f"{self.label_of(resources)} to {goal}", probe, self.timeout)

    def note_gone(self, cloud: C, resources: Sequence[Resource], for_good: bool = True) -> None:
        """Journal that these were deleted, so that a stale read of them is not believed."""
        ids = [each["id"] for each in resources]
        cloud.forget(ids, self.name)
        for resource_id in ids:
            cloud.work.reads.pop((self.name, resource_id), None)
        if for_good:
            cloud.journal(self.name).gone(ids, [each.get("token") for each in resources])

    def was_seen_gone(self, cloud: C, found: Resource) -> bool:
        """Return whether a delete of ours has just been seen to end this resource for good."""
        return any(
            (found["id"], found.get("token")) in zip(entry.ids, entry.tokens, strict=False)
            for entry in cloud.journal(self.name).recent()
            if entry.state == GONE
        )

    def lag_left(self, cloud: C, resource_id: str) -> float:
        """Return for how many more seconds a call may miss a resource that we have made."""
        births = [
            entry.at
            for entry in cloud.journal(self.name).recent()
            if entry.state == MADE and resource_id in entry.ids
        ]
        return max(births) + cloud.window - clock.now() if births else 0.0

    def failed(self, found: Resource) -> CloudError:
        """Return the error for a resource that has died or broken during a wait."""
        state, reason = found.get("state") or "", found.get("state_reason") or "no reason given"
        text = f"The {self.noun} {label(found)} is {state}: {reason}"
        advice = self.failed_states.get(state)
        return CloudError(f"{text.rstrip('.')}. {advice}" if advice else text)

    def label_of(self, resources: Sequence[Resource]) -> str:
        """Return what a message calls these resources."""
        if len(resources) == 1:
            return f"{self.noun} {label(resources[0])}"
        return f"{len(resources)} {self.noun}s"


def not_found(noun: str, name: str, where: Where | None = None) -> NotFound:
    places = [str(value) for value in (where or {}).values() if isinstance(value, str)]
    place = f" in {', '.join(places)}" if places else ""
    return NotFound(
        f"No {noun} has the name or id {name!r}{place}. "
        "Check the spelling and the region, or declare it before this state.",
        sought=name,
    )


def summary(states: dict[str, str]) -> str:
    shown = [f"{resource_id} {state}" for resource_id, state in list(states.items())[:5]]
    return ", ".join(shown) + (f" and {len(states) - 5} more" if len(states) > 5 else "")


class _Listing(Generic[C]):
    """What several reads have shown. It reads on until it has all that the journal expects."""

    def __init__(
        self,
        finder: Finder[C],
        cloud: C,
        names: Sequence[str] | None,
        entries: list[Entry],
        gone: Collection[tuple[str, str | None]],
    ) -> None:
        self._finder, self._cloud, self._gone = finder, cloud, gone
        self._names = names or ()
        self._found: dict[str, Resource] = {}
        self._keys = {digest(name): name for name in self._names} if entries else {}
        self._reread_until = clock.now() + min(_REREAD, cloud.window)
        self._creates = [
            entry
            for entry in entries
            if entry.state != GONE
            and (names is None or entry.key in self._keys or any(i in names for i in entry.ids))
        ]

    def add(self, resources: list[Resource]) -> None:
        for resource in resources:
            if (resource["id"], resource.get("token")) not in self._gone:
                self._found[resource["id"]] = resource

    def resources(self) -> list[Resource]:
        kept = {entry.token: entry.ids for entry in self._creates if entry.ids}
        return [
            {**each, "spare": True}
            if each["id"] not in kept.get(each.get("token") or "", [each["id"]])
            else each
            for each in self._found.values()
        ]

    def catch_up(self) -> None:
        missing = [(name, end) for name, end in self._missing() if end > clock.now()]
        if not missing:
            return

        def probe() -> None:
            still = self._missing()
            if names := [name for name, _ in still if name]:
                self.add(self._finder.fetch(self._cloud, sorted(set(names)), {}))
            if any(name is None for name, _ in still):
                self.add(self._finder.fetch(self._cloud, None, {}))
            if any(end > clock.now() for _, end in self._missing()):
                raise NotYet("not visible")

        what = f"the new {self._finder.noun} {missing[0][0] or ''}".rstrip() + " to show"
        within(max(end for _, end in missing) - clock.now(), what, probe)

    def _missing(self) -> list[tuple[str | None, float]]:
        """Return each name or id that should be visible and is not, and until when to expect it."""
        now, gone_ids = clock.now(), {resource_id for resource_id, _ in self._gone}
        gone_tokens = [token for _, token in self._gone]
        missing: list[tuple[str | None, float]] = [
            (name, now + left)
            for name in self._names
            if name not in self._found and name not in gone_ids
            if (left := self._cloud.window_left(name, self._finder.name))
        ]
        missing += [
            (resource_id, self._reread_until)
            for name in self._names
            for resource_id in tuple(self._cloud.named.get((self._finder.name, name), ()))
            if resource_id not in self._found and resource_id not in gone_ids
            if self._cloud.window_left(resource_id, self._finder.name)
        ]
        for entry in list(self._creates):
            end = entry.at + self._cloud.window
            if entry.ids:
                missing += [
                    (resource_id, end)
                    for resource_id in entry.ids
                    if resource_id not in self._found
                    and (resource_id, entry.token) not in self._gone
                    and (resource_id, None) not in self._gone
                ]
                continue
            name = entry.name or self._keys.get(entry.key)
            ids = [each["id"] for each in self._found.values() if _fulfils(each, entry, name)]
            if len(ids) + gone_tokens.count(entry.token) < entry.count:
                missing.append((name, end))
            elif entry.state == OPEN and ids:
                self._creates.remove(entry)
                self._cloud.journal(self._finder.name).made(entry, ids)
        return missing


def _fulfils(resource: Resource, entry: Entry, name: str | None) -> bool:
    # A kind that cannot carry a token has no such field; its name is unique instead.
    if "token" not in resource:
        return name is not None and resource.get("name") == name
    return bool(resource["token"] == entry.token)
