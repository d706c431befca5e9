# One region's share. Pillar: aws (credentials and region), image (an AMI id of that region).
web-vpc:
  aws_vpc.present:
    - cidr_block: 10.40.0.0/16

web-gateway:
  aws_internet_gateway.present:
    - vpc: web-vpc

web-subnet:
  aws_subnet.present:
    - vpc: web-vpc
    - cidr_block: 10.40.1.0/24
    - map_public_ip: True

web-routes:
  aws_route_table.present:
    - vpc: web-vpc
    - routes:
      - {destination: 0.0.0.0/0, internet_gateway: web-gateway}
    - subnets: [web-subnet]

web-group:
  aws_security_group.present:
    - vpc: web-vpc
    - ingress:
      - {protocol: tcp, ports: 443, cidr: 0.0.0.0/0}

web:
  aws_instance.running:
    - image: {{ pillar["image"] }}
    - instance_type: t3.micro
    - subnet: web-subnet
    - security_groups: [web-group]
    - exact_count: 2
    - count_tags: {pool: orchestrated-web}
