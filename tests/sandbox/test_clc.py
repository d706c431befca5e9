"""The CenturyLink simulator, driven by the provider's SDK and by plain HTTP."""

import clc
import pytest
import requests

from tests.clc import vendor


@pytest.fixture
def sdk(cloud, monkeypatch):
    return vendor.sdk(cloud, monkeypatch)


@pytest.fixture
def http(cloud):
    headers = {"Authorization": f"Bearer {cloud.clc.issue_token()}"}

    def call(method, path, body=None):
        return requests.request(method, cloud.url + path, json=body, headers=headers, timeout=5)

    return call


def order(cloud, **more):
    body = {"name": "web", "groupId": cloud.clc.group_id(), "sourceServerId": cloud.clc.template}
    return {**body, "cpu": 1, "memoryGB": 1, "type": "standard", **more}


def done(queued):
    return queued.WaitUntilComplete(poll_freq=0) == 0


def test_a_new_account_has_an_empty_default_group_and_the_template(cloud, sdk):
    center = sdk.Datacenter()

    assert center.Groups().Get("Default Group").Servers().Servers() == []
    assert [each.id for each in center.Templates().templates] == ["UBUNTU-14-64-TEMPLATE"]
    assert cloud.leftovers() == []


def test_the_sdk_takes_a_server_through_its_life(cloud, sdk):
    center = sdk.Datacenter()
    queued = sdk.Server.Create(
        name="web",
        template=center.Templates().Search("ubuntu-14")[0].id,
        group_id=center.Groups().Get("Default Group").id,
        network_id=center.Networks().networks[0].id,
        cpu=2,
        memory=4,
    )
    assert done(queued)
    server = queued.success_requests[0].Server()
    assert (server.id, server.cpu, server.memory) == ("UC1SALTWEB01", 2, 4)

    assert done(server.PublicIPs().Add(ports=[{"protocol": "TCP", "port": 22}]))
    assert done(server.SetCPU(3))
    assert done(server.ShutDown())
    assert done(server.ShutDown()), "the SDK knows this refusal by its exact words"
    held = cloud.clc.server(server.id)
    assert (held.cpu, held.power) == (3, "stopped")
    assert held.public_ips[0].ports == [{"protocol": "TCP", "port": 22}]

    assert done(server.Delete())
    with pytest.raises(clc.CLCException, match="does not exist"):
        sdk.Server(server.id)


def test_the_sdk_reads_group_defaults_and_policies(cloud, sdk):
    cloud.clc.add_group("Inner", parent=cloud.clc.add_group("Outer", cpu=4))
    policy = cloud.clc.add_anti_affinity_policy("apart")

    inner = sdk.Datacenter().Groups().Get("Outer").Subgroups().Get("Inner")

    assert inner.Defaults("cpu") == 4
    assert [each.id for each in sdk.AntiAffinity.GetAll()] == [policy]


def test_a_wrong_password_is_400_and_an_old_token_401(cloud, http):
    login = {"username": cloud.clc.username, "password": "wrong"}
    assert http("POST", "/v2/authentication/login", login).status_code == 400
    assert http("GET", "/v2/accounts/SALT").status_code == 200
    cloud.clc.expire_tokens()
    assert http("GET", "/v2/accounts/SALT").status_code == 401


def test_a_new_server_is_404_then_under_construction_then_active(cloud, clock, http):
    cloud.faults.lag, cloud.faults.flicker = 5, 0
    cloud.clc.slow_next("create_server", 60)
    status, own = (
        link["href"] for link in http("POST", "/v2/servers/SALT", order(cloud)).json()["links"]
    )

    assert http("GET", own).status_code == 404
    clock.sleep(6)
    assert http("GET", own).json()["status"] == "underConstruction"
    assert http("GET", status).json() == {"status": "executing"}
    assert http("DELETE", "/v2/servers/SALT/UC1SALTWEB01").status_code == 400
    clock.sleep(60)
    assert http("GET", own).json()["status"] == "active"
    assert http("GET", status).json() == {"status": "succeeded"}


def test_each_create_builds_another_server_even_when_its_reply_is_lost(cloud, http):
    cloud.drop_reply("clc.create_server")
    with pytest.raises(requests.ConnectionError):
        http("POST", "/v2/servers/SALT", order(cloud))
    http("POST", "/v2/servers/SALT", order(cloud))

    assert cloud.true_ids("server") == ["UC1SALTWEB01", "UC1SALTWEB02"]


@pytest.mark.parametrize(
    ("field", "value"),
    [("name", "toolong"), ("cpu", 17), ("groupId", "no"), ("ttl", 7200), ("password", "weak")],
)
def test_a_bad_field_is_named_in_the_model_state(cloud, http, field, value):
    reply = http("POST", "/v2/servers/SALT", order(cloud, **{field: value}))

    assert reply.status_code == 400
    assert list(reply.json()["modelState"]) == [f"body.{field}"]
    assert cloud.leftovers() == []


def test_throttling_is_429_with_retry_after(cloud, http):
    cloud.faults.throttle = 1
    reply = http("GET", "/v2/accounts/SALT")

    assert (reply.status_code, reply.headers["Retry-After"]) == (429, "1")
