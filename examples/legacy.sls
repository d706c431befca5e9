# A stack in the old boto_* states. Pillar: image (an AMI id), public_key (OpenSSH text).
legacy-role:
  boto_iam_role.present:
    - policies:
        describe:
          Version: '2012-10-17'
          Statement:
            - {Effect: Allow, Action: 'ec2:Describe*', Resource: '*'}

legacy-key:
  boto_ec2.key_present:
    - upload_public: {{ pillar['public_key'] | yaml_encode }}

legacy-vpc:
  boto_vpc.present:
    - cidr_block: 10.30.0.0/16
    - dns_hostnames: True

legacy-gateway:
  boto_vpc.internet_gateway_present:
    - vpc_name: legacy-vpc

legacy-dhcp:
  boto_vpc.dhcp_options_present:
    - vpc_name: legacy-vpc
    - domain_name: example.com
    - domain_name_servers: [AmazonProvidedDNS]

legacy-subnet:
  boto_vpc.subnet_present:
    - vpc_name: legacy-vpc
    - cidr_block: 10.30.1.0/24
    - availability_zone: us-east-1a

legacy-routes:
  boto_vpc.route_table_present:
    - vpc_name: legacy-vpc
    - subnet_names: [legacy-subnet]
    - routes:
      - destination_cidr_block: 0.0.0.0/0
        internet_gateway_name: legacy-gateway

legacy-web:
  boto_secgroup.present:
    - description: Web servers
    - vpc_name: legacy-vpc
    - rules:
      - {ip_protocol: tcp, from_port: 443, to_port: 443, cidr_ip: 0.0.0.0/0}
      - {ip_protocol: tcp, from_port: 8000, to_port: 8010, source_group_name: legacy-web}

legacy-server:
  boto_ec2.instance_present:
    - image_id: {{ pillar['image'] }}
    - instance_type: t3.micro
    - key_name: legacy-key
    - vpc_name: legacy-vpc
    - subnet_name: legacy-subnet
    - security_group_names: [legacy-web]
    - instance_profile_name: legacy-role
    - tags: {role: web}
