"""Works out the least rights that a stack's jobs need, for the providers that can tell."""

import json
from typing import Any

from salt_ext.core import registry
from salt_ext.core.errors import CloudError, InputError
from salt_ext.legacy.catalog import parts_of
from salt_ext.stack import loading, report
from salt_ext.stack.declared import arguments_of, is_native
from salt_ext.stack.engine import Engine
from salt_ext.stack.places import Places
from salt_ext.stack.report import Report
from salt_ext.stack.request import Policy

_LONGEST = 6144
"""The most characters in a managed policy, without white space."""


def policies(engine: Engine, request: Policy) -> Report:
    """
    Return the report of ``infra.policy``.

    No resource is read. Only a kind whose rights depend on a schema asks the cloud.
    """
    nodes = [it for it in loading.for_apply(engine, request.files, request.target) if it.declared]
    places = Places(engine, nodes)
    providers = {registry.provider(node.declaration.kind).name for node in nodes}
    able = [it for it in registry.providers() if hasattr(it.runner, "policies")]
    if not (provider := next((each for each in able if each.name in providers), None)):
        raise InputError(f"The files have no state of {' or '.join(it.name for it in able)}.")
    kinds = {name for name in registry.names() if registry.provider(name) is provider}
    states: list[tuple[str, str, Any]] = []
    delegated: list[tuple[str, str]] = []
    for node in (node for node in nodes if node.declaration.kind in kinds):
        low, native = node.low, is_native(node.low)
        given = frozenset(arguments_of(low)) if native else None
        cloud = places.need(node).cloud
        if given is not None and cloud.profile.default_tags:
            given |= {"tags"}
        try:
            if native:
                delegated += provider.runner.delegated(
                    cloud, low["state"], low, node.declaration.removes
                )
        except CloudError as error:
            raise CloudError(f"Cannot tell what {node.label} needs: {error}") from None
        goals = (
            ["absent"]
            if node.declaration.removes
            else [low["fun"] if native else "present", "absent"]
        )
        own = [
            node.declaration.kind,
            *(() if native else parts_of(low["state"], arguments_of(low))),
        ]
        states += [(kind, goal, given) for kind in own for goal in goals]
    listed = {link.kind for node in nodes for link in node.declaration.links} & kinds
    if any(map(places.stack_of, nodes)) and request.target is None:
        # An orphan may be of any kind.
        listed = kinds
        states += [(kind, "absent", frozenset()) for kind in kinds if request.prune]
    leases = {
        url: place.cloud
        for place in places.used
        if place.provider == provider.name and (url := request.lock or place.cloud.profile.lock)
    }
    whole, read_only = provider.runner.policies(dict.fromkeys(states), listed, leases, delegated)
    notes = [
        f"The states of {name} are not covered." for name in sorted(providers - {provider.name})
    ]
    if len(json.dumps(whole, separators=(",", ":"))) > _LONGEST:
        notes.append(f"It is longer than the {_LONGEST} characters of a managed policy: split it.")
    if request.read_only is not None:
        return report.finished(0, policy=read_only if request.read_only else whole, notes=notes)
    return report.finished(0, policy=whole, read_only_policy=read_only, notes=notes)
