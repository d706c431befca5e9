"""The execution module, its credentials and error replies, and whole state files."""

import json

import pytest
import responses
from salt.exceptions import CommandExecutionError

from tests.gcp.held import own_labels
from tests.support.minion import state

ZONE = {"zone": "us-central1-b"}
VM = {**ZONE, "accelerator_type": "v3-8", "runtime_version": "tpu-ubuntu2204-base"}


@pytest.fixture
def finds(cloud, salt):
    """Whether these credentials can read a node of the sandbox's project."""
    cloud.tpu.add_node("t")
    return lambda **how: salt("gcp_tpu.get", "t", **ZONE, **how)["project"] == cloud.tpu.project


@pytest.fixture
def no_default(cloud, monkeypatch):
    monkeypatch.delenv("GOOGLE_APPLICATION_CREDENTIALS")
    monkeypatch.delenv("GOOGLE_CLOUD_PROJECT")


def test_the_functions_take_a_tpu_through_its_life(cloud, salt):
    assert salt("gcp_tpu.create", "t", **VM)["state"] == "READY"
    with pytest.raises(CommandExecutionError, match="already exists"):
        salt("gcp_tpu.create", "t", **VM)
    salt("gcp_tpu.update", "t", **ZONE, labels={"a": "b"})
    salt("gcp_tpu.stop", "t", **ZONE), salt("gcp_tpu.stop", "t", **ZONE)
    assert (cloud.tpu.node("t")["state"], own_labels(cloud.tpu.node("t")["labels"])) == (
        "STOPPED",
        {"a": "b"},
    )

    assert (salt("gcp_tpu.delete", "t", **ZONE), salt("gcp_tpu.delete", "t", **ZONE)) == (
        True,
        False,
    )
    assert (salt("gcp_tpu.get", "t", **ZONE), cloud.leftovers()) == (None, [])


def test_list_without_a_selector_covers_every_page_and_zone(cloud, salt):
    cloud.faults.page_size = 1
    cloud.tpu.add_zone("europe-west4-a"), cloud.tpu.hold_queue()
    cloud.tpu.add_node("far", zone="europe-west4-a", networkConfig={"enableExternalIps": True})
    cloud.tpu.add_node("a"), cloud.tpu.add_node("b", "STOPPED")
    salt("gcp_tpu.create", "q", **VM, queued=True, wait=False)

    listed = salt("gcp_tpu.list")

    assert [
        (e["name"], e["state"], bool(e["private_ip"]), bool(e["public_ip"])) for e in listed
    ] == [
        ("far", "READY", True, True),
        ("a", "READY", True, False),
        ("b", "STOPPED", True, False),
        ("q", "WAITING_FOR_RESOURCES", False, False),
    ]
    assert len(salt("gcp_tpu.list", **ZONE)) == 3


def test_a_name_stays_one_segment_of_the_url(cloud, salt):
    assert salt("gcp_tpu.get", "t:stop?a b", **ZONE) is None
    assert cloud.tpu.requests[0].request.path.endswith("/nodes/t%3Astop%3Fa%20b")


def test_a_role_that_covers_nodes_alone_is_enough(cloud, converges):
    for name in ("*queued_resources", "*accelerator_type*", "*runtime_version*", "list_operations"):
        cloud.refuse(f"tpu.{name}", "PERMISSION_DENIED", status=403, times=1000)

    converges("gcp_tpu.present", name="t", **VM)
    converges("gcp_tpu.absent", name="t", **VM)

    assert cloud.leftovers() == []


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_key_file_as_an_editor_saved_it(cloud, minion, finds, monkeypatch, no_default, encoding):
    text = json.dumps(cloud.tpu.key_info(), indent=2).replace("\n", "\r\n")
    path = minion.write(f"{encoding}.json", text.encode(encoding))

    assert finds(service_account_file=f" {path} ")
    assert finds(
        profile={"auth_kind": "Service_Account", "service_account_file": f"salt://{path.name}"}
    )
    monkeypatch.setenv("GOOGLE_APPLICATION_CREDENTIALS", str(path))
    assert finds()


def test_a_keys_contents_as_yaml_delivers_them(cloud, finds, no_default):
    info = cloud.tpu.key_info()
    escaped = {**info, "private_key": info["private_key"].replace("\n", "\\n")}

    for contents in (info, escaped, json.dumps(info), json.dumps(info).replace("\\n", "\n")):
        assert finds(service_account_contents=contents)


def test_a_machine_account_comes_from_the_metadata_server(cloud, finds, no_default):
    assert finds(auth_kind="machineaccount")
    assert finds(auth_kind="machineaccount", service_account_email=cloud.tpu.machine_account)
    assert cloud.count_calls("tpu.metadata") > 0 == cloud.count_calls("tpu.token")


