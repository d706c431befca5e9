"""Finds the state that declares a resource which another state names, from the files alone."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from salt_ext.salt_io.syntax import is_usable_name
from salt_ext.stack.declared import Link, refs_of
from salt_ext.stack.graph import Node


class Index:
    """
    The cloud states of a run, by kind and name.

    A scope is the resource within which a name is unique, such as a VPC.
    """

    def __init__(self, nodes: Sequence[Node]) -> None:
        self.nodes = nodes
        self.by_name: dict[tuple[str, str], list[Node]] = defaultdict(list)
        self.by_kind: dict[str, list[Node]] = {}
        for node in nodes:
            self.by_name[node.declaration.kind, node.declaration.name].append(node)
            self.by_kind.setdefault(node.declaration.kind, []).append(node)
        self._scope_kinds = {
            ref.kind for kind in self.by_kind for ref in refs_of(kind) if ref.scope
        }
        self._scopes: dict[Node, tuple[str, str] | None] = {}

    def declarers(self, node: Node, kind: str, name: str) -> list[Node]:
        """
        Return the states that declare a name. Of namesakes, prefer the node's place and scope.
        """
        own, found = node.declaration, self.by_name.get((kind, name), [])
        found = [each for each in found if own.is_near(each.declaration)] or [
            each for each in found if own.may_be_near(each.declaration)
        ]
        if len(found) < 2:
            return found
        scopes = {scope: names for scope in self._scope_kinds if (names := own.named(scope))}
        return [
            each
            for each in found
            if all(each.declaration.named(scope) <= names for scope, names in scopes.items())
        ] or found

    def linked(self, node: Node, link: Link) -> list[Node]:
        """
        Return the states that a link leads to, those that can create the resource first.

        A state that names its own resource does not wait for itself.
        """
        if link.ref.anywhere:
            found = [it for it in self.by_name.get((link.kind, link.name), ()) if it is not node]
        else:
            found = self.declarers(node, link.kind, link.name)
        if link.stack:
            found = [each for each in found if each.low.get("stack") in (None, link.stack)]
        found = sorted(found, key=lambda each: not each.declaration.absent)
        if node not in found:
            return found
        return found[:1] if not node.declaration.absent and found[0].declaration.absent else []

    def edges(self) -> Iterator[tuple[Node, Link, Node]]:
        """Yield each state, with each name in it and each state that declares that name."""
        for node in self.nodes:
            for link in node.declaration.links:
                yield from ((node, link, other) for other in self.linked(node, link))

    def named(self, node: Node, kind: str) -> list[Node]:
        """Return the states that declare what a node names of one kind."""
        links = (link for link in node.declaration.links if link.kind == kind)
        return [each for link in links for each in self.linked(node, link)]

    def beside(self, node: Node, kind: str) -> list[Node]:
        """Return the states of a kind that may be in the same scope as the node."""
        scope = self.scope_of(node)
        return [
            each
            for each in self.by_kind.get(kind, ())
            if node.declaration.may_be_near(each.declaration)
            and not (scope and (its := self.scope_of(each)) and its[0] == scope[0] and its != scope)
        ]

    def scope_of(self, node: Node) -> tuple[str, str] | None:
        """Return the kind and name of a state's scope, or None if the file gives none or an id."""
        if node not in self._scopes:
            named = (
                it
                for link in node.declaration.links
                if link.ref.holds
                for it in self.linked(node, link)
            )
            scopes = self._stated(node) or {scope for it in named for scope in self._stated(it)}
            scope = scopes.pop() if len(scopes) == 1 else None
            self._scopes[node] = scope if scope and is_usable_name(scope[1]) else None
        return self._scopes[node]

    def _stated(self, node: Node) -> set[tuple[str, str]]:
        """Return the scopes that a state names itself, or its own resource if that is a scope."""
        own = node.declaration
        if own.kind in self._scope_kinds:
            return {(own.kind, own.name)}
        return {(link.kind, link.name) for link in own.links if link.kind in self._scope_kinds}
