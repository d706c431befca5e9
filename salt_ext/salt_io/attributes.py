"""Replaces each ``ref`` in a state's arguments by the attribute that it stands for."""

from collections.abc import Mapping
from typing import Any

from salt_ext.core import registry
from salt_ext.core.connection import Work
from salt_ext.core.deferred import Reference, references_in, substituted
from salt_ext.core.errors import CloudError, InputError, NotFound
from salt_ext.core.plan import is_planned
from salt_ext.core.reader import Reader
from salt_ext.core.references import Resolver
from salt_ext.core.resource import Resource, label, mark_of, without_none
from salt_ext.core.run import Run
from salt_ext.core.values import UNKNOWN
from salt_ext.salt_io.host import SaltHost

_OF_THE_CONNECTION = ("profile", "region", "project", "zone", "alias", "location")


class Attributes:
    """Resolves one state's references. The kind of an old ``boto_*`` state is just ``aws``."""

    def __init__(self, host: SaltHost, run: Run, kind_name: str, given: Mapping[str, Any]) -> None:
        self._host, self._run, self._kind_name, self._given = host, run, kind_name, given
        self._kind = registry.kind(kind_name) if kind_name in registry.names() else None
        self.unknown: list[str] = []
        """The arguments that hold a value which a dry run cannot know."""
        self.about_itself: list[str] = []
        """The arguments that refer to the state's own resource, which does not exist yet."""

    def resolved(self, removing: bool) -> dict[str, Any] | None:
        """Return the arguments, or None if ``removing`` and what selects the resource is gone."""
        for reference in references_in(self._given):
            reference.check()
        values, value_of = dict(self._given), self._value if removing else self._value_unless_own
        for name, value in self._given.items():
            if not any(references_in(value)):
                continue
            try:
                values[name] = substituted(value, lambda it: value_of(it, name))  # noqa: B023
            except NotFound:
                if not removing:
                    raise
                if name in ("name", *(self._kind.selectors if self._kind else ())):
                    return None
                del values[name]
                if self._kind and name in self._kind.partly_known:
                    values[name] = substituted(value, self._value_if_any)
        return values

    def _value_unless_own(self, reference: Reference, argument: str) -> Any:
        try:
            return self._value(reference, argument)
        except NotFound:
            if argument == "name" or not self._is_own(reference):
                raise
        self.about_itself.append(argument)
        self.unknown.append(argument)
        return UNKNOWN

    def _is_own(self, reference: Reference) -> bool:
        named = (reference.kind, reference.name) == (self._kind_name, str(self._given["name"]))
        return named and all(it in (None, self._given.get(k)) for k, it in reference.scope.items())

    def _value_if_any(self, reference: Reference) -> Any:
        try:
            return self._value(reference, "")
        except NotFound:
            return UNKNOWN

    def _value(self, reference: Reference, argument: str) -> Any:
        found = self._resource(reference)
        value: Any = found
        for key in reference.attribute.split("."):
            if isinstance(value, list):
                value = value[int(key)] if key.isdigit() and int(key) < len(value) else None
            else:
                value = value.get(key) if isinstance(value, Mapping) else None
        if value is not None and not is_planned(value):
            return value
        if not is_planned(found["id"]) and not self._is_pending(found):
            noun = registry.noun_of(reference.kind)
            raise InputError(f"`{argument}`: {noun} {label(found)} has no `{reference.attribute}`.")
        for each in self._kind.references if self._kind else ():
            named = each.ref and (each.path[0], each.ref.kind) == (argument, reference.kind)
            if named and reference.attribute in ("id", "arn"):
                return reference.name
        self.unknown.append(argument)
        return UNKNOWN

    def _is_pending(self, found: Resource) -> bool:
        """Return whether an earlier state of this dry run would change it, as by starting it."""
        return any(
            each.pending and (each.report.get("resource") or {}).get("id") == found["id"]
            for each in (self._run.history.turns.values() if self._run.test else ())
        )

    def _resource(self, reference: Reference) -> Resource:
        found, stack = self._found(reference), reference.scope.get("stack")
        if stack and mark_of(found, "stack") != stack:
            raise _not_in_stack(reference)
        return found

    def _found(self, reference: Reference) -> Resource:
        if self._run.may_batch and "stack" not in reference.scope:
            try:
                return self._read(reference, batched=True)
            except CloudError:
                pass
        return self._read(reference, batched=False)

    def _read(self, reference: Reference, batched: bool) -> Resource:
        kind, provider = registry.kind(reference.kind), registry.provider(reference.kind)
        keys = [key for key in ("profile", *provider.overrides) if key in _OF_THE_CONNECTION]
        own = self._given if provider is registry.provider(self._kind_name) else {}
        connection = without_none({key: reference.scope.get(key, own.get(key)) for key in keys})
        scope = {key: value for key, value in reference.scope.items() if key not in keys}
        cloud = self._host.connect(kind.name, **connection)
        own_stack = self._given.get("stack") or self._run.options.stack or cloud.profile.stack
        stack = scope.pop("stack", None) or own_stack
        with cloud.working(Work({"stack": str(stack).strip()} if stack else {})):
            reader = Reader(self._run, cloud, connection, batched)
            if referred := kind.find_reference(reader, reference):
                return referred
            within = {each.name: each for each in kind.scope_arguments}
            if scope.keys() <= within.keys():
                if "stack" in reference.scope:
                    namesakes = reader.matches(kind.name, reference.name)
                    if all(mark_of(each, "stack") != stack for each in namesakes):
                        raise _not_in_stack(reference)
                names = Resolver(lambda kind, name, where: reader.ref(kind, name, **where).resource)
                where = {
                    each.key: names.names(each.ref, str(scope[key]))
                    for key, each in within.items()
                    if key in scope and each.ref
                }
                found = reader.ref(kind.name, reference.name, **where).resource
                # A listing has a null for what costs a further call.
                first = reference.attribute.partition(".")[0]
                if is_planned(found["id"]) or found.get(first) is not None:
                    return found
                return reader.call(f"{kind.name}.get", name=found["id"]) or found
            got = reader.call(f"{kind.name}.get", name=reference.name, **scope)
            return got or reader.ref(kind.name, reference.name).resource


def _not_in_stack(reference: Reference) -> NotFound:
    return NotFound(
        f"The stack {reference.scope['stack']} has no {registry.noun_of(reference.kind)} with the "
        f"name or id {reference.name!r}. Check the spelling and the region, or apply that "
        "stack first."
    )
