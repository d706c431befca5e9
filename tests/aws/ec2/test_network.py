"""VPCs, subnets, gateways, option sets and route tables."""

import pytest

from tests.support.minion import state
from tests.support.stack import named, route_table_of, tags_of


def vpc_of(ec2, vpc_id):
    return ec2.describe_vpcs(VpcIds=[vpc_id])["Vpcs"][0]


@pytest.fixture
def edge(salt, vpc):
    return salt("aws_internet_gateway.create", "edge", vpc="main")["id"]


class TestVpc:
    def test_a_create_returns_what_get_gives(self, converge, salt):
        made = converge("aws_vpc.present", "main", cidr_block="10.0.0.0/16", dns_hostnames=True)

        assert made["changes"]["cidr_block"] == {"old": None, "new": "10.0.0.0/16"}
        assert made["resource"] == salt("aws_vpc.get", "main")

    def test_false_is_a_value_and_left_out_is_unmanaged(self, converge, unchanged, ec2, vpc):
        converge("aws_vpc.present", "main", dns_support=False)
        unchanged("aws_vpc.present", "main")

        reply = ec2.describe_vpc_attribute(VpcId=vpc, Attribute="enableDnsSupport")
        assert reply["EnableDnsSupport"]["Value"] is False

    def test_another_block_is_refused_with_both_values(self, refused, vpc):
        comment = refused("aws_vpc.present", "main", cidr_block="10.1.0.0/16")

        assert all(part in comment for part in ("10.0.0.0/16", "10.1.0.0/16", "replace: True"))

    def test_tenancy_changes_in_place_one_way(self, cloud, converge, refused, ec2):
        converge("aws_vpc.present", "main", cidr_block="10.0.0.0/16", tenancy="Dedicated")

        converge("aws_vpc.present", "main", tenancy="default")

        assert vpc_of(ec2, named(cloud, "vpc", "main"))["InstanceTenancy"] == "default"
        assert "replace: True" in refused("aws_vpc.present", "main", tenancy="dedicated")

    def test_replace(self, cloud, converge, ec2, vpc):
        converge("aws_vpc.present", "main", cidr_block="10.1.0.0/16", replace=True)

        assert vpc_of(ec2, named(cloud, "vpc", "main"))["CidrBlock"] == "10.1.0.0/16"

    def test_a_replace_that_is_blocked_deletes_nothing(self, refused, subnet):
        assert subnet in refused("aws_vpc.present", "main", cidr_block="10.1.0.0/16", replace=True)

    def test_absent_fails_soon_and_names_what_holds_it(self, apply, clock, subnet, edge):
        start = clock.time()

        result = apply("aws_vpc.absent", "main")

        assert (result["result"], result["changes"]) == (False, {})
        assert f"subnet web-a ({subnet})" in result["comment"] and edge in result["comment"]
        assert clock.time() - start < 10

    def test_an_id_selects_a_nameless_one_and_never_creates(self, converge, refused, ec2):
        nameless = ec2.create_vpc(CidrBlock="10.5.0.0/16")["Vpc"]["VpcId"]

        converge("aws_vpc.present", nameless, tags={"team": "a"})

        assert tags_of(vpc_of(ec2, nameless)) == {"team": "a"}
        assert "No VPC has the id" in refused(
            "aws_vpc.present", "vpc-0123456789abcdef0", cidr_block="10.0.0.0/16"
        )

    def test_a_name_in_the_form_of_an_id_is_still_found(self, unchanged, ec2, vpc):
        ec2.create_tags(Resources=[vpc], Tags=[{"Key": "Name", "Value": "vpc-20240101"}])

        assert unchanged("aws_vpc.present", "vpc-20240101")["resource"]["id"] == vpc

    @pytest.mark.parametrize("name", ["m*", "mai?", "MAIN", "a\\b", "[m]ain", "ü ✓", "*" * 200])
    def test_a_name_is_text_and_never_a_pattern(self, cloud, converge, vpc, name):
        converge("aws_vpc.present", name, cidr_block="10.1.0.0/16")
        converge("aws_vpc.absent", name)

        assert cloud.true_ids("vpc") == [vpc]


