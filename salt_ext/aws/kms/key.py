"""KMS keys, named by an alias."""

import re
from collections.abc import Collection, Iterator, Sequence
from typing import Annotated, Any, ClassVar

from pydantic import AfterValidator

from salt_ext.aws import arns, tag_index, tagging
from salt_ext.aws.arguments import Tagged
from salt_ext.aws.calls import Create, Delete, Tagging, Update
from salt_ext.aws.client import Account, Reply
from salt_ext.aws.failures import DENIED
from salt_ext.aws.iam import documents
from salt_ext.aws.kms import policies, snapshots
from salt_ext.aws.named import ResourcePolicy, for_a_while
from salt_ext.aws.reading import Read
from salt_ext.aws.restorable import RecoveryDays, Restorable
from salt_ext.core import creations
from salt_ext.core.dependents import listed
from salt_ext.core.details import detail
from salt_ext.core.errors import Blocked, Exists, InputError
from salt_ext.core.fields import Api, Fixed, Grants
from salt_ext.core.operation import Found, operation
from salt_ext.core.parallel import in_parallel
from salt_ext.core.plan import Changes, Plan, Step, change
from salt_ext.core.reader import Reader
from salt_ext.core.resource import Resource, Where, label, mark_of
from salt_ext.core.survey import Survey
from salt_ext.core.values import Flag, Many, Name, Text

_ID = re.compile(r"(arn:.*:key/)?([0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|mrk-[0-9a-f-]{32,36})")
_ALIAS = re.compile(r"[A-Za-z0-9/_-]{1,250}")
_WRONG_STATE = "KMSInvalidStateException"
_UNUSABLE = {
    "PendingImport": "It has no key material. Import that.",
    "Unavailable": "Its custom key store is disconnected. Connect that.",
}
_Upper = Annotated[Name, AfterValidator(str.upper)]


def _bare(name: str) -> str:
    return name.removeprefix("alias/")


class KeyArgs(Tagged):
    name: Annotated[Name, AfterValidator(_bare)]
    """Its alias, with or without `alias/`, or its id."""
    description: Annotated[Text | None, Api("Description", default="")] = None
    """What it is for."""
    usage: Annotated[_Upper | None, Api("KeyUsage", default="ENCRYPT_DECRYPT"), Fixed] = None
    """Default: `ENCRYPT_DECRYPT`."""
    spec: Annotated[_Upper | None, Api("KeySpec", default="SYMMETRIC_DEFAULT"), Fixed] = None
    """Such as `RSA_2048`. Default: `SYMMETRIC_DEFAULT`."""
    multi_region: Annotated[Flag | None, Api("MultiRegion", default=False), Fixed] = None
    """Whether it can have replicas in other regions."""
    enabled: Annotated[Flag | None, Api("Enabled", default=True, at_create=False)] = None
    """A disabled key decrypts nothing."""
    rotation: Flag | None = None
    """Whether AWS renews its material every year."""
    policy: Annotated[ResourcePolicy | None, Grants({})] = None
    """Who may use it. `{}`, or by default: whoever IAM allows in this account."""
    recovery_days: RecoveryDays = 30
    """For how long a deleted key can be restored, from 7 to 30."""


