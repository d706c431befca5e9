"""A prune deletes only what the run's own files, in its own saltenv, once declared."""

import pytest

from salt_ext.stack.text import render
from tests.stack.support import VPC, forget_records, queues, subnet
from tests.support.minion import state

pytestmark = pytest.mark.slow

SHOP = {"stack": "shop"}
PRUNE = SHOP | {"prune": True}
FORCED = PRUNE | {"confirm": True}


def in_cloud(cloud):
    return sorted(url.rpartition("/")[2] for url in cloud.aws("sqs").list_queues()["QueueUrls"])


def yaml_queues(*names):
    return "".join(f"{name}: aws_sqs_queue.present\n" for name in names)


@pytest.mark.parametrize("has_records", [True, False])
def test_a_prune_of_dev_leaves_prod(cloud, infra, saltenvs, has_records):
    for name, folder in saltenvs.items():
        (folder / "app.sls").write_text(yaml_queues("{{ saltenv }}-jobs", f"{name}-mail"))
        infra.ok("apply", "app", saltenv=name, **SHOP)
    if not has_records:
        forget_records(cloud)
    (saltenvs["dev"] / "app.sls").write_text(yaml_queues("dev-mail"))
    report = infra.ok("apply", "app", saltenv="dev", **FORCED)
    assert in_cloud(cloud) == ["dev-mail", "prod-jobs", "prod-mail"]
    assert "saltenv prod" in render(report, False)


def test_the_last_saltenv_to_drop_a_resource_deletes_it(cloud, infra, saltenvs):
    for name, folder in saltenvs.items():
        (folder / "app.sls").write_text(yaml_queues("both", f"{name}-a", f"{name}-b"))
        infra.ok("apply", "app", saltenv=name, **SHOP)
    for name, folder in saltenvs.items():
        assert "both" in in_cloud(cloud)
        (folder / "app.sls").write_text(yaml_queues(f"{name}-a", f"{name}-b"))
        infra.ok("apply", "app", saltenv=name, **PRUNE)
    assert in_cloud(cloud) == ["dev-a", "dev-b", "prod-a", "prod-b"]


def test_a_saltenv_that_is_gone_is_retired_by_name(cloud, infra, saltenvs):
    for name, folder in saltenvs.items():
        (folder / "app.sls").write_text(yaml_queues("a", "b", "c"))
        infra.ok("apply", "app", saltenv=name, **SHOP)
    (saltenvs["prod"] / "app.sls").write_text(yaml_queues("a", "b"))
    assert "retire=dev:app" in render(infra.ok("plan", "app", saltenv="prod", **SHOP), False)
    how = PRUNE | {"saltenv": "prod", "retire": "dev:app"}
    assert "the saltenv dev has app" in infra("apply", "app", **how)["error"]
    (saltenvs["dev"] / "app.sls").unlink()
    infra.ok("apply", "app", **how)
    assert in_cloud(cloud) == ["a", "b"]


def test_what_a_missing_file_owns_goes_only_with_retire(cloud, infra, write, events):
    theirs = write("theirs", queues("x", "y"))
    infra.ok("apply", queues("a"), "theirs", **SHOP)
    assert "file that is gone" in infra("apply", queues("a"), retire="theirs", **PRUNE)["error"]
    theirs.unlink()
    report = infra.ok("apply", queues("a"), **FORCED)
    assert sorted(each["name"] for each in report["missing_files"]) == ["x", "y"]
    assert report["orphans"] == [] and "prune with retire=theirs confirm=True." in render(
        report, False
    )
    infra.ok("drift", queues("a"), **SHOP)
    assert "needs prune=True" in infra("apply", queues("a"), retire="theirs", **SHOP)["error"]
    assert "to which nothing" in infra.ok("apply", queues("a"), retire="their", **PRUNE)["notes"][0]
    assert in_cloud(cloud) == ["a", "x", "y"]
    infra.ok("apply", queues("a"), retire="theirs.sls", **FORCED)
    assert in_cloud(cloud) == ["a"]


def test_a_renamed_file_is_retired_once(cloud, infra, write):
    old = write("old", queues(*"abc"))
    infra.ok("apply", "old", **SHOP)
    old.unlink()
    assert "prune=True retire=old" in infra.ok("plan", queues(*"abc"), **SHOP)["notes"][0]
    assert "2 of the 3" in infra("apply", queues("a"), retire="old", **PRUNE)["error"]
    infra.ok("plan", queues("a"), retire="old", **FORCED)
    infra.ok("apply", queues(*"abc"), retire="old", **PRUNE)
    assert infra.ok("apply", queues(*"ab"), **PRUNE)["notes"] == []
    assert in_cloud(cloud) == ["a", "b"]


def test_a_state_that_moved_to_another_file_keeps_its_resource(cloud, infra, write, tmp_path):
    side = {"side": state("aws_vpc.present", cidr_block="10.1.0.0/16")}
    moved = {"in-side": state("aws_subnet.present", vpc="side", cidr_block="10.1.1.0/24")}
    infra.ok("apply", queues("a", "b", "moved", "dropped") | side | moved, **SHOP)
    trace = tmp_path / "rendered"
    touch = f"{{% do salt['file.touch']('{trace}') %}}\n"
    write("macros", "{% macro queue(n) %}\nmov{{ n }}: aws_sqs_queue.present\n{% endmacro %}")
    write("new/home", touch + "{% from 'macros.sls' import queue %}\n{{ queue('ed') }}")
    write("subnets", "in-side: aws_subnet.present")
    report = infra.ok("apply", queues("a", "b"), **FORCED)
    assert in_cloud(cloud) == ["a", "b", "moved"] and not trace.exists()
    assert cloud.true_ids("subnet", "in-side") and cloud.true_ids("vpc", "side")
    text = render(report, False)
    assert "the SLS subnets may declare it now" in text
    assert "aws_subnet in-side (subnet-" in text.partition("aws_vpc side")[2].partition("\n")[0]


