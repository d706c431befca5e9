"""Security groups and their rules."""

import pytest

from tests.support.minion import state
from tests.support.stack import named, rules_of

PRESENT = "aws_security_group.present"
ANYWHERE = "0.0.0.0/0"


@pytest.mark.parametrize(
    ("rule", "held"),
    [
        ({"ports": 22, "cidr": "10.0.0.1/8"}, {("tcp", 22, 22, "10.0.0.0/8")}),
        ({"protocol": " UDP ", "ports": "53", "cidr": "::/0"}, {("udp", 53, 53, "::/0")}),
        ({"protocol": 6, "ports": "all", "cidr": ANYWHERE}, {("tcp", 0, 65535, ANYWHERE)}),
        (
            {"ports": "80, 90 - 91", "cidr": ANYWHERE},
            {("tcp", 80, 80, ANYWHERE), ("tcp", 90, 91, ANYWHERE)},
        ),
        ({"protocol": 50, "ports": "0-65535", "cidr": ANYWHERE}, {("50", None, None, ANYWHERE)}),
        ({"protocol": -1, "ports": -1, "cidr": ANYWHERE}, {("-1", None, None, ANYWHERE)}),
        ({"protocol": "icmp", "cidr": ANYWHERE}, {("icmp", -1, -1, ANYWHERE)}),
        ({"protocol": "icmp", "icmp_type": 0, "cidr": ANYWHERE}, {("icmp", 0, -1, ANYWHERE)}),
        ({"ports": 0, "cidr": [ANYWHERE, ANYWHERE]}, {("tcp", 0, 0, ANYWHERE)}),
    ],
)
def test_rules_as_people_write_them_are_stable(cloud, converge, vpc, rule, held):
    converge(PRESENT, "web", vpc="main", ingress=rule)

    assert rules_of(cloud, "web") == held


@pytest.mark.parametrize(
    ("rule", "cause"),
    [
        ({"protocol": "all", "ports": 111, "cidr": ANYWHERE}, "would open all of it"),
        ({"protocol": "icmp", "ports": 8, "cidr": ANYWHERE}, "`icmp_type`"),
        ({"protocol": "tcp", "cidr": ANYWHERE}, "needs `ports`"),
        ({"ports": "90-80", "cidr": ANYWHERE}, "8000-8010"),
        ({"ports": 70000, "cidr": ANYWHERE}, "65535"),
        ({"ports": 22}, "give `cidr`"),
        ({"ports": 22, "cidr": "10.0.0.1"}, "not a CIDR"),
        ({"protocol": "http", "ports": 80, "cidr": ANYWHERE}, "is not tcp"),
        ({"ports": 22, "group": "typo"}, "No security group"),
        ({"ports": 22, "group": "12345670123/sg-12345678"}, "12 digits"),
        ({"ports": list(range(1, 62)), "cidr": ANYWHERE}, "the quota is 60"),
    ],
)
def test_a_bad_rule_makes_no_group(refused, vpc, rule, cause):
    assert cause in refused(PRESENT, "web", vpc="main", ingress=[rule])


def test_egress_is_planned_against_the_open_default(cloud, converge, vpc):
    converge(PRESENT, "open", vpc="main")
    converge(PRESENT, "shut", vpc="main", egress=[])

    assert rules_of(cloud, "open", "egress") == {("-1", None, None, ANYWHERE)}
    assert rules_of(cloud, "shut", "egress") == set()


def test_rules_are_the_whole_set_unless_purge_is_off(cloud, converge, vpc):
    for port, purge, left in ((1, True, [1]), (2, False, [1, 2]), (3, True, [3])):
        converge(PRESENT, "web", vpc="main", ingress={"ports": port, "cidr": ANYWHERE}, purge=purge)
        assert sorted(rule[1] for rule in rules_of(cloud, "web")) == left


