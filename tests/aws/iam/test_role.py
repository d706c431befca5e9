"""IAM roles, their policies and their profiles."""

import json

import pytest
from salt.exceptions import CommandExecutionError

from salt_ext.aws.iam import documents as policy
from tests.support.leftovers import check_pruned
from tests.support.minion import state

PRESENT = "aws_iam_role.present"


def allow(*actions, **more):
    statement = {"Effect": "Allow", "Action": list(actions), **(more or {"Resource": "*"})}
    return {"Version": "2012-10-17", "Statement": [statement]}


def trusting(principal):
    return allow("sts:AssumeRole", Principal={"AWS": principal})


@pytest.fixture
def iam(cloud):
    return cloud.aws("iam")


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        (allow("a:B", "c:D"), allow("C:d", "a:B"), True),
        (
            allow("a:B"),
            {
                "Version": "2012-10-17",
                "Statement": {"Sid": "", "Effect": "Allow", "Action": "a:B", "Resource": ["*"]},
            },
            True,
        ),
        (trusting("123456789012"), trusting(["arn:aws:iam::123456789012:root"]), True),
        (trusting("*"), allow("sts:AssumeRole", Principal="*"), True),
        (
            allow("a:B", Condition={"Bool": {"k": True}}),
            allow("a:B", Condition={"Bool": {"k": "true"}}),
            True,
        ),
        (allow("a:B"), allow("a:B", "c:D"), False),
        (allow("a:B", Resource="x"), allow("a:B", Resource="X"), False),
        (allow("a:B"), allow("a:B") | {"Version": "2008-10-17"}, False),
    ],
)
def test_policies_are_compared_by_meaning(one, other, same):
    assert policy.same(one, other) is same


def test_a_policy_is_a_mapping_or_json_or_a_file_from_any_editor(minion, converge, unchanged, iam):
    document = allow("s3:ListBucket", "s3:GetObject")
    saved = "\ufeff" + json.dumps(document, indent=2).replace("\n", "\r\n")
    path = minion.write("policy.json", saved)
    converge(PRESENT, "web", policies={"p": document})

    for form in (json.dumps(document), saved, "salt://policy.json", str(path)):
        unchanged(PRESENT, "web", policies=[{"p": form}])

    assert policy.same(
        iam.get_role_policy(RoleName="web", PolicyName="p")["PolicyDocument"], document
    )


def test_an_effect_in_another_letter_case(converge, iam):
    converge(PRESENT, "web", policies={"p": allow("s3:Get*", Effect="deny ", Resource="*")})

    stored = iam.get_role_policy(RoleName="web", PolicyName="p")["PolicyDocument"]
    assert '"Deny"' in json.dumps(stored)


def test_given_policies_are_the_whole_set(converge, unchanged, iam):
    own = iam.create_policy(
        PolicyName="own", Path="/x/", PolicyDocument=json.dumps(allow("s3:Get*"))
    )
    converge(PRESENT, "web", policies={"a": allow("s3:Get*")}, managed_policies="own")
    unchanged(PRESENT, "web")
    converge(PRESENT, "web", policies={"b": allow("s3:Get*")}, managed_policies=[], purge=False)
    assert iam.list_role_policies(RoleName="web")["PolicyNames"] == ["a", "b"]
    attached = iam.list_attached_role_policies(RoleName="web")["AttachedPolicies"]
    assert [each["PolicyArn"] for each in attached] == [own["Policy"]["Arn"]]

    converge(PRESENT, "web", policies={}, managed_policies=[])

    assert iam.list_role_policies(RoleName="web")["PolicyNames"] == []
    assert iam.list_attached_role_policies(RoleName="web")["AttachedPolicies"] == []


def test_settings_and_trust_are_corrected(converge, iam):
    converge(PRESENT, "web", max_session_duration="7200")

    converge(
        PRESENT, "web", description="Web", trust_policy=trusting(123456789012), tags={"a": "b"}
    )

    role = iam.get_role(RoleName="web")["Role"]
    assert (role["Description"], role["MaxSessionDuration"]) == ("Web", 7200)
    assert "123456789012" in json.dumps(role["AssumeRolePolicyDocument"])
    assert {"Key": "a", "Value": "b"} in role["Tags"]


