"""EC2's describes: lag, stale reads, filters and pages."""

import itertools
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any

from salt_ext.sandbox.aws import paging
from salt_ext.sandbox.aws.context import Context, action
from salt_ext.sandbox.aws.ec2 import filters, kinds
from salt_ext.sandbox.aws.ec2.kinds import Kind
from salt_ext.sandbox.aws.state import Region
from salt_ext.sandbox.aws.wire import AwsError, Json

Rows = Iterable[tuple[int, Json]]


def view_of(region: Region, kind: Kind, thing: Any) -> Json:
    view = kind.view(region, thing)
    if kind is kinds.INSTANCE:
        view |= {"ReservationId": thing.reservation_id, "OwnerId": region.account}
    return view


def rows(context: Context, kind: Kind, ids: list[str]) -> Iterator[tuple[int, Json]]:
    """What a describe finds, each with its place in the region's order."""
    region, params = context.region, context.params
    tests = filters.parse(params.get("Filters") or params.get("Filter") or [])
    store, stale = kind.store(region), context.stale(kind.name)
    for key in ids:
        if not ((key in store or key in stale) and context.sees(key)):
            raise kind.missing(key)
    keys = list(dict.fromkeys(ids) if ids else store)
    for name, test in tests:
        if filters.is_tag(name):
            tags = region.ec2.tags
            keys = [key for key in keys if test(filters.tag_values(name, tags.get(key, {})))]
        elif name not in kind.filters:
            raise filters.invalid(name)
        elif values := kind.quick.get(name):
            keys = [key for key in keys if key in store and test(values(store[key]))]
    candidates = dict.fromkeys([*keys, *(key for key in stale if not ids or key in ids)])
    start = _start(params)
    for serial, key in sorted((region.serials[key], key) for key in candidates):
        if serial >= start:
            view = stale.get(key) or view_of(region, kind, store[key])
            if filters.passes(tests, view, kind.filters) and context.sees(key):
                yield serial, view


def _start(params: Json) -> int:
    token = params.get("NextToken", "from-0").removeprefix("from-")
    if not token.isdigit():
        raise AwsError("InvalidPaginationToken", "The pagination token is invalid.")
    return int(token)


def page(context: Context, found: Rows, key: str, least: int = 5, most: int = 1000) -> Json:
    limit = context.params.get("MaxResults")
    if limit is not None and not least <= limit <= most:
        raise AwsError(
            "InvalidParameterValue",
            f"Value ( {limit} ) for parameter maxResults is invalid. "
            f"Expecting a value from {least} to {most}.",
        )
    size = paging.size(context, limit or 10**9)
    taken = list(itertools.islice(found, size + 1))
    token = f"from-{taken.pop()[0]}" if len(taken) > size else None
    return {key: [view for _, view in taken], "NextToken": token}


def page_of_list(context: Context, views: list[Json], key: str, **limits: int) -> Json:
    found = itertools.islice(enumerate(views), _start(context.params), None)
    return page(context, found, key, **limits)


def describe(
    context: Context, kind: Kind, ids: list[str], keep: Callable[[Json], bool] = bool
) -> Json:
    key = kind.noun if kind is kinds.DHCP_OPTIONS else f"{kind.noun}s"
    found = (row for row in rows(context, kind, ids) if keep(row[1]))
    if ids and "MaxResults" not in context.params:
        return {key: [view for _, view in found]}
    return page(context, found, key, kind.least, kind.most)


def _plainly(kind: Kind, context: Context) -> Json:
    return describe(context, kind, context.params.get(f"{kind.noun}Ids", []))


for _kind in (
    *(kinds.VPC, kinds.SUBNET, kinds.INTERNET_GATEWAY, kinds.ROUTE_TABLE, kinds.NAT_GATEWAY),
    *(kinds.RULE, kinds.VOLUME, kinds.NETWORK_INTERFACE, kinds.PEERING),
    *(kinds.VPC_ENDPOINT, kinds.EGRESS_ONLY_GATEWAY, kinds.NETWORK_ACL),
):
    action("ec2", f"Describe{_kind.noun}s")(partial(_plainly, _kind))
action("ec2", "DescribeDhcpOptions")(partial(_plainly, kinds.DHCP_OPTIONS))


def ids_of_names(context: Context, kind: Kind, names: list[str], code: str = "") -> list[str]:
    found = {name: kinds.named(context, kind, name) for name in names}
    for name, thing in found.items():
        if thing is None:
            label = kind.tag_type.replace("-", " ")
            raise AwsError(code or kind.not_found, f"The {label} '{name}' does not exist")
    return [thing.id for thing in found.values()]


@action("ec2", "DescribeInstances")
def _instances(context: Context) -> Json:
    ids = context.params.get("InstanceIds", [])
    if ids and "MaxResults" in context.params:
        raise AwsError(
            "InvalidParameterCombination",
            "The parameter instancesSet cannot be used with the parameter maxResults",
        )
    result = describe(context, kinds.INSTANCE, ids)
    reservations: dict[str, Json] = {}
    for view in result.pop("Instances"):
        empty = {"ReservationId": view["ReservationId"], "OwnerId": view["OwnerId"], "Groups": []}
        reservation = reservations.setdefault(view["ReservationId"], {**empty, "Instances": []})
        reservation["Instances"].append({k: v for k, v in view.items() if k not in empty})
    return {**result, "Reservations": list(reservations.values())}


@action("ec2", "DescribeKeyPairs")
def _key_pairs(context: Context) -> Json:
    params = context.params
    ids = ids_of_names(context, kinds.KEY_PAIR, params.get("KeyNames", []))
    views = [view for _, view in rows(context, kinds.KEY_PAIR, ids + params.get("KeyPairIds", []))]
    hidden = {} if params.get("IncludePublicKey") else {"PublicKey": None}
    return {"KeyPairs": [view | hidden for view in views]}


@action("ec2", "DescribeTags")
def _tags(context: Context) -> Json:
    region, wanted = context.region, context.params.get("Filters", [])
    stores = {name: kind.store(region) for name, kind in kinds.KINDS.items()}
    by_id = [test for name, test in filters.parse(wanted) if name == "resource-id"]
    views = []
    for key, tags in region.ec2.tags.items():
        kind = kinds.kind_of(key)
        if all(test([key]) for test in by_id) and (not kind or key in stores[kind.name]):
            where = {"ResourceId": key, "ResourceType": kind and kind.tag_type}
            for tag in region.tag_list(key) if tags and context.sees(key) else ():
                views.append({**where, **tag, "Tags": [tag]})
    known = filters.paths("resource-id resource-type key value")
    return page_of_list(context, filters.select(wanted, views, known), "Tags")
