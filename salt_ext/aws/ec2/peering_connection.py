"""VPC peering connections."""

from collections.abc import Iterator
from typing import Annotated, Any, ClassVar, cast

from salt_ext.aws.arguments import Tagged
from salt_ext.aws.calls import Create, Delete
from salt_ext.aws.client import Account
from salt_ext.aws.ec2.describe import Describe, has_id_form
from salt_ext.aws.ec2.kind import Ec2Kind
from salt_ext.aws.ec2.launch.image import AccountId
from salt_ext.aws.profile import Region
from salt_ext.aws.tagging import Tags
from salt_ext.core import ownership, registry
from salt_ext.core.errors import Blocked, InputError
from salt_ext.core.fields import Api, Argument, Fixed, Place, Ref, Required, Selector
from salt_ext.core.finder import not_found
from salt_ext.core.operation import Found, operation
from salt_ext.core.plan import Changes, Resolved, Step, change, is_planned
from salt_ext.core.reader import Reader
from salt_ext.core.resource import Resource, label, only
from salt_ext.core.survey import State, Survey
from salt_ext.core.values import Flag, Many, Name, TextMap

PENDING = "pending-acceptance"
_VPC, _PEER = Ref("aws_vpc"), Ref("aws_vpc", anywhere=True)


class PeeringArgs(Tagged):
    vpc: Annotated[
        Name | None, Api("VpcId", "RequesterVpcInfo.VpcId"), _VPC, Required, Fixed, Place, Selector
    ] = None
    """The VPC that asks."""
    peer_vpc: Annotated[
        Name | None, Api("PeerVpcId", "AccepterVpcInfo.VpcId"), _PEER, Required, Fixed, Selector
    ] = None
    """The VPC that is asked; in another account, by its id."""
    peer_owner: AccountId | None = None
    """The peer's account. Default: this one."""
    peer_region: Region | None = None
    """The peer's region. Default: this one."""
    accept: Flag | None = None
    """
    Default: True, unless the peer is in another account or region. There, a state that has the
    connection's id as its name accepts it.
    """


