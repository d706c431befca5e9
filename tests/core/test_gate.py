"""Nothing is deleted without proof, whoever plans the delete."""

import pytest

from salt_ext.aws.calls import action
from salt_ext.core import registry
from salt_ext.core.operation import operations_of
from tests.support.gate import DELETES

VOLUME, DISK = "aws_volume.present", {"zone": "us-east-1a", "size": 10}
MAIN = {"cidr_block": "10.0.0.0/16"}
TRUST = (
    '{"Version": "2012-10-17", "Statement": [{"Effect": "Allow", "Action": "sts:AssumeRole", '
    '"Principal": {"Service": "ec2.amazonaws.com"}}]}'
)
STACKS = pytest.mark.parametrize("stack", [{}, {"stack": "blue"}], ids=["no stack", "stack"])


def tags_of(ec2, resource_id):
    found = ec2.describe_tags(Filters=[{"Name": "resource-id", "Values": [resource_id]}])["Tags"]
    return [{"Key": each["Key"], "Value": each["Value"]} for each in found]


def restored(ec2, volume):
    """A volume from a backup, with all the tags of the original."""
    tags = [{"ResourceType": "volume", "Tags": tags_of(ec2, volume)}]
    snapshot = ec2.create_snapshot(VolumeId=volume)["SnapshotId"]
    copy = ec2.create_volume(
        AvailabilityZone=DISK["zone"], SnapshotId=snapshot, TagSpecifications=tags
    )
    return copy["VolumeId"]


def as_released(ec2, resource_id):
    """Leave the marks that a release without the record wrote."""
    ec2.delete_tags(Resources=[resource_id], Tags=[{"Key": "salt-ext:record"}])


@pytest.mark.parametrize("kind", registry.names())
def test_every_function_that_deletes_says_what(kind):
    operations = operations_of(type(registry.kind(kind)))
    deleting = [
        name
        for name, each in operations.items()
        if name in ("delete", "terminate", "recreate")
        or (name.startswith("delete") and any(DELETES.fullmatch(action(it)) for it in each.calls))
    ]

    assert "delete" in deleting
    assert [name for name in deleting if not operations[name].destroys] == []


@STACKS
def test_a_restored_volume_is_neither_deleted_nor_managed(cloud, converge, ec2, stack, minion):
    original = converge(VOLUME, "data", protect=True, **DISK, **stack)["resource"]["id"]
    copy = restored(ec2, original)
    minion.forget()

    converge(VOLUME, "data", **{**DISK, "size": 20}, **stack)

    sizes = {each["VolumeId"]: each["Size"] for each in ec2.describe_volumes()["Volumes"]}
    assert sizes == {original: 20, copy: 10}


@STACKS
def test_absent_leaves_the_copy_on_every_run(cloud, converge, ec2, stack):
    copy = restored(ec2, converge(VOLUME, "data", **DISK, **stack)["resource"]["id"])

    converge("aws_volume.absent", "data", delete_data=True, **stack)

    assert cloud.true_ids("volume") == [copy]


def test_a_copy_stays_protected(cloud, converge, refused, ec2):
    copy = restored(ec2, converge(VOLUME, "data", protect=True, **DISK)["resource"]["id"])

    assert "is protected" in refused("aws_volume.absent", copy)


def test_an_adopted_copy_keeps_nothing_of_the_original(cloud, converge, ec2, clock):
    original = converge(VOLUME, "data", stack="blue", **DISK)["resource"]["id"]
    copy = restored(ec2, original)
    ec2.delete_volume(VolumeId=original)
    clock.sleep(60)

    converge(VOLUME, "data", stack="blue", adopt=True, **DISK)
    assert "salt-ext:token" not in str(tags_of(ec2, copy))
    converge("aws_volume.absent", "data", stack="blue", delete_data=True)

    assert cloud.true_ids("volume") == []


