"""The example stacks, up and down."""

import pytest

from salt_ext.sandbox import Faults
from tests.support.stack import CHECKS, check_stack, named

both = pytest.mark.parametrize("example", CHECKS)


def up_again_down(cloud, minion, example):
    minion.highstate(example).ok()
    CHECKS[example](cloud)
    cloud.calls.clear()
    minion.highstate(example).unchanged()
    assert cloud.writes() == []
    minion.highstate(f"{example}-absent").ok()
    assert cloud.leftovers() == []


@pytest.mark.slow
def test_under_lag_throttling_and_lost_replies(cloud, minion):
    cloud.reset(Faults(lag=3, throttle=0.2, lost_replies=0.3))
    up_again_down(cloud, minion, "stack")
    minion.highstate("stack-absent").unchanged()


@both
def test_a_dry_run_plans_all_of_it_on_an_empty_account(cloud, highstate, example):
    dry = highstate(example, test=True).ok()

    assert cloud.writes() == []
    assert {each["result"] for each in dry.values()} == {None}
    assert "planned:" not in repr([call.params for call in cloud.calls]) + repr(dry.changes)
    assert highstate(example).ok().changes == dry.changes


@both
def test_a_dry_run_plans_the_teardown(cloud, highstate, example):
    highstate(example).ok()
    cloud.calls.clear()

    dry = highstate(f"{example}-absent", test=True).ok()

    assert cloud.writes() == []
    assert highstate(f"{example}-absent").ok().changes == dry.changes


def drift(cloud):
    ec2, vpc = cloud.aws("ec2"), named(cloud, "vpc", "demo-vpc")
    ec2.modify_vpc_attribute(VpcId=vpc, EnableDnsHostnames={"Value": False})
    ec2.create_tags(Resources=[vpc], Tags=[{"Key": "team", "Value": "other"}])
    ec2.authorize_security_group_ingress(
        GroupId=named(cloud, "security_group", "demo-web"),
        IpPermissions=[
            {
                "IpProtocol": "tcp",
                "FromPort": 22,
                "ToPort": 22,
                "IpRanges": [{"CidrIp": "0.0.0.0/0"}],
            }
        ],
    )
    ec2.stop_instances(InstanceIds=[named(cloud, "instance", "demo-server")])
    gateway = named(cloud, "internet_gateway", "demo-gateway")
    ec2.detach_internet_gateway(InternetGatewayId=gateway, VpcId=vpc)


def test_a_dry_run_shows_the_drift_that_the_real_run_mends(cloud, highstate):
    highstate("stack").ok()
    drift(cloud)
    cloud.calls.clear()

    dry = highstate("stack", test=True).ok()

    assert cloud.writes() == []
    assert set(dry.changes) == {"demo-vpc", "demo-gateway", "demo-web", "demo-server"}
    assert highstate("stack").ok().changes == dry.changes
    check_stack(cloud)


@pytest.mark.cli
@both
@pytest.mark.slow
def test_salt_call_under_lag_throttling_and_lost_replies(cloud, salt_call, example):
    cloud.reset(Faults(lag=0.5, throttle=0.2, lost_replies=0.3, seed=1))
    salt_call.configure(aws={"consistency_window": 8, "retry_delay": 0.05})
    planned = salt_call.highstate(example, test=True).ok()
    assert (set(planned.changes), cloud.writes()) == (set(planned), [])
    up_again_down(cloud, salt_call, example)


@pytest.mark.cli
@pytest.mark.slow
def test_salt_call_killed_after_each_create_and_rerun_while_it_is_invisible(cloud, salt_call):
    creates = {
        "ImportKeyPair": "key_pair",
        "CreateVpc": "vpc",
        "CreateInternetGateway": "internet_gateway",
        "CreateSubnet": "subnet",
        "CreateSecurityGroup": "security_group",
        "CreateRole": "role",
        "CreateInstanceProfile": "instance_profile",
        "RunInstances": "instance",
    }
    # By reads, not seconds, so that each is still invisible however slowly Salt starts.
    hidden = [cloud.hide_new(kind, reads=3) for kind in creates.values()]

    for call in creates:
        assert salt_call.killed(cloud, call, *salt_call.state_arguments("stack"))

    up_again_down(cloud, salt_call, "stack")
    assert [each.fired for each in hidden] == [3] * len(creates)
