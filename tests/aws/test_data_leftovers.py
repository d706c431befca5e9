"""Access to a data resource that leaves the file is drift, until a prune takes it away."""

import json

import pytest

from tests.aws.data_services import SMALLEST, database, key, queue
from tests.support.minion import state

STRANGER = "210987654321"
STATEMENT = {"Effect": "Allow", "Action": "*", "Resource": "*"}
POLICY = {"Statement": [STATEMENT | {"Principal": {"AWS": [STRANGER, "123456789012"]}}]}
HOOK = {"protocol": "https", "endpoint": "https://example.com/hook"}
EVENTS = {"QueueArn": "arn:aws:sqs:us-east-1:123456789012:failed", "Events": "s3:ObjectCreated:*"}
GRANTED = {
    "aws_kms_key": {"policy": POLICY},
    "aws_secret": {"policy": POLICY},
    "aws_sqs_queue": {"policy": POLICY, "dead_letter_queue": "failed"},
    "aws_sns_topic": {"policy": POLICY, "subscriptions": [HOOK]},
    "aws_rds_instance": {"public": True, "iam_authentication": True},
    "aws_s3_bucket": {
        "policy": {"Statement": [POLICY["Statement"][0] | {"Resource": "arn:aws:s3:::shop/*"}]},
        "block_public_access": False,
        "acl": "public-read",
        "cors": [{"AllowedMethods": "GET", "AllowedOrigins": "*"}],
        "website": {"IndexDocument": {"Suffix": "index.html"}},
        "notifications": {"QueueConfigurations": [EVENTS]},
    },
}


def files(granted):
    kept = {"aws_s3_bucket": {"object_ownership": "ObjectWriter"}}
    return {"failed": state("aws_sqs_queue.present")} | {
        kind: state(
            f"{kind}.present",
            name="shop",
            **SMALLEST[kind][2] | kept.get(kind, {}) | granted.get(kind, {}),
        )
        for kind in GRANTED
    }


def open_doors(cloud):
    """Return, for each way in, whether the sandbox still has it."""
    (topic,), s3, held = cloud.true_ids("topic"), cloud.aws("s3"), database(cloud)

    def has(call):
        try:
            return bool(getattr(s3, call)(Bucket="shop"))
        except s3.exceptions.ClientError:
            return False

    policies = (
        cloud.aws("kms").get_key_policy(KeyId=key(cloud)["KeyId"], PolicyName="default"),
        cloud.aws("secretsmanager").get_resource_policy(SecretId="shop").get("ResourcePolicy"),
        cloud.aws("sns").get_topic_attributes(TopicArn=topic)["Attributes"],
        queue(cloud),
    )
    blocks = s3.get_public_access_block(Bucket="shop")["PublicAccessBlockConfiguration"]
    return [
        *(STRANGER in json.dumps(each) for each in policies),
        bool(queue(cloud).get("RedrivePolicy")),
        bool(cloud.aws("sns").list_subscriptions()["Subscriptions"]),
        held["PubliclyAccessible"],
        held["IAMDatabaseAuthenticationEnabled"],
        *map(has, ("get_bucket_policy", "get_bucket_cors", "get_bucket_website")),
        "AllUsers" in str(s3.get_bucket_acl(Bucket="shop")["Grants"]),
        "QueueConfigurations" in s3.get_bucket_notification_configuration(Bucket="shop"),
        not all(blocks.values()),
    ]


@pytest.mark.slow
def test_each_way_in_is_a_leftover_that_a_prune_closes(cloud, infra, clock):
    infra.ok("apply", files(GRANTED), stack="blue")
    clock.sleep(60)

    infra.ok("apply", files({}), stack="blue")
    leftovers = infra("drift", files({}), stack="blue")["leftovers"]
    assert {(each["kind"], each["argument"]) for each in leftovers} == {
        (kind, argument) for kind, arguments in GRANTED.items() for argument in arguments
    }
    assert open_doors(cloud) == [True] * 14

    infra.ok("apply", files({}), stack="blue", prune=True)
    assert open_doors(cloud) == [False] * 14
    infra.ok("drift", files({}), stack="blue")
