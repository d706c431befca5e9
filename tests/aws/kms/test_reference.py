"""A key is the same key in each of its spellings, in every kind that has one."""

import pytest

from tests.aws.data_services import SMALLEST, key, ok

KINDS = [kind for kind in SMALLEST if kind != "aws_kms_key"]
ALIAS_ARN = "arn:aws:kms:us-east-1:123456789012:alias/shop"
BOLDLY = {"replace": True, "delete_data": True}


@pytest.mark.parametrize("kind", KINDS)
def test_no_spelling_of_its_key_changes_a_resource(cloud, apply, unchanged, kind):
    ok(apply("aws_kms_key.present", "shop"))
    held = key(cloud)
    cloud.aws("kms").create_alias(AliasName="alias/second", TargetKeyId=held["KeyId"])
    spellings = ["shop", "alias/shop", ALIAS_ARN, "alias/second", held["KeyId"], held["Arn"]]

    # moto shows each key as it was given. AWS does that in some services, and in others the ARN.
    for name, first in (("by-alias", ALIAS_ARN), ("by-arn", held["Arn"])):
        ok(apply(f"{kind}.present", name, **SMALLEST[kind][2], kms_key=first))
        for spelling in spellings:
            unchanged(f"{kind}.present", name, **SMALLEST[kind][2], kms_key=spelling, **BOLDLY)

    cloud.aws("kms").update_alias(
        AliasName="alias/shop", TargetKeyId=cloud.aws("kms").create_key()["KeyMetadata"]["KeyId"]
    )
    moved = apply(
        f"{kind}.present", "by-arn", True, **SMALLEST[kind][2], kms_key=ALIAS_ARN, **BOLDLY
    )
    assert "kms_key" in moved["changes"]


def test_a_log_group_is_sent_the_arn_of_its_key(cloud, apply):
    ok(apply("aws_kms_key.present", "shop"))

    ok(apply("aws_log_group.present", "shop", kms_key=ALIAS_ARN))

    assert cloud.aws("logs").describe_log_groups()["logGroups"][0]["kmsKeyId"] == key(cloud)["Arn"]


def test_an_alias_that_kms_will_not_explain_is_compared_as_it_is_written(cloud, converge):
    cloud.refuse("DescribeKey", "AccessDeniedException", times=100)

    for account in ("210987654321", "310987654321"):
        converge(
            "aws_sqs_queue.present", "jobs", kms_key=ALIAS_ARN.replace("123456789012", account)
        )


def test_the_alias_of_another_account_is_not_ours(cloud, apply, refused, salt):
    ok(apply("aws_kms_key.present", "shop"))
    theirs = ALIAS_ARN.replace("123456789012", "210987654321")

    assert "is in the account 210987654321" in refused("aws_kms_key.absent", theirs, **BOLDLY)
    assert salt("aws_kms_key.delete", theirs, delete_data=True) is None
    assert salt("aws_kms_key.get", ALIAS_ARN)["id"] == key(cloud)["KeyId"]
