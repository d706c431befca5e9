"""The data kinds under the runner: export, prune and destroy."""

import pytest

from salt_ext.sandbox import Faults
from salt_ext.stack.text import render
from tests.aws.data_services import MORE, SHOP, SMALLEST, database, key, one_of_each
from tests.support.stack import census

pytestmark = pytest.mark.slow

RICH = """
shop-site:
  aws_s3_bucket.present:
    - block_public_access: {BlockPublicAcls: True}
    - lifecycle: [{Status: Enabled, Expiration: {Days: 7}}]
    - cors: [{AllowedMethods: GET, AllowedOrigins: '*'}]
    - website: {IndexDocument: {Suffix: index.html}}
    - tags: {cost-centre: '0042'}
shop-events.fifo: {aws_sqs_queue.present: [content_based_deduplication: True, kms_key: shop-key]}
shop-news:
  aws_sns_topic.present:
    - encrypted: False
    - subscriptions: [{queue: shop-jobs, raw: True, filter: {level: [error]}}]
shop-carts:
  aws_dynamodb_table.present:
    - hash_key: id
    - range_key: at:N
    - read_capacity: 1
    - write_capacity: 2
    - global_indexes: [{name: by-user, hash_key: user, projection: [total]}]
    - local_indexes: [{name: by-total, range_key: 'total:N'}]
    - stream: keys_only
    - ttl: expires
shared: {aws_rds_subnet_group.present: [subnets: [shop-a, shop-b]]}
tuned: {aws_rds_parameter_group.present: [family: postgres16, parameters: {work_mem: 64}]}
shop-reports:
  aws_rds_instance.present:
    - engine: postgres
    - instance_class: db.t4g.micro
    - storage: 20
    - username: shop
    - subnet_group: shared
    - security_groups: [shop-data]
    - parameters: {work_mem: 128}
"""


def test_an_export_changes_nothing_and_holds_no_secret(cloud, infra):
    infra.ok("apply", SHOP + MORE + RICH)
    cloud.aws("ssm").put_parameter(Name="/salt-ext/lock", Value="1", Type="String")
    path = infra.states / "found.sls"
    cloud.calls.clear()

    report = infra.ok("export", path=str(path), overwrite=True)

    states = infra.ok("apply", "found")["states"]
    assert [each for each in states if each["outcome"] != "unchanged"] == []
    assert len(states) == report["count"]
    assert cloud.writes() == []
    text = path.read_text()
    counts = [text.count(f"{kind}.present") for kind in SMALLEST]
    assert counts == [1, 2, 3, 2, 1, 2, 2, 1, 2]
    assert [text.count(f"aws_rds_{it}_group.present") for it in ("subnet", "parameter")] == [1, 1]
    assert "value: dark" in text
    assert "first-token" not in text and "first-pin" not in text
    skipped = [line for line in text.splitlines() if "/salt-ext/" in line or "rds!" in line]
    assert all(line.startswith("# ") for line in skipped)


def test_a_prune_takes_only_the_stacks_own_and_needs_delete_data(cloud, infra, no_examples):
    kept = "kept: {aws_sns_topic.present: []}\n"
    infra.ok("apply", one_of_each(), stack="blue")
    infra.ok("apply", "other: {aws_sqs_queue.present: []}\n", stack="green")
    cloud.aws("s3").create_bucket(Bucket="nobodys")

    orphans = infra.ok("plan", kept, stack="blue")["orphans"]
    assert sorted(each["kind"] for each in orphans) == sorted(SMALLEST)

    pruning = {"stack": "blue", "prune": True, "confirm": True}
    assert "add delete_data=True" in str(infra("apply", kept, **pruning))
    assert all(cloud.true_ids(it) for it in ("kms_key", "db_instance", "secret", "parameter"))

    infra.ok("apply", kept, **pruning, delete_data=True)
    assert census(cloud) == dict.fromkeys(("topic", "queue", "bucket", "db_snapshot"), 1)
    assert cloud.true_ids("queue") + cloud.true_ids("bucket") == ["other", "nobodys"]
    assert infra.ok("plan", kept, stack="blue")["orphans"] == []


def test_a_destroy_leaves_the_snapshot_and_its_key_and_says_why(cloud, infra):
    cloud.reset(Faults(lag=2, throttle=0.1, lost_replies=0.2, seed=1))
    infra.ok("apply", SHOP + MORE, stack="blue")
    assert database(cloud, "shop-db")["DBInstanceStatus"] == "available"

    assert infra("destroy", SHOP + MORE, stack="blue", confirm=True)["retcode"] != 0
    assert len(database(cloud, "shop-db")["DBSubnetGroup"]["Subnets"]) == 2
    assert census(cloud).keys() >= {"subnet", "security_group", "kms_key", "secret"}

    report = infra.ok("destroy", SHOP + MORE, stack="blue", confirm=True, delete_data=True)

    assert census(cloud) == {"db_snapshot": 1, "kms_key": 1}
    assert key(cloud, "shop-key")["KeyState"] == "Enabled"
    assert "cannot be restored without it" in " ".join(render(report, False).split())
