"""Opens the connections that a stack's states use, and holds their leases."""

import contextlib
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from salt_ext.core import interrupt, registry, usage
from salt_ext.core.connection import Connection
from salt_ext.core.errors import CloudError
from salt_ext.core.resource import without_none
from salt_ext.legacy.connection import profile_of
from salt_ext.salt_io.host import SaltHost
from salt_ext.stack.declared import is_native
from salt_ext.stack.engine import Engine
from salt_ext.stack.graph import Node


@dataclass(frozen=True, eq=False)
class Place:
    """An account and region, or the like of another provider, with an open connection."""

    provider: str
    arguments: dict[str, Any]
    """The arguments that make a state or a function use this connection."""
    cloud: Connection


class Places:
    """
    The place of each cloud state.

    Opening a connection costs no call. A state whose profile is bad has no place, and fails when it
    runs.
    """

    def __init__(self, engine: Engine, nodes: Sequence[Node]) -> None:
        self._engine, self._host = engine, SaltHost(engine.scope)
        self._opened: dict[str, Place] = {}
        self.of: dict[Node, Place] = {}
        self._nodes = [node for node in nodes if node.declared]
        for node in self._nodes:
            with contextlib.suppress(CloudError):
                self.of[node] = self.need(node)
        self.used = list(dict.fromkeys(self.of.values()))

    def need(self, node: Node) -> Place:
        """Return a state's place, or raise the error of its bad profile."""
        return self._open(node.declaration.kind, self._arguments(node))

    def stack_of(self, node: Node) -> str | None:
        """Return a state's stack: its own, else the run's, else its profile's."""
        own = node.low.get("stack") or self._engine.options.stack
        if own or node not in self.of:
            return own and str(own).strip()
        return self.of[node].cloud.profile.stack

    def unused(self) -> Iterator[tuple[str, bool]]:
        """
        Yield each provider that is set up and has no state here, and whether it has a profile.

        A provider that has states is left out: its default profile may lead to another copy of the
        stack.
        """
        used = {registry.provider(node.declaration.kind).name for node in self._nodes}
        for provider in (each for each in registry.providers() if each.name not in used):
            has_profile = bool(self._engine.scope["__salt__"]["config.get"](provider.name, None))
            if has_profile or any(map(os.environ.get, provider.runner.CREDENTIALS)):
                yield provider.name, has_profile

    def has_used(self, provider: str, stack: str) -> bool:
        """Return whether the stack may have used a provider, going by this machine's cache."""
        caches = [place.cloud.cache for place in self.used]
        return not caches or usage.is_noted(caches[0], provider, stack)

    def open(self, provider: str, **arguments: Any) -> Place:
        """Return the place that these connection arguments lead to, or the default profile's."""
        return self._open(provider, without_none(arguments))

    @contextlib.contextmanager
    def leased(self, url: str | None) -> Iterator[None]:
        """Hold the lease at ``url`` or, without one, the leases that the profiles name."""
        leases: dict[str, Connection] = {}
        for place in self.used:
            if chosen := url or place.cloud.profile.lock:
                leases.setdefault(chosen, place.cloud)
        with contextlib.ExitStack() as held:
            with interrupt.caught():
                # A fixed order keeps two runs from each holding what the other waits for.
                for each in sorted(leases):
                    held.enter_context(self._host.leased(leases[each], each))
                interrupt.check()
            yield

    def _arguments(self, node: Node) -> dict[str, Any]:
        if not is_native(node.low):
            return {"profile": profile_of(self._engine.scope, node.low)}
        keys = ("profile", *registry.provider(node.declaration.kind).overrides)
        return without_none({key: node.low.get(key) for key in keys})

    def _open(self, kind: str, arguments: dict[str, Any]) -> Place:
        provider = registry.provider(kind).name
        if (key := repr((provider, arguments))) not in self._opened:
            cloud = self._host.connect(provider, **arguments)
            self._opened[key] = Place(provider, arguments, cloud)
        return self._opened[key]
