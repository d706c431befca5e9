"""What one state knows of the run that it is part of."""

import functools
import itertools
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from salt_ext.core import discovery
from salt_ext.core.batch import Batch, texts
from salt_ext.core.errors import CloudError
from salt_ext.core.resource import Resource

Chunk = Mapping[str, Any]
Claim = dict[str, Any]
"""What a state wants of its resources, and of slots outside them."""
_PLACES = ("stack", "profile", "region", "vpc")
"""Namesakes that differ in one of these arguments are different resources."""


class NeedsWork(BaseException):
    """
    Ends a precheck: the state has more to do than a batched read, and has changed nothing yet.

    It is no ``Exception``, so that it passes through Salt to the scheduler that asked.
    """


@dataclass(frozen=True)
class Reviewed:
    """The losses of a saved plan, each as a kind and an id."""

    deletes: frozenset[tuple[str, str]]
    data: frozenset[tuple[str, str]] | None
    """The resources that lose data. It is None for a plan in a format that does not say."""


@dataclass(frozen=True)
class RunOptions:
    """What the runner says for all the states of a run."""

    stack: str | None = None
    lock: str | None = None
    delete_data: bool = False
    adopt: bool = False
    prune: bool = False
    """States clear their leftovers."""
    retired: frozenset[str] = frozenset()
    """The SLS files that are gone for good, so that a prune may take what they left."""
    destroying: bool = False
    """The runner wrote the ``absent`` states itself, so they delete only what is proven ours."""
    reviewed: Reviewed | None = None

    @property
    def defaults(self) -> dict[str, Any]:
        """The arguments that every state gets, unless it gives them itself."""
        given = {"stack": self.stack, "delete_data": self.delete_data, "adopt": self.adopt}
        return {name: value for name, value in given.items() if value}


class Local(dict[Any, Any]):
    """A store in ``__context__``. Salt may pickle or copy that; this then comes out empty."""

    options = RunOptions()

    def __reduce__(self) -> tuple[Any, ...]:
        return (Local, ())

    @classmethod
    def of(cls, context: Any) -> "Local":
        if "salt_ext" not in context:
            context["salt_ext"] = cls()
        local: Local = context["salt_ext"]
        return local


class History:
    """What earlier states of a run have done or, in a dry run, would have done."""

    def __init__(self, chunks: Sequence[Chunk]) -> None:
        self.chunks = chunks
        self.batch = Batch(chunks)
        self.made: dict[tuple[str, str], list[Resource]] = {}
        """What was created, by the key of a place and kind, and by name."""
        self.gone: set[str] = set()
        self.listings: dict[str, list[Resource]] = {}
        """Whole listings that a dry run has read."""
        self.claims: dict[str, list[Claim]] = {}
        """What earlier states want, by resource."""
        self.slots: dict[str, Claim] = {}
        self.busy = False
        """The last state changed something, so the next one probably will."""
        self.concurrent = False
        self.count = 0
        self.settings: dict[str, Any] = {}
        """Config and pillar keys that have been looked up since the last change."""

    def follow(self, results: Mapping[str, Any], test: bool) -> None:
        fresh = len(results) - self.count
        if fresh <= 0:
            return
        self.count, self.busy = len(results), False
        newest_first = reversed(results if isinstance(results, dict) else list(results))
        for tag in reversed(list(itertools.islice(newest_first, fresh))):
            result = results[tag]
            if not isinstance(result, Mapping):
                continue
            if claims := result.get("claims"):
                self.claim(*claims)
            if test:
                self.pretend(result.get("planned") or {})
            elif result.get("result") is None:
                # A parallel state, which may change anything at any time from now on.
                self.concurrent = True
            elif result.get("changes") or result["result"] is False:
                self.busy = True
                self.batch.drop()
                self.settings.clear()

    def claim(self, *claims: Claim) -> None:
        for claim in claims:
            self.slots |= dict.fromkeys(claim["slots"], claim)
            for key in claim["ids"]:
                self.claims.setdefault(key, []).append(claim)

    @functools.cached_property
    def declared(self) -> dict[tuple[str, str], list[Chunk]]:
        """The states by module and name."""
        found: dict[tuple[str, str], list[Chunk]] = {}
        for each in self.chunks:
            found.setdefault((each["state"], str(each["name"]).strip()), []).append(each)
        return found

    def pretend(self, planned: Mapping[str, Any]) -> None:
        self.gone.update(planned.get("gone", ()))
        for key, resource in planned.get("made", ()):
            self.gone.discard(f"{key} {resource['id']}")
            self.made.setdefault((key, resource["name"]), []).append(dict(resource))


