"""Argument models, and their errors in plain words."""

import difflib
import functools
import re
from collections.abc import Iterable, Mapping
from typing import Annotated, Any, ClassVar, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError, ValidationInfo, model_validator

from salt_ext.core.errors import InputError, Invalid
from salt_ext.core.fields import Selector
from salt_ext.core.resource import without_none
from salt_ext.core.values import (
    IS_NULL,
    IS_UNSET_TEXT,
    UNKNOWN,
    UNSET_TEXT,
    Flag,
    LiteralText,
    Name,
    Seconds,
    StackName,
)

M = TypeVar("M", bound="Model")

_DESTRUCTIVE = ("replace", "delete_data", "prune", "confirm", "purge_tags", "allow_stop", "adopt")
"""Arguments that are offered as a correction only for a very close misspelling."""
_SECRET = re.compile(
    r"secret|passw|token|user_?data|cloud_init|key|credential|contents|profile|metadata", re.I
)


class Model(BaseModel):
    """
    A set of named values that a user has written. An unknown key is refused.

    A null argument counts as left out. A null inside an argument is refused, since a rule that
    loses one of its conditions allows more than was meant.
    """

    model_config = ConfigDict(extra="forbid", defer_build=True, hide_input_in_errors=True)

    never_null: ClassVar[tuple[str, ...]] = ()
    """The arguments whose default allows more than a value would, so that a null is refused."""

    @classmethod
    def refuses_null(cls, key: str, nested: bool) -> bool:
        """Return whether ``key`` may not be null. A ``nested`` model is inside an argument."""
        return key in cls.never_null or (nested and key != "description")

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, given: Any, info: ValidationInfo) -> Any:
        if not isinstance(given, Mapping):
            return given
        known = cls.model_fields
        if strangers := [key for key in given if key not in known]:
            raise ValueError("; ".join(unknown(key, known) for key in strangers))
        # The context is the outermost type. A model that our own code constructs has none.
        nested = info.context not in (None, cls)
        for key, value in given.items():
            if value is None and cls.refuses_null(key, nested):
                raise ValueError(f"`{key}` {IS_NULL}")
        return without_none(given)

    @model_validator(mode="after")
    def _no_unset_secret(self: M) -> M:
        for key in _secret_fields(type(self)):
            value = getattr(self, key)
            if value == UNSET_TEXT and not isinstance(value, LiteralText):
                raise ValueError(f"`{key}` {IS_UNSET_TEXT}. Set the key, or leave `{key}` out")
        return self

    @classmethod
    def check(cls: type[M], given: Any, what: str = "arguments") -> M:
        """Return ``given`` as this model, or raise an error that calls it ``what``."""
        try:
            return cls.model_validate(given, context=cls)
        except ValidationError as error:
            problems = [each for each in error.errors() if each["loc"]]
            is_certain = any(not is_about(each, UNKNOWN) for each in problems)
            refusal = (Invalid if is_certain else InputError)(f"Bad {what}: {explain(error)}.")
            raise refusal.blaming(str(each["loc"][0]) for each in problems) from None

    def given(self, *fields: str) -> dict[str, Any]:
        """Return those of ``fields`` that have a value, by name."""
        return {field: value for field in fields if (value := getattr(self, field)) is not None}

    def require(self, purpose: str, *fields: str) -> None:
        """Raise "To <purpose>, give ..." unless each of ``fields`` has a value."""
        if missing := [field for field in fields if getattr(self, field) is None]:
            raise InputError(f"To {purpose}, give {' and '.join(f'`{m}`' for m in missing)}.")

    def but(self: M, **values: Any) -> M:
        """Return a copy that has these values, which are not checked."""
        return self.model_copy(update=values)


def is_about(problem: Mapping[str, Any], *stand_ins: str) -> bool:
    """Return whether pydantic's problem is with a text that stands for a value yet to come."""
    value = problem["input"]
    if isinstance(value, list) and all(isinstance(each, str) for each in value):
        value = " ".join(value)
    texts = (value if isinstance(value, str) else "", problem["msg"])
    return any(each in text for each in stand_ins for text in texts)


@functools.cache
def _secret_fields(model: type[Model]) -> tuple[str, ...]:
    return tuple(name for name, field in model.model_fields.items() if not field.repr)


class Arguments(Model):
    """What every state takes."""

    name: Name
    """The resource's name, or its id."""
    profile: Annotated[Any, Selector] = Field(None, repr=False)
    """A mapping of connection settings, or the config or pillar key that holds one."""
    timeout: Seconds | None = None
    """The longest that any one wait may take, in seconds."""
    replace: Flag = False
    """Delete and create again when a field differs that cannot change in place."""
    stack: Annotated[StackName | None, Selector] = None
    """The stack that owns the resource. Default: the runner's, else the profile's, else none."""
    adopt: Annotated[Flag | StackName, Field(union_mode="left_to_right")] = False
    """
    Take over a resource that salt-ext did not create, or that belongs to no stack. The name of
    another stack, in place of `True`, moves the resource from that stack.
    """
    protect: Flag | None = None
    """Refuse to delete or replace it, until a state says `protect: False`."""
    renamed_from: Name | None = None
    """The name that this state had. The resource is renamed, and nothing is created."""
    delete_data: Flag = False
    """Allow a delete or a replace that loses the data which the resource holds."""

    def connection(self) -> dict[str, Any]:
        """Return the arguments that go to every execution function."""
        return self.given("profile", "timeout")


def unknown(key: Any, known: Iterable[str]) -> str:
    """Return the message for an unknown key, with the known key that is closest to it."""
    spelt = {name.lower(): name for name in sorted(known)}
    known = list(spelt)
    text = str(key).strip().lower()
    safe = [name for name in known if name not in _DESTRUCTIVE]
    near = (
        difflib.get_close_matches(text, known, 1, cutoff=0.85)
        or difflib.get_close_matches(text, safe, 1)
        or [name for name in safe if text.startswith(name) or name.startswith(text)]
    )
    advice = f"did you mean `{spelt[near[0]]}`?" if near else f"known: {', '.join(spelt.values())}"
    return f"`{key}` is unknown ({advice})"


def explain(error: ValidationError, argument: str | None = None) -> str:
    """Return pydantic's errors as one message that names each place and quotes no secret."""
    problems = (explain_problem(each, argument) for each in error.errors(include_url=False))
    return "; ".join(dict.fromkeys(problems))


def explain_problem(problem: Mapping[str, Any], argument: str | None = None) -> str:
    """Return one of pydantic's errors in plain words."""
    path = [argument, *problem["loc"]] if argument else problem["loc"]
    # Pydantic names the branches of a union in the path, as in "function-after[...]".
    place = "".join(
        f"[{part}]" if isinstance(part, int) else f".{part}"
        for part in path
        if isinstance(part, int) or "[" not in part
    ).lstrip(".")
    message = problem["msg"].removeprefix("Value error, ")
    if problem["type"] == "missing":
        message = "is required"
    elif problem["type"] != "value_error":
        message = re.sub(r" or instance of \w+|, unable to .*", "", message)
        message = message.replace("Input should", "should").replace("dictionary", "mapping")
        if isinstance(problem["input"], str | int | float) and not _SECRET.search(place):
            message += f", not {problem['input']!r:.60}"
    return f"`{place}`: {message}" if place else message
