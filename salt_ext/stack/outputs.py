"""Picks the ids and addresses out of what a stack's states have found."""

import re
from collections import Counter
from collections.abc import Mapping

from salt_ext.core.plan import is_planned
from salt_ext.core.resource import Resource
from salt_ext.salt_io.compat import Result
from salt_ext.stack import report
from salt_ext.stack.graph import Node
from salt_ext.stack.report import Report

_ADDRESS = re.compile(r"(^|_)(id|arn|url|ip|address|endpoint|port|name|name_server|cidr_block)s?$")


def addresses(results: Mapping[Node, Result]) -> Report:
    """
    Return the report of ``infra.output``, by state id.

    States that share an id are listed by name or, if they share that too, by kind and name.
    """
    nodes = [node for node in results if not node.declaration.removes]
    keys = {node: str(node.low["__id__"]) for node in nodes}
    for spell in (
        lambda it: it.declaration.name,
        lambda it: f"{it.declaration.kind} {it.declaration.name}",
    ):
        counts = Counter(keys.values())
        keys = {node: key if counts[key] == 1 else spell(node) for node, key in keys.items()}
    outputs, missing = {}, []
    for node, key in keys.items():
        own = results[node].get("resource")
        if not own or is_planned(own["id"]):
            missing.append(key)
            continue
        outputs[key] = {"kind": node.declaration.kind, **_addresses(own)}
        if members := report.members_in(results[node]):
            outputs[key]["members"] = [_addresses(each) for each in members]
    notes = [f"Not there, so left out: {', '.join(missing)}."] if missing else []
    return report.finished(0, outputs=outputs, missing=missing, notes=notes)


def _addresses(resource: Resource) -> Resource:
    return {
        key: it for key, it in resource.items() if _ADDRESS.search(key) and it not in (None, [])
    }
