"""What the clc_server states do to an account that behaves."""

import pytest

from tests.clc import vendor
from tests.clc.promise import all_refused

WEB = {"name": "web", "template": "ubuntu"}
FLEET = {**WEB, "count_group": "Default Group"}
ONE, TWO, THREE = (f"UC1SALTWEB0{n}" for n in (1, 2, 3))


def test_a_server_is_built_with_all_that_was_asked(cloud, clock, converges):
    clc = cloud.clc
    group = clc.add_group("Web", parent=clc.add_group("Prod"))
    network, field = clc.add_network("10.9.0.0/24"), clc.add_custom_field("Owner")
    alert, autoscale = clc.add_alert_policy("High CPU"), clc.add_autoscale_policy("Grow")
    start = clock.time()

    result = converges(
        "clc_server.present",
        **WEB,
        group="Web",
        description="Front end",
        cpu=2,
        memory=8,
        storage_type="premium",
        additional_disks=[{"path": "/data", "sizeGB": 50}, {"size": 10}],
        network_id=network,
        ip_address="10.9.0.77",
        primary_dns="10.9.0.2",
        secondary_dns="10.9.0.3",
        password="Sup3r-secret",
        managed_os=True,
        custom_fields={"owner": "ops"},
        packages=[{"packageId": "p1", "parameters": {"key": "licence-123"}}],
        ttl=7200,
        cpu_autoscale_policy_id=autoscale,
        alert_policy_name="High CPU",
        add_public_ip=True,
        public_ip_ports=[443, "8000-8080", "53/udp"],
    )

    (held,) = clc.servers()
    assert (held.group_id, held.template, held.cpu, held.memory) == (group, clc.template, 2, 8)
    assert (held.network_id, held.ip_address) == (network, "10.9.0.77")
    assert (held.primary_dns, held.secondary_dns) == ("10.9.0.2", "10.9.0.3")
    assert (held.password, held.managed_os, held.storage_type) == ("Sup3r-secret", True, "premium")
    assert held.additional_disks == [
        {"path": "/data", "sizeGB": 50, "type": "partitioned"},
        {"sizeGB": 10, "type": "raw"},
    ]
    assert held.packages == [{"packageId": "p1", "parameters": {"key": "licence-123"}}]
    assert (held.custom_fields, held.alert_policy_ids) == ({field: "ops"}, [alert])
    assert held.cpu_autoscale_policy_id == autoscale
    assert held.ttl == pytest.approx(start + 7200, abs=5)
    assert held.description.startswith("Front end [salt-ext ")
    assert held.public_ips[0].ports == [
        {"protocol": "TCP", "port": 443},
        {"protocol": "UDP", "port": 53},
        {"protocol": "TCP", "port": 8000, "portTo": 8080},
    ]
    shown = result["resource"]
    assert (shown["private_ip"], shown["public_ip"]) == ("10.9.0.77", held.public_ips[0].address)
    assert (shown["name"], shown["state"], shown["description"]) == ("web", "running", "Front end")
    assert (result["servers"], result["server_ids"]) == ([shown], [ONE])
    assert result["partially_created_server_ids"] == []
    assert "Sup3r-secret" not in repr(result) and "licence-123" not in repr(result)


def test_the_providers_sdk_lists_what_we_made(cloud, converges, monkeypatch):
    converges("clc_server.present", **FLEET, exact_count=2, memory=4, add_public_ip=True)

    sdk = vendor.sdk(cloud, monkeypatch)
    servers = sdk.Datacenter().Groups().Get("Default Group").Servers().Servers()

    assert [(each.name, each.memory) for each in servers] == [(ONE, 4), (TWO, 4)]
    assert [len(each.PublicIPs().public_ips) for each in servers] == [1, 1]


def test_size_defaults_to_the_groups_else_one_and_the_network_is_left_open(cloud, converges):
    cloud.clc.add_group("Inner", parent=cloud.clc.add_group("Big", memoryGB=16))

    converges("clc_server.present", **WEB, group="Inner")

    assert (cloud.clc.server(ONE).cpu, cloud.clc.server(ONE).memory) == (1, 16)
    (sent,) = (c.params["body"] for c in cloud.calls if c.name == "clc.create_server")
    assert "networkId" not in sent


