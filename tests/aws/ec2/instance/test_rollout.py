"""A change of machines is proven first, made a batch at a time, and halts where it fails."""

import pytest

from tests.support.stack import instance_of

pytestmark = pytest.mark.sweep

PRESENT = "aws_instance.present"


@pytest.fixture
def old(salt, machine):
    return sorted(each["id"] for each in salt("aws_instance.create", "web", 3, **machine))


@pytest.fixture
def swap(cloud, machine):
    image = cloud.add_image("ami-0123456789abcdef0")
    return machine | {"exact_count": 3, "image": image, "replace": True}


@pytest.fixture
def resize(machine):
    return machine | {"exact_count": 3, "instance_type": "t3.large", "allow_stop": True}


@pytest.fixture
def running(cloud, ec2):
    """A field of each machine that runs, by id."""

    def read(field="InstanceType"):
        up = [{"Name": "instance-state-name", "Values": ["running"]}]
        groups = ec2.describe_instances(Filters=up)["Reservations"]
        return {it["InstanceId"]: it[field] for group in groups for it in group["Instances"]}

    return read


@pytest.fixture
def troughs(cloud, running):
    """How many machines run after each stop and each termination."""
    counts = []
    for call in ("StopInstances", "TerminateInstances"):
        cloud.after(call, lambda _: counts.append(len(running())), times=99)
    return counts


def real(call):
    return not call.params.get("DryRun")


class TestChecks:
    def test_a_type_that_cannot_run_touches_no_machine(self, cloud, refused, old, swap, resize):
        cloud.aws_settings.withheld_types = {("m5.large", "us-east-1a")}

        for change, typo in ((swap, "t3.mciro"), (resize, "t3.smal")):
            assert "Check the spelling" in refused(
                PRESENT, "web", **change | {"instance_type": typo}
            )
            assert "us-east-1a" in refused(PRESENT, "web", **change | {"instance_type": "m5.large"})
        assert "arm64" in refused(PRESENT, "web", **resize | {"instance_type": "t4g.micro"})

    def test_a_launch_that_ec2_would_refuse_ends_nothing(
        self, cloud, apply, refused, machine, swap
    ):
        single = machine | {"private_ip": "10.0.1.9"}
        apply(PRESENT, "web", **single)
        single |= {"image": swap["image"], "replace": True}

        assert "nothing was changed" in refused(PRESENT, "web", **single, placement_group="gone")
        cloud.refuse("RunInstances", "UnauthorizedOperation", times=99)
        assert "skipped" in apply(PRESENT, "web", test=True, **single)["warnings"][0]
        assert "UnauthorizedOperation" in apply(PRESENT, "web", **single)["comment"]
        assert len(cloud.true_ids("instance")) == 1

    def test_a_denied_check_is_skipped_with_a_warning(self, cloud, apply, running, old, resize):
        cloud.refuse("DescribeInstanceType*", "UnauthorizedOperation", times=99)

        for test in (True, False):
            result = apply(PRESENT, "web", test=test, **resize)
            assert "t3.large is offered was skipped" in result["warnings"][0]
        assert running() == dict.fromkeys(old, "t3.large")

    def test_a_denied_dry_run_does_not_hold_up_a_swap(self, cloud, apply, running, old, swap):
        cloud.refuse("RunInstances", "UnauthorizedOperation", when=lambda it: not real(it))

        assert "launch was skipped" in apply(PRESENT, "web", **swap)["warnings"][0]
        assert list(running("ImageId").values()) == [swap["image"]] * 3

    def test_without_the_checks_a_typo_still_costs_no_machine(
        self, cloud, apply, running, troughs, old, swap, resize
    ):
        cloud.refuse("DescribeInstanceType*", "UnauthorizedOperation", times=99)
        cloud.refuse("RunInstances", "UnsupportedOperation", times=99, when=lambda it: not real(it))

        for change in (swap, resize):
            result = apply(PRESENT, "web", **change | {"instance_type": "t3.smal"})
            assert (result["result"], result["changes"]) == (False, {})
        assert running() == dict.fromkeys(old, "t3.micro") and troughs == [2]


