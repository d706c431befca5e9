"""Network ACLs, judged by what the sandbox holds."""

import pytest

from tests.support.minion import state

ACL = "aws_network_acl.present"
HTTPS = {"number": 100, "action": "allow", "ports": 443, "cidr": "0.0.0.0/0"}
BLOCK = {"number": 90, "action": "deny", "protocol": "all", "cidr": "192.0.2.0/24"}
GUARDING = {"vpc": "main", "ingress": [HTTPS], "egress": [], "subnets": ["web-a"]}


def acl_of(ec2, subnet):
    filters = [{"Name": "association.subnet-id", "Values": [subnet]}]
    (acl,) = ec2.describe_network_acls(Filters=filters)["NetworkAcls"]
    return acl


def rules_of(acl):
    return {it["RuleNumber"]: it for it in acl["Entries"] if not it["Egress"]}


def test_rules_arrive_as_declared_before_the_subnet_does(cloud, ec2, converge, subnet):
    ping = {"number": 110, "action": "Allow", "protocol": 1, "icmp_type": 8, "cidr": "10.0.0.0/8"}
    dns = {"number": "120", "action": "allow", "protocol": "UDP", "ports": "53-54", "cidr": "::/0"}

    converge(ACL, "web", **GUARDING | {"ingress": [dns, HTTPS, ping, BLOCK]})

    rules = rules_of(acl_of(ec2, subnet))
    assert sorted(rules) == [90, 100, 110, 120, 32767]
    assert (rules[90]["RuleAction"], rules[90]["Protocol"]) == ("deny", "-1")
    assert rules[100]["PortRange"] == {"From": 443, "To": 443}
    assert rules[110]["IcmpTypeCode"] == {"Type": 8, "Code": -1}
    assert (rules[120]["Ipv6CidrBlock"], rules[120]["Protocol"]) == ("::/0", "17")
    assert cloud.writes()[-1] == "ReplaceNetworkAclAssociation"


def test_a_denial_is_written_first_and_removed_last(cloud, converge, subnet):
    converge(ACL, "web", **GUARDING | {"ingress": [HTTPS, BLOCK]})
    cloud.calls.clear()

    converge(ACL, "web", ingress=[HTTPS | {"number": 200}, BLOCK | {"number": 190}])

    sent = [(it.name[:6], it.params["RuleNumber"]) for it in cloud.calls if it.write]
    assert sent == [("Create", 190), ("Create", 200), ("Delete", 100), ("Delete", 90)]


def test_a_full_list_can_be_renumbered(ec2, converge, subnet):
    def rules(first):
        return [HTTPS | {"number": first + each, "ports": 8000 + each} for each in range(20)]

    converge(ACL, "web", **GUARDING | {"ingress": rules(100)})
    converge(ACL, "web", ingress=rules(200))

    assert sorted(rules_of(acl_of(ec2, subnet))) == [*range(200, 220), 32767]


def test_rules_for_ipv6_take_no_room_from_those_for_ipv4(cloud, apply, subnet):
    blocks = ["0.0.0.0/0"] * 10 + ["::/0"] * 10
    rules = [HTTPS | {"number": number, "cidr": block} for number, block in enumerate(blocks, 1)]
    assert apply(ACL, "web", vpc="main", ingress=rules)["result"]
    cloud.calls.clear()

    assert apply(ACL, "web", ingress=[*rules[1:], HTTPS])["result"]

    assert cloud.writes() == ["CreateNetworkAclEntry", "DeleteNetworkAclEntry"]


@pytest.mark.parametrize(
    ("call", "ingress", "ports"),
    [("ReplaceNetworkAclEntry", [HTTPS | {"ports": 80}], [80]), ("DeleteNetworkAclEntry", [], [])],
)
def test_a_rule_that_a_write_does_not_see_yet(cloud, ec2, converge, subnet, call, ingress, ports):
    converge(ACL, "web", **GUARDING)
    missed = cloud.refuse(call, "InvalidNetworkAclEntry.NotFound")

    converge(ACL, "web", ingress=ingress)

    rules = rules_of(acl_of(ec2, subnet)).values()
    assert (
        missed.fired and [it["PortRange"]["To"] for it in rules if it["Protocol"] == "6"] == ports
    )


