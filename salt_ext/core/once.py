"""Creating a resource exactly once, whatever happens to the reply or to this process."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

from salt_ext.core import clock, creations
from salt_ext.core.connection import Connection
from salt_ext.core.errors import CloudError, Exists, ProviderError
from salt_ext.core.finder import Finder
from salt_ext.core.journal import Entry
from salt_ext.core.resource import Resource, Where, digest, label, satisfies
from salt_ext.core.wait import NotYet, within

C = TypeVar("C", bound=Connection)


class TokenSpent(CloudError):
    """Raised by ``send``: the token can make nothing more, as when its resource was deleted."""


@dataclass(frozen=True)
class Attempt:
    token: str
    sending: Callable[[], None]
    """Call it right before each request leaves. It writes the intent."""
    accepted: Callable[[], None]
    """Call it if the provider goes on by itself: the intent then outlives a failed wait."""


@dataclass
class CreateOnce(Generic[C]):
    """
    One create. What guards it against a repeat depends on what the API offers.

    With ``client_token`` the request is simply sent again. With ``conflicts`` the API has a unique
    key, so a repeat is refused and we read what holds the key. With neither, we look for the token
    on a resource through the consistency window, and only then send again.
    """

    finder: Finder[C]
    cloud: C
    name: str
    request: Any
    """Tells this create from another of the same name. Leave passwords out."""
    send: Callable[[Attempt], list[str]]
    """Sends the request, never twice once it may have taken effect, and returns the new ids."""
    client_token: bool = False
    conflicts: tuple[str, ...] = ()
    """The error codes for a unique key that is taken."""
    holders: Callable[[], list[Resource]] | None = None
    """Reads what holds the unique key, where that key is not the name."""
    where: Where = field(default_factory=dict)
    count: int = 1
    token: str | None = None
    """In place of a fresh one, when the caller has a client token of its own."""

    def once(self) -> list[str]:
        """Return the new ids. They may not be readable yet."""
        # Two stacks may send the same request under the same name.
        stack = [self.cloud.stack] if self.cloud.stack else []
        journal, request = self.cloud.journal(self.finder.name), digest(self.request, *stack)
        if intent := journal.resume(self.name, request):
            try:
                return self._settle(intent, resumed=True)
            except TokenSpent:
                journal.retire(intent)
        intent = journal.intend(self.name, request, self.count, self.token)
        return self._settle(intent, resumed=False)

    def _settle(self, intent: Entry, resumed: bool) -> list[str]:
        journal = self.cloud.journal(self.finder.name)
        self._unsure_since = intent.at if resumed else None
        attempt = Attempt(intent.token, lambda: journal.mark_sent(intent), self._mark_unsure)
        try:
            ids = self._send_until_known(attempt)
        except CloudError as error:
            if self._unsure_since is None or isinstance(error, Exists | TokenSpent):
                journal.retire(intent)
            raise
        if resumed and self.client_token:
            self._check_replay(ids)
        journal.made(intent, ids)
        self.cloud.saw(ids, self.finder.name)
        return ids

    def _mark_unsure(self) -> None:
        self._unsure_since = clock.now()

    def _send_until_known(self, attempt: Attempt) -> list[str]:
        failures = 0
        while True:
            unguarded = not self.client_token and not self.conflicts
            if unguarded and (ids := self._find_by_token(attempt.token)):
                return ids
            if unguarded and self._unsure_since is not None:
                creations.note_repeat(self.cloud, self.finder.name, attempt.token)
            try:
                return self._send_past_conflicts(attempt) if self.conflicts else self.send(attempt)
            except ProviderError as error:
                if not error.uncertain:
                    raise
                self._unsure_since, failures = clock.now(), failures + 1
                if failures >= self.cloud.retry.tries:
                    if unguarded and (ids := self._find_by_token(attempt.token)):
                        return ids
                    raise
                self.cloud.retry.pause(failures, error.retry_after)

    def _find_by_token(self, token: str) -> list[str] | None:
        if self._unsure_since is None:
            return None

        def probe() -> list[str]:
            if ids := [each["id"] for each in self._namesakes() if each.get("token") == token]:
                return sorted(ids)[: self.count]
            raise NotYet("not visible")

        what = f"{self.finder.noun} {self.name}, whose create got no reply, to show"
        return within(self._unsure_since + self.cloud.window - clock.now(), what, probe)

    def _send_past_conflicts(self, attempt: Attempt) -> list[str]:
        conflicts: list[ProviderError] = []

        def probe() -> list[str]:
            try:
                return self.send(attempt)
            except ProviderError as error:
                if error.code not in self.conflicts:
                    raise
                conflicts.append(error)
            holders = (self.holders or self._namesakes)()
            if ours := [each["id"] for each in holders if self._is_ours(each, attempt.token)]:
                return ours
            if holders:
                names = ", ".join(label(each) for each in holders)
                raise Exists(f"{conflicts[-1]} It is taken by {self.finder.noun} {names}.")
            # The holder is too new to be read, or is a deleted one that has yet to let go.
            raise NotYet("its key is taken by something that is not visible")

        if ids := within(self.cloud.window, f"{self.finder.noun} {self.name}", probe):
            return ids
        raise conflicts[-1]

    def _is_ours(self, resource: Resource, token: str) -> bool:
        if "token" in resource:
            return bool(resource["token"] == token)
        return self._unsure_since is not None

    def _namesakes(self) -> list[Resource]:
        return [
            each
            for each in self.finder.fetch(self.cloud, [self.name], self.where)
            if each.get("name") == self.name
            and self.finder.alive(each)
            and satisfies(each, self.where)
        ]

    def _check_replay(self, ids: list[str]) -> None:
        """An old token answers with its old ids, even if those have been deleted since."""

        def probe() -> bool:
            if found := self.finder.fetch(self.cloud, ids, {}):
                return any(self.finder.alive(each) for each in found)
            raise NotYet("not visible")

        if not within(self.cloud.window, f"{self.finder.noun} {self.name} to show", probe):
            raise TokenSpent(f"The {self.finder.noun} of this token has been deleted.")