def test_bare_metal_and_hyperscale(cloud, converges):
    apart = cloud.clc.add_anti_affinity_policy("apart")
    cloud.clc.add_anti_affinity_policy("apart", location="VA1")
    metal = {"configuration_id": cloud.clc.bare_metal_sku, "os_type": "UBUNTU14_64BIT"}

    converges("clc_server.present", name="db", type="baremetal", **metal)
    converges("clc_server.present", **WEB, type="hyperscale", anti_affinity_policy_name="apart")

    db, web = cloud.clc.servers()
    assert (db.type, db.os_type) == ("bareMetal", "ubuntu14_64Bit")
    assert (web.storage_type, web.anti_affinity_policy_id) == ("hyperscale", apart)


def test_a_server_is_cloned(cloud, converges, refused):
    source = cloud.clc.add_server("gold", password="Gold-pass1")
    clone = {"name": "web", "template": source.lower()}

    assert "source_server_password" in refused("clc_server.present", **clone)
    converges("clc_server.present", **clone, source_server_password="Gold-pass1")

    assert cloud.clc.server(ONE).template == source


def test_a_sub_account_builds_in_its_own_data_center(cloud, converges):
    cloud.clc.add_account("SUB", "VA1")

    converges("clc_server.present", **WEB, alias="sub")
    converges("clc_server.present", **WEB, location="wa1")

    assert cloud.true_ids("server") == ["VA1SUBWEB01", "WA1SALTWEB01"]


def test_drift_is_corrected_and_what_is_left_out_stays(cloud, converges):
    clc = cloud.clc
    owner, cost = clc.add_custom_field("Owner"), clc.add_custom_field("Cost")
    old, new = clc.add_alert_policy("old"), clc.add_alert_policy("new")
    clc.add_server("web", memory=4, custom_fields={cost: "7"}, alert_policy_ids=[old])

    result = converges(
        "clc_server.present",
        name="web",
        cpu=4,
        description="new",
        custom_fields=[{"id": owner, "value": "ops"}],
        alert_policy_id=new,
    )

    held = clc.server(ONE)
    assert result["changes"]["cpu"] == {"old": 1, "new": 4}
    assert (held.cpu, held.memory, held.alert_policy_ids) == (4, 4, [old, new])
    assert held.custom_fields == {cost: "7", owner: "ops"}


def test_policies_are_added_to_a_built_server_and_autoscale_owns_the_cpu(cloud, converges):
    apart, grow = cloud.clc.add_anti_affinity_policy("apart"), cloud.clc.add_autoscale_policy("g")
    cloud.clc.add_server("web", type="hyperscale", cpu=6)
    policies = {"anti_affinity_policy_id": apart, "cpu_autoscale_policy_id": grow}

    converges("clc_server.present", name="web", type="hyperscale", cpu=2, **policies)

    held = cloud.clc.server(ONE)
    assert (held.anti_affinity_policy_id, held.cpu_autoscale_policy_id) == (apart, grow)
    assert held.cpu == 6


def test_new_ports_keep_the_address_and_its_source_restrictions(cloud, converges, holds):
    converges("clc_server.present", **WEB, add_public_ip=True, public_ip_ports=22)
    (public,) = cloud.clc.server(ONE).public_ips
    public.source_restrictions = [{"cidr": "192.0.2.0/24"}]
    cloud.clc.edit_server(ONE, public_ips=[public])

    result = converges("clc_server.present", **WEB, add_public_ip=True, public_ip_ports=[443])
    holds("clc_server.present", **WEB, add_public_ip=False)

    (after,) = cloud.clc.server(ONE).public_ips
    assert result["changes"] == {"public_ip_ports": {"old": ["22/tcp"], "new": ["443/tcp"]}}
    assert [rule["port"] for rule in after.ports if rule["protocol"] == "TCP"] == [443]
    assert (after.address, after.source_restrictions) == (
        public.address,
        [{"cidr": "192.0.2.0/24"}],
    )


