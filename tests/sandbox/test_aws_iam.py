"""Simulated IAM and STS."""

import json

import pytest

MANAGED = "arn:aws:iam::aws:policy/AmazonSSMManagedInstanceCore"


def document(**statement):
    return json.dumps({"Version": "2012-10-17", "Statement": [{"Effect": "Allow", **statement}]})


def trusting(principal):
    return document(Action="sts:AssumeRole", Principal={"AWS": principal})


@pytest.fixture
def iam(aws_client):
    return aws_client("iam")


@pytest.fixture
def make_role(iam):
    def make(name, principal="111122223333"):
        return iam.create_role(RoleName=name, AssumeRolePolicyDocument=trusting(principal))["Role"]

    return make


def test_policies_read_back_in_other_words(iam, make_role):
    make_role("web", ["111122223333"])
    policy = document(Action=["s3:GetObject", "s3:PutObject"], Resource="arn:aws:s3:::a%20b")
    iam.put_role_policy(RoleName="web", PolicyName="s3", PolicyDocument=policy)
    iam.attach_role_policy(RoleName="web", PolicyArn=MANAGED)

    (role,) = iam.get_account_authorization_details(Filter=["Role"])["RoleDetailList"]
    (trust,) = role["AssumeRolePolicyDocument"]["Statement"]
    (inline,) = role["RolePolicyList"][0]["PolicyDocument"]["Statement"]
    assert trust["Principal"] == {"AWS": "arn:aws:iam::111122223333:root"}
    assert inline["Action"] == ["s3:PutObject", "s3:GetObject"]
    assert inline["Resource"] == "arn:aws:s3:::a%20b"
    assert role["AttachedManagedPolicies"][0]["PolicyArn"] == MANAGED


def test_principals_must_exist_and_are_kept_by_id(iam, make_role, aws_error):
    with aws_error("MalformedPolicyDocument", "Invalid principal"):
        make_role("web", "arn:aws:iam::123456789012:role/admin")
    admin = make_role("admin")
    make_role("web", admin["Arn"])
    iam.delete_role(RoleName="admin")
    trust = iam.get_role(RoleName="web")["Role"]["AssumeRolePolicyDocument"]
    assert trust["Statement"][0]["Principal"] == {"AWS": admin["RoleId"]}


def test_motos_errors_keep_their_codes(iam, make_role, aws_error):
    make_role("web")
    with aws_error("NoSuchEntity"):
        iam.attach_role_policy(RoleName="web", PolicyArn=f"{MANAGED}Typo")
    iam.attach_role_policy(RoleName="web", PolicyArn=MANAGED)
    with aws_error("DeleteConflict"):
        iam.delete_role(RoleName="web")
    with aws_error("MalformedPolicyDocument"):
        iam.put_role_policy(RoleName="web", PolicyName="bad", PolicyDocument="{")


def test_roles_come_in_pages(cloud, iam, make_role):
    for name in "abcde":
        make_role(name)
    cloud.faults.page_size = 2
    pages = iam.get_paginator("list_roles").paginate()
    assert ["".join(it["RoleName"] for it in page["Roles"]) for page in pages] == ["ab", "cd", "e"]


def test_assumed_role_acts_in_its_own_account(aws_client):
    sts = aws_client("sts")
    arn = "arn:aws:iam::111122223333:role/admin"
    key = sts.assume_role(RoleArn=arn, RoleSessionName="test")["Credentials"]["AccessKeyId"]
    assert sts.get_caller_identity()["Account"] == "123456789012"
    assert aws_client("sts", access_key=key).get_caller_identity()["Account"] == "111122223333"
