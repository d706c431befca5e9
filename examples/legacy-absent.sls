# Removes what legacy.sls makes. Each state waits for the one before it to take effect.
legacy-server:
  boto_ec2.instance_absent: []

legacy-subnet:
  boto_vpc.subnet_absent: []

legacy-web:
  boto_secgroup.absent:
    - vpc_name: legacy-vpc

legacy-routes:
  boto_vpc.route_table_absent: []

legacy-gateway:
  boto_vpc.internet_gateway_absent:
    - detach: True

legacy-vpc:
  boto_vpc.absent: []

legacy-dhcp:
  boto_vpc.dhcp_options_absent: []

legacy-key:
  boto_ec2.key_absent: []

legacy-role:
  boto_iam_role.absent: []
