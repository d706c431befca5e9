"""Functions and objects."""

import contextlib
import json

from botocore.exceptions import ClientError

from tests.kinds.witnesses.witness import HOW, Witness, edit, read, search, via


def _functions(client, name):
    found = read(client, "get_function", "@", FunctionName=name)
    return [found["Configuration"] | {"Tags": found.get("Tags")}] if found else []


def _permissions(client, function):
    policy = read(client, "get_policy", "Policy", FunctionName=function["FunctionName"])
    account = 'Condition.StringEquals."AWS:SourceAccount"'
    path = f"Statement[].{{principal: Principal.Service, source_account: {account}}}"
    return search(path, json.loads(policy or "{}"))


def _objects(client, name):
    """The example's bucket is the one whose name ends so."""
    found = []
    for bucket in read(client, "list_buckets", "Buckets[?ends_with(Name, 'main-site')].Name"):
        with contextlib.suppress(ClientError):
            reply = client.get_object(Bucket=bucket, Key=name)
            found.append(
                reply | {"Bucket": bucket, "Key": name, "Body": reply["Body"].read().decode()}
            )
    return found


WITNESSES = {
    "aws_lambda_function": Witness(
        "lambda",
        _functions,
        "{FunctionName: FunctionName}",
        {
            "source": HOW,
            "function_timeout": "Timeout",
            "environment": "Environment.Variables",
            "permissions": _permissions,
            "event_sources": via(
                "list_event_source_mappings",
                "EventSourceMappings[].{queue: EventSourceArn, batch_size: BatchSize}",
            ),
        },
        edit("function_timeout", "update_function_configuration", Timeout=5),
    ),
    "aws_s3_object": Witness(
        "s3",
        _objects,
        "{Bucket: Bucket, Key: Key}",
        {"contents": "Body"},
        edit("contents", "put_object", Body=b"edited"),
    ),
}