class TestTags:
    def test_they_merge_unless_purged(self, converge, ec2, vpc):
        ec2.create_tags(Resources=[vpc], Tags=[{"Key": "theirs", "Value": "1"}])

        converge("aws_vpc.present", "main", tags={"ours": "2"})
        assert tags_of(vpc_of(ec2, vpc)) == {"Name": "main", "theirs": "1", "ours": "2"}

        converge("aws_vpc.present", "main", tags={"ours": "2"}, purge_tags=True)
        assert tags_of(vpc_of(ec2, vpc)) == {"Name": "main", "ours": "2"}
        assert "salt-ext:token" in {tag["Key"] for tag in vpc_of(ec2, vpc)["Tags"]}

    def test_yaml_types_become_text(self, highstate, ec2, vpc):
        sls = (
            "main:\n  aws_vpc.present:\n    - tags: {Production: True, Old: no, Size: 3, Note: ~}\n"
        )

        highstate(sls).ok()
        highstate(sls).unchanged()

        expected = {"Name": "main", "Production": "True", "Old": "False", "Size": "3", "Note": ""}
        assert tags_of(vpc_of(ec2, vpc)) == expected

    @pytest.mark.parametrize(
        ("tags", "cause"),
        [
            ({"version": 1.10}, "put it in quotes"),
            ({"AccountId": 12345670123}, "leading zeros"),
            ({"aws:x": "1"}, "reserved"),
            ({"k" * 129: "1"}, "128"),
            ({"k": "v" * 257}, "256"),
            ({f"k{n}": "" for n in range(49)}, "room for 49"),
            ({"Name": "other"}, "how the VPC is found"),
            ("team=web", "mapping"),
        ],
    )
    @pytest.mark.parametrize("name", ["main", "new"])
    def test_bad_ones_are_refused(self, refused, vpc, name, tags, cause):
        assert cause in refused("aws_vpc.present", name, cidr_block="10.0.0.0/16", tags=tags)

    def test_as_many_as_there_is_room_for(self, converge):
        tags = {f"k{n}": "" for n in range(47)}

        converge("aws_vpc.present", "main", cidr_block="10.0.0.0/16", tags=tags)


class TestSubnet:
    def test_a_name_is_unique_within_its_vpc(self, cloud, converge, refused, salt, subnet):
        salt("aws_vpc.create", "other", "10.1.0.0/16")

        converge("aws_subnet.present", "web-a", vpc="other", cidr_block="10.1.1.0/24")

        assert subnet in refused("aws_subnet.absent", "web-a")
        converge("aws_subnet.absent", "web-a", vpc="other")
        assert cloud.true_ids("subnet") == [subnet]

    def test_a_block_outside_the_vpc(self, refused, vpc):
        assert "outside VPC main" in refused(
            "aws_subnet.present", "a", vpc="main", cidr_block="10.1.0.0/24"
        )

    def test_a_block_that_is_taken_names_its_holder(self, apply, clock, subnet):
        start = clock.time()

        result = apply("aws_subnet.present", "b", vpc="main", cidr_block="10.0.1.128/25")

        assert (result["result"], result["changes"]) == (False, {})
        assert subnet in result["comment"] and clock.time() - start < 5

    def test_absent_in_a_vpc_that_is_gone(self, unchanged):
        unchanged("aws_subnet.absent", "web-a", vpc="gone", cidr_block="10.0.1.0/24")

    def test_absent_names_a_running_instance(self, apply, machine):
        server = apply("aws_instance.running", "web", **machine)["resource"]["id"]

        assert f"instance web ({server})" in apply("aws_subnet.absent", "web-a")["comment"]

    def test_a_failed_step_reports_what_was_done_before_it(self, cloud, apply, vpc):
        cloud.refuse("ModifySubnetAttribute", "UnauthorizedOperation", status=403)

        result = apply(
            "aws_subnet.present", "a", vpc="main", cidr_block="10.0.1.0/24", map_public_ip=True
        )

        assert result["result"] is False
        assert "cidr_block" in result["changes"] and "map_public_ip" not in result["changes"]


