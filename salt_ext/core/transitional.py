"""The earlier spellings of the hooks, until every kind has the present ones."""

import functools
import importlib
import inspect
from collections.abc import Iterator
from typing import Any

from salt_ext.core import duplicates
from salt_ext.core.errors import InputError
from salt_ext.core.plan import Plan, Step
from salt_ext.core.resource import Resource

RENAMED = {"detail": "observe", "remove": "delete_and_wait", "referred": "find_reference"}
_readers: list[Any] = [None]


def _core(name: str) -> Any:
    return importlib.import_module(f"salt_ext.core.{name}")


def cannot_change(*arguments: Any) -> InputError:
    error: InputError = _core("planner").cannot_change(*arguments)
    return error


def _either_way(method: Any) -> Any:
    takes_reader = len(inspect.signature(method).parameters) == 4

    @functools.wraps(method)
    def plan_delete(self: Any, *arguments: Any) -> Any:
        if len(arguments) == 3:
            _readers[0] = arguments[0]
        return method(self, *_readers[:takes_reader], *arguments[-2:])

    return plan_delete


class Transitional:
    def __init_subclass__(cls, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        own: Any = cls
        own.as_written = set(vars(cls))
        for old, new in RENAMED.items():
            if method := vars(cls).get(old) or vars(cls).get(new):
                setattr(cls, old, method)
                setattr(cls, new, method)
        if "plan_delete" in vars(cls):
            own.plan_delete = _either_way(own.plan_delete)

    def detail(self: Any, reader: Any, wanted: Any, found: Resource) -> Resource:
        raise NotImplementedError

    def remove(self: Any, cloud: Any, found: Resource) -> Resource:
        raise NotImplementedError

    def referred(self: Any, reader: Any, reference: Any) -> Resource | None:
        raise NotImplementedError

    def present(self: Any, reader: Any, wanted: Any) -> Plan:
        plan: Plan = _core("planner").present(self, reader, wanted)
        return plan

    def absent(self: Any, reader: Any, wanted: Any) -> Plan:
        plan: Plan = _core("planner").absent(self, reader, wanted)
        return plan

    def mine(self: Any, reader: Any, wanted: Any) -> list[Resource]:
        _readers[0] = reader
        return list(_core("ownership").to_manage(self, reader, wanted))

    def plan(self: Any, wanted: Any, found: Resource | None) -> list[Step]:
        return list(_core("planner").steps_for(self, _readers[0], wanted, found))

    def managed(self: Any, wanted: Any) -> Any:
        return self.without_create_only(wanted)

    def _has_selection(self) -> bool:
        return sum("selection" in vars(each) for each in type(self).__mro__) > 1

    def selects_by_name(self: Any, wanted: Any) -> bool:
        return not self._has_selection() or self.selection(wanted).by_name

    def selects_many(self: Any, wanted: Any) -> bool:
        return bool(self._has_selection() and self.selection(wanted).many)

    def lock_name(self: Any, wanted: Any) -> str:
        return str(wanted.name)

    def plan_removal(self: Any, reader: Any, wanted: Any, found: Resource) -> Iterator[Step]:
        yield from self.plan_delete(reader, wanted, found)

    def aftermath(self: Any, reader: Any, wanted: Any) -> dict[str, Any]:
        return {}

    def removal(self: Any, found: Resource) -> dict[str, Any]:
        return {"name": found["id"]}

    def holds(self: Any, resource: Resource, kind: str, target: Resource) -> bool:
        return True

    def in_use(self: Any, reader: Any, wanted: Any, found: Resource) -> bool:
        return bool(self._is_used(reader, found))

    def export(self: Any, survey: Any) -> Iterator[Any]:
        for found in survey.all(self.name) if self.exportable else ():
            if self.is_exported(survey, found):
                yield self.exported(survey, found)

    def old_update_step(
        self: Any, function: str, wanted: Any, found: Resource, changes: Any, values: Any
    ) -> Step:
        if hasattr(self, "update_step"):
            step: Step = self.update_step(function, wanted, found, changes)
        else:
            step = self.step(function, found, changes, **values)
        return step

    def _leave(self: Any, reader: Any, found: Resource, reason: str, ours: bool) -> None:
        _core("planner").leave(self, reader, found, reason, ours)

    def _original(
        self: Any, reader: Any, wanted: Any, matches: list[Resource]
    ) -> tuple[Resource | None, list[Resource]]:
        used = functools.partial(self.in_use, reader, wanted)
        return duplicates.split(self, reader.cloud, wanted.name, matches, used)
