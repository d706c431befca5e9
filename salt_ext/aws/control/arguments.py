"""The arguments of an ``aws_resource`` state, and what they mean once the schema is read."""

import itertools
from collections.abc import Iterator
from typing import Annotated

from pydantic import Field, PrivateAttr

from salt_ext.aws.arguments import Tagged
from salt_ext.aws.client import Account
from salt_ext.aws.control import known
from salt_ext.aws.control.attributes import referred_secrets
from salt_ext.aws.control.declared import REMOVED, Declared, type_in
from salt_ext.aws.control.functions import TypeName
from salt_ext.aws.control.observed import Observed
from salt_ext.aws.control.schema import Json, Schema, schema_of
from salt_ext.aws.control.values import checks
from salt_ext.aws.control.values.place import Place
from salt_ext.aws.control.values.spelling import is_arn
from salt_ext.core.errors import InputError
from salt_ext.core.fields import Grants, Selector
from salt_ext.core.resource import Resource
from salt_ext.core.values import UNKNOWN, Document, Many, Name


class ResourceArgs(Tagged):
    type: Annotated[TypeName | None, Selector] = None
    """As CloudFormation names it, such as `AWS::Lambda::Function`."""
    properties: Annotated[Document | None, Selector, Grants(REMOVED, known.grants_access)] = Field(
        None, repr=False
    )
    """As CloudFormation names them. Those that are left out are unmanaged."""
    key: Annotated[Many[Name] | None, Selector] = None
    """To find an existing one that has no name: the properties that tell it from all others."""
    sensitive: Many[Name] | None = None
    """More properties whose values are never shown, as paths such as `Targets.Input`."""
    _aws: Account = PrivateAttr()
    _declares_name: bool = PrivateAttr(False)

    @property
    def type_name(self) -> str:
        """The type, which an id as the state's name may also give."""
        self.but(type=self.type or type_in(self.name)).require("find a resource", "type")
        return str(self.type or type_in(self.name))

    def prepared(self, aws: Account) -> "ResourceArgs":
        """Return checked arguments, with the name among the properties and the tags out of them."""
        schema = schema_of(aws, self.type_name)
        if not schema.can_be_managed:
            raise InputError(
                f"The type {schema.type} cannot be managed: Cloud Control cannot create, read and "
                "delete it."
            )
        given, key = dict(self.properties or {}), self.key
        by_id = type_in(self.name) or (is_arn(self.name) and not schema.has_own_identifier)
        if schema.name_property and not by_id and not key:
            given, key = {schema.name_property: self.name, **given}, [schema.name_property]
        checks.check_sensitive(schema, self.sensitive or ())
        top = Place.top(schema, self.sensitive or ())
        typed = checks.checked(top, given, whole=False)
        checks.check_hidden_values(top, given)
        for name in (*(() if by_id else _needed_to_find(schema)), *(key or ())):
            if name not in typed:
                raise InputError(f"To find a {schema.type}, give {name} in `properties`.")
        declared, own_tags = Declared.of(aws, schema.type, typed).without_tags()
        tags = {**(self.tags or {}), **own_tags} if schema.tag_property in typed else self.tags
        if not schema.tag_property and tags and tags != aws.profile.default_tags:
            raise InputError(f"The type {schema.type} has no tags of the usual form. Drop `tags`.")
        tags = tags if schema.tag_property else None
        wanted = self.but(type=schema.type, key=key, properties=declared.properties, tags=tags)
        wanted = wanted.but(
            sensitive=[*(self.sensitive or ()), *_referring(aws, top, typed)] or None
        )
        wanted._aws, wanted._declares_name = aws, schema.name_property in (self.properties or {})
        return wanted

    # The rest is for arguments that have been prepared.

    @property
    def declared(self) -> Declared:
        return Declared.of(self._aws, self.type_name, self.properties, self.key, self.sensitive)

    @property
    def may_exist(self) -> bool:
        """It is false in a dry run in which the resource's parent has yet to be made."""
        declared = self.declared
        return UNKNOWN not in str(declared.some((*declared.key, *declared.schema.scope)))

    def observed(self, found: Resource) -> Observed:
        return Observed.last(self._aws, found)

    def about(self, found: Resource) -> "ResourceArgs":
        """A state that goes by AWS's identifier does not mean that as the resource's name."""
        schema, given = self.declared.schema, self.properties or {}
        is_identifier = self.name == found["identifier"] == given.get(schema.name_property or "")
        if not is_identifier or schema.has_own_identifier or self._declares_name:
            return self
        others = {key: value for key, value in given.items() if key != schema.name_property}
        return self.but(properties=others)


def _referring(aws: Account, top: Place, given: Json) -> Iterator[str]:
    """Yield the paths that have received another resource's secret through a reference."""
    secrets = referred_secrets(aws)
    for place, value in top.leaves(given) if secrets else ():
        if isinstance(value, str) and any(each in value for each in secrets):
            yield ".".join(itertools.takewhile(str.isalnum, place.keys))


def _needed_to_find(schema: Schema) -> list[str]:
    """Return the required properties without which a state's resource cannot be sought."""
    return [
        name
        for name in schema.document.get("required", ())
        if name in schema.needed_to_list or (name,) in schema.identifiers
    ]
