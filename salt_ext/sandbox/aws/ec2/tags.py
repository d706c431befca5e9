"""EC2's tags, and the steps that every create shares."""

from typing import Any

from salt_ext.sandbox.aws.context import Context, action
from salt_ext.sandbox.aws.ec2.kinds import Kind
from salt_ext.sandbox.aws.wire import AwsError, Json


def check(tags: list[Json], existing: Any = ()) -> None:
    for tag in tags:
        key, value = tag.get("Key", ""), tag.get("Value", "")
        if key.lower().startswith("aws:"):
            message = "Tag keys starting with 'aws:' are reserved for internal use"
            raise AwsError("InvalidParameterValue", message)
        if not 0 < len(key) <= 128 or len(value) > 256:
            message = "A tag's key must have 1 to 128 characters, and its value at most 256"
            raise AwsError("InvalidParameterValue", message)
    keys = {*existing, *(tag["Key"] for tag in tags)}
    if sum(not key.startswith("aws:") for key in keys) > 50:
        raise AwsError("TagLimitExceeded", "The maximum number of Tags for a resource is 50.")


def check_specifications(params: Json, *types: str) -> None:
    for specification in params.get("TagSpecifications", ()):
        given, tags = specification.get("ResourceType"), specification.get("Tags", [])
        if given not in types:
            message = f"'{given}' is not a valid taggable resource type for this operation."
            raise AwsError("InvalidParameterValue", message)
        if not tags:
            raise AwsError("InvalidParameterValue", "Tag specification must have at least one tag")
        if len({tag.get("Key") for tag in tags}) < len(tags):
            raise AwsError("InvalidParameterValue", "Duplicate tag key specified.")
        check(tags)


def specified(params: Json, tag_type: str) -> dict[str, str]:
    return {
        tag["Key"]: tag.get("Value", "")
        for specification in params.get("TagSpecifications", ())
        if specification["ResourceType"] == tag_type
        for tag in specification["Tags"]
    }


def created(context: Context, kind: Kind, thing: Any, params: Json | None = None) -> Json:
    """Tag a new resource, start its lag, and return its view."""
    if tags := specified(context.params if params is None else params, kind.tag_type):
        context.ec2.tags[thing.id].update(tags)
    context.born(kind.name, thing.id)
    return kind.view(context.region, thing)


@action("ec2", "CreateTags")
def _create(context: Context) -> None:
    tags = context.need("Tags")
    for resource_id in context.need("Resources"):
        check(tags, context.region.tags(resource_id))
    for resource_id in context.params["Resources"]:
        context.ec2.tags[resource_id].update({tag["Key"]: tag.get("Value", "") for tag in tags})


@action("ec2", "DeleteTags")
def _delete(context: Context) -> None:
    wanted = context.params.get("Tags")
    for tag in wanted or ():
        check([tag])
    for resource_id in context.need("Resources"):
        tags = context.region.tags(resource_id)
        for tag in wanted or [{"Key": key} for key in tags if not key.startswith("aws:")]:
            if tag["Key"] in tags and tag.get("Value") in (None, tags[tag["Key"]]):
                del tags[tag["Key"]]
