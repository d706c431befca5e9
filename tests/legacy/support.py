"""Arguments and look-ups that the tests of several old modules share."""

import hashlib

from tests.legacy import services
from tests.support.stack import named

ROLE = "arn:aws:iam::123456789012:role/job"
JOB = {"FunctionName": "job", "Runtime": "python3.13", "Role": ROLE, "Handler": "job.handler"}
DATABASE = {
    "engine": "mysql",
    "allocated_storage": 20,
    "db_instance_class": "db.t4g.micro",
    "master_username": "admin",
    "master_user_password": services.PASSWORD,
}
PUBLIC = {"Statement": [{"Effect": "Allow", "Principal": "*", "Action": "s3:*", "Resource": "*"}]}
HTTP = {"elb_port": 80, "instance_port": 8080, "elb_protocol": "http"}
HTTPS = HTTP | {"elb_port": 443, "elb_protocol": "HTTPS", "instance_protocol": "HTTP"}
HTTPS["certificate"] = "arn:aws:acm:us-east-1:123456789012:certificate/web"
ELB = {"subnet_names": ["web-a"], "security_groups": "web,default", "scheme": "internal"}
PRESENT, ABSENT = "boto_ec2.instance_present", "boto_ec2.instance_absent"
OUT = {"destination_cidr_block": "0.0.0.0/0"}


def balancer_of(cloud):
    return cloud.aws("elb").describe_load_balancers()["LoadBalancerDescriptions"][0]


def md5(text):
    return hashlib.md5(text.encode()).hexdigest()


def volume_of(cloud, name):
    volume_id = named(cloud, "volume", name)
    return cloud.aws("ec2").describe_volumes(VolumeIds=[volume_id])["Volumes"][0]


def table_of(cloud, name):
    table_id = named(cloud, "route_table", name)
    return cloud.aws("ec2").describe_route_tables(RouteTableIds=[table_id])["RouteTables"][0]
