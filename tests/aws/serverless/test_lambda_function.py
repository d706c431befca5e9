"""``aws_lambda_function``, judged by what Lambda's own API shows."""

import io
import json
import os
import zipfile

import pytest

from salt_ext.aws.serverless import code
from salt_ext.core.sources import on_disk
from salt_ext.sandbox.aws import moto_adapter
from tests.support.minion import state

PRESENT = "aws_lambda_function.present"
TRUST = '{"Statement": [{"Effect": "Allow", "Principal": "*", "Action": "sts:AssumeRole"}]}'
SECRET = "hunter2-hunter2"
TOPIC = {"principal": "sns.amazonaws.com", "source_arn": "arn:aws:sns:us-east-1:123456789012:a"}


@pytest.fixture
def api(cloud):
    return cloud.aws("lambda")


@pytest.fixture
def folder(tmp_path):
    (root := tmp_path / "code").mkdir()
    (root / "app.py").write_text("one")
    return root


@pytest.fixture
def job(cloud, folder):
    cloud.aws("iam").create_role(RoleName="job", AssumeRolePolicyDocument=TRUST)
    return {"source": str(folder), "runtime": "python3.13", "handler": "app.run", "role": "job"}


@pytest.fixture
def run(highstate, job):
    def run(test=False, **more):
        return highstate({"job": state(PRESENT, **job | more)}, test=test)

    return run


def held(cloud):
    (function,) = (it for each in moto_adapter.backends("lambda") for it in each.list_functions())
    return function


def deployed(cloud):
    with zipfile.ZipFile(io.BytesIO(held(cloud).code_bytes)) as archive:
        return {name: archive.read(name).decode() for name in archive.namelist()}


def zipped(text, names=("app.py",)):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name in names:
            archive.writestr(name, text)
    return buffer.getvalue()


def test_the_zip_depends_on_names_and_contents_alone(folder):
    (folder / "lib").mkdir()
    (folder / "lib" / "é.py").write_text("two")
    first = code.archive(on_disk(str(folder), "source"))
    os.utime(folder / "app.py", (1e9, 1e9))
    (folder / "app.py").chmod(0o600)
    (folder / "__pycache__").mkdir()
    (folder / "__pycache__" / "app.pyc").write_text("litter")
    assert code.archive(on_disk(str(folder), "source")) == first
    # Another value would deploy every function of every user again.
    assert code.sha256(first) == "xPfil3FZ0oKDxoK3OS+d9tXvzXahclDlvkSg6ox/2dk="


def test_code_is_deployed_when_its_content_changes(cloud, api, folder, run):
    run().ok()
    (folder / "app.py").write_text("one")
    run().unchanged()
    (folder / "more.py").write_text("two")
    assert list(run(test=True).changes["job"]) == ["code_sha256"]
    run().ok()
    assert deployed(cloud) == {"app.py": "one", "more.py": "two"}
    api.update_function_code(FunctionName="job", ZipFile=zipped("edited"))
    run().ok()
    run().unchanged()
    assert deployed(cloud) == {"app.py": "one", "more.py": "two"}


def test_code_that_lacks_its_handler_is_not_deployed(cloud, folder, run):
    run().ok()
    (folder / "src").mkdir()
    (folder / "app.py").rename(folder / "src" / "app.py")
    assert "needs `app`" in run(handler=None, runtime=None).failures["job"]
    assert deployed(cloud) == {"app.py": "one"}
    run(handler="src/app.run").ok()
    run(environment={"PYTHONPATH": "/var/task/src"}).ok()
    assert deployed(cloud) == {"src/app.py": "one"}


@pytest.mark.parametrize(
    ("runtime", "handler", "names", "said"),
    [
        ("python3.13", "app.run", ["code/", "code/app.py"], "It has code/app.py"),
        ("python3.13", "app.run", ["app.js", "app/notes.txt"], "needs `app`"),
        ("python3.13", "src/app.run", ["src/main.py"], "needs `src/app`"),
        ("python3.13", "src.app.run", ["src/__init__.py"], "needs `src/app`"),
        ("python3.13", "app", ["app.py"], "a module and a function"),
        ("python3.13", "app.py", ["app.py"], "a module and a function"),
        ("nodejs22.x", "dist/index.run", ["dist/main.js"], "needs `dist/index`"),
        ("ruby3.4", "app.run", ["app.py"], "needs `app`"),
        ("java21", "shop.Job", [], "has no files"),
    ],
)
def test_a_zip_that_cannot_run_is_refused(cloud, run, tmp_path, runtime, handler, names, said):
    (path := tmp_path / "job.zip").write_bytes(zipped("one", names))
    assert said in run(source=str(path), runtime=runtime, handler=handler).failures["job"]
    assert cloud.writes() == []


