"""Secrets in Secrets Manager."""

import secrets
import uuid
from collections.abc import Iterator, Mapping
from typing import Annotated, Any, ClassVar

from pydantic import Field, model_validator

from salt_ext.aws import hidden
from salt_ext.aws.arguments import Tagged, to_api
from salt_ext.aws.calls import Create, Delete, Tagging
from salt_ext.aws.client import Account, Reply
from salt_ext.aws.iam import documents
from salt_ext.aws.kms.reference import KMS_KEY, key_spelling
from salt_ext.aws.named import NameOrOff, ResourcePolicy, for_a_while, settings
from salt_ext.aws.reading import Read
from salt_ext.aws.restorable import RecoveryDays, Restorable
from salt_ext.core.details import detail
from salt_ext.core.errors import Exists, InputError, ProviderError
from salt_ext.core.fields import Api, CreateOnly, Grants, Hidden
from salt_ext.core.operation import Found, operation
from salt_ext.core.plan import HIDDEN, Changes, Step, change
from salt_ext.core.reader import Reader
from salt_ext.core.resource import Resource, label
from salt_ext.core.survey import Survey
from salt_ext.core.values import Flag, Name, SecretJson, Text

_SETTINGS = ("description", "kms_key")
_AWS_KEY = "alias/aws/secretsmanager"
_DELETED = "InvalidRequestException"


class SecretArgs(Tagged):
    value: Annotated[SecretJson | None, Api("SecretString"), Hidden] = Field(None, repr=False)
    """Text, or a mapping to store as JSON. A new version is written only when it differs."""
    value_pillar: Name | None = None
    """The pillar key that holds the value, which then stays out of Salt's cache of the SLS."""
    generate: Annotated[Flag | None, CreateOnly] = None
    """Give a new secret a random value."""
    description: Annotated[Text | None, Api("Description")] = None
    """What it is for."""
    kms_key: Annotated[NameOrOff | None, Api("KmsKeyId"), KMS_KEY] = None
    """The key that encrypts it. False, or by default: AWS's key for secrets."""
    policy: Annotated[ResourcePolicy | None, Grants({})] = None
    """Who else may read it. `{}` is nobody."""
    recovery_days: RecoveryDays = 30
    """For how long a deleted secret can be restored, from 7 to 30."""

    @model_validator(mode="after")
    def _consistent(self) -> "SecretArgs":
        if (self.value or self.value_pillar) and self.generate:
            raise ValueError("give `value` or `generate`, not both")
        if str(self.kms_key).rpartition(":")[2] == _AWS_KEY:
            self.kms_key = False
        return self


