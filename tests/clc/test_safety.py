"""No clc_server state destroys or cuts the wrong thing."""

import re
from pathlib import Path

import pytest

from tests.clc.promise import all_refused, garbled
from tests.support.minion import state

WEB = {"name": "web", "template": "ubuntu"}
FLEET = {**WEB, "count_group": "Default Group", "exact_count": 3}
CENTOS = "CENTOS-7-64-TEMPLATE"
NEW = {"template": "centos", "replace": True}
IDS = [f"UC1SALTWEB0{n}" for n in range(1, 8)]


def built(cloud, count=3, **fields):
    """As the first release left them."""
    cloud.clc.add_template(CENTOS)
    for number in range(count):
        mark = f"name=web&token=t{number}&template=UBUNTU-14-64-TEMPLATE" + "&counted=1" * (
            count > 1
        )
        cloud.clc.add_server("web", description=f"Front [salt-ext {mark}]", **fields)


def writes(cloud):
    return [name.split(".")[1].split("_")[0] for name in cloud.writes()]


def test_an_empty_selector_deletes_and_stops_nothing(cloud, highstate):
    cloud.clc.add_server("web")
    keys = ("group", "count_group", "server_ids", "location", "alias", "network_id", "profile")

    for function in ("absent", "stopped"):
        cases = [({**WEB, key: None}, f"leave `{key}` out") for key in keys]
        all_refused(cloud, highstate, f"clc_server.{function}", cases)
    highstate({"it": state("clc_server.present", **WEB, **dict.fromkeys(keys))}).unchanged()


def test_a_namesake_elsewhere_is_left_with_a_warning(cloud, highstate, apply, refused):
    there, other = cloud.clc.add_network("10.9.0.0/24"), cloud.clc.add_network("10.8.0.0/24")
    cloud.clc.add_group("Other")
    web = cloud.clc.add_server("web", network_id=there, ip_address="10.9.0.50")
    elsewhere = [
        {"group": "Other"},
        {"network_id": other},
        {"network_id": "deleted"},
        {"storage_type": "premium"},
        {"server_ids": web, "location": "VA1"},
        {"server_ids": web, "group": "Other"},
    ]

    sls = {str(n): state("clc_server.absent", **WEB, **it) for n, it in enumerate(elsewhere)}
    for result in highstate(sls).unchanged().values():
        assert f"web ({web}) is left alone" in result["warnings"][0]
    moved = {"network_id": other, "ip_address": "10.8.0.50", "replace": True}
    assert "salt-ext did not create" in refused("clc_server.present", **WEB, **moved)

    gone = apply(
        "clc_server.absent", **WEB, server_ids=web, group="Default Group", network_id=there
    )
    assert gone["removed"] == [{"kind": "clc_server", "id": web, "name": "web", "ours": False}]
    assert cloud.leftovers() == []


@pytest.mark.parametrize(
    ("size", "order"),
    [
        (None, "create patch add delete " * 3),
        (2, "create create patch patch add add delete delete create patch add delete"),
    ],
)
def test_a_fleet_is_replaced_in_batches_and_the_new_comes_first(cloud, converges, size, order):
    built(cloud)

    result = converges(
        "clc_server.present", **{**FLEET, **NEW}, add_public_ip=True, replace_batch_size=size
    )

    assert writes(cloud) == order.split()
    assert [(each.id, each.template) for each in cloud.clc.servers()] == [
        (each, CENTOS) for each in IDS[3:6]
    ]
    assert result["changes"]["template"] == {"old": cloud.clc.template, "new": CENTOS}
    assert (result["action"], result["forced_by"]) == ("replace", ["template"])
    assert [(it["name"], it["id"]) for it in result["removed"]] == [("web", it) for it in IDS[:3]]


def test_a_failed_successor_halts_the_replace(cloud, apply):
    built(cloud)
    cloud.after("clc.delete_server", lambda _: cloud.clc.fail_next_build())

    result = apply("clc_server.present", **{**FLEET, **NEW}, wait=False)

    assert result["result"] is False and "failed to build" in result["comment"]
    assert result["changes"]["server_ids"]["old"] == IDS[:1]
    assert cloud.true_ids("server") == IDS[1:4]


