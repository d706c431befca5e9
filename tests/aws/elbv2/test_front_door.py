"""All the kinds of a front door in one stack."""

import pytest
import yaml

from salt_ext.sandbox import Faults
from tests.support.stack import census

NETWORK = """
main: {aws_vpc.present: [cidr_block: 10.0.0.0/16]}
edge: {aws_internet_gateway.present: [vpc: main]}
a: {aws_subnet.present: [vpc: main, cidr_block: 10.0.1.0/24, zone: us-east-1a]}
b: {aws_subnet.present: [vpc: main, cidr_block: 10.0.2.0/24, zone: us-east-1b]}
shop.test: aws_dns_zone.present
"""
# In an order that only the references can put right.
FRONT = """
store.shop.test:
  aws_dns_record.present: [zone: shop.test, type: A, alias: {load_balancer: front}]
old.shop.test:
  aws_dns_record.present:
    [zone: shop.test, type: A, alias: {elb: old}, set_identifier: one, weight: 1]
'*.shop.test': {aws_dns_record.present: [zone: shop.test, type: TXT, values: 'a "b"']}
front:
  aws_load_balancer.present:
    - subnets: [a, b]
    - listeners:
      - {port: 80, redirect: {protocol: https, port: 443}}
      - port: 443
        certificate: www
        target_groups: [{name: blue, weight: 9}, {name: green}]
        rules:
          - {paths: /admin/*, methods: post, respond: {status: 403, body: 'No: {x}'}}
          - {hosts: beta.shop.test, headers: {X-Beta: 'on'}, query: v=2, target_group: green}
old:
  aws_elb.present: [subnets: a, listeners: {port: 443, protocol: https, certificate: www}]
www: {aws_certificate.present: [domains: www.shop.test, validation_zone: shop.test]}
blue: {aws_target_group.present: [vpc: main, port: 80, health_check: {path: /health}]}
green: {aws_target_group.present: [vpc: main, port: 80]}
slow:
  aws_alarm.present:
    [namespace: AWS/ELB, metric: Latency, dimensions: {LoadBalancerName: old}, statistic: p99,
     comparison: '>', threshold: 1.5, period: 60]
"""
CREATES = ("CreateLoadBalancer", "CreateTargetGroup", "CreateListener", "PutMetricAlarm")


@pytest.mark.slow
def test_it_goes_up_under_faults_is_put_right_and_is_pruned(cloud, clock, infra):
    infra.write("shop.sls", NETWORK + FRONT)
    cloud.reset(Faults(lag=2, throttle=0.05, page_size=2))
    lost = [cloud.drop_reply(each, times=2) for each in CREATES]
    infra.ok("apply", "shop", stack="shop")
    assert all(each.fired for each in lost)
    made = census(cloud)
    kinds = ("load_balancer", "elb", "certificate", "zone", "alarm", "target_group")
    assert [made[each] for each in kinds] == [1, 1, 1, 1, 1, 2]

    elb, elbv2, watch = map(cloud.aws, ("elb", "elbv2", "cloudwatch"))
    (blue,) = cloud.true_ids("target_group", "blue")
    elbv2.modify_target_group(TargetGroupArn=blue, HealthCheckPath="/")
    extra = {"Protocol": "TCP", "LoadBalancerPort": 22, "InstancePort": 22}
    elb.create_load_balancer_listeners(LoadBalancerName="old", Listeners=[extra])
    watch.delete_alarms(AlarmNames=["slow"])
    outcomes = infra.outcomes("apply", "shop", stack="shop")
    assert {name for name, it in outcomes.items() if it != "unchanged"} == {"blue", "old", "slow"}
    (group,) = elbv2.describe_target_groups(Names=["blue"])["TargetGroups"]
    (old,) = elb.describe_load_balancers()["LoadBalancerDescriptions"]
    assert (group["HealthCheckPath"], len(old["ListenerDescriptions"])) == ("/health", 1)
    assert census(cloud) == made

    infra.write("shop.sls", NETWORK)
    # The index of tags trails the alarm that has just been made.
    clock.sleep(60)
    orphans = {each["name"] for each in infra.ok("plan", "shop", stack="shop")["orphans"]}
    assert orphans == set(yaml.safe_load(FRONT))
    assert census(cloud) == made
    infra.ok("apply", "shop", stack="shop", prune=True, confirm=True)
    network = {"vpc": 1, "internet_gateway": 1, "subnet": 2, "zone": 1}
    # The validation record and its mark outlive the certificate.
    assert census(cloud) == network | {"record": 2}


@pytest.mark.slow
def test_an_export_changes_nothing_and_makes_the_same_again(cloud, infra):
    infra.ok("apply", NETWORK + FRONT)
    made = census(cloud)
    cloud.calls.clear()
    report = infra.ok("export", path=str(infra.states / "found.sls"), overwrite=True)
    assert infra.ok("apply", "found")["totals"]["unchanged"] == report["count"] == 14
    assert cloud.writes() == []

    cloud.reset()
    infra.forget()
    infra.ok("apply", "found")
    assert census(cloud) == made
    assert set(infra.outcomes("plan", NETWORK + FRONT).values()) == {"unchanged"}
    infra.ok("destroy", "found", confirm=True)
    assert cloud.leftovers() == []


def test_an_export_says_what_it_leaves_out(cloud, front, infra):
    api, subnets = front.elbv2, [front.subnets[each] for each in "ab"]
    api.create_load_balancer(Name="firewall", Type="gateway", Subnets=subnets)
    made = api.create_load_balancer(Name="staff", Subnets=subnets)["LoadBalancers"][0]
    login = {"Type": "authenticate-oidc", "Order": 1}
    actions = [login, {"Type": "forward", "TargetGroupArn": front.blue, "Order": 2}]
    api.create_listener(
        LoadBalancerArn=made["LoadBalancerArn"], Protocol="HTTP", Port=80, DefaultActions=actions
    )

    report = infra.ok("export", path=str(infra.states / "found.sls"), overwrite=True, vpc=front.vpc)

    assert "balancer firewall" in str(report) and "Port 80 of load balancer staff" in str(report)
    infra.ok("apply", "found")
    assert cloud.writes() == []


def test_the_service_example_takes_a_delegated_zone_and_the_profiles_region(cloud, front, infra):
    infra.set_pillar({"image": cloud.image, "domain": "shop.test", "aws": {"region": "eu-west-1"}})

    infra.ok("apply", "service", target="shop-a,shop-b,shop-certificate")

    subnets = cloud.aws("ec2", "eu-west-1").describe_subnets()["Subnets"]
    made = [it["AvailabilityZone"] for it in subnets if it["CidrBlock"].startswith("10.40.")]
    assert sorted(made) == ["eu-west-1a", "eu-west-1b"]
    assert len(front.route53.list_hosted_zones()["HostedZones"]) == 1
    assert [it["Name"].split(".", 1)[1] for it in front.records("CNAME")] == ["www.shop.test."]


@pytest.mark.slow
def test_the_printed_policy_is_enough(cloud, infra):
    infra.write("shop.sls", NETWORK + FRONT)
    cloud.aws_settings.policy = infra.ok("policy", "shop", stack="shop")["policy"]
    for command, more in (("apply", {}), ("destroy", {"confirm": True})):
        infra.ok(command, "shop", stack="shop", **more)
    assert cloud.leftovers() == [] and not cloud.denied
