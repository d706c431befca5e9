"""
The third side of a comparison: what salt-ext last sent, and what the cloud made of it.

| File, against the record | Cloud, against the record | Result |
|---|---|---|
| same | same | At rest, however the cloud spells the value |
| changed | any | An update or a replace, also where the value cannot be read |
| same | changed | Drift |
| no record | | Compared directly. What cannot be read and can change in place is sent once |

Every comparison of an argument ends in :func:`difference`. While a state runs, :class:`Applying`
follows its writes, and holds what they add to the record until that is stored.
"""

import contextlib
import functools
import hashlib
from collections.abc import Callable, Collection, Iterator, Mapping
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from typing import Any

from salt_ext.core import clock
from salt_ext.core.arguments import Arguments
from salt_ext.core.connection import Connection
from salt_ext.core.errors import InputError
from salt_ext.core.fields import Argument, Fixed, Hidden, WriteOnly, arguments_of
from salt_ext.core.plan import HIDDEN, SELF, Changes, Step, is_planned, plain
from salt_ext.core.record import Record
from salt_ext.core.resource import Resource, digest, label, mark_of
from salt_ext.core.spelling import resembles

UNSURE = "unsure"
"""Stands for the digest of a write-only value while a new one is on its way."""

_applying: ContextVar["Applying | None"] = ContextVar("applying", default=None)


def difference(
    wanted: Arguments, found: Resource, name: str, compare: Callable[[], Changes]
) -> Changes:
    """Return how one argument differs. ``compare`` gives the difference between file and cloud."""
    argument = arguments_of(type(wanted)).get(name)
    if argument and WriteOnly in argument.traits:
        return _write_only_difference(wanted, found, argument)
    direct = {key: part for key, part in compare().items() if part["old"] != part["new"]}
    if not argument or direct.keys() != {name} or Hidden in argument.traits or _is_new(found):
        return direct
    sent, applying = plain(getattr(wanted, name)), _applying.get()
    if record_of(found).spellings.get(name) == _short(sent, direct[name]["old"]):
        return {}
    return {} if applying and applying.accepts(found, argument, sent, direct[name]) else direct


def record_of(found: Resource) -> Record:
    """Return a resource's record, with what the running state has yet to store in it."""
    applying, record = _applying.get(), Record.of(found)
    return applying.with_news(found["id"], record) if applying else record


@functools.lru_cache(maxsize=256)
def seal(secret: str, salt: str) -> str:
    """Return a digest of a secret, which is salted and slow to try guesses against."""
    return hashlib.scrypt(secret.encode(), salt=salt.encode(), n=2**14, r=8, p=1, dklen=12).hex()


def _write_only_difference(wanted: Arguments, found: Resource, argument: Argument) -> Changes:
    # What belongs to no stack is used as it is, and has no record to go by.
    borrowed = wanted.stack and not wanted.adopt and not mark_of(found, "stack")
    if _is_new(found) or borrowed:
        return {}
    value, held = getattr(wanted, argument.name), record_of(found).sealed.get(argument.name)
    if held is None and Fixed in argument.traits:
        return {}
    salt, _, sealed = (held or "").partition(".")
    if sealed and seal(digest(plain(value)), salt) == sealed:
        return {}
    old = "(another value)" if sealed else "(not known)"
    return {argument.name: {"old": old, "new": HIDDEN if Hidden in argument.traits else value}}


def _is_new(found: Resource) -> bool:
    """Return whether these are the planned values of a resource that has yet to be made."""
    return found["id"] == SELF or is_planned(found["id"])


def _short(*values: Any) -> str:
    return digest(*values)[:10]


@dataclass
class _Write:
    before: Mapping[str, Any] | None
    """By argument, what the cloud showed before the write. It is None for a create."""
    calls: int
    """How many writes the connection had sent before this one."""


