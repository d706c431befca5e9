"""Plan, apply, drift and destroy, judged by what the sandbox holds."""

import pytest

from salt_ext.sandbox import Faults
from salt_ext.stack.text import render
from tests.stack.support import VPC, add_instance, backwards, subnet
from tests.support.minion import EXAMPLES, state
from tests.support.stack import census, check_stack, named

STACKS = sorted(path.name.removesuffix("-absent.sls") for path in EXAMPLES.glob("*-absent.sls"))


def group(peer):
    rule = {"ports": 22, "group": peer}
    return state("aws_security_group.present", vpc="main", ingress=[rule])


@pytest.mark.parametrize("example", [each for each in STACKS if each != "service"])
@pytest.mark.slow
def test_every_example_goes_up_and_down_in_reverse_order(cloud, infra, example):
    cloud.reset(Faults(lag=2, seed=1))
    sls = backwards(example)
    planned = infra.ok("plan", sls)
    assert cloud.writes() == []
    applied = infra.ok("apply", sls)
    assert applied["totals"] == planned["totals"]
    assert applied["totals"]["create"] and cloud.leftovers()
    cloud.calls.clear()
    assert infra.ok("drift", sls)["drifted"] == []
    preview = infra.ok("destroy", sls)
    assert cloud.writes() == []
    assert infra.ok("destroy", sls, confirm=True)["totals"] == preview["totals"]
    assert cloud.leftovers() == []


@pytest.mark.slow
def test_the_service_goes_up_and_down_in_reverse_order(cloud, infra):
    sls = backwards("service")
    assert infra.ok("plan", sls)["totals"] == infra.ok("apply", sls)["totals"]
    assert infra.ok("drift", sls)["drifted"] == []
    infra.ok("destroy", sls, confirm=True, delete_data=True)
    assert {each.split()[0] for each in cloud.leftovers()} == {"db_snapshot", "kms_key"}


def test_a_removal_file_works_in_any_order(cloud, infra):
    infra.ok("apply", "stack")
    check_stack(cloud)
    infra.ok("apply", backwards("stack-absent"))
    assert cloud.leftovers() == []


@pytest.mark.slow
def test_resources_that_name_each_other(cloud, infra):
    sls = {
        "a": group("b"),
        "b": group("c"),
        "c": group(["a", "b"]),
        "net": subnet(1, route_table="table"),
        "table": state("aws_route_table.present", vpc="main", subnets=["net"]),
        **VPC,
    }
    assert infra.outcomes("plan", sls) == dict.fromkeys(sls, "create")
    assert infra.outcomes("apply", sls) == dict.fromkeys(sls, "create")
    ec2, ids = cloud.aws("ec2"), {name: named(cloud, "security_group", name) for name in "abc"}
    for name, peers in {"a": "b", "b": "c", "c": "ab"}.items():
        (found,) = ec2.describe_security_groups(GroupIds=[ids[name]])["SecurityGroups"]
        pairs = [pair for rule in found["IpPermissions"] for pair in rule["UserIdGroupPairs"]]
        assert {pair["GroupId"] for pair in pairs} == {ids[peer] for peer in peers}
    tables = ec2.describe_route_tables(RouteTableIds=[named(cloud, "route_table", "table")])
    associations = tables["RouteTables"][0]["Associations"]
    assert [each["SubnetId"] for each in associations] == [named(cloud, "subnet", "net")]
    assert set(infra.outcomes("apply", sls).values()) == {"unchanged"}
    infra.ok("destroy", sls)
    infra.ok("destroy", sls, confirm=True)
    assert cloud.leftovers() == []


