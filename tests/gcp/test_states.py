"""What the gcp_tpu states do to a project that behaves."""

import pytest

from tests.clc.promise import all_refused
from tests.gcp import vendor
from tests.gcp.held import own_labels

BARE = {"name": "t", "zone": "us-central1-b"}
VM = {**BARE, "accelerator_type": "v3-8", "runtime_version": "tpu-ubuntu2204-base"}
OLD = {**BARE, "api_version": "v1", "accelerator_type": "v3-8", "tensorflow_version": "1.15"}


def test_a_vm_is_created_with_all_that_was_asked(cloud, converges):
    result = converges(
        "gcp_tpu.present",
        **VM,
        network="ml",
        subnetwork="projects/host/regions/us-central1/subnetworks/ml-a",
        external_ips=True,
        service_account={"email": "vm@example.com", "scopes": "devstorage.read_only"},
        metadata={"startup-script": "echo hush-hush"},
        network_tags=["ssh", "jupyter"],
        data_disks=["scratch", {"source_disk": "corpus", "mode": "read-only"}],
        labels={"team": "ml"},
        description="Trainer",
        preemptible=True,
    )

    held, disks = cloud.tpu.node("t"), "projects/sandbox-project/zones/us-central1-b/disks"
    assert held["networkConfig"] == {
        "network": "projects/sandbox-project/global/networks/ml",
        "subnetwork": "projects/host/regions/us-central1/subnetworks/ml-a",
        "enableExternalIps": True,
    }
    assert "https://www.googleapis.com/auth/devstorage.read_only" in held["serviceAccount"]["scope"]
    assert held["dataDisks"] == [
        {"sourceDisk": f"{disks}/scratch", "mode": "READ_WRITE"},
        {"sourceDisk": f"{disks}/corpus", "mode": "READ_ONLY"},
    ]
    assert (held["metadata"], held["tags"]) == (
        {"startup-script": "echo hush-hush"},
        ["jupyter", "ssh"],
    )
    assert (own_labels(held["labels"]), held["description"]) == ({"team": "ml"}, "Trainer")
    assert held["schedulingConfig"] == {"preemptible": True}
    shown, (endpoint,) = result["resource"], held["networkEndpoints"]
    assert (shown["id"], shown["state"], shown["health"]) == (held["name"], "READY", "HEALTHY")
    assert shown["service_account"] == "vm@example.com"
    assert shown["network_endpoints"] == [
        {
            "private_ip": endpoint["ipAddress"],
            "public_ip": endpoint["accessConfig"]["externalIp"],
            "port": 8470,
        }
    ]
    assert "hush-hush" not in repr(result)


def test_googles_client_lists_what_we_made(cloud, converges):
    converges("gcp_tpu.present", **VM, labels={"team": "ml"})
    converges("gcp_tpu.present", **{**VM, "name": "u"}, queued=True, spot=True)

    google = vendor.client(cloud)

    assert [
        (node.state.name, own_labels(node.labels), node.scheduling_config.spot)
        for node in google.list_nodes(parent=cloud.tpu.parent)
    ] == [("READY", {"team": "ml"}, False), ("READY", {}, True)]
    assert [q.state.state.name for q in google.list_queued_resources(parent=cloud.tpu.parent)] == [
        "ACTIVE"
    ]


def test_stop_start_and_remove(cloud, converges, holds):
    converges("gcp_tpu.stopped", **VM)
    assert cloud.tpu.node("t")["state"] == "STOPPED"
    holds("gcp_tpu.present", **VM)

    started = converges("gcp_tpu.running", **BARE)
    assert started["changes"] == {"state": {"old": "STOPPED", "new": "READY"}}
    assert cloud.tpu.node("t")["state"] == "READY"
    converges("gcp_tpu.absent", **VM)
    assert cloud.leftovers() == []