class TestInternetGateway:
    def test_a_half_made_one_is_finished(self, cloud, converge, salt, ec2, vpc):
        gateway = salt("aws_internet_gateway.create", "edge")["id"]

        converge("aws_internet_gateway.present", "edge", vpc="main")

        (found,) = ec2.describe_internet_gateways(InternetGatewayIds=[gateway])["InternetGateways"]
        assert found["Attachments"][0]["VpcId"] == vpc
        assert cloud.true_ids("internet_gateway") == [gateway]

    def test_a_detached_one_goes_although_its_vpc_is_gone(self, cloud, converge, salt):
        salt("aws_internet_gateway.create", "edge")

        converge("aws_internet_gateway.absent", "edge", vpc="gone")

        assert cloud.leftovers() == []

    def test_a_second_one_is_refused_before_it_is_made(self, refused, edge):
        assert edge in refused("aws_internet_gateway.present", "other", vpc="main")

    def test_absent_names_who_has_a_public_address(self, apply, edge, machine):
        server = apply("aws_instance.running", "web", assign_public_ip=True, **machine)

        result = apply("aws_internet_gateway.absent", "edge")

        assert result["changes"] == {} and server["resource"]["id"] in result["comment"]


class TestDhcpOptions:
    def test_a_change_takes_a_replace_and_the_vpc_follows(self, cloud, converge, refused, ec2, vpc):
        converge("aws_dhcp_options.present", "office", vpc="main", dns_servers="10.0.0.2, 10.0.0.3")
        wanted = {"vpc": "main", "dns_servers": ["10.0.0.3", "10.0.0.2"]}

        assert "replace: True" in refused("aws_dhcp_options.present", "office", **wanted)
        converge("aws_dhcp_options.present", "office", replace=True, **wanted)

        assert [vpc_of(ec2, vpc)["DhcpOptionsId"]] == cloud.true_ids("dhcp_options")

    def test_a_replace_never_strips_another_vpc(self, salt, refused, vpc):
        salt("aws_dhcp_options.create", "office", domain_name="a.example")
        salt("aws_dhcp_options.associate", "office", "main")

        assert vpc in refused(
            "aws_dhcp_options.present", "office", domain_name="b.example", replace=True
        )

    def test_one_without_options_is_refused(self, refused):
        assert "domain_name" in refused("aws_dhcp_options.present", "office")


class TestNatGateway:
    def test_its_own_address_comes_and_goes_with_it(self, cloud, converge, subnet, edge):
        cloud.faults.lag = 3
        converge("aws_nat_gateway.present", "out", subnet="web-a")
        assert len(cloud.true_ids("address")) == 1

        converge("aws_nat_gateway.absent", "out")
        assert cloud.true_ids("address") == cloud.true_ids("nat_gateway") == []

    def test_a_given_address_stays(self, cloud, converge, ec2, subnet, edge):
        address = ec2.allocate_address(Domain="vpc")["AllocationId"]

        converge("aws_nat_gateway.present", "out", subnet="web-a", allocation_id=address)
        converge("aws_nat_gateway.absent", "out")

        assert cloud.true_ids("address") == [address]

    def test_the_address_of_a_failed_create_is_reused_or_cleared(
        self, cloud, apply, converge, subnet, edge
    ):
        cloud.refuse("CreateNatGateway", "NatGatewayLimitExceeded", times=2)
        for _ in range(2):
            assert apply("aws_nat_gateway.present", "out", subnet="web-a")["result"] is False
        assert len(cloud.true_ids("address")) == 1

        converge("aws_nat_gateway.absent", "out")

        assert cloud.true_ids("address") == []


