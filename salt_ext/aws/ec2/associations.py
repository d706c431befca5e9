"""
The subnets to which the other states of a run give a route table.

A subnet's state can name its table, and a table's state can list its subnets. Neither may take a
subnet from its table where the other gives it one.
"""

from collections.abc import Collection, Iterator
from typing import cast

from salt_ext.aws.client import Account
from salt_ext.core.reader import Reader
from salt_ext.core.references import named_in
from salt_ext.core.resource import Resource
from salt_ext.core.states import DeclaredState


def naming_a_table(reader: Reader, found: Resource) -> Iterator[str]:
    """Yield the ids of the subnets, in the VPC of ``found``, whose own state names a table."""
    for state in reader.other_states("aws_subnet", "present"):
        if state.arguments.get("route_table"):
            yield from _ids(reader, state, [state.name], found["vpc_id"])


def listed(reader: Reader, found: Resource, but: Collection[str | None] = ()) -> Iterator[str]:
    """Yield the ids of the subnets, in the VPC of ``found``, that tables not in ``but`` list."""
    for state in reader.other_states("aws_route_table", "present"):
        if state.name not in but:
            names = list(named_in(state.arguments, ("subnets",)))
            yield from _ids(reader, state, names, found["vpc_id"])


def _ids(reader: Reader, state: DeclaredState, names: list[str], vpc_id: str) -> list[str]:
    """Return the ids of the subnets ``names``, unless the state is of another region or VPC."""
    region = str(state.arguments.get("region") or "").strip().lower()
    if not names or region not in ("", cast(Account, reader.cloud).region):
        return []
    vpcs = named_in(state.arguments, ("vpc",))
    if not all(reader.matches("aws_vpc", each, id=vpc_id) for each in vpcs):
        return []
    return [each["id"] for name in names for each in reader.matches("aws_subnet", name)]