def test_new_rules_are_granted_before_old_ones_go(cloud, apply, vpc):
    def order(ports):
        cloud.calls.clear()
        assert apply(PRESENT, "web", vpc="main", ingress={"ports": ports, "cidr": ANYWHERE})[
            "result"
        ]
        return [call[:6] for call in cloud.writes()]

    order(1)
    assert order(list(range(100, 140))) == ["Author", "Revoke"]
    assert order(list(range(200, 240))) == ["Author", "Revoke", "Author", "Revoke"]


def test_a_description_is_reworded_in_place(cloud, converge, unchanged, vpc):
    rule = {"ports": 22, "cidr": ANYWHERE}
    converge(PRESENT, "web", vpc="main", ingress=rule | {"description": "old"})

    converge(PRESENT, "web", vpc="main", ingress=rule | {"description": "new"})
    unchanged(PRESENT, "web", vpc="main", ingress=rule)

    assert cloud.count_calls("Revoke*") == 0


def test_a_replaced_group_refers_to_its_new_self(cloud, converge, vpc):
    rule = {"ports": 22, "group": "web"}
    converge(PRESENT, "web", vpc="main", description="old", ingress=rule)

    converge(PRESENT, "web", description="new", ingress=rule, replace=True)

    assert rules_of(cloud, "web") == {("tcp", 22, 22, named(cloud, "security_group", "web"))}
    assert (
        cloud.aws("ec2").describe_security_groups(GroupIds=cloud.true_ids("security_group"))[
            "SecurityGroups"
        ][0]["VpcId"]
        == vpc
    )


@pytest.fixture
def entangled(highstate, vpc):
    highstate(
        {
            "a first": state(PRESENT, name="a", vpc="main"),
            "b": state(PRESENT, vpc="main", ingress={"ports": 1, "group": "a"}),
            "a": state(PRESENT, vpc="main", egress={"ports": 1, "group": "b"}),
        }
    ).ok()


def test_groups_that_name_each_other_go_in_one_run(cloud, highstate, entangled):
    highstate({name: state("aws_security_group.absent") for name in "ab"}).ok()

    assert cloud.true_ids("security_group") == []


def test_a_group_that_stays_keeps_its_rule_and_is_named(cloud, apply, entangled):
    result = apply("aws_security_group.absent", "a")

    assert result["result"] is False and "security group b" in result["comment"]
    assert len(rules_of(cloud, "b")) == 1


def test_a_dry_run_knows_the_default_group_of_a_planned_vpc(highstate):
    states = {
        "main": state("aws_vpc.present", cidr_block="10.0.0.0/16"),
        "default": state(PRESENT, vpc="main", ingress=[]),
        "web": state(PRESENT, vpc="main", ingress={"ports": 22, "group": "default"}),
    }

    assert set(highstate(states, test=True).ok().changes) == set(highstate(states).ok().changes)


@pytest.mark.parametrize(("count", "least"), [(31, 31), (60, 30)])
def test_rules_are_swapped_in_parts_under_the_quota(cloud, apply, converge, vpc, count, least):
    def ports(first):
        return {"ports": list(range(first, first + count)), "cidr": ANYWHERE}

    apply(PRESENT, "web", vpc="main", ingress=ports(100))
    held = []
    cloud.after(
        "RevokeSecurityGroupIngress", lambda _: held.append(rules_of(cloud, "web")), times=99
    )

    converge(PRESENT, "web", vpc="main", ingress=ports(200))

    assert min(map(len, held)) == least
    assert {rule[1] for rule in rules_of(cloud, "web")} == set(ports(200)["ports"])


def test_an_old_rule_is_kept_reworded_and_revoked_as_aws_spelt_it(cloud, ec2, salt, converge, vpc):
    group = salt("aws_security_group.create", "web", vpc="main")["id"]
    cloud.aws_settings.rules_as_spelt = True
    ec2.authorize_security_group_ingress(GroupId=group, IpProtocol="-1", CidrIp="192.168.0.1/31")
    cloud.aws_settings.rules_as_spelt = False

    rule = {"protocol": "all", "cidr": "192.168.0.0/31", "description": "old"}
    converge(PRESENT, "web", ingress=rule)
    assert rules_of(cloud, "web") == {("-1", None, None, "192.168.0.1/31")}
    converge(PRESENT, "web", ingress=[])
    assert rules_of(cloud, "web") == set()