@dataclass
class Applying:
    """The writes of one state, and what they add to the records of its resources."""

    cloud: Connection
    wanted: Arguments
    noun: str
    not_taken: dict[str, dict[str, str]] = field(default_factory=dict)
    """By id and argument, digests of the values that a create sent and a read has not shown."""
    _unmendable: dict[tuple[Any, str], dict[str, Any]] = field(default_factory=dict)
    """By id and argument, the differences of a resource that was created with that very value."""
    _writes: dict[str, list[_Write]] = field(default_factory=dict)
    _news: dict[str, Record] = field(default_factory=dict)
    _last_write: tuple[int, float] = (0, 0.0)

    @contextlib.contextmanager
    def active(self) -> Iterator["Applying"]:
        token = _applying.set(self)
        try:
            yield self
        finally:
            _applying.reset(token)

    def with_news(self, resource_id: str, record: Record) -> Record:
        if not (news := self._news.get(resource_id)):
            return record
        return replace(
            record,
            spellings={**record.spellings, **news.spellings},
            sealed={**record.sealed, **news.sealed},
        )

    def check_replace(self, step: Step) -> None:
        """Refuse to replace a resource for the very values that it was created with."""
        parts = [self._unmendable.get((it, name)) for it in step.removes for name in step.forced_by]
        if parts and all(parts) and (part := parts[0]):
            raise InputError(
                f"The {self.noun} {self.wanted.name} was created with `{step.forced_by[0]}: "
                f"{part['new']}`, and the provider shows {part['old']!r}. A new one would come out "
                "the same, so it is not replaced. Declare the value that the provider shows, or "
                "delete it with an `absent` state first."
            )

    def for_create(self, step: Step, record: Record, fixed: Collection[str]) -> Record:
        """Return the record that a create is to carry: with the values that it sends."""
        arguments = arguments_of(type(self.wanted))
        created_with = {
            name: _short(plain(value))
            for name, value in step.arguments.items()
            if name in fixed and not arguments[name].traits & {Hidden, WriteOnly}
        }
        return replace(record, created_with=created_with, sealed=self._sealed(step))

    def before_update(self, step: Step, resource_id: str) -> list[str]:
        """Note that an update is about to be sent, and return the write-only values in it."""
        before = {name: part["old"] for name, part in step.changes.items()}
        for name in before:
            self.not_taken.get(resource_id, {}).pop(name, None)
        self._writes.setdefault(resource_id, []).append(_Write(before, len(self.cloud.writes)))
        return list(self._sealed(step))

    def after(self, step: Step, ids: Collection[str]) -> None:
        """Note that the provider has completed a step. ``ids`` are the resources that it set."""
        self._quiet_for()
        for each in ids:
            if step.action == "create":
                self._writes.setdefault(each, []).append(_Write(None, -1))
            elif sealed := self._sealed(step):
                self._learn(each, sealed=sealed)

    def accepts(
        self, found: Resource, argument: Argument, sent: Any, part: Mapping[str, Any]
    ) -> bool:
        """Return whether a difference is only the cloud's spelling of what it was sent."""
        name, read = argument.name, part["old"]
        alike = resembles(part["new"], read) or resembles(sent, read)
        writes = self._writes.get(found["id"], [])
        writes = [each for each in writes if each.before is None or name in each.before]
        created_with_it = Record.of(found).created_with.get(name) == _short(sent)
        if created_with_it and Fixed in argument.traits:
            # A value that cannot change has no older version, so no read of it is stale.
            accepted = alike or (bool(writes) and _was_kept(argument, read))
        else:
            accepted = alike and bool(writes) and self._follows(writes[-1], name, read)
        if not accepted and created_with_it:
            self._unmendable[found["id"], name] = dict(part)
        elif not accepted and writes and writes[-1].before is None:
            self.not_taken.setdefault(found["id"], {})[name] = _short(sent)
        if accepted and writes:
            self._learn(found["id"], spellings={name: _short(sent, read)})
            self.cloud.warn(
                f"The {self.noun} {label(found)} shows `{name}` as {read!r}, for the declared "
                f"{part['new']!r}. The two count as one value from now on."
            )
        return accepted

    def _follows(self, write: _Write, name: str, read: Any) -> bool:
        """Return whether a read is surely from after a write."""
        if write.before is None:
            return True
        if len(self.cloud.writes) == write.calls:
            return False
        return read != write.before[name] or self._quiet_for() >= self.cloud.window

    def _quiet_for(self) -> float:
        """Return the seconds since the last write was first seen to be complete."""
        if self._last_write[0] != len(self.cloud.writes):
            self._last_write = len(self.cloud.writes), clock.now()
        return clock.now() - self._last_write[1]

    def _learn(self, resource_id: str, **fields: Mapping[str, str]) -> None:
        earlier = self.with_news(resource_id, Record())
        merged: Any = {key: {**getattr(earlier, key), **more} for key, more in fields.items()}
        self._news[resource_id] = replace(earlier, **merged)

    def _sealed(self, step: Step) -> dict[str, str]:
        """Return the salt and the digest of each write-only value that a step sends."""
        arguments = arguments_of(type(self.wanted))
        values = {
            name: digest(plain(value))
            for name, value in step.arguments.items()
            if name in arguments and WriteOnly in arguments[name].traits and value is not None
        }
        # The salt is not random, since a create that is sent again must be the same request.
        salt = _short(self.cloud.account(), self.noun, self.wanted.name) if values else ""
        return {name: f"{salt}.{seal(value, salt)}" for name, value in values.items()}


def _was_kept(argument: Argument, read: Any) -> bool:
    """Return whether a read can stand for a sent value. Nothing, a default or a number cannot."""
    default = argument.api.default if argument.api else None
    return bool(read) and read != default and isinstance(read, str | list | dict)