def test_a_subnet_moves_between_two_acls_without_the_default_one(cloud, ec2, highstate, subnet):
    def both(first, second):
        subnets = {"old": first, "new": second}
        return {name: state(ACL, **GUARDING | {"subnets": it}) for name, it in subnets.items()}

    highstate(both(["web-a"], [])).ok()
    cloud.calls.clear()

    highstate(both([], ["web-a"])).ok()

    (move,) = (each for each in cloud.calls if each.write)
    assert [move.params["NetworkAclId"]] == cloud.true_ids("network_acl", name="new")
    highstate(both([], ["web-a"])).unchanged()


def test_two_acls_cannot_both_have_a_subnet(highstate, subnet):
    results = highstate({name: state(ACL, **GUARDING) for name in ("one", "two")})

    assert "the network ACL of" in results.failures["two"]


def test_absent_gives_the_subnets_back(cloud, ec2, converge, subnet):
    converge(ACL, "web", **GUARDING)

    result = converge("aws_network_acl.absent", "web")

    assert result["changes"]["subnets"] == {"old": [subnet], "new": []}
    assert acl_of(ec2, subnet)["IsDefault"] and cloud.true_ids("network_acl") == []


def test_the_default_acl_takes_rules_and_goes_only_with_its_vpc(ec2, converge, refused, subnet):
    default = acl_of(ec2, subnet)["NetworkAclId"]

    converge(ACL, default, ingress=[HTTPS], subnets=[])

    assert rules_of(acl_of(ec2, subnet))[100]["Protocol"] == "6"
    assert "only with that VPC" in refused("aws_network_acl.absent", default)


def test_only_an_acl_of_its_own_holds_a_vpc(converge, salt, vpc):
    assert salt("aws_vpc.dependents", "main") == []

    converge(ACL, "web", vpc="main")

    assert [each["name"] for each in salt("aws_vpc.dependents", "main")] == ["web"]


def test_lost_replies_and_stale_reads_make_one_acl(cloud, ec2, apply, subnet):
    cloud.faults.lag, cloud.faults.stale, cloud.faults.lost_replies = 2, 3, 0.5

    result = apply(ACL, "web", **GUARDING)

    assert result["result"] is True, result["comment"]
    assert cloud.true_ids("network_acl") == [acl_of(ec2, subnet)["NetworkAclId"]]
    assert sorted(rules_of(acl_of(ec2, subnet))) == [100, 32767]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"ingress": [HTTPS, HTTPS | {"ports": 80}]}, "the number 100 is given twice"),
        ({"ingress": [HTTPS | {"number": 32767}]}, "32766"),
        ({"ingress": [HTTPS | {"ports": [80, 443]}]}, "a rule for each"),
        ({"ingress": [HTTPS | {"protocol": "all"}]}, "would allow all of it"),
        ({"ingress": [BLOCK | {"protocol": "icmpv6", "icmp_type": 1}]}, "with an IPv6 block"),
        ({"ingress": [{"number": 1, "ports": 22, "cidr": "10.0.0.0/8"}]}, "action`: is required"),
        ({"ingress": [HTTPS], "subnets": ["web-a"]}, "give `egress`"),
    ],
)
def test_bad_input_is_refused(refused, subnet, arguments, words):
    assert words in refused(ACL, "web", vpc="main", **arguments)


@pytest.mark.cli
@pytest.mark.slow
def test_through_salt_call(cloud, salt_call):
    states = {
        "main": state("aws_vpc.present", cidr_block="10.0.0.0/16"),
        "web-a": state("aws_subnet.present", vpc="main", cidr_block="10.0.1.0/24"),
        "web": state(ACL, **GUARDING),
    }

    salt_call.highstate(states).ok()

    (subnet,) = cloud.true_ids("subnet", name="web-a")
    assert 100 in rules_of(acl_of(cloud.aws("ec2"), subnet))
    salt_call.highstate(states).unchanged()