def mutual(**more):
    return {
        "a": state(PRESENT, vpc="main", ingress={"ports": 1, "group": ["b", "c"]}, protect=True),
        "b": state(
            PRESENT, vpc="main", ingress={"ports": 2, "group": "a"}, description="B", **more
        ),
        "c": state(PRESENT, vpc="main", egress=[]),
    }


def test_groups_that_name_each_other_come_up_in_one_run(cloud, ec2, highstate, vpc):
    cloud.faults.lag = 2
    assert highstate(mutual(), test=True).ok().changes == highstate(mutual()).ok().changes

    highstate(mutual()).unchanged()
    a, b, c = (named(cloud, "security_group", name) for name in "abc")
    assert rules_of(cloud, "a") == {("tcp", 1, 1, b), ("tcp", 1, 1, c)}
    assert rules_of(cloud, "b") == {("tcp", 2, 2, a)}
    (held,) = ec2.describe_security_groups(GroupIds=[b])["SecurityGroups"]
    assert held["Description"] == "B" and "protect" not in str(held["Tags"])


def test_a_group_that_may_not_be_wanted_is_not_made_early(cloud, highstate, vpc):
    assert "No security group" in highstate(mutual(onchanges=["c"])).failures["a"]
    assert cloud.true_ids("security_group", "b") == []


@pytest.mark.cli
@pytest.mark.slow
def test_groups_name_each_other_under_salt_call(cloud, salt_call):
    states = {"main": state("aws_vpc.present", cidr_block="10.0.0.0/16"), **mutual()}

    salt_call.highstate(states).ok()

    assert len(rules_of(cloud, "a")) == 2 and len(rules_of(cloud, "b")) == 1


def test_a_protected_group_keeps_its_rule_though_it_is_declared_absent(
    cloud, apply, highstate, entangled
):
    apply(PRESENT, "b", protect=True)

    assert len(highstate({it: state("aws_security_group.absent") for it in "ab"}).failures) == 2
    assert len(rules_of(cloud, "b")) == 1


def test_an_empty_value_neither_strips_nor_passes_in_silence(apply, refused, unchanged, vpc):
    apply(PRESENT, "web", vpc="main", ingress={"ports": 22, "cidr": ANYWHERE})

    assert "`vpc` is empty" in refused(PRESENT, "web", vpc=None, ingress=[])
    assert "`vpc` is empty" in refused("aws_security_group.absent", "web", vpc=None)
    assert "`vpc_name` is empty" in refused("boto_secgroup.absent", "web", vpc_name=None)
    assert "`ingress` is null" in unchanged(PRESENT, "web", ingress=None)["warnings"][0]
    old = unchanged("boto_secgroup.present", "web", description="web", rules=None)
    assert "write `rules: []`" in old["warnings"][0]


def test_a_block_that_is_wider_than_it_reads_gets_a_warning(cloud, apply, vpc):
    new = {"vpc": "main", "ingress": {"ports": 22, "cidr": "10.1.2.3/2"}}
    rule = {"ip_protocol": "tcp", "from_port": 22, "to_port": 22, "cidr_ip": "10.1.2.3/2"}
    old = {"vpc_name": "main", "description": "web", "rules": [rule]}

    for function, arguments in ((PRESENT, new), ("boto_secgroup.present", old)):
        for test in (True, False):
            result = apply(function, function, test=test, **arguments)
            assert "stands for all of 0.0.0.0/2" in result["warnings"][0]
        assert rules_of(cloud, function) == {("tcp", 22, 22, "0.0.0.0/2")}
