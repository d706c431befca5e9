"""Key pairs."""

from collections.abc import Iterator, Mapping
from typing import Annotated, Any, ClassVar

from pydantic import Field, model_validator

from salt_ext.aws import waiters
from salt_ext.aws.arguments import Tagged
from salt_ext.aws.calls import Create, Delete
from salt_ext.aws.client import Account, Reply
from salt_ext.aws.ec2 import ssh_keys
from salt_ext.aws.ec2.describe import Describe
from salt_ext.aws.ec2.kind import Ec2Kind
from salt_ext.aws.tagging import Tags
from salt_ext.core.connection import Host
from salt_ext.core.errors import InputError
from salt_ext.core.fields import CreateOnly, Fixed
from salt_ext.core.files import text_or_file
from salt_ext.core.operation import operation
from salt_ext.core.plan import Changes, Plan, Step, change
from salt_ext.core.reader import Reader
from salt_ext.core.resource import Resource, is_ours
from salt_ext.core.values import Name, Text


class KeyPairArgs(Tagged):
    public_key: Annotated[Name | None, Fixed] = Field(None, repr=False)
    """An RSA or Ed25519 public key: text, a path or a `salt://` URL."""
    save_private_key: Name | None = None
    """A path on the minion. A key is made there unless one exists; it is never overwritten."""
    key_type: Annotated[ssh_keys.KeyType, CreateOnly] = "ed25519"
    """Of a key that is made: `ed25519`, or `rsa`, which Windows instances need."""

    @model_validator(mode="after")
    def _one_source(self) -> "KeyPairArgs":
        if self.public_key and self.save_private_key:
            raise ValueError("give `public_key` or `save_private_key`, not both")
        return self