def test_names_includes_saltenv_and_states_that_are_not_ours(cloud, infra, tmp_path):
    note, folder = tmp_path / "note", tmp_path / "next"
    folder.mkdir()
    infra.opts["file_roots"]["next"] = [str(folder)]
    (folder / "base.sls").write_text("main: {aws_vpc.present: [cidr_block: {{ pillar.block }}]}")
    (folder / "key.sls").write_text("role: aws_iam_role.present")
    (folder / "nets.sls").write_text(f"""
include: [base]
nets:
  aws_subnet.present:
    - vpc: main
    - names: [{{a: [cidr_block: 10.0.1.0/24]}}, {{b: [cidr_block: 10.0.2.0/24]}}]
note:
  file.managed:
    - name: {note}
    - contents: hello
    - require_in: [aws_subnet: nets]
""")
    how = {"saltenv": "next", "pillar": {"block": "10.0.0.0/16"}}
    infra.ok("plan", "nets,key", **how)
    assert not note.exists()
    noted = []
    cloud.after("CreateSubnet", lambda _: noted.append(note.exists()), times=2)
    infra.ok("apply", "nets", "key", **how)
    assert noted == [True, True]
    assert census(cloud) == {"vpc": 1, "subnet": 2, "role": 1, "instance_profile": 1}
    assert infra.ok("destroy", "nets", "key", confirm=True, **how)["left_alone"] == [
        "file.managed note"
    ]
    assert cloud.leftovers() == [] and note.exists()


def test_requisites_keep_their_meaning(cloud, infra):
    sls = {
        "before": state("test.succeed_with_changes", prereq=[{"aws_subnet": "a"}]),
        "changed": state("test.succeed_with_changes", onchanges=["a"]),
        "heard": state("test.succeed_without_changes", listen=[{"aws_subnet": "a"}]),
        "rescue": state("aws_iam_role.present", onfail=["a"]),
        "a": subnet(1),
        **VPC,
    }
    first = infra.outcomes("apply", sls)
    assert list(first).index("main") < list(first).index("before") < list(first).index("a")
    assert {key for key, outcome in first.items() if outcome != "unchanged"} == {
        *("main", "before", "a", "changed", "listener_heard")
    }
    assert census(cloud) == {"vpc": 1, "subnet": 1}
    assert set(infra.outcomes("apply", sls).values()) == {"unchanged"}


def test_a_failure_stops_only_what_depends_on_it(cloud, infra):
    cloud.refuse("CreateVpc", "VpcLimitExceeded")
    sls = {"a": subnet(1), **VPC, "role": state("aws_iam_role.present")}
    report = infra("apply", sls)
    assert (report["retcode"], report["summary"]) == (1, "1 created, 1 failed, 1 skipped.")
    assert "VpcLimitExceeded" in render(report, False)
    assert cloud.count_calls("CreateSubnet") == 0 and cloud.true_ids("role")


def test_a_state_waits_in_vain_for_a_prereq_that_cannot_run(cloud, infra):
    cloud.refuse("CreateVpc", "VpcLimitExceeded")
    sls = {"a": subnet(1, prereq=["role"]), **VPC, "role": state("aws_iam_role.present")}
    assert infra.outcomes("apply", sls) == {"main": "failed", "a": "skipped", "role": "skipped"}
    assert cloud.leftovers() == []


def test_a_bad_argument_of_another_state_loses_no_result(cloud, infra):
    sls = {**VPC, "bad": state("environ.setenv", value="1", colour=1)}
    assert infra.outcomes("plan", sls) == {"main": "create", "bad": "failed"}


def test_failhard_stops_everything(cloud, infra):
    sls = {"stop": state("test.fail_without_changes", failhard=True), **VPC}
    assert infra.outcomes("apply", sls) == {"stop": "failed", "main": "skipped"}
    assert cloud.calls == []


@pytest.mark.slow
def test_a_condition_that_keeps_a_state_from_running_keeps_its_resource(cloud, infra):
    infra.ok("apply", {"kept": state("aws_iam_role.present")})
    sls = {
        "kept": state("aws_iam_role.present", onlyif=[{"fun": "test.false"}]),
        "never": state("aws_iam_role.present", unless=[{"fun": "test.true"}]),
        "made": state("aws_iam_role.present", onlyif=[{"fun": "test.true"}]),
    }
    infra.ok("apply", sls)
    assert len(cloud.true_ids("role")) == 2
    assert len(infra("destroy", sls, confirm=True)["left_alone"]) == 2
    assert cloud.true_ids("role") == cloud.true_ids("role", "kept") != []


