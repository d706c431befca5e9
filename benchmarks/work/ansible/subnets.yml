- hosts: localhost
  gather_facts: false
  tasks:
    - amazon.aws.ec2_vpc_net:
        name: main
        cidr_block: 10.0.0.0/16
      register: main

    - amazon.aws.ec2_vpc_subnet:
        vpc_id: "{{ main.vpc.id }}"
        cidr: "10.0.{{ item }}.0/24"
        tags:
          Name: "net-{{ item }}"
      loop: "{{ range(200) | list }}"
