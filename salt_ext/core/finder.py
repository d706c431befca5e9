"""Reads that allow for lag: our own recent write outranks what the cloud shows."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from salt_ext.core import clock
from salt_ext.core.connection import Connection
from salt_ext.core.errors import CloudError, InputError, NotFound
from salt_ext.core.journal import GONE, MADE, OPEN, Entry
from salt_ext.core.resource import (
    Resource,
    Where,
    digest,
    is_named,
    label,
    only,
    satisfies,
    without_none,
)
from salt_ext.core.wait import NotYet, within

C = TypeVar("C", bound=Connection)

_LOOK_AGAIN = 3.0
"""What had this name a moment ago may be flickering, or a script may have deleted it."""


def _always(_: Resource) -> bool:
    return True


@dataclass(frozen=True)
class Finder(Generic[C]):
    """The one way to look for a kind of resource."""

    kind: str
    """The execution module's name."""
    noun: str
    read: Callable[[C, Sequence[str] | None, Where], list[Resource]]
    """One look at the cloud, for names or ids (None: all). May return too many, and dead ones."""
    alive: Callable[[Resource], bool] = _always
    timeout: float = 120.0

    def find(
        self,
        cloud: C,
        names: Sequence[str] | None = None,
        where: Where | None = None,
        dead: bool = False,
    ) -> list[Resource]:
        """The live resources with one of ``names`` that satisfy ``where``; None there is "any"."""
        where = without_none(where or {})
        if (names is not None and not names) or any(value == [] for value in where.values()):
            return []
        # Before the read, so that a create which ends meanwhile is not missed by both.
        # An old intent is settled too, or a later create would take its resource for a new one.
        entries = cloud.journal(self.kind).recent(all_open=True)
        gone = {
            pair
            for entry in entries
            if entry.state == GONE
            for pair in zip(entry.ids, entry.tokens, strict=False)
        }
        sight = _Sight(self, cloud, names, entries, gone)
        sight.add(self.read(cloud, names, where))
        sight.catch_up()
        wanted = None if names is None else set(names)
        found = [
            resource
            for resource in sight.resources()
            if (wanted is None or is_named(resource, wanted))
            and satisfies(resource, where)
            and (dead or self.alive(resource))
        ]
        cloud.saw((resource["id"] for resource in found if self.alive(resource)), self.kind)
        for resource in found:
            if resource.get("name") not in (None, resource["id"]):
                cloud.named.setdefault((self.kind, resource["name"]), set()).add(resource["id"])
        return sorted(found, key=lambda resource: (resource.get("name") or "", resource["id"]))

    def get(self, cloud: C, name: str, where: Where | None = None) -> Resource | None:
        if not name:
            raise InputError(f"Give the name or the id of the {self.noun}.")
        return only(self.find(cloud, [name], where), self.noun, name)

    def need(self, cloud: C, name: str, where: Where | None = None) -> Resource:
        if found := self.get(cloud, name, where):
            return found
        raise not_found(self.noun, name, where)

    def until(
        self,
        cloud: C,
        resource: Resource,
        goal: str = "show the change",
        check: Callable[[Resource], object] = _always,
    ) -> Resource:
        """Wait until the resource can be read and passes ``check``, and return it."""
        return self.until_all(cloud, [resource], goal, check)[0]

    def until_all(
        self,
        cloud: C,
        resources: Sequence[Resource],
        goal: str,
        check: Callable[[Resource], object],
    ) -> list[Resource]:
        """One read per poll for all of them. One that dies meanwhile ends the wait."""
        done: dict[str, Resource] = {}

        def probe() -> list[Resource]:
            waiting = {each["id"]: "not visible" for each in resources if each["id"] not in done}
            for found in self.read(cloud, list(waiting), {}) if waiting else ():
                if found["id"] not in waiting:
                    continue
                if not self.alive(found):
                    reason = found.get("state_reason") or "no reason given"
                    raise CloudError(
                        f"The {self.noun} {label(found)} is {found.get('state')}: {reason}"
                    )
                cloud.saw([found["id"]], self.kind)
                if check(found):
                    done[found["id"]] = found
                    del waiting[found["id"]]
                else:
                    waiting[found["id"]] = found.get("state") or "unchanged"
            if waiting:
                raise NotYet(_summary(waiting))
            return [done[each["id"]] for each in resources]

        return cloud.wait(f"{self._name(resources)} to {goal}", probe, self.timeout)

    def until_gone(
        self,
        cloud: C,
        resources: Sequence[Resource],
        finished: Callable[[Resource], bool] | None = None,
        for_good: bool = True,
    ) -> None:
        """
        Wait out a delete that the provider has accepted, and note it.

        ``finished`` is for kinds that stay listed when they are dead. Missing one of those proves
        nothing while it is young, since it may only be flickering. Without ``for_good`` they are
        only on their way out, and later reads may still see them.
        """
        waiting = {each["id"]: "" for each in resources}
        tokens = {each["id"]: each.get("token") for each in resources}

        def probe() -> None:
            shown = {each["id"]: each for each in self.read(cloud, list(waiting), {})}
            for resource_id in list(waiting):
                found = shown.get(resource_id)
                if found is None and finished and self.youth(cloud, resource_id):
                    waiting[resource_id] = "not visible"
                elif found is None or (finished and finished(found)):
                    del waiting[resource_id]
                else:
                    waiting[resource_id] = found.get("state") or "still listed"
            if waiting:
                raise NotYet(_summary(waiting))

        cloud.wait(f"{self._name(resources)} to go", probe, self.timeout)
        cloud.forget(tokens, self.kind)
        if for_good:
            cloud.journal(self.kind).gone(list(tokens), list(tokens.values()))

    def youth(self, cloud: C, resource_id: str) -> float:
        """For how much longer a resource that we made may be missed by a call."""
        births = [
            entry.at
            for entry in cloud.journal(self.kind).recent()
            if entry.state == MADE and resource_id in entry.ids
        ]
        return max(births) + cloud.window - clock.now() if births else 0.0

    def _name(self, resources: Sequence[Resource]) -> str:
        if len(resources) == 1:
            return f"{self.noun} {label(resources[0])}"
        return f"{len(resources)} {self.noun}s"


