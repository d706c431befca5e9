"""examples/orchestrate on a real master with two minions, each with its own account and region."""

import json
import os
import tempfile
from pathlib import Path

import pytest
import salt.client
import salt.utils.event

from salt_ext.stack.commands import DRIFT_EVENT
from tests.support.minion import EXAMPLES, Results, state

PLACES = {
    "cloud-east": ("AKIA111111111111", "us-east-1"),
    "cloud-west": ("AKIA222222222222", "eu-west-1"),
}
QUIET = {"enable_fqdns_grains": False, "metadata_server_grains": False}


def profile(minion):
    key, region = PLACES[minion]
    return {"access_key": key, "secret_key": f"secret-of-{minion}", "region": region}


@pytest.fixture(scope="session")
def stats_processes():
    """salt_factories asks for this fixture of a plugin that pyproject.toml switches off."""


@pytest.fixture(scope="session")
def salt_factories_default_root_dir():
    """Its default is shared, and keeps scripts that point at an earlier run's environment."""
    # Not under pytest's folder, whose path is too long for Salt's sockets.
    with tempfile.TemporaryDirectory(prefix="salt-") as folder:
        yield Path(folder)


@pytest.fixture
def master(cloud, salt_factories, tmp_path, monkeypatch):
    # The pillar is the only source of credentials and regions.
    for name in ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_DEFAULT_REGION"):
        monkeypatch.delenv(name)
    monkeypatch.setattr(salt_factories, "environ", dict(os.environ))
    pillar, states = tmp_path / "pillar", tmp_path / "states"
    pillar.mkdir()
    states.mkdir()
    (pillar / "top.sls").write_text(json.dumps({"base": {name: [name] for name in PLACES}}))
    for name in PLACES:
        data = {"aws": profile(name), "image": cloud.image, "backends_file": f"{tmp_path}/backends"}
        (pillar / f"{name}.sls").write_text("#!json\n" + json.dumps(data))
    roots = {"file_roots": [str(EXAMPLES), str(states)], "pillar_roots": [str(pillar)]}
    config = {key: {"base": folders} for key, folders in roots.items()}
    config |= {**QUIET, "open_mode": True, "worker_threads": 3}
    daemon = salt_factories.salt_master_daemon("infra-master", overrides=config)
    # Without multiprocessing, a minion runs all its jobs in one process, which could remember.
    east, west = (
        daemon.salt_minion_daemon(name, overrides={**QUIET, "multiprocessing": forks})
        for name, forks in zip(PLACES, (False, True), strict=True)
    )
    with daemon.started(start_timeout=180), east.started(start_timeout=180):  # noqa: SIM117
        with west.started(start_timeout=180):
            yield daemon


def servers(cloud, key, region):
    live = [{"Name": "instance-state-name", "Values": ["pending", "running"]}]
    reply = cloud.aws("ec2", region, key).describe_instances(Filters=live)
    return [each for part in reply["Reservations"] for each in part["Instances"]]


@pytest.mark.cli
@pytest.mark.slow
def test_two_accounts_in_two_regions(cloud, master, tmp_path):
    run = master.salt_run_cli(timeout=300)
    client = salt.client.get_local_client(mopts=dict(master.config))

    def job(target, *arguments, **kwargs):
        returns = client.cmd(target, "state.apply", arguments, kwarg=kwargs, timeout=200)
        return {minion: Results.of(returned) for minion, returned in returns.items()}

    built = run.run("state.orchestrate", "orchestrate")
    assert built.returncode == 0, built
    held = {name: servers(cloud, *place) for name, place in PLACES.items()}
    assert [len(each) for each in held.values()] == [2, 2]
    addresses = sorted(each["PublicIpAddress"] for part in held.values() for each in part)
    assert (tmp_path / "backends").read_text().split() == addresses
    assert {(call.access_key, call.region) for call in cloud.calls} == set(PLACES.values())
    assert "secret-of" not in built.stdout + built.stderr

    # Between two jobs of the same minions, somebody ends a server of one.
    cloud.calls.clear()
    assert [each.unchanged() for each in job("cloud-*", "orchestrate.region").values()] != []
    assert cloud.writes() == []
    key, region = PLACES["cloud-east"]
    lost = held["cloud-east"][0]["InstanceId"]
    cloud.aws("ec2", region, key).terminate_instances(InstanceIds=[lost])
    mended = job("cloud-*", "orchestrate.region")
    assert list(mended["cloud-east"].ok().changes) == ["web"]
    mended["cloud-west"].unchanged()
    now = [each["InstanceId"] for each in servers(cloud, key, region)]
    assert len(now) == 2 and lost not in now

    # One process serves the other account, with the same names in the same region, and goes back.
    guest = profile("cloud-west") | {"region": region}
    both = {
        "theirs": state("aws_vpc.present", name="web-vpc", cidr_block="10.7.0.0/16", profile="b"),
        "ours": state("aws_vpc.present", name="web-vpc", cidr_block="10.40.0.0/16"),
    }
    (tmp_path / "states" / "both.sls").write_text("#!json\n" + json.dumps(both))
    assert list(job("cloud-east", "both", pillar={"b": guest})["cloud-east"].ok().changes) == [
        "theirs"
    ]
    for account, block in ((key, "10.40.0.0/16"), (guest["access_key"], "10.7.0.0/16")):
        named = [{"Name": "tag:Name", "Values": ["web-vpc"]}]
        vpcs = cloud.aws("ec2", region, account).describe_vpcs(Filters=named)["Vpcs"]
        assert [each["CidrBlock"] for each in vpcs] == [block]

    # Drift reaches the master's event bus.
    config = dict(master.config)
    with salt.utils.event.get_master_event(config, config["sock_dir"], listen=True) as bus:
        pillar = {"aws": guest | {"region": "us-west-2"}, "image": cloud.image}
        assert run.run("infra.drift", "orchestrate.region", pillar=pillar).returncode == 2
        event = bus.get_event(wait=30, tag=DRIFT_EVENT)
    assert event["sls"] == ["orchestrate.region"] and "web-vpc" in event["drifted"]
    assert "secret-of" not in str(event)