def test_an_account_id_that_lost_its_leading_zero_is_refused(highstate, cloud):
    failures = highstate(
        "web:\n  aws_iam_role.present:\n    - trust_policy:\n        Statement:\n"
        "          - {Effect: Allow, Action: 'sts:AssumeRole', Principal: {AWS: 012345670123}}\n"
    ).failures

    assert "in quotes" in failures["web"] and cloud.writes() == []


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"policies": {"p": "{not json"}}, "neither a mapping nor JSON"),
        ({"policies": {"p": {"Version": "2012-10-17"}}}, "`Statement`"),
        ({"policies": {"p": "salt://missing.json"}}, "was not found"),
        ({"policies": {"a b": allow("s3:Get*")}}, "Rename it"),
        ({"policies": {"p": allow(*(f"s3:Get{n:020}" for n in range(400)))}}, "IAM takes 10240"),
        ({"policies": {"p": allow("s3:Get*") | {"Version": "17/10/2012"}}}, "is 2012-10-17"),
        ({"policies": {"p": allow("s3:Get*", Effect="Allow.")}}, "Allow or Deny"),
        ({"policies": {"p": allow("s3:Get*", Resources="*")}}, "did you mean `Resource`?"),
        ({"policies": {"p": allow()}}, "needs an `Action`"),
        ({"managed_policies": ["Typo"]}, "No managed policy"),
        ({"tags": {"a": "b,c"}}, "IAM tags take only"),
        ({"path": "service"}, "slash"),
        ({"permissions_boundary": None}, "`permissions_boundary` is null"),
    ],
)
def test_bad_input_makes_no_role(refused, arguments, cause):
    assert cause in refused(PRESENT, "web", **arguments)


def test_a_half_made_profile_is_finished_and_false_removes_it(cloud, converge, salt, iam):
    salt("aws_iam_role.create", "web")
    iam.create_instance_profile(InstanceProfileName="web")

    converge(PRESENT, "web")
    assert len(iam.list_instance_profiles_for_role(RoleName="web")["InstanceProfiles"]) == 1

    converge(PRESENT, "web", instance_profile=False)
    assert cloud.leftovers() == [f"role {cloud.true_ids('role')[0]}"]


def test_absent_clears_a_profile_whose_role_is_gone(cloud, converge, iam):
    iam.create_instance_profile(InstanceProfileName="web")

    converge("aws_iam_role.absent", "web")

    assert cloud.leftovers() == []


def test_a_profile_that_holds_another_role_is_left_alone(cloud, refused, unchanged, salt, iam):
    salt("aws_iam_role.create", "other")
    iam.create_instance_profile(InstanceProfileName="web")
    iam.add_role_to_instance_profile(InstanceProfileName="web", RoleName="other")

    assert "holds the role other" in refused(PRESENT, "web")
    unchanged("aws_iam_role.absent", "web")


def test_a_role_may_trust_one_made_just_before(cloud, highstate):
    cloud.faults.lag = 5
    trust = trusting("arn:aws:iam::123456789012:role/first")

    highstate(
        {
            "first": state(PRESENT, instance_profile=False),
            "second": state(PRESENT, trust_policy=trust),
        }
    ).ok()

    assert len(cloud.true_ids("role")) == 2


@pytest.mark.parametrize("may_list_details", [True, False])
def test_the_last_of_101_roles_is_found(cloud, highstate, iam, may_list_details):
    names = [f"role-{number:03}" for number in range(101)]
    for name in names:
        iam.create_role(RoleName=name, AssumeRolePolicyDocument=json.dumps(policy.EC2_MAY_ASSUME))
    cloud.faults.page_size = 100
    if not may_list_details:
        cloud.refuse("GetAccountAuthorizationDetails", "AccessDenied", status=403, times=99)

    highstate({name: state(PRESENT, instance_profile=False) for name in names[-10:]}).unchanged()

    assert cloud.writes() == []


def test_a_boundary_is_set_and_tags_are_purged(converge, iam):
    converge(PRESENT, "web", tags={"a": "b"})

    converge(PRESENT, "web", permissions_boundary="ReadOnlyAccess", purge_tags=True)

    role = iam.get_role(RoleName="web")["Role"]
    assert role["PermissionsBoundary"]["PermissionsBoundaryArn"].endswith("/ReadOnlyAccess")
    assert {tag["Key"] for tag in role["Tags"]} == {"salt-ext:token", "salt-ext:record"}