def test_patchable_drift_is_patched_in_one_call_and_maps_merge(cloud, converges):
    cloud.tpu.add_node(
        "t", labels={"a": "1", "b": "1"}, metadata={"ssh-keys": "old-key", "x": "old-x"}, tags=["o"]
    )

    result = converges(
        "gcp_tpu.present",
        **BARE,
        labels={"b": 2},
        metadata={"x": "new-x"},
        network_tags=[],
        description="d",
        external_ips=True,
    )

    held = cloud.tpu.node("t")
    assert (held["labels"], held.get("tags")) == ({"a": "1", "b": "2"}, None)
    assert held["metadata"] == {"ssh-keys": "old-key", "x": "new-x"}
    assert (held["description"], held["networkConfig"]["enableExternalIps"]) == ("d", True)
    assert result["changes"]["labels"] == {"old": {"b": "1"}, "new": {"b": "2"}}
    assert "metadata" in result["changes"] and "-x" not in repr(result)
    assert cloud.writes() == ["tpu.patch_node"]


def test_purging_and_switching_off(cloud, converges):
    network = {"enableExternalIps": True}
    cloud.tpu.add_node("t", labels={"a": "1", "b": "1"}, metadata={"x": "1"}, networkConfig=network)

    purges = {"purge_labels": True, "purge_metadata": True}
    converges("gcp_tpu.present", **BARE, labels={"b": 1}, external_ips=False, **purges)

    held = cloud.tpu.node("t")
    assert (held["labels"], held.get("metadata")) == ({"b": "1"}, None)
    assert "enableExternalIps" not in held["networkConfig"]


@pytest.mark.parametrize(
    ("field", "value", "old"),
    [
        ("accelerator_type", "v2-8", "v3-8"),
        ("runtime_version", "tpu-vm-base", "tpu-ubuntu2204-base"),
        ("network", "other", "default"),
        ("service_account", "vm@example.com", "-compute@"),
        ("data_disks", "corpus", "[]"),
        ("spot", True, "False"),
        ("queued", True, "False"),
    ],
)
def test_other_drift_is_reported_or_replaced(cloud, converges, refused, field, value, old):
    cloud.tpu.add_node("t")
    before, wanted = cloud.tpu.node("t")["id"], {**VM, field: value}

    message = refused("gcp_tpu.present", **wanted)
    assert "adopt: True" in refused("gcp_tpu.present", **wanted, replace=True)
    result = converges("gcp_tpu.present", **wanted, replace=True, adopt=True)

    assert field in message and str(value) in message and old in message
    assert result["action"] == "replace" and cloud.tpu.node("t")["id"] != before


def test_a_replacement_with_a_typo_deletes_nothing(cloud, refused):
    cloud.tpu.add_node("t")

    assert "v3-8" in refused("gcp_tpu.present", **{**VM, "accelerator_type": "v38"}, replace=True)
    assert "runtime_version" in refused("gcp_tpu.present", **BARE, spot=True, replace=True)


def test_a_v1_node_is_reimaged_and_awaited(cloud, converges, refused):
    more = {"cidr_block": "10.2.0.0/29", "network": "ml", "preemptible": True, "labels": {"a": "b"}}
    converges("gcp_tpu.present", **OLD, **more, description="old")
    cloud.tpu.slow_next("reimage_node", 200)

    result = converges("gcp_tpu.present", **{**OLD, "tensorflow_version": "2.12.0"})

    held = cloud.tpu.node("t")
    assert result["changes"] == {"tensorflow_version": {"old": "1.15", "new": "2.12.0"}}
    assert (held["tensorflowVersion"], held["state"]) == ("2.12.0", "READY")
    assert (held["cidrBlock"], own_labels(held["labels"])) == ("10.2.0.0/29", {"a": "b"})
    assert "cannot be changed" in refused("gcp_tpu.present", **OLD, labels={"a": "c"})
    assert "api_version" in refused("gcp_tpu.present", **VM)
    converges("gcp_tpu.stopped", **OLD)
    converges("gcp_tpu.running", **{**OLD, "tensorflow_version": "2.11.0"})
    converges("gcp_tpu.absent", **OLD)
    assert cloud.leftovers() == []


