"""DynamoDB: a refusal where moto fails, and tags that replace those of the same key."""

from typing import Any

from salt_ext.sandbox.aws.context import Context, action
from salt_ext.sandbox.aws.wire import AwsError


@action("dynamodb", "UpdateTable")
def _update(context: Context) -> Any:
    table = context.backend("dynamodb").tables.get(context.need("TableName"))
    held = {each.name for each in table.global_indexes} if table else set()
    for each in context.params.get("GlobalSecondaryIndexUpdates", ()):
        if each.get("Create", {}).get("IndexName") in held:
            raise AwsError(
                "ValidationException", "Attempting to create an index which already exists"
            )
    return context.moto()


@action("dynamodb", "TagResource")
def _tag(context: Context) -> Any:
    keys = [each["Key"] for each in context.need("Tags")]
    context.backend("dynamodb").untag_resource(context.need("ResourceArn"), keys)
    return context.moto()
