"""
Finds the whole numbers that YAML has changed, such as ``0042`` to 42 and ``12:30`` to 750.

Salt's loader hands a state a plain ``int``, which says nothing of how it was written. The only
trace is in the text of the SLS file, of which Salt keeps a copy. A number that a template puts
there leaves no trace.
"""

import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import salt.utils.yaml

from salt_ext.core.errors import InputError
from salt_ext.core.values import file_text
from salt_ext.salt_io.profiles import Scope

Spellings = Mapping[tuple[str, int], str]
"""How a file spells a number, by the key that the number is under and the value that YAML reads."""

_KEY_OR_NUMBER = re.compile(
    r"""
    (?<!\S)\#.*                                                   # A comment.
    | (?P<key> "[^"\n]*" | '[^'\n]*' | [^\s{\[,'"-][^\n{\[,]*? ) \ *:(?!\S)
    | "[^"\n]*" | '[^'\n]*'
    | (?<![^\s\[,]) (?P<number> [-+]?\d[\w:]* ) (?= \ *(?:$|[,\]}]) | \ +\# )
    """,
    re.VERBOSE | re.MULTILINE,
)


def check(scope: Scope, given: Mapping[str, Any], known: dict[tuple[str, str], Spellings]) -> None:
    """Refuse a number that the running state's file spells otherwise. ``known`` caches files."""
    low, numbers = scope.get("__low__") or {}, list(_numbers_in(given))
    if not numbers or not (sls := low.get("__sls__")):
        return
    file = (str(low.get("__env__") or "base"), str(sls))
    if file not in known:
        known[file] = changed_numbers(_text_of(scope, *file))
    for key, number in numbers:
        if (key, number) in known[file]:
            # The number may be a secret, so the message quotes neither spelling.
            raise InputError(
                f"Bad arguments: YAML has changed what {sls} gives for `{key}`, as it turns 0042 "
                "into 42 and 12:30 into 750. Put it in quotes or, for a number, write plain digits."
            )


def changed_numbers(text: str) -> Spellings:
    """Return the unquoted numbers of an SLS file that YAML reads as something else."""
    key, changed = "", {}
    for match in _KEY_OR_NUMBER.finditer(text):
        if match["key"]:
            key = match["key"].strip("\"'")
        elif (written := match["number"]) and not re.fullmatch(r"0|-?[1-9]\d*", written):
            try:
                number = salt.utils.yaml.safe_load(written)
            except ValueError:
                continue
            if isinstance(number, int):
                changed[key, number] = written
    return changed


def _numbers_in(given: Mapping[str, Any]) -> Iterator[tuple[str, int]]:
    """Yield each whole number with the nearest key above it."""
    pending: list[tuple[Any, Any]] = list(given.items())
    while pending:
        key, value = pending.pop()
        if isinstance(value, Mapping):
            pending += value.items()
        elif isinstance(value, list):
            pending += [(key, item) for item in value]
        elif type(value) is int:
            yield str(key), value


def _text_of(scope: Scope, saltenv: str, sls: str) -> str:
    """Return the copy that Salt has just rendered. After a move there are two; the newer counts."""
    stem, is_cached = sls.replace(".", "/"), scope["__salt__"]["cp.is_cached"]
    copies = [is_cached(f"salt://{stem}{end}", saltenv) for end in (".sls", "/init.sls")]
    newest = max(filter(None, copies), key=os.path.getmtime, default=None)
    return file_text(Path(newest).read_bytes()) if newest else ""