@pytest.mark.slow
def test_a_role_that_a_machine_has_stays_whole(cloud, salt, highstate, refused, machine):
    salt("aws_iam_role.create", "web", instance_profile=True)
    salt("aws_instance.create", "web-1", instance_profile="web", **machine)

    assert "instance web-1" in refused("aws_iam_role.absent", "web")
    assert "instance web-1" in refused(PRESENT, "web", instance_profile=False)
    assert "instance web-1" in refused("boto_iam_role.absent", "web")

    highstate({"web": state("aws_iam_role.absent"), "web-1": state("aws_instance.absent")}).ok()
    assert cloud.true_ids("role") == []


def test_a_role_that_was_remade_by_hand_with_our_tags_is_not_ours(converge, unchanged, iam):
    converge(PRESENT, "web", stack="blue", instance_profile=False)
    old = iam.get_role(RoleName="web")["Role"]
    iam.delete_role(RoleName="web")
    trust = json.dumps(old["AssumeRolePolicyDocument"])
    iam.create_role(RoleName="web", AssumeRolePolicyDocument=trust, Tags=old["Tags"])

    result = unchanged("aws_iam_role.absent", "web", stack="blue")

    assert [each["ours"] for each in result["left"]] == [False]


def test_the_profile_is_listed_as_a_loss_and_protect_keeps_it(cloud, converge, apply, salt):
    converge(PRESENT, "web", protect=True)
    with pytest.raises(CommandExecutionError, match="is protected"):
        salt("aws_iam_role.delete_instance_profile", "web")

    result = converge("aws_iam_role.absent", "web", protect=False)

    assert len({each["kind"] for each in result["removed"]}) == 2 and cloud.leftovers() == []


def test_a_destroy_leaves_an_empty_profile_of_the_roles_name(infra, iam):
    iam.create_instance_profile(InstanceProfileName="web")
    infra.ok("destroy", {"web": state(PRESENT)}, confirm=True)
    assert len(iam.list_instance_profiles()["InstanceProfiles"]) == 1


def test_a_stack_leaves_a_profile_that_it_did_not_make(unchanged, iam):
    iam.create_instance_profile(InstanceProfileName="web")

    unchanged("aws_iam_role.absent", "web", stack="blue")


def test_the_waiter_ends_only_when_the_profile_holds_its_role(salt, iam):
    def ready():
        params = {"InstanceProfileName": "web"}
        return salt("aws_waiter.check", "iam", "InstanceProfileReady", params)

    salt("aws_iam_role.create", "web")
    assert not ready()
    iam.create_instance_profile(InstanceProfileName="web")
    assert not ready()
    iam.add_role_to_instance_profile(InstanceProfileName="web", RoleName="web")
    assert ready()


def test_an_inline_policy_needs_no_version(converge, iam):
    converge(PRESENT, "web", policies={"p": {"Statement": allow("s3:Get*")["Statement"]}})

    assert "Version" not in iam.get_role_policy(RoleName="web", PolicyName="p")["PolicyDocument"]


def test_a_prune_takes_away_the_rights_that_left_the_file(infra, iam):
    trust = {"Effect": "Allow", "Action": "sts:AssumeRole", "Principal": {"AWS": "111111111111"}}
    dropped = {
        "policies": {"p": allow("s3:Get*")},
        "managed_policies": ["ReadOnlyAccess"],
        "trust_policy": {"Version": "2012-10-17", "Statement": [trust]},
    }

    def held():
        (trusted,) = iam.get_role(RoleName="web")["Role"]["AssumeRolePolicyDocument"]["Statement"]
        inline = iam.list_role_policies(RoleName="web")["PolicyNames"]
        attached = iam.list_attached_role_policies(RoleName="web")["AttachedPolicies"]
        return inline, attached, list(trusted["Principal"])

    assert check_pruned(infra, PRESENT, "web", {}, dropped, held) == ([], [], ["Service"])


def test_a_plan_names_the_fault_of_a_policy_that_holds_a_later_value(highstate):
    sls = """
jobs: aws_sqs_queue.present
worker:
  aws_iam_role.present:
    - policies:
        work:
          Statement:
            - Effect: Allow.
              Action: '*'
              Resource: {{ salt['aws_sqs_queue.ref']('jobs', 'arn') }}
"""
    assert "`Effect` is Allow or Deny" in highstate(sls, test=True).failures["worker"]