def test_a_fixed_field_fails_with_both_values_unless_replaced(cloud, converges, refused):
    cloud.clc.add_template("CENTOS-7-64-TEMPLATE")
    converges("clc_server.present", **WEB)

    message = refused("clc_server.present", name="web", template="centos")
    assert cloud.clc.template in message and "centos" in message
    assert "No template" in refused("clc_server.present", name="web", template="typo", replace=True)
    result = converges("clc_server.present", name="web", template="centos", replace=True)

    assert result["action"] == "replace"
    assert [(e.id, e.template) for e in cloud.clc.servers()] == [(TWO, "CENTOS-7-64-TEMPLATE")]


def test_stop_start_and_remove(cloud, converges, holds):
    converges("clc_server.present", **WEB)

    stopped = converges("clc_server.stopped", name="web")
    assert stopped["changes"] == {"state": {"old": "running", "new": "stopped"}}
    assert (cloud.clc.server(ONE).power, cloud.count_calls("clc.power_off")) == ("stopped", 0)
    holds("clc_server.present", **WEB)
    converges("clc_server.started", name="web")
    assert cloud.clc.server(ONE).power == "started"
    converges("clc_server.absent", **WEB)
    assert cloud.leftovers() == []


def test_only_a_server_whose_shutdown_fails_is_powered_off(cloud, converges):
    converges("clc_server.present", **FLEET, exact_count=2)
    cloud.clc.fail_next_shutdown()

    converges("clc_server.stopped", name="web")

    assert [e.power for e in cloud.clc.servers()] == ["stopped", "stopped"]
    assert [job.server_id for job in cloud.clc.jobs() if job.operation == "power_off"] == [ONE]


def test_servers_are_selected_by_id_in_any_group(cloud, converges, holds, refused):
    far = cloud.clc.add_server("db", location="VA1")
    cloud.clc.add_server("web"), cloud.clc.add_server("web")

    converges("clc_server.stopped", name="night shift", server_ids=[far.lower(), TWO])
    assert [e.power for e in cloud.clc.servers()] == ["stopped", "started", "stopped"]
    assert "UC1SALTNO01" in refused("clc_server.running", name="x", server_ids=[TWO, "UC1SALTNO01"])
    holds("clc_server.absent", name="web", server_ids=[])
    holds("clc_server.absent", name="x", server_ids=["web", "UC1SALTNO01", "a/../b?c"])
    converges("clc_server.absent", name=ONE)

    assert cloud.true_ids("server") == [TWO, far]


def test_a_name_matches_exactly_and_only_in_its_group(cloud, converges, holds):
    cloud.clc.add_group("Other")
    others = [cloud.clc.add_server(name) for name in ("web1", "myweb", "we")]
    others.append(cloud.clc.add_server("web", "Other"))

    holds("clc_server.absent", name="web")
    holds("clc_server.absent", name="web", group="No such group")
    converges("clc_server.present", **WEB)
    converges("clc_server.absent", **WEB)

    assert cloud.true_ids("server") == sorted(others)


def test_the_hundredth_build_keeps_its_name(cloud, converges, holds):
    for _ in range(100):
        cloud.clc.remove_server(cloud.clc.add_server("web"))

    assert converges("clc_server.present", **WEB)["server_ids"] == ["UC1SALTWEB101"]
    holds("clc_server.absent", name="web1")


def test_namesakes_that_are_no_set_fail_with_both_ids(cloud, converges, refused):
    cloud.clc.add_server("web"), cloud.clc.add_server("web")

    for function in ("present", "stopped", "absent"):
        assert f"{ONE}, {TWO}" in refused(f"clc_server.{function}", **WEB)
    converges("clc_server.absent", **FLEET)

    assert cloud.leftovers() == []


