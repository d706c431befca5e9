"""What a state does after an error follows from the error's type, and not from its words."""

import pytest

from salt_ext.core.errors import CloudError
from tests.support.minion import state

VPC = state("aws_vpc.present", name="main", cidr_block="10.0.0.0/16")


@pytest.fixture
def reworded(monkeypatch):
    monkeypatch.setattr(CloudError, "__str__", lambda _: "No.")


def group(name, peer):
    ingress = [{"ports": 22, "group": peer}]
    return state("aws_security_group.present", name=name, vpc="main", ingress=ingress)


def test_groups_that_name_each_other_come_up_whatever_the_error_says(cloud, highstate, reworded):
    highstate({"main": VPC, "a": group("a", "b"), "b": group("b", "a")}).ok()

    found = cloud.aws("ec2").describe_security_groups()["SecurityGroups"]
    assert [len(it["IpPermissions"]) for it in found if it["GroupName"] in "ab"] == [1, 1]


def planned_rule(salt, highstate, **more):
    """Plan a rule for an address that does not exist yet."""
    ingress = [{"ports": 22, "cidr": salt("aws_elastic_ip.ref", "out", "public_ip") + "/32"}]
    sls = {
        "main": VPC,
        "out": state("aws_elastic_ip.present"),
        "web": state("aws_security_group.present", ingress=ingress, **{"vpc": "main", **more}),
    }
    return highstate(sls, test=True)["web"]


def test_a_plan_waits_for_an_unknown_value_whatever_the_error_says(salt, highstate, reworded):
    result = planned_rule(salt, highstate)

    assert result["result"] is None
    assert result["changes"] == {"ingress": {"old": None, "new": "(known after apply)"}}


def test_an_unknown_value_does_not_hide_a_misspelt_argument(salt, highstate):
    result = planned_rule(salt, highstate, descripton="Web")

    assert result["result"] is False and "`descripton` is unknown" in result["comment"]
