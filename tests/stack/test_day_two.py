"""Work across stacks, through the real salt-run: on a lagging sandbox and on an untouched moto."""

import pytest

from salt_ext.sandbox import Faults
from tests.stack.support import add_group, add_instance, add_subnet, add_vpc
from tests.support.cli import SaltRun

pytestmark = [pytest.mark.cli, pytest.mark.slow]

NETWORK = """
main: {aws_vpc.present: [cidr_block: 10.0.0.0/16]}
shared: {aws_subnet.present: [vpc: main, cidr_block: 10.0.1.0/24, zone: us-east-1a]}
"""
APP = """
{% set vpc = salt['aws_vpc.ref']('main', 'id', stack='network') %}
web:
  aws_instance.running:
    - image: {{ pillar.image }}
    - instance_type: t3.micro
    - subnet: {{ salt['aws_subnet.ref']('shared', 'id', stack='network') }}
    - security_groups: [{{ pillar.env }}-web]
{{ pillar.env }}-web:
  aws_security_group.present:
    - vpc: {{ vpc }}
{{ pillar.env }}-jobs: aws_sqs_queue.present
"""


@pytest.fixture(params=["sandbox", "moto"])
def account(request, cloud):
    """Returns the maker of plain boto clients, and an image."""
    if request.param == "sandbox":
        cloud.reset(Faults(lag=1, seed=2))
        return cloud.aws, cloud.image
    client = request.getfixturevalue("moto")
    return client, client("ec2").describe_images(Owners=["amazon"])["Images"][0]["ImageId"]


def running(ec2):
    reply = ec2.describe_instances(Filters=[{"Name": "instance-state-name", "Values": ["running"]}])
    return [each for group in reply["Reservations"] for each in group["Instances"]]


def stack_of(item):
    return next((it["Value"] for it in item.get("Tags", ()) if it["Key"] == "salt-ext:stack"), None)


def own_vpcs(ec2):
    return [each for each in ec2.describe_vpcs()["Vpcs"] if not each["IsDefault"]]


def test_staging_and_production_share_a_network_stack(account, salt_call):
    (client, image), infra = account, SaltRun(salt_call)
    ec2 = client("ec2")
    salt_call.write("net.sls", NETWORK)
    salt_call.write("app.sls", APP)

    def app(command, env, **options):
        return infra.ok(
            command, "app", stack=env, pillar=f"{{env: {env}, image: {image}}}", **options
        )

    infra.ok("apply", "net", stack="network")
    for env in ("staging", "production"):
        assert app("apply", env)["summary"] == "3 created."
    (vpc,) = own_vpcs(ec2)
    machines = {stack_of(each): each["VpcId"] for each in running(ec2)}
    assert machines == dict.fromkeys(("staging", "production"), vpc["VpcId"])
    app("drift", "staging")
    stacks = infra.ok("stacks", providers="aws")["stacks"]
    counts = {each["name"]: each["resources"] for each in stacks}
    assert counts == {"network": 2, "production": 3, "staging": 3}

    assert infra("destroy", stack="network", confirm=True, providers="aws")["totals"]["delete"] == 0
    infra.ok("destroy", stack="staging", confirm=True, providers="aws")
    assert [stack_of(each) for each in running(ec2)] == ["production"]
    app("destroy", "production", confirm=True)
    infra.ok("destroy", "net", stack="network", confirm=True)
    assert running(ec2) == own_vpcs(ec2) == []
    assert not client("sqs").list_queues().get("QueueUrls")


def test_an_exported_account_is_adopted_in_one_command(account, salt_call, clock):
    (client, image), infra = account, SaltRun(salt_call)
    ec2 = client("ec2")
    vpc = add_vpc(ec2, {"Name": "legacy"})
    clock.sleep(1.5)
    subnet, group = add_subnet(ec2, vpc, "10.99.1.0/24", {}), add_group(ec2, vpc, "web")
    client("sqs").create_queue(QueueName="jobs")
    client("s3").create_bucket(Bucket="legacy-files")
    client("sns").create_topic(Name="news")
    clock.sleep(1.5)
    machine = add_instance(ec2, image, {"Name": "web"}, SubnetId=subnet, SecurityGroupIds=[group])
    clock.sleep(3)

    count = infra.ok("export", path=salt_call.states / "found.sls")["count"]
    adopted = infra.ok("apply", "found", stack="acme", adopt=True)
    assert adopted["summary"] == f"{count} updated." and count >= 7
    assert [(each["InstanceId"], stack_of(each)) for each in running(ec2)] == [(machine, "acme")]
    assert [stack_of(each) for each in own_vpcs(ec2)] == ["acme"]
    assert infra.ok("drift", "found", stack="acme")["summary"] == f"No drift: {count} unchanged."
    (stack,) = infra.ok("stacks", providers="aws")["stacks"]
    assert (stack["name"], stack["resources"]) == ("acme", count)
    # Unlike AWS's, moto's default groups lack the rule for their members, and so are exported.
    states = infra("destroy", "found", stack="acme", confirm=True)["states"]
    assert {each["name"] for each in states if each["outcome"] != "delete"} <= {"default"}
    assert running(ec2) == own_vpcs(ec2) == client("s3").list_buckets()["Buckets"] == []