def test_exact_count_scales_up_and_down_to_zero(cloud, converges, holds):
    up = converges("clc_server.present", **FLEET, exact_count=3)
    assert (up["changes"]["count"], up["server_ids"]) == ({"old": 0, "new": 3}, [ONE, TWO, THREE])
    cloud.clc.edit_server(ONE, power="stopped")
    holds("clc_server.present", **FLEET, exact_count=3)

    converges("clc_server.present", **FLEET, exact_count=1)
    assert cloud.true_ids("server") == [TWO]
    converges("clc_server.present", name="web", count_group="Default Group", exact_count=0)
    assert cloud.leftovers() == []


def test_a_server_that_is_still_building_counts_and_is_finished(cloud, converges):
    cloud.clc.add_server("web", building=300)

    converges("clc_server.present", **FLEET, exact_count=2, add_public_ip=True)

    assert [(e.status, len(e.public_ips)) for e in cloud.clc.servers()] == [("active", 1)] * 2


def test_other_servers_count_and_are_never_deleted(cloud, converges, refused):
    db = cloud.clc.add_server("db")

    result = converges("clc_server.present", **FLEET, exact_count=2, cpu=2)
    assert db in result["comment"]
    assert db in refused("clc_server.present", **FLEET, exact_count=0)
    converges("clc_server.absent", **FLEET, exact_count=2)

    assert [(each.id, each.cpu) for each in cloud.clc.servers()] == [(db, 1)]


@pytest.mark.slow
def test_builds_and_addresses_are_awaited_together(cloud, clock, apply):
    cloud.clc.slow_next("create_server", 600, times=5)
    cloud.clc.slow_next("add_public_ip", 100, times=5)
    start = clock.time()

    result = apply("clc_server.present", **FLEET, exact_count=5, add_public_ip=True)

    assert len(result["server_ids"]) == 5, result["comment"]
    assert 700 <= clock.time() - start < 800


def test_without_wait_a_build_is_reported_as_partial_and_finished_later(cloud, clock, apply, holds):
    cloud.clc.slow_next("create_server", 600)
    wanted = {**WEB, "add_public_ip": True, "wait": False}

    first = apply("clc_server.present", **wanted)
    assert (first["result"], first["partially_created_server_ids"]) == (True, [ONE])
    assert cloud.clc.server(ONE).status == "underConstruction"
    holds("clc_server.present", **wanted)
    clock.sleep(600)
    last = apply("clc_server.present", **wanted)

    assert (list(last["changes"]), last["partially_created_server_ids"]) == (["public_ip"], [])
    cloud.clc.slow_next("delete_server", 600)
    assert apply("clc_server.absent", **wanted)["result"] is True
    assert cloud.clc.server(ONE).status == "queuedForDelete"
    holds("clc_server.absent", **WEB)
    assert cloud.leftovers() == []


def test_input_as_people_type_it(cloud, converges, holds):
    converges(
        "clc_server.present",
        name=" Web ",
        template=" Ubuntu-14 ",
        location="uc1",
        count_group=" default group",
        exact_count=" 1",
        cpu="2",
        type="Standard",
        additional_disks={"size": "10"},
        add_public_ip="yes",
        public_ip_protocol="UDP",
        public_ip_ports="53, 123",
        description=2024,
    )

    ports = [{"protocol": "UDP", "port": 123}, {"protocol": "udp", "port": "53"}]
    holds("clc_server.present", **WEB, cpu=2, add_public_ip=True, public_ip_ports=ports)
    assert [rule["protocol"] for rule in cloud.clc.server(ONE).public_ips[0].ports] == ["UDP"] * 2


