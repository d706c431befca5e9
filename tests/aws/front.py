"""A network made from outside, and what the cloud really holds of balancers and DNS."""

import pytest


class Front:
    """The VPC ``main`` with subnets ``a`` to ``c``, the groups blue and green, and a zone."""

    def __init__(self, cloud, minion):
        self.cloud, self.minion = cloud, minion
        self.ec2, self.elbv2, self.route53 = map(cloud.aws, ("ec2", "elbv2", "route53"))
        self.vpc = self.add_vpc("main")
        self.subnets = {it: self.add_subnet(it, self.vpc, at) for at, it in enumerate("abc")}
        self.blue, self.green = self.add_group("blue"), self.add_group("green")
        self.zone = self.add_zone("shop.test")

    def add_vpc(self, name):
        return self._named(self.ec2.create_vpc(CidrBlock="10.0.0.0/16")["Vpc"]["VpcId"], name)

    def add_subnet(self, name, vpc, index):
        place = {"CidrBlock": f"10.0.{index}.0/24", "AvailabilityZone": f"us-east-1{'abc'[index]}"}
        return self._named(self.ec2.create_subnet(VpcId=vpc, **place)["Subnet"]["SubnetId"], name)

    def _named(self, resource_id, name):
        self.ec2.create_tags(Resources=[resource_id], Tags=[{"Key": "Name", "Value": name}])
        return resource_id

    def add_group(self, name, protocol="HTTP", vpc=None):
        reply = self.elbv2.create_target_group(
            Name=name, Protocol=protocol, Port=80, VpcId=vpc or self.vpc
        )
        return reply["TargetGroups"][0]["TargetGroupArn"]

    def add_zone(self, name):
        reply = self.route53.create_hosted_zone(Name=name, CallerReference=name)
        return reply["HostedZone"]["Id"].rpartition("/")[2]

    def add_certificate(self, domain):
        return self.cloud.aws("acm").request_certificate(DomainName=domain)["CertificateArn"]

    def put_record(self, name, record_type, *values, action="UPSERT", **more):
        record = {"Name": name, "Type": record_type, "TTL": 300, **more}
        record["ResourceRecords"] = [{"Value": each} for each in values]
        batch = {"Changes": [{"Action": action, "ResourceRecordSet": record}]}
        self.route53.change_resource_record_sets(HostedZoneId=self.zone, ChangeBatch=batch)

    def records(self, *types):
        """By default the addresses and aliases, without the TXT records that hold their marks."""
        held = self.route53.list_resource_record_sets(HostedZoneId=self.zone)["ResourceRecordSets"]
        if types:
            return [it for it in held if it["Type"] in types]
        return [it for it in held if it["Type"] in ("A", "AAAA", "CNAME")]

    def values(self, record_type):
        return [it["Value"] for each in self.records(record_type) for it in each["ResourceRecords"]]

    def balancer(self):
        (found,) = self.elbv2.describe_load_balancers()["LoadBalancers"]
        return found

    def listeners(self):
        held = self.elbv2.describe_listeners(LoadBalancerArn=self.balancer()["LoadBalancerArn"])
        return {each["Port"]: each for each in held["Listeners"]}

    def rules(self, port=80):
        held = self.elbv2.describe_rules(ListenerArn=self.listeners()[port]["ListenerArn"])["Rules"]
        return sorted(
            (it for it in held if not it["IsDefault"]), key=lambda it: int(it["Priority"])
        )

    def converge(self, function, name, **arguments):
        """The dry run writes nothing, one run succeeds, and a second writes nothing."""
        writes = len(self.cloud.writes())
        plan = self.minion.apply(function, name, test=True, **arguments)
        assert (plan["result"], len(self.cloud.writes())) == (None, writes), plan["comment"]
        result = self.minion.apply(function, name, **arguments)
        assert result["result"] is True, result["comment"]
        assert result["changes"] == plan["changes"]
        self.unchanged(function, name, **arguments)
        return result

    def unchanged(self, function, name, **arguments):
        writes = len(self.cloud.writes())
        result = self.minion.apply(function, name, **arguments)
        assert (result["result"], result["changes"]) == (True, {}), result["comment"]
        assert len(self.cloud.writes()) == writes
        return result

    def refused(self, function, name, **arguments):
        """Both the dry run and the run fail, before any write."""
        writes = len(self.cloud.writes())
        for test in (True, False):
            result = self.minion.apply(function, name, test=test, **arguments)
            assert (result["result"], result["changes"]) == (False, {}), result["comment"]
        assert len(self.cloud.writes()) == writes
        return result["comment"]


@pytest.fixture
def front(cloud, minion):
    return Front(cloud, minion)
