"""``boto_lambda``."""

import io
import zipfile

import pytest

from tests.legacy.services import FUNCTION, PERMISSION, has
from tests.legacy.support import JOB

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


def test_new_code_is_deployed_once(cloud, s3, role, converge, unchanged):
    converge("boto_lambda.function_present", "f", **JOB, **IN_S3)
    s3.put_object(Bucket="builds", Key="job.zip", Body=b"two")
    converge("boto_lambda.function_present", "f", **JOB, **IN_S3)
    s3.delete_object(Bucket="builds", Key="job.zip")
    unchanged("boto_lambda.function_present", "f", **JOB | {"Runtime": "python2.7"}, **IN_S3)
    converge("boto_lambda.function_present", "f", **JOB, **IN_S3, S3ObjectVersion="v3")
    has(cloud.true_properties(FUNCTION)["job"], Code={**IN_S3, "S3ObjectVersion": "v3"})


@pytest.mark.slow
def test_an_archive_passes_through_a_bucket_that_is_not_left(cloud, role, minion, apply, converge):
    def staged():
        code = cloud.true_properties(FUNCTION)["job"]["Code"]
        return cloud.aws("s3").get_object(Bucket=code["S3Bucket"], Key=code["S3Key"])["Body"].read()

    given = {**JOB, "ZipFile": "salt://job.zip"}
    minion.write("job.zip", first := archive("one"))
    cloud.refuse("DeleteObjects", "AccessDenied", status=403)
    assert apply("boto_lambda.function_present", "f", **given)["result"] is False
    assert staged() == first
    converge("boto_lambda.function_present", "f", **given)
    assert cloud.aws("s3").list_buckets()["Buckets"] == []
    given["ZipFile"] = str(minion.write("next.zip", archive("two")))
    converge("boto_lambda.function_present", "f", **given)
    assert (cloud.count_calls("PutObject"), cloud.count_calls("UpdateResource")) == (2, 1)
    assert cloud.aws("s3").list_buckets()["Buckets"] == []


def test_a_permission_is_swapped_with_no_gap(cloud, s3, role, apply, unchanged):
    def sources():
        return [each.get("SourceArn") for each in cloud.true_properties(PERMISSION).values()]

    job, topic = {**JOB, **IN_S3}, "arn:aws:sns:us-east-1:123456789012:a"
    apply("boto_lambda.function_present", "f", **job, Permissions={"a": INVOKE})
    unchanged("boto_lambda.function_present", "f", **job, Permissions=None)
    cloud.calls.clear()
    apply(
        "boto_lambda.function_present", "f", **job, Permissions={"a": INVOKE | {"SourceArn": topic}}
    )
    writes = [each for each in cloud.writes() if each.endswith("Resource")]
    assert (sources(), writes) == ([topic], ["CreateResource", "DeleteResource"])
    apply("boto_lambda.function_present", "f", **job)
    assert sources() == []