class KeyPair(Ec2Kind[KeyPairArgs]):
    """
    Ensure that a key pair exists and has this key.

    .. code-block:: yaml

        deploy:
          aws_key_pair.present:
            - public_key: ssh-ed25519
                AAAAC3NzaC1lZDI1NTE5AAAAIB1nJ0mDq3vYw8hQk5cTzR2xLp9sVb4eUa7fGi6oNdKj

    These change in place:

    .. code-block:: yaml

        deploy:
          aws_key_pair.present:
            - tags: {team: web}
    """

    name, noun, arguments = "aws_key_pair", "key pair", KeyPairArgs
    key, resource_type, missing = "KeyPairId", "key-pair", ("InvalidKeyPair.NotFound",)
    reading = Describe(
        "describe_key_pairs",
        "KeyPairs",
        "key",
        name_filter="key-name",
        page=None,
        params={"IncludePublicKey": True},
    )
    outputs: ClassVar = {"key_type": "KeyType", "fingerprint": "KeyFingerprint", "public_key": None}
    creation = Create(
        "import_key_pair",
        "KeyPairId || KeyName",
        "KeyPairExists",
        name="KeyName",
        conflicts=("InvalidKeyPair.Duplicate",),
    )
    deletion = Delete("delete_key_pair", "KeyPairDeleted")
    named_by_tag = False

    def convert(self, item: Reply) -> Resource:
        # Some EC2-compatible clouds have no ids.
        found = super().convert({**item, self.key: item.get(self.key) or item["KeyName"]})
        return found | {"name": item["KeyName"], "public_key": ssh_keys.bare(item.get("PublicKey"))}

    def selected(self, reader: Reader, wanted: KeyPairArgs) -> list[Resource]:
        """Return each name once. A pair may have been read both with its id and without it."""
        matches = sorted(super().selected(reader, wanted), key=lambda it: it["id"] != it["name"])
        return list({each["name"]: each for each in matches}.values())

    def poll(
        self, aws: Account, config: Any, resources: list[Resource], seen: dict[str, Resource]
    ) -> Mapping[str, Reply]:
        if all(each["id"] != each["name"] for each in resources):
            return super().poll(aws, config, resources, seen)
        return {
            each["id"]: waiters.ask(aws, self.service, config, {"KeyNames": [each["name"]]})
            for each in resources
        }

    def resolve(self, reader: Reader, wanted: KeyPairArgs, found: Resource | None) -> KeyPairArgs:
        """From here on ``public_key`` is the key itself, and the path stays only if it is empty."""
        if wanted.public_key:
            return wanted.but(public_key=_public_key(reader.cloud.host, wanted.public_key))
        if (path := wanted.save_private_key) and (saved := ssh_keys.saved_public_key(path)):
            return wanted.but(public_key=saved, save_private_key=None)
        return wanted

    def compare(self, wanted: KeyPairArgs, found: Resource, name: str) -> Changes:
        if name != "public_key":
            return super().compare(wanted, found, name)
        old, new = found["public_key"], wanted.public_key
        if not old or not new or old == new:
            return {}
        return change("public_key", ssh_keys.fingerprint(old), ssh_keys.fingerprint(new))

    def contradictions(self, reader: Reader, wanted: KeyPairArgs, found: Resource) -> Changes:
        if is_ours(found):
            return {}
        return self.immovable(self.resolve(reader, self.without_create_only(wanted), found), found)

    def finish(self, reader: Reader, wanted: KeyPairArgs, plan: Plan) -> Plan:
        path = wanted.save_private_key
        if plan.resource and path and not ssh_keys.saved_public_key(path):
            plan.notes.append(f"Its private key is not at {path}, and AWS has no copy.")
        return super().finish(reader, wanted, plan)

    def plan_create(self, wanted: KeyPairArgs) -> Iterator[Step]:
        _check_creation(wanted.name, wanted.public_key, wanted.save_private_key)
        planned = self.planned(wanted) | {"public_key": wanted.public_key}
        source = ("public_key",) if wanted.public_key else ("save_private_key", "key_type")
        step = self.create_step(wanted, *source, "tags", planned=planned)
        if wanted.public_key:
            step.changes["public_key"]["new"] = ssh_keys.fingerprint(wanted.public_key)
        yield step

    def send_delete(self, aws: Account, found: Resource) -> Reply:
        # A delete by name succeeds whether or not EC2 knows of the pair yet, so the id goes first.
        # Some EC2-compatible clouds ignore the id.
        if found["id"] != found["name"]:
            reply = super().send_delete(aws, found)
            if not reply or reply.get("KeyPairId") or not self.read(aws, [found["id"]], {}):
                return reply
        return aws.ec2.delete_key_pair(KeyName=found["name"], done=self.missing)

    @operation(example="deploy public_key=salt://keys/deploy.pub")
    def create(
        self,
        aws: Account,
        name: Name,
        public_key: Text | None = None,
        save_private_key: Name | None = None,
        key_type: ssh_keys.KeyType = "ed25519",
        tags: Tags | None = None,
    ) -> Resource:
        """
        Import a public key: text, a path or a ``salt://`` URL.

        With ``save_private_key``, a key is made at that path unless one is there, and its public
        half is imported.
        """
        _check_creation(name, public_key, save_private_key)
        self.check_name(name)
        if save_private_key:
            key = ssh_keys.save_new(save_private_key, key_type)
        else:
            key = _public_key(aws.host, public_key or "")
        return self.create_once(aws, name, tags, {"PublicKeyMaterial": key.encode()})


def _public_key(host: Host, given: str) -> str:
    return ssh_keys.public_key(text_or_file(host, given, "public_key", ssh_keys.is_key_text))


def _check_creation(name: str, public_key: str | None, save_private_key: str | None) -> None:
    if (public_key is None) == (save_private_key is None):
        raise InputError("To create a key pair, give either `public_key` or `save_private_key`.")
    if not name.isascii() or len(name) > 255:
        raise InputError("A key pair's name is at most 255 ASCII characters. Rename it.")
