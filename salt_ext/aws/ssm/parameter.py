"""Parameters in Parameter Store."""

import dataclasses
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Annotated, Any, ClassVar

from pydantic import Field, WrapValidator, model_validator

from salt_ext.aws import hidden
from salt_ext.aws.arguments import Tagged, chunks, spelled, to_api
from salt_ext.aws.calls import Create, Delete, Tagging
from salt_ext.aws.client import Account, Reply
from salt_ext.aws.kms.reference import KMS_KEY, key_spelling
from salt_ext.aws.named import NamedKind, settings
from salt_ext.aws.reading import Read
from salt_ext.core.details import detail
from salt_ext.core.errors import InputError
from salt_ext.core.fields import Api, Hidden, Required
from salt_ext.core.operation import Found, operation
from salt_ext.core.plan import HIDDEN, Changes, Step, change
from salt_ext.core.reader import Reader
from salt_ext.core.resource import Resource
from salt_ext.core.survey import State, Survey
from salt_ext.core.values import Name, SecretText, Text, as_declared

SECURE = "SecureString"
_SETTINGS = ("value", "type", "description", "kms_key", "tier")
_Type = Annotated[str, spelled(SECURE, "String", "StringList")]
_Tier = Annotated[str, spelled("Standard", "Advanced")]


class _Joined(str):
    """The items of a list, with the commas that a ``StringList`` has between them."""

    __slots__ = ()


def _text_or_list(value: Any, check: Callable[[Any], str]) -> str:
    if not isinstance(value, list | tuple):
        return check(value)
    items = [check(item) for item in value or [""]]
    if any("," in item for item in items):
        raise ValueError("an item has a comma, at which a StringList would split it")
    return _Joined(",".join(items))


def _check_list(value: str | None, parameter_type: str | None) -> None:
    """A list never chooses the type by itself, since that would store it without encryption."""
    if isinstance(value, _Joined) and parameter_type != "StringList":
        raise InputError("A list as `value` needs `type: StringList`, which is not encrypted.")


_Value = Annotated[SecretText, WrapValidator(_text_or_list)]


class ParameterArgs(Tagged):
    value: Annotated[_Value | None, Api("Value"), Required, Hidden] = Field(None, repr=False)
    """Text, with a number in quotes. A `StringList` also takes a list."""
    value_pillar: Name | None = None
    """The pillar key that holds the value, which then stays out of Salt's cache of the SLS."""
    type: Annotated[_Type | None, Api("Type", default=SECURE)] = None
    """`String`, `StringList`, or by default `SecureString`."""
    description: Annotated[Text | None, Api("Description")] = None
    """What it is for."""
    kms_key: Annotated[Name | None, Api("KeyId"), KMS_KEY] = None
    """The key that encrypts a `SecureString`. Default: AWS's key for parameters."""
    tier: Annotated[_Tier | None, Api("Tier", default="Standard")] = None
    """`Advanced` holds more, costs money, and cannot be undone."""

    @model_validator(mode="after")
    def _consistent(self) -> "ParameterArgs":
        if self.kms_key and self.type not in (None, SECURE):
            raise ValueError("`kms_key` needs `type: SecureString`")
        return self


class _ReadParameters(Read):
    def listing(self, aws: Account, service: str) -> list[Reply]:
        """Give each item its ARN, since a name in an ARN may have had a slash in front or not."""
        return [_with_arn(aws, item) for item in super().listing(aws, service)]