class Secret(Restorable[SecretArgs]):
    """
    Ensure that a secret exists. One that awaits its deletion is restored.

    Its value is in no plan, return or export.

    .. code-block:: yaml

        shop/api-token:
          aws_secret.present:
            - generate: True

    These change in place:

    .. code-block:: yaml

        shop/api-token:
          aws_secret.present:
            - description: For the payment provider
            - kms_key: main-key
            - policy:
                Version: '2012-10-17'
                Statement:
                  - Effect: Allow
                    Principal: {AWS: '210987654321'}
                    Action: secretsmanager:GetSecretValue
                    Resource: '*'
    """

    name, noun, arguments = "aws_secret", "secret", SecretArgs
    service, key, missing = "secretsmanager", "SecretId", ("ResourceNotFoundException",)
    valid_name = (r"[A-Za-z0-9/_+=.@!-]{1,512}", "up to 512 letters, digits and /_+=.@-")
    outputs: ClassVar = {
        "id": "Name",
        "name": "Name",
        "arn": "ARN",
        "incarnation": "ARN",
        "state": "DeletedDate != null && 'deleted' || 'available'",
        "owning_service": "OwningService",
        "policy": None,
    }
    creation = Create(
        "create_secret", None, "SecretExists", name="Name", conflicts=("ResourceExistsException",)
    )
    deletion = Delete("delete_secret", "SecretDeleted", restorable=True)
    tag_calls = Tagging("tag_resource", "untag_resource", key)
    reading = Read(
        "list_secrets",
        "SecretList",
        arn=r"secretsmanager:secret:(.+)-\w{6}",
        one=("describe_secret", "@"),
    )
    dead, holds_data, guards_data = ("deleted",), True, True
    calls = ("RestoreSecret",)
    create_takes = (..., "generate")
    _key_spelling = key_spelling

    def is_part(self, found: Resource) -> bool:
        """Another service manages it, as RDS does a password. Only such a name has a ``!``."""
        return bool(found.get("owning_service")) or "!" in found["name"]

    def convert(self, item: Reply) -> Resource:
        found = super().convert(item)
        return found | ({"kms_key": None} if found["kms_key"] == _AWS_KEY else {})

    @detail("value")
    def _outdated(self, aws: Account, secret: Resource, wanted: SecretArgs | None) -> Resource:
        differs = wanted and wanted.value and not self._has_value(aws, secret, wanted.value)
        return {"outdated": True} if differs else {}

    @detail("policy", calls=["GetResourcePolicy"])
    def _policy(self, aws: Account, secret: Resource, _: SecretArgs | None) -> Resource:
        reply = self.call(aws, "get_resource_policy", secret)
        return {"policy": documents.parsed(reply.get("ResourcePolicy"))}

    def resolve(self, reader: Reader, wanted: SecretArgs, found: Resource | None) -> SecretArgs:
        return super().resolve(
            reader, hidden.from_pillar(reader.cloud.host, wanted, "value"), found
        )

    def compare(self, wanted: SecretArgs, found: Resource, name: str) -> Changes:
        if name != "value":
            return super().compare(wanted, found, name)
        # The value of a deleted secret cannot be read.
        differs = found.get("outdated") or not self.alive(found)
        return change(name, HIDDEN, f"{HIDDEN}, new") if differs else {}

    def claims(self, wanted: SecretArgs, found: Resource) -> Mapping[str, Any]:
        return hidden.claim(found, wanted.value)

    def plan_delete(self, reader: Reader, wanted: SecretArgs, found: Resource) -> Iterator[Step]:
        if self.is_part(found):
            raise InputError(
                f"The secret {label(found)} is managed by another AWS service. Delete what it "
                "belongs to, and the secret goes with that."
            )
        yield self.delete_step(found, recovery_days=wanted.recovery_days)

    def is_exported(self, survey: Survey, found: Resource) -> bool:
        return not self.is_part(found) and super().is_exported(survey, found)

    def send_create(self, aws: Account, wanted: SecretArgs, params: Reply) -> Resource:
        value = secrets.token_urlsafe(32) if wanted.generate else wanted.value
        aws.secrets |= {value} if value else set()
        params = {**params, "KmsKeyId": params["KmsKeyId"] or None, "SecretString": None}

        def lagging(error: ProviderError) -> bool:
            # A secret that was deleted by force holds its name for a moment after it has gone.
            return error.code == _DELETED and not self.read_items(aws, [wanted.name])

        whole = {**params, "SecretString": value}
        return self.create_once(aws, wanted.name, wanted.tags, whole, lagging, request=params)

    def send_restore(self, aws: Account, found: Resource) -> None:
        try:
            self.call(aws, "restore_secret", found)
        except ProviderError as error:
            if error.code not in (_DELETED, *self.missing):
                raise
            self.wait_all(aws, "SecretPurged", [found])
            self.note_gone(aws, [found], for_good=False)
            # This makes a state plan again.
            raise Exists(
                f"The secret {found['id']} was deleted for good. Create it anew."
            ) from None
        self.wait_all(aws, "SecretExists", [found])

    def send_delete(self, aws: Account, found: Resource) -> Reply:
        def done(error: ProviderError) -> bool:
            # A repeat after a lost reply finds it deleted; one that cannot go gets the same code.
            return error.code in (_DELETED, *self.missing) and not self.find_one(aws, found["id"])

        return self.call(
            aws, "delete_secret", found, RecoveryWindowInDays=found["recovery_days"], done=done
        )

    @operation()
    def data(self, aws: Account, secret: Found) -> str:
        """Return in words what a delete of the secret would lose."""
        return "its value"

    @operation(destroys="find_to_delete")
    def delete(
        self, aws: Account, name: Name, delete_data: Flag = False, recovery_days: RecoveryDays = 30
    ) -> Resource | None:
        """Schedule the secret's deletion. Returns it, or None if there was none."""
        secret = self.recall(aws, name)
        return secret and self.delete_and_wait(aws, {**secret, "recovery_days": recovery_days})

    @operation(
        "UpdateSecret",
        "kms:GenerateDataKey",
        "kms:Decrypt",
        "kms:Encrypt",
        updates=_SETTINGS,
        parameters=settings(*_SETTINGS),
        example="NAME description=TEXT",
    )
    def configure(self, aws: Account, secret: Found, **given: Any) -> Resource:
        """Change the secret's description or its key."""
        params = to_api(SecretArgs, self.wanted(aws, secret, **given).given(*_SETTINGS))
        self.call(aws, "update_secret", secret, **{key: it or "" for key, it in params.items()})
        return self.shown(aws, secret, **given)

    def _has_value(self, aws: Account, secret: Resource, value: SecretJson) -> bool:
        """Return whether this is the secret's current value."""
        aws.secrets.add(value)
        return (
            self.call(aws, "get_secret_value", secret, done=self.missing).get("SecretString")
            == value
        )

    @operation(
        "GetSecretValue", "PutSecretValue", "kms:GenerateDataKey", "kms:Decrypt", updates=["value"]
    )
    def set_value(self, aws: Account, secret: Found, value: SecretJson) -> Resource:
        """Write a new version, unless this is the current value."""
        if not self._has_value(aws, secret, value):
            # With one token, a repeat after a lost reply makes no second version.
            self.call(
                aws,
                "put_secret_value",
                secret,
                SecretString=value,
                ClientRequestToken=str(uuid.uuid4()),
            )
        return self.until(aws, secret, check=lambda it: self._has_value(aws, it, value))

    @operation("GetResourcePolicy", "PutResourcePolicy", "DeleteResourcePolicy", updates=["policy"])
    def set_policy(self, aws: Account, secret: Found, policy: ResourcePolicy) -> Resource:
        """Replace the secret's policy. An empty one removes it."""
        call = "put_resource_policy" if policy else "delete_resource_policy"
        lagging = for_a_while(4 * aws.window, "MalformedPolicyDocumentException")
        self.call(
            aws,
            call,
            secret,
            ResourcePolicy=documents.text(policy) if policy else None,
            lagging=lagging,
        )
        return self.shown(aws, secret, policy=policy)
