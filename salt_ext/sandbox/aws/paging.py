"""Pages of the services other than EC2, by botocore's paginator models."""

from functools import cache

from botocore.exceptions import DataNotFoundError
from botocore.loaders import Loader

from salt_ext.sandbox.aws.context import Context
from salt_ext.sandbox.aws.wire import AwsError, Json

# The size of a page if the caller names none, and the most that it may name.
_SIZES = {
    "autoscaling": (50, 100),
    "cloudcontrol": (100, 100),
    "cloudwatch": (50, 100),
    "elb": (400, 400),
    "elbv2": (400, 400),
    "iam": (100, 1000),
    "resourcegroupstaggingapi": (50, 100),
}
_UNLISTED = {
    ("autoscaling", "DescribeInstanceRefreshes"): {
        "input_token": "NextToken",
        "output_token": "NextToken",
        "limit_key": "MaxRecords",
        "result_key": "InstanceRefreshes",
    }
}


@cache
def models(service: str) -> Json:
    """Return botocore's paginator of each action of a service."""
    try:
        return Loader().load_service_model(service, "paginators-1")["pagination"]
    except DataNotFoundError:
        return {}


def size(context: Context, wanted: int) -> int:
    small = 0 if context.truth else context.state.world.faults.page_size
    return min(wanted, small or wanted)


def paged_answer(context: Context) -> Json:
    """Answer a call in full, then cut out the page that it asks for."""
    service, name = context.call.service, context.call.name
    model = service in _SIZES and models(service).get(name, _UNLISTED.get((service, name)))
    if not model or name in ("GetTagKeys", "GetTagValues"):
        return context.answer()
    usual, most = _SIZES[service]
    context.params = dict(context.params)
    token = context.params.pop(model["input_token"], None) or "page-0"
    limit = context.params.pop(model.get("limit_key"), None)
    if limit is not None and not 1 <= limit <= most:
        raise AwsError("ValidationError", f"{model['limit_key']} must be from 1 to {most}.")
    if not token.removeprefix("page-").isdigit():
        raise AwsError("InvalidNextToken", "The token is invalid.")
    result = context.answer()
    if not isinstance(result, dict):
        return result
    start = int(token.removeprefix("page-"))
    end = start + size(context, limit or (10**9 if context.truth else usual))
    keys = model["result_key"]
    seen = 0
    for key in [keys] if isinstance(keys, str) else keys:
        items = list(result.get(key) or ())
        result[key] = items[max(start - seen, 0) : max(end - seen, 0)]
        seen += len(items)
    result[model["output_token"]] = f"page-{end}" if seen > end else None
    if "more_results" in model:
        result[model["more_results"]] = seen > end
    return result
