"""What a minion can do alone: the execution module infra, and references under state.apply."""

import json

import pytest

from tests.stack.support import VPC, backwards, subnet
from tests.support.stack import check_stack

OWN_ARN = """
{% set arn = salt[kind ~ '.ref']('files', 'arn') %}
files:
  {{ kind }}.present:
    - policy:
        Version: '2012-10-17'
        Statement: [{Effect: Deny, Principal: '*', Action: '{{ action }}', Resource: '{{ arn }}'}]
"""


@pytest.mark.cli
@pytest.mark.slow
def test_salt_call_builds_checks_and_removes_a_stack_that_is_written_backwards(cloud, salt_call):
    sls = salt_call.sls_name(backwards("stack"))

    def call(function, *arguments, code=0):
        finished = salt_call("--retcode-passthrough", f"infra.{function}", sls, *arguments)
        assert finished.code == code and "Traceback" not in finished.err, finished
        return finished

    assert call("validate").returned["faults"] == []
    assert call("drift", "stack=blue", code=2).returned["totals"]["create"] == 7
    assert cloud.writes() == []
    call("apply", "stack=blue")
    check_stack(cloud)
    assert call("plan", "stack=blue", "--out=infra").out.strip() == "local:\n  7 unchanged."
    assert call("output", "stack=blue").returned["outputs"]["demo-vpc"]["id"].startswith("vpc-")
    assert "only on the master" in call("apply", "enroll=True", code=1).returned["error"]
    call("destroy", "stack=blue", "confirm=True")
    assert cloud.leftovers() == []


def test_a_name_that_the_run_declares_later_says_so(highstate):
    failures = highstate({"a": subnet(1), **VPC}).failures
    assert "this run declares it later, in the state main" in failures["a"]
    assert "`require`" in failures["a"] and "`infra.apply`" in failures["a"]


@pytest.mark.parametrize(
    ("kind", "action"), [("aws_s3_bucket", "s3:DeleteBucket"), ("aws_sqs_queue", "sqs:PurgeQueue")]
)
def test_a_policy_may_refer_to_its_own_resource(cloud, highstate, kind, action):
    sls = f"{{% set kind, action = '{kind}', '{action}' %}}" + OWN_ARN
    assert "(known after apply)" in str(highstate(sls, test=True).ok().changes)
    assert cloud.writes() == []
    made = highstate(sls).ok()["files"]
    assert made["action"] == "create" and "policy" in made["changes"]
    if kind == "aws_s3_bucket":
        policy = cloud.aws("s3").get_bucket_policy(Bucket="files")["Policy"]
    else:
        sqs = cloud.aws("sqs")
        url = sqs.get_queue_url(QueueName="files")["QueueUrl"]
        policy = sqs.get_queue_attributes(QueueUrl=url, AttributeNames=["All"])["Attributes"][
            "Policy"
        ]
    assert json.loads(policy)["Statement"][0]["Resource"].endswith(":files")
    highstate(sls).unchanged()


@pytest.mark.cli
@pytest.mark.slow
def test_a_bad_ref_gives_one_message(cloud, salt_call):
    sls = "q: {aws_sqs_queue.present: [tags: {a: \"{{ salt['aws_vpc.ref']('main', 'idd') }}\"}]}\n"
    for program, function in (("salt-call", "state.apply"), ("salt-run", "infra.apply")):
        finished = salt_call(function, salt_call.sls_name(sls), program=program)
        assert finished.code == 1 and "Traceback" not in finished.out + finished.err
        assert finished.out.count("did you mean `id`") == 1
    assert cloud.calls == []
