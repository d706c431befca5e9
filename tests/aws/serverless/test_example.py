"""``examples/serverless`` goes up, takes new code in one run, rests and goes down."""

import shutil
from pathlib import Path

import pytest

from salt_ext.aws.serverless import code
from salt_ext.core.sources import on_disk
from tests.support.cli import SaltRun

EXAMPLE = Path(__file__).parents[3] / "examples" / "serverless"


def life(infra, states, client):
    def code_is_current():
        shown = client("lambda").get_function(FunctionName="worker")["Configuration"]
        assert (shown["State"], shown["LastUpdateStatus"]) == ("Active", "Successful")
        return shown["CodeSha256"] == code.sha256(code.archive(on_disk(str(folder), "source")))

    def changed(command, **options):
        states = infra.ok(command, "serverless", stack="shop", **options)["states"]
        return [each["id"] for each in states if each["changes"]]

    folder = Path(shutil.copytree(EXAMPLE, states / "serverless")) / "code"
    try:
        assert len(changed("apply")) == 5 and code_is_current()
        assert len(client("lambda").list_event_source_mappings()["EventSourceMappings"]) == 1
        (folder / "more.py").write_text("VERSION = 2\n")
        assert not code_is_current()
        assert changed("apply") == ["worker"] and code_is_current()
        assert changed("apply") == []
        changed("destroy", confirm=True)
    finally:
        shutil.rmtree(states / "serverless")
    assert client("lambda").list_functions()["Functions"] == []
    assert client("lambda").list_event_source_mappings()["EventSourceMappings"] == []
    assert client("s3").list_buckets()["Buckets"] == []
    assert (
        client("ssm").get_parameters_by_path(Path="/salt-ext", Recursive=True)["Parameters"] == []
    )


@pytest.mark.sweep
def test_on_the_lagging_sandbox(cloud, infra):
    cloud.faults.lag = 5
    life(infra, infra.states, cloud.aws)
    assert cloud.leftovers() == []


@pytest.mark.slow
def test_on_an_untouched_moto_with_the_real_salt_run(moto, salt_call):
    life(SaltRun(salt_call), salt_call.states, moto)
