"""The arguments of each function of ``infra``, and their checks."""

import contextlib
from collections.abc import Iterator, Mapping, Sequence
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from salt_ext.aws.tagging import TagSelector
from salt_ext.core.arguments import Model
from salt_ext.core.errors import InputError
from salt_ext.core.run import RunOptions
from salt_ext.core.values import Flag, LockUrl, Lower, Name, Seconds, StackName, Whole, Word
from salt_ext.salt_io.compat import salt_engine
from salt_ext.stack.engine import Engine

WIDTH = 10
_ENROLL_TIMEOUT = 600.0
_NEVER_EMPTY = ("stack", "target", "retire", "lock", "plan", "save")


def _split(value: Any) -> Any:
    """Return the items of ``a,b``, of a list, or of a list of those."""
    if isinstance(value, list | tuple):
        return [each for item in value for each in _split(item)]
    return [each for each in value.split(",") if each] if isinstance(value, str) else [value]


def _without_extension(names: list[str]) -> list[str]:
    return [name.removesuffix(".sls") for name in names]


def _width(value: Any) -> Any:
    return (WIDTH if value else 1) if isinstance(value, bool) else value


Names = Annotated[list[Name], BeforeValidator(_split)]
Words = Annotated[list[Word], BeforeValidator(_split)]
Provider = Annotated[Literal["aws", "clc", "gcp"], Lower]


class Request(Model):
    sls: Names = Field(default_factory=list)
    pillar: Any = Field(None, repr=False)
    saltenv: Name | None = None
    pillarenv: Name | None = None
    stack: StackName | None = None

    @model_validator(mode="before")
    @classmethod
    def _nothing_empty(cls, given: Any) -> Any:
        """Refuse an empty value: `target=$UNSET` must not come to mean every state."""
        for key in _NEVER_EMPTY if isinstance(given, Mapping) else ():
            if key in given and given[key] in (None, "", []):
                raise ValueError(f"`{key}` is empty; give it a value, or leave it out")
        return given

    @property
    def options(self) -> RunOptions:
        """What holds for every state of the run, unless the state says otherwise."""
        return RunOptions(stack=self.stack)

    @contextlib.contextmanager
    def engine(self, config: Mapping[str, Any], test: bool) -> Iterator[Engine]:
        """Set up a run with this request's pillar and environment."""
        if self.pillar is not None and not isinstance(self.pillar, Mapping):
            raise InputError("""`pillar` must be a mapping, such as pillar='{"size": 3}'.""")
        with salt_engine(config, test, self.pillar, self.saltenv, self.pillarenv) as salt:
            yield Engine(salt, test, self.options)

    @property
    def files(self) -> Sequence[str]:
        if not self.sls:
            raise InputError("Name at least one SLS, as in `salt-run infra.plan network web`.")
        return self.sls


class Job(Request):
    prune: Flag = False
    target: Annotated[Names, Field(min_length=1)] | None = None
    lock: LockUrl | None = None
    delete_data: Flag = False
    adopt: Flag = False
    retire: Annotated[Names, AfterValidator(_without_extension)] | None = None

    @model_validator(mode="after")
    def _prunes_a_whole_stack(self) -> "Job":
        if self.prune and self.target:
            raise ValueError("`prune` needs all the states, so it cannot go with `target`")
        if self.retire and not self.prune and not isinstance(self, Destroy):
            raise ValueError("`retire` says what a prune may delete, so it needs prune=True")
        return self

    @property
    def options(self) -> RunOptions:
        prefix = f"{self.saltenv or 'base'}:"
        retired = frozenset(each.removeprefix(prefix) for each in self.retire or ())
        given = self.given("stack", "lock", "delete_data", "adopt", "prune")
        return RunOptions(**given, retired=retired)


class Plan(Job):
    save: Name | None = None
    confirm: Flag = False
    """It changes no plan. It is taken so that a plan and its run can have the same arguments."""


class Change(Job):
    parallel: Annotated[Whole, Field(ge=1, le=200), BeforeValidator(_width)] = WIDTH
    progress: Flag = True
    test: Flag = False
    confirm: Flag = False


class Destroy(Change):
    """Here ``retire`` needs no ``prune``: it also frees what the states share with a gone file."""


class Apply(Change):
    plan: Name | None = None
    enroll: Flag = False
    enroll_timeout: Seconds = _ENROLL_TIMEOUT


class Enroll(Request):
    target: Annotated[Names, Field(min_length=1)] | None = None
    timeout: Seconds = _ENROLL_TIMEOUT
    test: Flag = False


class Policy(Job):
    read_only: Flag | None = None
    part: Annotated[Whole, Field(ge=1)] | None = None


class Located(Request):
    """A request that says where to look, since no state does."""

    providers: Annotated[list[Provider], BeforeValidator(_split)] | None = None
    profiles: dict[Provider, Names] | None = None
    regions: Words | None = None
    locations: Words | None = None
    zones: Words | None = None

    @model_validator(mode="before")
    @classmethod
    def _profiles_by_provider(cls, given: Any) -> Any:
        """A plain list of profiles is of the one provider that is named, or of AWS."""
        if not isinstance(given, Mapping) or isinstance(given.get("profiles"), Mapping | None):
            return given
        providers = _split(given.get("providers") or "aws")
        if len(providers) > 1:
            raise ValueError("with several providers, write `profiles` as {aws: [a, b], gcp: c}")
        return {**given, "profiles": {providers[0]: given["profiles"]}}


class Inventory(Located):
    tags: TagSelector | None = None


class DestroyByName(Change, Located):
    @model_validator(mode="after")
    def _names_a_whole_stack(self) -> "DestroyByName":
        if not self.stack:
            raise ValueError("name the SLS files to destroy, or give stack=NAME for all of a stack")
        if self.target or self.retire or self.adopt:
            raise ValueError("`target`, `retire` and `adopt` go with SLS names")
        return self


class Roster(Inventory):
    address: Literal["public", "private"] | None = None


class Migrate(Request):
    path: Name | None = None
    overwrite: Flag = False


class Export(Request):
    provider: Provider = "aws"
    profile: Name | None = None
    """Only a key: a mapping would put its secrets into the file."""
    region: Word | None = None
    vpc: Name | None = None
    location: Name | None = None
    zone: Word | None = None
    path: Name | None = None
    overwrite: Flag = False

    @model_validator(mode="after")
    def _fits_the_provider(self) -> "Export":
        owners = {"region": "aws", "vpc": "aws", "location": "clc", "zone": "gcp"}
        for key in self.given(*owners):
            if owners[key] != self.provider:
                raise ValueError(f"`{key}` goes with provider={owners[key]}")
        return self
