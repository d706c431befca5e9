"""``boto_iam_role``."""

import json

ROLE = "boto_iam_role.present"


def allow(action):
    statement = {"Effect": "Allow", "Action": action, "Resource": "*"}
    return {"Version": "2012-10-17", "Statement": [statement]}


def trusting(service, version="2012-10-17"):
    statement = {"Effect": "Allow", "Action": "sts:AssumeRole", "Principal": {"Service": service}}
    return {"Version": version, "Statement": [statement]}


def test_a_role_merges_the_pillar_and_later_names_win(cloud, minion, converge):
    minion.pillar = {
        "iam": {"base": {"a": allow("s3:Get*"), "b": allow("s3:Get*")}},
        "trust": trusting("lambda.amazonaws.com"),
    }
    result = converge(
        ROLE,
        "r",
        policies_from_pillars=["iam:base", "missing"],
        policies={"b": allow("sqs:*")},
        policy_document_from_pillars="trust",
        policy_document=trusting("ecs.amazonaws.com"),
    )
    assert "no key 'missing'" in result["comment"]
    iam = cloud.aws("iam")
    documents = [iam.get_role_policy(RoleName="r", PolicyName=n)["PolicyDocument"] for n in "ab"]
    assert documents == [allow("s3:Get*"), allow("sqs:*")]
    trust = iam.get_role(RoleName="r")["Role"]["AssumeRolePolicyDocument"]
    services = [each["Principal"]["Service"] for each in trust["Statement"]]
    assert services == ["lambda.amazonaws.com", "ecs.amazonaws.com"]


def test_managed_policies_are_exact_whatever_delete_policies_says(cloud, converge):
    converge(ROLE, "r", policies={"a": allow("s3:*")}, managed_policies=["AmazonS3ReadOnlyAccess"])
    converge(ROLE, "r", delete_policies=False, create_instance_profile=False)
    iam = cloud.aws("iam")
    assert iam.list_attached_role_policies(RoleName="r")["AttachedPolicies"] == []
    assert iam.list_role_policies(RoleName="r")["PolicyNames"] == ["a"]
    assert cloud.true_ids("instance_profile") == ["r"]
    converge(ROLE, "r")
    assert iam.list_role_policies(RoleName="r")["PolicyNames"] == []


def test_an_old_role_is_adopted_and_its_trust_converges(cloud, converge, unchanged):
    old = trusting("ec2.amazonaws.com", "2008-10-17")
    cloud.aws("iam").create_role(RoleName="r", AssumeRolePolicyDocument=json.dumps(old))
    unchanged(ROLE, "r", path="/create-only/", create_instance_profile=False)
    converge(ROLE, "r", policy_document=trusting("ecs.amazonaws.com"))
    converge(ROLE, "r")
    assert cloud.aws("iam").get_role(RoleName="r")["Role"]["AssumeRolePolicyDocument"] == old
