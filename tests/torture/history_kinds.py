"""
The kinds in a user's history: the state that declares each, and what people do to it by hand.

All of it goes straight to the sandbox, and none of it through salt-ext.
"""

import json
import re
from urllib.parse import parse_qsl, urlencode

ZONE = "example.test"
_TRUST = {
    "Version": "2012-10-17",
    "Statement": [
        {
            "Effect": "Allow",
            "Action": "sts:AssumeRole",
            "Principal": {"Service": "ec2.amazonaws.com"},
        }
    ],
}
_ADDRESS = "192.0.2.1"
_LEDGER = "/salt-ext/resources"
_PREFIX = "salt-ext:"


def as_first_released(marks):
    """Return the marks that the first release would have written: no record, and plain spaces."""
    kept = {key: value for key, value in marks.items() if not key.startswith("record")}
    return kept | ({"sls": kept["sls"].replace("=20", " ")} if "sls" in kept else {})


def _marks_in(tags):
    return {key.removeprefix(_PREFIX): it for key, it in tags.items() if key.startswith(_PREFIX)}


def _pairs(tags):
    return [{"Key": key, "Value": value} for key, value in tags.items()]


def _mapping(pairs):
    return {each["Key"]: each["Value"] for each in pairs}


class Kind:
    """
    A subclass has ``module``, ``arguments`` and these methods.

    ``ids(name)`` gives what the sandbox holds, ``marks`` and ``set_marks`` read and replace the
    marks of an id, and ``remake(id, name)`` deletes it and makes a namesake. Where two resources
    can have one name, ``copy(id, name)`` makes a second one with the tags of the first.
    """

    copy = None
    suffix = ""
    """What follows the name in a state."""

    def __init__(self, cloud):
        self.cloud = cloud

    def is_taken_back(self, resource_id):
        """Return whether a state has made its own again what was remade by hand."""
        return False


class _Tagged(Kind):
    def marks(self, resource_id):
        return _marks_in(self.tags(resource_id))

    def set_marks(self, resource_id, marks):
        if gone := self.marks(resource_id).keys() - marks.keys():
            self.untag(resource_id, [_PREFIX + key for key in gone])
        if marks:
            self.tag(resource_id, {_PREFIX + key: value for key, value in marks.items()})


class _Ec2(_Tagged):
    def ids(self, name):
        return self.cloud.true_ids(self.resource_type, name)

    def tags(self, resource_id):
        filters = [{"Name": "resource-id", "Values": [resource_id]}]
        return _mapping(self.cloud.aws("ec2").describe_tags(Filters=filters)["Tags"])

    def tag(self, resource_id, tags):
        self.cloud.aws("ec2").create_tags(Resources=[resource_id], Tags=_pairs(tags))

    def untag(self, resource_id, keys):
        self.cloud.aws("ec2").delete_tags(Resources=[resource_id], Tags=[{"Key": k} for k in keys])

    def copy(self, resource_id, name):
        tags = _pairs(self.tags(resource_id))
        self.create(TagSpecifications=[{"ResourceType": self.resource_type, "Tags": tags}])

    def remake(self, resource_id, name):
        self.copy(resource_id, name)
        self.delete(resource_id)


class Volume(_Ec2):
    module, resource_type = "aws_volume", "volume"
    arguments = (("zone", "us-east-1a"), ("size", 10))

    def create(self, **tags):
        self.cloud.aws("ec2").create_volume(AvailabilityZone="us-east-1a", Size=10, **tags)

    def delete(self, resource_id):
        self.cloud.aws("ec2").delete_volume(VolumeId=resource_id)


class Vpc(_Ec2):
    module, resource_type = "aws_vpc", "vpc"
    arguments = (("cidr_block", "10.0.0.0/16"),)

    def create(self, **tags):
        self.cloud.aws("ec2").create_vpc(CidrBlock="10.0.0.0/16", **tags)

    def delete(self, resource_id):
        self.cloud.aws("ec2").delete_vpc(VpcId=resource_id)


class Role(_Tagged):
    module, arguments = "aws_iam_role", (("trust_policy", _TRUST), ("instance_profile", False))

    def ids(self, name):
        return self.cloud.true_ids("role", name)

    def tags(self, name):
        return _mapping(self.cloud.aws("iam").list_role_tags(RoleName=name)["Tags"])

    def tag(self, name, tags):
        self.cloud.aws("iam").tag_role(RoleName=name, Tags=_pairs(tags))

    def untag(self, name, keys):
        self.cloud.aws("iam").untag_role(RoleName=name, TagKeys=keys)

    def remake(self, resource_id, name):
        iam, tags = self.cloud.aws("iam"), _pairs(self.tags(name))
        iam.delete_role(RoleName=name)
        iam.create_role(RoleName=name, AssumeRolePolicyDocument=json.dumps(_TRUST), Tags=tags)


class LogGroup(_Tagged):
    module, arguments = "aws_log_group", ()

    def ids(self, name):
        return self.cloud.true_ids("log_group", name)

    def tags(self, name):
        return self.cloud.aws("logs").list_tags_log_group(logGroupName=name).get("tags", {})

    def tag(self, name, tags):
        self.cloud.aws("logs").tag_log_group(logGroupName=name, tags=tags)

    def untag(self, name, keys):
        self.cloud.aws("logs").untag_log_group(logGroupName=name, tags=keys)

    def remake(self, resource_id, name):
        # moto would hand the tags on to the next group of this name.
        self.set_marks(name, {})
        self.cloud.aws("logs").delete_log_group(logGroupName=name)
        self.cloud.aws("logs").create_log_group(logGroupName=name)


