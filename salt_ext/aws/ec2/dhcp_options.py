"""DHCP option sets, and their use by VPCs."""

import dataclasses
import ipaddress
from collections.abc import Iterator, Mapping
from typing import Annotated, Any, ClassVar

from pydantic import AfterValidator, BeforeValidator

from salt_ext.aws.arguments import Tagged
from salt_ext.aws.calls import Create, Delete
from salt_ext.aws.client import Account, Reply
from salt_ext.aws.ec2.describe import Describe
from salt_ext.aws.ec2.kind import Ec2Kind
from salt_ext.aws.tagging import Tags
from salt_ext.core import registry
from salt_ext.core.arguments import Model
from salt_ext.core.dependents import dependent, listed
from salt_ext.core.errors import InputError
from salt_ext.core.fields import Fixed, Ref, Selector
from salt_ext.core.operation import Found, operation
from salt_ext.core.plan import Changes, Step, change, target_of
from salt_ext.core.reader import Reader
from salt_ext.core.resource import Resource, as_list
from salt_ext.core.survey import State, Survey
from salt_ext.core.values import Many, Name, Whole, split_commas

OPTIONS = {
    "domain_name": "domain-name",
    "dns_servers": "domain-name-servers",
    "ntp_servers": "ntp-servers",
    "netbios_servers": "netbios-name-servers",
    "netbios_node_type": "netbios-node-type",
}
_NO_SET = {"id": "default"}
_USER = Ref("aws_vpc", holds=False, serves=True)


def _server(value: str) -> str:
    if value.lower() == "amazonprovideddns":
        return "AmazonProvidedDNS"
    try:
        return str(ipaddress.ip_address(value))
    except ValueError:
        raise ValueError(f"{value!r} is not an IP address, which AWS needs here") from None


def _node_type(value: int) -> int:
    if value not in (1, 2, 4, 8):
        raise ValueError("is 1, 2, 4 or 8")
    return value


Servers = Annotated[Many[Annotated[Name, AfterValidator(_server)]], BeforeValidator(split_commas)]


class Options(Model):
    domain_name: Annotated[Name | None, Fixed] = None
    """The search domain."""
    dns_servers: Annotated[Servers | None, Fixed] = None
    """Addresses in order of preference, or `AmazonProvidedDNS`."""
    ntp_servers: Annotated[Servers | None, Fixed] = None
    """Addresses."""
    netbios_servers: Annotated[Servers | None, Fixed] = None
    """Addresses."""
    netbios_node_type: Annotated[Annotated[Whole, AfterValidator(_node_type)] | None, Fixed] = None
    """1, 2, 4 or 8."""

    def configurations(self) -> list[Reply]:
        given = [
            {"Key": OPTIONS[name], "Values": [str(each) for each in as_list(value)]}
            for name, value in self.given(*OPTIONS).items()
            if value
        ]
        if not given:
            raise InputError(f"To create a DHCP option set, give one of: {', '.join(OPTIONS)}.")
        return given


class DhcpArgs(Options, Tagged):
    vpc: Annotated[Many[Name] | None, _USER, Selector] = None
    """The VPC that uses it, or a list. Other VPCs may use it too, and then it is not deleted."""


