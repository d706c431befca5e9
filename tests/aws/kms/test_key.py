"""KMS keys."""

import json

import pytest
from salt.exceptions import CommandExecutionError

from salt_ext.aws import tag_index
from tests.aws.data_services import key, ok

POLICY = {
    "Version": "2012-10-17",
    "Statement": [
        {
            "Effect": "Allow",
            "Principal": {"AWS": "arn:aws:iam::123456789012:role/new"},
            "Action": "kms:*",
            "Resource": "*",
        }
    ],
}


def unnamed_keys(cloud, count):
    kms = cloud.aws("kms")
    made = (kms.create_key(KeySpec="ECC_NIST_P256", KeyUsage="SIGN_VERIFY") for _ in range(count))
    return {each["KeyMetadata"]["KeyId"] for each in made}


@pytest.mark.parametrize(("refusals", "works"), [(3, True), (1000, False)])
def test_a_key_policy_that_names_an_unseen_role_makes_one_key(cloud, apply, refusals, works):
    cloud.refuse("PutKeyPolicy", "MalformedPolicyDocumentException", "No such role", times=refusals)

    result = apply("aws_kms_key.present", "shop", policy=POLICY)

    assert (result["result"], "No such role" in result["comment"]) == (works, not works)
    (made,) = cloud.true_ids("kms_key")
    held = cloud.aws("kms").get_key_policy(KeyId=made, PolicyName="default")["Policy"]
    assert (json.loads(held) == POLICY) is works


@pytest.mark.parametrize(("strangers", "denials"), [(0, 0), (20, 0), (20, 1000)])
def test_a_key_that_got_no_alias_is_found_from_another_machine(
    cloud, minion, apply, strangers, denials
):
    others = unnamed_keys(cloud, strangers)
    cloud.refuse("GetResources", "AccessDeniedException", times=denials)
    cloud.refuse("CreateAlias", "AccessDeniedException")
    assert apply("aws_kms_key.present", "shop")["result"] is False
    minion.forget()

    made = ok(apply("aws_kms_key.present", "shop"))["resource"]

    assert cloud.true_ids("kms_key", name="shop") == [made["id"]]
    assert {*cloud.true_ids("kms_key")} - others == {made["id"]}


def test_a_key_that_got_no_alias_is_found_though_the_index_trails(cloud, clock, apply, monkeypatch):
    others = unnamed_keys(cloud, 20)
    monkeypatch.setattr(tag_index, "of_many", lambda *_: {})
    cloud.refuse("CreateAlias", "AccessDeniedException")
    assert apply("aws_kms_key.present", "shop")["result"] is False
    clock.sleep(600)

    ok(apply("aws_kms_key.present", "shop"))

    assert len({*cloud.true_ids("kms_key")} - others) == 1


def test_a_key_whose_deletion_was_scheduled_by_hand_works_again(cloud, apply):
    made = ok(apply("aws_kms_key.present", "shop"))["resource"]["id"]
    cloud.aws("kms").schedule_key_deletion(KeyId=made)

    ok(apply("aws_kms_key.present", "shop"))

    assert (key(cloud)["KeyId"], key(cloud)["KeyState"]) == (made, "Enabled")


def test_an_empty_policy_brings_back_the_default(cloud, converge):
    def held():
        reply = cloud.aws("kms").get_key_policy(KeyId=key(cloud)["KeyId"], PolicyName="default")
        return json.loads(reply["Policy"])

    converge("aws_kms_key.present", "shop", policy={})
    assert "PutKeyPolicy" not in cloud.writes()
    default = held()
    converge("aws_kms_key.present", "shop", policy=POLICY)

    converge("aws_kms_key.present", "shop", policy={})

    assert held() == default


@pytest.mark.parametrize("status", ["PendingImport", "Unavailable"])
def test_a_key_that_cannot_be_used_is_not_as_declared(apply, refused, stub, status):
    ok(apply("aws_kms_key.present", "shop"))
    stub("DescribeKey", lambda _, ask: {"KeyMetadata": ask()["KeyMetadata"] | {"KeyState": status}})

    assert f"is {status}. It" in refused("aws_kms_key.present", "shop")


def test_a_call_deletes_no_key_that_is_in_use(cloud, apply, salt):
    ok(apply("aws_kms_key.present", "shop"))
    ok(apply("aws_sqs_queue.present", "jobs", kms_key="shop"))

    with pytest.raises(CommandExecutionError, match="is used by queue jobs"):
        salt("aws_kms_key.delete", "shop", delete_data=True)

    assert key(cloud)["KeyState"] == "Enabled"