def test_a_refused_v1_create_leads_to_v2(cloud, apply):
    cloud.tpu.retire_v1()

    result = apply("gcp_tpu.present", **OLD)

    assert (result["result"], result["changes"]) == (False, {})
    assert "has been denied" in result["comment"] and "use v2" in result["comment"]


def test_a_preempted_node_is_not_fine_and_running_starts_it(cloud, converges, holds, refused):
    converges("gcp_tpu.present", **VM, preemptible=True)
    before = cloud.tpu.node("t")["id"]
    cloud.tpu.preempt("t")

    assert "is PREEMPTED" in refused("gcp_tpu.present", **VM)
    assert "PREEMPTED" in holds("gcp_tpu.stopped", **VM)["comment"]
    converges("gcp_tpu.running", **VM)

    assert (cloud.tpu.node("t")["state"], cloud.tpu.node("t")["id"]) == ("READY", before)


@pytest.mark.parametrize("queued", [False, True])
def test_a_preempted_spot_node_is_recreated_as_it_was(cloud, converges, refused, queued):
    extras = {"labels": {"a": "b"}, "metadata": {"k": "v"}, "network": "ml", "data_disks": "d"}
    converges("gcp_tpu.running", **VM, spot=True, queued=queued, **extras)
    before = cloud.tpu.node("t")
    cloud.tpu.preempt("t")

    assert "gcp_tpu.running" in refused("gcp_tpu.present", **BARE)
    result = converges("gcp_tpu.running", **BARE)

    after = cloud.tpu.node("t")
    assert result["action"] == "replace" and "boot disk is lost" in result["comment"]
    before["labels"], after["labels"] = own_labels(before["labels"]), own_labels(after["labels"])
    assert {key for key in before if before[key] != after[key]} - {"createTime"} == {"id"}


def test_without_wait_a_suspended_request_is_only_filed_again(cloud, converges):
    converges("gcp_tpu.running", **VM, spot=True, queued=True)
    cloud.tpu.preempt("t"), cloud.tpu.hold_queue()

    converges("gcp_tpu.running", **BARE, labels={"a": "b"}, wait=False)
    assert cloud.tpu.queued_resource("t")["state"]["state"] == "WAITING_FOR_RESOURCES"
    cloud.tpu.release_queue()

    assert own_labels(cloud.tpu.node("t")["labels"]) == {"a": "b"}


def test_a_failed_repair_needs_replace(cloud, converges, refused):
    cloud.tpu.add_node("t", "UNKNOWN")

    assert "replace: True" in refused("gcp_tpu.running", **BARE)
    assert "replace: True" in refused("gcp_tpu.present", **BARE)
    converges("gcp_tpu.running", **BARE, replace=True, adopt=True)

    assert cloud.tpu.node("t")["state"] == "READY"


def test_bad_health_is_mentioned(cloud, holds):
    cloud.tpu.add_node("t")
    cloud.tpu.edit_node("t", health="UNHEALTHY_MAINTENANCE")

    assert "UNHEALTHY_MAINTENANCE" in holds("gcp_tpu.running", **BARE)["comment"]


def test_a_queued_request_outlives_a_timeout_and_is_not_repeated(cloud, apply, converges, holds):
    cloud.tpu.hold_queue()

    first = apply("gcp_tpu.present", **VM, queued=True, timeout=60)
    assert first["result"] is False and "WAITING_FOR_RESOURCES" in first["comment"]
    assert first["changes"]["queued"]["new"] is True
    holds("gcp_tpu.present", **VM, queued=True, wait=False)
    cloud.faults.lag = 5
    cloud.tpu.release_queue()
    assert apply("gcp_tpu.present", **VM, queued=True)["changes"] == {}
    assert holds("gcp_tpu.present", **VM, queued=True)["resource"]["state"] == "READY"

    converges("gcp_tpu.absent", **BARE)
    assert cloud.leftovers() == []