@pytest.mark.parametrize(
    ("runtime", "handler", "name"),
    [
        ("python3.13", "app.run", "./app.py"),
        ("python3.13", "app.run", "app/__init__.py"),
        ("python3.13", "app.run", "app.cpython-313-x86_64-linux-gnu.so"),
        ("python3.13", "src.app.run", "src/app.pyc"),
        ("python3.13", "src.app.run", "src"),
        ("python3.13", "/var/task/src/app.run", "src\\app.py"),
        ("nodejs22.x", "./v1.2/index.jobs.run", "v1.2/index.mjs"),
        ("nodejs22.x", "lib.run", "lib/index.js"),
        ("nodejs22.x", "wrapper/exported.run", "node_modules/wrapper/dist/a.js"),
        ("ruby3.4", "lib/app.Shop::Job.run", "lib/app.rb"),
        ("provided.al2023", "anything", "bootstrap"),
    ],
)
def test_each_place_of_a_handler_is_accepted(run, tmp_path, runtime, handler, name):
    (path := tmp_path / "job.zip").write_bytes(zipped("one", [name]))
    assert not run(source=str(path), runtime=runtime, handler=handler, test=True).failures


def test_a_zip_in_s3_is_deployed_in_the_run_that_puts_it(cloud, highstate, job, tmp_path):
    cloud.aws("s3").create_bucket(Bucket="builds")
    sls = {
        "job.zip": state("aws_s3_object.present", bucket="builds", source=str(tmp_path / "a.zip")),
        "job": state(PRESENT, **job | {"source": "s3://builds/job.zip"}),
    }
    for text in ("one", "two"):
        (tmp_path / "a.zip").write_bytes(zipped(text))
        assert highstate(sls, test=True)["job"]["result"] is None
        highstate(sls).ok()
        assert deployed(cloud) == {"app.py": text}
        highstate(sls).unchanged()
    cloud.aws("lambda").update_function_code(FunctionName="job", ZipFile=zipped("edited"))
    highstate(sls).ok()
    assert deployed(cloud) == {"app.py": "two"}


def test_an_image_needs_a_replace_to_follow_a_zip(api, run):
    image = dict.fromkeys(("source", "runtime", "handler")) | {"image": "example.test/job:1"}
    run().ok()
    assert "`package_type`" in run(**image)["job"]["comment"]
    run(**image, replace=True).ok()
    run(**image | {"image": "example.test/job:2"}).ok()
    assert api.get_function(FunctionName="job")["Code"]["ImageUri"] == "example.test/job:2"


def test_no_value_of_the_environment_is_shown(cloud, salt, infra, run, caplog):
    caplog.set_level("DEBUG", "salt_ext")
    said = [run(environment={"KEY": SECRET, "PORT": 80, "EMPTY": ""}).ok()]
    assert held(cloud).environment_vars == {"KEY": SECRET, "PORT": "80", "EMPTY": ""}
    changed = {"environment": {"KEY": f"{SECRET}-2"}}
    cloud.refuse("UpdateFunctionConfiguration", "InvalidParameterValueException", message=SECRET)
    said += [run(test=True, **changed), refused := run(**changed), run(**changed).ok()]
    assert refused.failures and held(cloud).environment_vars == changed["environment"]
    said += [salt("aws_lambda_function.get", "job"), salt("aws_lambda_function.list")]
    said += [infra.ok("export"), run(environment={"KEY": [SECRET]}), caplog.text]
    assert SECRET not in repr(said)
    run(**changed).unchanged()


def test_a_new_role_is_waited_out(cloud, run):
    message = "The role defined for the function cannot be assumed by Lambda."
    cloud.refuse("CreateFunction", "InvalidParameterValueException", message=message, times=3)
    run().ok()
    assert cloud.count_calls("CreateFunction") == 4


@pytest.mark.parametrize("call", ["CreateFunction", "AddPermission", "CreateEventSourceMapping"])
def test_a_lost_reply_makes_nothing_twice(cloud, api, run, call):
    cloud.aws("sqs").create_queue(QueueName="jobs")
    lost = cloud.drop_reply(call)
    run(permissions=[TOPIC], event_sources=[{"queue": "jobs"}]).ok()
    assert lost.fired and len(held(cloud).policy.statements) == 1
    assert len(api.list_event_source_mappings()["EventSourceMappings"]) == 1


