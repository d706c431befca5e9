"""The user data that `minion` makes, and what it does when it runs."""

import gzip
import json
import subprocess
import sys
from pathlib import Path

import pytest
import salt.utils.crypt

from tests.minions.boot import SCRIPT, data_of, minion_config, parts, user_data
from tests.minions.office import key
from tests.support.stack import instance_of

CONFIG = "#cloud-config\nwrite_files: [{path: /etc/own, content: grüß}]\nruncmd: [date]\n"
MIME = (
    'Content-Type: multipart/mixed; boundary="b"\nMIME-Version: 1.0\n\n'
    "--b\nContent-Type: text/x-shellscript\n\n#!/bin/sh\ndate\n"
    "--b\nContent-Type: text/cloud-config\n\nwrite_files: [{path: /etc/own}]\n--b--\n"
)


def test_the_minion_pins_the_master_and_a_second_run_changes_nothing(cloud, launch, tmp_path):
    grains = {"zip": "0755", "on": "yes", "text": "a: b\n$(c) '😀", "deep": {"list": [1, None]}}
    settings = {"grains": grains, "config": {"master_port": 4606}}
    first = launch(SCRIPT, **settings)
    data = data_of(cloud, first)
    (tmp_path / "master.pub").write_text(key("master"))

    assert parts(data)[0] == SCRIPT
    assert minion_config(data) == {
        "master": "salt.example.com",
        "master_finger": salt.utils.crypt.pem_finger(str(tmp_path / "master.pub")),
        "master_port": 4606,
        "grains": grains,
        "hash_type": "sha256",
        "rejected_retry": True,
    }
    assert "salt.example.com" not in str(first)
    cloud.calls.clear()
    typed = "\ufeff" + key("master").replace("\n", "\r\n")
    (tmp_path / "typed.pub").write_text(typed)
    for same in (typed, str(tmp_path / "typed.pub")):
        again = launch(SCRIPT, master_key=same, master=[" salt.example.com"], **settings)
        assert (again["result"], again["changes"], cloud.writes()) == (True, {}, [])


def test_a_template_follows_its_minion_and_a_minion_hands_on_its_masters_key(cloud, minion):
    def present(**more):
        wanted = {"master": "salt", **more}
        return minion.apply("aws_launch_template.present", "web", image=cloud.image, minion=wanted)

    assert "Give `minion.master_key`" in present()["comment"]
    trusted = Path(minion.call("config.get", "pki_dir"), "minion_master.pub")
    trusted.parent.mkdir(parents=True, exist_ok=True)
    trusted.write_text(key("master"))
    try:
        assert present()["action"] == "create"
    finally:
        trusted.unlink()
    assert present(master_key=key("master"))["changes"] == {}
    assert list(present(master_key=key("other"))["changes"]) == ["user_data"]


@pytest.mark.parametrize(
    ("own", "given", "words"),
    [
        (None, {"master": []}, "`minion.master`"),
        (None, {"version": 3007.1}, "as it would 3007.10"),
        (None, {"version": "3007; reboot"}, "a release such as"),
        (None, {"config": {"id": "web"}}, "the minion's id is the instance's"),
        (None, {"config": {"autosign_grains": ["uuid"]}}, "no shared secret"),
        (None, {"grains": {"k": "-----BEGIN RSA PRIVATE KEY-----\nsesame"}}, "private key"),
        (None, {"master_key": "-----BEGIN PRIVATE KEY-----\nsesame"}, "not a public key"),
        (None, {"grain": {}}, "did you mean `grains`"),
        ("<powershell>sesame</powershell>", {}, "needs cloud-init"),
        ("#!/bin/sh\n#" + "x" * 15000, {}, "`user_data` with `minion`: is 1"),
    ],
    ids=lambda it: str(it)[:24],
)
def test_bad_input_is_refused_before_any_write(cloud, launch, own, given, words):
    result = launch(own, **given)

    assert (result["result"], cloud.writes()) == (False, [])
    assert words in result["comment"] and "sesame" not in str(result)


@pytest.mark.slow
def test_cloud_init_takes_the_user_data_and_keeps_the_users_own(cloud, minion, launch, debian):
    packages = debian("usr/lib/python3/dist-packages/cloudinit").parent
    minion.write("packed", gzip.compress(CONFIG.encode()))
    owns = {"none": None, "script": SCRIPT, "config": CONFIG, "mime": MIME, "gz": "salt://packed"}
    owns["empty"] = "#cloud-config\nwrite_files:\n"
    documents = {name: data_of(cloud, launch(own, name)) for name, own in owns.items()}

    done = subprocess.run(
        [sys.executable, Path(__file__).with_name("cloud_init.py")],
        input=json.dumps(documents),
        env={"PYTHONPATH": str(packages), "LC_ALL": "C.UTF-8"},
        capture_output=True,
        text=True,
    )

    assert done.returncode == 0, done.stderr
    read = json.loads(done.stdout)
    assert all(each["hooks"] == parts(documents["none"])[:1] for each in read.values())
    assert "write_files" in read.pop("empty")["problem"]
    assert {each["problem"] for each in read.values()} == {None}
    for name, each in read.items():
        files = [Path(it["path"]).name for it in each["config"].get("write_files", ())]
        assert files == ["own"] * (name in ("config", "mime", "gz"))
        assert sorted(each["scripts"])[-1] == "zz-salt-ext-minion"
        assert len(each["scripts"]) == 1 + (name in ("script", "mime"))
    assert read["script"]["scripts"]["part-001"] == SCRIPT
    assert read["gz"]["config"] == read["config"]["config"]
    assert read["config"]["config"]["write_files"][0]["content"] == "grüß"
    assert read["config"]["config"]["runcmd"] == ["date"]


def test_the_master_may_be_a_machine_of_the_same_files(cloud, infra):
    launch = f"[image: {cloud.image}, instance_type: t3.micro"
    address = "{{ salt['aws_instance.ref']('salt', 'private_ip') }}"
    sls = f"""
web: {{aws_instance.present: {launch}, minion: {{master: {address}, master_key: salt://pub}}]}}
salt: {{aws_instance.present: {launch}]}}
"""
    infra.write("pub", key("master"))

    assert infra.outcomes("plan", sls) == {"salt": "create", "web": "create"}
    infra.ok("apply", sls)

    (master,), (web,) = (cloud.true_ids("instance", name=it) for it in ("salt", "web"))
    expected = instance_of(cloud, master)["PrivateIpAddress"]
    assert minion_config(user_data(cloud, web))["master"] == expected
