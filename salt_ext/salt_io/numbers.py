"""
Finds the whole numbers that YAML has changed, such as ``0042`` to 42 and ``12:30`` to 750.

Salt's loader hands a state a plain ``int``, which says nothing of how it was written. The only
traces are in the text of the SLS file, of which Salt keeps a copy, and in the pillar.
"""

import functools
import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import salt.utils.yaml

from salt_ext.core.errors import InputError
from salt_ext.core.values import file_text, leaves

_NUMBER = r"[-+]?\d[\w:]*"
_KEY_OR_NUMBER = re.compile(
    rf"""
    (?<!\S)\#.*                                                   # A comment.
    | (?P<key> "[^"\n]*" | '[^'\n]*' | [^\s{{\[,'"-][^\n{{\[,]*? ) \ *:(?!\S)
    | "[^"\n]*" | '[^'\n]*'
    | (?<![^\s\[,]) (?P<number> {_NUMBER} ) (?= \ *(?:$|[,\]}}]) | \ +\# )
    """,
    re.VERBOSE | re.MULTILINE,
)
_ALWAYS_TEXT = ("tags", "labels", "count_tags", "instance_tags")


class Numbers:
    """The numbers of one SLS file, each with the nearest key before it."""

    def __init__(self, text: str, pillar: Any = None) -> None:
        self._text, self._pillar = text, pillar
        self.changed: set[tuple[str, int]] = set()
        """The unquoted numbers that YAML reads as something else."""
        self.plain: set[tuple[str, int]] = set()
        key = ""
        for match in _KEY_OR_NUMBER.finditer(text):
            if match["key"]:
                key = match["key"].strip("\"'")
            elif (number := _read(match["number"])) is not None:
                (self.plain if str(number) == match["number"] else self.changed).add((key, number))

    @classmethod
    def of_file(cls, scope: Mapping[str, Any], saltenv: str, sls: str) -> "Numbers":
        """Read the copy that Salt has just rendered. After a move there are two; take the newer."""
        stem, is_cached = sls.replace(".", "/"), scope["__salt__"]["cp.is_cached"]
        copies = [is_cached(f"salt://{stem}{end}", saltenv) for end in (".sls", "/init.sls")]
        newest = max(filter(None, copies), key=os.path.getmtime, default=None)
        return cls(file_text(Path(newest).read_bytes()) if newest else "", scope["__pillar__"])

    @functools.cached_property
    def _from_templates(self) -> set[int]:
        """What YAML would make of the texts that a template may have written without quotes."""
        if "{{" not in self._text:
            return set()
        texts = {it for _, it in leaves(self._pillar) if isinstance(it, str)}
        texts.update(re.findall(rf"""["']({_NUMBER})["']""", self._text))
        read = ((text, _read(text)) for text in texts)
        return {number for text, number in read if number is not None and str(number) != text}

    def check(self, sls: str, given: Mapping[str, Any]) -> None:
        """Refuse the arguments of a state of this file, if YAML has changed a number in them."""
        keys = {
            key
            for argument, value in given.items()
            for key, number in _numbers_in(argument, value)
            if (key, number) in self.changed
            # This is only likely. So it counts only where quotes can do no harm.
            or (
                argument in _ALWAYS_TEXT
                and (key, number) not in self.plain
                and number in self._from_templates
            )
        }
        if keys:
            # A number may be a secret, so the message quotes neither spelling.
            raise InputError(
                f"Bad arguments: YAML has changed {', '.join(f'`{it}`' for it in sorted(keys))} "
                f"in the SLS {sls}, as it turns 0042 into 42 and 12:30 into 750. Put the value in "
                "quotes or, for a number, write plain digits."
            )


def _read(text: str | None) -> int | None:
    """Return the whole number that Salt's loader makes of unquoted text, if it makes one."""
    if not text or not re.fullmatch(_NUMBER, text, re.ASCII):
        return None
    try:
        number = int(text) if text.isdigit() and text[0] != "0" else salt.utils.yaml.safe_load(text)
    except ValueError:
        return None
    return number if isinstance(number, int) else None


def _numbers_in(argument: str, value: Any) -> Iterator[tuple[str, int]]:
    """Yield each whole number in an argument, with the nearest key above it."""
    pending: list[tuple[Any, Any]] = [(argument, value)]
    while pending:
        key, value = pending.pop()
        if isinstance(value, Mapping):
            pending += value.items()
        elif isinstance(value, list):
            pending += [(key, item) for item in value]
        elif type(value) is int:
            yield str(key), value
