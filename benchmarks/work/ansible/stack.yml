- hosts: localhost
  gather_facts: false
  tasks:
    - amazon.aws.ec2_key:
        name: demo-key
        key_material: "{{ public_key }}"

    - amazon.aws.iam_role:
        name: demo-role
        create_instance_profile: false
        assume_role_policy_document:
          Version: "2012-10-17"
          Statement:
            - Effect: Allow
              Principal: {Service: ec2.amazonaws.com}
              Action: sts:AssumeRole

    - amazon.aws.iam_instance_profile:
        name: demo-role
        role: demo-role

    - amazon.aws.ec2_vpc_net:
        name: demo-vpc
        cidr_block: 10.20.0.0/16
        dns_support: true
        dns_hostnames: true
        tags: {team: platform}
      register: network

    - amazon.aws.ec2_vpc_igw:
        vpc_id: "{{ network.vpc.id }}"
        tags: {Name: demo-gateway}

    - amazon.aws.ec2_vpc_subnet:
        vpc_id: "{{ network.vpc.id }}"
        cidr: 10.20.1.0/24
        az: us-east-1a
        tags: {Name: demo-subnet}
      register: subnet

    - amazon.aws.ec2_security_group:
        name: demo-web
        description: Web servers
        vpc_id: "{{ network.vpc.id }}"
        rules:
          - {proto: tcp, ports: [443], cidr_ip: 0.0.0.0/0}
          - {proto: tcp, ports: ["8000-8010"], group_name: demo-web}
      register: web

    - amazon.aws.ec2_instance:
        name: demo-server
        # "started" would also wait for the status checks, which no other tool does.
        state: running
        image_id: "{{ image }}"
        instance_type: t3.micro
        key_name: demo-key
        vpc_subnet_id: "{{ subnet.subnet.id }}"
        security_groups: ["{{ web.group_id }}"]
        iam_instance_profile: demo-role
        tags: {role: web}
