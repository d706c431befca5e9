"""Public certificates."""

import dataclasses
from collections.abc import Iterable, Iterator, Sequence
from typing import Annotated, Any, ClassVar, cast

from pydantic import AfterValidator, Field

from salt_ext.aws import tag_index, tagging
from salt_ext.aws.acm import validation
from salt_ext.aws.arguments import Tagged, spelled
from salt_ext.aws.calls import Create, Delete, Tagging
from salt_ext.aws.client import Account, Reply
from salt_ext.aws.kind import AwsKind
from salt_ext.aws.reading import Read
from salt_ext.aws.route53.names import DomainName, ZoneName, bare, is_within
from salt_ext.core import clock, registry
from salt_ext.core.dependents import dependent
from salt_ext.core.errors import InputError, WaitTimeout
from salt_ext.core.fields import Api, Fixed, Ref, Required
from salt_ext.core.finder import not_found
from salt_ext.core.kind import REPLACE_IT
from salt_ext.core.operation import Found, operation
from salt_ext.core.parallel import in_parallel
from salt_ext.core.plan import Changes, Plan, Resolved, Step, change, is_planned, target_of
from salt_ext.core.reader import Reader
from salt_ext.core.resource import (
    Resource,
    Where,
    handles_of,
    is_ours,
    label,
    mark_of,
    only,
    preferred,
    satisfies,
)
from salt_ext.core.survey import State, Survey
from salt_ext.core.values import Flag, Many, matching

BALANCER, ZONE = "aws_load_balancer", "aws_dns_zone"
_PENDING = "PENDING_VALIDATION"
_SPENT = ("FAILED", "VALIDATION_TIMED_OUT", "REVOKED", "EXPIRED", "INACTIVE")
_ALGORITHMS = ("RSA_2048", "EC_prime256v1", "EC_secp384r1")
_LISTED = (*_ALGORITHMS, "RSA_1024", "RSA_3072", "RSA_4096", "EC_secp521r1")
"""Unless it is told otherwise, ACM lists only some RSA keys."""
_UNDELEGATED_TIMEOUT = 120.0
"""Nobody can have delegated a domain to a zone that is new, so a long wait would be in vain."""
_INDEXED_AFTER = 3600.0
"""Seconds by which the index of tags is sure to know a new certificate."""
_Domain = Annotated[
    DomainName, matching(r"(\*\.)?([a-z0-9-]{1,63}\.)+[a-z0-9-]{2,63}", "a domain name")
]
_Domains = Annotated[
    Many[_Domain], Field(min_length=1), AfterValidator(lambda it: list(dict.fromkeys(it)))
]
_Zones = Annotated[Many[ZoneName], Field(min_length=1)]
_Algorithm = Annotated[str, spelled(*_ALGORITHMS)]


class CertificateArgs(Tagged):
    domains: Annotated[_Domains | None, Api("SubjectAlternativeNames"), Required, Fixed] = None
    """Such as `example.com` and `'*.example.com'`. A new one has the first as its subject."""
    key_algorithm: Annotated[_Algorithm | None, Api("KeyAlgorithm", default="RSA_2048"), Fixed] = (
        None
    )
    """`RSA_2048` (the default), `EC_prime256v1` or `EC_secp384r1`."""
    validation_zone: Annotated[_Zones | None, Ref(ZONE, key="validation_zone_ids")] = None
    """The public hosted zone, or zones, in which its validation records are kept."""
    wait: Flag | None = None
    """Wait until it is issued. Default: True with `validation_zone`."""


