# A public and a private subnet, with a counted pool of workers behind a NAT gateway.
# Pillar: image (an AMI id).
net-vpc:
  aws_vpc.present:
    - cidr_block: 10.30.0.0/16
    - tags: {team: platform, cost-centre: '0042'}

net-dhcp:
  aws_dhcp_options.present:
    - vpc: net-vpc
    - domain_name: corp.example
    - dns_servers: [10.30.0.2, AmazonProvidedDNS]

net-gateway:
  aws_internet_gateway.present:
    - vpc: net-vpc

net-public:
  aws_subnet.present:
    - vpc: net-vpc
    - cidr_block: 10.30.0.0/24
    - map_public_ip: True

net-public-routes:
  aws_route_table.present:
    - vpc: net-vpc
    - routes:
      - {destination: 0.0.0.0/0, internet_gateway: net-gateway}
    - subnets: [net-public]

net-nat:
  aws_nat_gateway.present:
    - subnet: net-public

net-private-routes:
  aws_route_table.present:
    - vpc: net-vpc
    - routes:
      - {destination: 0.0.0.0/0, nat_gateway: net-nat}

net-private:
  aws_subnet.present:
    - vpc: net-vpc
    - cidr_block: 10.30.1.0/24
    - route_table: net-private-routes

net-workers-group:
  aws_security_group.present:
    - vpc: net-vpc
    - ingress:
      - {protocol: tcp, ports: 22, cidr: 10.30.0.0/24}
    - egress:
      - {protocol: tcp, ports: [80, 443], cidr: 0.0.0.0/0}

net-worker-role:
  aws_iam_role.present:
    - managed_policies: [AmazonSSMManagedInstanceCore]
    - policies:
        read-jobs:
          Version: '2012-10-17'
          Statement:
            - Effect: Allow
              Action: ['s3:GetObject', 's3:ListBucket']
              Resource: 'arn:aws:s3:::jobs/*'

net-workers:
  aws_instance.running:
    - image: {{ pillar['image'] }}
    - instance_type: t3.small
    - subnet: net-private
    - security_groups: [net-workers-group]
    - instance_profile: net-worker-role
    - metadata_options: {http_tokens: required}
    - volumes:
      - {device_name: /dev/sdf, size: 20, type: gp3}
    - exact_count: 2
    - count_tags: {pool: net-workers}
