"""``boto_vpc``: NAT gateways. They are known by their subnet, and a new one takes its name."""

from collections.abc import Iterator

from salt_ext.aws.ec2.nat_gateway import NatArgs, NatGateway, address_name
from salt_ext.core import planner
from salt_ext.core.kind import Selection
from salt_ext.core.plan import Plan, Step, is_planned
from salt_ext.core.reader import Reader
from salt_ext.core.resource import Resource
from salt_ext.core.values import Count, Name
from salt_ext.legacy.adoption import planned_resources
from salt_ext.legacy.job import Job
from salt_ext.legacy.translations.addresses import release
from salt_ext.legacy.translations.vpc import VpcState


def gateways_in(reader: Reader, subnet_id: str) -> list[Resource]:
    kind = NatGateway.name
    return [
        *reader.select(kind, subnet=subnet_id),
        *planned_resources(reader, kind, subnet_id=subnet_id),
    ]


class _InSubnet(NatGateway):
    """The state's ``name`` is the subnet's name or id."""

    def selection(self, wanted: NatArgs) -> Selection:
        return Selection(wanted.name, by_name=False)

    def present(self, reader: Reader, wanted: NatArgs) -> Plan:
        subnet = reader.ref("aws_subnet", wanted.name)
        if gateways := gateways_in(reader, subnet):
            found = gateways[0]
            if is_planned(found["id"]):
                return Plan([], found)
            return planner.present(self, reader, wanted.but(name=found["id"], allocation_id=None))
        wanted = wanted.but(name=subnet.resource["name"] or str(subnet), subnet=subnet)
        wanted = self.resolve(reader, wanted, None)
        self.validate(reader, wanted)
        return Plan(planner.steps_for(self, reader, wanted, None), None)

    def absent(self, reader: Reader, wanted: NatArgs) -> Plan:
        subnet = reader.find("aws_subnet", wanted.name)
        gateways = gateways_in(reader, subnet["id"]) if subnet else []
        name = address_name((subnet and subnet["name"]) or wanted.name)
        steps = [step for each in gateways for step in self._removal(reader, each, name)]
        held = {each["allocation_id"] for each in gateways}
        steps += [
            release(address)
            for address in reader.matches("aws_elastic_ip", name)
            if address["id"] not in held and not address["instance_id"]
        ]
        return Plan(steps, gateways[0] if gateways else None)

    def _removal(self, reader: Reader, gateway: Resource, name: str) -> Iterator[Step]:
        held = gateway["allocation_id"]
        address = held and reader.find("aws_elastic_ip", held)
        if address and address["name"] != name:
            # Once the gateway is gone, only this tells the next run whose address it was.
            yield Step("aws_elastic_ip.set_tags", {"name": held, "tags": {"Name": name}})
        yield self.delete_step(gateway)
        if address:
            yield release(address)


class _BySubnet(VpcState):
    needed = (("subnet_name", "subnet_id"),)

    subnet_name: Name | None = None
    subnet_id: Name | None = None

    @property
    def subnet(self) -> str:
        return self.subnet_name or self.subnet_id or ""


class Present(_BySubnet):
    allocation_id: Name | None = None

    def perform(self, job: Job) -> None:
        job.converge(_InSubnet(), "present", self.subnet, self.given("allocation_id"))


class Absent(_BySubnet):
    wait_for_delete_retries: Count = 0
    """Any number is met: the state always waits until the gateway is gone."""

    def perform(self, job: Job) -> None:
        job.converge(_InSubnet(), "absent", self.subnet)
