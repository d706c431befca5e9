"""``aws_load_balancer``."""

import pytest

from salt_ext.aws.elbv2.load_balancer import forms
from salt_ext.aws.elbv2.load_balancer.arguments import Listener, Rule
from salt_ext.core.errors import InputError
from salt_ext.sandbox.aws import moto_adapter
from tests.support.leftovers import check_pruned
from tests.support.minion import state

PRESENT, ABSENT = "aws_load_balancer.present", "aws_load_balancer.absent"
PLACE = {"subnets": ["a", "b"], "scheme": "internal"}
DENY = {"respond": {"status": 403}}
LOGIN = {
    "Type": "authenticate-cognito",
    "Order": 1,
    "AuthenticateCognitoConfig": {
        "UserPoolArn": "arn:aws:cognito-idp:us-east-1:123456789012:userpool/staff",
        "UserPoolClientId": "shop",
        "UserPoolDomain": "staff",
    },
}


def routed(*paths, **more):
    rules = [{"paths": each, **more.get(each[1:], DENY)} for each in paths]
    return [{"port": 80, "target_group": "blue", "rules": rules}]


def paths(front):
    return [it["Conditions"][0]["PathPatternConfig"]["Values"][0] for it in front.rules()]


def test_lost_replies_and_lag_make_one_of_each(cloud, front):
    cloud.faults.lag = 2
    lost = [cloud.drop_reply(f"Create{each}") for each in ("LoadBalancer", "Listener", "Rule")]
    hidden = cloud.hide_new("load_balancer", reads=3)

    front.converge(PRESENT, "front", listeners=routed("/a", "/b"), **PLACE)

    assert all(each.fired for each in (*lost, hidden))
    assert front.balancer()["State"]["Code"] == "active"
    assert (list(front.listeners()), paths(front)) == ([80], ["/a", "/b"])
    lost = cloud.drop_reply("DeleteLoadBalancer")
    front.converge(ABSENT, "front")
    assert lost.fired and cloud.true_ids("load_balancer") == []


def test_a_killed_run_leaves_the_port_closed_and_the_next_finishes(cloud, front, minion):
    def run():
        return minion.apply(PRESENT, "front", listeners=routed("/admin"), **PLACE)

    assert minion.killed(cloud, "CreateListener", run)
    assert [it["Type"] for it in front.listeners()[80]["DefaultActions"]] == ["fixed-response"]

    assert run()["result"] is True
    assert front.listeners()[80]["DefaultActions"][0]["TargetGroupArn"] == front.blue
    assert paths(front) == ["/admin"]


def test_rules_are_reordered_with_no_gap(cloud, front):
    front.converge(PRESENT, "front", listeners=routed("/a", "/b", "/old", "/c"), **PLACE)
    start = len(cloud.writes())
    lost = [cloud.drop_reply(each) for each in ("SetRulePriorities", "CreateRule", "DeleteRule")]
    arns = {each["RuleArn"] for each in front.rules()}

    wanted = routed("/new", "/c", "/a", "/b", b={"target_group": "green"})
    front.converge(PRESENT, "front", listeners=wanted)

    seen = list(dict.fromkeys(cloud.writes()[start:]))
    assert seen == ["SetRulePriorities", "CreateRule", "ModifyRule", "DeleteRule"]
    assert all(each.fired for each in lost)
    assert paths(front) == ["/new", "/c", "/a", "/b"]
    assert {each["RuleArn"] for each in front.rules()[1:]} < arns
    assert front.rules()[3]["Actions"][0]["TargetGroupArn"] == front.green


