"""Access that leaves the file is shown, and a prune clears it."""

import json

import pytest

from tests.support.minion import state

SSH = [{"ports": 22, "cidr": "10.0.0.0/8"}]
BLUE = {"stack": "blue", "progress": False}


def files(**more):
    return {
        "main": state("aws_vpc.present", cidr_block="10.0.0.0/16"),
        "web": state("aws_security_group.present", vpc="main", **more),
    }


@pytest.fixture
def ports(ec2):
    def read():
        groups = ec2.describe_security_groups(Filters=[{"Name": "group-name", "Values": ["web"]}])
        return [each["FromPort"] for each in groups["SecurityGroups"][0]["IpPermissions"]]

    return read


def test_a_line_that_left_the_file_is_drift_until_a_prune(infra, ports, clock):
    infra.ok("apply", files(ingress=SSH), **BLUE)
    clock.sleep(60)
    infra.forget()

    infra.ok("apply", files(), **BLUE)
    drift = infra("drift", files(), stack="blue")
    assert (drift["retcode"], ports()) == (2, [22])
    assert [each["argument"] for each in drift["leftovers"]] == ["ingress"]

    infra.ok("apply", files(), prune=True, **BLUE)
    assert (infra("drift", files(), stack="blue")["retcode"], ports()) == (0, [])


def test_what_no_file_manages_any_more_stays_unmanaged(infra, ports, ec2, cloud, clock):
    infra.ok("apply", files(ingress=SSH), **BLUE)
    infra.ok("apply", files(), prune=True, **BLUE)
    (group,) = cloud.true_ids("security_group", "web")
    ec2.authorize_security_group_ingress(
        GroupId=group, IpProtocol="tcp", FromPort=80, ToPort=80, CidrIp="10.0.0.0/8"
    )
    clock.sleep(60)

    infra.ok("apply", files(), prune=True, **BLUE)

    assert ports() == [80]


@pytest.mark.parametrize(
    "later",
    [
        files(ingress=None),
        files() | {"rules": state("aws_security_group.present", name="web", ingress=SSH)},
    ],
    ids=["an unset key", "another state"],
)
def test_an_argument_that_a_state_may_still_give_is_not_cleared(infra, ports, later):
    infra.ok("apply", files(ingress=SSH), **BLUE)

    infra.ok("apply", later, prune=True, **BLUE)

    assert ports() == [22]


def test_what_a_file_outside_the_run_gave_is_cleared_only_once_that_is_retired(infra, ports):
    rules = infra.write("rules.sls", "#!json\n" + json.dumps(files(ingress=SSH)))
    infra.ok("apply", "rules", **BLUE)

    infra.ok("apply", files(), prune=True, **BLUE)
    rules.unlink()
    infra.ok("apply", files(), prune=True, **BLUE)
    assert ports() == [22]
    infra.ok("apply", files(), prune=True, retire="rules", **BLUE)

    assert ports() == []
