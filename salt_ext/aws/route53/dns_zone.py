"""Hosted zones."""

import dataclasses
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Annotated, Any, ClassVar

from pydantic import AfterValidator, Field, model_validator

from salt_ext.aws import tagging
from salt_ext.aws.arguments import Tagged, chunks
from salt_ext.aws.calls import Create, Delete, Tagging
from salt_ext.aws.client import Account, Reply
from salt_ext.aws.failures import DENIED
from salt_ext.aws.kind import AwsKind
from salt_ext.aws.reading import Read
from salt_ext.aws.route53 import record_sets
from salt_ext.aws.route53.names import bare, escaped, is_zone_id, zone_name
from salt_ext.core.details import detail
from salt_ext.core.errors import InputError, NotFound, ProviderError
from salt_ext.core.fields import Api, Ref, Selector
from salt_ext.core.once import Attempt, CreateOnce, TokenSpent
from salt_ext.core.operation import Found, operation
from salt_ext.core.plan import Plan, Step, is_planned
from salt_ext.core.reader import Reader
from salt_ext.core.resource import Resource, Where, label
from salt_ext.core.survey import State, Survey
from salt_ext.core.values import Flag, Many, Name, Text
from salt_ext.core.wait import NotYet, within

_RECORD = "aws_dns_record"
_MOST_TAGGED = 10
_OUR_REFERENCE = re.compile(r"salt-ext:(?P<stack>[^:]*):(?P<token>[^:]+)")
_Comment = Annotated[Text, Field(max_length=256)]
_Vpcs = Annotated[Many[Name], Field(min_length=1)]


def _spelt(name: str) -> str:
    """Return a domain or an id as a zone shows it. An ARN stays whole, so that it is checked."""
    return name if name.startswith("arn:") else zone_name(name)


class ZoneArgs(Tagged):
    name: Annotated[Name, AfterValidator(_spelt)]
    """The domain, or the zone's id."""
    vpcs: Annotated[_Vpcs | None, Ref("aws_vpc", holds=False), Selector] = None
    """Makes it a private zone: all the VPCs of this region that see it."""
    private: Annotated[Flag | None, Selector] = None
    """Which is meant, of a public and a private zone. Default: private if `vpcs` is given."""
    comment: Annotated[_Comment | None, Api("HostedZoneConfig.Comment", "Config.Comment", "")] = (
        None
    )
    """Free text."""

    @model_validator(mode="after")
    def _consistent(self) -> "ZoneArgs":
        if self.vpcs and self.private is False:
            raise ValueError("a zone with `vpcs` is private; drop one of the two")
        return self