class TestReplace:
    @pytest.mark.parametrize(("batch", "rounds"), [(1, 3), (2, 2), (9, 1)])
    def test_successors_run_before_a_batch_ends(
        self, cloud, converge, running, troughs, old, swap, batch, rounds
    ):
        cloud.faults.lag = 2

        result = converge(PRESENT, "web", replace_batch_size=batch, **swap)

        assert troughs == [3] * rounds
        assert list(running("ImageId").values()) == [swap["image"]] * 3
        assert result["changes"]["image"] == {"old": cloud.image, "new": swap["image"]}
        assert result["forced_by"] == ["image"]
        assert sorted(each["id"] for each in result["removed"]) == old

    def test_it_halts_and_reports_only_what_happened(self, cloud, apply, running, old, swap):
        cloud.refuse("RunInstances", "VcpuLimitExceeded", skip=1, when=real)

        result = apply(PRESENT, "web", **swap)

        (ended,) = set(old) - set(running())
        assert result["result"] is False and len(running()) == 3
        assert result["changes"]["launched"]["new"] == 1 and "count" not in result["changes"]
        assert result["changes"]["terminated"]["new"] == [ended]
        assert [each["id"] for each in result["removed"]] == [ended]

    def test_a_successor_that_dies_ends_nothing(self, cloud, ec2, apply, running, old, swap):
        def die(_):
            ec2.terminate_instances(InstanceIds=list(set(cloud.true_ids("instance")) - set(old)))

        cloud.after("RunInstances", die, when=real)

        result = apply(PRESENT, "web", **swap)

        assert result["result"] is False and sorted(running()) == old
        assert result["changes"] == {}

    def test_a_refused_termination_is_not_reported(self, cloud, apply, running, old, swap):
        cloud.refuse("TerminateInstances", "UnauthorizedOperation")

        changes = apply(PRESENT, "web", **swap)["changes"]

        assert changes["count"] == {"old": 3, "new": 4} and "terminated" not in changes
        assert len(running()) == 4

    @pytest.mark.parametrize("call", ["RunInstances", "TerminateInstances"])
    @pytest.mark.slow
    def test_a_killed_swap_is_finished_from_another_machine(
        self, cloud, minion, apply, clock, running, troughs, old, swap, call
    ):
        cloud.faults.lag, cloud.faults.flicker = 10, 0
        assert minion.killed(cloud, call, lambda: apply(PRESENT, "web", **swap), when=real)
        minion.forget()
        clock.sleep(11)

        assert apply(PRESENT, "web", **swap)["result"]

        assert list(running("ImageId").values()) == [swap["image"]] * 3
        assert troughs == [3] * 3 and cloud.writes().count("RunInstances") == 4

    @pytest.mark.parametrize("then", [PRESENT, "aws_instance.absent", "boto_ec2.instance_absent"])
    def test_a_marked_successor_is_no_namesake(self, cloud, minion, apply, machine, swap, then):
        (first,) = apply(PRESENT, "web", **machine)["instance_ids"]
        del swap["exact_count"]
        assert minion.killed(
            cloud, "RunInstances", lambda: apply(PRESENT, "web", **swap), when=real
        )
        (successor,) = set(cloud.true_ids("instance")) - {first}
        tags = instance_of(cloud, successor)["Tags"]
        assert {"Key": "salt-ext:replaces", "Value": first} in tags

        assert apply(then, "web")["result"]

        assert cloud.true_ids("instance") == ([successor] if then == PRESENT else [])

    def test_a_swap_that_is_taken_back_keeps_the_old_machine(
        self, cloud, minion, apply, machine, swap
    ):
        ids = apply(PRESENT, "web", **machine)["instance_ids"]
        del swap["exact_count"]
        assert minion.killed(
            cloud, "RunInstances", lambda: apply(PRESENT, "web", **swap), when=real
        )

        assert apply(PRESENT, "web", replace=True, **machine)["result"]

        assert cloud.true_ids("instance") == ids

    def test_the_old_one_goes_first_if_it_has_the_address(
        self, cloud, apply, running, machine, swap
    ):
        apply(PRESENT, "web", private_ip="10.0.1.9", **machine)

        assert apply(PRESENT, "web", private_ip="10.0.1.9", **swap | {"exact_count": 1})["result"]

        assert cloud.writes()[-2:] == ["TerminateInstances", "RunInstances"]
        assert list(running("PrivateIpAddress").values()) == ["10.0.1.9"]


class TestResize:
    @pytest.mark.parametrize(("batch", "expected"), [(1, [2, 2, 2]), (2, [1, 2])])
    def test_a_batch_is_down_at_a_time(
        self, cloud, converge, running, troughs, old, resize, batch, expected
    ):
        cloud.faults.lag = 2

        converge(PRESENT, "web", replace_batch_size=batch, **resize)

        assert troughs == expected and running() == dict.fromkeys(old, "t3.large")

    def test_it_halts_and_reports_only_what_happened(self, cloud, apply, running, old, resize):
        cloud.refuse("ModifyInstanceAttribute", "InvalidParameterCombination", skip=1)

        result = apply(PRESENT, "web", **resize)

        (done,) = (each for each, held in running().items() if held == "t3.large")
        assert result["changes"] == {
            "instance_type": {"old": {done: "t3.micro"}, "new": "t3.large"}
        }
        assert result["result"] is False and len(running()) == 3

    def test_one_that_does_not_start_stops_no_other_on_any_run(
        self, cloud, apply, running, troughs, old, resize
    ):
        full = cloud.refuse("StartInstances", "InstanceLimitExceeded", times=99)

        first, second = apply(PRESENT, "web", **resize), apply(PRESENT, "web", **resize)

        (down,) = set(old) - set(running())
        assert first["changes"]["state"] == {"old": {down: "running"}, "new": "stopped"}
        assert (second["result"], second["changes"]) == (False, {})
        full.times = 0
        assert apply(PRESENT, "web", **resize)["result"]
        assert troughs == [2, 2, 2] and running() == dict.fromkeys(old, "t3.large")
