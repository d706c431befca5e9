"""The Resource Groups Tagging API: moto's, with the resources that the sandbox holds itself."""

import re
from collections.abc import Iterator

from botocore import xform_name
from moto.core.resource_tagging import (
    TaggableResourcesMixin,
    TaggedResource,
    iter_taggable_backends,
    make_tag_matcher,
    match_resource_type,
)

from salt_ext.sandbox.aws.context import Context, action
from salt_ext.sandbox.aws.control.api import lag_key
from salt_ext.sandbox.aws.ec2.kinds import KINDS
from salt_ext.sandbox.aws.moto_adapter import backends
from salt_ext.sandbox.aws.stock.kinds import KINDS as STOCK_KINDS
from salt_ext.sandbox.aws.wire import REGION, Json


def _of_cloud_control(context: Context) -> Iterator[TaggedResource]:
    where = f"{context.call.region}:{context.account}"
    for type_name, resources in context.region.resources.items():
        _, service, noun = type_name.split("::")
        service, noun = service.lower(), xform_name(noun, "-")
        for key, held in resources.items():
            tags = held.get("Tags", {})
            if isinstance(tags, list):
                tags = {tag["Key"]: tag.get("Value", "") for tag in tags}
            if context.sees(lag_key(context, type_name, key)):
                arn = held.get("Arn", f"arn:aws:{service}:{where}:{noun}/{key}")
                yield TaggedResource(arn, tags, f"{service}:{noun}")


def _unknown_to_motos_index(context: Context) -> Iterator[TaggedResource]:
    """Yield the stock kinds whose backends hold tags by ARN, and which moto's index leaves out."""
    for kind in STOCK_KINDS.values():
        for backend in backends(kind.service):
            place = (backend.account_id, backend.region_name)
            here = place == (context.account, context.region.name) and hasattr(backend, "tagger")
            if here and not isinstance(backend, TaggableResourcesMixin):
                for arn in (each.arn for each in kind.things(backend).values()):
                    *_, service, _, _, resource = arn.split(":", 5)
                    resource_type = f"{service}:{re.split('[/:]', resource)[0]}"
                    tags = backend.tagger.get_tag_dict_for_resource(arn)
                    yield TaggedResource(arn, tags, resource_type)


def _resources(context: Context) -> Iterator[TaggedResource]:
    region, where = context.region, f"{context.call.region}:{context.account}"
    for kind in KINDS.values():
        # As on AWS, a dead resource stays listed for a while.
        for key in kind.store(region):
            if region.tags(key) and context.sees(key):
                arn = f"arn:aws:ec2:{where}:{kind.tag_type}/{key}"
                yield TaggedResource(arn, region.tags(key), f"ec2:{kind.tag_type}")
    for name, balancer in region.balancers.items():
        if context.sees(balancer.dns_name):
            arn = f"arn:aws:elasticloadbalancing:{where}:loadbalancer/{name}"
            yield TaggedResource(arn, balancer.tags, "elasticloadbalancing:loadbalancer")
    yield from _of_cloud_control(context)
    yield from _unknown_to_motos_index(context)
    rds = context.backend("rds")
    for group in (*rds.subnet_groups.values(), *rds.db_parameter_groups.values()):
        tags = {tag["Key"]: tag["Value"] for tag in group.get_tags()}
        yield TaggedResource(group.arn, tags, f"rds:{group.resource_type}")
    if region.name == REGION:
        route53 = context.backend("route53")
        for key in route53.zones:
            tags = route53.resource_tags.get(key, {})
            yield TaggedResource(f"arn:aws:route53:::hostedzone/{key}", tags, "route53:hostedzone")
    for backend in iter_taggable_backends(context.account, region.name):
        if backend is not region.ec2:
            yield from (it for it in backend.iter_tagged_resources() if context.sees(it.arn))


@action("resourcegroupstaggingapi", "GetResources")
def _get_resources(context: Context) -> Json:
    params = context.params
    matches, arns = make_tag_matcher(params.get("TagFilters")), params.get("ResourceARNList")
    # An ARN is listed once. If Cloud Control and its own service both hold it, the service counts.
    by_arn = {it.arn: it for it in _resources(context) if it.tags}
    found = [
        {"ResourceARN": it.arn, "Tags": [{"Key": k, "Value": v} for k, v in it.tags.items()]}
        for it in sorted(by_arn.values(), key=lambda it: it.arn)
        if matches(it.tags)
        and match_resource_type(it.resource_type, params.get("ResourceTypeFilters"))
        and (not arns or it.arn in arns)
    ]
    return {"ResourceTagMappingList": found}