def test_half_of_one_file_needs_confirm_and_less_does_not(cloud, infra, write):
    write("big", queues(*"stuvwxyz"))
    infra.ok("apply", queues(*"abcd"), "big", **SHOP)
    cloud.calls.clear()
    refusal = infra("apply", queues("a", "b"), "big", **PRUNE)["error"]
    assert "given no longer declares 2 of the 4" in refusal and cloud.writes() == []
    assert "confirm=True" in infra.ok("plan", queues("a", "b"), "big", **PRUNE)["notes"][0]
    infra.ok("apply", queues(*"abc"), "big", **PRUNE)
    infra.ok("apply", queues(*"ab"), "big", **PRUNE)
    assert in_cloud(cloud) == [*"abstuvwxyz"]


@pytest.mark.parametrize("has_records", [True, False])
def test_an_sls_name_may_hold_a_space(cloud, infra, write, has_records):
    write("my jobs", queues(*"xyz"))
    infra.ok("apply", queues("a"), "my jobs", **SHOP)
    if not has_records:
        forget_records(cloud, sls={"my=20jobs": "jobs my my jobs"})
    report = infra.ok("plan", queues("a"), **SHOP)
    assert (report["orphans"], report["missing_files"], report["held_back"]) == ([], [], [])
    infra.ok("apply", "my jobs", **SHOP)
    write("my jobs", queues(*"xy"))
    infra.ok("apply", "my jobs", **PRUNE)
    assert in_cloud(cloud) == [*"axy"]


ROLE_USERS = {
    "a reference": """user: {aws_sqs_queue.present: [tags: {by: "{{ salt['aws_iam_role.ref']('old', 'arn') }}"}]}""",  # noqa: E501
    "a call in Jinja": """user: {aws_sqs_queue.present: [tags: {by: "{{ salt['aws_iam_role.get']('old').arn }}"}]}""",  # noqa: E501
    "a slot": "user: {test.nop: [text: '__slot__:salt:aws_iam_role.get(old).arn']}",
}


@pytest.mark.parametrize("how", ROLE_USERS)
def test_an_orphan_that_a_state_names_stays(cloud, infra, how, events):
    infra.ok("apply", queues("a", "b") | {"old": state("aws_iam_role.present")}, **SHOP)
    sls = yaml_queues("a", "b") + ROLE_USERS[how]
    report = infra.ok("apply", sls, **FORCED)
    assert cloud.true_ids("role", "old")
    assert "the state user still needs it" in render(report, False)
    assert infra("drift", sls, **SHOP)["retcode"] == 2


def test_an_orphan_that_stays_keeps_what_it_needs(cloud, infra, write):
    table = {"routes": state("aws_route_table.present", vpc="main", subnets=["shared"])}
    infra.ok("apply", queues("a") | VPC | {"shared": subnet(1), "idle": subnet(2)} | table, **SHOP)
    write("hosts", {"host": state("aws_instance.running", subnet="shared")})
    report = infra.ok("apply", queues("a"), **FORCED)
    assert {each.split()[0] for each in cloud.leftovers()} == {
        *("queue", "vpc", "subnet", "route_table")
    }
    assert not cloud.true_ids("subnet", "idle") and "the SLS hosts" in render(report, False)


def test_old_marks_on_two_resources_prune_neither(cloud, infra):
    disk = {"disk": state("aws_volume.present", zone="us-east-1a", size=1)}
    infra.ok("apply", queues("a") | disk, **SHOP)
    forget_records(cloud)
    ec2 = cloud.aws("ec2")
    (volume,) = ec2.describe_volumes()["Volumes"]
    tags = [{"ResourceType": "volume", "Tags": volume["Tags"]}]
    ec2.create_volume(AvailabilityZone="us-east-1a", Size=1, TagSpecifications=tags)
    report = infra.ok("apply", queues("a"), delete_data=True, **FORCED)
    assert len(cloud.true_ids("volume")) == 2 == len(report["held_back"])


def test_a_leftover_is_drift_until_a_prune_clears_it(cloud, infra, events):
    policy = {"Statement": [{"Effect": "Allow", "Principal": "*", "Action": "sqs:SendMessage"}]}
    infra.ok("apply", {"jobs": state("aws_sqs_queue.present", policy=policy)}, **SHOP)

    def held():
        sqs = cloud.aws("sqs")
        url = sqs.get_queue_url(QueueName="jobs")["QueueUrl"]
        return sqs.get_queue_attributes(QueueUrl=url, AttributeNames=["All"])["Attributes"]

    text = render(infra.ok("apply", queues("jobs"), **SHOP), False)
    assert "leftover: aws_sqs_queue jobs" in text and "1 leftover, which prune=True" in text
    assert infra("drift", queues("jobs"), **SHOP)["retcode"] == 2 and events[0]["leftovers"]
    assert infra.outcomes("plan", queues("jobs"), **PRUNE) == {"jobs": "update"}
    assert "SendMessage" in held()["Policy"]
    assert infra.ok("apply", queues("jobs"), **PRUNE)["leftovers"] == []
    assert not held().get("Policy")
    infra.ok("drift", queues("jobs"), **SHOP)
