"""``aws_elb``, the classic load balancer."""

from functools import partial

import pytest

from salt_ext.core import planner, registry
from tests.aws.autoscaling.helpers import balancer_of, converges, ok, refused
from tests.support.leftovers import check_pruned
from tests.support.minion import state
from tests.support.stack import named, tags_of

CERTIFICATE = "arn:aws:acm:us-east-1:123456789012:certificate/"
STICKY = {
    "name": "sticky",
    "type": "LBCookieStickinessPolicyType",
    "attributes": {"CookieExpirationPeriod": 60},
}
PROXY = {"name": "proxy", "type": "ProxyProtocolPolicyType", "attributes": {"ProxyProtocol": True}}
FULL = {
    "zones": ["us-east-1b", "us-east-1a"],
    "listeners": [
        {"port": 443, "protocol": "https", "instance_port": 80, "certificate": CERTIFICATE + "a"},
        {"port": 80, "policies": "sticky"},
        {"port": 25, "protocol": "tcp"},
    ],
    "policies": [STICKY, PROXY],
    "backends": {"instance_port": 25, "policies": "proxy"},
    "health_check": {"target": "http:80/ping"},
    "attributes": {
        "cross_zone": True,
        "idle_timeout": 90,
        "access_log": True,
        "access_log_bucket": "logs",
    },
    "tags": {"team": "web"},
}


@pytest.fixture
def elb(apply):
    return partial(apply, "aws_elb.present", "web")


@pytest.fixture
def network(highstate):
    subnets = {
        name: state(
            "aws_subnet.present",
            vpc="main",
            cidr_block=f"10.0.{n}.0/24",
            zone=f"us-east-1{name[0]}",
        )
        for n, name in enumerate(["a1", "a2", "b1"])
    }
    highstate({"main": state("aws_vpc.present", cidr_block="10.0.0.0/16"), **subnets}).ok()


def listeners(cloud):
    found = balancer_of(cloud, "web")["ListenerDescriptions"]
    return {
        it["Listener"]["LoadBalancerPort"]: (it["Listener"]["InstancePort"], it["PolicyNames"])
        for it in found
    }


def attributes(cloud):
    return cloud.aws("elb").describe_load_balancer_attributes(LoadBalancerName="web")[
        "LoadBalancerAttributes"
    ]


def test_a_balancer_with_every_part(cloud, elb, salt):
    resource = converges(cloud, partial(elb, **FULL))["resource"]
    found = balancer_of(cloud, "web")
    assert (resource["dns_name"], resource["hosted_zone_id"]) == (
        found["DNSName"],
        found["CanonicalHostedZoneNameID"],
    )
    assert listeners(cloud) == {443: (80, []), 80: (80, ["sticky"]), 25: (25, [])}
    assert found["BackendServerDescriptions"] == [{"InstancePort": 25, "PolicyNames": ["proxy"]}]
    assert (found["HealthCheck"]["Target"], found["HealthCheck"]["Interval"]) == (
        "HTTP:80/ping",
        30,
    )
    assert attributes(cloud)["AccessLog"] == {
        "Enabled": True,
        "S3BucketName": "logs",
        "S3BucketPrefix": "",
    }
    assert tags_of(
        cloud.aws("elb").describe_tags(LoadBalancerNames=["web"])["TagDescriptions"][0]
    ) == {"team": "web"}
    (listed,) = salt("aws_elb.list")
    assert ok(elb(**{field: listed[field] for field in FULL}))["changes"] == {}


def test_parts_change_and_what_is_left_out_stays(cloud, elb):
    ok(elb(**FULL))
    changed = {
        "zones": ["us-east-1b", "us-east-1c"],
        "listeners": [{"port": 80, "instance_port": 8080}],
        "policies": [STICKY | {"attributes": {"CookieExpirationPeriod": 5}}],
        "backends": [],
        "health_check": {"interval": 10},
        "attributes": {"connection_draining": True},
    }
    converges(cloud, partial(elb, **changed))
    found = balancer_of(cloud, "web")
    assert listeners(cloud) == {80: (8080, ["sticky"])}
    assert found["Policies"]["LBCookieStickinessPolicies"][0]["CookieExpirationPeriod"] == 5
    assert (found["Policies"]["OtherPolicies"], found["BackendServerDescriptions"]) == ([], [])
    assert (found["HealthCheck"]["Target"], found["HealthCheck"]["Interval"]) == (
        "HTTP:80/ping",
        10,
    )
    assert sorted(found["AvailabilityZones"]) == changed["zones"]
    assert attributes(cloud)["ConnectionSettings"] == {"IdleTimeout": 90}