def test_absent_withdraws_a_request_that_is_still_waiting(cloud, converges):
    cloud.tpu.hold_queue()
    result = converges("gcp_tpu.present", **VM, queued=True, wait=False)
    assert result["resource"]["state"] == "WAITING_FOR_RESOURCES"

    converges("gcp_tpu.absent", **BARE)

    assert cloud.leftovers() == []


def test_a_node_that_shares_its_request_is_not_deleted(cloud, apply):
    node = {"accelerator_type": "v3-8", "runtime_version": "tpu-vm-base"}
    spec = {"parent": cloud.tpu.parent, "multislice_params": {"node_count": 2}, "node": node}
    vendor.client(cloud).create_queued_resource(
        parent=cloud.tpu.parent,
        queued_resource_id="m",
        queued_resource={"tpu": {"node_spec": [spec]}},
    )

    result = apply("gcp_tpu.absent", **{**BARE, "name": "m-0"})

    assert result["result"] is False and "shares the queued resource m" in result["comment"]
    assert cloud.true_ids("node") == ["m-0", "m-1"]


def test_input_as_people_type_it(cloud, converges):
    converges(
        "gcp_tpu.present",
        name=" Trainer ",
        zone="US-Central1-B ",
        api_version=2,
        accelerator_type=" V3-8",
        runtime_version="tpu-ubuntu2204-base\n",
        labels=[{"Team": "ML"}, {"production": True}, {"year": 2024}],
        network_tags="ssh",
        spot="yes",
        timeout="600",
    )
    converges("gcp_tpu.present", **{**OLD, "api_version": "V1", "tensorflow_version": 1.15})

    held = cloud.tpu.node("trainer")
    assert own_labels(held["labels"]) == {"team": "ml", "production": "true", "year": "2024"}
    assert (held["tags"], held["schedulingConfig"]) == (["ssh"], {"spot": True})
    assert cloud.tpu.node("t")["tensorflowVersion"] == "1.15"


BAD = [
    ({**VM, "name": "my_tpu"}, "letters, digits and dashes"),
    ({**VM, "name": "a/../b"}, "letters, digits and dashes"),
    ({**VM, "zone": None}, "Give `zone`"),
    ({**VM, "zone": "mars-1"}, "mars-1 is not found"),
    ({**VM, "project": "other"}, "Permission denied on project other"),
    (BARE, "`accelerator_type` and `runtime_version`"),
    ({**VM, "runtime_version": "tpu-base"}, "tpu-vm-base"),
    ({**VM, "tensorflow_version": "1.15"}, "give `runtime_version`"),
    ({**OLD, "spot": True}, "has no `spot`"),
    ({**OLD, "tensorflow_version": 2.1}, "put it in quotes"),
    ({**OLD, "cidr_block": "10.2.0.0/24"}, "must be a /29"),
    ({**VM, "api_version": "v3"}, "'v1' or 'v2'"),
    ({**VM, "spot": True, "preemptible": True}, "not both"),
    ({**VM, "queued": True, "preemptible": True}, "use `spot`"),
    ({**VM, "labels": {"team": "a b"}}, "is not a label"),
    ({**VM, "description": "x" * 513}, "512"),
    ({**VM, "labels": {"salt-ext_stack": "a"}}, "reserved prefix"),
    ({**VM, "profile": {"default_tags": {"a b": "c"}}}, "is not a label"),
    ({**VM, "profile": {"allowed_accounts": "prod"}}, "sandbox-project, which is not among"),
    ({**VM, "name": "projects/p/locations/europe-west4-a/nodes/t"}, "another `zone`"),
    ({**VM, "lables": {}}, "did you mean `labels`"),
]


def test_bad_input_is_refused_with_advice(cloud, highstate):
    all_refused(cloud, highstate, "gcp_tpu.present", BAD)
