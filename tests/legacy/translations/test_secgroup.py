"""``boto_secgroup``."""

import pytest

from tests.support.minion import state
from tests.support.stack import named, tags_of

GROUP = {"description": "Web", "vpc_name": "main"}


def tcp(port, **peer):
    return {"ip_protocol": "tcp", "from_port": port, "to_port": port} | (
        peer or {"cidr_ip": "10.0.0.0/8"}
    )


def group_of(cloud, name):
    group_id = named(cloud, "security_group", name)
    return cloud.aws("ec2").describe_security_groups(GroupIds=[group_id])["SecurityGroups"][0]


def held(cloud, name, key="IpPermissions"):
    return {
        (rule["IpProtocol"], rule.get("FromPort"), peer.get("CidrIp") or peer["GroupId"])
        for rule in group_of(cloud, name)[key]
        for peer in rule["IpRanges"] + rule["UserIdGroupPairs"]
    }


def test_rules_in_every_old_spelling_converge(cloud, vpc, group, converge):
    rules = [
        tcp("22", cidr_ip=["10.0.0.1/8", "192.0.2.0/24"]),
        {"ip_protocol": "icmp", "from_port": 8, "to_port": -1, "source_group_name": "web"},
        {"ip_protocol": 50, "from_port": 0, "to_port": 65535, "source_group_group_id": group},
        {"ip_protocol": -1, "from_port": "-1", "to_port": "-1", "source_group_name": ["db"]},
    ]
    converge("boto_secgroup.present", "db", rules=rules, rules_egress=[], **GROUP)
    assert held(cloud, "db") == {
        ("tcp", 22, "10.0.0.0/8"),
        ("tcp", 22, "192.0.2.0/24"),
        ("icmp", 8, group),
        ("50", None, group),
        ("-1", None, named(cloud, "security_group", "db")),
    }
    assert held(cloud, "db", "IpPermissionsEgress") == set()


def test_each_direction_is_purged_by_its_own_flag(cloud, vpc, converge, unchanged):
    converge(
        "boto_secgroup.present", "a", rules=[tcp(1)], rules_egress=[tcp(1)], tags={"x": 1}, **GROUP
    )
    unchanged("boto_secgroup.present", "a", description="Create-only", tags={})
    both = {"rules": [tcp(2)], "rules_egress": [tcp(2)], "tags": {"y": True}}
    converge("boto_secgroup.present", "a", delete_ingress_rules="False", **both, **GROUP)
    assert {port for _, port, _ in held(cloud, "a")} == {1, 2}
    assert {port for _, port, _ in held(cloud, "a", "IpPermissionsEgress")} == {2}
    assert tags_of(group_of(cloud, "a")) == {"y": "True"}


def test_groups_that_name_each_other_come_up_in_one_run(cloud, vpc, highstate):
    sls = {
        name: state("boto_secgroup.present", rules=[tcp(80, source_group_name=other)], **GROUP)
        for name, other in ("ab", "ba")
    }
    assert {each["result"] for each in highstate(sls, test=True).values()} == {None}
    assert cloud.true_ids("security_group", "b") == []
    highstate(sls).ok()
    assert held(cloud, "a") == {("tcp", 80, named(cloud, "security_group", "b"))}
    assert held(cloud, "b") == {("tcp", 80, named(cloud, "security_group", "a"))}
    highstate(sls).unchanged()


def test_a_source_group_in_a_peer_vpc_is_not_its_namesake_here(cloud, salt, apply, group, converge):
    salt("aws_vpc.create", "data", "10.1.0.0/16")
    apply("aws_peering_connection.present", "p", vpc="main", peer_vpc="data")
    far = salt("aws_security_group.create", "web", vpc="data")["id"]
    rule = tcp(80, source_group_name="web", source_group_name_vpc="data")
    converge("boto_secgroup.present", "db", rules=[rule], **GROUP)
    assert held(cloud, "db") == {("tcp", 80, far)}


@pytest.mark.parametrize(
    ("rule", "words"),
    [
        (tcp(111) | {"ip_protocol": "all"}, "`from_port` and `to_port`"),
        (tcp(80) | {"source_group_name": "web"}, "only one of `cidr_ip`, `source_group_name`"),
        (tcp(80, source_group_name="typo"), "'typo'"),
        (tcp(80, source_group_name="web", source_group_owner_id=111), "`source_group_group_id`"),
        (
            tcp(80, source_group_name="x", source_group_owner_id="amazon-elb"),
            "source_group_owner_id",
        ),
    ],
)
def test_a_bad_rule_makes_no_group(group, refused, rule, words):
    assert words in refused("boto_secgroup.present", "a", rules=[rule], **GROUP)
