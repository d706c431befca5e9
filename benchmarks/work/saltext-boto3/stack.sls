demo-key:
  boto3_ec2.key_present:
    - upload_public: {{ pillar['public_key'] | yaml_encode }}

demo-role:
  boto3_iam_role.present:
    - policy_document:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal: {Service: ec2.amazonaws.com}
            Action: sts:AssumeRole

demo-vpc:
  boto3_vpc.present:
    - cidr_block: 10.20.0.0/16
    - dns_hostnames: True
    - tags: {team: platform}

demo-gateway:
  boto3_vpc.internet_gateway_present:
    - vpc_name: demo-vpc
    - require: [demo-vpc]

demo-subnet:
  boto3_vpc.subnet_present:
    - vpc_name: demo-vpc
    - cidr_block: 10.20.1.0/24
    - availability_zone: us-east-1a
    - require: [demo-vpc]

demo-web:
  boto3_secgroup.present:
    - vpc_name: demo-vpc
    - description: Web servers
    - rules:
      - {ip_protocol: tcp, from_port: 443, to_port: 443, cidr_ip: 0.0.0.0/0}
      - {ip_protocol: tcp, from_port: 8000, to_port: 8010, source_group_name: demo-web}
    - require: [demo-vpc]

demo-server:
  boto3_ec2.instance_present:
    - image_id: {{ pillar['image'] }}
    - instance_type: t3.micro
    - key_name: demo-key
    - vpc_name: demo-vpc
    - subnet_name: demo-subnet
    - security_group_names: [demo-web]
    - instance_profile_name: demo-role
    - tags: {Name: demo-server, role: web}
    - require: [demo-key, demo-role, demo-subnet, demo-web]