def test_a_failed_function_fails_its_state(cloud, run):
    run().ok()
    held(cloud).state = "Failed"
    assert "is Failed" in run()["job"]["comment"] and run(test=True).failures
    run(replace=True).ok()
    assert held(cloud).state == "Active"


def test_a_failed_update_is_tried_again(cloud, run):
    run().ok()
    held(cloud).last_update = "Failed"
    assert run().ok().changes["job"] == {"state": {"old": "UpdateFailed", "new": "Active"}}
    assert held(cloud).last_update == "Successful"


def test_a_permission_is_known_by_what_it_grants(cloud, api, run):
    run().ok()
    invoke = {"FunctionName": "job", "Action": "lambda:InvokeFunction"}
    api.add_permission(**invoke, StatementId="a", Principal="arn:aws:iam::210987654321:root")
    api.add_permission(**invoke, StatementId="wide", Principal=TOPIC["principal"])
    cloud.calls.clear()
    run(permissions=[{"principal": 210987654321}, TOPIC]).ok()
    assert cloud.writes() == ["AddPermission", "RemovePermission"]
    kept, added = json.loads(api.get_policy(FunctionName="job")["Policy"])["Statement"]
    assert kept["Sid"] == "a" and TOPIC["source_arn"] in str(added["Condition"])


def test_event_sources_change_and_go_with_their_function(cloud, api, apply, run):
    cloud.aws("sqs").create_queue(QueueName="jobs")
    source = {"queue": "jobs", "filters": [{"body": {"kind": ["a"]}}], "report_failures": True}
    run(event_sources=[source]).ok()
    (before,) = api.list_event_source_mappings()["EventSourceMappings"]
    run(event_sources=[source | {"enabled": False, "max_concurrency": 2}]).ok()
    (after,) = api.list_event_source_mappings()["EventSourceMappings"]
    assert (after["UUID"], after["State"]) == (before["UUID"], "Disabled")
    assert after["ScalingConfig"] == {"MaximumConcurrency": 2}
    assert apply("aws_lambda_function.absent", "job")["result"]
    assert api.list_event_source_mappings()["EventSourceMappings"] == []


def test_a_prune_clears_the_access_that_left_the_file(cloud, api, infra, job):
    cloud.aws("sqs").create_queue(QueueName="jobs")
    access = {"permissions": [TOPIC], "event_sources": [{"queue": "jobs"}]}
    infra.ok("apply", {"job": state(PRESENT, **job, **access)}, stack="shop")
    infra.ok("apply", {"job": state(PRESENT, **job)}, stack="shop", prune=True)
    assert held(cloud).policy.statements == []
    assert api.list_event_source_mappings()["EventSourceMappings"] == []


def test_the_export_changes_nothing(cloud, infra, highstate, run):
    cloud.aws("sqs").create_queue(QueueName="jobs")
    run(permissions=[TOPIC], event_sources=[{"queue": "jobs"}], environment={"AB": "c"}).ok()
    sls = infra.ok("export")["sls"]
    assert PRESENT in sls and TOPIC["source_arn"] in sls and "batch_size" in sls
    highstate(sls).unchanged()


@pytest.mark.parametrize(
    ("given", "said"),
    [
        ({"source": "salt://nowhere"}, "no file was found"),
        ({"source": "code"}, "absolute path"),
        ({"source": __file__}, "is not a zip"),
        ({"source": "s3://builds"}, "a bucket and a key"),
        ({"handler": None}, "`handler`"),
        ({"image": "example.test/job:1"}, "leave out `source`"),
        ({"timeout": 30}, "`function_timeout`"),
        ({"code_sha256": "other"}, "has the digest"),
        ({"handler": "code.app.run"}, "needs `code/app` at the top"),
        ({"environment": {"DEBUG": True}}, "in quotes"),
        ({"environment": {"AWS_REGION": "us-east-1"}}, "Lambda sets AWS_REGION itself"),
        ({"environment": {"KEY": None}}, "is null"),
        ({"environment": {"KEY": "None"}}, "not set"),
        ({"environment": {"KEY": "x" * 5000}}, "4096"),
        ({"subnets": [], "security_groups": ["default"]}, "both"),
        ({"permissions": [TOPIC | {"source_arn": None}]}, "null"),
        ({"event_sources": [{"queue": "a"}, {"queue": "a"}]}, "twice"),
    ],
)
def test_bad_input_fails_before_any_write(cloud, run, given, said):
    assert said in run(**given).failures["job"]
    assert cloud.writes() == []