class DnsRecord(Kind):
    """Its marks are a TXT record beside it, which whoever remakes the record leaves there."""

    module, suffix = "aws_dns_record", f".{ZONE}"
    arguments = (("zone", ZONE), ("type", "A"), ("values", [_ADDRESS]))

    def __init__(self, cloud):
        super().__init__(cloud)
        made = cloud.aws("route53").create_hosted_zone(Name=ZONE, CallerReference="by hand")
        self._zone = made["HostedZone"]["Id"]

    def ids(self, name):
        return [each for each in self.cloud.true_ids("record") if each == f"{name}.{ZONE} A"]

    def marks(self, resource_id):
        beside = self._read(f"_salt-ext-a.{resource_id.split()[0]}") or {"ResourceRecords": []}
        texts = ("".join(re.findall('"(.*?)"', it["Value"])) for it in beside["ResourceRecords"])
        return dict(text.split("=", 1) for text in texts)

    def set_marks(self, resource_id, marks):
        values = [{"Value": f'"{key}={value}"'} for key, value in marks.items()]
        beside = self._read(f"_salt-ext-a.{resource_id.split()[0]}")
        self._change("UPSERT", beside | {"ResourceRecords": values})

    def remake(self, resource_id, name):
        record = self._read(f"{name}.{ZONE}")
        self._change("DELETE", record)
        self._change("CREATE", record | {"ResourceRecords": [{"Value": "198.51.100.7"}]})

    def is_taken_back(self, resource_id):
        """Route 53 cannot tell a remake from an edit, and its state corrects an edit."""
        return self._read(resource_id.split()[0])["ResourceRecords"] == [{"Value": _ADDRESS}]

    def _read(self, name):
        reply = self.cloud.aws("route53").list_resource_record_sets(HostedZoneId=self._zone)
        return next((it for it in reply["ResourceRecordSets"] if it["Name"] == f"{name}."), None)

    def _change(self, action, record):
        self.cloud.aws("route53").change_resource_record_sets(
            HostedZoneId=self._zone,
            ChangeBatch={"Changes": [{"Action": action, "ResourceRecordSet": record}]},
        )


class EventRule(Kind):
    """An `aws_resource`. Its marks are in its tags, and in a parameter that outlives it."""

    module, type_name = "aws_resource", "AWS::Events::Rule"
    arguments = (("type", type_name), ("properties", {"ScheduleExpression": "rate(1 day)"}))

    def ids(self, name):
        held = self.cloud.true_properties(self.type_name)
        return [key for key, properties in held.items() if properties["Name"] == name]

    def marks(self, resource_id):
        entries = self._ledger(resource_id).values()
        return next((each["marks"] for each in entries if "marks" in each), {})

    def set_marks(self, resource_id, marks):
        """Leave in the ledger only what the first release kept there."""
        tags = _pairs({_PREFIX + key: value for key, value in marks.items()})
        patch = json.dumps([{"op": "add", "path": "/Tags", "value": tags}])
        self._request("update_resource", Identifier=resource_id, PatchDocument=patch)
        ssm = self.cloud.aws("ssm")
        for path, entry in self._ledger(resource_id).items():
            ssm.delete_parameter(Name=path)
            if "marks" in entry:
                value = json.dumps({"id": entry["id"], "marks": marks})
                ssm.put_parameter(Name=path, Value=value, Type="String")

    def remake(self, resource_id, name):
        self._request("delete_resource", Identifier=resource_id)
        properties = {"Name": name, "ScheduleExpression": "rate(1 day)"}
        self._request("create_resource", DesiredState=json.dumps(properties))

    def _ledger(self, resource_id):
        pages = self.cloud.aws("ssm").get_paginator("get_parameters_by_path")
        found = pages.paginate(Path=_LEDGER, Recursive=True).search("Parameters")
        values = {each["Name"]: json.loads(each["Value"]) for each in found}
        own = f"{self.type_name}|{resource_id}"
        return {path: value for path, value in values.items() if value.get("id") == own}

    def _request(self, function, **arguments):
        getattr(self.cloud.aws("cloudcontrol"), function)(TypeName=self.type_name, **arguments)
        self.cloud.world.clock.sleep(10)


class Server(Kind):
    """A CenturyLink server. Its marks end its description, which a clone inherits."""

    module, arguments = "clc_server", (("template", "UBUNTU-14-64-TEMPLATE"),)
    _OWN = ("name", "template", "counted")

    def ids(self, name):
        return self.cloud.true_ids("server", name)

    def marks(self, resource_id):
        return {k: v for k, v in self._fields(resource_id).items() if k not in self._OWN}

    def set_marks(self, resource_id, marks):
        own = {k: v for k, v in self._fields(resource_id).items() if k in self._OWN}
        description = f"[salt-ext {urlencode(own | marks)}]" if marks else ""
        self.cloud.clc.edit_server(resource_id, description=description)

    def copy(self, resource_id, name):
        self.cloud.clc.add_server(name, description=self.cloud.clc.server(resource_id).description)

    def remake(self, resource_id, name):
        self.copy(resource_id, name)
        self.cloud.clc.remove_server(resource_id)

    def _fields(self, resource_id):
        found = re.search(r"\[salt-ext (\S*)\]", self.cloud.clc.server(resource_id).description)
        return dict(parse_qsl(found[1])) if found else {}


KINDS = (Volume, Vpc, Role, LogGroup, DnsRecord, EventRule, Server)
