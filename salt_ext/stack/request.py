"""What the runner's functions take."""

from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from salt_ext.core.arguments import Model
from salt_ext.core.errors import InputError
from salt_ext.core.values import Flag, Name, Whole
from salt_ext.stack.engine import Engine, open_engine

WIDTH = 10


def _split(value: Any) -> Any:
    """``a,b``, a list, or a list of those."""
    if isinstance(value, list | tuple):
        return [each for item in value for each in _split(item)]
    return [each for each in value.split(",") if each] if isinstance(value, str) else [value]


def _width(value: Any) -> Any:
    return (WIDTH if value else 1) if isinstance(value, bool) else value


Names = Annotated[list[Name], BeforeValidator(_split)]


class Request(Model):
    sls: Names = Field(default_factory=list)
    pillar: Any = Field(None, repr=False)
    saltenv: Name | None = None
    pillarenv: Name | None = None

    def engine(self, master: Mapping[str, Any], test: bool) -> AbstractContextManager[Engine]:
        return open_engine(master, test=test, **self.given("pillar", "saltenv", "pillarenv"))

    @property
    def stack(self) -> Sequence[str]:
        if not self.sls:
            raise InputError("Name at least one SLS, as in `salt-run infra.plan network web`.")
        return self.sls


class Change(Request):
    parallel: Annotated[Whole, Field(ge=1, le=200), BeforeValidator(_width)] = WIDTH
    progress: Flag = True
    test: Flag = False


class Destroy(Change):
    confirm: Flag = False
