"""The network kinds never cut or delete the wrong thing."""

import pytest
from salt.exceptions import CommandExecutionError

from tests.support.minion import state
from tests.support.stack import named, route_table_of

TABLE, NAT, DHCP = "aws_route_table.present", "aws_nat_gateway.present", "aws_dhcp_options.present"
OUT = {"destination": "0.0.0.0/0"}


@pytest.fixture
def gateway(salt, vpc):
    return salt("aws_internet_gateway.create", "edge", vpc="main")["id"]


def writes_of(cloud, action):
    before = len(cloud.writes())
    action()
    return cloud.writes()[before:]


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize(
    ("function", "key"), [(TABLE, "subnets"), ("boto_vpc.route_table_present", "subnet_names")]
)
def test_a_subnet_changes_tables_in_one_call(cloud, salt, highstate, subnet, order, function, key):
    for name in ("old", "new"):
        salt("aws_route_table.create", name, "main")
    salt("aws_route_table.associate", "old", "web-a")
    lists = [("old", []), ("new", ["web-a"])][::order]
    sls = {name: state(function, **{key: subnets}) for name, subnets in lists}

    assert highstate(sls, test=True).ok().changes.keys() == {"new"}
    assert writes_of(cloud, lambda: highstate(sls).ok()) == ["ReplaceRouteTableAssociation"]
    assert route_table_of(cloud, "new")[1] == [subnet]


def test_a_namesake_subnet_of_another_vpc_does_not_stop_a_purge(
    cloud, salt, apply, highstate, subnet
):
    salt("aws_vpc.create", "green", "10.1.0.0/16")
    salt("aws_subnet.create", "web-a", "green", "10.1.1.0/24")
    apply(TABLE, "blue", vpc="main", subnets="web-a")

    highstate(
        {"blue": state(TABLE, subnets=[]), "green": state(TABLE, vpc="green", subnets="web-a")}
    ).ok()

    assert route_table_of(cloud, "blue")[1] == []


@pytest.mark.parametrize(
    ("function", "arguments"),
    [
        (TABLE, {"vpc": "main", "subnets": "web-a"}),
        (DHCP, {"vpc": "main", "domain_name": "corp.example"}),
        ("aws_subnet.present", {"vpc": "main", "cidr_block": "10.0.2.0/24"}),
    ],
)
def test_two_states_cannot_claim_one_place(cloud, highstate, subnet, function, arguments):
    sls = {name: state(function, **arguments) for name in ("one", "two")}

    assert "The state one " in highstate(sls, test=True).failures["two"]
    assert highstate(sls).failures.keys() == {"two"}
    assert writes_of(cloud, lambda: highstate(sls)) == []


def test_new_routes_come_before_old_ones_go(cloud, apply, gateway):
    halves = [{"destination": f"{n}.0.0.0/1", "internet_gateway": "edge"} for n in (0, 128)]
    apply(TABLE, "t", vpc="main", routes=OUT | {"internet_gateway": "edge"})

    writes = writes_of(cloud, lambda: apply(TABLE, "t", routes=halves))

    assert writes == ["CreateRoute", "CreateRoute", "DeleteRoute"]


def test_routes_that_are_not_the_users_stay(cloud, salt, unchanged, vpc):
    table = salt("aws_route_table.create", "t", "main")["id"]
    theirs = [
        {"GatewayId": "VpcLattice", "Origin": "CreateRoute"},
        {"NetworkInterfaceId": "eni-1", "Origin": "Advertisement"},
        {"NetworkInterfaceId": "eni-1", "Origin": "CreateRouteTable"},
        {"GatewayId": "vgw-1", "Origin": "EnableVgwRoutePropagation"},
        {"GatewayId": "vgw-1", "Origin": "SomethingNew"},
        {"OdbNetworkArn": "arn:aws:odb:::x", "Origin": "CreateRoute"},
    ]
    for number, route in enumerate(theirs):
        cloud.add_route(table, DestinationCidrBlock=f"192.0.{number}.0/24", **route)

    assert len(unchanged(TABLE, "t", routes=[])["resource"]["other_routes"]) == len(theirs)


def test_an_empty_value_never_widens_a_cut(apply, refused, subnet, gateway):
    apply(TABLE, "t", vpc="main", routes=OUT | {"internet_gateway": "edge"}, subnets="web-a")
    apply(NAT, "out", subnet="web-a", connectivity="private")
    apply(DHCP, "office", vpc="main", domain_name="corp.example")

    for function, name, empty, more in [
        (TABLE, "t", "vpc", {"routes": []}),
        (TABLE, "t", "vpc", {"subnets": []}),
        ("aws_nat_gateway.absent", "out", "subnet", {}),
        ("aws_internet_gateway.absent", "edge", "vpc", {}),
        ("aws_dhcp_options.absent", "office", "vpc", {}),
        ("boto_vpc.route_table_present", "t", "routes", {}),
        ("boto_vpc.dhcp_options_absent", "office", "dhcp_options_id", {}),
    ]:
        assert f"`{empty}` is empty" in refused(function, name, **{empty: None}, **more)


