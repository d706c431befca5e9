"""Failures that a user can act on. Each message names the cause and, where there is one, a fix."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, TypeVar

E = TypeVar("E", bound="CloudError")


class Remedy(NamedTuple):
    """The argument that would allow a refused change. An old state may have no such argument."""

    argument: str
    cause: str
    """The message without the advice to set that argument."""


class CloudError(Exception):
    """A failure that is shown to the user as it is, without a traceback."""

    changes: dict[str, Any] | None = None
    """What a long step did before it failed, where that differs from its plan."""
    remedy: Remedy | None = None
    at_fault: tuple[str, ...] = ()
    """The arguments whose values cannot be honoured, where that is known."""

    def blaming(self: E, arguments: Iterable[str]) -> E:
        """Return this error, with the arguments that have caused it."""
        self.at_fault = tuple(arguments)
        return self

    def allowed_by(self: E, argument: str, advice: str) -> E:
        """Return this error, with the advice that ``argument`` would allow the change."""
        self.remedy = Remedy(argument, cause=str(self))
        self.args = (f"{self} {advice}",)
        return self


class InputError(CloudError):
    """The arguments cannot be honoured. It is raised before anything changes."""


class Invalid(InputError):
    """The arguments are wrong, whatever the values turn out to be that a dry run cannot know."""


class NotFound(CloudError):
    """A name or an id matches nothing."""

    def __init__(self, message: str, sought: str | None = None) -> None:
        super().__init__(message)
        self.sought = sought
        """The name or the id, where it is one that a state refers to."""


class Ambiguous(CloudError):
    """A name matches more than one resource."""


class Exists(CloudError):
    """A create met a resource that somebody else made."""


class Blocked(CloudError):
    """Other resources need the one that should be deleted."""

    def __init__(self, message: str, holders: Sequence[dict[str, Any]] = ()) -> None:
        super().__init__(message)
        self.holders = list(holders)


class WaitTimeout(CloudError):
    """A deadline passed."""


class Incomplete(CloudError):
    """The provider has left out something that the state depends on."""

    def __init__(self, where: str, what: str) -> None:
        super().__init__(
            f"{where} lacks {what}, and nothing is concluded without it. Run again; "
            "if it stays so, check the endpoint, and report it as a bug."
        )


class JournalError(CloudError):
    """Salt's cache directory cannot be used."""


class Unreachable(CloudError):
    """No connection could be made, so the request never left."""


class ProviderError(CloudError):
    """A call failed, in the provider's own words or for want of a reply."""

    def __init__(
        self,
        message: str,
        code: str = "",
        *,
        passing: bool = False,
        uncertain: bool = False,
        retry_after: float = 0.0,
        status: int | None = None,
    ) -> None:
        super().__init__(message)
        self.code = code
        self.passing = passing or uncertain
        """The same call may work later."""
        self.uncertain = uncertain
        """The call may have taken effect."""
        self.retry_after = retry_after
        self.status = status
        """The HTTP status of the reply."""