def test_old_marks_gain_a_record_under_a_stack_only(cloud, converge, unchanged, apply, ec2, clock):
    plain = converge(VOLUME, "plain", **DISK)["resource"]["id"]
    owned = converge(VOLUME, "owned", stack="blue", **DISK)["resource"]["id"]
    for each in (plain, owned):
        as_released(ec2, each)
    clock.sleep(60)

    unchanged(VOLUME, "plain", **DISK)
    assert apply(VOLUME, "owned", test=True, stack="blue", **DISK)["result"] is True
    assert apply(VOLUME, "owned", stack="blue", **DISK)["changes"] == {}
    unchanged(VOLUME, "owned", stack="blue", **DISK)
    copy = restored(ec2, owned)
    ec2.delete_volume(VolumeId=owned)
    clock.sleep(60)
    apply("aws_volume.absent", "owned", stack="blue", delete_data=True)

    assert cloud.true_ids("volume") == sorted([plain, copy])


def test_a_copy_of_old_marks_owns_nothing_once_the_original_is_proven(
    cloud, converge, apply, ec2, clock
):
    original = converge(VOLUME, "data", stack="blue", **DISK)["resource"]["id"]
    copy = restored(ec2, original)
    as_released(ec2, copy)
    clock.sleep(60)

    assert apply(VOLUME, "data", stack="blue", **DISK)["resource"]["id"] == original
    assert "salt-ext:record" not in str(tags_of(ec2, copy))
    assert len(cloud.true_ids("volume")) == 2


def test_a_replace_deletes_only_what_salt_ext_made_or_adopted(cloud, converge, refused, ec2):
    tags = [{"ResourceType": "vpc", "Tags": [{"Key": "Name", "Value": "main"}]}]
    theirs = ec2.create_vpc(CidrBlock="10.9.0.0/16", TagSpecifications=tags)["Vpc"]["VpcId"]

    assert "`adopt: True`" in refused("aws_vpc.present", "main", replace=True, **MAIN)
    converge("aws_vpc.present", "main", replace=True, adopt=True, **MAIN)

    assert theirs not in cloud.true_ids("vpc")


def test_a_protected_duplicate_stays_and_fails_nothing(cloud, apply, clock):
    cloud.drop_reply("CreateVpc")
    cloud.hide_new("vpc", seconds=100)
    apply("aws_vpc.present", "main", protect=True, **MAIN)
    clock.sleep(100)

    result = apply("aws_vpc.present", "main", protect=True, **MAIN)

    assert result["result"] is True and "A duplicate stays" in result["warnings"][0]
    assert len(cloud.true_ids("vpc")) == 2


@pytest.mark.parametrize(("kind", "call"), [("role", "CreateRole"), ("bucket", "CreateBucket")])
def test_the_intent_of_a_killed_create_owns_no_later_namesake(
    cloud, minion, apply, clock, kind, call
):
    module = {"role": "aws_iam_role", "bucket": "aws_s3_bucket"}[kind]

    def run(goal):
        return apply(f"{module}.{goal}", "shop-web", stack="blue")

    assert minion.killed(cloud, call, lambda: run("present"))
    assert run("present")["result"] and run("absent")["changes"]
    clock.sleep(60)
    if kind == "role":
        cloud.aws("iam").create_role(RoleName="shop-web", AssumeRolePolicyDocument=TRUST)
    else:
        cloud.aws("s3").create_bucket(Bucket="shop-web")
        # moto keeps the tags of a deleted bucket for the next one of its name. S3 does not.
        cloud.aws("s3").delete_bucket_tagging(Bucket="shop-web")

    run("absent")

    assert cloud.true_ids(kind) == ["shop-web"]


def test_a_function_call_needs_consent_to_lose_a_stacks_data(cloud, converge, salt):
    converge(VOLUME, "data", stack="blue", **DISK)

    with pytest.raises(Exception, match="give `delete_data=True`"):
        salt("aws_volume.delete", "data")
    assert cloud.true_ids("volume")
    salt("aws_volume.delete", "data", delete_data=True)

    assert cloud.true_ids("volume") == []
