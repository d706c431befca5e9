"""The route tables of ``boto_vpc``."""

from tests.legacy.support import OUT, table_of


def test_omitted_routes_mean_none_and_omitted_subnets_are_left_alone(
    cloud, subnet, gateway, converge
):
    routes = [
        OUT | {"gateway_id": gateway},
        {"destination_cidr_block": "10.0.0.0/16", "gateway_id": "local"},
    ]
    converge("boto_vpc.route_table_present", "t", vpc_name="main", routes=routes)
    converge("boto_vpc.subnet_present", "web-a", cidr_block="10.0.1.0/24", route_table_name="t")
    converge("boto_vpc.route_table_present", "t", vpc_name="main")
    table = table_of(cloud, "t")
    assert (len(table["Routes"]), table["Associations"][0]["SubnetId"]) == (1, subnet)
    converge("boto_vpc.route_table_present", "t", vpc_name="main", subnet_names=[])
    assert table_of(cloud, "t")["Associations"] == []


def test_a_namesake_table_in_another_vpc_is_not_purged(salt, vpc, refused):
    salt("aws_route_table.create", "t", "main")
    salt("aws_vpc.create", "other", "10.1.0.0/16")
    assert "not in other" in refused("boto_vpc.route_table_present", "t", vpc_name="other")
