"""Which machines a state may end, stop or strip."""

import pytest

from tests.support.minion import state
from tests.support.stack import instance_of, tags_of

pytestmark = pytest.mark.sweep

PRESENT, STOPPED, ABSENT = (f"aws_instance.{goal}" for goal in ("present", "stopped", "absent"))
OLD_ABSENT = "boto_ec2.instance_absent"
DATA = {"device_name": "/dev/sdf", "size": 5}


@pytest.fixture
def web_b(salt, vpc):
    return salt("aws_subnet.create", "web-b", "main", "10.0.2.0/24", zone="us-east-1b")["id"]


def names(cloud):
    return {it: tags_of(instance_of(cloud, it))["Name"] for it in cloud.true_ids("instance")}


class TestEmptyValues:
    @pytest.fixture(autouse=True)
    def machines(self, salt, machine):
        salt("aws_instance.create", "web", tags={"env": "prod", "role": "web"}, **machine)
        salt("aws_instance.create", "review", tags={"env": "pr-7", "role": "web"}, **machine)

    def test_a_null_tag_is_refused_and_the_spelling_it_gives_works(self, cloud, refused, converge):
        for function, more in (
            (ABSENT, {}),
            (PRESENT, {"exact_count": 1}),
            (STOPPED, {"exact_count": 2}),
            (PRESENT, {"exact_count": 2, "tags": {}, "purge_tags": True}),
        ):
            comment = refused(function, "review", count_tags={"env": None}, **more)
            assert "env: pr-7, prod" in comment and "`count_tags: [env]`" in comment
        for selector in ([{"role": "web"}, {"env": None}], [{"role": "web"}, None], [None]):
            assert "`count_tags" in refused(ABSENT, "review", count_tags=selector)

        converge(ABSENT, "review", count_tags=["env"])
        assert cloud.true_ids("instance") == []

    @pytest.mark.parametrize("function", [ABSENT, STOPPED])
    def test_a_null_selector_does_not_fall_back_to_the_name(self, refused, function):
        for selector in ("vpc", "subnet", "zone", "instance_ids", "count_tags"):
            assert f"leave `{selector}` out" in refused(function, "web", **{selector: None})
            assert f"`{selector}" in refused(function, "web", **{selector: ""})

    def test_where_nothing_is_at_stake_they_work(self, cloud, unchanged, converge):
        unchanged(ABSENT, "web", instance_ids=[])
        unchanged(ABSENT, "review", count_tags={"env": ""})
        unchanged(ABSENT, "gone", vpc=None)
        unchanged(PRESENT, "all", count_tags={"env": None}, exact_count=2)
        assert "`tags: {}`" in unchanged(PRESENT, "web", tags=None, purge_tags=True)["warnings"][0]

        web = converge(PRESENT, "web", tags={}, purge_tags=True)["resource"]["id"]
        assert tags_of(instance_of(cloud, web)) == {"Name": "web"}

    def test_the_old_names(self, cloud, refused, unchanged, converge):
        for selector in ("instance_id", "instance_name", "filters"):
            for empty in (None, ""):
                assert f"`{selector}` is empty" in refused(OLD_ABSENT, "web", **{selector: empty})
        for filters in ({}, {"tag:env": None}, {"tag:env": []}):
            assert "`filters`" in refused(OLD_ABSENT, "web", filters=filters)
        for selector in ("instance_id", "instance_name"):
            stop = {selector: None, "target_state": "stopped"}
            assert f"`{selector}` is empty" in refused("boto_ec2.instance_present", "web", **stop)
        unchanged("boto_ec2.instance_present", "web", tags=None, instance_id=None)
        unchanged(OLD_ABSENT, "gone", instance_id=None, filters={})
        unchanged(OLD_ABSENT, "web", filters={"tag:env": "pr-7"})

        placeless = dict.fromkeys(("vpc_name", "subnet_id", "placement"))
        converge("boto_ec2.instance_present", "web", tags={"env": "prod"}, **placeless)
        converge(OLD_ABSENT, "x", instance_name="review", instance_id=None)
        assert list(names(cloud).values()) == ["web"]