class Run:
    """``chunk`` is the running state, of ``chunks``. ``results`` are those of earlier states."""

    def __init__(
        self,
        functions: Mapping[str, Callable[..., Any]],
        local: Local,
        test: bool,
        chunk: Chunk,
        chunks: Sequence[Chunk],
        results: Mapping[str, Any],
    ) -> None:
        self._functions, self.local, self.test = functions, local, test
        self.chunk, self.results = chunk, results
        history = local.get("history")
        if (
            not chunks
            or not history
            or history.chunks is not chunks
            or history.count > len(results)
        ):
            history = local["history"] = History(chunks)
        self.history: History = history
        self.prechecking = bool(local.get("prechecking"))
        """The caller wants "nothing to do" or :class:`NeedsWork`, and no wait."""
        # A prereq asks what a state would do in the middle of a real run.
        history.follow(results, self.test and not self.chunk.get("__prereq__"))

    @property
    def may_batch(self) -> bool:
        history, chunk = self.history, self.chunk
        alone = chunk.get("retry") or chunk.get("parallel") or chunk.get("__prereq__")
        busy = history.busy and not self.prechecking
        return bool(chunk) and not (alone or busy or history.concurrent)

    def call(self, function: str, arguments: Mapping[str, Any]) -> Any:
        salt_function = self._functions[function]
        try:
            return salt_function(**arguments)
        except Exception as error:
            # Execution functions raise Salt's errors, with ours as the cause.
            if isinstance(error.__cause__, CloudError):
                raise error.__cause__ from None
            raise

    def siblings(self) -> Iterator[Chunk]:
        """The run's states of this same function, this one included."""
        mine = (self.chunk.get("state"), self.chunk.get("fun"))
        return (each for each in self.history.chunks if (each["state"], each["fun"]) == mine)

    @property
    def options(self) -> RunOptions:
        return self.local.options

    def has_file(self, sls: str) -> bool:
        """Return whether the run has a state from this SLS."""
        return any(each.get("__sls__") == sls for each in self.history.chunks)

    def files_that_give(self, argument: str, names: Collection[str | None] = ()) -> set[str]:
        """
        Return the files of the states that may give an argument for the running state's resource.

        ``names`` are further names of that resource. A null counts, since it may be an unset key.
        """
        own, declared = self.chunk, self.history.declared
        keys = {(own["state"], str(name).strip()) for name in (own["name"], *names) if name}
        return {
            str(each.get("__sls__"))
            for key in keys
            for each in declared.get(key, ())
            if argument in each
            and all(each.get(it) == own.get(it) for it in _PLACES if it in each and it in own)
        }

    def declares(self, kind: str, name: str, stack: str) -> bool:
        chunks = self.history.declared.get((kind, name), ())
        return any(each.get("stack") in (None, stack) for each in chunks)

    def will_remove(self, resource: Resource) -> bool:
        """Whether a state that has yet to run declares a dependent absent, by its name or id."""
        handles = {resource["id"], resource.get("name")}
        return any(
            "absent" in each["fun"]
            and (each["state"] == resource["kind"] or each["state"] not in discovery.names())
            and each is not self.chunk
            and tag_of(each) not in self.results
            and not handles.isdisjoint(text for _, text in texts(each))
            for each in self.history.chunks
        )


def tag_of(chunk: Chunk) -> str:
    """The key of a state's result."""
    return "{state}_|-{__id__}_|-{name}_|-{fun}".format_map(chunk)