def test_the_project_is_the_arguments_else_the_profiles(cloud, minion, salt):
    cloud.tpu.add_project("one"), cloud.tpu.add_project("two")
    minion.pillar = {"research": {"project": "one", **ZONE}}

    salt("gcp_tpu.list", profile="research")
    salt("gcp_tpu.list", profile="research", project="two")

    asked = [c.params["project"] for c in cloud.calls if c.name == "tpu.list_nodes"]
    assert asked == ["one", "two"]


def test_bad_credentials_fail_with_advice_and_show_no_key(cloud, refused, no_default):
    info = cloud.tpu.key_info()
    key = {"service_account_contents": info}
    for arguments, advice in [
        ({}, "No usable Google credentials"),
        ({"auth_kind": "serviceaccount"}, "takes one of"),
        ({"auth_kind": "application", **key}, "take neither"),
        ({"service_account_file": "/no/such.json"}, "cannot read the file"),
        ({"service_account_file": json.dumps(info)}, "is a path"),
        ({"service_account_contents": json.dumps(info)[:-90]}, "not a JSON key"),
        ({"service_account_contents": {"type": "authorized_user"}}, "lacks client_email"),
        (
            {"service_account_contents": {**info, "private_key": info["private_key"][:900]}},
            "damaged",
        ),
        ({"service_account_contents": {**info, "client_email": "x@example.com"}}, "invalid_grant"),
        ({"service_account_contents": {**info, "project_id": ""}}, "Give `project`"),
        ({**key, "scopes": "compute.readonly"}, "insufficient authentication scopes"),
    ]:
        message = refused("gcp_tpu.absent", name="t", **ZONE, **arguments)

        assert advice in message
        assert not [secret for secret in cloud.tpu.secrets() if secret in message]


@pytest.mark.parametrize(
    ("reply", "text"),
    [
        (
            {
                "status": 400,
                "json": {
                    "error": {
                        "status": "INVALID_ARGUMENT",
                        "message": "Bad request.",
                        "details": [{"fieldViolations": [{"description": "No such zone."}]}],
                    }
                },
            },
            r"\(400 INVALID_ARGUMENT\): Bad request. No such zone",
        ),
        ({"status": 404, "body": "<h1>Not this API</h1>"}, "Not this API"),
        ({"status": 429, "json": {"error": {"message": "Rate exceeded."}}}, "Rate exceeded"),
        ({"status": 401, "json": {"error": {"message": "Revoked."}}}, "Revoked"),
        ({"json": {"unreachable": ["us-central1-b"]}}, "cannot reach us-central1-b"),
    ],
)
def test_an_error_reply_is_never_taken_for_an_empty_zone(cloud, salt, reply, text):
    with responses.RequestsMock() as mock:
        mock.post(cloud.tpu.key_info()["token_uri"], json={"access_token": "a-token"})
        mock.get(f"{cloud.url}/v2/{cloud.tpu.parent}/nodes", **reply)

        with pytest.raises(CommandExecutionError, match=text):
            salt("gcp_tpu.list", **ZONE)


def test_a_dry_run_counts_what_earlier_states_would_do(cloud, highstate):
    sls = {
        "up": state("gcp_tpu.present", name="t", **VM, metadata={"a": "b"}),
        "same": state("gcp_tpu.running", name="t", **VM, metadata={"a": "b"}),
        "stop": state("gcp_tpu.stopped", name="t", **ZONE, labels={"a": "b"}),
        "down": state("gcp_tpu.absent", name="t", **ZONE),
    }

    dry = highstate(sls, test=True).ok()

    assert cloud.writes() == []
    assert highstate(sls).ok().changes == dry.changes


def test_unchanged_tpus_share_one_read(cloud, highstate):
    names = [f"t{number}" for number in range(20)]
    for name in names:
        cloud.tpu.add_node(name)

    highstate({name: state("gcp_tpu.present", **VM) for name in names}).unchanged()

    assert [call.name for call in cloud.calls] == ["tpu.token", "tpu.list_nodes"]


def test_the_examples_come_and_go(cloud, highstate):
    dry = highstate("tpu", pillar={}, test=True).ok()
    assert highstate("tpu", pillar={}).ok().changes == dry.changes
    assert cloud.leftovers() == ["node sweep", "node trainer", "queued_resource sweep"]
    highstate("tpu", pillar={}).unchanged()
    highstate("tpu-absent", pillar={}).ok()
    highstate("tpu-absent", pillar={}).unchanged()
    assert cloud.leftovers() == []
