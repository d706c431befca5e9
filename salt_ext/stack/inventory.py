"""Lists the machines of every provider at the same time. A place that fails hides no other."""

import os
from collections.abc import Callable, Collection, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from salt_ext.core import registry
from salt_ext.core.errors import CloudError, ProviderError
from salt_ext.core.resource import mark_of, satisfies
from salt_ext.salt_io.host import SaltHost
from salt_ext.salt_io.runs import Scope
from salt_ext.stack import report
from salt_ext.stack.report import Report
from salt_ext.stack.request import Inventory, Located

T = TypeVar("T")

_THREADS = 16


@dataclass(frozen=True)
class _Place:
    provider: str
    profile: str | None
    region: str | None = None
    """The region, data center or zone."""
    optional: bool = False
    """Nobody asked for this place by name, and it may be closed to the account."""
    cloud: Any = None

    @property
    def runner(self) -> Any:
        return registry.provider(self.provider).runner


def machines(scope: Scope, request: Inventory, only: Collection[str] | None = None) -> Report:
    """Return the report of an inventory. ``only`` limits it to the machines with these ids."""
    failures: list[tuple[_Place, CloudError]] = []

    def attempt(work: Callable[[_Place], list[T]], place: _Place) -> list[T]:
        try:
            return work(place)
        except CloudError as error:
            failures.append((place, error))
            return []

    def everywhere(work: Callable[[_Place], list[T]], places: Sequence[_Place]) -> list[T]:
        with ThreadPoolExecutor(_THREADS) as pool:
            return [item for part in pool.map(lambda p: attempt(work, p), places) for item in part]

    def connected(places: Sequence[_Place]) -> list[_Place]:
        # Connect in this thread, since Salt's loader is not safe in others.
        return [each for p in places for each in attempt(lambda p: [_connected(scope, p)], p)]

    logins = connected([_Place(*each) for each in accounts(scope, request)])
    places = connected(everywhere(lambda account: _regions(account, request), logins))
    listed = everywhere(lambda place: _machines(place, request), places)
    # Two profiles may be one account.
    found = {(each["provider"], each["id"]): each for each in reversed(listed)}
    kept = [each for each in found.values() if only is None or each["id"] in only]
    kept.sort(key=lambda each: [each[key] or "" for key in ("provider", "region", "name", "id")])
    errors = sorted(_errors(failures, places), key=str)
    summary = f"{len(kept)} machine{'s' * (len(kept) != 1)}."
    summary += f" Places that did not answer: {len(errors)}." if errors else ""
    code = report.FAILED if errors else 0
    return report.finished(code, machines=kept, errors=errors, summary=summary)


def _errors(
    failures: Sequence[tuple[_Place, CloudError]], places: Sequence[_Place]
) -> Iterator[Report]:
    """Yield the failures to report. Optional places that deny access count only if all do."""
    denied = {
        place
        for place, error in failures
        if place.optional and isinstance(error, ProviderError) and error.code == "PERMISSION_DENIED"
    }
    answered = {place.profile for place in places if place.optional and place not in denied}
    for place, error in failures:
        if place not in denied or place.profile not in answered:
            where = {"provider": place.provider, "profile": place.profile, "region": place.region}
            yield {**where, "error": str(error)}


def accounts(scope: Scope, request: Located) -> Iterator[tuple[str, str | None]]:
    """Yield each provider and profile to ask: those of the request, or else those set up."""

    def is_set_up(provider: str) -> bool:
        has_profile = scope["__salt__"]["config.get"](provider, None) is not None
        return has_profile or any(map(os.environ.get, registry.provider(provider).runner.VARIABLES))

    profiles = {str(provider): keys for provider, keys in (request.profiles or {}).items()}
    known = [each.name for each in registry.providers()]
    chosen: Collection[str] = request.providers or profiles or [*filter(is_set_up, known)]
    for provider in chosen or known[:1]:
        keys: Sequence[str | None] = profiles.get(provider) or [None]
        yield from ((provider, key) for key in keys)


def _connected(scope: Scope, place: _Place) -> _Place:
    # A region is a connection of its own. One login serves all data centers or zones.
    region = {"region": place.region} if place.runner.PLACE == "region" else {}
    return replace(place, cloud=SaltHost(scope).connect(place.provider, place.profile, **region))


def _regions(account: _Place, request: Inventory) -> list[_Place]:
    """Return the places of an account. Listing them also logs in, once for all threads."""
    runner = account.runner
    found = runner.places(account.cloud, getattr(request, f"{runner.PLACE}s"))
    return [replace(account, region=name, optional=optional) for name, optional in found.items()]


def _machines(place: _Place, request: Inventory) -> list[Report]:
    where = {"tags": request.tags} if request.tags else {}
    # With SLS names, `stack` is that of their states, which may also name others.
    stack = None if request.sls else request.stack
    return [
        {
            "provider": place.provider,
            "profile": place.profile,
            "region": place.region,
            **{key: each[key] for key in ("id", "name", "private_ip", "public_ip", "type", "tags")},
            "stack": mark_of(each, "stack"),
            "state": (each["state"] or "unknown").lower(),
        }
        for each in place.runner.machines(place.cloud, place.region, where)
        if satisfies(each, where) and (not stack or mark_of(each, "stack") == stack)
    ]