class Key(Restorable[KeyArgs]):
    """
    Ensure that a KMS key exists, with the state's name as its alias.

    If its deletion was scheduled elsewhere, that is cancelled.

    .. code-block:: yaml

        main-key:
          aws_kms_key.present:
            - rotation: True

    These change in place:

    .. code-block:: yaml

        main-key:
          aws_kms_key.present:
            - description: For the shop's data
            - rotation: False
            - policy:
                Version: '2012-10-17'
                Statement:
                  - {Effect: Allow, Principal: {AWS: '123456789012'}, Action: kms:*, Resource: '*'}
            - enabled: False
    """

    name, noun, arguments = "aws_kms_key", "KMS key", KeyArgs
    service, key, missing = "kms", "KeyId", ("NotFoundException",)
    valid_name = (r"(?!aws/)[A-Za-z0-9/_-]{1,250}", "letters, digits and /_-, and no `aws/` first")
    outputs: ClassVar = {
        "id": "KeyId",
        "arn": "Arn",
        "state": "KeyState",
        "manager": "KeyManager",
        **dict.fromkeys(("alias", "rotation", "policy")),
    }
    creation = Create("create_key", "KeyMetadata.KeyId", "KeyExists")
    deletion = Delete("schedule_key_deletion", "KeyDeleted", restorable=True)
    identity = ("id", "arn")
    tag_calls = Tagging("tag_resource", "untag_resource", "KeyId")
    reading = Read(
        "list_keys",
        "Keys[].KeyId",
        arn=r"kms:key/(.+)",
        params={"Limit": 1000},
        tags_call="list_resource_tags",
    )
    failed_states = _UNUSABLE
    dead = ("PendingDeletion", "PendingReplicaDeletion")
    holds_data = guards_data = True
    reads = ("DescribeKey", "ListAliases")
    calls = ("CancelKeyDeletion", "EnableKey", "DeleteAlias")
    absent_operations = ("snapshots",)

    def canonical_name(self, aws: Account, name: str) -> str:
        """Return an alias without its prefix. The ARN of an alias elsewhere then finds nothing."""
        arn = arns.Arn.parse(name)
        if arn and arn.match("kms:alias/.+") and not arn.elsewhere(aws):
            return _bare(arn.resource)
        return _bare(super().canonical_name(aws, name))

    def read(self, aws: Account, names: Sequence[str] | None, where: Where) -> list[Resource]:
        if names is None:
            return self._all(aws, where.get("marks", {}).get("stack"))

        def named(name: str) -> Resource | None:
            if _ID.fullmatch(name):
                return self._key(aws, name, self._aliases(aws, name).values())
            return self._key(aws, f"alias/{name}", [[f"alias/{name}"]])

        names = [it for it in names if _ID.fullmatch(it) or _ALIAS.fullmatch(it)]
        found = dict(zip(names, in_parallel(named, names), strict=True))
        lost = {name for name, key in found.items() if not key and not _ID.fullmatch(name)}
        return [*filter(None, found.values()), *(self._without_alias(aws, lost) if lost else ())]

    def _without_alias(self, aws: Account, names: Collection[str]) -> list[Resource]:
        """The alias is a second call. Until it has been made, only a mark has the key's name."""
        aliased = self._aliases(aws)
        ids = [each for each in self._ids(aws) if each not in aliased]
        # The index trails, so it is not asked about a key that a run of ours may just have made.
        unfinished = any(creations.is_unfinished(aws, self.name, name) for name in names)
        index = None if unfinished else tag_index.of_many(aws, "kms:key", len(ids))
        if index is not None:
            marked = (arn for arn, fields in index.items() if mark_of(fields, "alias") in names)
            ids = sorted({arn.rpartition("/")[2] for arn in marked}.intersection(ids))
        keys = in_parallel(lambda each: self._key(aws, each, [], DENIED), ids)
        return [key for key in keys if key and key["name"] in names]

    def _ids(self, aws: Account) -> list[str]:
        return self.reading.listing(aws, self.service)

    def _all(self, aws: Account, stack: str | None) -> list[Resource]:
        ids = list(tag_index.owned(aws, stack, "kms")) if stack else self._ids(aws)
        aliases = self._aliases(aws) if ids else {}
        # Only a key's own description tells whether it awaits its deletion.
        keys = in_parallel(
            lambda it: self._key(aws, it, [aliases.get(it.rpartition("/")[2], [])], DENIED), ids
        )
        return [key for key in keys if key]

    def _aliases(self, aws: Account, key: str | None = None) -> dict[str, list[str]]:
        aliases: dict[str, list[str]] = {}
        kms = aws.api("kms")
        for each in kms.all("list_aliases", "Aliases", KeyId=key, Limit=100, done=self.missing):
            aliases.setdefault(each.get("TargetKeyId"), []).append(each["AliasName"])
        return aliases

    def _key(self, aws: Account, key: str, aliases: Any, skip: Any = ()) -> Resource | None:
        """A key's policy may hide it from us, which ``skip`` lets a listing pass over."""
        done = (*self.missing, *skip)
        if not (item := aws.api("kms").describe_key(KeyId=key, done=done).get("KeyMetadata")):
            return None
        found, names = self.convert(item), sorted(_bare(it) for each in aliases for it in each)
        if any(each.startswith("aws/") for each in names):
            found["manager"] = "AWS"
        pages: list[Reply] = [{"Tags": []}]
        if found["manager"] != "AWS":
            pages = aws.api("kms").all("list_resource_tags", "[@]", KeyId=found["id"], done=done)
        found |= tagging.fields([tag for page in pages for tag in page.get("Tags", ())])
        first = mark_of(found, "alias")
        name = first if first in names or not names else names[0]
        aws.saw([found["arn"]], "parameter")
        alias = f"alias/{name}" if names else None
        return found | {"name": name, "alias": alias} if all(pages) else None

    @detail("rotation", calls=["GetKeyRotationStatus"])
    def _rotation(self, aws: Account, key: Resource, _: KeyArgs | None) -> Resource:
        reply = self.call(
            aws, "get_key_rotation_status", key, done=["UnsupportedOperationException"]
        )
        return {"rotation": reply.get("KeyRotationEnabled", False)}

    @detail("policy", calls=["GetKeyPolicy"])
    def _policy(self, aws: Account, key: Resource, _: KeyArgs | None) -> Resource:
        reply = self.call(aws, "get_key_policy", key, PolicyName="default")
        return {"policy": documents.parsed(reply.get("Policy"))}

    def check_name(self, name: str) -> None:
        if _ID.fullmatch(name):
            raise InputError(f"No KMS key has the id {name}. Check the id and the region.")
        super().check_name(name)

    def planned(self, wanted: KeyArgs) -> Resource:
        return super().planned(wanted) | {"alias": f"alias/{wanted.name}"}

    def compare(self, wanted: KeyArgs, found: Resource, name: str) -> Changes:
        if name == "policy" and wanted.policy == {} and found.get("arn"):
            wanted = wanted.but(policy=policies.default(found["arn"]))
        return super().compare(wanted, found, name)

    def plan_update(self, wanted: KeyArgs, found: Resource) -> Iterator[Step]:
        if not found["alias"] and wanted.name == found["name"]:
            alias = f"alias/{wanted.name}"
            yield self.step("set_alias", found, change("alias", None, alias), alias=alias)
        if not self.alive(found):
            # The restore, which comes before these steps, enables the key.
            found = {**found, "enabled": True}
        steps = [self._with_services(it, found) for it in super().plan_update(wanted, found)]
        # Rotation can be set only while it is enabled.
        yield from sorted(
            steps, key=lambda it: {True: 0, None: 1, False: 2}[it.arguments.get("enabled")]
        )

    def _with_services(self, step: Step, key: Resource) -> Step:
        """Tell the later states of a dry run which services a new policy will let in."""
        if "policy" not in step.changes or not key.get("arn"):
            return step
        entry = policies.entry(key["arn"], step.arguments["policy"])
        return self.also_makes(step, policies.LISTING, entry)

    def plan_absent(self, reader: Reader, wanted: KeyArgs, doomed: list[Resource]) -> Plan:
        free, notes = [], []
        for key in doomed:
            if key.get("arn") and (held := reader.matches(snapshots.LISTING, key["arn"])):
                notes.append(_needed(key, held))
                reader.cloud.warn(notes[-1])
            else:
                free.append(key)
        plan = super().plan_absent(reader, wanted, free)
        return (
            plan
            if free or not doomed
            else Plan([], doomed[0], notes=["It is left for a snapshot."])
        )

    def replace_blockers(self, reader: Reader, wanted: KeyArgs, found: Resource) -> list[Resource]:
        if held := reader.matches(snapshots.LISTING, found["arn"]):
            raise Blocked(_needed(found, held))
        return super().replace_blockers(reader, wanted, found)

    def plan_delete(self, reader: Reader, wanted: KeyArgs, found: Resource) -> Iterator[Step]:
        if found.get("manager") == "AWS":
            raise InputError(f"The KMS key {label(found)} is AWS's own, and cannot be deleted.")
        yield self.delete_step(found, recovery_days=wanted.recovery_days)

    def holders(self, aws: Account, found: Resource) -> list[Resource]:
        aliases = self._aliases(aws, found["id"]).get(found["id"], [])
        prefix = found["arn"].partition("key/")[0]
        spellings = [found["arn"], found["id"], *aliases, *(prefix + each for each in aliases)]
        return super().holders(aws, {**found, "arn": spellings})

    def is_exported(self, survey: Survey, found: Resource) -> bool:
        return found["manager"] != "AWS" and super().is_exported(survey, found)

    def send_create(self, aws: Account, wanted: KeyArgs, params: Reply) -> Resource:
        name = _bare(wanted.name)
        with creations.unmarked_create(aws, self.name, name):
            key = self.create_once(aws, name, wanted.tags, params, marks={"alias": name})
            try:
                return self.set_alias(aws, key, wanted.name)
            except Exists:
                # Another run was quicker. Nothing can have used this key yet.
                self.delete_and_wait(aws, {**key, "recovery_days": 7})
                raise

    def send_restore(self, aws: Account, found: Resource) -> None:
        self.call(aws, "cancel_key_deletion", found, done=[_WRONG_STATE])
        self.call(aws, "enable_key", found, lagging=for_a_while(aws.window, _WRONG_STATE))
        self.wait_all(aws, "KeyEnabled", [found])

    def send_delete(self, aws: Account, found: Resource) -> Reply:
        days = found.get("recovery_days")
        done = (*self.missing, _WRONG_STATE)
        return self.call(aws, self.deletion.call, found, PendingWindowInDays=days, done=done)

    @operation()
    def data(self, aws: Account, key: Found) -> str:
        """Return in words what a delete of the key would lose."""
        return "all that is encrypted with it"

    @operation(*snapshots.ACTIONS)
    def snapshots(self, aws: Account, names: Many[Name]) -> list[Resource]:
        """Return the snapshots that need the keys with these ARNs. `name` is the key's ARN."""
        return snapshots.under(aws, names)

    @operation("GetKeyPolicy")
    def services(self, aws: Account, names: Many[Name]) -> list[Resource]:
        """Return the AWS services that the policy of each of these keys lets in."""
        return policies.services_of(aws, names)

    def _find_unused(self, aws: Account, name: str) -> list[Resource]:
        """Return the key that ``delete`` is called for. KMS would delete one that is in use."""
        if not (key := self.find_one(aws, name)):
            return []
        if held := snapshots.under(aws, [key["arn"]]):
            raise Blocked(_needed(key, held))
        if users := self.dependents(aws, key):
            raise Blocked(
                f"The KMS key {label(key)} is used by {listed(users)}. Remove those first."
            )
        return [key]

    @operation(destroys="_find_unused")
    def delete(
        self, aws: Account, name: Name, delete_data: Flag = False, recovery_days: RecoveryDays = 30
    ) -> Resource | None:
        """Schedule the key's deletion, and free its aliases. Returns it, or None."""
        if not (key := self.recall(aws, name)):
            return None
        self.delete_and_wait(aws, {**key, "recovery_days": recovery_days})
        for alias in self._aliases(aws, key["id"]).get(key["id"], ()):
            aws.api("kms").delete_alias(AliasName=alias, done=self.missing)
        return key

    @operation("CreateAlias")
    def set_alias(self, aws: Account, key: Found, alias: Name) -> Resource:
        """Give the key an alias that no other key has."""
        alias, kms = f"alias/{self.canonical_name(aws, alias)}", aws.api("kms")
        kms.create_alias(AliasName=alias, TargetKeyId=key["id"], done=["AlreadyExistsException"])
        lagging = for_a_while(aws.window, *self.missing)
        holder = kms.describe_key(KeyId=alias, lagging=lagging)["KeyMetadata"]["KeyId"]
        if holder != key["id"]:
            raise Exists(f"The {alias} is taken by the KMS key {holder}.")
        return self.until(aws, key, "show its alias", lambda it: it["alias"])

    set_description = Update("update_key_description", "description", text="Describe the key.")

    @operation("EnableKey", "DisableKey", updates=["enabled"])
    def set_enabled(self, aws: Account, key: Found, enabled: Flag) -> Resource:
        """Enable or disable the key."""
        self.call(aws, "enable_key" if enabled else "disable_key", key)
        return self.shown(aws, key, enabled=enabled)

    @operation(
        "GetKeyRotationStatus", "EnableKeyRotation", "DisableKeyRotation", updates=["rotation"]
    )
    def set_rotation(self, aws: Account, key: Found, rotation: Flag) -> Resource:
        """Turn the key's yearly rotation on or off."""
        self.call(aws, "enable_key_rotation" if rotation else "disable_key_rotation", key)
        return self.shown(aws, key, rotation=rotation)

    @operation("GetKeyPolicy", "PutKeyPolicy", updates=["policy"])
    def set_policy(self, aws: Account, key: Found, policy: ResourcePolicy) -> Resource:
        """Replace the key's policy; `{}` is AWS's default. AWS refuses to lock the caller out."""
        # A role that KMS cannot see yet makes the policy "malformed".
        lagging = for_a_while(4 * aws.window, "MalformedPolicyDocumentException")
        text = documents.text(policy or policies.default(key["arn"]))
        self.call(aws, "put_key_policy", key, PolicyName="default", Policy=text, lagging=lagging)
        return self.shown(aws, key, policy=policy)


def _needed(key: Resource, held: list[Resource]) -> str:
    names = ", ".join(each["id"] for each in held[:10])
    return (
        f"The KMS key {label(key)} is left: the snapshot {names} cannot be restored without it. "
        "To delete the key, delete that first."
    )
