"""How a plan reads the cloud. In a dry run, what earlier states have planned counts as done."""

import contextlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, TypeVar

from salt_ext.core import replies
from salt_ext.core.connection import Connection
from salt_ext.core.discovery import noun_of
from salt_ext.core.errors import CloudError, NotFound
from salt_ext.core.finder import not_found
from salt_ext.core.plan import Resolved, is_planned, plain
from salt_ext.core.resource import (
    Resource,
    digest,
    mark_of,
    only,
    preferred,
    satisfies,
    without_none,
)
from salt_ext.core.run import Run
from salt_ext.core.states import DeclaredState
from salt_ext.core.wait import NotYet, within

T = TypeVar("T")


class Reader:
    """
    One view of the cloud, for one plan. The same question always gets the same answer.

    A ``kind`` is an execution module, whose ``list`` takes ``names``, or the full name of another
    function of that form. ``where`` is applied to what that returns; None there means "any".
    """

    def __init__(
        self, run: Run, cloud: Connection, connection: Mapping[str, Any], batched: bool
    ) -> None:
        self.run = run
        """For the engine. A kind asks the reader's own methods."""
        self.forecasts: list[str] = []
        self.cloud, self._connection, self.batched = cloud, connection, batched
        self._rehearsed = run.test and not batched and replies.are_shared()
        """The plan will not be applied, so the batch may serve it even if it has steps."""
        self._answers: dict[tuple[str, str], list[Resource]] = {}
        self._of_all_owners: str | None = None
        self.subjects: list[Resource] = []
        """The state's own resources."""
        self.unmarked_own: set[str] = set()
        """The ids of those that a run of ours has made, and died before it could mark."""

    def call(self, function: str, **arguments: Any) -> Any:
        """Call an execution function with the state's connection."""
        return self.run.call(function, {**plain(arguments), **self._connection})

    def inherit(self, earlier: "Reader", but: str) -> None:
        """Take over what ``earlier`` found of all kinds but one, each as it was last read."""
        reads = self.cloud.work.reads
        self._answers |= {
            (kind, name): [reads[kind, each["id"]] for each in found]
            for (kind, name), found in earlier._answers.items()
            if found and kind != but and all((kind, each["id"]) in reads for each in found)
        }

    def take_as_read(self, kind: str, name: str, found: list[Resource]) -> None:
        """Answer the look-up of a name with what a read has just shown."""
        self._answers[kind, name] = found

    def settle(self, function: str, otherwise: Any, **arguments: Any) -> Any:
        """Wait out a transition that hides what a plan needs. A dry run gets ``otherwise``."""
        if self.run.test:
            return otherwise
        if self.batched:
            raise CloudError("Only a fresh read is worth waiting on.")
        return self.call(function, **arguments)

    def call_elsewhere(self, function: str, **arguments: Any) -> Any:
        """Call an execution function with the connection that ``arguments`` give, and not ours."""
        return self.run.call(function, arguments)

    def once(self, question: str, read: Callable[[], T]) -> T:
        """Return what ``read`` gives, which no state can change. It is asked once in a run."""
        answers = self.run.history.listings
        if question not in answers:
            answers[question] = read()
        answer: T = answers[question]
        return answer

    def check_ahead(self, check: Callable[[], T], always: bool = False) -> T | None:
        """
        Run a check that the provider makes anyway when the step is sent, and return its result.

        A dry run sends no step, so it runs the check. A real run spares the calls and gets None,
        unless ``always`` says that the provider's refusal would come too late.
        """
        return check() if always or self.run.test else None

    def before_applying(self, read: Callable[[], T], otherwise: T) -> T:
        """Return what ``read`` gives if this plan may be applied, and ``otherwise`` if not."""
        return otherwise if self.run.test or self.batched else read()

    def foretell(self, text: str) -> None:
        """Say in the comment of a dry run what a real run would do that no change shows."""
        if self.run.test:
            self.forecasts.append(text)

    def other_states(self, kind: str, goal: str | None = None) -> list[DeclaredState]:
        """Return the run's other states of a kind, before and after this one, old names too."""
        states = self.run.history.of_kind(kind)
        return [it for it in states if goal in (None, it.goal) and not self.run.is_running(it)]

    def is_declared(self, kind: str, *names: str | None) -> bool:
        """Return whether a state of this run, of that kind, has one of these names."""
        return any(name and self.run.history.named(kind, name) for name in names)

    def nulls(self, kind: str) -> set[str]:
        """Return the arguments that the running state gives as null, if it is of this module."""
        state = self.run.state
        written = state.written if state and state.module == kind else {}
        return {name for name, value in written.items() if value is None}

    def planned(self, kind: str, name: str | None = None) -> list[Resource]:
        """Return what earlier states of a dry run would have made or changed, and not deleted."""
        made, key = self.run.history.made, self.key(kind)
        if name is None:
            found = [each for (place, _), many in made.items() if place == key for each in many]
        else:
            found = made.get((key, name), [])
        latest = {each["id"]: each for each in found}.values()
        return [each for each in latest if not self.is_gone(kind, each["id"])]

    def returned(self, kind: str, name: str) -> list[Resource]:
        """Return the resources that earlier states of this kind and name have returned."""
        history = self.run.history
        turns = (history.turns.get(each.key) for each in history.named(kind, name))
        return [found for turn in turns if turn and (found := turn.report.get("resource"))]

    def key(self, kind: str) -> str:
        return self.cloud.key(kind)

    def is_gone(self, kind: str, resource_id: str) -> bool:
        """Return whether an earlier state of this dry run would have deleted the resource."""
        gone = self.run.history.gone
        return bool(gone) and f"{self.key(kind)} {resource_id}" in gone

    def matches(self, kind: str, name: str, **where: Any) -> list[Resource]:
        """Return the resources with this name or id, preferring those of the state's stack."""
        if (kind, name) not in self._answers:
            key = self.key(kind)
            found = [*self._read(key, kind, name), *self.run.history.made.get((key, name), ())]
            # Planned values of one that exists show it as an earlier state would leave it.
            latest = {each["id"]: each for each in found}.values()
            self._answers[kind, name] = [r for r in latest if not self.is_gone(kind, r["id"])]
        where = without_none(where)
        found = [each for each in self._answers[kind, name] if satisfies(each, where)]
        if not (stack := self.cloud.stack) or kind == self._of_all_owners:
            return found
        if self.run.declares(kind, name, stack):
            # If ours is missing, another stack's namesake is not what was meant.
            found = [each for each in found if mark_of(each, "stack") in (None, stack)]
        return preferred(found, stack, name)

    @contextlib.contextmanager
    def of_all_owners(self, kind: str) -> Iterator[None]:
        """Inside this block, :meth:`matches` gives the resources of every stack for one kind."""
        self._of_all_owners = kind
        try:
            yield
        finally:
            self._of_all_owners = None

    def many(self, kind: str, ids: Iterable[str]) -> list[Resource]:
        """Return resources by id. Those that have not been read yet are read in one call."""
        ids = list(ids)
        self.prefetch(kind, ids)
        return [each for resource_id in ids for each in self._answers[kind, resource_id]]

    def prefetch(self, kind: str, ids: Iterable[str]) -> None:
        """Read many ids in one call, ahead of asking for each."""
        unread = [each for each in ids if (kind, each) not in self._answers]
        found = {each["id"]: each for each in self.select(kind, names=unread)} if unread else {}
        self._answers |= {(kind, each): [found[each]] if each in found else [] for each in unread}

    def in_bulk(
        self,
        kind: str,
        detail: str,
        found: Resource,
        read: Callable[[list[Resource]], list[Resource]],
    ) -> Resource:
        """Return a detail of ``found``. A batch also reads it for the next states' resources."""
        key = self.key(kind)

        def read_page(names: list[str]) -> list[Resource]:
            resources = [each for name in names for each in self._read(key, kind, name)]
            pairs = zip(resources, read(resources), strict=True)
            return [{"id": it["id"], "name": it["name"], "keys": keys} for it, keys in pairs]

        page: list[Resource] = []
        if self.batched and (state := self.run.state):
            batch, name = self.run.history.batch, found["name"] or found["id"]
            page = batch.matches(f"{key} {detail}", name, state, read_page, None)
        known = [each["keys"] for each in page if each["id"] == found["id"]]
        return dict((known or read([found]))[0])

    def select(self, kind: str, **selector: Any) -> list[Resource]:
        """Return what ``list`` gives for a selector other than a name. It is never batched."""
        if any(is_planned(value) for value in selector.values()):
            return []
        found = self.call(_lister(kind), **selector)
        return [each for each in found if not self.is_gone(kind, each["id"])]

    def select_named(self, kind: str, name: str, **selector: Any) -> list[Resource]:
        """Return what :meth:`select` gives for one name. A batch also reads the next states'."""

        def read(names: list[str]) -> list[Resource]:
            return self.select(kind, names=names, **selector)

        if not (self.batched or self._rehearsed) or not (state := self.run.state):
            return read([name])
        key = f"{self.key(kind)} {digest(plain(selector))}"
        found = self.run.history.batch.matches(key, name, state, read, None)
        if self._rehearsed:
            self.cloud.work.reads.update({(kind, each["id"]): each for each in found})
        # Each state gets copies, since its plan may change them.
        return [dict(each) for each in found if not self.is_gone(kind, each["id"])]

    def listing(self, kind: str, **selector: Any) -> list[Resource]:
        """Return what :meth:`select` does. A dry run reads that once for all states."""
        if not self.run.test:
            return self.select(kind, **selector)
        history, key = self.run.history, self.key(kind)
        if (question := digest(key, selector)) not in history.listings:
            history.listings[question] = self.select(kind, **selector)
        return [each for each in history.listings[question] if not self.is_gone(kind, each["id"])]

    def find(self, kind: str, name: str, **where: Any) -> Resource | None:
        """Return the one match, or None. Several are an error."""
        return only(self.matches(kind, name, **where), noun_of(kind), name)

    def ref(self, kind: str, name: str, **where: Any) -> Resolved:
        """Look up a reference, and fail if it names nothing."""
        if isinstance(name, Resolved):
            return name
        if found := self.find(kind, name, **where) or self._find_once_shown(kind, name, where):
            return Resolved.to(found, name)
        if later := self._declared_later(kind, name):
            raise NotFound(
                f"No {noun_of(kind)} has the name or id {name!r} yet: this run declares it later, "
                f"in the state {later}. Either `require` that state, or run the files with "
                "`infra.apply`, which orders the states by what they name.",
                sought=name,
            )
        raise not_found(noun_of(kind), name, plain(where, labels=True))

    def _declared_later(self, kind: str, name: str) -> str | None:
        """Return the id of a state that would create the resource, and has yet to run."""
        states = self.run.history.named(kind.partition(".")[0], name)
        return next((it.id for it in states if not it.removes and self.run.is_to_come(it)), None)

    def _find_once_shown(self, kind: str, name: str, where: Mapping[str, Any]) -> Resource | None:
        """Read again if a state has just moved the resource, since our read may be from before."""
        if self.batched or not self.matches(kind, name):
            return None
        if not (note := self.cloud.journal(kind).recall(name)):
            return None

        def probe() -> Resource:
            del self._answers[kind, name]
            if found := self.find(kind, name, **where):
                return found
            raise NotYet("as before its last change")

        return within(self.cloud.stale_for(note[0]), f"{noun_of(kind)} {name} to show", probe)

    def maybe(self, kind: str, name: str | None, **where: Any) -> Resolved | None:
        """Look up an optional reference."""
        return None if name is None else self.ref(kind, name, **where)

    def refs(self, kind: str, names: Iterable[str] | None, **where: Any) -> list[Resolved] | None:
        if names is None:
            return None
        return list(dict.fromkeys(self.ref(kind, name, **where) for name in names))

    def _read(self, key: str, kind: str, name: str) -> list[Resource]:
        def read(names: list[str]) -> list[Resource]:
            found: list[Resource] = self.call(_lister(kind), names=names)
            return found

        if is_planned(name):
            return []
        if (self.batched or self._rehearsed) and (state := self.run.state):
            batch = self.run.history.batch
            found = batch.matches(key, str(name), state, read, self.cloud.stack)
            if self._rehearsed:
                self.cloud.work.reads.update({(kind, each["id"]): each for each in found})
            # A batch knows a resource only by what it shows, and not every kind shows its ARN.
            if found or not name.startswith("arn:"):
                return found
        return read([str(name)])


def _lister(kind: str) -> str:
    return kind if "." in kind else f"{kind}.list"
