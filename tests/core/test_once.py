"""Nothing is made twice: lost replies, killed runs, twins, and a journal in trouble."""

import errno
import os

import pytest

from salt_ext.core.journal import Journal
from tests.support.minion import PUBLIC_KEY, Results, state
from tests.support.stack import check_stack

pytestmark = pytest.mark.sweep

MAIN = {"cidr_block": "10.9.0.0/16"}
CREATES = {
    "vpc": ("CreateVpc", "aws_vpc", MAIN),
    "subnet": ("CreateSubnet", "aws_subnet", {"vpc": "main", "cidr_block": "10.0.2.0/24"}),
    "internet_gateway": ("CreateInternetGateway", "aws_internet_gateway", {}),
    "route_table": ("CreateRouteTable", "aws_route_table", {"vpc": "main"}),
    "nat_gateway": (
        "CreateNatGateway",
        "aws_nat_gateway",
        {"subnet": "web-a", "connectivity": "private"},
    ),
    "dhcp_options": ("CreateDhcpOptions", "aws_dhcp_options", {"domain_name": "corp.example"}),
    "security_group": ("CreateSecurityGroup", "aws_security_group", {"vpc": "main"}),
    "key_pair": ("ImportKeyPair", "aws_key_pair", {"public_key": PUBLIC_KEY}),
    "role": ("CreateRole", "aws_iam_role", {}),
    "instance": ("RunInstances", "aws_instance", None),
}


@pytest.fixture(params=CREATES)
def create(request, cloud, apply, machine):
    """Runs the state. Its ``ids`` gives what the cloud holds of that name."""

    def run():
        return apply(f"{module}.present", "it", **(machine if arguments is None else arguments))

    run.kind = request.param
    run.call, module, arguments = CREATES[run.kind]
    run.ids = lambda: cloud.true_ids(run.kind, "it")
    cloud.calls.clear()
    return run


def test_a_lost_reply_for_something_not_yet_visible_makes_one(cloud, create):
    lost, hidden = cloud.drop_reply(create.call), cloud.hide_new(create.kind, seconds=20)

    first = create()

    assert lost.fired and hidden.fired
    assert first["result"] is True, first["comment"]
    assert len(create.ids()) == 1
    assert create()["changes"] == {}


def test_a_request_that_never_arrived_is_sent_again(cloud, create):
    dropped = cloud.drop_request(create.call)

    assert create()["result"] is True
    assert dropped.fired and len(create.ids()) == 1


def test_a_killed_run_is_finished_while_its_resource_is_invisible(cloud, minion, create):
    hidden = cloud.hide_new(create.kind, seconds=20)
    assert minion.killed(cloud, create.call, create)

    assert create()["result"] is True
    assert hidden.fired and len(create.ids()) == 1


def test_a_server_error_on_a_create_is_no_licence_to_repeat_it(cloud, apply, clock):
    cloud.refuse("CreateVpc", "InternalError", status=500)
    start = clock.time()

    assert apply("aws_vpc.present", "it", **MAIN)["result"] is True
    first, second = (call.at for call in cloud.calls if call.name == "CreateVpc")
    assert second - first >= 30 > first - start


def test_a_lost_launch_is_resent_with_the_same_client_token(cloud, apply, machine):
    cloud.drop_reply("RunInstances", times=2)

    apply("aws_instance.present", "web", **machine)

    tokens = [call.params["ClientToken"] for call in cloud.calls if call.name == "RunInstances"]
    assert (len(tokens), len(set(tokens)), len(cloud.true_ids("instance"))) == (3, 1, 1)


def test_the_token_of_a_terminated_instance_is_not_used_again(
    cloud, minion, apply, ec2, machine, clock
):
    assert minion.killed(
        cloud, "RunInstances", lambda: apply("aws_instance.present", "web", **machine)
    )
    dead = cloud.true_ids("instance")
    ec2.terminate_instances(InstanceIds=dead)
    clock.sleep(7200)

    assert apply("aws_instance.present", "web", **machine)["result"] is True
    assert len(cloud.true_ids("instance")) == 1 and cloud.true_ids("instance") != dead


def test_a_twin_that_surfaces_late_is_removed_and_the_used_one_stays(cloud, apply, clock):
    cloud.drop_reply("CreateVpc")
    late = cloud.hide_new("vpc", seconds=100)
    apply("aws_vpc.present", "it", **MAIN)
    used = apply("aws_subnet.present", "a", vpc="it", cidr_block="10.9.1.0/24")["resource"][
        "vpc_id"
    ]
    assert len(cloud.true_ids("vpc")) == 2
    clock.sleep(100)

    result = apply("aws_vpc.present", "it", **MAIN)

    assert cloud.true_ids("vpc") == [used]
    assert late.resource_id in result["comment"] and "duplicate" in result["comment"]


def test_a_twin_address_of_a_nat_gateway_is_released(cloud, apply, subnet, clock):
    apply("aws_internet_gateway.present", "edge", vpc="main")
    cloud.drop_reply("AllocateAddress")
    cloud.hide_new("address", seconds=100)
    used = apply("aws_nat_gateway.present", "out", subnet="web-a")["resource"]["allocation_id"]
    assert len(cloud.true_ids("address")) == 2
    clock.sleep(100)

    assert apply("aws_nat_gateway.present", "out", subnet="web-a")["result"] is True
    assert cloud.true_ids("address") == [used]


