- hosts: localhost
  gather_facts: false
  tasks:
    - amazon.aws.ec2_vpc_net:
        name: main
        cidr_block: 10.0.0.0/16
