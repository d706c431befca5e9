"""Works out the least rights that a stack's jobs need, for the providers that can tell."""

from typing import Any

from salt_ext.core import registry
from salt_ext.core.errors import CloudError, InputError
from salt_ext.legacy.catalog import parts_of, types_of
from salt_ext.stack import loading, report
from salt_ext.stack.declared import arguments_of, is_native
from salt_ext.stack.engine import Engine
from salt_ext.stack.places import Places
from salt_ext.stack.report import Report
from salt_ext.stack.request import Policy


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
        typed = [low] if native else [{**low, "type": it} for it in types_of(low["state"])]
        try:
            for each in typed:
                delegated += provider.runner.delegated(
                    cloud, node.declaration.kind, each, node.declaration.removes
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
    if request.read_only is not None:
        chosen = _part(read_only if request.read_only else whole, request.part)
        return report.finished(0, policy=chosen, notes=notes)
    if request.part is not None:
        raise InputError("`part` needs `read_only=True` or `read_only=False`, to say of which.")
    both = {"policy": whole, "read_only_policy": read_only}
    shown = {key: parts if parts[1:] else parts[0] for key, parts in both.items()}
    return report.finished(0, **shown, notes=notes)


def _part(parts: list[Any], number: int | None) -> Any:
    """Return the one policy that is asked for. Nobody gets a part while expecting the whole."""
    if number is None and len(parts) > 1:
        raise InputError(
            f"These rights are too long for one managed policy, and take {len(parts)}. Print "
            f"each with `part`, from part=1 to part={len(parts)}, and attach them all."
        )
    if number is not None and number > len(parts):
        raise InputError(f"There is no part {number}: the last one is part={len(parts)}.")
    return parts[(number or 1) - 1]