class Peering(Ec2Kind[PeeringArgs]):
    """
    Ensure that two VPCs are peered. The request is accepted if the peer is here too.

    .. code-block:: yaml

        data:
          aws_vpc.present:
            - cidr_block: 10.1.0.0/16

        main-to-data:
          aws_peering_connection.present:
            - vpc: main
            - peer_vpc: data

    These change in place:

    .. code-block:: yaml

        main-to-data:
          aws_peering_connection.present:
            - tags: {team: network}
    """

    name, noun, arguments = "aws_peering_connection", "peering connection", PeeringArgs
    key, resource_type = "VpcPeeringConnectionId", "vpc-peering-connection"
    # The second is for a repeated delete.
    missing = ("InvalidVpcPeeringConnectionID.NotFound", "InvalidStateTransition")
    reading = Describe(
        "describe_vpc_peering_connections",
        "VpcPeeringConnections",
        "pcx",
        {"vpc_id": "requester-vpc-info.vpc-id", "peer_vpc_id": "accepter-vpc-info.vpc-id"},
    )
    outputs: ClassVar = {
        "state": "Status.Code",
        "state_reason": "Status.Message",
        "owner_id": "RequesterVpcInfo.OwnerId",
        "region": "RequesterVpcInfo.Region",
        "peer_owner_id": "AccepterVpcInfo.OwnerId",
        "peer_region": "AccepterVpcInfo.Region",
    }
    # EC2 takes any request, and only then fails one whose blocks overlap.
    creation = Create(
        "create_vpc_peering_connection",
        "VpcPeeringConnection.VpcPeeringConnectionId",
        "VpcPeeringConnectionSettled",
    )
    deletion = Delete("delete_vpc_peering_connection", "VpcPeeringConnectionEnded")
    ended = ("deleted", "rejected", "failed", "expired")
    dead, timeout = ("deleting", *ended), 300.0
    create_takes = (..., "peer_owner", "peer_region")
    guarded = coexists = True

    def users(self, aws: Account, argument: Argument, value: Any) -> list[Resource]:
        """A request that nobody has accepted goes with either VPC."""
        return [it for it in super().users(aws, argument, value) if it["state"] != PENDING]

    def blockers(self, reader: Reader, wanted: PeeringArgs, found: Resource) -> list[Resource]:
        return []

    def resolve(self, reader: Reader, wanted: PeeringArgs, found: Resource | None) -> PeeringArgs:
        aws = cast(Account, reader.cloud)
        vpc = reader.maybe("aws_vpc", wanted.vpc)
        region = wanted.peer_region or (found and found.get("peer_region")) or aws.region
        owner = wanted.peer_owner or (found and found.get("peer_owner_id"))
        foreign = bool(owner) and owner != aws.account()
        here = region == aws.region and not foreign
        if wanted.accept and not here and not (found and found["state"] == "active"):
            raise InputError("`accept` works only in the peer's account and region. Leave it out.")
        peer = wanted.peer_vpc
        if peer and here:
            peer = reader.ref("aws_vpc", peer)
        elif peer and not has_id_form("vpc", peer):
            if foreign:
                raise InputError("`peer_vpc`: a VPC of another account must be given by its id.")
            there = {**wanted.connection(), "names": [peer], "region": region}
            if not (far := only(reader.call_elsewhere("aws_vpc.list", **there), "VPC", peer)):
                raise not_found("VPC", peer, {"region": region})
            peer = Resolved.to(far, peer)
        if vpc and vpc == peer:
            raise InputError("`vpc` and `peer_vpc` are the same VPC. Give two.")
        return wanted.but(vpc=vpc, peer_vpc=peer, accept=here and wanted.accept is not False)

    def choose(
        self, reader: Reader, wanted: PeeringArgs, matches: list[Resource]
    ) -> list[Resource]:
        """Two VPCs have one connection at most, so a nameless one between them is this one."""
        if matches or not (found := self.between(reader, wanted)):
            return matches
        if found["name"]:
            raise Blocked(f"These VPCs are peered already, by {label(found)}. Use that name.")
        # The loop then gives it the state's name, as it does a resource whose name was edited.
        by_id = ownership.to_manage(self, reader, wanted.but(name=found["id"]))
        return [each | {"name": wanted.name} for each in by_id]

    def name_step(self, found: Resource, name: str) -> Step:
        return self.step("set_tags", found, change("name", None, name), tags={"Name": name})

    def between(self, reader: Reader, wanted: PeeringArgs) -> Resource | None:
        if not wanted.vpc or not wanted.peer_vpc:
            return None
        ends = self.resolve(reader, wanted, None)
        others = reader.select(self.name, vpc=ends.vpc)
        return next((it for it in others if ends.peer_vpc in _ends(it)), None)

    def validate(self, reader: Reader, wanted: PeeringArgs) -> None:
        """EC2 would answer a replace with the connection that is there."""
        if reader.subjects and (other := self.between(reader, wanted.but(accept=None))):
            raise Blocked(f"These VPCs are peered already, by {label(other)}. Use that name.")

    def compare(self, wanted: PeeringArgs, found: Resource, name: str) -> Changes:
        if name == "accept":
            waiting = wanted.accept and found["state"] in ("initiating-request", PENDING)
            return change("state", PENDING, "active") if waiting else {}
        # It is the same connection from either end.
        if name in self.fixed and {*wanted.given(*self.fixed).values()} <= _ends(found):
            return {}
        return super().compare(wanted, found, name)

    def contradictions(self, reader: Reader, wanted: PeeringArgs, found: Resource) -> Changes:
        changes: Changes = {}
        for name, vpc in wanted.given(*self.fixed).items():
            # The name of a VPC in another region or account cannot be looked up here.
            unknown = name == "peer_vpc" and _far(found) and not has_id_form("vpc", vpc)
            meant = {vpc, *(each["id"] for each in reader.matches("aws_vpc", vpc))}
            if not unknown and meant.isdisjoint(_ends(found)):
                changes |= change(name, found[f"{name}_id"], vpc)
        return changes

    def planned(self, wanted: PeeringArgs) -> Resource:
        return super().planned(wanted) | {"state": PENDING}

    def plan_update(self, wanted: PeeringArgs, found: Resource) -> Iterator[Step]:
        yield from super().plan_update(wanted, found)
        if changes := self.changes(wanted, found, "accept"):
            yield self.step("accept", found, changes)
        elif found["state"] not in (PENDING, "active") and not is_planned(found["id"]):
            yield self.step("wait", found, {})

    def is_exported(self, survey: Survey, found: Resource) -> bool:
        """A connection belongs to the VPC that asked for it."""
        return super().is_exported(survey, found) and bool(survey.get("aws_vpc", found["vpc_id"]))

    def exported(self, survey: Survey, found: Resource) -> State:
        state = super().exported(survey, found | {"region": None, "peer_region": None})
        state.arguments |= _far(found) | {"accept": None if found["state"] == "active" else False}
        return state

    @operation()
    def list_(
        self,
        aws: Account,
        names: Many[Name] | None = None,
        vpc: Annotated[Resource | None, _VPC] = None,
        tags: TextMap | None = None,
    ) -> list[Resource]:
        """Return the connections that match all that is given. ``vpc`` may be either end."""
        found = self.find(aws, names, {"tags": tags})
        return [each for each in found if not vpc or vpc["id"] in _ends(each)]

    @operation(example="main-to-data main data")
    def create(
        self,
        aws: Account,
        name: Name,
        vpc: Annotated[Resource, _VPC],
        peer_vpc: Name,
        peer_owner: AccountId | None = None,
        peer_region: Region | None = None,
        tags: Tags | None = None,
    ) -> Resource:
        """
        Request a connection, and return it once the peer can accept it.

        A peer in another account or region is given by its id.
        """
        self.check_name(name)
        if not peer_owner and not peer_region:
            peer_vpc = registry.kind("aws_vpc").need(aws, peer_vpc)["id"]
        peer = {"PeerVpcId": peer_vpc, "PeerOwnerId": peer_owner, "PeerRegion": peer_region}
        return self.create_once(aws, name, tags, {"VpcId": vpc["id"], **peer})

    @operation("AcceptVpcPeeringConnection")
    def accept(self, aws: Account, peering: Found) -> Resource:
        """Accept a request, in the peer's account and region, and return it once it is active."""
        if self.wait_(aws, peering)["state"] == PENDING:
            # A repeat after a lost reply finds it accepted.
            self.call(
                aws, "accept_vpc_peering_connection", peering, done=["InvalidStateTransition"]
            )
        return self.wait(aws, "VpcPeeringConnectionActive", peering)

    @operation()
    def wait_(self, aws: Account, peering: Found) -> Resource:
        """Wait until the connection is active, or is waiting to be accepted."""
        return self.wait(aws, self.creation.waiter, peering)


def _ends(peering: Resource) -> set[str]:
    return {peering["vpc_id"], peering["peer_vpc_id"]}


def _far(peering: Resource) -> dict[str, str]:
    """The arguments for a peer that is not in the requester's account and region."""
    pairs = {
        "peer_owner": (peering["owner_id"], peering["peer_owner_id"]),
        "peer_region": (peering["region"], peering["peer_region"]),
    }
    return {name: theirs for name, (ours, theirs) in pairs.items() if theirs and theirs != ours}
