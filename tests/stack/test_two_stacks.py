"""Stacks side by side, and machines that share nothing but a lock, through the real salt-run."""

import os
import random
import signal

import pytest

from tests.support.cli import Cli, SaltRun
from tests.support.stack import census, check_network, instance_of, tags_of
from tests.torture.bystanders import add_bystanders, snapshot

pytestmark = [pytest.mark.cli, pytest.mark.slow]

SITE = """
{% set colour = pillar['colour'] %}
ours: {aws_vpc.present: [cidr_block: 10.0.0.0/16]}
gateway: {aws_internet_gateway.present: [vpc: ours]}
app: {aws_subnet.present: [vpc: ours, cidr_block: 10.0.1.0/24, zone: us-east-1a]}
routes:
  aws_route_table.present:
    - vpc: ours
    - routes: [{destination: 0.0.0.0/0, internet_gateway: gateway}]
    - subnets: [app]
firewall: {aws_security_group.present: [vpc: ours]}
role-{{ colour }}: {aws_iam_role.present: []}
web:
  aws_instance.running:
    - {image: {{ pillar['image'] }}}
    - instance_type: t3.micro
    - subnet: app
    - security_groups: [firewall]
    - instance_profile: role-{{ colour }}
    - exact_count: 2
{{ 'store' if pillar.get('later') else 'db' }}:
  aws_instance.running:
    - {image: {{ pillar['image'] }}}
    - instance_type: t3.micro
    - subnet: app
    - renamed_from: {{ 'db' if pillar.get('later') else 'null' }}
{% if not pillar.get('later') %}
data: {aws_volume.present: [zone: us-east-1a, size: 10]}
jobs-{{ colour }}: {aws_sqs_queue.present: []}
old: {clc_server.present: [template: ubuntu]}
trainer-{{ colour }}:
  gcp_tpu.present: [zone: us-central1-b, accelerator_type: v3-8, runtime_version: tpu-vm-base]
{% endif %}
"""


def test_blue_and_green_beside_a_stranger(cloud, salt_call):
    strangers, infra = add_bystanders(cloud), SaltRun(salt_call)
    cloud.faults.lag = 1

    def run(command, colour, later=False, **options):
        pillar = f"{{colour: {colour}, later: {later}}}"
        return infra.ok(command, SITE, stack=colour, pillar=pillar, **options)

    run("apply", "blue")
    others = set(cloud.leftovers())
    watched = [*strangers, *(each.split()[1] for each in others)]
    before = snapshot(cloud, watched)
    run("apply", "green")
    green = set(cloud.leftovers()) - others
    machines = [each.split()[1] for each in green if each.startswith("instance ")]
    names = {each: tags_of(instance_of(cloud, each))["Name"] for each in machines}
    assert sorted(names.values()) == ["db", "web", "web"]

    edited = next(each for each in machines if names[each] == "web")
    cloud.aws("ec2").create_tags(Resources=[edited], Tags=[{"Key": "Name", "Value": "oops"}])
    orphans = run("plan", "green", later=True)["orphans"]
    assert sorted(each["name"] for each in orphans) == [
        "data",
        "jobs-green",
        "old",
        "trainer-green",
    ]
    pruned = run("apply", "green", later=True, prune=True, delete_data=True)
    assert (pruned["totals"]["create"], pruned["totals"]["delete"]) == (0, 4)
    assert {each: tags_of(instance_of(cloud, each))["Name"] for each in machines} == {
        each: "store" if name == "db" else name for each, name in names.items()
    }
    gone = sorted(each.split()[0] for each in green - set(cloud.leftovers()))
    assert gone == ["node", "queue", "server", "volume"]

    run("destroy", "green", later=True, confirm=True, delete_data=True)
    assert set(cloud.leftovers()) == others
    assert snapshot(cloud, watched) == before
    cloud.calls.clear()
    run("apply", "blue")
    assert cloud.writes() == []


@pytest.mark.parametrize("round_", range(20))
def test_two_machines_apply_at_once(cloud, tmp_path, round_):
    """In every other round, the one that has the lock is killed after one of its writes."""
    s3, dice = cloud.aws("s3"), random.Random(round_)
    s3.create_bucket(Bucket="locks")
    cloud.faults.lag, cloud.faults.seed = 1, round_
    machines = [Cli(tmp_path / name, aws={"lock_term": 6}) for name in ("one", "two")]
    for each in machines:
        each.set_pillar({"image": cloud.image})
    job = ("infra.apply", "network", "stack=blue", "lock=s3://locks/blue")
    runs = [each.start(*job, program="salt-run") for each in machines]

    def kill_the_holder(_):
        lease = s3.get_object(Bucket="locks", Key="blue")["Body"].read().decode()
        (holder,) = (each for each in runs if f'process {each.pid}"' in lease)
        os.killpg(holder.pid, signal.SIGKILL)

    if round_ % 2:
        cloud.after("Create*", kill_the_holder, skip=dice.randrange(10))
    ends = [machine.finish(run) for machine, run in zip(machines, runs, strict=True)]

    assert sorted(each.code for each in ends) == [-signal.SIGKILL * (round_ % 2), 0], ends
    assert census(cloud)["bucket"] == 1
    s3.delete_object(Bucket="locks", Key="blue")
    s3.delete_bucket(Bucket="locks")
    check_network(cloud)