def test_namesakes_from_two_machines_are_reported_and_kept(cloud, minion, apply, salt, refused):
    ids = [salt("aws_vpc.create", "it", "10.9.0.0/16")["id"] for _ in range(2)]

    for function in ("aws_vpc.present", "aws_vpc.absent"):
        comment = refused(function, "it", **MAIN)
        assert all(each in comment for each in ids)


def journal_files(minion):
    return [path for path in (minion.cachedir / "salt_ext/journal").rglob("*") if path.is_file()]


@pytest.mark.parametrize(
    "content", [b"", b'{"name": "i', b"\xff\x00", b"[]", b'{"ids": 3, "count": "x"}']
)
def test_a_damaged_intent_still_prevents_a_duplicate(cloud, minion, apply, content):
    cloud.hide_new("vpc", seconds=20)
    assert minion.killed(cloud, "CreateVpc", lambda: apply("aws_vpc.present", "it", **MAIN))
    (intent,) = journal_files(minion)
    at = intent.stat().st_mtime
    intent.write_bytes(content)
    os.utime(intent, (at, at))

    assert apply("aws_vpc.present", "it", **MAIN)["result"] is True
    assert len(cloud.true_ids("vpc")) == 1


def test_an_unreadable_intent_still_prevents_a_duplicate(cloud, minion, apply):
    cloud.hide_new("vpc", seconds=20)
    assert minion.killed(cloud, "CreateVpc", lambda: apply("aws_vpc.present", "it", **MAIN))
    (intent,) = journal_files(minion)
    at = intent.stat().st_mtime
    # No mode keeps root out, but nobody can read a folder as a file.
    intent.unlink()
    intent.mkdir()
    os.utime(intent, (at, at))

    assert apply("aws_vpc.present", "it", **MAIN)["result"] is True
    assert len(cloud.true_ids("vpc")) == 1


def test_losing_the_journal_after_the_window_loses_nothing(cloud, minion, apply, clock, unchanged):
    cloud.hide_new("vpc", seconds=20)
    assert minion.killed(cloud, "CreateVpc", lambda: apply("aws_vpc.present", "it", **MAIN))
    clock.sleep(30)
    minion.forget()

    # This run only completes the record, which the killed one could not.
    assert apply("aws_vpc.present", "it", **MAIN)["changes"] == {}
    unchanged("aws_vpc.present", "it", **MAIN)


def disk_is_full(*_):
    raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


def test_a_full_disk_stops_a_create_before_it_is_sent(cloud, minion, create, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", disk_is_full)
        result = create()

    assert result["result"] is False and "No space left" in result["comment"]
    assert cloud.writes() == []
    assert not [path for path in journal_files(minion) if path.name.startswith("draft")]
    assert create()["result"] is True and len(create.ids()) == 1


def test_a_disk_that_fills_after_a_create_fails_nothing(cloud, create, monkeypatch):
    save = vars(Journal)["_save"]
    cloud.hide_new(create.kind, seconds=20)
    cloud.after(create.call, lambda _: monkeypatch.setattr(Journal, "_save", disk_is_full))
    first = create()
    monkeypatch.setattr(Journal, "_save", save)

    # A role goes on to a second create, for its profile, and that one has to stop.
    assert first["result"] is (create.kind != "role")
    assert create()["result"] is True and len(create.ids()) == 1


def test_the_journal_of_one_account_says_nothing_of_another(cloud, minion, apply, clock):
    one, two = ({"access_key": f"AKIA{n * 12}", "secret_key": "fake-secret"} for n in "12")
    assert minion.killed(
        cloud, "CreateVpc", lambda: apply("aws_vpc.present", "it", profile=one, **MAIN)
    )
    start = clock.time()

    assert apply("aws_vpc.present", "it", profile=two, **MAIN)["result"] is True
    assert clock.time() - start < 5
    for profile in (one, two):
        vpcs = cloud.aws("ec2", access_key=profile["access_key"]).describe_vpcs()["Vpcs"]
        assert [each["CidrBlock"] for each in vpcs].count(MAIN["cidr_block"]) == 1


@pytest.mark.cli
@pytest.mark.slow
def test_two_runs_of_one_file_at_once(cloud, salt_call):
    cloud.faults.lag = 0.5
    # Without `concurrent`, Salt itself refuses the second run if it notices the first.
    arguments = [*salt_call.state_arguments("stack"), "concurrent=True"]
    runs = [salt_call.start(*arguments) for _ in range(2)]

    for run in runs:
        Results.of(salt_call.finish(run).returned).ok()
    check_stack(cloud)


@pytest.mark.cli
@pytest.mark.slow
def test_parallel_states_for_one_name_make_one(cloud, salt_call):
    cloud.faults.lag = 1
    machine = {"image": cloud.image, "instance_type": "t3.micro", "exact_count": 2}
    states = {
        f"{function}-{copy}": state(function, name="it", parallel=True, **arguments)
        for copy in range(3)
        for function, arguments in (("aws_vpc.present", MAIN), ("aws_instance.present", machine))
    }

    results = salt_call.highstate(states).ok()

    assert len(results.changes) == 2
    assert (len(cloud.true_ids("vpc")), len(cloud.true_ids("instance"))) == (1, 2)
