"""Lists the resources of a type, in order to find one that the ledger does not name."""

import json

from salt_ext.aws import tagging
from salt_ext.aws.client import Account
from salt_ext.aws.control import known
from salt_ext.aws.control.declared import Declared
from salt_ext.aws.control.observed import MISSING
from salt_ext.aws.control.requests import SERVICE
from salt_ext.aws.control.schema import Json
from salt_ext.aws.failures import DENIED
from salt_ext.core.errors import InputError, ProviderError

_FEW = 10
"""Up to this many resources are read one by one, which is surer than the tag index."""


def listed(aws: Account, declared: Declared) -> dict[str, Json]:
    """Return what the listing shows of each resource in the declared parent, by identifier."""
    schema = declared.schema
    if missing := [name for name in schema.needed_to_list if name not in declared.properties]:
        raise InputError(f"To find a {schema.type}, give {missing[0]} in `properties`.")
    parents = declared.some(schema.listed_by)
    descriptions = aws.api(SERVICE).all(
        "list_resources",
        "ResourceDescriptions",
        TypeName=schema.type,
        ResourceModel=json.dumps(parents) if parents else None,
        done=MISSING,
    )
    return {it["Identifier"]: json.loads(it.get("Properties") or "{}") for it in descriptions}


def candidates(aws: Account, declared: Declared, name: str) -> list[str]:
    """Return the identifiers that are worth a read, for a state of this name."""
    found = list(listed(aws, declared))
    schema = declared.schema
    own_name = declared.properties.get(schema.name_property or "")
    is_told_by_identifier = not declared.key or (
        list(declared.key) == [schema.name_property] and known.has_name_in_identifier(schema.type)
    )
    if len(found) <= _FEW or not (is_told_by_identifier and schema.tag_property):
        return found
    if not known.is_in_tag_index(schema.type) or (arns := _tagged_as(aws, name)) is None:
        return found
    return [
        identifier
        for identifier in found
        if name in identifier
        or (own_name and own_name in identifier)
        or any(_is_of(arn, identifier) for arn in arns)
    ]


def _is_of(arn: str, identifier: str) -> bool:
    """An identifier is an ARN, an id, a URL that ends in a name, or some of those with bars."""
    return any(part.rpartition("/")[2] in arn for part in identifier.split("|"))


def _tagged_as(aws: Account, name: str) -> list[str] | None:
    """Return the ARNs whose tags give them this name, or None if the index may not be read."""
    try:
        return [
            arn
            for key in ("Name", f"{tagging.OURS}name")
            for arn in aws.api("resourcegroupstaggingapi").all(
                "get_resources",
                "ResourceTagMappingList[].ResourceARN",
                TagFilters=[{"Key": key, "Values": [name]}],
            )
        ]
    except ProviderError as error:
        if error.code not in DENIED:
            raise
        return None