def not_found(noun: str, name: str, where: Where | None = None) -> NotFound:
    places = [str(value) for value in (where or {}).values() if isinstance(value, str)]
    place = f" in {', '.join(places)}" if places else ""
    return NotFound(
        f"No {noun} has the name or id {name!r}{place}. "
        "Check the spelling and the region, or declare it before this state."
    )


def _summary(states: dict[str, str]) -> str:
    shown = [f"{resource_id} {state}" for resource_id, state in list(states.items())[:5]]
    return ", ".join(shown) + (f" and {len(states) - 5} more" if len(states) > 5 else "")


class _Sight(Generic[C]):
    """The union of some reads, completed until it holds what the journal says must be there."""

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
        self._look_again_until = clock.now() + min(_LOOK_AGAIN, cloud.window)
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
                self.add(self._finder.read(self._cloud, sorted(set(names)), {}))
            if any(name is None for name, _ in still):
                self.add(self._finder.read(self._cloud, None, {}))
            if any(end > clock.now() for _, end in self._missing()):
                raise NotYet("not visible")

        what = f"the new {self._finder.noun} {missing[0][0] or ''}".rstrip() + " to show"
        within(max(end for _, end in missing) - clock.now(), what, probe)

    def _missing(self) -> list[tuple[str | None, float]]:
        """Each name or id that should be visible and is not, and until when to expect it."""
        now, gone_ids = clock.now(), {resource_id for resource_id, _ in self._gone}
        gone_tokens = [token for _, token in self._gone]
        missing: list[tuple[str | None, float]] = [
            (name, now + doubt)
            for name in self._names
            if name not in self._found and name not in gone_ids
            if (doubt := self._cloud.doubt(name, self._finder.kind))
        ]
        missing += [
            (resource_id, self._look_again_until)
            for name in self._names
            for resource_id in self._cloud.named.get((self._finder.kind, name), ())
            if resource_id not in self._found and resource_id not in gone_ids
            if self._cloud.doubt(resource_id, self._finder.kind)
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
                self._cloud.journal(self._finder.kind).made(entry, ids)
        return missing


def _fulfils(resource: Resource, entry: Entry, name: str | None) -> bool:
    # A kind that cannot carry a token has no such field; its name is unique instead.
    if "token" not in resource:
        return name is not None and resource.get("name") == name
    return bool(resource["token"] == entry.token)
