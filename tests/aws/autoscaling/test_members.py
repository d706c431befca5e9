"""Whatever ends a group's members passes the gate."""

import pytest
from salt.exceptions import CommandExecutionError

from tests.aws.autoscaling.helpers import member_ids, ok


@pytest.fixture
def protected(web, apply):
    """A group of two, of which the returned member has ``protect``."""
    member = web.up(2)[0]
    ok(apply("aws_instance.present", "member", instance_ids=[member], protect=True))
    return member


def test_no_state_ends_a_protected_member(cloud, web, apply, protected):
    members = member_ids(cloud, "web")
    web.outdate()

    for result in (
        web.present(min_size=1, max_size=1),
        web.present(min_size=0, max_size=0),
        web.present(replace_outdated=True),
        apply("aws_asg.absent", "web", force=True, protect=False),
    ):
        assert (result["result"], result["changes"]) == (False, {})
        assert [each["id"] for each in result["protected"]] == [protected]
    assert member_ids(cloud, "web") == members


def test_no_function_ends_a_protected_member(cloud, salt, protected):
    writes = cloud.writes()

    for function, arguments in (
        ("update", {"min_size": 1, "desired_capacity": 1}),
        ("replace", {}),
        ("roll", {"instances": [protected]}),
        ("delete", {"force": True}),
    ):
        with pytest.raises(CommandExecutionError, match=f"{protected}.* is protected"):
            salt(f"aws_asg.{function}", "web", **arguments)
    assert cloud.writes() == writes

    (other,) = set(member_ids(cloud, "web")) - {protected}
    assert salt("aws_asg.replace", "web", instances=[other]) == [other]
    assert salt("aws_asg.update", "web", max_size=3)["max_size"] == 3


@pytest.mark.parametrize("cut", [{"min_size": 1, "max_size": 1}, {"load_balancers": []}])
def test_an_empty_selector_cuts_nothing(cloud, web, cut):
    members = web.up(2)

    assert "`vpc` is empty" in web.present(vpc=None, **cut)["comment"]
    assert cloud.serving("web") == members