@pytest.mark.parametrize("then", [NEW, {"template": None, "wait": False}])
def test_a_killed_swap_is_finished_by_the_next_run(cloud, minion, apply, then):
    built(cloud, 1)
    cloud.clc.slow_next("create_server", 100)
    swap = {**WEB, **NEW}
    assert minion.killed(cloud, "clc.create_server", lambda: apply("clc_server.present", **swap))
    minion.forget()
    cloud.after("clc.delete_server", lambda _: then.update(seen=cloud.clc.server(IDS[1]).status))

    result = apply("clc_server.present", **{**WEB, **then})

    assert result["result"] is True, result["comment"]
    assert (then.pop("seen"), cloud.true_ids("server")) == ("active", [IDS[1]])


def test_a_server_goes_first_only_if_its_successor_needs_its_address(cloud, apply, refused):
    network = cloud.clc.add_network("10.9.0.0/24")
    built(cloud, 1, network_id=network, ip_address="10.9.0.50")
    wanted = {**WEB, **NEW, "network_id": network, "ip_address": "10.9.0.50"}

    assert "not in 10.9.0.0/24" in refused(
        "clc_server.present", **wanted | {"ip_address": "10.8.0.50"}
    )
    denied = cloud.refuse("clc.list_networks", "", status=403, times=100)
    result = apply("clc_server.present", **wanted)

    assert denied.fired and "could not be checked" in result["warnings"][0]
    assert writes(cloud) == ["delete", "create", "patch"]
    assert [(it.template, it.ip_address) for it in cloud.clc.servers()] == [(CENTOS, "10.9.0.50")]


def test_a_resize_goes_in_batches_and_halts_at_the_first_failure(cloud, apply, refused):
    built(cloud)
    cloud.clc.edit_server(IDS[2], cpu=2)
    assert "allow_stop: True" in refused("clc_server.present", **FLEET, cpu=4, allow_stop=False)
    cloud.faults.lag = 2
    cloud.after("clc.patch_server", lambda _: cloud.clc.fail_next("patch_server"))

    result = apply("clc_server.present", **FLEET, cpu=4)

    assert result["result"] is False
    assert result["changes"] == {"cpu": {"old": {IDS[0]: 1}, "new": 4}}
    assert [each.cpu for each in cloud.clc.servers()] == [4, 1, 2]


def test_two_states_never_take_turns(cloud, highstate):
    built(cloud)
    one, two = cloud.clc.add_autoscale_policy("one"), cloud.clc.add_autoscale_policy("two")
    cloud.clc.add_custom_field("Owner")
    first = {"memory": 2, "custom_fields": {"Owner": "a"}, "cpu_autoscale_policy_id": one}
    rivals = {
        "memory": {"name": IDS[0], "memory": 4},
        "field": {"name": "web", "custom_fields": {"Owner": "b"}},
        "policy": {"name": "web", "cpu_autoscale_policy_id": two},
        "count": {**FLEET, "exact_count": 2},
        "same group": {**FLEET, "name": "db", "exact_count": 4},
    }
    sls = {"first": state("clc_server.present", **FLEET, **first)}
    sls |= {key: state("clc_server.present", **each) for key, each in rivals.items()}
    sls["agrees"] = state("clc_server.stopped", name="web", memory=2, description="x")

    failures = highstate(sls).failures

    assert list(failures) == list(rivals)
    assert all("The state first " in each for each in failures.values())
    held = [(it.memory, it.cpu_autoscale_policy_id, it.power) for it in cloud.clc.servers()]
    assert held == [(2, one, "stopped")] * 3


@pytest.mark.parametrize(
    "change",
    [
        lambda it: {key: it[key] for key in it if key in ("id", "description")},
        lambda it: {**it, **dict.fromkeys(it.keys() - {"id", "description"})},
        lambda it: {**it, **dict.fromkeys(("status", "type", "storageType"), "brandNew")},
    ],
    ids=["missing", "null", "unknown"],
)
def test_an_odd_reply_gives_no_traceback_and_no_write(cloud, monkeypatch, highstate, change):
    built(cloud, 2)
    garbled(monkeypatch, lambda it: change(it) if "displayName" in it else it)
    wanted = {**FLEET, "exact_count": 2, "type": "standard", "storage_type": "standard", "cpu": 1}

    results = highstate(
        {it: state(f"clc_server.{it}", **wanted, replace=True) for it in ("present", "running")}
    )

    assert list(results.failures) == ["running"]
    assert "does not say whether it runs" in results.failures["running"]
    assert cloud.writes() == []


def test_the_first_example_of_the_guide_runs(cloud, highstate):
    guide = (Path(__file__).parents[2] / "docs/clc.md").read_text()

    highstate(re.search(r"```yaml\n(.*?)```", guide, re.S)[1]).ok()

    assert [len(each.public_ips) for each in cloud.clc.servers()] == [1, 1, 1]