class DhcpOptions(Ec2Kind[DhcpArgs]):
    """
    Ensure that an option set exists and that its VPC uses it.

    AWS cannot change a set's options. With ``replace: True`` the VPC moves straight to a new set.

    .. code-block:: yaml

        office:
          aws_dhcp_options.present:
            - vpc: main
            - domain_name: corp.example
            - dns_servers: [10.0.0.2, AmazonProvidedDNS]

    These change in place:

    .. code-block:: yaml

        lab:
          aws_vpc.present:
            - cidr_block: 10.9.0.0/16

        office:
          aws_dhcp_options.present:
            - vpc: [main, lab]
            - tags: {team: network}
    """

    name, noun, arguments = "aws_dhcp_options", "DHCP option set", DhcpArgs
    key, resource_type = "DhcpOptionsId", "dhcp-options"
    missing = ("InvalidDhcpOptionID.NotFound", "InvalidDhcpOptionsID.NotFound")
    reading = Describe("describe_dhcp_options", "DhcpOptions", "dopt")
    outputs: ClassVar = dict.fromkeys(OPTIONS)
    creation = Create("create_dhcp_options", "DhcpOptions.DhcpOptionsId", "DhcpOptionsExists")
    deletion = Delete("delete_dhcp_options", "DhcpOptionsDeleted")
    may_lack = ("domain_name", "dns_servers", "ntp_servers", "netbios_servers", "netbios_node_type")
    create_takes = (*OPTIONS, "tags")
    coexists = True
    absent_operations = ("associate",)

    def convert(self, item: Reply) -> Resource:
        # One value may hold several servers, separated by commas.
        texts = {
            option["Key"]: ",".join(each["Value"] for each in option["Values"])
            for option in item["DhcpConfigurations"]
        }
        found: Resource = {
            name: [part.strip() for part in texts.get(key, "").split(",") if part]
            for name, key in OPTIONS.items()
        }
        found["domain_name"] = " ".join(found["domain_name"]) or None
        found["netbios_node_type"] = next(map(int, found["netbios_node_type"]), None)
        return super().convert(item) | found

    def holders(self, aws: Account, found: Resource) -> list[Resource]:
        return [dependent("aws_vpc", each) for each in _users(aws, found)]

    def blockers(self, reader: Reader, wanted: DhcpArgs, found: Resource) -> list[Resource]:
        """An ``absent`` state with no ``vpc`` takes the set from every VPC. A destroy does not."""
        from_all = wanted.vpc is None and not reader.run.options.destroying
        return [] if from_all else self.replace_blockers(reader, wanted, found)

    def replace_blockers(self, reader: Reader, wanted: DhcpArgs, found: Resource) -> list[Resource]:
        named = {it["id"] for name in wanted.vpc or () for it in reader.matches("aws_vpc", name)}
        return [it for it in self.staying_dependents(reader, found) if it["id"] not in named]

    def contradictions(self, reader: Reader, wanted: DhcpArgs, found: Resource) -> Changes:
        """A set that only other VPCs use is theirs."""
        others = self.blockers(reader, wanted, found) if wanted.vpc is not None else []
        if others and others == self.staying_dependents(reader, found):
            return change("vpc", [each["name"] or each["id"] for each in others], wanted.vpc)
        return super().contradictions(reader, wanted, found)

    def claims(self, wanted: DhcpArgs, found: Resource) -> Mapping[str, Any]:
        slots = (f"the DHCP options of {vpc}" for vpc in wanted.vpc or ())
        return dict.fromkeys(slots, found["name"] or found["id"])

    def planned(self, wanted: DhcpArgs) -> Resource:
        wanted.configurations()
        return super().planned(wanted) | wanted.given(*OPTIONS)

    def compare(self, wanted: DhcpArgs, found: Resource, name: str) -> Changes:
        if name != "vpc":
            return super().compare(wanted, found, name)
        return change("vpc", [], _to_associate(wanted, found))

    def plan_update(self, wanted: DhcpArgs, found: Resource) -> Iterator[Step]:
        yield from super().plan_update(wanted, found)
        for vpc in _to_associate(wanted, found) if self.changes(wanted, found, "vpc") else ():
            yield self.step("associate", found, change("vpc", [], [vpc]), vpc=vpc)

    def plan_delete(self, reader: Reader, wanted: DhcpArgs, found: Resource) -> Iterator[Step]:
        """In a replace, the VPCs have moved to the new set by the time of the delete."""
        users = [] if wanted.replace else self.staying_dependents(reader, found)
        note = f"It is taken from {listed(users)}." if users else ""
        yield dataclasses.replace(self.delete_step(found), note=note, cuts=bool(users))

    def send_delete(self, aws: Account, found: Resource) -> Reply:
        # On every try, since an association that was just made may show late. A stale read may
        # also show a VPC that has moved to the successor, and that one must not lose its options.
        for vpc in _users(aws, found):
            self.associate(aws, self.successor(aws, found) or _NO_SET, vpc)
        return super().send_delete(aws, found)

    def is_exported(self, survey: Survey, found: Resource) -> bool:
        stock = not found["tags"] and found["dns_servers"] == ["AmazonProvidedDNS"]
        if stock and str(found["domain_name"]).endswith(".internal"):
            return False
        # A set that others use must not go when this VPC's file is destroyed.
        return not survey.within or _surveyed_users(survey, found) == [survey.within["vpc_id"]]

    def exported(self, survey: Survey, found: Resource) -> State:
        state = super().exported(survey, {**found, **{it: found[it] or None for it in OPTIONS}})
        state.arguments["vpc"] = survey.handles("aws_vpc", _surveyed_users(survey, found)) or None
        return state

    @operation(example="office domain_name=corp.example")
    def create(
        self, aws: Account, name: Name, tags: Tags | None = None, **options: Any
    ) -> Resource:
        """Create an option set. It takes the options of ``aws_dhcp_options.present``."""
        self.check_name(name)
        params = {"DhcpConfigurations": Options.check(options).configurations()}
        return self.create_once(aws, name, tags, params)

    @operation("AssociateDhcpOptions", example="office main")
    def associate(self, aws: Account, options: Found, vpc: Annotated[Resource, _USER]) -> Resource:
        """Make a VPC use the option set, and return the VPC."""
        self.call(aws, "associate_dhcp_options", options, VpcId=vpc["id"])
        return registry.kind("aws_vpc").until(
            aws, vpc, check=lambda it: (it["dhcp_options_id"] or _NO_SET["id"]) == options["id"]
        )


def _to_associate(wanted: DhcpArgs, found: Resource) -> list[str]:
    """Return the VPCs of the state that do not use the set yet."""
    return [vpc for vpc in wanted.vpc or () if target_of(vpc)["dhcp_options_id"] != found["id"]]


def _users(aws: Account, options: Resource) -> list[Resource]:
    return registry.kind("aws_vpc").find(aws, None, {"dhcp_options_id": options["id"]})


def _surveyed_users(survey: Survey, options: Resource) -> list[str]:
    return [it["id"] for it in survey.all("aws_vpc") if it["dhcp_options_id"] == options["id"]]
