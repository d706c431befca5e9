"""What the old states' arguments have in common."""

import json
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Annotated, Any, ClassVar

from pydantic import (
    BeforeValidator,
    Field,
    ValidationError,
    ValidationInfo,
    field_validator,
    model_validator,
)

from salt_ext.aws.tagging import Tags
from salt_ext.core.arguments import Model
from salt_ext.core.resource import without_none
from salt_ext.core.values import Name, Seconds, Text, file_text

if TYPE_CHECKING:
    from salt_ext.legacy.job import Job


def _numbers_as_text(tags: Any) -> Any:
    if not isinstance(tags, Mapping):
        return tags
    return {key: str(tag) if isinstance(tag, float) else tag for key, tag in tags.items()}


OldTags = Annotated[Tags, BeforeValidator(_numbers_as_text)]
"""The old modules stored ``1.10`` as ``1.1``, and such a tag is adopted as it is."""


AsText = BeforeValidator(lambda value: str(value) if isinstance(value, bool | float) else value)
"""Annotates text that the old modules made of whatever YAML had read."""


def _parsed(value: Any) -> Any:
    try:
        return json.loads(file_text(value)) if isinstance(value, str) else value
    except ValueError as error:
        raise ValueError(f"is text, but not JSON ({error})") from None


MaybeJson = BeforeValidator(_parsed)


def unsupported(reason: str) -> BeforeValidator:
    """Annotates an old argument that can only be left empty."""

    def check(value: Any) -> None:
        if value:
            raise ValueError(f"is not supported: {reason}")

    return BeforeValidator(check)


def is_empty(value: Any) -> bool:
    return value is False or value in (None, "", [], {})


def api_filters(filters: Mapping[str, Any]) -> dict[str, Any]:
    """boto 2 took ``instance_type`` for ``instance-type``."""
    return {
        name if name.startswith("tag:") else name.replace("_", "-"): value
        for name, value in filters.items()
    }


class OldModel(Model):
    """An empty value that means nothing else counts as left out, as for the old modules."""

    exclusive: ClassVar[tuple[tuple[str, ...], ...]] = ()
    """Groups of fields of which at most one may be given."""
    needed: ClassVar[tuple[tuple[str, ...], ...]] = ()
    """Groups of fields of which exactly one must be."""
    omitted: ClassVar[dict[str, Any]] = {}
    """Defaults that strip something. An empty pillar value must not, so a null gets none."""

    @classmethod
    def refuses_null(cls, key: str, nested: bool) -> bool:
        """Old formulas fill in every key, so only those of ``never_null`` are refused."""
        return key in cls.never_null

    @model_validator(mode="before")
    @classmethod
    def _without_blanks(cls, given: Any) -> Any:
        if not isinstance(given, Mapping):
            return given
        return cls.omitted | {key: None if value == "" else value for key, value in given.items()}

    @field_validator("*", mode="wrap")
    @classmethod
    def _of_any_shape(cls, value: Any, check: Callable[[Any], Any], info: ValidationInfo) -> Any:
        """Take an empty value as left out, except in a removal, where it may narrow the delete."""
        field = cls.model_fields[str(info.field_name)]
        if not is_empty(value) or field.is_required() or cls.__name__.endswith("Absent"):
            return check(value)
        try:
            checked = check(value)
        except ValidationError:
            return field.get_default(call_default_factory=True)
        return None if checked == [value] else checked

    @model_validator(mode="after")
    def _choices(self) -> "OldModel":
        for group in (*self.exclusive, *self.needed):
            chosen = [field for field in group if getattr(self, field)]
            if len(chosen) > 1:
                raise ValueError(f"give only one of {_quoted(chosen)}")
            if not chosen and group in self.needed:
                raise ValueError(f"give one of {_quoted(group)}")
        return self

    def renamed(self, names: Mapping[str, str]) -> dict[str, Any]:
        """Return the given fields by native name. ``names`` maps old to native."""
        return {names[old]: value for old, value in self.given(*names).items()}


def _quoted(fields: Any) -> str:
    return ", ".join(f"`{field}`" for field in fields)


class OldState(OldModel):
    service: ClassVar[str]
    """The prefix of the flat connection options."""
    plain: ClassVar[dict[str, str]] = {}
    """Old to native, for the arguments whose values pass as they are."""
    reshaped: ClassVar[dict[str, str]] = {}
    """Old to native for the rest, so that an error can name what the user wrote."""

    name: Name
    region: Text | None = None
    key: Text | None = Field(None, repr=False)
    keyid: Text | None = Field(None, repr=False)
    profile: Any = Field(None, repr=False)
    timeout: Seconds | None = None

    def native(self, **more: Any) -> dict[str, Any]:
        return self.renamed(self.plain) | without_none(more)

    def old_names(self) -> dict[str, str]:
        """Return the old name for each native one. Of several spellings, take the given one."""
        names = {**self.plain, **self.reshaped}
        given = {names[old]: old for old in self.given(*names)}
        return {native: old for old, native in reversed(names.items())} | given

    def perform(self, job: "Job") -> None:
        raise NotImplementedError
