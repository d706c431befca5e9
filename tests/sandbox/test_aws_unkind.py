"""The unkind sandbox: any order, empty pages and passing refusals, all from a seed."""

from fnmatch import fnmatchcase

import pytest
from moto.core.utils import get_service_model

from salt_ext.sandbox import Unkindness
from salt_ext.sandbox.aws import unkind

NAMES = [f"name-{letter}" for letter in "abcdefgh"]
# A service for each way in which a reply is made: by us, and by moto as JSON or as XML.
LISTINGS = {
    "ec2": (
        lambda ec2, name: ec2.create_security_group(GroupName=name, Description="-"),
        ("describe_security_groups", {"MaxResults": 100}),
        "SecurityGroups[?GroupName != 'default'][].GroupName",
    ),
    "secretsmanager": (
        lambda secrets, name: secrets.create_secret(Name=name),
        ("list_secrets", {}),
        "SecretList[].Name",
    ),
    "sns": (
        lambda sns, name: sns.create_topic(Name=name),
        ("list_topics", {}),
        "Topics[].TopicArn",
    ),
}


def pages_of(client, service):
    call, params = LISTINGS[service][1]
    return client.get_paginator(call).paginate(**params)


def listed(client, service):
    return [it.rpartition(":")[2] for it in pages_of(client, service).search(LISTINGS[service][2])]


@pytest.fixture(params=LISTINGS)
def service(request, cloud):
    for name in NAMES:
        LISTINGS[request.param][0](cloud.aws(request.param), name)
    return request.param


def test_a_seed_decides_the_order_of_a_listing(cloud, aws_client, service):
    orders = []
    for seed in ("one", "one", "two"):
        cloud.unkindness = Unkindness(seed, refusals=0, empty_pages=0)
        orders.append(listed(aws_client(service), service))

    assert NAMES != orders[0] == orders[1] != orders[2]
    assert sorted(orders[0]) == NAMES == listed(cloud.aws(service), service)


def test_a_listing_goes_on_after_an_empty_page(cloud, aws_client, service):
    cloud.unkindness = Unkindness(refusals=0, empty_pages=1)

    first, _ = pages_of(aws_client(service), service)

    assert [value for value in first.values() if isinstance(value, list)] == [[]]
    assert sorted(listed(aws_client(service), service)) == NAMES


def test_an_order_that_aws_promises_is_kept(cloud, aws_client):
    for name in NAMES:
        cloud.aws("logs").create_log_group(logGroupName=name)
    cloud.unkindness = Unkindness(empty_pages=0)

    groups = aws_client("logs").describe_log_groups()["logGroups"]

    assert [each["logGroupName"] for each in groups] == NAMES


def test_a_refused_call_takes_no_effect_and_is_not_logged(cloud, aws_client, aws_error):
    cloud.unkindness = Unkindness(refusals=1)

    with aws_error("OperationAbortedException"):
        aws_client("logs").create_log_group(logGroupName="app")

    assert (cloud.leftovers(), cloud.calls) == ([], [])
    assert cloud.unkindness.done == [("CreateLogGroup", "OperationAbortedException")]


def test_each_refusal_is_one_that_botocore_documents():
    for service, pattern, code, _ in unkind.REFUSALS:
        if service not in ("ec2", "s3"):
            model = get_service_model(service)
            actions = (it for it in model.operation_names if fnmatchcase(it, pattern))
            errors = (it for action in actions for it in model.operation_model(action).error_shapes)
            assert code in {each.error_code for each in errors}, (service, code)


def test_tests_are_unkind_by_default(cloud):
    assert cloud.unkindness


@pytest.mark.orderly
def test_a_mark_turns_it_off(cloud):
    assert cloud.unkindness is None
