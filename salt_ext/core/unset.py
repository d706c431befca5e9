"""Refuses to create a resource from what a template has made of a key that is not set."""

from typing import Any

from salt_ext.core.arguments import Arguments
from salt_ext.core.errors import InputError
from salt_ext.core.fields import Place, arguments_of, with_trait
from salt_ext.core.kind import Kind
from salt_ext.core.plan import Plan
from salt_ext.core.reader import Reader
from salt_ext.core.values import IS_UNSET_TEXT, UNSET_TEXT


def check_create(kind: Kind[Any, Any], reader: Reader, wanted: Arguments, plan: Plan) -> None:
    """
    Refuse a create under the name ``None``, outside its stack, or in the provider's default place.

    A resource that exists is not affected, so that one made by accident can still be removed.
    """
    if not any(step.action == "create" for step in plan.steps):
        return
    if wanted.name == UNSET_TEXT:
        raise InputError(f"The name {IS_UNSET_TEXT}. Set the key, or choose another name.")
    fields = arguments_of(type(wanted))
    scope = [name for name, each in fields.items() if each.ref and each.ref.scope]
    is_placed = wanted.given(*scope, *with_trait(type(wanted), Place))
    lacking = {*(() if wanted.stack else ["stack"]), *(() if is_placed else scope)}
    for name in sorted(reader.nulls(kind.name) & lacking):
        raise InputError(
            f"`{name}` is empty, so the {kind.noun} would not be created where it is meant to be. "
            f"Give it a value or, to do without it on purpose, leave `{name}` out."
        )