def test_a_new_certificate_does_not_close_the_listener(cloud, elb):
    ok(elb(**FULL))
    cloud.calls.clear()
    ok(elb(listeners=FULL["listeners"][0] | {"certificate": CERTIFICATE + "b"}, purge=False))
    assert cloud.writes() == ["SetLoadBalancerListenerSSLCertificate"]
    assert len(listeners(cloud)) == 3


@pytest.mark.usefixtures("network")
@pytest.mark.slow
def test_a_subnet_that_the_balancer_has_left_can_go_in_the_next_state(cloud, elb, apply):
    ok(elb(listeners=80, scheme="internal", subnets="a1"))
    refused(cloud, partial(elb, subnets="a2"), "only subnet")
    refused(cloud, partial(elb, subnets=["a1", "a2"]), "two are in us-east-1a")
    cloud.faults.lag = 10
    ok(elb(subnets=["a2", "b1"]))
    ok(apply("aws_subnet.absent", "a1"))
    assert sorted(balancer_of(cloud, "web")["Subnets"]) == cloud.true_ids("subnet")


def test_instances_are_the_whole_set_but_for_a_groups_members(cloud, web, elb, apply):
    members = web.up(1)
    for name in ("one", "two"):
        ok(apply("aws_instance.running", name, image=cloud.image, instance_type="t3.micro"))
    converges(cloud, partial(elb, instances="one"))
    cloud.faults.lag = 2
    converges(cloud, partial(elb, instances="two"))
    registered = {it["InstanceId"] for it in balancer_of(cloud, "web")["Instances"]}
    assert registered == {*members, named(cloud, "instance", "two")}


def test_the_scheme_changes_only_by_replacement_and_not_under_a_group(cloud, web, elb, apply):
    web.up(0)
    internal = partial(elb, listeners=80, zones="us-east-1a", scheme="internal")
    refused(cloud, internal, "'internet-facing'", "replace: True")
    refused(cloud, partial(internal, replace=True), "Auto Scaling group web")
    ok(apply("aws_asg.absent", "web"))
    converges(cloud, partial(internal, replace=True))
    assert balancer_of(cloud, "web")["Scheme"] == "internal"


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"name": "my_balancer"}, "inner hyphens"),
        ({"listeners": []}, "at least one"),
        ({"listeners": [80, 80]}, "given twice"),
        ({"listeners": {"port": 443, "protocol": "HTTPS"}}, "`certificate`"),
        ({"listeners": {"port": 80, "policies": "typo"}}, "no policy 'typo'"),
        ({"health_check": {"interval": 5}}, "less than its `interval`"),
        ({"health_check": {"target": "/health"}}, "such as TCP:80"),
        ({"zones": None}, "`subnets` or `zones`"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input_creates_nothing(cloud, apply, arguments, words):
    given = {"name": "web", "listeners": 80, "zones": "us-east-1a", **arguments}
    refused(cloud, partial(apply, "aws_elb.present", **given), words)


def test_a_reply_with_no_health_check():
    kind = registry.kind("aws_elb")
    found = kind.convert({"LoadBalancerName": "web"}) | {"tags": {}}
    assert planner.steps_for(kind, None, kind.arguments.check({"name": "web"}), found) == []
    (step,) = planner.steps_for(
        kind,
        None,
        kind.arguments.check({"name": "web", "health_check": {"target": "tcp:80"}}),
        found,
    )
    assert step.changes == {"health_check": {"old": {"target": None}, "new": {"target": "TCP:80"}}}


def test_a_prune_closes_the_listeners_and_takes_out_the_instances_that_left_the_file(cloud, infra):
    machine = state("aws_instance.running", image=cloud.image, instance_type="t3.micro")
    dropped = {"listeners": [80], "instances": ["one"]}

    def held():
        return listeners(cloud), balancer_of(cloud, "web")["Instances"]

    kept, others = {"zones": ["us-east-1a"]}, {"one": machine}
    assert check_pruned(infra, "aws_elb.present", "web", kept, dropped, held, others) == ({}, [])


def test_a_name_registers_no_host_of_another_stack(cloud, apply, salt):
    host = {"image": cloud.image, "instance_type": "t3.micro"}
    ok(apply("aws_instance.running", "host", stack="blue", **host))
    (blue,) = cloud.true_ids("instance")
    ok(apply("aws_instance.running", "host", stack="green", **host))
    ok(apply("aws_elb.present", "web", listeners=80, zones="us-east-1a", stack="blue"))

    salt("aws_elb.register", "web", "host")

    assert balancer_of(cloud, "web")["Instances"] == [{"InstanceId": blue}]
