"""
The last-applied record: what salt-ext last did to a resource, kept in a mark on that resource.

Tags travel. A restored volume, a cloned server and "launch more like this" all bring ours along.
So the record names the resource that it was written for, and marks count only on that resource.

The mark ``record`` holds fields that spaces separate, as in ``v1 id=3f2a... env=base``. Fields that
do not fit go on in ``record-b``, ``record-c`` and so on. Every character is one that a tag takes.
"""

import re
import string
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from urllib.parse import unquote

from salt_ext.core.resource import Resource, digest, mark_of

LONGEST_MARK = 256
_VERSION = "v1"
_MARKS = ("record", *(f"record-{letter}" for letter in string.ascii_lowercase[1:]))
_BY_ARGUMENT = {"granted": "grants", "sealed": "sent", "spellings": "as", "created_with": "made"}
"""The fields of a record that hold a value for each argument, and their keys in the mark."""
_KEPT_ON_A_COPY = ("protect",)
"""A copy of a protected resource is probably its backup, so the copy stays protected."""


@dataclass(frozen=True)
class Record:
    identity: str | None = None
    """A digest of the resource's id. It is None between a create and the call that follows it."""
    incarnation: str | None = None
    """A digest of what tells the resource from a later one of the same id, if the kind has that."""
    saltenvs: tuple[str, ...] = ()
    """The environments whose files have declared the resource. Old marks name none."""
    files: tuple[str, ...] = ()
    """The SLS files that declare the resource. They are stored in the mark ``sls``."""
    granted: Mapping[str, str] = field(default_factory=dict)
    """The arguments that grant access and that the stack has set, each with the SLS that did."""
    sealed: Mapping[str, str] = field(default_factory=dict)
    """By argument, a salt and a slow digest of the write-only value that was last sent."""
    spellings: Mapping[str, str] = field(default_factory=dict)
    """By argument, one digest of a value that was sent and of the way that the cloud shows it."""
    created_with: Mapping[str, str] = field(default_factory=dict)
    """By argument, a digest of the value that the create sent, where that cannot change."""

    @classmethod
    def of(cls, resource: Resource) -> "Record":
        """Return a resource's record, which is empty if it has none."""
        return cls.in_marks(resource.get("marks") or {})

    @classmethod
    def in_marks(cls, marks: Mapping[str, str]) -> "Record":
        fields: dict[str, list[str]] = {}
        for word in " ".join(marks[key] for key in record_keys(marks)).split():
            key, _, value = word.partition("=")
            fields.setdefault(key, []).append(value)

        def by_argument(key: str) -> dict[str, str]:
            pairs = (each.partition(":") for each in fields.get(key, ()))
            return {name: _unescaped(value) for name, _, value in pairs}

        return cls(
            identity=next(iter(fields.get("id", ())), None),
            incarnation=next(iter(fields.get("of", ())), None),
            saltenvs=tuple(map(_unescaped, fields.get("env", ()))),
            files=tuple(map(_unescaped, marks.get("sls", "").split())),
            **{name: by_argument(key) for name, key in _BY_ARGUMENT.items()},
        )

    def for_resource(self, resource: Resource) -> "Record":
        """Return this record, naming ``resource`` as the one that it belongs to."""
        incarnation = resource.get("incarnation")
        # The token cannot tell a Spot instance from its copy, since EC2 may send one of its own.
        token_tells = resource.get("token_is_own") and not resource.get("spot")
        return replace(
            self,
            identity=None if token_tells else _short(resource["id"]),
            incarnation=_short(incarnation) if incarnation else self.incarnation,
        )

    def with_saltenv(self, saltenv: str) -> "Record":
        return replace(self, saltenvs=tuple(sorted({*self.saltenvs, saltenv})))

    def without_saltenv(self, saltenv: str) -> "Record":
        return replace(self, saltenvs=tuple(each for each in self.saltenvs if each != saltenv))

    def as_marks(self) -> dict[str, str]:
        """Return the marks that hold the record, ``sls`` aside."""
        parts = [_VERSION]
        for word in self._words():
            if len(parts[-1]) + len(word) < LONGEST_MARK:
                parts[-1] += f" {word}"
            else:
                parts.append(word)
        return dict(zip(_MARKS, parts, strict=False))

    def _words(self) -> Iterator[str]:
        if self.identity:
            yield f"id={self.identity}"
        if self.incarnation:
            yield f"of={self.incarnation}"
        yield from (f"env={_escaped(each)}" for each in self.saltenvs)
        for name, key in _BY_ARGUMENT.items():
            for argument, value in sorted(getattr(self, name).items()):
                yield f"{key}={argument}:{_escaped(value)}"


def record_keys(marks: Mapping[str, str]) -> list[str]:
    """Return the keys of those marks that hold a record."""
    return [key for key in _MARKS if key in marks] if "record" in marks else []


def naming(marks: Mapping[str, str], resource: Resource) -> dict[str, str]:
    """
    Return the marks of a create, with their record naming the resource that it makes.

    A kind that knows the id beforehand sends these with the create, and so spares a second call.
    """
    record = Record.in_marks(marks).for_resource(resource)
    return {**marks, **(record.as_marks() if record_keys(marks) else {})}


def files_mark(files: Iterable[str]) -> str:
    """Return the text of the mark ``sls``."""
    return " ".join(sorted(map(_escaped, files)))


def is_proven(resource: Resource) -> bool:
    """
    Return whether the resource's marks are known to have been written for it.

    Either the record names it, or the provider keeps the token of the create on the resource
    itself, as EC2 does for an instance. A kind's read says that with the key ``token_is_own``.
    """
    return bool(resource.get("token_is_own") or Record.of(resource).identity)


def drop_copied_marks(resource: Resource) -> None:
    """If the marks were written for another resource, move them to the key ``copied_marks``."""
    marks = resource.get("marks")
    if not marks or not _is_copy(resource):
        return
    if resource.get("token") == marks.get("token"):
        resource["token"] = None
    resource["marks"] = {key: marks[key] for key in _KEPT_ON_A_COPY if key in marks}
    resource["copied_marks"] = marks


def _is_copy(resource: Resource) -> bool:
    record = Record.of(resource)
    if record.identity is None:
        return resource.get("token_is_own") is False and bool(mark_of(resource, "token"))
    # A listing may leave the incarnation out. The read before a write has it.
    incarnation = resource.get("incarnation")
    remade = record.incarnation and incarnation and record.incarnation != _short(incarnation)
    return record.identity != _short(resource["id"]) or bool(remade)


def _short(value: str) -> str:
    return digest(value)[:12]


def _escaped(text: str) -> str:
    """Spell what a tag cannot hold, and the space, as a URL does, with ``=`` in place of ``%``."""
    return re.sub(
        r"[^\w./@+-]", lambda match: "".join(f"={byte:02X}" for byte in match[0].encode()), text
    )


def _unescaped(text: str) -> str:
    return unquote(text.replace("=", "%"))
