"""Tells an argument that was written with no value from one that was left out."""

from collections.abc import Mapping
from typing import Any

from pydantic import model_validator

from salt_ext.core.arguments import Model


class NullAware(Model):
    """For a kind whose delete must not be widened by an argument that a template left empty."""

    _nulls: frozenset[str] = frozenset()

    @model_validator(mode="wrap")
    @classmethod
    def _note_null_arguments(cls, given: Any, validate: Any) -> Any:
        model = validate(given)
        if isinstance(given, Mapping):
            model._nulls = frozenset(key for key, value in given.items() if value is None)
        return model

    def written_empty(self, *fields: str) -> list[str]:
        """Return those of ``fields`` that were written as null."""
        return [field for field in fields if field in self._nulls]
