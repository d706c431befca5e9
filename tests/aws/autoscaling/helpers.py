"""What the sandbox really holds of Auto Scaling, read with plain boto calls."""

import sys

from tests.support.stack import census, instance_of, named

SERVERS = "shop-servers"
NEW_IMAGE = "ami-0fedcba9876543210"


def group_of(cloud, name):
    reply = cloud.aws("autoscaling").describe_auto_scaling_groups(AutoScalingGroupNames=[name])
    (group,) = reply["AutoScalingGroups"]
    return group


def versions(cloud):
    reply = cloud.aws("ec2").describe_launch_template_versions(LaunchTemplateName="web")
    return [each["LaunchTemplateData"] for each in reversed(reply["LaunchTemplateVersions"])]


def sizes(cloud, name):
    group = group_of(cloud, name)
    return group["MinSize"], group["DesiredCapacity"], group["MaxSize"]


def member_ids(cloud, name):
    return sorted(each["InstanceId"] for each in group_of(cloud, name)["Instances"])


def images(cloud, name):
    return [instance_of(cloud, each)["ImageId"] for each in member_ids(cloud, name)]


def has_record(cloud, name):
    return "salt-ext:roll" in [tag["Key"] for tag in group_of(cloud, name)["Tags"]]


def launches(cloud, name):
    reply = cloud.aws("autoscaling").describe_scaling_activities(
        AutoScalingGroupName=name, MaxRecords=100
    )
    return sum(each["Description"].startswith("Launching") for each in reply["Activities"])


def sample_serving(cloud, name):
    """A list that gains the number of serving members at every call that is answered."""
    samples = []
    cloud.after("*", lambda _: samples.append(len(cloud.serving(name))), times=sys.maxsize)
    return samples


def balancer_of(cloud, name):
    (found,) = cloud.aws("elb").describe_load_balancers(LoadBalancerNames=[name])[
        "LoadBalancerDescriptions"
    ]
    return found


def check_example(cloud, image):
    """``examples/scaling.sls``: exactly its resources, wired together and serving."""
    counted = census(cloud)
    del counted["volume"], counted["network_interface"]
    single = "vpc internet_gateway route_table security_group launch_template elb target_group asg"
    assert counted == {**dict.fromkeys(single.split(), 1), "subnet": 2, "instance": 6}
    subnets = {named(cloud, "subnet", name) for name in ("shop-a", "shop-b")}
    web = named(cloud, "security_group", "shop-web")
    group, balancer = group_of(cloud, SERVERS), balancer_of(cloud, "shop-balancer")
    assert (sizes(cloud, SERVERS), has_record(cloud, SERVERS)) == ((6, 6, 6), False)
    assert set(group["VPCZoneIdentifier"].split(",")) == set(balancer["Subnets"]) == subnets
    assert group["LoadBalancerNames"] == ["shop-balancer"]
    assert group["TargetGroupARNs"] == [named(cloud, "target_group", "shop-targets")]
    assert balancer["HealthCheck"]["Target"] == "HTTP:8080/health"
    assert balancer["SecurityGroups"] == [web]
    assert cloud.serving(SERVERS) == cloud.true_ids("instance", name="shop-server")
    for server in (instance_of(cloud, each) for each in cloud.true_ids("instance")):
        assert server["InstanceId"] in cloud.serving(SERVERS)
        assert (server["ImageId"], server["SecurityGroups"][0]["GroupId"]) == (image, web)


def ok(result):
    assert result["result"] is True, result["comment"]
    return result


def refused(cloud, run, *words):
    """``run`` fails with all of ``words`` in its comment, before any write."""
    cloud.calls.clear()
    result = run()
    assert (result["result"], result["changes"], cloud.writes()) == (False, {}, [])
    assert all(word in result["comment"] for word in words), result["comment"]


def converges(cloud, run):
    """A dry run shows what the real run does, and the next changes nothing. Returns the real."""
    cloud.calls.clear()
    planned = run(test=True)
    assert (planned["result"], cloud.writes()) == (None, []), planned["comment"]
    done = ok(run())
    assert done["changes"] == planned["changes"]
    cloud.calls.clear()
    assert (ok(run())["changes"], cloud.writes()) == ({}, [])
    return done