@pytest.mark.slow
def test_hand_edits_are_undone_and_what_is_left_out_stays(front):
    state = {"listeners": routed("/admin"), "attributes": {"idle_timeout.timeout_seconds": 90}}
    front.converge(PRESENT, "front", **state, **PLACE)
    api, arn = front.elbv2, front.balancer()["LoadBalancerArn"]
    listener, green = front.listeners()[80], {"Type": "forward", "TargetGroupArn": front.green}
    api.delete_rule(RuleArn=front.rules()[0]["RuleArn"])
    api.modify_listener(ListenerArn=listener["ListenerArn"], DefaultActions=[LOGIN, green])
    api.create_listener(LoadBalancerArn=arn, Port=81, Protocol="HTTP", DefaultActions=[green])
    api.set_subnets(LoadBalancerArn=arn, Subnets=[front.subnets[it] for it in "ac"])
    idle = [{"Key": "idle_timeout.timeout_seconds", "Value": "5"}]
    api.modify_load_balancer_attributes(LoadBalancerArn=arn, Attributes=idle)

    front.unchanged(PRESENT, "front", listeners=None)
    assert "warnings" not in front.unchanged(
        PRESENT, "front", listeners=[{"port": 80}, {"port": 81}]
    )
    result = front.converge(PRESENT, "front", **state, **PLACE)

    assert "authenticate-cognito" in result["warnings"][0]
    assert result["changes"]["listeners"]["old"]["80"]["target_group"] == "green"
    assert list(front.listeners()) == [80] and paths(front) == ["/admin"]
    assert [it["TargetGroupArn"] for it in front.listeners()[80]["DefaultActions"]] == [front.blue]
    zones = {each["ZoneName"][-1] for each in front.balancer()["AvailabilityZones"]}
    held = api.describe_load_balancer_attributes(LoadBalancerArn=arn)["Attributes"]
    assert zones == {"a", "b"} and idle[0] | {"Value": "90"} in held


def test_weights_and_certificates_change_in_place(front):
    one, two, three = (front.add_certificate(f"{it}.shop.test") for it in ("one", "two", "three"))
    https = {"port": 443, "certificate": one, "extra_certificates": [two], "target_group": "blue"}
    front.converge(PRESENT, "front", listeners=[https], **PLACE)
    before = front.listeners()[443]
    assert (before["Protocol"], before["SslPolicy"]) == ("HTTPS", forms.SSL_POLICY)

    shares = [{"name": "green", "weight": 1}, {"name": "blue", "weight": "9"}]
    https = {"port": "443", "target_groups": shares, "stickiness": 60}
    front.converge(PRESENT, "front", listeners=[https | {"extra_certificates": [three]}])

    after = front.listeners()[443]
    config = after["DefaultActions"][0]["ForwardConfig"]
    weights = {each["TargetGroupArn"]: each["Weight"] for each in config["TargetGroups"]}
    assert weights == {front.blue: 9, front.green: 1}
    assert config["TargetGroupStickinessConfig"] == {"Enabled": True, "DurationSeconds": 60}
    held = front.elbv2.describe_listener_certificates(ListenerArn=before["ListenerArn"])
    assert [each["CertificateArn"] for each in held["Certificates"]] == [one, three]


@pytest.mark.parametrize("how", ["state", "swap"])
def test_a_default_certificate_that_is_also_in_the_list_is_let_go(front, salt, how):
    old, new, other = (front.add_certificate(f"{it}.shop.test") for it in ("old", "new", "other"))
    https = {"port": 443, "certificate": old, "extra_certificates": [other], "target_group": "blue"}
    front.converge(PRESENT, "front", listeners=[https], **PLACE)
    about = {"ListenerArn": front.listeners()[443]["ListenerArn"]}
    front.elbv2.add_listener_certificates(Certificates=[{"CertificateArn": old}], **about)
    front.unchanged(PRESENT, "front", listeners=[https])

    if how == "state":
        front.converge(PRESENT, "front", listeners=[https | {"certificate": new}])
    else:
        salt("aws_load_balancer.swap_certificate", "front", old, new)

    held = front.elbv2.describe_listener_certificates(**about)["Certificates"]
    assert [each["CertificateArn"] for each in held] == [new, other]


def test_a_network_balancer_through_its_life(cloud, front):
    raw, spare, _ = map(front.add_group, ("raw", "spare", "dns"), ("TCP", "TCP", "UDP"))
    certificate = front.add_certificate("mail.shop.test")
    smtp, dns = {"port": 25, "target_group": "raw"}, {"port": 53, "target_group": "dns"}
    network = {"type": "network", "scheme": "internal", "subnets": "a"}
    for bad, words in [
        ({"listeners": smtp | {"protocol": "http"}}, "TCP, TLS"),
        ({"listeners": {"port": 25, **DENY}}, "takes no"),
        (
            {"listeners": {"port": 25, "target_groups": {"name": "raw"}, "stickiness": 9}},
            "takes no",
        ),
        ({"ip_address_type": "dualstack-without-public-ipv4"}, "`ipv4` or `dualstack`"),
    ]:
        assert words in front.refused(PRESENT, "mail", **network | bad)
    assert "`internal-`" in front.refused(PRESENT, "internal-mail", **network)

    front.converge(PRESENT, "mail", listeners=[smtp, dns | {"protocol": "udp"}], **network)
    assert {at: it["Protocol"] for at, it in front.listeners().items()} == {25: "TCP", 53: "UDP"}
    assert front.listeners()[25]["DefaultActions"][0]["TargetGroupArn"] == raw

    tls = {"port": 25, "certificate": certificate, "target_group": "spare"}
    front.converge(PRESENT, "mail", listeners=[tls, dns], subnets=["a", "b"])
    held = front.listeners()
    assert (held[25]["Protocol"], held[25]["SslPolicy"]) == ("TLS", forms.SSL_POLICY)
    assert held[25]["DefaultActions"][0]["TargetGroupArn"] == spare
    assert held[53]["Protocol"] == "UDP" and len(front.balancer()["AvailabilityZones"]) == 2

    front.converge(PRESENT, "mail", listeners=[smtp | {"protocol": "tcp"}])
    assert {at: it["Protocol"] for at, it in front.listeners().items()} == {25: "TCP"}
    assert "replace: True" in front.refused(PRESENT, "mail", security_groups="default")
    front.converge(ABSENT, "mail")
    assert cloud.true_ids("load_balancer") == []