def test_a_namesake_elsewhere_is_left(salt, apply, unchanged, ec2, subnet):
    salt("aws_vpc.create", "data", "10.1.0.0/16")
    salt("aws_subnet.create", "web-b", "main", "10.0.2.0/24")
    apply(NAT, "it", subnet="web-a", connectivity="private")
    apply(DHCP, "it", vpc="main", domain_name="corp.example")
    apply("aws_peering_connection.present", "it", vpc="main", peer_vpc="data")
    tags = [{"ResourceType": "internet-gateway", "Tags": [{"Key": "Name", "Value": "it"}]}]
    ec2.create_internet_gateway(TagSpecifications=tags)

    for kind, place in [
        ("nat_gateway", {"subnet": "web-b"}),
        ("dhcp_options", {"vpc": "data"}),
        ("peering_connection", {"vpc": "green", "peer_vpc": "data"}),
        ("peering_connection", {"vpc": "main", "peer_vpc": "green"}),
        ("internet_gateway", {"vpc": "main"}),
    ]:
        assert "left alone" in unchanged(f"aws_{kind}.absent", "it", **place)["warnings"][0]


def test_an_option_set_that_another_vpc_uses_stays(salt, apply, refused, vpc):
    other = salt("aws_vpc.create", "data", "10.1.0.0/16")["id"]
    apply(DHCP, "office", vpc=["main", "data"], domain_name="corp.example")

    assert other in refused("aws_dhcp_options.absent", "office", vpc="main")


def test_a_vpc_goes_straight_to_its_new_option_set(cloud, apply, vpc):
    apply(DHCP, "office", vpc="main", domain_name="a.example")
    cloud.faults.lag = 3

    result = apply(DHCP, "office", vpc="main", domain_name="b.example", replace=True)

    sent = {it.params["DhcpOptionsId"] for it in cloud.calls if it.name == "AssociateDhcpOptions"}
    assert result["result"] and "default" not in sent
    assert cloud.true_ids("dhcp_options") == [result["resource"]["id"]]


def test_an_edited_nat_name_fails_at_once_and_loses_nothing(
    apply, refused, unchanged, converge, ec2, subnet, gateway
):
    nat = apply(NAT, "out", subnet="web-a")["resource"]
    ec2.create_tags(Resources=[nat["id"]], Tags=[{"Key": "Name", "Value": "edited"}])

    assert f"edited ({nat['id']})" in refused(NAT, "out", subnet="web-a")
    assert nat["id"] in refused(NAT, "b", subnet="web-a", allocation_id=nat["allocation_id"])
    unchanged("aws_nat_gateway.absent", "out")
    converge("aws_nat_gateway.absent", "edited")
    assert ec2.describe_addresses()["Addresses"] == []


@pytest.mark.parametrize("killed", [False, True])
def test_routes_move_to_a_new_nat_before_the_old_goes(cloud, minion, salt, subnet, gateway, killed):
    salt("aws_subnet.create", "web-b", "main", "10.0.2.0/24")
    table = {"t": state(TABLE, vpc="main", routes=OUT | {"nat_gateway": "out"})}
    minion.highstate(
        {"out": state(NAT, subnet="web-a"), **table},
    ).ok()
    sls = {"out": state(NAT, subnet="web-b", replace=True), **table}

    assert not killed or minion.killed(cloud, "CreateNatGateway", lambda: minion.highstate(sls))
    minion.highstate(sls).ok()

    writes = cloud.writes()
    assert writes[-3:] == ["ReplaceRoute", "DeleteNatGateway", "ReleaseAddress"]
    assert route_table_of(cloud, "t")[0] == {"0.0.0.0/0": named(cloud, "nat_gateway", "out")}
    assert len(cloud.true_ids("address")) == 1


def test_a_nat_that_keeps_its_address_goes_first(cloud, salt, apply, converge, subnet, gateway):
    salt("aws_subnet.create", "web-b", "main", "10.0.2.0/24")
    salt("aws_elastic_ip.create", "fixed")
    apply(NAT, "out", subnet="web-a", allocation_id="fixed")

    converge(NAT, "out", subnet="web-b", allocation_id="fixed", replace=True)

    assert cloud.writes()[-3:] == ["DeleteNatGateway", "CreateNatGateway", "CreateTags"]


