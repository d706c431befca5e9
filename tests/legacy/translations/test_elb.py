"""``boto_elb``."""

import pytest

from tests.legacy.support import ELB, HTTP, HTTPS, balancer_of, md5


def test_policies_have_their_old_names_and_are_exact(
    cloud, minion, subnet, group, apply, unchanged
):
    proxy = {
        "policy_name": "proxy",
        "policy_type": "ProxyProtocolPolicyType",
        "policy": {"ProxyProtocol": True},
    }
    sticky = {
        "policy_name": "sticky",
        "policy_type": "LBCookieStickinessPolicyType",
        "policy": {"CookieExpirationPeriod": 60},
    }
    minion.pillar = {
        "boto_elb_policies": [sticky],
        "boto_elb_listener_policies": {"HTTPS": ["sticky"]},
        "boto_elb_attributes": {"connection_draining": {"enabled": True, "timeout": 20}},
    }
    given = ELB | {"listeners": [HTTP, HTTPS], "health_check": {"target": "HTTP:8080/"}}
    own = {
        "policies": [proxy],
        "backends": [{"instance_port": 8080, "policies": ["proxy"]}],
        "attributes": {
            "connection_draining": {"timeout": "30"},
            "connecting_settings": {"idle_timeout": 9},
        },
    }
    result = apply("boto_elb.present", "web", **given, **own)
    assert result["result"], result["comment"]
    unchanged("boto_elb.present", "web", **given | {"scheme": "internet-facing"}, **own)
    found = balancer_of(cloud)
    old_name = "ProxyProtocolPolicy-proxy-" + md5("[('ProxyProtocol', True)]")
    assert found["BackendServerDescriptions"][0]["PolicyNames"] == [old_name]
    by_port = {
        it["Listener"]["LoadBalancerPort"]: it["PolicyNames"]
        for it in found["ListenerDescriptions"]
    }
    assert by_port[80] == [] and any("-sticky-" in name for name in by_port[443])
    held = cloud.aws("elb").describe_load_balancer_attributes(LoadBalancerName="web")[
        "LoadBalancerAttributes"
    ]
    assert held["ConnectionDraining"] == {"Enabled": True, "Timeout": 30}
    assert held["ConnectionSettings"] == {"IdleTimeout": 9}
    minion.pillar = {}
    result = apply("boto_elb.present", "web", **given)
    assert result["result"], result["comment"]
    unchanged("boto_elb.present", "web", **given)
    assert "proxy" not in str(balancer_of(cloud)) and "sticky" not in str(balancer_of(cloud))


def test_instances_are_exact_when_listed_and_registering_only_adds(
    cloud, apply, group, server, machine, converge, unchanged
):
    other = apply("boto_ec2.instance_present", "db-1", **machine)["resource"]["id"]
    converge("boto_elb.present", "web", listeners=[HTTP], instance_ids=[other], **ELB)
    converge("boto_elb.register_instances", "web", instances=[server])
    unchanged("boto_elb.present", "web", listeners=[HTTP], instance_ids=[], **ELB)
    assert len(balancer_of(cloud)["Instances"]) == 2
    converge("boto_elb.present", "web", listeners=[HTTP], instance_names=["web-*"], **ELB)
    assert balancer_of(cloud)["Instances"] == [{"InstanceId": server}]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"cnames": [{"name": "a.other.test", "zone": "other.test"}]}, "No hosted zone"),
        ({"cnames": [{"name": "a.x", "zone": "x", "identifier": "blue"}]}, "`identifier`"),
        ({"listeners": [HTTP | {"policies": ["typo"]}]}, "`policies` lacks"),
        ({"attributes": {"connection_settings": {}}}, "`connecting_settings`"),
        ({"availability_zones": ["us-east-1a"]}, "`availability_zones`, `subnet_names`"),
    ],
)
def test_a_bad_balancer_is_not_made(subnet, group, refused, arguments, words):
    assert words in refused("boto_elb.present", "web", **{"listeners": [HTTP], **ELB, **arguments})
