main:
  boto3_vpc.present:
    - cidr_block: 10.0.0.0/16
