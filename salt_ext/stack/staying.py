"""Rehearses removals: finds the resources that cannot go, and keeps all that those need."""

import contextlib
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence

from salt_ext.core import clock, interrupt, registry
from salt_ext.core.errors import CloudError
from salt_ext.core.kind import GRACE
from salt_ext.core.resource import Resource, label, without_none
from salt_ext.salt_io.compat import Result
from salt_ext.stack import needs
from salt_ext.stack.declared import kind_named
from salt_ext.stack.engine import Engine
from salt_ext.stack.graph import Dependency, Node
from salt_ext.stack.index import Index
from salt_ext.stack.places import Place, Places
from salt_ext.stack.report import resources_in
from salt_ext.stack.schedule import Schedule, skipped

Results = dict[Node, Result]
Key = tuple[str, str]
"""A kind, and the id, the ARN or the name of a resource."""
Vertex = Node | Key

_SPARED = "spared"
"""The key of a result that the caller of :func:`rehearse` has put in the place of a removal."""


def rehearse(
    engine: Engine, nodes: Sequence[Node], spare: Callable[[Results], Results] = lambda _: {}
) -> Results:
    """
    Return the plan of each removal. A removal that must not run has failed or is skipped.

    ``spare`` sees the plans, and returns other results for the resources that are to stay.
    """
    results = _dry_run(engine, nodes)
    if not engine.test and any(each.get("blockers") for each in results.values()):
        # A blocker that an earlier run has just removed may still have been listed.
        clock.sleep(GRACE)
        results = _dry_run(engine, nodes)
    interrupt.check()
    for node, result in spare(results).items():
        results[node] = result | {_SPARED: True, "resource": results[node].get("resource")}
    if settled(results):
        for node, cause in _Needs(engine, nodes, results).kept().items():
            result = results[node]
            if result["result"] is None or ("blockers" not in result and _is_skipped(result)):
                comment = f"Kept, since {cause} stays and needs it."
                results[node] = skipped(comment) | {"resource": result.get("resource")}
    return results


def settled(results: Results) -> Results:
    """Return the results of a rehearsal that are final, because their removal must not run."""
    return {node: it for node, it in results.items() if it["result"] is False or _is_left(it)}


def pending(results: Results) -> set[Node]:
    """Return the removals for which a rehearsal has found something to delete."""
    return {node for node, result in results.items() if result["result"] is None}


def read(
    engine: Engine, place: Place | None, kind: str, names: Sequence[str], **scope: object
) -> list[Resource]:
    """Return the resources of these names or ids, or nothing if a name alone cannot list them."""
    if place and kind in registry.names():
        with contextlib.suppress(CloudError, TypeError):
            given = {"names": list(names), **scope, **place.arguments}
            return list(engine.execute(f"{kind}.list", **given))
    return []


def _is_skipped(result: Result) -> bool:
    return result["result"] is False and not result.get("__state_ran__", True)


def _is_left(result: Result) -> bool:
    """Return whether the resource was spared, or a condition such as ``unless`` held it back."""
    return bool(result.get(_SPARED) or result.get("skip_watch"))


def _serving(key: Key) -> Key:
    """Return the vertex for all that serves a resource. It does not lead on to its namesakes."""
    return f"serving {key[0]}", key[1]


def _dry_run(engine: Engine, nodes: Sequence[Node]) -> Results:
    with engine.rehearsal():
        return Schedule(engine, nodes).run()


class _Needs:
    """A graph of what needs what, by the names in the files and by what the resources show."""

    def __init__(
        self, engine: Engine, nodes: Sequence[Node], results: Mapping[Node, Result]
    ) -> None:
        self._engine, self._results, self._places = engine, results, Places(engine, nodes)
        self._needs: dict[Vertex, list[Vertex]] = defaultdict(list)
        self._staying: dict[Vertex, str] = {}
        """What stays for a reason of its own, with its label."""
        for node, link, other in Index(nodes).edges():
            if link.ref.serves:
                self._needs[other].append(node)
        for node in nodes:
            self._add_state(node)

    def kept(self) -> dict[Node, str]:
        """Return each state whose resource is needed, with the staying resource that needs it."""
        causes = dict(self._staying)
        queue = list(causes)
        for vertex in queue:
            for other in self._needs[vertex]:
                if other not in causes:
                    causes[other] = causes[vertex]
                    queue.append(other)
        return {
            it: cause
            for it, cause in causes.items()
            if isinstance(it, Node) and it not in self._staying
        }

    def _add_state(self, node: Node) -> None:
        kind, result, place = node.declaration.kind, self._results[node], self._places.of.get(node)
        found = list(resources_in(result)) or self._named_by(node, place)
        self._needs[node] += [
            other for other in node.awaited_by if other.waits_for[node] is Dependency.NEED
        ]
        for each in found:
            self._add_resource(kind, each)
            self._needs[node].append((kind, each["id"]))
        if result["result"] is not True:
            for each in found:
                self._needs[kind, each["id"]].append(node)
        elif not _is_left(result):
            # What has no delete of its own, as a main route table, stays as long as its scope.
            for each in found:
                for scope in registry.kind(kind).scope_arguments:
                    assert scope.ref
                    self._needs[scope.ref.kind, each.get(scope.key, "")].append(node)
        failed = result["result"] is False and not _is_skipped(result)
        if failed or (found and _is_left(result)):
            self._staying[node] = node.label
        for blocker in result.get("blockers", ()):
            key = blocker["kind"], blocker["id"]
            self._staying[key] = f"{blocker['kind']} {label(blocker)}"
            self._needs[key].append(_serving(key))
            for each in read(self._engine, place, blocker["kind"], [blocker["id"]]):
                self._add_resource(blocker["kind"], each)

    def _named_by(self, node: Node, place: Place | None) -> list[Resource]:
        """Return what has the state's name in its scope or, failing that, anywhere."""
        kind, names = node.declaration.kind, [node.declaration.name]
        arguments = registry.kind(kind).scope_arguments if kind in registry.names() else ()
        scope = without_none({each.name: node.low.get(each.name) for each in arguments})
        in_scope = read(self._engine, place, kind, names, **scope) if scope else []
        return in_scope or read(self._engine, place, kind, names)

    def _add_resource(self, kind: str, resource: Resource) -> None:
        own = (kind, resource["id"])
        for ref, value in needs.references_shown(kind, resource):
            if needs.is_needed_by_target(ref):
                self._needs[_serving((kind_named(ref), value))].append(own)
            if needs.needs_target(ref):
                target = (kind_named(ref), value)
                self._needs[own] += [target, _serving(target)]
        self._needs[own].append(_serving(own))
        for alias in self._aliases(kind, resource):
            self._needs[alias].append(own)
            self._needs[own].append(_serving(alias))

    @staticmethod
    def _aliases(kind: str, resource: Resource) -> Iterator[Key]:
        """Yield the other keys by which a reference may name the resource."""
        keys = ("arn", "name") if registry.kind(kind).unique_name else ("arn",)
        yield from ((kind, resource[key]) for key in keys if resource.get(key))
