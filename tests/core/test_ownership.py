"""Stacks, by salt-call's own loader. tests/kinds holds every kind to the basics."""

import pytest

from tests.support.minion import PUBLIC_KEY, state

VPC, GONE = "aws_vpc.present", "aws_vpc.absent"
MAIN = {"cidr_block": "10.0.0.0/16"}
DISK = {"zone": "us-east-1a", "size": 10}


@pytest.fixture
def tags(ec2):
    def of(resource_id):
        found = ec2.describe_tags(Filters=[{"Name": "resource-id", "Values": [resource_id]}])
        return {each["Key"]: each["Value"] for each in found["Tags"]}

    return of


def network(stack):
    return {
        "main": state(VPC, stack=stack, **MAIN),
        "web": state("aws_subnet.present", stack=stack, vpc="main", cidr_block="10.0.1.0/24"),
    }


def test_the_marks_are_in_the_create_call(cloud, converge, tags):
    made = converge(VPC, "main", stack="blue", protect=True, **MAIN)["resource"]["id"]

    marks = {f"salt-ext:{key}" for key in ("stack", "name", "sls", "protect", "token")}
    assert tags(made).keys() == {"Name", "salt-ext:record", *marks}
    (create,) = (call for call in cloud.calls if call.name == "CreateVpc")
    assert marks < {tag["Key"] for tag in create.params["TagSpecifications"][0]["Tags"]}


def test_two_stacks_from_one_file_keep_to_their_own(cloud, highstate, ec2):
    cloud.faults.lag = 2
    blue = highstate(network("blue")).ok()
    assert len(highstate(network("green"), test=True).changes) == 2
    green = highstate(network("green")).ok()

    homes = {it["SubnetId"]: it["VpcId"] for it in ec2.describe_subnets()["Subnets"]}
    for stack in (blue, green):
        assert homes[stack["web"]["resource"]["id"]] == stack["main"]["resource"]["id"]
    assert len(cloud.true_ids("vpc", "main")) == 2
    highstate(network("blue")).unchanged()


def test_a_stack_whose_vpc_failed_builds_nothing_in_the_other_stacks(cloud, highstate):
    highstate(network("blue")).ok()
    states = network("green")
    states["web"] = state("aws_subnet.present", stack="green", vpc="main", cidr_block="10.0.9.0/24")
    cloud.refuse("CreateVpc", "VpcLimitExceeded")

    assert highstate(states).failures.keys() == {"main", "web"}
    assert len(cloud.true_ids("subnet")) == 1


def test_an_edited_name_is_put_back(cloud, converge, ec2, tags, clock):
    made = converge(VPC, "main", stack="blue", **MAIN)["resource"]["id"]
    ec2.create_tags(Resources=[made], Tags=[{"Key": "Name", "Value": "oops"}])
    clock.sleep(60)

    changes = converge(VPC, "main", stack="blue", **MAIN)["changes"]

    assert changes == {"name": {"old": "oops", "new": "main"}}
    assert (cloud.true_ids("vpc"), tags(made)["Name"]) == ([made], "main")


@pytest.mark.parametrize("stack", [{"stack": "blue"}, {}])
def test_a_rename_creates_nothing(cloud, converge, tags, stack):
    made = converge(VPC, "main", **stack, **MAIN)["resource"]["id"]

    converge(VPC, "core", renamed_from="main", **stack, **MAIN)

    assert (cloud.true_ids("vpc"), tags(made)["Name"]) == ([made], "core")
    assert tags(made).get("salt-ext:name") == ("core" if stack else None)


def test_a_fixed_name_cannot_be_renamed(converge, refused):
    converge("aws_key_pair.present", "old", public_key=PUBLIC_KEY)

    comment = refused("aws_key_pair.present", "new", renamed_from="old", public_key=PUBLIC_KEY)

    assert "cannot rename key pair old" in comment


def test_a_name_that_the_provider_keeps_unique_is_refused_to_a_second_stack(converge, refused):
    converge("aws_key_pair.present", "deploy", stack="blue", public_key=PUBLIC_KEY)

    comment = refused("aws_key_pair.present", "deploy", stack="green", public_key=PUBLIC_KEY)

    assert "belongs to the stack blue" in comment