def test_a_network_listener_reads_back_with_no_weight():
    config = {"TargetGroups": [{"TargetGroupArn": "raw"}]}
    item = {"Type": "forward", "Order": 1, "TargetGroupArn": "raw", "ForwardConfig": config}
    assert forms.read_action([item]) == {"target_group": "raw"}


def test_a_replace_is_checked_first_and_keeps_the_balancer_internal(front):
    front.add_group("raw", "TCP")
    guard = {"deletion_protection.enabled": True}
    front.converge(PRESENT, "front", listeners=routed(), attributes=guard, **PLACE)
    network = {"type": "Network", "subnets": "a", "listeners": {"port": 25, "target_group": "raw"}}

    assert "replace: True" in front.refused(PRESENT, "front", **network)
    network["replace"] = True
    assert "deletion protection" in front.refused(PRESENT, "front", **network)
    assert "deletion protection" in front.refused(ABSENT, "front")
    front.converge(PRESENT, "front", attributes=dict.fromkeys(guard, False))
    assert "`protocol` HTTP" in front.refused(PRESENT, "front", **network | {"listeners": routed()})
    assert "give `subnets`" in front.refused(PRESENT, "front", **network | {"subnets": None})

    assert front.converge(PRESENT, "front", **network)["forced_by"] == ["type"]
    assert (front.balancer()["Type"], front.balancer()["Scheme"]) == ("network", "internal")
    assert front.listeners()[25]["Protocol"] == "TCP"


def test_a_bad_place_makes_nothing_and_a_namesake_elsewhere_stays(front):
    other = front.add_vpc("other")
    front.add_subnet("far", other, 0)
    front.add_group("stranger", vpc=other)
    stranger = {"port": 80, "target_group": "stranger"}
    assert "two zones" in front.refused(PRESENT, "front", subnets="a")
    assert "one VPC" in front.refused(PRESENT, "front", subnets=["far", "b"])
    assert "another VPC" in front.refused(PRESENT, "front", listeners=stranger, **PLACE)
    assert "1 to 32" in front.refused(PRESENT, "front_door", **PLACE)

    front.converge(PRESENT, "front", **PLACE)
    for elsewhere in ({"vpc": "other"}, {"subnets": ["far"]}):
        assert "left alone" in front.unchanged(ABSENT, "front", **elsewhere)["warnings"][0]
    assert "`vpc`" in front.refused(ABSENT, "front", vpc=None)


@pytest.mark.parametrize(
    ("listener", "words"),
    [
        ({}, "a new one needs"),
        ({"target_group": "a", **DENY}, "not both"),
        ({"protocol": "https", **DENY}, "needs a `certificate`"),
        ({"protocol": "http", "certificate": "www", **DENY}, "need HTTPS"),
        ({"protocol": "tcp", **DENY}, "HTTP, HTTPS"),
        ({"redirect": {"status": 302}}, "would loop"),
        ({"redirect": {"port": 1, "status": 307}}, "301 or 302"),
        ({"certificate": "www", "redirect": {"protocol": "http"}}, "from HTTPS to HTTP"),
        ({"respond": {"status": 301}}, "needs `redirect`"),
        ({"rules": [DENY], **DENY}, "needs a condition"),
        ({"rules": [{"paths": [], "hosts": "a", **DENY}], **DENY}, "at least 1 item"),
        ({"rules": [{"paths": "/a"}], **DENY}, "needs `target_group`"),
        ({"rules": [{"paths": list("abcdef"), **DENY}], **DENY}, "split it"),
        ({"rules": [{"hosts": it, **DENY} for it in ("A.b", "a.b")], **DENY}, "never be reached"),
        ({"target_groups": [{"name": "a"}, {"name": "a"}]}, "given twice"),
    ],
)
def test_bad_listeners(listener, words):
    with pytest.raises(InputError, match=words):
        Listener.check({"port": 80, **listener}).form("application", None)


