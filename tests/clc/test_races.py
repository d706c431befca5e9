"""CenturyLink Cloud under lag, lost replies, failed jobs and interruptions."""

import pytest

from salt_ext.clc import jobs
from salt_ext.sandbox import Faults

WEB = {"name": "web", "template": "ubuntu"}
FLEET = {**WEB, "count_group": "Default Group"}
ONE, TWO, THREE = (f"UC1SALTWEB0{n}" for n in (1, 2, 3))


class Killed(BaseException):
    """Ends a run as a signal would: nothing of ours catches it."""


@pytest.fixture
def killed(apply, monkeypatch):
    """Run a state until its nth job has been accepted, before it has noted the reply."""

    def run(nth, function, **arguments):
        job_of, replies = jobs.job_of, []

        def die(reply):
            replies.append(reply)
            if len(replies) == nth:
                raise Killed
            return job_of(reply)

        with monkeypatch.context() as patch, pytest.raises(Killed):
            patch.setattr(jobs, "job_of", die)
            apply(function, **arguments)

    return run


def test_a_lost_reply_for_a_server_not_yet_visible_builds_one(cloud, converges):
    lost, hidden = cloud.drop_reply("clc.create_server"), cloud.hide_new("server", seconds=20)

    converges("clc_server.present", **WEB)

    assert lost.fired and hidden.fired
    assert (cloud.true_ids("server"), cloud.count_calls("clc.create_server")) == ([ONE], 1)


@pytest.mark.parametrize("fault", ["dropped", 503])
def test_a_create_that_may_have_arrived_is_repeated_after_the_window(cloud, converges, fault):
    name = "clc.create_server"
    cloud.drop_request(name) if fault == "dropped" else cloud.refuse(name, "", status=fault)

    converges("clc_server.present", **WEB)

    first, second = (call.at for call in cloud.calls if call.name == name)
    assert second - first >= 30
    assert cloud.true_ids("server") == [ONE]


def test_a_twin_that_surfaces_after_the_window_is_removed(cloud, clock, apply, converges):
    cloud.drop_reply("clc.create_server"), cloud.hide_new("server", seconds=100)
    assert apply("clc_server.present", **WEB)["server_ids"] == [TWO]
    clock.sleep(100)

    result = converges("clc_server.present", **WEB)

    assert "duplicate" in result["comment"]
    assert cloud.true_ids("server") == [TWO]


def test_a_later_clone_with_the_same_mark_is_no_twin(cloud, clock, converges, holds):
    converges("clc_server.present", **WEB)
    clock.sleep(7200)
    cloud.clc.add_server("web", description=cloud.clc.server(ONE).description)

    assert holds("clc_server.present", **WEB)["server_ids"] == [ONE]


@pytest.mark.parametrize("pause", [0, 600])
def test_a_killed_scale_up_is_completed(cloud, clock, killed, apply, pause):
    cloud.faults.lag = 5
    killed(2, "clc_server.present", **FLEET, exact_count=3)
    clock.sleep(pause)

    result = apply("clc_server.present", **FLEET, exact_count=3)

    assert result["result"] is True, result["comment"]
    assert cloud.true_ids("server") == [ONE, TWO, THREE]


def test_absent_after_a_killed_create_waits_for_the_build_and_deletes_it(cloud, killed, apply):
    cloud.faults.lag = 5
    cloud.clc.slow_next("create_server", 300)
    killed(1, "clc_server.present", **WEB)

    assert apply("clc_server.absent", name="web")["result"] is True
    assert cloud.leftovers() == []


@pytest.mark.parametrize("seconds", [10, 200])
@pytest.mark.parametrize("fault", ["lost", "killed"])
def test_a_public_address_is_claimed_once(cloud, apply, killed, fault, seconds):
    cloud.clc.add_server("web")
    cloud.clc.slow_next("add_public_ip", seconds)
    if fault == "lost":
        cloud.drop_reply("clc.add_public_ip")
    else:
        killed(1, "clc_server.present", name="web", add_public_ip=True)

    result = apply("clc_server.present", name="web", add_public_ip=True)

    assert result["result"] is True, result["comment"]
    assert [job.operation for job in cloud.clc.jobs()] == ["add_public_ip"]
    assert cloud.count_calls("clc.add_public_ip") == (1 if seconds < 30 else 2)


@pytest.mark.parametrize("keep_server", [False, True])
def test_a_failed_build_fails_the_state_and_leaves_nothing(cloud, apply, converges, keep_server):
    cloud.faults.lag = 3
    cloud.clc.fail_next_build(keep_server=keep_server)

    result = apply("clc_server.present", **WEB)

    assert (result["result"], result["changes"]) == (False, {})
    assert "failed to build" in result["comment"] and cloud.clc.jobs()[0].id in result["comment"]
    assert cloud.leftovers() == []
    converges("clc_server.present", **WEB)


def test_a_build_that_fails_after_a_lost_reply_fails_the_state(cloud, apply):
    cloud.clc.fail_next_build(), cloud.clc.slow_next("create_server", 100)
    cloud.drop_reply("clc.create_server")

    result = apply("clc_server.present", **WEB)

    assert result["result"] is False and "failed to build" in result["comment"]


