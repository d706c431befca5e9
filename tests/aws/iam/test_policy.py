"""Managed policies, and the roles that name them."""

import pytest

from tests.aws.iam.test_role import allow
from tests.support.minion import state

PRESENT, ABSENT = "aws_iam_policy.present", "aws_iam_policy.absent"


def versions(cloud, name="access"):
    (arn,) = cloud.true_ids("policy", name)
    return cloud.aws("iam").list_policy_versions(PolicyArn=arn)["Versions"]


def test_the_sixth_version_pushes_out_the_oldest_and_all_go_with_it(cloud, apply, converge):
    results = [apply(PRESENT, "access", document=allow(f"s3:Get{n}"), path="/a/") for n in range(7)]

    removed = [it["id"] for each in results for it in each.get("removed", ())]
    assert removed == ["access version v1", "access version v2"]
    assert [it["VersionId"] for it in versions(cloud)] == ["v3", "v4", "v5", "v6", "v7"]
    assert versions(cloud)[-1]["IsDefaultVersion"]
    converge(ABSENT, "access")
    assert cloud.leftovers() == []


def test_lost_replies_make_one_policy_and_one_version(cloud, converge):
    cloud.faults.lag = 3
    lost = [cloud.drop_reply(call) for call in ("CreatePolicy", "CreatePolicyVersion")]

    converge(PRESENT, "access", document=allow("s3:Get*"))
    converge(PRESENT, "access", document=allow("s3:List*"))

    assert all(each.fired for each in lost) and len(versions(cloud)) == 2


def test_a_role_names_it_and_keeps_it_from_going(cloud, highstate, apply):
    cloud.faults.lag = 3
    states = {
        "access": state(PRESENT, document=allow("s3:Get*")),
        "web": state("aws_iam_role.present", managed_policies=["access", "ReadOnlyAccess"]),
    }
    assert highstate(states, test=True).ok().changes == highstate(states).ok().changes
    held = cloud.aws("iam").list_attached_role_policies(RoleName="web")["AttachedPolicies"]
    assert {it["PolicyName"] for it in held} == {"access", "ReadOnlyAccess"}

    apply(PRESENT, "access", document=allow("s3:List*"))
    for test in (True, False):
        assert "used by IAM role web" in apply(ABSENT, "access", test=test)["comment"]
    assert len(versions(cloud)) == 2

    gone = {"web": state("aws_iam_role.absent"), "access": state(ABSENT)}
    highstate(gone, test=True).ok()
    highstate(gone).ok()
    assert cloud.leftovers() == []


@pytest.mark.parametrize(
    ("function", "wrapped", "shown"),
    [
        (PRESENT, lambda it: {"document": it}, lambda it: it),
        ("aws_iam_role.present", lambda it: {"policies": {"p": it}}, lambda it: {"p": it}),
    ],
)
def test_a_change_shows_only_its_statement_and_warns_of_everything(apply, function, wrapped, shown):
    kept, old, new = (allow(action)["Statement"] for action in ("s3:Get*", "sqs:Get*", "*"))
    assert "warnings" not in apply(function, "a", **wrapped(allow() | {"Statement": kept + old}))

    result = apply(function, "a", test=True, **wrapped(allow() | {"Statement": kept + new}))

    assert list(result["changes"].values()) == [
        {"old": shown({"Statement": old}), "new": shown({"Statement": new})}
    ]
    assert "allows every action" in result["warnings"][0]


def test_bad_input(apply, refused):
    assert "give `document`" in refused(PRESENT, "access")
    assert "Rename it" in refused(PRESENT, "a b", document=allow("s3:Get*"))
    long = allow(*(f"s3:Get{n:020}" for n in range(400)))
    assert "IAM takes 6144" in refused(PRESENT, "access", document=long)
    apply(PRESENT, "access", document=allow("s3:Get*"))
    assert "cannot be changed in place" in refused(PRESENT, "access", description="new")
