"""`infra.migrate`."""

import pytest
import yaml

from tests.legacy import services
from tests.support.minion import PUBLIC_KEY, state
from tests.torture.examples import CHECKS

LISTENER = {"elb_port": 80, "instance_port": 80, "elb_protocol": "HTTP"}


@pytest.fixture
def migrated(cloud, infra, highstate):
    """Apply an old file, migrate it, and check that the result changes nothing."""

    def run(sls, pillar=None):
        highstate(sls, pillar).ok()
        writes = cloud.writes()
        report = infra.ok("migrate", sls, pillar=pillar)
        assert "boto" not in report["sls"].split("\n\n", 1)[1]
        highstate(report["sls"], pillar).unchanged()
        assert cloud.writes() == writes
        return report

    return run


@pytest.mark.slow
def test_the_example_up_and_down(cloud, infra, highstate, migrated):
    assert migrated("legacy")["notes"] == []
    highstate(infra.ok("migrate", "legacy-absent")["sls"]).ok()
    assert cloud.leftovers() == []
    highstate(infra.ok("migrate", "legacy-absent")["sls"]).unchanged()


@pytest.mark.slow
def test_what_is_printed_for_an_empty_account_builds_the_same(cloud, infra, highstate):
    highstate(infra.ok("migrate", "legacy")["sls"]).ok()
    CHECKS["legacy"](cloud)
    highstate("legacy").unchanged()


@pytest.mark.slow
def test_the_other_services(cloud, infra, highstate, migrated):
    fresh = infra.ok("migrate", services.PRESENT, pillar=services.PILLAR)["sls"]
    highstate(fresh, services.PILLAR).ok()
    services.check(cloud)
    report = migrated(services.PRESENT, services.PILLAR)
    assert services.PASSWORD not in fresh + str(report)
    assert report["notes"] == []
    highstate(infra.ok("migrate", services.ABSENT)["sls"]).ok()
    assert cloud.leftovers() == []


def the_rest(cloud):
    """The states that no example has, and the arguments that have no native twin."""
    main = {"vpc_name": "main"}
    machine = {"image_id": cloud.image, "instance_type": "t3.micro"}
    rule = {"ip_protocol": "tcp", "from_port": 22, "to_port": 22}
    record = {"zone": "example.test"}
    return {
        "main": state("boto_vpc.present", cidr_block="10.0.0.0/16"),
        "other": state("boto_vpc.present", cidr_block="10.1.0.0/16"),
        "door": state("boto_vpc.internet_gateway_present", **main),
        "a": state(
            "boto_vpc.subnet_present",
            **main,
            cidr_block="10.0.1.0/24",
            availability_zone="us-east-1a",
        ),
        "nat": state("boto_vpc.nat_gateway_present", subnet_name="a"),
        "ask": state(
            "boto_vpc.request_vpc_peering_connection",
            requester_vpc_name="main",
            peer_vpc_name="other",
            conn_name="link",
        ),
        "accept": state("boto_vpc.accept_vpc_peering_connection", conn_name="link"),
        "inside": state(
            "boto_vpc.route_table_present",
            **main,
            routes=[{"destination_cidr_block": "0.0.0.0/0", "nat_gateway_subnet_name": "a"}],
        ),
        "far": state("boto_secgroup.present", vpc_name="other", description="x"),
        "web": state(
            "boto_secgroup.present",
            **main,
            description="x",
            delete_ingress_rules=False,
            rules=[
                rule | {"source_group_name": "later"},
                rule | {"source_group_name": "far", "source_group_name_vpc": "other"},
            ],
        ),
        "later": state("boto_secgroup.present", **main, description="x"),
        "zone": state("boto_route53.hosted_zone_present", domain_name="example.test."),
        "eth0": state(
            "boto_ec2.eni_present",
            subnet_name="a",
            groups=["web"],
            allocate_eip=True,
            arecords=[
                record | {"name": "in.example.test"},
                record | {"name": "out.example.test", "public": True},
            ],
        ),
        "more": state(
            "boto_ec2.private_ips_present",
            network_interface_name="eth0",
            private_ip_addresses=["10.0.1.200"],
        ),
        "one": state("boto_ec2.instance_present", **machine, network_interface_name="eth0"),
        "two": state("boto_ec2.instance_present", **machine, subnet_name="a", allocate_eip=True),
        "disk": state(
            "boto_ec2.volume_present",
            volume_name="disk",
            instance_name="two",
            device="/dev/sdf",
            size=1,
        ),
        "image": state("boto_ec2.snapshot_created", ami_name="gold", instance_name="two"),
        "config": state("boto_lc.present", image_id=cloud.image, instance_type="t3.micro"),
        "front": state(
            "boto_elb.present",
            listeners=[LISTENER],
            subnet_names=["a"],
            instance_names=["two"],
            cnames=[record | {"name": "www.example.test"}],
        ),
        "fleet": state(
            "boto_asg.present",
            launch_config_name="fleet",
            launch_config=[{"image_id": cloud.image}, {"instance_type": "t3.micro"}],
            subnet_names=["a"],
            min_size=0,
            max_size=1,
            scaling_policies=[
                {"name": "up", "adjustment_type": "ChangeInCapacity", "scaling_adjustment": 1}
            ],
            alarms={"cpu": {"name": "cpu", "attributes": services.ALARM}},
        ),
    }


