"""Customer managed IAM policies."""

import dataclasses
from collections.abc import Iterator, Sequence
from typing import Annotated, Any, ClassVar

from pydantic import Field

from salt_ext.aws import tagging
from salt_ext.aws.arguments import Tagged
from salt_ext.aws.calls import Create, Delete, Tagging
from salt_ext.aws.client import Account, Reply
from salt_ext.aws.iam import documents
from salt_ext.aws.iam.kind import MISSING, TAKEN, IamKind, Path, check_tags
from salt_ext.aws.reading import Read
from salt_ext.core.dependents import dependent
from salt_ext.core.details import detail
from salt_ext.core.errors import InputError, ProviderError
from salt_ext.core.fields import Api, Fixed, Required
from salt_ext.core.operation import Found, operation
from salt_ext.core.parallel import in_parallel
from salt_ext.core.plan import Changes, Step
from salt_ext.core.reader import Reader
from salt_ext.core.resource import Resource, Where, label
from salt_ext.core.survey import Survey
from salt_ext.core.values import Name, Text
from salt_ext.core.wait import NotYet, within

MOST_CHARACTERS, MOST_VERSIONS = 6144, 5
_VERSIONS = "aws_iam_policy.versions"


class PolicyArgs(Tagged):
    document: Annotated[documents.PolicyOrFile, Api("PolicyDocument"), Required] = None
    """A mapping, JSON text, a path or a `salt://` URL."""
    path: Annotated[Path | None, Api("Path", default="/"), Fixed] = None
    """Default for a new one: `/`."""
    description: Annotated[
        Annotated[Text, Field(max_length=1000)] | None, Api("Description", default=""), Fixed
    ] = None
    """Free text."""