def test_drift_counts_only_cloud_resources(cloud, infra, events):
    sls = {
        **VPC,
        "a": subnet(1, tags={"tier": "web"}),
        "always": state("test.succeed_with_changes"),
    }
    infra.ok("apply", sls)
    infra.ok("drift", sls)
    assert events == []
    cloud.world.clock.sleep(60)
    subnet_id = named(cloud, "subnet", "a")
    cloud.aws("ec2").create_tags(
        Resources=[subnet_id], Tags=[{"Key": "tier", "Value": "\u202eweb"}]
    )
    cloud.calls.clear()
    report = infra("drift", sls)
    assert (report["retcode"], report["drifted"], cloud.writes()) == (2, ["a"], [])
    assert [each["drifted"] for each in events] == [["a"]]
    assert render(report, False).splitlines() == [
        f"~ aws_subnet a ({subnet_id})",
        r"    tags.tier: \u202eweb -> web",
        "Drift: 1 to update, 1 unchanged.",
    ]
    cloud.refuse("DescribeVpcs", "UnauthorizedOperation", times=9)
    assert infra("drift", sls)["retcode"] == 1


@pytest.mark.parametrize("example", ["stack", "legacy"])
@pytest.mark.slow
def test_destroy_names_a_stranger_that_blocks_it_and_leaves_it(cloud, infra, example):
    infra.ok("apply", example)
    (home,) = cloud.true_ids("subnet", {"stack": "demo-subnet"}.get(example, "legacy-subnet"))
    stranger = add_instance(cloud.aws("ec2"), cloud.image, {"Name": "guest"}, SubnetId=home)
    way_out = ["aws_internet_gateway"]
    way_out += ["aws_route_table", "aws_dhcp_options"] if example == "legacy" else []
    for confirm in (False, True):
        report = infra("destroy", example, confirm=confirm)
        blocked = {each["kind"]: each for each in report["states"] if each["outcome"] != "delete"}
        assert report["retcode"] == 1 and set(blocked) == {"aws_subnet", "aws_vpc", *way_out}
        assert f"guest ({stranger})" in blocked["aws_subnet"]["comment"]
    assert cloud.true_ids("instance") == [stranger]


@pytest.mark.parametrize(
    ("command", "sls", "arguments", "message"),
    [
        ("plan", [], {}, "Name at least one SLS"),
        ("apply", ["stack", "nothing"], {}, "No matching sls found for 'nothing'"),
        ("apply", ["a: {{ oops }}\n"], {}, "'oops' is undefined"),
        ("apply", ["stack"], {"pillar": "text"}, "`pillar` must be a mapping"),
        ("apply", ["stack"], {"parallel": 0}, "`parallel`"),
        ("destroy", ["stack"], {"confrim": True}, "did you mean `confirm`"),
        ("destroy", ["stack"], {"confirm": "maybe"}, "`confirm`"),
        ("export", [], {"zone": "a"}, "`zone` goes with provider=gcp"),
        ("inventory", [], {"providers": "azure"}, "'aws', 'clc' or 'gcp'"),
        (
            "apply",
            [{"a": subnet(1), "main": state("aws_vpc.present", require=["a"])}],
            {},
            "a -> main -> a",
        ),
    ],
)
def test_bad_input_is_refused_before_any_call(cloud, infra, command, sls, arguments, message):
    report = infra(command, *sls, **arguments)
    assert report["retcode"] == 1 and message in report["error"]
    assert cloud.calls == []


def test_an_unchanged_stack_forks_nothing_and_reads_no_more_than_a_state_run(
    cloud, infra, highstate, monkeypatch
):
    sls = {**VPC, **{f"net-{number}": subnet(number) for number in range(30)}}
    infra.ok("apply", sls)
    cloud.world.clock.sleep(60)
    cloud.calls.clear()
    highstate(sls).unchanged()
    plain = len(cloud.calls)
    monkeypatch.setattr("os.fork", lambda: pytest.fail("forked"))
    assert infra.ok("apply", sls, parallel=True)["totals"]["unchanged"] == 31
    assert len(cloud.calls) - plain <= plain < 5


def test_a_salt_that_lacks_an_internal_is_refused_by_name(cloud, infra, monkeypatch):
    monkeypatch.delattr("salt.state.State.reconcile_procs")
    report = infra("apply", VPC)
    assert "relies on State.reconcile_procs" in report["error"] and cloud.calls == []
