"""Puts actions into IAM policies that are short enough to be attached."""

import json
from collections.abc import Iterable
from typing import Any

Policy = dict[str, Any]
Grant = tuple[str, str]
"""An action, and the resource on which it is allowed."""

LONGEST = 6144
"""The most characters in a managed policy, without white space."""


def documents(grants: Iterable[Grant]) -> list[Policy]:
    """Return as few policies as allow all of ``grants``, which stay in their order."""
    parts: list[list[Grant]] = [[]]
    for grant in dict.fromkeys(grants):
        if len(json.dumps(_document([*parts[-1], grant]), separators=(",", ":"))) > LONGEST:
            parts.append([])
        parts[-1].append(grant)
    return [_document(each) for each in parts]


def _document(grants: list[Grant]) -> Policy:
    actions: dict[str, list[str]] = {}
    for action, resource in grants:
        actions.setdefault(resource, []).append(action)
    statements = [
        {"Effect": "Allow", "Action": names, "Resource": resource}
        for resource, names in actions.items()
    ]
    return {"Version": "2012-10-17", "Statement": statements}