class Zone(AwsKind[ZoneArgs]):
    """
    Ensure that a hosted zone exists.

    ``get`` has the ``name_servers`` to give to the registrar. Private zones may share a name, so a
    state means the one that is in any of its ``vpcs``: to move a zone, list both for one run.

    .. code-block:: yaml

        example.com:
          aws_dns_zone.present:
            - comment: The shop

    These change in place:

    .. code-block:: yaml

        example.com:
          aws_dns_zone.present:
            - comment: The shop and the blog
            - tags: {team: web}
    """

    name, noun, arguments = "aws_dns_zone", "hosted zone", ZoneArgs
    service, key, missing = "route53", "Id", ("NoSuchHostedZone",)
    outputs: ClassVar = {
        "private": "Config.PrivateZone || `false`",
        "managed_by": "LinkedService.ServicePrincipal",
        **dict.fromkeys(("name_servers", "vpc_ids")),
    }
    reading = Read("list_hosted_zones", "HostedZones", arn="route53:hostedzone/(.+)")
    create_takes = ("vpcs", ...)
    creation = Create("create_hosted_zone", "HostedZone.Id", "HostedZoneExists")
    deletion = Delete("delete_hosted_zone", "HostedZoneDeleted", held=("HostedZoneNotEmpty",))
    tag_calls = Tagging("change_tags_for_resource", "change_tags_for_resource", "ResourceId")
    reads = ("GetHostedZone", "ListHostedZonesByName", "ListTagsForResources")
    calls = ("ChangeResourceRecordSets",)
    guarded, unique_name = True, False

    def convert(self, item: Reply) -> Resource:
        """The reference of a zone of ours names its stack, as the create takes no tags."""
        ours = _OUR_REFERENCE.fullmatch(item.get("CallerReference", ""))
        marks = {key: value for key, value in ours.groupdict().items() if value} if ours else {}
        named = {"id": item["Id"].rpartition("/")[2], "name": bare(item["Name"])}
        own: Resource = {"token": marks.get("token"), "marks": marks}
        own["token_is_own"] = bool(ours) if "CallerReference" in item else None
        return named | super().convert(item) | own

    def read(self, aws: Account, names: Sequence[str] | None, where: Where) -> list[Resource]:
        api = aws.api(self.service)
        if names is None or len(names) > 1:
            items = self.reading.listing(aws, self.service)
        elif is_zone_id(names[0]):
            items = api.all("get_hosted_zone", "[HostedZone][?Id]", Id=names[0], done=self.missing)
        else:
            # The list starts at the name, so its first page has all that matter.
            items = api.list_hosted_zones_by_name(DNSName=escaped(names[0])).get("HostedZones", [])
        found = {
            each["id"]: each
            for each in map(self.convert, items)
            if names is None or each["id"] in names or each["name"] in names
        }
        for item in (it for ids in chunks([*found], _MOST_TAGGED) for it in self._tags(aws, ids)):
            zone, fields = found[item["ResourceId"]], tagging.fields(item.get("Tags"))
            zone["tags"] = fields["tags"]
            zone["marks"] = fields["marks"] if fields["token"] else zone["marks"] | fields["marks"]
            if fields["token"] and zone["token_is_own"] is not None:
                zone["token_is_own"] = fields["token"] == zone["token"]
        return [each for each in found.values() if "tags" in each]

    def _tags(self, aws: Account, ids: list[str]) -> list[Reply]:
        try:
            reply = aws.api(self.service).list_tags_for_resources(
                ResourceType="hostedzone", ResourceIds=ids
            )
        except ProviderError as error:
            if error.code in self.missing:
                return [it for each in ids for it in self._tags(aws, [each])] if ids[1:] else []
            # Outside a stack, credentials that may not read tags can still manage records.
            if error.code not in DENIED or aws.stack:
                raise
            reply = {}
        return [*({"ResourceId": each} for each in ids), *reply.get("ResourceTagSets", ())]

    def canonical_name(self, aws: Account, name: str) -> str:
        return _spelt(super().canonical_name(aws, name))

    def call(self, aws: Account, call: str, found: Resource, **params: Any) -> Reply:
        return record_sets.call(aws, call, found, **params)

    @detail()
    def _servers_and_vpcs(self, aws: Account, found: Resource, wanted: None) -> Resource:
        reply = self.call(aws, "get_hosted_zone", found)
        here = [it for it in reply.get("VPCs", ()) if it.get("VPCRegion") == aws.session.region]
        return {
            "name_servers": reply.get("DelegationSet", {}).get("NameServers", []),
            "vpc_ids": sorted(each["VPCId"] for each in here),
        }

    def selected(self, reader: Reader, wanted: ZoneArgs) -> list[Resource]:
        private = bool(wanted.vpcs or wanted.private)
        zones = [
            each
            for each in reader.matches(self.name, wanted.name)
            if each["id"] == wanted.name or each["private"] == private
        ]
        if not wanted.vpcs:
            return zones
        vpcs = {each["id"] for name in wanted.vpcs for each in reader.matches("aws_vpc", name)}
        zones = [
            each if is_planned(each["id"]) else reader.call("aws_dns_zone.get", name=each["id"])
            for each in zones
        ]
        return [it for it in zones if it and (it["id"] == wanted.name or vpcs & {*it["vpc_ids"]})]

    def plan_absent(self, reader: Reader, wanted: ZoneArgs, matches: list[Resource]) -> Plan:
        if not wanted.given("private", "vpcs") and not is_zone_id(wanted.name):
            for each in reader.matches(self.name, wanted.name, private=True):
                reader.cloud.warn(
                    f"The private zone {label(each)} is left alone. To delete it, give `vpcs` or "
                    "`private: True`."
                )
        return super().plan_absent(reader, wanted, matches)

    def check_name(self, name: str) -> None:
        if is_zone_id(name):
            raise NotFound(f"No hosted zone has the id {name}. To create one, give its domain.")
        if not re.fullmatch(r"([^.*]{1,63}\.)*[^.*]{1,63}", name) or "://" in name:
            raise InputError(f"{name!r:.80} is no domain. Name the zone like example.com.")

    def planned(self, wanted: ZoneArgs) -> Resource:
        vpcs = wanted.vpcs or []
        return super().planned(wanted) | {"private": bool(vpcs), "vpc_ids": vpcs}

    def plan_create(self, wanted: ZoneArgs) -> Iterator[Step]:
        wanted.require("create a private zone", *["vpcs"] * bool(wanted.private))
        return super().plan_create(wanted)

    def plan_update(self, wanted: ZoneArgs, found: Resource) -> Iterator[Step]:
        leaving = set(found["vpc_ids"]) - set(wanted.vpcs) if wanted.vpcs else ()
        for step in super().plan_update(wanted, found):
            yield (
                dataclasses.replace(step, cuts=True) if leaving and "vpcs" in step.changes else step
            )

    def plan_delete(self, reader: Reader, wanted: ZoneArgs, found: Resource) -> Iterator[Step]:
        """The validation records that salt-ext wrote go with their zone."""
        ends = [
            (_RECORD, each["id"])
            for each in reader.select(_RECORD, zone=found["id"])
            if record_sets.only_validates(each["marks"])
        ]
        yield dataclasses.replace(self.delete_step(found), ends=ends)

    def send_create(self, aws: Account, wanted: ZoneArgs, params: Reply) -> Resource:
        name, vpcs = zone_name(wanted.name), [str(each) for each in wanted.vpcs or ()]
        config = {**(params["HostedZoneConfig"] or {}), "PrivateZone": bool(vpcs)}
        params = {"Name": escaped(name), "HostedZoneConfig": config}
        params["VPC"] = {"VPCId": vpcs[0], "VPCRegion": aws.region} if vpcs else None

        def send(attempt: Attempt) -> list[str]:
            reply = aws.api(self.service).create_hosted_zone(
                sending=attempt.sending,
                done=["HostedZoneAlreadyExists"],
                lagging=lambda error: error.code == "InvalidVPCId" and aws.window_left(vpcs[0]),
                CallerReference=f"salt-ext:{aws.stack or ''}:{attempt.token}",
                **params,
            )
            return (
                [zone_name(self.new_id(reply))] if reply else self._made(aws, name, attempt.token)
            )

        (new,) = CreateOnce(self, aws, name, params, send, client_token=True).once()
        zone = self.wait(aws, self.creation.waiter, {"id": new, "name": name})
        tags = self.create_tags(aws, name, wanted.tags, zone["token"])
        self.write_tags(aws, [zone], tags, ())
        marks = tagging.fields(tags)["marks"]
        zone = self.until(aws, zone, "show its tags", lambda it: it["marks"] == marks)
        return self.set_vpcs(aws, zone, vpcs) if vpcs[1:] else zone

    def _made(self, aws: Account, name: str, token: str) -> list[str]:
        """Route 53 refuses a reference that it has seen, even once its zone is deleted."""

        def probe() -> list[str]:
            if ids := [it["id"] for it in self.fetch(aws, [name], {}) if it["token"] == token]:
                return ids
            raise NotYet("not visible")

        if ids := within(aws.window, f"hosted zone {name} to show", probe):
            return ids
        raise TokenSpent(f"The hosted zone {name} was made, and is not to be seen. Run again.")

    def write_tags(
        self,
        aws: Account,
        resources: Sequence[Resource],
        put: Mapping[str, str],
        remove: Sequence[str],
    ) -> None:
        parts: list[Reply] = [{"RemoveTagKeys": each} for each in chunks(remove, _MOST_TAGGED)]
        parts += [{"AddTags": each} for each in chunks(tagging.to_api(put), _MOST_TAGGED)]
        for zone in resources:
            for part in parts:
                self.call(aws, "change_tags_for_resource", zone, ResourceType="hostedzone", **part)

    def send_delete(self, aws: Account, found: Resource) -> Reply:
        try:
            return super().send_delete(aws, found)
        except ProviderError as error:
            if error.code in self.deletion.held and not self.holders(aws, found):
                record_sets.drop_remains(aws, found)
            raise

    def is_exported(self, survey: Survey, found: Resource) -> bool:
        return not found["managed_by"] and super().is_exported(survey, found)

    def exported(self, survey: Survey, found: Resource) -> State:
        state = super().exported(survey, found)
        state.arguments = {key: value or None for key, value in state.arguments.items()}
        return state

    @operation("UpdateHostedZoneComment", updates=["comment"])
    def set_comment(self, aws: Account, zone: Found, comment: _Comment) -> Resource:
        """Change the zone's comment."""
        self.call(aws, "update_hosted_zone_comment", zone, Comment=comment)
        return self.until_shown(aws, zone, ZoneArgs.model_construct(comment=comment), "comment")

    @operation(
        "AssociateVPCWithHostedZone",
        "DisassociateVPCFromHostedZone",
        "ec2:DescribeVpcs",
        updates=["vpcs"],
    )
    def set_vpcs(self, aws: Account, zone: Found, vpcs: _Vpcs) -> Resource:
        """Let exactly these VPCs of the region see a private zone. New ones come first."""
        wanted = {str(it) for it in self.resolver(aws).names(Ref("aws_vpc"), vpcs)}

        def held() -> set[str]:
            return set(self.with_details(aws, zone)["vpc_ids"])

        before = held()
        for call, ids, inside in (
            ("associate_vpc_with_hosted_zone", wanted - before, True),
            ("disassociate_vpc_from_hosted_zone", before - wanted, False),
        ):
            for each in sorted(ids):
                try:
                    self.call(aws, call, zone, VPC={"VPCId": each, "VPCRegion": aws.region})
                except ProviderError:
                    # A repeat after a lost reply finds it done.
                    if (each in held()) != inside:
                        raise
        return self.until(aws, zone, check=lambda _: held() == wanted)