class Certificate(AwsKind[CertificateArgs]):
    """
    Ensure that ACM has a certificate for these domains. It is found by its tag ``Name``.

    Without ``validation_zone``, create the ``validation_records`` of the return's ``resource``
    yourself. A replace waits for the new one, moves the run's load balancers to it, and then
    deletes the old one. Validation records outlive it: a certificate of any region may share them.

    .. code-block:: yaml

        www:
          aws_certificate.present:
            - domains: [example.com, '*.example.com']
            - validation_zone: example.com

    These change in place:

    .. code-block:: yaml

        www:
          aws_certificate.present:
            - tags: {team: web}
    """

    name, noun, arguments = "aws_certificate", "certificate", CertificateArgs
    service, key, missing = "acm", "CertificateArn", ("ResourceNotFoundException",)
    outputs: ClassVar = {
        "id": key,
        "arn": key,
        "state": "Status",
        "state_reason": "FailureReason || RevocationReason",
        "type": "Type",
        "managed_by": "ManagedBy",
        "in_use_by": "sort(InUseBy || `[]`)",
        **dict.fromkeys(("expires", "validation_records", "validation_zone_ids")),
    }
    reading = Read(
        "list_certificates",
        "CertificateSummaryList",
        arn="acm:certificate/.+",
        params={"Includes": {"keyTypes": _LISTED}, "MaxItems": 1000},
        tags_call="list_tags_for_certificate",
    )
    failed_states: ClassVar = dict.fromkeys(_SPENT, REPLACE_IT)
    creation = Create(
        "request_certificate",
        key,
        "CertificateRequested",
        token="IdempotencyToken",
        token_dashes=False,
    )
    deletion = Delete("delete_certificate", "CertificateDeleted", ("ResourceInUseException",))
    tag_calls = Tagging("add_tags_to_certificate", "remove_tags_from_certificate", key)
    reads = ("DescribeCertificate",)
    calls = ("aws_dns_record.list", "route53:ChangeResourceRecordSets")
    absent_operations = ("hand_over",)
    named_by_tag = coexists = guarded = True
    timeout = 2700.0

    def convert(self, item: Reply) -> Resource:
        found, expires = super().convert(item), item.get("NotAfter")
        domains = filter(None, [item.get("DomainName"), *sorted(found["domains"] or ())])
        options = (each.get("ResourceRecord") for each in item.get("DomainValidationOptions", ()))
        records = sorted({(bare(it["Name"]), bare(it["Value"])) for it in options if it})
        if found["domains"] is None:
            found["assumed"] = [*found.get("assumed", ()), "domains"]
        return found | {
            "domains": list(dict.fromkeys(each.lower() for each in domains)),
            # ACM takes RSA_2048, and describes it as RSA-2048.
            "key_algorithm": found["key_algorithm"].replace("-", "_"),
            "expires": expires and expires.isoformat(),
            "validation_records": [{"name": name, "value": value} for name, value in records],
        }

    def read(self, aws: Account, names: Sequence[str] | None, where: Where) -> list[Resource]:
        api = aws.api(self.service)

        def is_meant(own: Resource) -> bool:
            named = names is None or not handles_of(own, aws.stack).isdisjoint(names)
            return named and satisfies(own, {key: where[key] for key in where.keys() & own.keys()})

        def if_meant(arn: str) -> Resource | None:
            reply = api.list_tags_for_certificate(CertificateArn=arn, done=self.missing)
            if not reply or not is_meant(own := _tagged(arn, tagging.fields(reply.get("Tags")))):
                return None
            item = api.describe_certificate(CertificateArn=arn, done=self.missing).get(
                "Certificate"
            )
            return item and self.convert(item) | own

        def meant(arns: Iterable[str]) -> list[Resource]:
            return [each for each in in_parallel(if_meant, arns) if each]

        if names is not None and all(each.startswith("arn:") for each in names):
            return meant(each for each in names if f":acm:{aws.region}:" in each)
        listed = {each[self.key]: each for each in self.reading.listing(aws, self.service)}
        if (index := tag_index.of_many(aws, "acm:certificate", len(listed))) is None:
            return meant(listed)
        # The index leaves out what has no tags, and what is too new for it.
        known = {
            arn: _tagged(arn, index.get(arn) or tagging.fields(None))
            for arn, summary in listed.items()
            if arn in index or not _is_new(summary)
        }
        others = {arn: own for arn, own in known.items() if not is_meant(own)}
        found = meant(arn for arn in listed if arn not in others)
        if set(names or ()).difference(*(handles_of(each, aws.stack) for each in found)):
            # It also trails a rename, which a run of this stack may just have made.
            found += meant(
                arn
                for arn, own in others.items()
                if is_ours(own) and mark_of(own, "stack") == aws.stack
            )
        return found

    def selected(self, reader: Reader, wanted: CertificateArgs) -> list[Resource]:
        """The index has no last word on a missing name: those of the same domains are read too."""
        if (found := super().selected(reader, wanted)) or not wanted.domains or reader.batched:
            return found
        summaries = self.reading.listing(cast(Account, reader.cloud), self.service)
        arns = [it[self.key] for it in summaries if it.get("DomainName") in wanted.domains]
        alike = reader.many(self.name, arns)
        return [each for each in alike if wanted.name in handles_of(each, reader.cloud.stack)]

    def holders(self, aws: Account, found: Resource) -> list[Resource]:
        """ACM goes on listing a balancer of the account for a while after it has let go."""
        holders = super().holders(aws, found)
        for arn in (each for each in found["in_use_by"] if each.count(":") >= 5):
            _, _, service, _, account, *_ = arn.split(":")
            ours = service == "elasticloadbalancing" and account == found["id"].split(":")[4]
            holders.append(dependent(f"aws_{service}_resource", {"id": arn}, leaving=ours))
        return holders

    def resolve(
        self, reader: Reader, wanted: CertificateArgs, found: Resource | None
    ) -> CertificateArgs:
        zones = []
        for name in wanted.validation_zone or ():
            namesakes = reader.matches(ZONE, name, private=False) or reader.matches(ZONE, name)
            zone = _the_public(namesakes, name)
            zones.append(Resolved.to(registry.kind(ZONE).noted(reader.cloud, [zone])[0], name))
        for domain in (wanted.domains or ()) if zones else ():
            validation.zone_for(domain, [*map(target_of, zones)])
        return wanted.but(validation_zone=zones or None)

    def observe(self, reader: Reader, wanted: CertificateArgs, found: Resource) -> Resource:
        if not wanted.validation_zone or found["state"] in _SPENT or self.immovable(wanted, found):
            return found
        missing, zones = [], [*map(target_of, wanted.validation_zone)]
        for each in found["validation_records"]:
            zone = validation.zone_for(each["name"], zones)
            held = reader.select("aws_dns_record", names=[each["name"]], zone=zone["id"])
            record = next((it for it in held if it["type"] == "CNAME"), None)
            missing += [] if validation.is_written(each, record) else [each["name"]]
        return found | {"missing_records": missing}

    def finish(self, reader: Reader, wanted: CertificateArgs, plan: Plan) -> Plan:
        found = plan.resource
        if found and found["state"] == _PENDING and not wanted.validation_zone:
            records = (f"{it['name']} CNAME {it['value']}" for it in found["validation_records"])
            plan.notes.append(f"It is issued once DNS has: {'; '.join(records)}.")
        return super().finish(reader, wanted, plan)

    def plan_delete(
        self, reader: Reader, wanted: CertificateArgs, found: Resource
    ) -> Iterator[Step]:
        names = ", ".join(each["name"] for each in found["validation_records"])
        note = f"Its validation records stay, since others may share them: {names}."
        if found["in_use_by"]:
            yield dataclasses.replace(self.step("hand_over", found, {}), cuts=True)
        for step in super().plan_delete(reader, wanted, found):
            yield dataclasses.replace(step, note=note) if found["validation_zone_ids"] else step

    def compare(self, wanted: CertificateArgs, found: Resource, name: str) -> Changes:
        if name == "domains" and set(wanted.domains or ()) == set(found["domains"] or ()):
            return {}
        if name != "validation_zone":
            return super().compare(wanted, found, name)
        if missing := found.get("missing_records"):
            return change("validation_records", [], missing)
        unwritten = not is_planned(found["id"]) and (
            found["state"] is None or _lacks_records(found)
        )
        return change(name, None, wanted.validation_zone) if unwritten else {}

    def replace_blockers(
        self, reader: Reader, wanted: CertificateArgs, found: Resource
    ) -> list[Resource]:
        if not wanted.validation_zone and not wanted.wait:
            raise InputError(
                f"Certificate {label(found)} can be replaced only once the new one is issued. "
                "Give `validation_zone`, or `wait: True` if you keep its records elsewhere."
            )
        return [
            each
            for each in self.blockers(reader, wanted, found)
            if each["kind"] != BALANCER
            or not reader.is_declared(BALANCER, each["name"], each["id"])
        ]

    def planned(self, wanted: CertificateArgs) -> Resource:
        return super().planned(wanted) | {"validation_records": []}

    def plan_update(self, wanted: CertificateArgs, found: Resource) -> Iterator[Step]:
        yield from super().plan_update(wanted, found)
        zones, new = wanted.validation_zone, found["state"] is None
        if changes := self.changes(wanted, found, "validation_zone"):
            yield self.step("write_records", found, changes, zones=zones)
        waits = bool(zones) if wanted.wait is None else wanted.wait
        if waits and (new or found["state"] == _PENDING) and not is_planned(found["id"]):
            yield self.step("wait_issued", found, change("state", found["state"], "ISSUED"))

    def is_exported(self, survey: Survey, found: Resource) -> bool:
        requested = found["type"] == "AMAZON_ISSUED" and not found["managed_by"]
        return requested and found["state"] not in _SPENT and super().is_exported(survey, found)

    def exported(self, survey: Survey, found: Resource) -> State:
        zones = [each for each in found["validation_zone_ids"] if survey.get(ZONE, each)]
        state = super().exported(survey, found | {"validation_zone_ids": zones or None})
        state.arguments["wait"] = False if zones and found["state"] == _PENDING else None
        return state

    def send_create(self, aws: Account, wanted: CertificateArgs, params: Reply) -> Resource:
        domains = wanted.domains or []
        params |= {"DomainName": domains[0], "SubjectAlternativeNames": domains[1:] or None}
        return super().send_create(aws, wanted, params | {"ValidationMethod": "DNS"})

    @operation(f"{BALANCER}.swap_certificate")
    def hand_over(self, aws: Account, certificate: Found) -> Resource | None:
        """Move the load balancers to the certificate that a replace has made, and return that."""
        if not (successor := self.successor(aws, certificate)):
            return None
        successor = self.wait_issued(aws, successor)
        balancers: Any = registry.kind(BALANCER)
        for each in self.holders(aws, certificate):
            if each["kind"] == BALANCER:
                balancers.swap_certificate(aws, each, certificate, successor)
        return successor

    @operation(example="www example.com")
    def write_records(self, aws: Account, certificate: Found, zones: _Zones) -> Resource:
        """Write the certificate's validation records into these public hosted zones."""
        homes = [_public_zone(aws, each) for each in zones]
        if _lacks_records(certificate):
            certificate = self.wait(aws, self.creation.waiter, certificate)
        places = [
            (validation.zone_for(it["name"], homes), it) for it in certificate["validation_records"]
        ]
        # The mark comes first: by it the certificate holds its zones.
        ids = " ".join(sorted({zone["id"] for zone, _ in places}))
        if ids and certificate["marks"].get("zones") != ids:
            certificate = self.set_marks(aws, certificate, {"zones": ids})
        for zone, record in places:
            validation.write(aws, zone, record)
        return certificate

    @operation()
    def wait_issued(self, aws: Account, certificate: Found) -> Resource:
        """Wait until the certificate is issued. ACM must find its records in public DNS."""
        new = [it for it in certificate["validation_zone_ids"] if _is_undelegated(aws, it)]
        patient = aws.with_timeout(aws.patience(_UNDELEGATED_TIMEOUT)) if new else aws
        try:
            return self.wait(patient, "CertificateIssued", certificate)
        except WaitTimeout as error:
            advice = (_delegation(aws, it) for it in new or certificate["validation_zone_ids"])
            raise WaitTimeout(" ".join([str(error), *advice]).strip()) from None


