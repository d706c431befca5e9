# Takes network.sls down again.
net-workers:
  aws_instance.absent:
    - count_tags: {pool: net-workers}

net-worker-role:
  aws_iam_role.absent: []

net-workers-group:
  aws_security_group.absent: []

net-private:
  aws_subnet.absent: []

net-private-routes:
  aws_route_table.absent: []

net-nat:
  aws_nat_gateway.absent: []

net-public-routes:
  aws_route_table.absent: []

net-public:
  aws_subnet.absent: []

net-gateway:
  aws_internet_gateway.absent: []

net-dhcp:
  aws_dhcp_options.absent: []

net-vpc:
  aws_vpc.absent: []
