# Web servers in an Auto Scaling group, behind a balancer. Pillar: image (an AMI id).
# Run it again with another image, and the machines are replaced two at a time.
shop-vpc:
  aws_vpc.present:
    - cidr_block: 10.30.0.0/16

shop-gateway:
  aws_internet_gateway.present:
    - vpc: shop-vpc

shop-a:
  aws_subnet.present:
    - vpc: shop-vpc
    - cidr_block: 10.30.1.0/24
    - zone: us-east-1a

shop-b:
  aws_subnet.present:
    - vpc: shop-vpc
    - cidr_block: 10.30.2.0/24
    - zone: us-east-1b

shop-routes:
  aws_route_table.present:
    - vpc: shop-vpc
    - routes:
      - {destination: 0.0.0.0/0, internet_gateway: shop-gateway}
    - subnets: [shop-a, shop-b]

shop-web:
  aws_security_group.present:
    - vpc: shop-vpc
    - description: The balancer and its web servers
    - ingress:
      - {protocol: tcp, ports: 80, cidr: 0.0.0.0/0}
      - {protocol: tcp, ports: 8080, group: shop-web}

shop-template:
  aws_launch_template.present:
    - image: {{ pillar['image'] }}
    - instance_type: t3.micro
    - vpc: shop-vpc
    - security_groups: [shop-web]

shop-balancer:
  aws_elb.present:
    - subnets: [shop-a, shop-b]
    - security_groups: [shop-web]
    - listeners:
      - {port: 80, instance_port: 8080}
    - health_check: {target: "HTTP:8080/health", interval: 10, healthy_threshold: 2}
    - attributes: {cross_zone: True, connection_draining: True, draining_timeout: 60}

shop-targets:
  aws_target_group.present:
    - vpc: shop-vpc
    - port: 8080
    - health_check: {path: /health}
    - deregistration_delay: 60

shop-servers:
  aws_asg.present:
    - launch_template: shop-template
    - min_size: 6
    - max_size: 6
    - subnets: [shop-a, shop-b]
    - load_balancers: [shop-balancer]
    - target_groups: [shop-targets]
    - health_check_type: ELB
    - health_check_grace_period: 120
    - tags: {Name: shop-server}
    - replace_outdated: True
    - replace_batch_size: 2