class Policy(IamKind[PolicyArgs]):
    """
    Ensure that a managed policy of the account has this document.

    A changed document becomes the default version. IAM keeps five, so the oldest then goes.

    .. code-block:: yaml

        read-assets:
          aws_iam_policy.present:
            - document:
                Version: '2012-10-17'
                Statement:
                - {Effect: Allow, Action: 's3:GetObject', Resource: 'arn:aws:s3:::assets/*'}

    These change in place:

    .. code-block:: yaml

        read-assets:
          aws_iam_policy.present:
            - document:
                Version: '2012-10-17'
                Statement:
                - {Effect: Allow, Action: 's3:Get*', Resource: 'arn:aws:s3:::assets/*'}
            - tags: {team: web}
    """

    name, noun, arguments = "aws_iam_policy", "IAM policy", PolicyArgs
    key, entity = "PolicyArn", "Policy"
    outputs: ClassVar = {"arn": "Arn", "version": "DefaultVersionId"}
    creation = Create("create_policy", "Policy.Arn", "PolicyExists", "PolicyName", conflicts=TAKEN)
    deletion = Delete("delete_policy", "PolicyDeleted")
    tag_calls = Tagging("tag_policy", "untag_policy", "PolicyArn")
    guarded = True
    reading = Read(
        "list_policies",
        "Policies",
        arn="iam:policy/.+",
        params={"Scope": "Local", "MaxItems": 1000},
    )
    reads = ("GetPolicy",)
    calls = ("ListEntitiesForPolicy", "ListPolicyVersions", "DeletePolicyVersion")

    def read(self, aws: Account, names: Sequence[str] | None, where: Where) -> list[Resource]:
        """Only the listing turns a name into an ARN, and it shows neither tags nor description."""
        arns = [it for it in names or () if it.startswith("arn:") and ":iam::aws:" not in it]
        if names is None or any(not each.startswith("arn:") for each in names):
            own = self.reading.listing(aws, self.service)
            arns += [it["Arn"] for it in own if names is None or it["PolicyName"] in names]
        replies = in_parallel(
            lambda it: aws.iam.get_policy(PolicyArn=it, done=MISSING), dict.fromkeys(arns)
        )
        found = [self.convert(reply["Policy"]) for reply in replies if reply]
        return [{**each, "id": each["arn"]} for each in found]

    @detail("document")
    def _document(self, aws: Account, found: Resource, wanted: PolicyArgs | None) -> Resource:
        """A plan that adds a version also learns the old ones, of which the oldest may go."""
        held = self.document(aws, found)
        differs = wanted and not documents.same(held, wanted.document)
        return {"document": held} | (
            {"old_versions": self._old_versions(aws, found)} if differs else {}
        )

    def resolve(self, reader: Reader, wanted: PolicyArgs, found: Resource | None) -> PolicyArgs:
        document = documents.loaded(reader.cloud.host, wanted.document, "document")
        if document and (size := documents.size(document)) > MOST_CHARACTERS:
            raise InputError(
                f"`document` has {size} characters, and IAM takes {MOST_CHARACTERS}. Split it."
            )
        if not found:
            documents.warn(reader.cloud, "document", None, document)
        return wanted.but(document=document)

    def observe(self, reader: Reader, wanted: PolicyArgs, found: Resource) -> Resource:
        if wanted.document:
            documents.warn(reader.cloud, "document", found["document"], wanted.document)
        return found

    def compare(self, wanted: PolicyArgs, found: Resource, name: str) -> Changes:
        if name == "document":
            return documents.changes(name, found[name], wanted.document)
        return super().compare(wanted, found, name)

    def plan_update(self, wanted: PolicyArgs, found: Resource) -> Iterator[Step]:
        yield from self.tag_steps(wanted, found)
        if changes := self.changes(wanted, found, "document"):
            step = self.step("set_document", found, changes, document=wanted.document)
            going = _pushed_out(found.get("old_versions", []))
            yield dataclasses.replace(
                step,
                ends=[(_VERSIONS, f"{found['name']} version {each}") for each in going],
                note=f"Its oldest version, {going[0]}, makes room." if going else "",
            )

    def holders(self, aws: Account, found: Resource) -> list[Resource]:
        """Return the roles, users and groups that have it attached, or as their boundary."""
        sorts = "[PolicyRoles, PolicyUsers, PolicyGroups][] | [?@]"
        items = aws.iam.all("list_entities_for_policy", sorts, PolicyArn=found["id"], done=MISSING)
        return [
            dependent(f"aws_iam_{sort.lower()}", {"id": name, "name": name})
            for item in items
            for sort in ("Role", "User", "Group")
            if (name := item.get(f"{sort}Name"))
        ]

    def send_delete(self, aws: Account, found: Resource) -> Reply:
        # One that is in use keeps its versions, since the delete is going to be refused.
        if (old := self._old_versions(aws, found)) and not self.holders(aws, found):
            self._delete_versions(aws, found, old)
        return super().send_delete(aws, found)

    def is_exported(self, survey: Survey, found: Resource) -> bool:
        """A policy belongs to no region, so only those that salt-ext made are exported."""
        return not survey.within and "token" in found["marks"]

    @operation()
    def create(
        self,
        aws: Account,
        name: Name,
        document: documents.Policy,
        path: Path | None = None,
        description: Text | None = None,
        tags: tagging.Tags | None = None,
    ) -> Resource:
        """Create a policy, and return it once it can be read."""
        self.check_name(name)
        check_tags(tags)
        params = {"PolicyDocument": documents.text(document), "Path": path}
        return self.create_once(aws, name, tags, params | {"Description": description})

    @operation("GetPolicyVersion")
    def document(self, aws: Account, policy: Found) -> dict[str, Any] | None:
        """Return the document of the default version, which ``list`` leaves out."""
        reply = self.call(aws, "get_policy_version", policy, VersionId=policy["version"])
        return documents.parsed(reply.get("PolicyVersion", {}).get("Document"))

    @operation("CreatePolicyVersion", updates=("document",), example='web "$(cat policy.json)"')
    def set_document(self, aws: Account, policy: Found, document: documents.Policy) -> Resource:
        """Make this the default version. If IAM has five already, the oldest goes."""

        def shows(found: Resource) -> bool:
            return documents.same(self.document(aws, found), document)

        def send() -> None:
            self._delete_versions(aws, policy, _pushed_out(self._old_versions(aws, policy)))
            params = {"PolicyDocument": documents.text(document), "SetAsDefault": True}
            try:
                self.call(aws, "create_policy_version", policy, sending=lambda: None, **params)
            except ProviderError as error:
                if not error.uncertain:
                    raise
                # A blind repeat would add the same version again, and push out an older one.
                if not within(aws.window, f"{self.noun} {policy['name']} to change", shown):
                    raise NotYet(error) from None

        def shown() -> bool:
            if not any(map(shows, self.fetch(aws, [policy["id"]], {}))):
                raise NotYet("unchanged")
            return True

        aws.wait(f"IAM to take a version of {label(policy)}", send, self.timeout)
        return self.until(aws, policy, check=shows) | {"document": document}

    def _old_versions(self, aws: Account, found: Resource) -> list[str]:
        """Return the ids of all versions but the default, the oldest first."""
        path = "Versions[?!IsDefaultVersion].VersionId"
        ids = aws.iam.all("list_policy_versions", path, PolicyArn=found["id"], done=MISSING)
        return sorted(ids, key=lambda each: (len(each), each))

    def _delete_versions(self, aws: Account, found: Resource, versions: list[str]) -> None:
        for version in versions:
            self.call(aws, "delete_policy_version", found, VersionId=version, done=MISSING)


def _pushed_out(old_versions: list[str]) -> list[str]:
    """Return the versions that must go to make room for a new one, beside the default."""
    return old_versions[: max(0, len(old_versions) + 2 - MOST_VERSIONS)]
