"""A number that YAML has changed is refused, as far as the file's text shows it."""

import pytest

from salt_ext.salt_io.numbers import Numbers

VPC = "main:\n  aws_vpc.present:\n    - cidr_block: 10.0.0.0/16\n    - tags: {tags}\n"


@pytest.mark.parametrize(
    ("text", "changed"),
    [
        ("- tags: {code: 0042, at: 12:30}", {("code", 42), ("at", 750)}),
        ("  cost centre: 0042  # finance", {("cost centre", 42)}),
        ("  'aws:x': 1_000", {("aws:x", 1000)}),
        ("- ports: [80, 22:22]", {("ports", 1342)}),
        ("- values:\n  - 0x1F\n  - +5\n  - -007", {("values", 31), ("values", 5), ("values", -7)}),
        ("- tags: {a: '0042', b: \"12:30\", c: 42, d: 0, e: 0089, f: 007 x, g: 0x_}", set()),
        ("# code: 0042\n- cidr: 10.0.0.0/8\n- cron: 00 03 * * *", set()),
    ],
)
def test_what_the_text_shows(text, changed):
    assert Numbers(text).changed == changed


def test_a_changed_tag_is_refused_and_a_quoted_one_is_stored(cloud, highstate):
    refused = highstate(VPC.format(tags="{code: 0042}"))
    assert "YAML has changed `code` in the SLS given" in refused.failures["main"]
    assert cloud.writes() == []

    highstate(VPC.format(tags="[{Key: code, Value: '0042'}, {size: 42}]")).ok()

    (vpc,) = cloud.aws("ec2").describe_vpcs(VpcIds=cloud.true_ids("vpc", name="main"))["Vpcs"]
    assert {("code", "0042"), ("size", "42")} <= {(it["Key"], it["Value"]) for it in vpc["Tags"]}


def test_a_tag_that_a_template_has_left_unquoted_is_refused(cloud, highstate):
    pillar = {"cost": {"code": "0042"}}
    unquoted = "{code: {{ pillar.cost.code }}, at: {{ '12:30' }}, size: 42, n: {{ 7 }} }"

    refused = highstate(VPC.format(tags=unquoted), pillar).failures["main"]

    assert "YAML has changed `at`, `code` in" in refused
    assert cloud.writes() == []
    highstate(VPC.format(tags="{code: {{ pillar.cost.code | json }}, size: 42}"), pillar).ok()


@pytest.mark.cli
@pytest.mark.slow
def test_salt_call_refuses_what_yaml_or_an_unset_key_has_changed(cloud, salt_call):
    salt_call.write(
        "shop/init.sls",
        VPC.format(tags="{opens: 12:30}")
        + """
token:
  aws_secret.present:
    - value: {{ pillar.get('token') }}
jobs:
  aws_sqs_queue.present:
    - stack: {{ pillar.get('stack') }}
front:
  aws_load_balancer.present:
    - listeners:
      - port: 80
        rules:
          - paths: [/admin/*]
            source_ips: {{ pillar.get('office', '') }}
            respond: {status: 200}
meant:
  aws_secret.present:
    - value: {literal: None}
""",
    )

    failures = salt_call.highstate("shop").failures

    assert failures.keys() == {"main", "token", "jobs", "front"}
    assert "changed `opens`" in failures["main"]
    assert "is the text None" in failures["token"]
    assert "is the text None" in failures["jobs"]
    assert "`listeners[0].rules[0]`: `source_ips` is null" in failures["front"]
    assert cloud.aws("secretsmanager").get_secret_value(SecretId="meant")["SecretString"] == "None"