class Parameter(NamedKind[ParameterArgs]):
    """
    Ensure that a parameter exists. A new one is a ``SecureString``.

    Plans, ``get`` and the export show the value, unless the parameter is a ``SecureString``. No
    plan shows a value that comes from ``value_pillar``.

    .. code-block:: yaml

        /shop/theme:
          aws_parameter.present:
            - value: dark

    These change in place:

    .. code-block:: yaml

        /shop/theme:
          aws_parameter.present:
            - value: light
            - description: Of the storefront
            - kms_key: main-key
    """

    name, noun, arguments = "aws_parameter", "parameter", ParameterArgs
    service, key, missing = "ssm", "Name", ("ParameterNotFound", "InvalidResourceId")
    valid_name = (r"[A-Za-z0-9_.-]+|(/[A-Za-z0-9_.-]+){1,15}", "a form such as /shop/theme")
    outputs: ClassVar = {
        "id": key,
        "name": key,
        "arn": "ARN",
        "value": None,
        "version": "Version",
        "data_type": "DataType",
        "allowed_pattern": "AllowedPattern",
    }
    creation = Create(
        "put_parameter", None, "ParameterExists", name=key, conflicts=("ParameterAlreadyExists",)
    )
    deletion = Delete("delete_parameter", "ParameterDeleted")
    tag_calls = Tagging(
        "add_tags_to_resource",
        "remove_tags_from_resource",
        "ResourceId",
        more={"ResourceType": "Parameter"},
    )
    reading = _ReadParameters(
        "describe_parameters",
        "Parameters",
        arn=r"ssm:parameter(?:/(?=[^/]*$))?(.+)",
        params={"MaxResults": 50},
        tags="TagList",
        tags_call="list_tags_for_resource",
    )
    holds_data = guards_data = True
    reads = ("GetParameter",)
    _key_spelling = key_spelling

    def read_items(self, aws: Account, names: Sequence[str] | None) -> list[Reply]:
        if names is None:
            return super().read_items(aws, None)
        return [
            _with_arn(aws, item)
            for some in chunks(names, 50)
            for item in aws.api("ssm").all(
                "describe_parameters",
                "Parameters",
                ParameterFilters=[{"Key": "Name", "Values": some}],
                MaxResults=50,
            )
        ]

    @detail("value")
    def _plain_value(self, aws: Account, found: Resource, wanted: ParameterArgs | None) -> Resource:
        """Return the value if it may be shown and, for a state, whether it is outdated."""
        if wanted is None:
            return {} if found["type"] == SECURE else {"value": self._value(aws, found)}
        held = self._value(aws, found)
        shown = {"value": held} if _is_plain(wanted, found) else {}
        return shown if held == wanted.value else {**shown, "outdated": True}

    def _value(self, aws: Account, found: Resource) -> str:
        value = self.call(aws, "get_parameter", found, WithDecryption=True)["Parameter"]["Value"]
        aws.secrets.add(value)
        return str(value)

    def resolve(
        self, reader: Reader, wanted: ParameterArgs, found: Resource | None
    ) -> ParameterArgs:
        wanted = hidden.from_pillar(reader.cloud.host, wanted, "value")
        _check_list(wanted.value, wanted.type or (found or {}).get("type"))
        return super().resolve(reader, wanted, found)

    def observe(self, reader: Reader, wanted: ParameterArgs, found: Resource) -> Resource:
        if found["type"] == SECURE and wanted.type not in (None, SECURE):
            reader.cloud.warn(f"As a {wanted.type}, {found['name']} is no longer encrypted.")
        return found

    def compare(self, wanted: ParameterArgs, found: Resource, name: str) -> Changes:
        if name != "value":
            return super().compare(wanted, found, name)
        if not found.get("outdated"):
            return {}
        if "value" in found:
            return change(name, found["value"], str(wanted.value))
        return change(name, HIDDEN, f"{HIDDEN}, new")

    def plan_create(self, wanted: ParameterArgs) -> Iterator[Step]:
        (step,) = super().plan_create(wanted)
        shown = change("value", None, str(wanted.value)) if _is_plain(wanted, {}) else {}
        yield dataclasses.replace(step, changes=step.changes | shown)

    def claims(self, wanted: ParameterArgs, found: Resource) -> Mapping[str, Any]:
        return hidden.claim(found, wanted.value)

    def immovable(self, wanted: ParameterArgs, found: Resource) -> Changes:
        return self.changes(wanted, found, "tier") if found["tier"] == "Advanced" else {}

    def is_exported(self, survey: Survey, found: Resource) -> bool:
        own = not found["name"].startswith(("/salt-ext/", "/aws/"))
        return own and super().is_exported(survey, found)

    def exported(self, survey: Survey, found: Resource) -> State:
        state = super().exported(survey, found)
        if found["type"] == SECURE:
            survey.notes.append(f"The value of the parameter {found['name']} is secret.")
        else:
            held = survey.call("aws_parameter.get", name=found["id"])
            state.arguments["value"] = as_declared(held["value"])
        if found["kms_key"] == "alias/aws/ssm":
            state.arguments["kms_key"] = None
        return state

    def send_create(self, aws: Account, wanted: ParameterArgs, params: Reply) -> Resource:
        _check_list(wanted.value, wanted.type)
        aws.secrets.add(params["Value"])
        params = {**params, "Type": wanted.type or SECURE}
        return self.create_once(
            aws, wanted.name, wanted.tags, params, request={**params, "Value": None}
        )

    @operation()
    def data(self, aws: Account, parameter: Found) -> str:
        """Return in words what a delete of the parameter would lose."""
        return "its value and its history"

    @operation(
        "PutParameter",
        "kms:Encrypt",
        "kms:Decrypt",
        "kms:GenerateDataKey",
        updates=_SETTINGS,
        parameters=settings(*_SETTINGS),
        example="/shop/theme value=dark",
    )
    def put(self, aws: Account, parameter: Found, **given: Any) -> Resource:
        """Write a new version. What is left out stays as it is."""
        new = self.wanted(aws, parameter, **given).given(*_SETTINGS)
        values = {**{key: parameter.get(key) for key in _SETTINGS}, **new}
        values["value"] = value = new.get("value") or self._value(aws, parameter)
        _check_list(value, values["type"])
        if values["type"] != SECURE and new.get("kms_key"):
            raise InputError("`kms_key` needs `type: SecureString`.")
        values["kms_key"] = values["kms_key"] if values["type"] == SECURE else None
        aws.secrets.add(value)
        params = to_api(ParameterArgs, values) | {
            "DataType": parameter["data_type"],
            "AllowedPattern": parameter["allowed_pattern"],
        }

        def made(read: Resource) -> bool:
            return bool(read["version"] != parameter["version"])

        return self.write_once(aws, "put_parameter", parameter, made, Overwrite=True, **params)


def _is_plain(wanted: ParameterArgs, found: Resource) -> bool:
    """Return whether a plan may show the value. ``found`` is empty for a new parameter."""
    types = {wanted.type, found.get("type")} - {None}
    return bool(types) and SECURE not in types and not wanted.value_pillar


def _with_arn(aws: Account, item: Reply) -> Reply:
    if "ARN" in item:
        return item
    place = f"arn:{aws.partition}:ssm:{aws.region}:{aws.account()}"
    return {**item, "ARN": f"{place}:parameter/{item['Name'].lstrip('/')}"}
