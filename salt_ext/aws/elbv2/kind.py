"""What balancers of both generations and target groups share: names, reads, tags and placement."""

import re
from collections.abc import Mapping, Sequence
from typing import Annotated, Any, ClassVar, Literal

from pydantic import BeforeValidator, Field

from salt_ext.aws import lag, tagging
from salt_ext.aws.arguments import chunks
from salt_ext.aws.calls import Tagging
from salt_ext.aws.client import Account, Reply
from salt_ext.aws.kind import AwsKind, W
from salt_ext.core.details import detail
from salt_ext.core.errors import InputError
from salt_ext.core.fields import Ref
from salt_ext.core.operation import derived, operation
from salt_ext.core.plan import Changes, Plan, change, part_differences, target_of
from salt_ext.core.reader import Reader
from salt_ext.core.resource import Resource, Where, is_named, satisfies
from salt_ext.core.values import Flag, Lower, Many, Name, TextMap, Whole

_MOST_TAGGED = 20
_NAME = re.compile(r"(?!-)[a-zA-Z0-9-]{1,32}(?<!-)")
ON_FIRST_USE = ("iam:CreateServiceLinkedRole", "ec2:DescribeAccountAttributes")
ON_PLACEMENT = tuple(
    f"ec2:Describe{each}" for each in ("InternetGateways", "Vpcs", "Subnets", "SecurityGroups")
)
"""AWS makes these calls in the name of whoever creates a balancer."""


def _booleans_as_text(value: Any) -> Any:
    if not isinstance(value, Mapping):
        return value
    words = {key: str(it).lower() for key, it in value.items()}
    return {**value, **{key: it for key, it in words.items() if it in ("true", "false")}}


Attributes = Annotated[TextMap, BeforeValidator(_booleans_as_text)]
Port = Annotated[Whole, Field(ge=1, le=65535)]
Scheme = Annotated[Literal["internet-facing", "internal"], Lower]
HOME = Ref("aws_vpc", holds=False)
"""No scope, since these names are unique in the whole region."""


class BalancingKind(AwsKind[W]):
    service = "elbv2"
    tag_calls = Tagging("add_tags", "remove_tags", "ResourceArns")
    tagged_as: ClassVar[str] = "ResourceArn"
    reads: ClassVar[tuple[str, ...]] = ("DescribeTags",)

    def read(self, aws: Account, names: Sequence[str] | None, where: Where) -> list[Resource]:
        # One unknown name fails a whole call, so several are picked from the full list.
        if names is None or len(names) > 1:
            params: Reply = {"PageSize": 400}
        elif names[0].startswith("arn:") and self.key.endswith("Arn"):
            params = {f"{self.key}s": list(names)}
        elif _NAME.fullmatch(names[0]):
            params = {str(self.reading.by): list(names)}
        else:
            return []
        call, path = self.reading.call, self.reading.items
        items = aws.api(self.service).all(call, path, done=self.missing, **params)
        found = [it for it in map(self.convert, items) if names is None or is_named(it, names)]
        known = {key: value for key, value in where.items() if key not in ("tags", "marks")}
        return self._with_tags(aws, [each for each in found if satisfies(each, known)])

    def _with_tags(self, aws: Account, found: list[Resource]) -> list[Resource]:
        """Add the tags. A resource whose tags cannot be read yet counts as not visible."""
        parts = chunks([each["id"] for each in found], _MOST_TAGGED)
        tags = {
            it[self.tagged_as]: it.get("Tags") for ids in parts for it in self._tags_of(aws, ids)
        }
        found = [each | tagging.fields(tags[each["id"]]) for each in found if each["id"] in tags]
        # Where names are ids, the DNS name tells a deleted one from a successor that is not ours.
        return [each | {"token": each["token"] or each.get("dns_name")} for each in found]

    def _tags_of(self, aws: Account, ids: list[str]) -> list[Reply]:
        reply = aws.api(self.service).describe_tags(
            done=self.missing, **{f"{self.tagged_as}s": ids}
        )
        if not reply and len(ids) > 1:
            # One that is very new or just gone fails the whole call.
            return [item for each in ids for item in self._tags_of(aws, [each])]
        return list(reply.get("TagDescriptions", ()))

    def poll(
        self, aws: Account, config: Any, resources: list[Resource], seen: dict[str, Resource]
    ) -> Mapping[str, Reply]:
        replies = super().poll(aws, config, resources, seen)
        found = [
            self.convert(it) for each in replies.values() for it in each.get(self.reading.items, ())
        ]
        ready = self._with_tags(aws, [it for it in found if it.get("state") != "provisioning"])
        seen |= {each["id"]: each for each in self.noted(aws, ready)}
        aws.saw(seen, self.name)
        return replies

    def call(self, aws: Account, call: str, found: Resource, **params: Any) -> Reply:
        return super().call(aws, call, found, lagging=lag.of_references(aws), **params)

    def plan_absent(self, reader: Reader, wanted: W, matches: list[Resource]) -> Plan:
        """A template may leave ``zones`` empty beside ``subnets``, so one place is enough."""
        empty = [name for name in self.places if name in reader.nulls(self.name)]
        if matches and empty and not wanted.given(*self.places):
            raise InputError(
                f"`{empty[0]}` is empty, so this state could delete a {self.noun} that it does "
                f"not mean. Give it a value or, to mean any place, leave `{empty[0]}` out."
            )
        return super().plan_absent(reader, wanted, matches)

    def check_name(self, name: str) -> None:
        if not _NAME.fullmatch(name):
            raise InputError(
                f"A {self.noun}'s name is 1 to 32 ASCII letters, digits and inner hyphens, "
                f"which {name!r:.80} is not. Rename it."
            )

    @derived()
    def list_(
        self,
        aws: Account,
        names: Many[Name] | None = None,
        vpc: Name | None = None,
        tags: TextMap | None = None,
        details: Flag | None = None,
    ) -> list[Resource]:
        """
        Return each {noun} that matches all that is given. ``names`` may hold ids.

        ``details`` adds what takes calls for each, as ``get`` does. It is on without ``names``.
        """
        found = self.find(aws, names, self.where(aws, vpc=vpc, tags=tags))
        wanted = names is None if details is None else details
        return self.read_details(aws, found) if wanted else found