class TestRouteTable:
    def test_routes_and_subnets_are_the_whole_set(self, cloud, converge, salt, subnet, edge):
        other = salt("aws_subnet.create", "web-b", "main", "10.0.2.0/24")["id"]
        route = {"destination": "0.0.0.0/0", "internet_gateway": "edge"}
        converge("aws_route_table.present", "t", vpc="main", routes=route, subnets="web-a")

        route["destination"] = "192.0.2.7/24"
        converge("aws_route_table.present", "t", routes=[route], subnets=["web-b"], purge=False)
        both = {"0.0.0.0/0": edge, "192.0.2.0/24": edge}
        assert route_table_of(cloud, "t") == (both, sorted([subnet, other]))

        converge("aws_route_table.present", "t", routes=[], subnets=["web-b"])
        assert route_table_of(cloud, "t") == ({}, [other])

    def test_a_route_is_pointed_elsewhere_in_one_call(self, cloud, converge, apply, edge, machine):
        server = apply("aws_instance.running", "nat", **machine)["resource"]["id"]
        everywhere = {"destination": "0.0.0.0/0"}
        apply(
            "aws_route_table.present",
            "t",
            vpc="main",
            routes=everywhere | {"internet_gateway": edge},
        )

        converge("aws_route_table.present", "t", routes=everywhere | {"instance": "nat"})

        assert route_table_of(cloud, "t")[0] == {"0.0.0.0/0": server}
        assert cloud.count_calls("DeleteRoute") == 0

    @pytest.mark.parametrize("listing", [{}, {"subnets": []}])
    def test_a_subnet_that_names_its_table_is_not_purged(self, cloud, highstate, subnet, listing):
        states = {
            "t": state("aws_route_table.present", vpc="main", **listing),
            "web-a": state("aws_subnet.present", route_table="t"),
        }

        highstate(states).ok()
        highstate(states).unchanged()

        assert route_table_of(cloud, "t")[1] == [subnet]

    def test_a_subnet_moves_between_tables(self, cloud, converge, apply, subnet):
        apply("aws_route_table.present", "old", vpc="main", subnets="web-a")
        apply("aws_route_table.present", "new", vpc="main")

        converge("aws_subnet.present", "web-a", route_table="new")

        assert (route_table_of(cloud, "old")[1], route_table_of(cloud, "new")[1]) == ([], [subnet])

    @pytest.mark.parametrize(
        ("route", "cause"),
        [
            ({"destination": "0.0.0.0/0"}, "exactly one target"),
            ({"destination": "anywhere", "instance": "a"}, "not a CIDR"),
            ({"destination": "0.0.0.0/0", "nat_gateway": "typo"}, "No NAT gateway"),
            ({"destination": "0.0.0.0/0", "internet_gatway": "a"}, "`internet_gateway`?"),
        ],
    )
    def test_a_bad_route_makes_no_table(self, refused, vpc, route, cause):
        assert cause in refused("aws_route_table.present", "t", vpc="main", routes=[route])

    def test_the_main_table_goes_only_with_its_vpc(self, cloud, highstate, refused, salt, vpc):
        (main,) = salt("aws_route_table.list", vpc="main")

        assert "only with that VPC" in refused("aws_route_table.absent", main["id"])
        highstate(
            {main["id"]: state("aws_route_table.absent"), "main": state("aws_vpc.absent")}
        ).ok()
        assert cloud.leftovers() == []


def test_a_cloud_that_drops_the_tags_of_a_create(cloud, converge, ec2):
    def drop_tags(_):
        ec2.delete_tags(Resources=cloud.true_ids("vpc"))

    dropped = cloud.after("CreateVpc", drop_tags)

    converge("aws_vpc.present", "main", cidr_block="10.0.0.0/16")

    assert dropped.fired and cloud.true_ids("vpc") == cloud.true_ids("vpc", "main") != []