def _is_undelegated(aws: Account, zone_id: str) -> bool:
    """Whether salt-ext has only just made the zone, and no zone of the account is above it."""
    zones = registry.kind(ZONE)
    if zones.lag_left(aws, zone_id) <= 0:
        return False
    name = zones.need(aws, zone_id)["name"]
    others = (it for it in zones.find(aws) if it["name"] != name and not it["private"])
    return not any(is_within(name, each["name"]) for each in others)


def _delegation(aws: Account, zone_id: str) -> str:
    """Return the sentence that says where the domain of a zone must be delegated to."""
    if not (zone := registry.kind(ZONE).get(aws, zone_id)):
        return ""
    return (
        f"ACM sees the zone {zone['name']} only once the domain's registrar, or the zone above it, "
        f"names these servers: {', '.join(zone['name_servers'])}."
    )


def _tagged(arn: str, fields: Resource) -> Resource:
    """All that a certificate's tags say of it."""
    zones = fields["marks"].get("zones", "").split()
    return fields | {"id": arn, "name": fields["tags"].get("Name"), "validation_zone_ids": zones}


def _is_new(summary: Reply) -> bool:
    made = summary.get("CreatedAt") or summary.get("ImportedAt")
    return not made or made.timestamp() > clock.now() - _INDEXED_AFTER


def _lacks_records(found: Resource) -> bool:
    """ACM names them some seconds after the request."""
    return found["state"] == _PENDING and not found["validation_records"]


def _public_zone(aws: Account, name: str) -> Resource:
    known = aws.work.reads.get((ZONE, name))
    namesakes = [known] if known else registry.kind(ZONE).find(aws, [name])
    return _the_public(preferred(namesakes, aws.stack, name), name)


def _the_public(namesakes: list[Resource], name: str) -> Resource:
    public = [each for each in namesakes if not each["private"]]
    if zone := only(public, "public hosted zone", name):
        return zone
    if namesakes:
        raise InputError(f"The zone {name} is private, and ACM looks only at public DNS.")
    raise not_found("hosted zone", name)