class TestNobodys:
    @pytest.fixture(autouse=True)
    def made(self, vpc):
        return vpc

    def test_it_is_used_as_it_is_with_a_warning(self, unchanged):
        assert "belongs to no stack" in unchanged(VPC, "main", stack="blue", **MAIN)["warnings"][0]

    def test_it_is_not_changed(self, refused):
        assert "`adopt: True`" in refused(VPC, "main", stack="blue", tags={"a": "b"})

    def test_it_is_not_deleted(self, cloud, unchanged, made):
        assert "left alone" in unchanged(GONE, "main", stack="blue")["warnings"][0]
        assert cloud.true_ids("vpc") == [made]

    def test_adopt_claims_it(self, cloud, converge, tags, made):
        converge(VPC, "main", stack="blue", adopt=True)
        assert tags(made)["salt-ext:stack"] == "blue"

        converge(GONE, "main", stack="blue")
        assert cloud.true_ids("vpc") == []


def test_an_empty_stack_deletes_nothing(refused, vpc):
    assert "`stack` is empty" in refused(GONE, "main", stack=None)


def test_protection_outlives_the_argument(cloud, converge, refused, salt):
    converge(VPC, "main", protect=True, **MAIN)

    assert "is protected" in refused(GONE, "main")
    assert "is protected" in refused(VPC, "main", cidr_block="10.9.0.0/16", replace=True)
    with pytest.raises(Exception, match="is protected"):
        salt("aws_vpc.delete", "main")

    converge(VPC, "main", protect=False)
    converge(GONE, "main")
    assert cloud.true_ids("vpc") == []


def test_under_a_stack_losing_data_must_be_allowed(cloud, converge, refused):
    converge("aws_volume.present", "data", stack="blue", **DISK)

    assert "`delete_data: True`" in refused("aws_volume.absent", "data", stack="blue")
    assert "`delete_data: True`" in refused(
        "aws_volume.present", "data", stack="blue", replace=True, **{**DISK, "size": 5}
    )
    converge("aws_volume.absent", "data", stack="blue", delete_data=True)
    assert cloud.true_ids("volume") == []


def test_every_sls_that_declares_it_is_kept_in_its_mark(minion, highstate, tags):
    text = "main: {aws_vpc.present: [{stack: blue}, {cidr_block: 10.0.0.0/16}]}\n"
    minion.write("one.sls", text)
    minion.write("two.sls", text)

    made = highstate("one").ok()["main"]["resource"]["id"]
    highstate("two").ok()

    assert tags(made)["salt-ext:sls"] == "one two"
    highstate("one").unchanged()


class TestProfile:
    def test_its_stack_and_its_tags_reach_the_resource(self, converge, tags):
        profile = {"stack": "blue", "default_tags": {"team": "web", "env": "dev"}}

        made = converge(VPC, "main", profile=profile, tags={"env": "prod"}, **MAIN)["resource"]

        expected = {"team": "web", "env": "prod", "salt-ext:stack": "blue"}
        assert expected.items() <= tags(made["id"]).items()

    def test_another_account_is_refused_before_a_write(self, cloud, refused, converge, salt):
        elsewhere = {"allowed_accounts": "210987654321"}

        assert "account 123456789012" in refused(VPC, "main", profile=elsewhere, **MAIN)
        with pytest.raises(Exception, match="allowed_accounts"):
            salt("aws_vpc.create", "main", "10.0.0.0/16", profile=elsewhere)
        assert cloud.true_ids("vpc") == []
        converge(VPC, "main", profile={"allowed_accounts": [123456789012]}, **MAIN)


def test_a_killed_replace_is_finished_by_the_next_run(cloud, minion, apply, vpc):
    def run():
        return apply(VPC, "main", cidr_block="10.9.0.0/16", replace=True)

    assert minion.killed(cloud, "CreateVpc", run)
    assert len(cloud.true_ids("vpc")) == 2

    assert run()["result"] is True
    (left,) = cloud.aws("ec2").describe_vpcs(VpcIds=cloud.true_ids("vpc"))["Vpcs"]
    assert left["CidrBlock"] == "10.9.0.0/16"


def test_adopt_moves_resources_from_another_stack(cloud, highstate, refused, tags):
    made = highstate(network("old")).ok()
    assert "Set `adopt: old`" in refused(VPC, "main", stack="new", adopt=True, **MAIN)
    moved = {
        "main": state(VPC, stack="new", adopt="old", **MAIN),
        "web": state("aws_subnet.present", stack="new", adopt="old", vpc="main"),
    }

    assert highstate(moved, test=True).ok().changes == highstate(moved).ok().changes != {}

    assert {tags(each["resource"]["id"])["salt-ext:stack"] for each in made.values()} == {"new"}
    assert len(cloud.true_ids("vpc")) == 1
    highstate(moved).unchanged()