class TestPlaces:
    def test_a_namesake_elsewhere_is_left(self, cloud, salt, machine, web_b, unchanged, converge):
        (other,) = salt("aws_instance.create", "web", **machine | {"subnet": "web-b"})
        salt("aws_vpc.create", "green", "10.1.0.0/16")

        for place in ({"subnet": "web-a"}, {"zone": "us-east-1a"}, {"vpc": "green"}):
            for count in ({}, {"exact_count": 1}):
                assert other["id"] in unchanged(ABSENT, "web", **place, **count)["warnings"][0]
        for never_built in ({"subnet": "gone"}, {"vpc": "gone"}):
            assert other["id"] in unchanged(ABSENT, "web", **never_built)["warnings"][0]

        salt("aws_instance.create", "web", **machine)
        converge(ABSENT, "web", subnet="web-a")
        assert cloud.true_ids("instance") == [other["id"]]

    def test_a_strangers_machine_of_another_image_is_left(self, cloud, ec2, unchanged, apply):
        tags = [{"ResourceType": "instance", "Tags": [{"Key": "Name", "Value": "web"}]}]
        ec2.run_instances(ImageId=cloud.sick_image, MinCount=1, MaxCount=1, TagSpecifications=tags)

        assert "`image`" in unchanged(ABSENT, "web", image=cloud.image)["warnings"][0]
        assert apply(ABSENT, "web", test=True)["removed"][0]["ours"] is False

    @pytest.mark.parametrize(
        "places",
        [
            ({"subnet": "web-a"}, {"subnet": "web-b"}),
            ({"subnet": None, "zone": "us-east-1a"}, {"subnet": None, "zone": "us-east-1b"}),
        ],
    )
    def test_two_counts_in_two_places_are_counted_apart(
        self, cloud, highstate, machine, web_b, places
    ):
        pool = machine | {"exact_count": 2, "count_tags": {"pool": "a"}, "replace": True}
        states = {
            name: state(PRESENT, **pool | place) for name, place in zip("ab", places, strict=True)
        }

        assert highstate(states, test=True).ok().changes == highstate(states).ok().changes

        highstate(states).unchanged()
        assert sorted(names(cloud).values()) == ["a", "a", "b", "b"]

    def test_a_count_of_another_run_is_not_ended(self, apply, refused, machine, web_b):
        pool = machine | {"exact_count": 2, "count_tags": {"pool": "a"}, "replace": True}
        apply(PRESENT, "a", **pool)

        assert "their own `count_tags`" in refused(PRESENT, "b", **pool | {"subnet": "web-b"})

    def test_a_count_moves_its_own(self, cloud, apply, machine, web_b):
        pool = machine | {"exact_count": 2, "count_tags": {"pool": "a"}, "replace": True}
        apply(PRESENT, "a", **pool)

        assert apply(PRESENT, "a", **pool | {"subnet": "web-b"})["result"]
        assert [instance_of(cloud, it)["SubnetId"] for it in names(cloud)] == [web_b] * 2


def test_a_surplus_is_listed_by_name_and_id(cloud, salt, apply, clock, machine):
    for name in ("first", "second", "third"):
        salt("aws_instance.create", name, tags={"pool": "a"}, **machine)
        clock.sleep(60)
    surplus = {it: name for it, name in names(cloud).items() if name != "first"}

    for test in (True, False):
        result = apply(PRESENT, "pool", test=test, exact_count=1, count_tags={"pool": "a"})
        assert {it["id"]: it["name"] for it in result["removed"]} == surplus
        assert all(f"{name} ({it})" in result["comment"] for it, name in surplus.items())
    assert list(names(cloud).values()) == ["first"]


def test_two_states_do_not_take_turns(cloud, highstate, machine):
    def run(first, second, function=PRESENT):
        states = {"x": state(PRESENT, name="web", **machine | first)}
        return highstate(states | {"y": state(function, name="web", **second)}).failures

    assert "The state x" in run({"exact_count": 2}, {"exact_count": 1})["y"]
    resized = {"exact_count": 2, "instance_type": "t3.large", "allow_stop": True}
    assert "The state x" in run({"exact_count": 2}, resized)["y"]
    assert cloud.writes()[-1] == "RunInstances"
    assert run({"exact_count": 2}, {"exact_count": 2}, STOPPED) == {}


FLEETS = [{}, {"exact_count": 2}, {"exact_count": 2, "count_tags": {"pool": "a"}}]