BAD = [
    ({"name": "webserver1"}, "Set a shorter `name`"),
    ({"name": "sevench"}, "at most 6 in the account SALT"),
    ({"name": "a_b"}, "letters, digits and dashes"),
    ({"template": None}, "give `template`"),
    ({"template": "64"}, "More than one template"),
    ({"template": "debian"}, "UBUNTU-14-64-TEMPLATE"),
    ({"group": "Nope"}, "Default Group"),
    ({"group": "Twice"}, "/UC1 Hardware/Prod/Twice"),
    ({"location": "XX9"}, "UC1, VA1, WA1"),
    ({"exact_count": 0}, "needs `count_group`"),
    ({"exact_count": 1, "count_group": ""}, "is empty"),
    ({"exact_count": -1, "count_group": "Prod"}, "greater than or equal to 0"),
    ({"exact_count": 1, "count_group": "Prod", "group": "Default Group"}, "never be counted"),
    ({"exact_count": 2, "count_group": "Prod", "ip_address": "10.0.0.1"}, "one server only"),
    ({"exact_count": 1, "count_group": "Prod", "server_ids": ONE}, "not with ids"),
    ({"network_id": "nope"}, "No network in UC1"),
    ({"replace_batch_size": 0}, "greater than or equal to 1"),
    ({"profile": {"default_tags": {"Team": "a"}}}, "Define it in the Control Portal"),
    ({"profile": {"allowed_accounts": "prod"}}, "account SALT, which is not among"),
    ({"count": 2}, "`exact_count`"),
    ({"ttl": 3600}, "greater than 3600"),
    ({"cpu": 17}, "less than or equal to 16"),
    ({"memroy": 2}, "did you mean `memory`"),
    ({"alert_policy_id": "a", "alert_policy_name": "b"}, "not both"),
    ({"anti_affinity_policy_id": "a", "anti_affinity_policy_name": "b"}, "not both"),
    ({"alert_policy_name": "twice"}, "More than one alert policy"),
    ({"anti_affinity_policy_name": "a"}, "needs `type: hyperscale`"),
    ({"storage_type": "hyperscale"}, "both be `hyperscale`"),
    ({"type": "bareMetal"}, "would ignore `template`"),
    ({"type": "bareMetal", "template": None}, "`configuration_id` and `os_type`"),
    ({"custom_fields": {"Nope": "x"}}, "No custom field"),
    ({"public_ip_ports": 80}, "needs `add_public_ip: True`"),
    ({"add_public_ip": True, "public_ip_ports": "90-80"}, "not a port or a range"),
    ({"add_public_ip": True, "public_ip_ports": 1, "public_ip_protocol": "icmp"}, "no ports"),
    ({"additional_disks": {"size": 5, "type": "partitioned"}}, "needs a `path`"),
    ({"description": "x [salt-ext name=db]"}, "added for you"),
]


def test_bad_input_is_refused_with_advice(cloud, highstate):
    cloud.clc.add_template("CENTOS-7-64-TEMPLATE")
    cloud.clc.add_group("Twice"), cloud.clc.add_group("Twice", cloud.clc.add_group("Prod"))
    cloud.clc.add_alert_policy("twice"), cloud.clc.add_alert_policy("twice")

    cases = [({**WEB, **arguments}, advice) for arguments, advice in BAD]
    all_refused(cloud, highstate, "clc_server.present", cases)


def test_an_exact_template_and_a_groups_path_settle_ambiguity(cloud, converges):
    cloud.clc.add_template("UBUNTU-14-64-TEMPLATE-2")
    cloud.clc.add_group("Web")
    group = cloud.clc.add_group("Web", cloud.clc.add_group("Prod"))

    converges("clc_server.present", name="web", template="ubuntu-14-64-template", group="prod/web")

    held = cloud.clc.server(ONE)
    assert (held.template, held.group_id) == (cloud.clc.template, group)


@pytest.mark.parametrize("goal", ["present", "running", "absent"])
def test_an_empty_list_of_ids_says_that_it_selects_nothing(holds, goal):
    result = holds(f"clc_server.{goal}", name="web", template="ubuntu", server_ids=[])
    assert "selects nothing, since `server_ids` is an empty list" in result["comment"]


def test_a_changed_password_is_set_once_and_never_shown(cloud, converges):
    web = {"name": "web", "template": "ubuntu"}
    (server_id,) = converges("clc_server.present", **web, password="First-Pass1")["server_ids"]
    lost = cloud.drop_reply("clc.patch_server")

    result = converges("clc_server.present", **web, password="Second-Pass2")

    assert cloud.clc.server(server_id).password == "Second-Pass2" and lost.fired
    assert list(result["changes"]) == ["password"] and "-Pass" not in str(result)
