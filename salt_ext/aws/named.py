"""What the kinds of the data services share: a unique name, tags apart from it, and data."""

from collections.abc import Callable, Iterator
from typing import Annotated, Any, ClassVar, Literal

from pydantic import BeforeValidator, WrapValidator

from salt_ext.aws.client import Account
from salt_ext.aws.iam import documents
from salt_ext.aws.kind import AwsKind, W
from salt_ext.aws.kms.reference import has_key
from salt_ext.core import clock
from salt_ext.core.errors import InputError, ProviderError
from salt_ext.core.fields import arguments_of
from salt_ext.core.operation import Found, Parameters, derived
from salt_ext.core.plan import Changes, Plan, Step
from salt_ext.core.reader import Reader
from salt_ext.core.resource import Resource, label
from salt_ext.core.values import Flag, Name, yes_or_no

NameOrOff = Annotated[Name | Literal[False], BeforeValidator(yes_or_no)]
"""False declares that there is none."""
ResourcePolicy = Annotated[
    documents.Policy, WrapValidator(lambda value, check: {} if value == {} else check(value))
]
"""An empty mapping declares that there is none."""


def for_a_while(seconds: float, *codes: str) -> Callable[[ProviderError], bool]:
    """Return a ``lagging`` test that lets these refusals pass for ``seconds`` from now."""
    deadline = clock.now() + seconds
    return lambda error: error.code in codes and clock.now() < deadline


def settings(*names: str) -> Callable[[Any], Parameters]:
    """Return the ``parameters`` of an operation whose ``**`` stands for these state arguments."""
    return lambda kind: {
        name: (arguments_of(kind.arguments)[name].annotation, False) for name in names
    }


class NamedKind(AwsKind[W]):
    """A kind that AWS knows by a unique name. Its ``outputs`` have ``id``, ``name`` and ``arn``."""

    refuses_namesake = True
    absent_operations: ClassVar[tuple[str, ...]] = ("data",)

    def compare(self, wanted: W, found: Resource, name: str) -> Changes:
        """Take all empty values for the same, and compare a policy and a key by their meaning."""
        old, new = found.get(name), getattr(wanted, name)
        if name in found and not old and not new:
            return {}
        if name == "policy" and new:
            return documents.changes(name, old, new)
        if name == "kms_key" and new and has_key(found, new):
            return {}
        return super().compare(wanted, found, name)

    def finish(self, reader: Reader, wanted: W, plan: Plan) -> Plan:
        old, new = (plan.resource or {}).get("policy"), getattr(wanted, "policy", None)
        for warning in documents.warnings("policy", old, new):
            reader.cloud.warn(warning)
        return plan

    def unprotection(self, wanted: Any, found: Resource, function: str) -> Iterator[Step]:
        """Yield the step that lifts AWS's deletion protection, which the state must ask for."""
        if not found.get("deletion_protection"):
            return
        if wanted.deletion_protection is not False:
            raise InputError(
                f"The {self.noun} {label(found)} has AWS's deletion protection. To delete or "
                "replace it, declare it with `deletion_protection: False`."
            )
        changes = self.changes(wanted, found, "deletion_protection")
        yield self.step(function, found, changes, deletion_protection=False)

    def data_lost(self, reader: Reader, found: Resource) -> str | None:
        return reader.call(f"{self.name}.data", name=found["id"]) if self.holds_data else None

    # Writing

    def wanted(self, aws: Account, found: Resource, **given: Any) -> W:
        """Return an execution function's arguments, with their references resolved."""
        if all(value is None for value in given.values()):
            raise InputError("Give a setting to change.")
        given = {"name": found["id"], **given}
        return self.resolver(aws, found).model(self.arguments.model_construct(**given))

    def shown(self, aws: Account, found: Resource, **given: Any) -> Resource:
        """Wait until a read shows the arguments as ``given``."""
        return self.until_shown(aws, found, self.wanted(aws, found, **given), *given)

    def write_once(
        self,
        aws: Account,
        call: str,
        found: Resource,
        made: Callable[[Resource], object],
        **params: Any,
    ) -> Resource:
        """Send a write that AWS refuses to repeat, and wait until ``made`` says that it shows."""
        self.call(
            aws,
            call,
            found,
            sending=lambda: None,
            done=lambda _: any(map(made, self.fetch(aws, [found["id"]], {}))),
            lagging=lambda error: error.uncertain,
            **params,
        )
        return self.until(aws, found, check=made)

    @derived()
    def data(self, aws: Account, found: Found) -> str | None:
        """Return in words what a delete of the {noun} would lose, or None."""
        return "its data" if self.holds_data else None

    @derived(destroys="find_to_delete")
    def delete(self, aws: Account, name: Name, delete_data: Flag = False) -> Resource | None:
        """Delete the {noun} and wait until it is gone. Returns it, or None if there was none."""
        found = self.recall(aws, name)
        return found and self.delete_and_wait(aws, found)
