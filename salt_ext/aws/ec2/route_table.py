"""Route tables, their routes and their subnets."""

import dataclasses
from collections.abc import Iterator, Mapping
from typing import Annotated, Any, ClassVar

from salt_ext.aws.arguments import Tagged, to_api
from salt_ext.aws.calls import Create, Delete
from salt_ext.aws.client import Account, Reply
from salt_ext.aws.ec2 import associations
from salt_ext.aws.ec2 import routes as routing
from salt_ext.aws.ec2.describe import Describe
from salt_ext.aws.ec2.kind import Ec2Kind
from salt_ext.aws.ec2.routes import Destination, Route, Routes, route_to
from salt_ext.aws.ec2.vpc import IN_VPC, came_with_region, goes_with_vpc
from salt_ext.core import registry
from salt_ext.core.errors import InputError
from salt_ext.core.fields import Api, Argument, Grants, Ref, Required
from salt_ext.core.operation import Found, operation
from salt_ext.core.plan import Changes, Plan, Step, change
from salt_ext.core.reader import Reader
from salt_ext.core.references import Resolver
from salt_ext.core.resource import Resource, Where, handles_of, label
from salt_ext.core.survey import State, Survey
from salt_ext.core.values import Flag, Many, Name, TextMap
from salt_ext.core.wait import NotYet

_SUBNET = Ref("aws_subnet", holds=False, serves=True)


class TableArgs(Tagged):
    vpc: Annotated[Name | None, Api("VpcId"), IN_VPC, Required] = None
    """Without it the name must be unique in the region."""
    routes: Annotated[Routes | None, Grants([])] = None
    """The whole set, apart from the local route and those that AWS or an endpoint manages."""
    subnets: Annotated[Many[Name] | None, _SUBNET, Grants([])] = None
    """The whole set of subnets that use it, with those whose own state names it."""
    purge: Flag = True
    """False keeps the routes and subnets that are not listed."""


