"""
Lets many askers share the reply to one read.

Only what no write follows may share replies: reading ahead, a batched plan, a rehearsal and the
search for orphans. A provider's client asks :func:`answer` for each read.
"""

import contextlib
import pickle
import threading
from collections.abc import Callable, Iterator
from contextvars import ContextVar
from typing import Any, TypeVar

from salt_ext.core import interrupt, progress
from salt_ext.core.errors import ProviderError

T = TypeVar("T")

_shared: ContextVar["Replies | None"] = ContextVar("replies", default=None)
_trailing = ContextVar("trailing", default=False)


class Replies:
    """The replies to reads. Threads that ask the same question at once cause one call."""

    def __init__(self) -> None:
        self._asking: dict[str, threading.Lock] = {}
        # Pickles are small, and give each asker a copy that it may change.
        self._known: dict[str, bytes | ProviderError] = {}
        self.notes: dict[str, dict[str, Any]] = {}

    @contextlib.contextmanager
    def shared(self, trailing: bool = False) -> Iterator[None]:
        """
        Inside this block, a read that has been made before is not made again.

        With ``trailing``, an index that is some seconds behind its service may answer too.
        """
        token, trailing_token = _shared.set(self), _trailing.set(trailing)
        try:
            yield
        finally:
            _trailing.reset(trailing_token)
            _shared.reset(token)

    def answer(self, question: str, ask: Callable[[], T]) -> T:
        with self._asking.setdefault(question, threading.Lock()):
            if (known := self._known.get(question)) is None:
                return self._ask(question, ask)
        if isinstance(known, ProviderError):
            raise known
        reply: T = pickle.loads(known)
        return reply

    def _ask(self, question: str, ask: Callable[[], T]) -> T:
        interrupt.check()
        progress.count_call()
        try:
            reply = ask()
        except ProviderError as error:
            # A refusal is often the answer, as when a bucket has no policy.
            if not error.passing:
                self._known[question] = error
            raise
        self._known[question] = pickle.dumps(reply)
        return reply


def answer(question: object, ask: Callable[[], T]) -> T:
    """Return the shared reply to a read if replies are shared now, and else what ``ask`` gives."""
    replies = _shared.get()
    return replies.answer(repr(question), ask) if replies else ask()


def notes(subject: str) -> dict[str, Any]:
    """Return a place for what the shared replies have shown. It is empty if none are shared."""
    replies = _shared.get()
    return replies.notes.setdefault(subject, {}) if replies else {}


def are_shared() -> bool:
    """Return whether replies are shared now, so that one listing can serve many states."""
    return _shared.get() is not None


def may_trail() -> bool:
    """Return whether this read can only ever say "nothing to do", so that an index may serve it."""
    return are_shared() and _trailing.get()


def stop_sharing() -> None:
    """Make the caller's further reads fresh. A wait calls this, or it would see no change."""
    _shared.set(None)
