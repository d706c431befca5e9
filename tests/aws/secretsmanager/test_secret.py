"""Secrets in Secrets Manager."""

import json

from moto.secretsmanager.models import secretsmanager_backends

from tests.aws.data_services import DATABASE, ok, refusal, sent

VALUE = "correct-horse-battery"


def secret(cloud):
    return cloud.aws("secretsmanager").get_secret_value(SecretId="shop")["SecretString"]


def test_a_secret_gets_one_version_for_each_value(cloud, apply):
    ok(apply("aws_secret.present", "shop", value={"user": "a", "port": 1}))
    ok(apply("aws_secret.present", "shop", value={"port": 1, "user": "a"}))
    assert json.loads(secret(cloud)) == {"user": "a", "port": 1}
    lost = cloud.drop_reply("PutSecretValue")

    ok(apply("aws_secret.present", "shop", value=VALUE))

    assert (lost.fired, secret(cloud)) == (1, VALUE)
    assert len({each["ClientRequestToken"] for each in sent(cloud, "PutSecretValue")}) == 1


def test_a_deleted_secret_is_restored_but_not_by_another_stack(cloud, apply):
    ok(apply("aws_secret.present", "shop", generate=True, stack="blue"))
    value = secret(cloud)
    ok(apply("aws_secret.absent", "shop", delete_data=True, recovery_days=7, stack="blue"))
    assert sent(cloud, "DeleteSecret") == [{"SecretId": "shop", "RecoveryWindowInDays": 7}]

    assert "`stack: blue`" in refusal(apply("aws_secret.present", "shop", stack="green"))
    back = ok(apply("aws_secret.present", "shop", generate=True, stack="blue"))

    assert back["changes"] == {"state": {"old": "deleted", "new": "restored"}}
    assert secret(cloud) == value


def test_a_forced_delete_is_waited_out(cloud, apply):
    api = cloud.aws("secretsmanager")
    api.create_secret(Name="shop", SecretString="old")
    api.delete_secret(SecretId="shop")
    doomed = cloud.refuse("RestoreSecret", "InvalidRequestException")
    held = cloud.refuse("CreateSecret", "InvalidRequestException", times=2)
    store = secretsmanager_backends["123456789012"]["us-east-1"].secrets
    cloud.after("DescribeSecret", lambda _: store.clear(), when=lambda _: doomed.fired)

    result = ok(apply("aws_secret.present", "shop", value=VALUE))

    assert (result["action"], held.fired, secret(cloud)) == ("create", 2, VALUE)


def test_a_databases_secret_is_never_pruned_or_deleted_by_itself(cloud, apply, salt):
    arn = ok(apply("aws_rds_instance.present", "shop", **DATABASE))["resource"]["secret_arn"]
    tags = [{"Key": "salt-ext:stack", "Value": "blue"}]
    cloud.aws("secretsmanager").tag_resource(SecretId=arn, Tags=tags)

    assert salt("aws_secret.owned", "blue") == []
    result = apply("aws_secret.absent", arn, stack="blue", delete_data=True)
    assert "managed by another AWS service" in refusal(result)
