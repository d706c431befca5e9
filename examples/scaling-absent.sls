# Takes scaling.sls down again, with no pause between states.
shop-servers:
  aws_asg.absent: []

shop-targets:
  aws_target_group.absent: []

shop-balancer:
  aws_elb.absent: []

shop-template:
  aws_launch_template.absent: []

shop-web:
  aws_security_group.absent:
    - vpc: shop-vpc

shop-routes:
  aws_route_table.absent: []

shop-a:
  aws_subnet.absent: []

shop-b:
  aws_subnet.absent: []

shop-gateway:
  aws_internet_gateway.absent: []

shop-vpc:
  aws_vpc.absent: []