class RouteTable(Ec2Kind[TableArgs]):
    """
    Ensure that a route table has these routes and serves these subnets.

    A route changes its target in one call. So does a subnet that another table's state lists.

    .. code-block:: yaml

        public:
          aws_route_table.present:
            - vpc: main
            - routes:
              - {destination: 0.0.0.0/0, internet_gateway: main-gateway}
            - subnets: [web-a]

    These change in place:

    .. code-block:: yaml

        public:
          aws_route_table.present:
            - routes:
              - {destination: "::/0", internet_gateway: main-gateway}
            - subnets: []
            - tags: {team: network}
    """

    name, noun, arguments = "aws_route_table", "route table", TableArgs
    key, resource_type, missing = "RouteTableId", "route-table", ("InvalidRouteTableID.NotFound",)
    reading = Describe(
        "describe_route_tables",
        "RouteTables",
        "rtb",
        {"vpc_id": "vpc-id", "subnet_ids": "association.subnet-id"},
        page=100,
    )
    outputs: ClassVar = dict.fromkeys(
        ("is_main", "main_association_id", "routes", "other_routes", "subnet_ids", "associations")
    )
    creation = Create(
        "create_route_table", "RouteTable.RouteTableId", "RouteTableExists", token="ClientToken"
    )
    deletion = Delete("delete_route_table", "RouteTableDeleted")
    failed_states: ClassVar = {"broken": "Attach that target again, or give the route another."}
    guarded = True
    calls = ("aws_subnet.list",)
    absent_operations = ("disassociate",)

    def convert(self, item: Reply) -> Resource:
        links = {
            "main" if each.get("Main") else each.get("SubnetId"): each["RouteTableAssociationId"]
            for each in item.get("Associations", ())
            if each.get("AssociationState", {}).get("State") not in ("disassociated", "failed")
            and "RouteTableAssociationId" in each
        }
        subnets = {key: link for key, link in links.items() if key and key != "main"}
        return {
            **super().convert(item),
            **routing.shown(item.get("Routes", [])),
            "is_main": "main" in links,
            "main_association_id": links.get("main"),
            "subnet_ids": sorted(subnets),
            "associations": subnets,
        }

    def users(self, aws: Account, argument: Argument, value: Any) -> list[Resource]:
        """The main table goes with its VPC."""
        return [each for each in super().users(aws, argument, value) if not each["is_main"]]

    def observe(self, reader: Reader, wanted: TableArgs, found: Resource) -> Resource:
        """A table has no status of its own. It is broken if a declared route drops its traffic."""
        if not (dead := [each for each in wanted.routes or () if each.is_blackhole(found)]):
            return found
        targets = ", ".join(f"{it.destination} to {next(iter(it.target.values()))}" for it in dead)
        return found | {"state": "broken", "state_reason": f"a route is a blackhole ({targets})"}

    def blockers(self, reader: Reader, wanted: TableArgs, found: Resource) -> list[Resource]:
        return []

    def claims(self, wanted: TableArgs, found: Resource) -> Mapping[str, Any]:
        return {f"the route table of {each}": found["id"] for each in wanted.subnets or ()} | {
            f"the route to {each.destination} in {found['id']}": each.target
            for each in wanted.routes or ()
        }

    def finish(self, reader: Reader, wanted: TableArgs, plan: Plan) -> Plan:
        """Keep each subnet to which another state of the run gives a table."""
        if plan.resource and any(step.function.endswith(".disassociate") for step in plan.steps):
            # If that state names this table, a purge would never end. If it names another, it
            # moves the subnet in one call.
            table, own_names = plan.resource, handles_of(plan.resource, reader.cloud.stack)
            spared = {
                *associations.naming_a_table(reader, table),
                *associations.listed(reader, table, but=own_names),
            }
            plan.steps = [
                step
                for step in plan.steps
                if not (step.cuts and step.arguments.get("subnet") in spared)
            ]
        return super().finish(reader, wanted, plan)

    def planned(self, wanted: TableArgs) -> Resource:
        empty: Resource = {"routes": [], "other_routes": [], "subnet_ids": [], "is_main": False}
        return super().planned(wanted) | empty

    def compare(self, wanted: TableArgs, found: Resource, name: str) -> Changes:
        if name == "routes":
            new, surplus = _differing_routes(wanted, found)
            old = [it for route in new for it in _held(found, route.destination)]
            return change(name, [*old, *surplus], new)
        if name == "subnets":
            return change(name, *reversed(_differing_subnets(wanted, found)))
        return super().compare(wanted, found, name)

    def plan_update(self, wanted: TableArgs, found: Resource) -> Iterator[Step]:
        """All that is new comes first, so that traffic always has a way."""

        def cut(function: str, changes: Changes, **arguments: Any) -> Step:
            return dataclasses.replace(self.step(function, found, changes, **arguments), cuts=True)

        yield from super().plan_update(wanted, found)
        differing = self.changes(wanted, found, "routes", "subnets")
        routes, surplus = _differing_routes(wanted, found) if "routes" in differing else ([], [])
        coming, going = _differing_subnets(wanted, found) if "subnets" in differing else ([], [])
        for route in routes:
            changes = change("routes", _held(found, route.destination), [route])
            yield self.step("set_route", found, changes, **route.given(*route.model_fields_set))
        for subnet in coming:
            yield self.step("associate", found, change("subnets", [], [subnet]), subnet=subnet)
        for subnet in going:
            yield cut("disassociate", change("subnets", [subnet], []), subnet=subnet)
        for old in surplus:
            yield cut("delete_route", change("routes", [old], []), destination=old["destination"])

    def plan_absent(self, reader: Reader, wanted: TableArgs, matches: list[Resource]) -> Plan:
        plan = super().plan_absent(reader, wanted, matches)
        if plan.resource and plan.resource["is_main"]:
            return goes_with_vpc(reader, plan.resource, "main route table")
        return plan

    def send_delete(self, aws: Account, found: Resource) -> Reply:
        if found["is_main"]:
            raise InputError(
                f"Route table {label(found)} is its VPC's main one, which goes only with the VPC."
            )
        # On every try, since an association that was just made may show late.
        for table in self.read(aws, [found["id"]], {}):
            for subnet_id in table["subnet_ids"]:
                self.disassociate(aws, table, {"id": subnet_id})
        return super().send_delete(aws, found)

    def is_exported(self, survey: Survey, found: Resource) -> bool:
        if found["is_main"] and not found["tags"] and not found["subnet_ids"]:
            only_out = all("internet_gateway" in each for each in found["routes"])
            if not found["routes"] or (only_out and came_with_region(survey, found)):
                return False
        return super().is_exported(survey, found)

    def exported(self, survey: Survey, found: Resource) -> State:
        state = super().exported(survey, found)
        live = [each for each in found["routes"] if each["state"] != "blackhole"]
        state.arguments["routes"] = [routing.exported(survey, each) for each in live]
        if live != found["routes"]:
            survey.notes.append(f"{found['id']}: routes whose target is gone are left unmanaged.")
            state.arguments["purge"] = False
        return state

    @operation()
    def list_(
        self,
        aws: Account,
        names: Many[Name] | None = None,
        vpc: Annotated[Resource | None, IN_VPC] = None,
        subnet: Name | None = None,
        tags: TextMap | None = None,
    ) -> list[Resource]:
        """Return the route tables that match all that is given. ``names`` may hold ids."""
        where = {"vpc_id": vpc and vpc["id"]}
        subnet_id = subnet and registry.kind("aws_subnet").need(aws, subnet, where)["id"]
        return self.find(aws, names, {**where, "subnet_ids": subnet_id, "tags": tags})

    @operation(example="main main-default")
    def name_main(self, aws: Account, vpc: Annotated[Resource, IN_VPC], name: Name) -> Resource:
        """Name the main table that AWS gives every VPC, so that a state can manage it."""

        def probe() -> list[Resource]:
            if found := self.find(aws, None, {"vpc_id": vpc["id"], "is_main": True}):
                return found
            raise NotYet("not visible")

        main = aws.wait(f"the main route table of VPC {label(vpc)} to show", probe, self.timeout)
        return self.retag(aws, main, {"Name": name}, None)[0]

    @operation("CreateRoute", "ReplaceRoute", example="public 0.0.0.0/0 nat_gateway=main-nat")
    def set_route(
        self, aws: Account, name: Name, destination: Name | None = None, **target: Any
    ) -> Resource:
        """Add a route, or point it elsewhere. Give one target, as in the state's ``routes``."""

        def need(kind: str, name: str, where: Where) -> Resource:
            # A gateway that has just been attached may still read as attached to nothing.
            scope = {key: [value, None] for key, value in where.items() if value}
            return registry.kind(kind).need(aws, name, scope)

        route = Route.check({"destination": destination, **target})
        table = self.need(aws, name)
        route = Resolver(need, table).model(route)
        params = routing.address(route.destination) | to_api(Route, route.target)
        if route_to(table, route.destination) or not self.call(
            aws, "create_route", table, done=["RouteAlreadyExists"], **params
        ):
            self.call(aws, "replace_route", table, **params)
        return self.until(aws, table, "show its route", route.is_in)

    @operation("DeleteRoute", example="public 0.0.0.0/0")
    def delete_route(self, aws: Account, table: Found, destination: Destination) -> Resource:
        """Remove a route."""
        params = routing.address(destination)
        self.call(aws, "delete_route", table, done=["InvalidRoute.NotFound"], **params)
        return self.until(aws, table, "lose a route", lambda it: not route_to(it, destination))

    @operation("AssociateRouteTable", "ReplaceRouteTableAssociation", example="public web-a")
    def associate(
        self, aws: Account, table: Found, subnet: Annotated[Resource, _SUBNET]
    ) -> Resource:
        """Make a subnet use the table. It leaves any other in the same call."""
        passing = ("Resource.AlreadyAssociated", "InvalidAssociationID.NotFound")
        subnet_id = subnet["id"]

        def probe() -> None:
            tables = self.read(aws, None, {"subnet_ids": subnet_id})
            old = next((each for each in tables if subnet_id in each["associations"]), None)
            if old and old["id"] == table["id"]:
                return
            if old:
                link = {"AssociationId": old["associations"][subnet_id]}
                sent = self.call(
                    aws, "replace_route_table_association", table, done=passing, **link
                )
            else:
                sent = self.call(
                    aws, "associate_route_table", table, done=passing, SubnetId=subnet_id
                )
            if not sent:
                raise NotYet("its association has changed")

        aws.wait(f"subnet {subnet_id} to take route table {label(table)}", probe, self.timeout)
        return self.until(aws, table, "show its subnet", lambda it: subnet_id in it["subnet_ids"])

    @operation("DisassociateRouteTable", example="public web-a")
    def disassociate(
        self, aws: Account, table: Found, subnet: Annotated[Resource, _SUBNET]
    ) -> Resource:
        """Give a subnet back to its VPC's main table."""

        def gone(found: Resource) -> bool:
            # Sent on every poll: NotFound may mean that it worked, or that the table flickers.
            if link := found["associations"].get(subnet["id"]):
                done = ["InvalidAssociationID.NotFound"]
                aws.ec2.disassociate_route_table(AssociationId=link, done=done)
            return not link

        return table if gone(table) else self.until(aws, table, "lose a subnet", gone)


def _differing_routes(wanted: TableArgs, found: Resource) -> tuple[list[Route], list[Resource]]:
    """Return the routes to set, and those of the table to delete."""
    routes = wanted.routes or []
    listed = {each.destination for each in routes}
    surplus = [_without_state(it) for it in found["routes"] if it["destination"] not in listed]
    return [each for each in routes if not each.is_in(found)], surplus if wanted.purge else []


def _differing_subnets(wanted: TableArgs, found: Resource) -> tuple[list[str], list[str]]:
    """Return the subnets to associate, and those to give back to the main table."""
    listed, held = wanted.subnets or [], found["subnet_ids"]
    going = sorted(set(held) - set(listed)) if wanted.purge else []
    return [each for each in listed if each not in held], going


def _held(table: Resource, destination: str) -> list[Resource]:
    """Return the table's route to a destination, if it has one."""
    return [_without_state(it) for it in table["routes"] if it["destination"] == destination]


def _without_state(route: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in route.items() if key != "state"}
