"""moto's EC2 backend, with indexes in place of its scans of a whole region."""

from collections import defaultdict
from datetime import datetime
from typing import Any

from moto.ec2.exceptions import InvalidInstanceIdError, InvalidNetworkInterfaceIdError
from moto.ec2.models import EC2Backend, amis, instances
from moto.ec2.utils import random_security_group_rule_id

from salt_ext.sandbox.aws.catalog import AMAZON, ImageSpec
from salt_ext.sandbox.aws.wire import Json


class _Indexed(dict[str, Any]):
    """One of moto's inner dicts, whose entries also go into an index across all of them."""

    def __init__(self, index: dict[str, Any]) -> None:
        self._index = index

    def __setitem__(self, key: str, value: Any) -> None:
        super().__setitem__(key, value)
        self._index[key] = value

    def pop(self, key: str, *default: Any) -> Any:
        self._index.pop(key, None)
        return super().pop(key, *default)


def _index(nested: dict[str, Any], index: dict[str, Any]) -> dict[str, Any]:
    indexed: dict[str, Any] = defaultdict(lambda: _Indexed(index))
    for outer, inner in nested.items():
        for key, value in inner.items():
            indexed[outer][key] = value
    return indexed


def new_rule(group: Any, rule: Json) -> Json:
    owner = {"GroupId": group.id, "GroupOwnerId": group.owner_id}
    return {"SecurityGroupRuleId": random_security_group_rule_id(), **owner, **rule}


class Instance(instances.Instance):
    """Its interfaces are made by the launch, and they alone hold its security groups."""

    def prep_nics(self, *_: Any, **__: Any) -> None:
        self.nics = {}

    def __del__(self) -> None:
        """Its interfaces give their addresses back."""


class Backend(EC2Backend):
    def __init__(self, region: str, account: str) -> None:
        self.all_subnets: dict[str, Any] = {}
        self.all_groups: dict[str, Any] = {}
        self.machines: dict[str, Any] = {}
        self.rules: dict[str, list[Json]] = {}
        """Each security group's rules, in place of moto's."""
        super().__init__(region, account)
        self.subnets = _index(self.subnets, self.all_subnets)
        self.groups = _index(self.groups, self.all_groups)
        gateway: Any = self.create_internet_gateway()
        gateway.vpc, gateway.is_default = self.default_vpc, True
        (table,) = self.route_tables
        self.create_route(table, "0.0.0.0/0", gateway_id=gateway.id)

    def _load_amis(self) -> None:
        """moto's own images take over a second for each region."""

    def add_image(self, spec: ImageSpec) -> None:
        image: Any = amis.Ami(
            self,
            spec.id,
            name=spec.name,
            owner_id=spec.owner,
            owner_alias="amazon" if spec.owner == AMAZON else None,
            public=True,
            virtualization_type="hvm",
            hypervisor="xen",
            architecture=spec.architecture,
            creation_date=datetime.fromisoformat(spec.created),
            root_device_type="ebs",
            root_device_name=spec.root_device,
        )
        image.sick, image.is_default = spec.sick, True
        image.ebs_snapshot.is_default = True
        image.ebs_snapshot.volume.size = 8
        self.amis[spec.id] = image

    def create_security_group(self, *args: Any, **kwargs: Any) -> Any:
        group: Any = super().create_security_group(*args, **kwargs)
        everything = {"IpProtocol": "-1", "FromPort": -1, "ToPort": -1}
        rules: list[Json] = [{"IsEgress": True, "CidrIpv4": "0.0.0.0/0"}]
        if self.vpcs[group.vpc_id].get_cidr_block_association_set(ipv6=True):
            rules.append({"IsEgress": True, "CidrIpv6": "::/0"})
        if group.is_default:
            itself = {"GroupId": group.id, "UserId": self.account_id}
            rules.append({"IsEgress": False, "ReferencedGroupInfo": itself})
        self.rules[group.id] = [new_rule(group, everything | rule) for rule in rules]
        return group

    def describe_tags(self, filters: Any = None) -> list[dict[str, str]]:
        if not filters or list(filters) != ["resource-id"]:
            return super().describe_tags(filters)
        return [
            {"resource_id": resource_id, "key": key, "value": value}
            for resource_id in filters["resource-id"]
            for key, value in self.tags.get(resource_id, {}).items()
        ]

    def describe_subnets(self, subnet_ids: Any = None, filters: Any = None) -> list[Any]:
        if subnet_ids or not isinstance((filters or {}).get("vpc-id"), str):
            return super().describe_subnets(subnet_ids, filters)
        return [it for it in self.all_subnets.values() if it.vpc_id == filters["vpc-id"]]

    def get_security_group_from_id(self, group_id: str) -> Any:
        return self.all_groups.get(group_id)

    def get_instance(self, instance_id: str) -> Any:
        if instance_id not in self.machines:
            raise InvalidInstanceIdError(instance_id)
        return self.machines[instance_id]

    def get_instance_by_id(self, instance_id: str) -> Any:
        return self.machines.get(instance_id)

    def get_multi_instances_by_id(self, instance_ids: list[str], filters: Any = None) -> list[Any]:
        found = map(self.get_instance, instance_ids)
        return [instance for instance in found if instance.applies(filters)]

    def get_network_interface(self, eni_id: str) -> Any:
        if eni_id not in self.enis:
            raise InvalidNetworkInterfaceIdError(eni_id)
        return self.enis[eni_id]
