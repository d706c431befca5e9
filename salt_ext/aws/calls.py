"""How an AWS kind is created, changed, tagged and deleted. Calls have boto3's names."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from salt_ext.aws.arguments import to_api
from salt_ext.aws.client import Account
from salt_ext.core.errors import InputError
from salt_ext.core.fields import arguments_of
from salt_ext.core.operation import Found, Parameters, operation
from salt_ext.core.resource import Resource

HELD = ("DependencyViolation", "InvalidGroup.InUse", "DeleteConflict", "ResourceInUse")


@dataclass(frozen=True)
class Create:
    """The call that makes a resource, and what keeps a repeat of it from making a second."""

    call: str
    id: str | None
    """The JMESPath of the new id in the reply. None if the name is the id."""
    waiter: str | None = None
    """The waiter for a new resource. Without one, it is ready once a read shows it."""
    name: str | None = None
    """The parameter for the name, if the name is not a tag."""
    token: str | None = None
    """The parameter for a client token, with which a repeat makes nothing new."""
    conflicts: tuple[str, ...] = ()
    """The error codes for a unique key that is taken."""
    idempotent: bool = False
    """A repeat gives the first call's answer, with no token."""
    token_dashes: bool = True
    """It is false for a client token that may hold only letters and digits."""
    needs: tuple[str, ...] = ()
    """For the permissions: further actions that a create needs, and a delete does not."""
    needs_with: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """For the permissions: the actions that a create needs only if it has a certain argument."""


@dataclass(frozen=True)
class Delete:
    """The call that deletes a resource."""

    call: str
    waiter: str | None = None
    """The waiter for the delete. Without one, the resource is gone once no read shows it."""
    held: tuple[str, ...] = HELD
    """The error codes for "in use". They are retried while the holders are leaving."""
    restorable: bool = False
    """The delete can be taken back, so a later read that shows the resource is believed."""


@dataclass(frozen=True)
class Tagging:
    """The calls that add and remove tags. botocore's model tells the shape in which tags go."""

    add: str
    remove: str
    parameter: str
    """The parameter that names the resource."""
    value: str = "id"
    """The key of the resource whose value goes into ``parameter``."""
    more: Mapping[str, str] = field(default_factory=dict)
    """Parameters that never vary."""

    def naming(self, shapes: Mapping[str, Any], found: Resource) -> dict[str, Any]:
        """Return the parameters that name a resource in a call whose parameters have ``shapes``."""
        value = found[self.value]
        is_list = shapes[self.parameter].type_name == "list"
        return {self.parameter: [value] if is_list else value, **self.more}


def action(call: str) -> str:
    """Return a call's IAM action: ``CreateVpc`` for ``create_vpc``. IAM ignores letter case."""
    return call if "_" not in call else call.title().replace("_", "")


def Update(
    call: str, *fields: str, text: str, together: bool = False, waiter: str | None = None
) -> Callable[..., Resource]:
    """
    Return an operation that sets ``fields`` in one call, and ends once a read shows them.

    With ``together`` the call resets what it is not given, so the others keep their values.
    """

    def parameters(kind: Any) -> Parameters:
        return {name: (arguments_of(kind.arguments)[name].annotation, False) for name in fields}

    @operation(action(call), updates=fields, parameters=parameters)
    def update(self: Any, aws: Account, found: Found, **given: Any) -> Resource:
        if not given:
            raise InputError(f"Give one of {', '.join(f'`{name}`' for name in fields)}.")
        wanted = self.resolver(aws, found).model(self.arguments.model_construct(**given))
        keys = {name: arguments_of(self.arguments)[name].key for name in fields}
        kept = {name: found.get(key) for name, key in keys.items() if together}
        self.call(aws, call, found, **to_api(self.arguments, kept | wanted.given(*given)))
        shown: Resource = self.until_shown(aws, found, wanted, *given)
        return self.wait(aws, waiter, shown) if waiter else shown

    update.__doc__ = text
    return update