class TestOwnership:
    @pytest.mark.parametrize("stack", [{}, {"stack": "blue"}], ids=["no stack", "stack"])
    @pytest.mark.parametrize("fleet", FLEETS, ids=["one", "by name", "by tags"])
    def test_a_rename_launches_nothing(self, cloud, apply, converge, machine, fleet, stack):
        ids = apply(PRESENT, "old", **machine, **fleet, **stack)["instance_ids"]

        converge(PRESENT, "new", renamed_from="old", **machine, **fleet, **stack)

        assert names(cloud) == dict.fromkeys(ids, "new")
        assert apply(PRESENT, "new", **machine, **fleet, **stack)["changes"] == {}
        assert apply(ABSENT, "new", **fleet, **stack)["result"] and not names(cloud)

    def test_a_killed_rename_of_a_fleet_is_finished(self, cloud, minion, apply, machine):
        ids = apply(PRESENT, "old", exact_count=3, **machine)["instance_ids"]

        def rename():
            return apply(PRESENT, "new", renamed_from="old", exact_count=3, **machine)

        assert minion.killed(cloud, "CreateTags", rename)
        assert rename()["result"] and names(cloud) == dict.fromkeys(ids, "new")

    @pytest.mark.parametrize("fleet", FLEETS, ids=["one", "by name", "by tags"])
    def test_nobodys_machines_are_only_used_until_they_are_adopted(
        self, cloud, apply, converge, unchanged, refused, machine, fleet
    ):
        ids = apply(PRESENT, "web", **machine, **fleet)["instance_ids"]
        blue = machine | fleet | {"stack": "blue"}

        assert "no stack" in unchanged(PRESENT, "web", **blue)["warnings"][0]
        assert "`adopt: True`" in refused(STOPPED, "web", **blue)
        assert "`adopt: True`" in unchanged(ABSENT, "web", **blue)["warnings"][0]
        converge(PRESENT, "web", adopt=True, **blue)
        assert "warnings" not in unchanged(PRESENT, "web", **blue)

        assert "`adopt: blue`" in refused(PRESENT, "web", adopt=True, **blue | {"stack": "green"})
        green = apply(PRESENT, "web", **blue | {"stack": "green"})["instance_ids"]
        assert len({*ids, *green}) == 2 * len(ids)
        assert apply(ABSENT, "web", **blue)["result"]
        assert cloud.true_ids("instance") == green

    def test_an_edited_name_is_put_back(self, cloud, ec2, apply, clock, machine):
        states = [machine | fleet | {"stack": f"s{n}"} for n, fleet in enumerate(FLEETS)]
        ids = [apply(PRESENT, "web", **each)["instance_ids"][0] for each in states]
        before = names(cloud)
        ec2.create_tags(Resources=ids, Tags=[{"Key": "Name", "Value": "edited"}])
        clock.sleep(600)

        assert all(apply(PRESENT, "web", **each)["result"] for each in states)
        assert names(cloud) == before

    def test_under_a_stack_a_data_disk_goes_only_with_delete_data(
        self, cloud, apply, converge, refused, machine
    ):
        blue = machine | {"stack": "blue", "volumes": [DATA]}
        apply(PRESENT, "db", exact_count=1, **blue)

        for function, more in (
            (ABSENT, {}),
            (PRESENT, {"exact_count": 0}),
            (PRESENT, {"image": cloud.sick_image, "replace": True}),
        ):
            comment = refused(function, "db", **blue | more)
            assert "/dev/sdf" in comment and "`delete_data: True`" in comment
        converge(ABSENT, "db", delete_data=True, **blue)
        assert cloud.true_ids("volume") == []

    def test_otherwise_it_needs_no_delete_data(self, cloud, apply, machine):
        kept = {"stack": "blue", "volumes": [DATA | {"delete_on_termination": False}]}
        for arguments in ({"stack": "blue"}, {"volumes": [DATA]}, kept):
            apply(PRESENT, "db", **machine, **arguments)
            assert apply(ABSENT, "db", **arguments)["action"] == "delete"
        assert len(cloud.true_ids("volume")) == 1

    def test_protection_covers_a_surplus_and_the_old_name(self, apply, refused, machine):
        apply(PRESENT, "web", protect=True, **machine)

        assert "is protected" in refused(PRESENT, "web", exact_count=0)
        assert "is protected" in refused(OLD_ABSENT, "web")
