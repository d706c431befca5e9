"""``boto_vpc``: peering connections."""

from typing import ClassVar

from salt_ext.aws.ec2.peering_connection import Peering, PeeringArgs
from salt_ext.aws.profile import Region
from salt_ext.core import planner
from salt_ext.core.plan import Plan
from salt_ext.core.reader import Reader
from salt_ext.core.resource import Resource
from salt_ext.core.values import Name
from salt_ext.legacy.adoption import OldSelectors
from salt_ext.legacy.job import Job
from salt_ext.legacy.translations.secgroup import AccountId
from salt_ext.legacy.translations.vpc import VpcState


class _Request(Peering):
    def __init__(self, named: bool, accepts: bool) -> None:
        self._named, self._accepts = named, accepts

    def present(self, reader: Reader, wanted: PeeringArgs) -> Plan:
        found = reader.find(self.name, wanted.name) if self._named else None
        if found := found or self.between(reader, wanted):
            return self._adopt(reader, wanted, found)
        return Plan(
            planner.steps_for(
                self, reader, self.resolve(reader, wanted.but(accept=False), None), None
            ),
            None,
        )

    def _adopt(self, reader: Reader, wanted: PeeringArgs, found: Resource) -> Plan:
        """A request is accepted only by the state of its other end."""
        ours = not wanted.vpc or reader.ref("aws_vpc", wanted.vpc) == found["vpc_id"]
        accept = self._accepts and not ours
        plan = Plan(
            list(self.plan_update(wanted.but(name=found["id"], accept=accept), found)), found
        )
        if self._named and not found["name"]:
            plan.steps.append(self.name_step(found, wanted.name))
        return plan


class Request(VpcState):
    accepts: ClassVar[bool] = False
    exclusive = (("requester_vpc_id", "requester_vpc_name"), ("peer_vpc_id", "peer_vpc_name"))
    plain: ClassVar = {
        "requester_vpc_name": "vpc",
        "requester_vpc_id": "vpc",
        "peer_vpc_name": "peer_vpc",
        "peer_vpc_id": "peer_vpc",
        "peer_owner_id": "peer_owner",
        "peer_region": "peer_region",
    }

    requester_vpc_id: Name | None = None
    requester_vpc_name: Name | None = None
    peer_vpc_id: Name | None = None
    peer_vpc_name: Name | None = None
    conn_name: Name | None = None
    peer_owner_id: AccountId | None = None
    peer_region: Region | None = None

    def perform(self, job: Job) -> None:
        kind = _Request(bool(self.conn_name), self.accepts)
        job.converge(kind, "present", self.conn_name or self.name, self.native())


class Present(Request):
    accepts = True


class _Acceptance(Peering):
    def present(self, reader: Reader, wanted: PeeringArgs) -> Plan:
        if not (found := reader.find(self.name, wanted.name)):
            return Plan([], None, notes=["There is no such request to accept."])
        return Plan(list(self.plan_update(wanted.but(accept=True), found)), found)


class _ByHandle(OldSelectors, Peering):
    narrowing = (("conn_id", "conn_name"),)


class Absent(VpcState):
    exclusive = (("conn_id", "conn_name"),)

    conn_id: Name | None = None
    conn_name: Name | None = None

    @property
    def handle(self) -> str:
        return self.conn_id or self.conn_name or self.name

    def perform(self, job: Job) -> None:
        job.converge(_ByHandle(), "absent", self.handle)


class Accept(Absent):
    def perform(self, job: Job) -> None:
        job.converge(_Acceptance(), "present", self.handle)