def test_a_nat_delete_may_take_25_minutes(cloud, apply, clock, subnet):
    apply(NAT, "out", subnet="web-a", connectivity="private")
    clock.sleep(3600)
    cloud.faults.lag, cloud.faults.flicker, start = 1500, 0, clock.time()

    result = apply("aws_nat_gateway.absent", "out")

    assert result["result"] is True, result["comment"]
    assert clock.time() - start >= 1500


def test_a_nats_own_address_is_no_orphan_of_its_stack(salt, apply, subnet, gateway):
    assert apply(NAT, "out", subnet="web-a", stack="blue")["result"]

    assert salt("aws_elastic_ip.owned", "blue") == []


def test_a_plan_knows_that_a_renamed_subnet_keeps_its_block(apply, converge, subnet):
    wanted = {"vpc": "main", "cidr_block": "10.0.1.0/24"}

    plan = apply("aws_subnet.present", "app-a", test=True, **wanted)

    assert plan["result"] is False and subnet in plan["comment"]
    renamed = converge("aws_subnet.present", "app-a", renamed_from="web-a", **wanted)
    assert renamed["resource"]["id"] == subnet


def test_a_subnet_stays_if_its_successor_cannot_be_made(cloud, apply, subnet):
    wanted = {"vpc": "main", "cidr_block": "10.0.2.0/24", "zone": "us-east-1q", "replace": True}

    assert apply("aws_subnet.present", "web-a", **wanted)["result"] is False
    assert cloud.true_ids("subnet") == [subnet]


class TestTheAddressOfANat:
    @pytest.fixture
    def address(self, cloud, apply, subnet, gateway):
        apply(NAT, "out", subnet="web-a")
        (made,) = cloud.true_ids("address")
        return made

    def test_the_plan_lists_it(self, apply, address):
        removed = apply("aws_nat_gateway.absent", "out", test=True)["removed"]

        assert [each["kind"] for each in removed] == ["aws_nat_gateway", "aws_elastic_ip"]
        assert removed[1]["id"] == address

    def test_protected_it_keeps_its_gateway(self, cloud, salt, apply, refused, address):
        salt("aws_subnet.create", "web-b", "main", "10.0.2.0/24")
        apply("aws_elastic_ip.present", address, protect=True)

        assert "is protected" in refused("aws_nat_gateway.absent", "out")
        assert "is protected" in refused(NAT, "out", subnet="web-b", replace=True)
        with pytest.raises(CommandExecutionError, match="is protected"):
            salt("aws_nat_gateway.delete", "out")
        assert cloud.true_ids("address") == [address]

    def test_a_copy_of_its_tags_is_not_released(self, cloud, ec2, apply, unchanged, address):
        (tags,) = (it["Tags"] for it in ec2.describe_addresses()["Addresses"])
        copied = [{"ResourceType": "elastic-ip", "Tags": tags}]
        theirs = ec2.allocate_address(Domain="vpc", TagSpecifications=copied)["AllocationId"]

        unchanged(NAT, "out", subnet="web-a")
        assert apply("aws_nat_gateway.absent", "out")["result"] is True
        assert cloud.true_ids("address") == [theirs]


def test_a_destroy_takes_no_option_set_from_a_vpc_that_it_does_not_name(cloud, ec2, infra, vpc):
    sls = {"office": state("aws_dhcp_options.present", domain_name="corp.example")}
    infra.ok("apply", sls)
    (options,) = cloud.true_ids("dhcp_options", "office")
    ec2.associate_dhcp_options(DhcpOptionsId=options, VpcId=vpc)

    assert "VPC main" in str(infra("destroy", sls, confirm=True))

    assert ec2.describe_vpcs(VpcIds=[vpc])["Vpcs"][0]["DhcpOptionsId"] == options


def test_a_route_whose_target_is_gone_fails_until_it_gets_another(
    cloud, ec2, salt, apply, converge, refused, clock, vpc, gateway
):
    egress = salt("aws_egress_only_gateway.create", "egress", "main")["id"]
    route = {"destination": "::/0", "egress_only_gateway": egress}
    converge("aws_route_table.present", "t", vpc="main", routes=[route])
    ec2.delete_egress_only_internet_gateway(EgressOnlyInternetGatewayId=egress)
    clock.sleep(600)

    assert "is a blackhole" in refused("aws_route_table.present", "t", routes=[route])

    mended = {"destination": "::/0", "internet_gateway": cloud.true_ids("internet_gateway")[0]}
    converge("aws_route_table.present", "t", routes=[mended])