@pytest.mark.slow
def test_the_states_that_find_things_in_their_own_way(cloud, infra, highstate, migrated):
    sls = the_rest(cloud)
    highstate(infra.ok("migrate", sls)["sls"]).ok()
    highstate(sls).unchanged()
    maps = [{"filters": {"instance_name": "two"}, "tags": {"a": "b"}}]
    ips = {"network_interface_name": "eth0", "private_ip_addresses": ["10.0.1.201"]}
    sls |= {
        "tags": state("boto_ec2.volumes_tagged", tag_maps=maps),
        "fewer": state("boto_ec2.private_ips_absent", **ips),
    }
    report = migrated(sls)
    assert [note.partition(":")[0] for note in report["notes"]] == ["tags", "fewer"]
    assert 'salt[\'aws_elb.ref\']("front", "dns_name")' in report["sls"]


def test_what_the_old_state_ignored_is_left_out(cloud, ec2, name_it, migrated):
    name_it(ec2.create_vpc(CidrBlock="10.9.0.0/16")["Vpc"]["VpcId"], "main", team="a")
    sls = {
        "main": state("boto_vpc.present", cidr_block="10.0.0.0/16", tags={"team": "b"}),
        "gone": state("boto_vpc.absent", name="main", tags={"team": "c"}),
    }
    notes = " ".join(migrated(sls)["notes"])
    assert all(f"`{name}`" in notes for name in ("cidr_block", "tags"))
    assert "gone: Its `tags` selects nothing" in notes


@pytest.mark.slow
def test_requisites_follow_and_no_other_state_runs(cloud, infra, highstate, tmp_path):
    touch = f"touch {tmp_path / 'ran'}"
    sls = {
        "script": state("cmd.run", name=touch),
        "key": state("boto_ec2.key_present", name="deploy", upload_public=PUBLIC_KEY),
        "topic": state("aws_sns_topic.present", display_name="{{ 1 + 1 }}"),
        "q": state("boto_sqs.present", require=[{"boto_ec2": "deploy"}, "script"], onlyif=touch),
    }
    report = infra.ok("migrate", sls)
    assert not (tmp_path / "ran").exists()
    assert "- require: [key]" in report["sls"]
    assert [note.partition(":")[0] for note in report["notes"]] == ["script", "q"]
    highstate(report["sls"]).ok()
    assert (tmp_path / "ran").exists()
    (topic,) = cloud.aws("sns").list_topics()["Topics"]
    held = cloud.aws("sns").get_topic_attributes(**topic)["Attributes"]
    assert held["DisplayName"] == "{{ 1 + 1 }}"


def test_no_secret_is_printed(cloud, infra, migrated):
    pillar = {"west": {"region": "us-west-2", "keyid": "hunter-id", "key": "hunter-key"}}
    hook = {"protocol": "https", "endpoint": "https://me:hunter-url@example.test/"}
    sls = {
        "q": state("boto_sqs.present", profile="west"),
        "t": state("boto_sns.present", subscriptions=[hook]),
        "c": state("boto_lc.present", image_id=cloud.image, user_data="hunter-script"),
    }
    report = migrated(sls, pillar)
    assert "hunter" not in str(report)
    assert "- profile: west" in report["sls"]
    pillar["west"] |= {"owner": "a key that only the old states ignore"}
    spelt_out = infra.ok("migrate", sls, pillar=pillar)
    assert "hunter" not in str(spelt_out) and 'pillar["west"]["key"]' in spelt_out["sls"]
    inline = infra.ok("migrate", {"q": state("boto_sqs.present", keyid="hunter-a", key="hunter-b")})
    assert "hunter" not in str(inline)
    assert "aws_secret_key" in inline["notes"][-1]


def test_a_named_profile_without_a_region_keeps_the_region_of_the_state(cloud, migrated):
    pillar = {"team": {"keyid": "AKIA210987654321", "key": "hunter-key"}}

    report = migrated({"q": state("boto_sqs.present", profile="team", region="eu-west-1")}, pillar)

    assert "- profile: team" in report["sls"] and "- region: eu-west-1" in report["sls"]
    assert cloud.aws("sqs", "eu-west-1", "AKIA210987654321").list_queues()["QueueUrls"]


def test_a_gateway_that_takes_the_name_of_its_subnet_does_not_require_itself(migrated):
    sls = {
        "main": state("boto_vpc.present", cidr_block="10.0.0.0/16"),
        "igw": state("boto_vpc.internet_gateway_present", vpc_name="main"),
        "pub": state("boto_vpc.subnet_present", vpc_name="main", cidr_block="10.0.1.0/24"),
        "nat": state(
            "boto_vpc.nat_gateway_present", subnet_name="pub", require=[{"boto_vpc": "pub"}]
        ),
    }

    printed = yaml.safe_load(migrated(sls)["sls"])

    assert {"require": [{"aws_subnet": "pub"}]} in printed["nat"]["aws_nat_gateway.present"]


def test_a_file_that_cannot_be_migrated_says_why(infra):
    assert "no old" in infra("migrate", "stack")["error"]
    assert "`colour`" in infra("migrate", {"q": state("boto_sqs.present", colour="red")})["error"]


@pytest.mark.cli
@pytest.mark.slow
def test_through_salt_run(cloud, salt_call):
    salt_call.highstate("legacy").ok()
    writes = cloud.writes()
    printed = salt_call("infra.migrate", "legacy", "--out=infra", program="salt-run")
    assert (printed.code, "aws_instance.present" in printed.out) == (0, True), printed.err
    salt_call.highstate(printed.out).unchanged()
    assert cloud.writes() == writes
