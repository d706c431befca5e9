"""``boto_lambda``."""

import io
import json
import zipfile

import pytest

from salt_ext.aws.serverless import code
from salt_ext.core.resource import digest
from tests.legacy.support import JOB
from tests.support.minion import state

IN_S3 = {"S3Bucket": "builds", "S3Key": "job.zip"}
INVOKE = {"Action": "lambda:InvokeFunction", "Principal": "sns.amazonaws.com"}


@pytest.fixture
def role(cloud):
    trust = '{"Statement": [{"Effect": "Allow", "Principal": "*", "Action": "sts:AssumeRole"}]}'
    cloud.aws("iam").create_role(RoleName="job", AssumeRolePolicyDocument=trust)


def archive(text):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as file:
        file.writestr("job.py", text)
    return buffer.getvalue()


def deployed(cloud):
    return cloud.aws("lambda").get_function(FunctionName="job")["Configuration"]["CodeSha256"]


def statements(cloud):
    api = cloud.aws("lambda")
    try:
        return json.loads(api.get_policy(FunctionName="job")["Policy"])["Statement"]
    except api.exceptions.ResourceNotFoundException:
        return []


def test_new_code_is_deployed_once(cloud, s3, role, converge, unchanged):
    converge("boto_lambda.function_present", "f", **JOB, **IN_S3)
    s3.put_object(Bucket="builds", Key="job.zip", Body=b"two")
    converge("boto_lambda.function_present", "f", **JOB, **IN_S3)
    assert deployed(cloud) == code.sha256(b"two")
    s3.delete_object(Bucket="builds", Key="job.zip")
    unchanged("boto_lambda.function_present", "f", **JOB | {"Runtime": "python2.7"}, **IN_S3)
    s3.put_object(Bucket="builds", Key="job.zip", Body=b"three")
    converge("boto_lambda.function_present", "f", **JOB, **IN_S3, S3ObjectVersion="v3")
    sent = [each.params for each in cloud.calls if each.name == "UpdateFunctionCode"]
    assert [each.get("S3ObjectVersion") for each in sent] == [None, "v3"]


def test_only_a_large_archive_passes_through_a_bucket(
    cloud, role, minion, apply, converge, monkeypatch
):
    given = {**JOB, "ZipFile": "salt://job.zip"}
    minion.write("job.zip", first := archive("one"))
    converge("boto_lambda.function_present", "f", **given)
    assert (deployed(cloud), cloud.count_calls("CreateBucket")) == (code.sha256(first), 0)
    monkeypatch.setattr(code, "LARGEST_UPLOAD", 1)
    given["ZipFile"] = str(minion.write("next.zip", second := archive("two")))
    cloud.refuse("DeleteObjects", "AccessDenied", status=403)
    assert apply("boto_lambda.function_present", "f", **given)["result"] is False
    converge("boto_lambda.function_present", "f", **given)
    assert (deployed(cloud), cloud.count_calls("PutObject")) == (code.sha256(second), 1)
    assert cloud.aws("s3").list_buckets()["Buckets"] == []


def test_a_permission_is_swapped_with_no_gap(cloud, s3, role, apply, unchanged):
    job, topic = {**JOB, **IN_S3}, "arn:aws:sns:us-east-1:123456789012:a"
    apply("boto_lambda.function_present", "f", **job, Permissions={"a": INVOKE})
    unchanged("boto_lambda.function_present", "f", **job, Permissions=None)
    cloud.calls.clear()
    apply(
        "boto_lambda.function_present", "f", **job, Permissions={"a": INVOKE | {"SourceArn": topic}}
    )
    assert cloud.writes() == ["AddPermission", "RemovePermission"]
    assert [it["Condition"] for it in statements(cloud)] == [{"ArnLike": {"AWS:SourceArn": topic}}]
    apply("boto_lambda.function_present", "f", **job)
    assert statements(cloud) == []


@pytest.fixture
def released(cloud, s3, role):
    """What the last release left. The sandbox's Cloud Control and its Lambda each get a copy."""
    marks = {"stack": "shop", "sls": "given", "kind": "aws_resource", "name": "job"}
    etag = s3.head_object(Bucket="builds", Key="job.zip")["ETag"]
    tags = {f"salt-ext:{key}": value for key, value in (marks | {"token": "t-1"}).items()}
    tags["salt-ext-code"] = f"{digest('builds', 'job.zip', None)}-{digest(etag)}"
    role_arn = cloud.aws("iam").get_role(RoleName="job")["Role"]["Arn"]
    function = {**JOB, "Role": role_arn, "Code": IN_S3}

    def make(type_name, properties, name):
        control = cloud.aws("cloudcontrol")
        control.create_resource(TypeName=type_name, DesiredState=json.dumps(properties))
        (identifier,) = cloud.true_properties(type_name)
        entry = {"id": f"{type_name}|{identifier}", "marks": marks | {"name": name}}
        path = f"/salt-ext/resources/{digest(entry['id'])}"
        cloud.aws("ssm").put_parameter(Name=path, Value=json.dumps(entry), Type="String")
        return identifier.rpartition("|")[2]

    pairs = [{"Key": key, "Value": value} for key, value in tags.items()]
    make("AWS::Lambda::Function", function | {"Tags": pairs}, "job")
    statement_id = make("AWS::Lambda::Permission", {"FunctionName": "job", **INVOKE}, "job-a")
    cloud.aws("lambda").create_function(**function, Tags=tags)
    cloud.aws("lambda").add_permission(FunctionName="job", StatementId=statement_id, **INVOKE)
    return {"f": state("boto_lambda.function_present", **JOB, **IN_S3, Permissions={"a": INVOKE})}


def test_a_function_of_the_last_release_stays_owned(cloud, infra, salt, released):
    assert len(salt("aws_resource.owned", "shop")) == 2
    assert infra("plan", released, stack="shop", prune=True)["orphans"] == []
    infra.ok("apply", released, stack="shop", prune=True, confirm=True)
    assert set(cloud.writes()) == {"TagResource", "UntagResource", "DeleteParameter"}
    assert cloud.true_ids("parameter") == [] and len(statements(cloud)) == 1
    other = {"other": state("aws_sqs_queue.present")}
    infra.ok("apply", other, stack="shop", prune=True, confirm=True)
    assert cloud.true_ids("function") == []


def test_a_function_of_the_last_release_is_destroyed_with_its_entries(cloud, infra, released):
    infra.ok("destroy", released, stack="shop", confirm=True)
    assert cloud.true_ids("function") == cloud.true_ids("parameter") == []
