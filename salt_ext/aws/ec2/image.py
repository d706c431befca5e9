"""Machine images that the account makes from its instances."""

import dataclasses
from collections.abc import Iterator
from typing import Annotated, Any, ClassVar

from salt_ext.aws.arguments import Tagged
from salt_ext.aws.calls import Create, Delete
from salt_ext.aws.client import Account, Reply
from salt_ext.aws.ec2.describe import Describe, patterns
from salt_ext.aws.ec2.instance import Instance
from salt_ext.aws.ec2.kind import Ec2Kind
from salt_ext.aws.tagging import Tags
from salt_ext.core.errors import CloudError, ProviderError
from salt_ext.core.fields import Api, CreateOnly, Ref, Required
from salt_ext.core.kind import REPLACE_IT
from salt_ext.core.operation import Found, operation
from salt_ext.core.plan import Step
from salt_ext.core.reader import Reader
from salt_ext.core.resource import Resource, label
from salt_ext.core.survey import Survey
from salt_ext.core.values import Flag, Many, Name, Text

_SOURCE = Ref("aws_instance", host=True)


class ImageArgs(Tagged):
    instance: Annotated[Name | None, _SOURCE, Required, CreateOnly] = None
    """What a new one is made from. It may be gone afterwards."""
    description: Annotated[Text | None, Api("Description", default=""), CreateOnly] = None
    """Of a new one."""
    reboot: Flag = True
    """False leaves the instance running, at the risk of the image's file systems."""
    wait: Flag = True
    """False returns while the image is still pending."""


class Image(Ec2Kind[ImageArgs]):
    """
    Ensure that the account has an image of this name. It is made once, from ``instance``.

    .. code-block:: yaml

        web-v1:
          aws_image.present:
            - instance: web-1

    These change in place:

    .. code-block:: yaml

        web-v1:
          aws_image.present:
            - tags: {team: web}
    """

    name, noun, arguments = "aws_image", "image", ImageArgs
    key, resource_type = "ImageId", "image"
    missing = ("InvalidAMIID.NotFound", "InvalidAMIID.Unavailable")
    reading = Describe(
        "describe_images", "Images", "ami", name_filter="name", params={"Owners": ["self"]}
    )
    outputs: ClassVar = {
        "name": "Name",
        "state": "State",
        "state_reason": "StateReason.Message",
        "owner_id": "OwnerId",
        "owner_alias": "ImageOwnerAlias",
        "architecture": "Architecture",
        "created": "CreationDate",
        "snapshots": "BlockDeviceMappings[?Ebs.SnapshotId].Ebs.SnapshotId || `[]`",
    }
    creation = Create(
        "create_image", "ImageId", "ImageExists", "Name", conflicts=("InvalidAMIName.Duplicate",)
    )
    deletion = Delete("deregister_image", "ImageDeleted")
    dead, timeout = ("deregistered",), 3600.0
    # A failed image keeps its name until it is deregistered.
    failed_states: ClassVar = dict.fromkeys(("failed", "error", "invalid"), REPLACE_IT)
    named_by_tag, holds_data = False, True
    calls = ("DeleteSnapshot",)

    def planned(self, wanted: ImageArgs) -> Resource:
        return super().planned(wanted) | {"name": wanted.name, "state": "available"}

    def plan_create(self, wanted: ImageArgs) -> Iterator[Step]:
        wanted.require("create an image", "instance")
        fields = ("instance", "description", "tags")
        step = self.create_step(wanted, *fields, planned=self.planned(wanted))
        step.arguments.update(wanted.given("reboot", "wait"))
        yield step

    def plan_update(self, wanted: ImageArgs, found: Resource) -> Iterator[Step]:
        if wanted.wait and found["state"] == "pending":
            yield self.step("wait", found, {})
        yield from super().plan_update(wanted, found)

    def plan_delete(self, reader: Reader, wanted: ImageArgs, found: Resource) -> Iterator[Step]:
        snapshots = [("aws_snapshot", each) for each in found.get("snapshots") or ()]
        yield dataclasses.replace(self.delete_step(found), ends=snapshots)

    def is_exported(self, survey: Survey, found: Resource) -> bool:
        """No state could make it again."""
        return False

    def send_delete(self, aws: Account, found: Resource) -> Reply:
        """With its snapshots, in one call: afterwards nothing would tell whose they were."""
        return self.call(
            aws, self.deletion.call, found, done=self.missing, DeleteAssociatedSnapshots=True
        )

    def delete_and_wait(self, aws: Account, found: Resource) -> Resource:
        if reply := self.send_delete(aws, found):
            self.wait_gone(aws, [found])
        else:
            super().delete_and_wait(aws, found)
        # The call succeeds whatever becomes of the snapshots, and its reply may have been lost.
        results = reply.get("DeleteSnapshotResults", ())
        codes = {each.get("SnapshotId"): each.get("ReturnCode") for each in results}
        left = [_delete_snapshot(aws, each, codes.get(each)) for each in found["snapshots"]]
        if any(left):
            raise CloudError(
                f"The image {label(found)} is gone, but not all of its snapshots. No later run "
                f"can find them, so delete them yourself: {' '.join(filter(None, left))}"
            )
        return found

    @operation(example="'{name: al2023-*}' owners=amazon")
    def search(
        self,
        aws: Account,
        filters: dict[Name, Any],
        owners: Many[Name] | None = None,
        executable_by: Many[Name] | None = None,
    ) -> list[Resource]:
        """Return images of any owner that match EC2's own filters, the newest first."""
        params = {"Owners": owners, "ExecutableUsers": executable_by}
        items = aws.ec2.all(
            "describe_images", "Images", Filters=patterns(filters) or None, **params
        )
        return sorted(map(self.convert, items), key=lambda it: (it["created"] or "", it["id"]))[
            ::-1
        ]

    @operation(example="web-v1 web-1")
    def create(
        self,
        aws: Account,
        name: Name,
        instance: Annotated[Resource, _SOURCE],
        description: Text | None = None,
        reboot: Flag = True,
        wait: Flag = True,
        tags: Tags | None = None,
    ) -> Resource:
        """Make an image of an instance. ``reboot=False`` risks the image's file systems."""
        self.check_name(name)
        Instance().settle(aws, [instance])
        params = {"InstanceId": instance["id"], "Description": description, "NoReboot": not reboot}
        new = self.create_once(aws, name, tags, params)
        return self.wait_(aws, new) if wait else new

    @operation()
    def wait_(self, aws: Account, image: Found) -> Resource:
        """Wait until the image is available."""
        return self.wait(aws, "ImageReady", image)


def _delete_snapshot(aws: Account, snapshot: str, code: str | None) -> str | None:
    """``code`` is what DeregisterImage said of it. Returns why it is left, if it should not be."""
    try:
        if code not in ("success", "skipped"):
            aws.ec2.delete_snapshot(SnapshotId=snapshot, done=["InvalidSnapshot.NotFound"])
    except ProviderError as error:
        if error.code != "InvalidSnapshot.InUse":
            return f"{snapshot}: {error}"
        code = "skipped"
    if code == "skipped":
        aws.warn(f"The snapshot {snapshot} stays, since another image uses it.")
    return None