class V2Kind(BalancingKind[W]):
    """A kind of the second generation, whose attributes are a mapping by AWS's names."""

    attribute_calls: ClassVar[tuple[str, str]]
    """The call that reads the attributes, and the call that changes them."""

    @detail("attributes")
    def _attributes_detail(self, aws: Account, found: Resource, wanted: W | None) -> Resource:
        return {"attributes": self._attributes(aws, found)}

    def _attributes(self, aws: Account, found: Resource) -> dict[str, str]:
        return tagging.from_api(self.call(aws, self.attribute_calls[0], found).get("Attributes"))

    def compare(self, wanted: W, found: Resource, name: str) -> Changes:
        if name in ("attributes", "health_check"):
            return part_differences(wanted, found, name)
        return super().compare(wanted, found, name)

    @operation()
    def attributes(self, aws: Account, name: Name) -> dict[str, str]:
        """Return the {noun}'s attributes, by AWS's names."""
        found = {"id": name} if name.startswith("arn:") else self.need(aws, name)
        return self._attributes(aws, found)

    @operation(example="web '{KEY: VALUE}'")
    def set_attributes(self, aws: Account, name: Name, attributes: Attributes) -> Resource:
        """Change the given attributes."""
        if not attributes:
            raise InputError("Give at least one attribute.")
        found = self.need(aws, name)
        self.call(aws, self.attribute_calls[1], found, Attributes=tagging.to_api(attributes))
        wanted = self.arguments.model_construct(attributes=attributes)
        return self.until_shown(aws, found, wanted, "attributes")


def placed(reader: Reader, wanted: Any, found: Resource | None) -> tuple[Any, str | None]:
    """A balancer's arguments with ``vpc`` and ``subnets`` resolved, and the id of its VPC."""
    vpc = reader.maybe("aws_vpc", wanted.vpc)
    subnets = reader.refs("aws_subnet", wanted.subnets, vpc_id=vpc)
    home = target_of(subnets[0])["vpc_id"] if subnets else (found or {}).get("vpc_id")
    return wanted.but(vpc=vpc, subnets=subnets), home


def other_vpc(subnets: Sequence[str] | None, found: Resource) -> Changes:
    """A VPC that a reply leaves out is no reason for a replace."""
    old, new = found["vpc_id"], target_of(subnets[0])["vpc_id"] if subnets else None
    return change("vpc", old, new) if old and new and old != new else {}


def check_zones(subnets: Sequence[Resource]) -> None:
    if len({each["vpc_id"] for each in subnets}) > 1:
        raise InputError("A load balancer's `subnets` must all be in one VPC. Give `vpc`.")
    zones = [each["zone"] for each in subnets if each["zone"]]
    if twice := [zone for zone in zones if zones.count(zone) > 1]:
        raise InputError(f"A load balancer takes one subnet per zone, and two are in {twice[0]}.")


def gateway_for(given: Mapping[str, Any]) -> tuple[str, ...]:
    """Return the kinds that a balancer needs without naming them: a public one, a gateway."""
    internal = str(given.get("scheme")).strip().lower() == "internal"
    return () if internal else ("aws_internet_gateway",)