def test_what_aws_adds_to_a_rule_is_no_difference():
    sticky = {"Enabled": False, "DurationSeconds": 3600}
    both = {"TargetGroups": [{"TargetGroupArn": "web", "Weight": 1}]}
    redirect = {"Protocol": "HTTPS", "Port": "443", "Host": "#{host}", "Path": "/#{path}"}
    replies = [
        (
            {"hosts": ["B.test", "a.test"], "target_groups": {"name": "web"}},
            [{"Field": "host-header", "Values": ["b.test", "A.test"]}],
            {
                "Type": "forward",
                "TargetGroupArn": "web",
                "ForwardConfig": both | {"TargetGroupStickinessConfig": sticky},
            },
        ),
        (
            {"query": ["v=1=2", "x"], "redirect": {"protocol": "https", "port": 443, "query": ""}},
            [
                {
                    "Field": "query-string",
                    "QueryStringConfig": {"Values": [{"Key": "v", "Value": "1=2"}, {"Value": "x"}]},
                }
            ],
            {
                "Type": "redirect",
                "RedirectConfig": redirect | {"Query": "", "StatusCode": "HTTP_301"},
            },
        ),
    ]
    for given, conditions, action in replies:
        item = {"Priority": "1", "Conditions": conditions, "Actions": [action]}
        held = {"rules": forms.read_rules([item, {"Priority": "default"}])}
        form = Rule.check(given).form()
        assert forms.differing({"rules": [form]}, held) == {}
    assert forms.conditions_request(form["conditions"]) == conditions
    assert forms.action_request(form["action"]) == [action]


def test_a_prune_closes_the_listeners_that_left_the_file(front, infra):
    place = {"subnets": ["a", "b"], "scheme": "internal"}
    dropped = {"listeners": [{"port": 80, "target_group": "blue"}]}
    function = "aws_load_balancer.present"
    assert check_pruned(infra, function, "front", place, dropped, front.listeners) == {}


def test_a_null_inside_a_rule_or_as_the_scheme_opens_nothing(front):
    rule = {"paths": ["/admin/*"], "source_ips": None, "target_group": "blue"}
    listener = {"port": 80, "respond": {"status": 403}, "rules": [rule]}
    for key, given in {"source_ips": {"listeners": [listener]}, "scheme": {"scheme": None}}.items():
        comment = front.refused("aws_load_balancer.present", "front", subnets=["a", "b"], **given)
        assert f"`{key}` is null" in comment


def test_a_failed_balancer_fails_its_state_until_it_is_replaced(cloud, front):
    place = {"subnets": ["a", "b"], "scheme": "internal"}
    front.converge("aws_load_balancer.present", "front", **place)
    (backend,) = moto_adapter.backends("elbv2")
    backend.load_balancers[front.balancer()["LoadBalancerArn"]].state = "failed"

    assert "is failed" in front.refused("aws_load_balancer.present", "front")
    front.converge("aws_load_balancer.present", "front", **place, replace=True)

    assert front.balancer()["State"]["Code"] == "active"


def test_the_rules_that_leave_one_listener_are_a_leftover(front, infra):
    def files(**rules):
        listeners = [{"port": 80, "target_group": "blue", **rules}, routed("/b")[0] | {"port": 81}]
        return {"front": state(PRESENT, listeners=listeners, **PLACE)}

    infra.ok("apply", files(rules=[{"paths": "/a", "target_group": "blue"}]), stack="blue")

    (leftover,) = infra("drift", files(), stack="blue")["leftovers"]
    assert leftover["argument"] == "listeners.80.rules"
    infra.ok("apply", files(), stack="blue")
    infra("apply", files(rules=None), stack="blue", prune=True)
    infra.ok("apply", {"first": state(PRESENT, name="front")} | files(), stack="blue")
    assert paths(front) == ["/a"]

    infra.ok("apply", files(), stack="blue", prune=True)
    assert (paths(front), len(front.rules(81))) == ([], 1)
    infra.ok("drift", files(), stack="blue")