def test_partly_set_up_servers_are_named_and_the_next_run_finishes_them(cloud, apply, converges):
    wanted = {**FLEET, "exact_count": 2, "add_public_ip": True}
    cloud.clc.fail_next("add_public_ip")

    first = apply("clc_server.present", **wanted)
    assert (first["result"], first["changes"]["count"]["new"]) == (False, 2)
    assert (first["server_ids"], first["partially_created_server_ids"]) == ([ONE, TWO], [ONE])
    second = converges("clc_server.present", **wanted)

    assert list(second["changes"]) == ["public_ip"]
    assert [len(each.public_ips) for each in cloud.clc.servers()] == [1, 1]


def test_a_refusal_among_several_builds_reports_those_that_were_made(cloud, apply):
    cloud.refuse("clc.create_server", "", "CPU limit reached.", skip=1)

    result = apply("clc_server.present", **FLEET, exact_count=3)

    assert result["result"] is False and "CPU limit reached" in result["comment"]
    assert result["changes"] == {"server_ids": {"old": None, "new": cloud.true_ids("server")}}


@pytest.mark.parametrize(
    ("job", "function", "arguments"),
    [
        ("power_on", "running", {}),
        ("patch_server", "present", {"cpu": 2}),
        ("delete_server", "absent", {}),
    ],
)
def test_a_failed_job_fails_the_state_and_claims_no_change(cloud, apply, job, function, arguments):
    cloud.clc.add_server("web", power="stopped")
    cloud.clc.fail_next(job)

    result = apply(f"clc_server.{function}", name="web", **arguments)

    assert (result["result"], result["changes"]) == (False, {})
    assert cloud.clc.jobs()[0].id in result["comment"]


def test_a_timeout_names_the_job_and_the_next_run_goes_on(cloud, apply):
    cloud.clc.slow_next("create_server", 900)

    first = apply("clc_server.present", **WEB, timeout=60)
    second = apply("clc_server.present", **WEB)

    assert "Waited 60 s" in first["comment"] and "executing" in first["comment"]
    assert (first["result"], first["partially_created_server_ids"]) == (False, [ONE])
    assert (second["result"], second["resource"]["state"]) == (True, "running")
    assert cloud.true_ids("server") == [ONE]


def test_a_new_servers_404_is_lag_for_every_call(cloud, converges):
    cloud.clc.add_alert_policy("cpu")
    calls = ("get_server", "add_alert_policy", "add_public_ip", "delete_server")
    misses = [cloud.refuse(f"clc.{name}", "", status=404, times=2) for name in calls]

    converges("clc_server.present", **WEB, alert_policy_name="cpu", add_public_ip=True)
    converges("clc_server.absent", **WEB)

    assert [each.fired for each in misses] == [2] * 4
    assert cloud.leftovers() == []


def test_a_new_server_that_flickers_during_its_delete_is_not_taken_for_gone(cloud, apply):
    apply("clc_server.present", **WEB)
    miss = cloud.refuse("clc.delete_server", "", status=404)
    cloud.refuse("clc.get_server", "", status=404, when=lambda _: miss.fired)

    result = apply("clc_server.absent", name="web")

    assert (result["result"], miss.fired, cloud.leftovers()) == (True, 1, [])


def test_a_token_that_expires_mid_run_is_renewed(cloud, converges):
    expiry = cloud.after("clc.create_server", lambda _: cloud.clc.expire_tokens())

    converges("clc_server.present", **FLEET, exact_count=2)

    assert expiry.fired and any(call.status == 401 for call in cloud.calls)
    assert cloud.true_ids("server") == [ONE, TWO]


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.slow
def test_a_whole_life_under_seeded_faults(cloud, clock, apply, holds, seed):
    faults = Faults(lag=seed % 4 * 3, stale=4, throttle=0.15, lost_replies=0.3, dropped=0.05)
    faults.seed = seed
    cloud.reset(faults, clock)
    alert = cloud.clc.add_alert_policy("cpu")
    base = {**FLEET, "add_public_ip": True, "alert_policy_name": "cpu"}

    for function, count, cpu, port, power in [
        ("present", 2, 1, 80, "started"),
        ("stopped", 2, 1, 80, "stopped"),
        ("running", 3, 2, 443, "started"),
        ("present", 1, 2, 443, "started"),
        ("absent", 0, 2, 443, None),
    ]:
        wanted = {**base, "exact_count": count, "cpu": cpu, "public_ip_ports": port}
        result = apply(f"clc_server.{function}", **wanted)

        assert result["result"] is True, result["comment"]
        assert [
            (
                e.status,
                e.power,
                e.cpu,
                e.alert_policy_ids,
                [p.ports[-1]["port"] for p in e.public_ips],
            )
            for e in cloud.clc.servers()
        ] == [("active", power, cpu, [alert], [port])] * count
        holds(f"clc_server.{function}", **wanted)

    made = [job.operation for job in cloud.clc.jobs()]
    assert (made.count("create_server"), made.count("add_public_ip")) == (3, 3)
    assert {"lost", "throttled"} <= {call.fault for call in cloud.calls}
