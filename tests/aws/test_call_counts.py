"""How many calls a run makes. Times are the benchmark's business."""

from collections import Counter

import pytest

from benchmarks import accounts, twins
from salt_ext.core.batch import PAGE
from salt_ext.sandbox import Faults
from tests.support.minion import state

pytestmark = pytest.mark.sweep

LISTINGS = (
    *("DescribeVpcs", "DescribeSubnets", "DescribeSecurityGroups", "DescribeRouteTables"),
    *("DescribeKeyPairs", "DescribeInstances", "ListRoles", "GetAccountAuthorizationDetails"),
)


def calls(cloud):
    return Counter(call.name for call in cloud.calls)


def subnet_states(count, **arguments):
    return {
        f"net-{n}": state(
            "aws_subnet.present", vpc="main", cidr_block=f"10.0.{n}.0/24", **arguments
        )
        for n in range(count)
    }


@pytest.mark.parametrize("test", [False, True])
def test_200_unchanged_subnets_take_two_calls(cloud, highstate, test):
    accounts.subnets(cloud, 200)

    assert len(highstate(subnet_states(200), test=test).unchanged()) == 200

    assert calls(cloud) == {"DescribeVpcs": 1, "DescribeSubnets": 1}


def test_small_pages_add_only_their_own_calls(cloud, highstate):
    accounts.subnets(cloud, 40)
    cloud.faults.page_size = 10

    highstate(subnet_states(40)).unchanged()

    assert calls(cloud) == {"DescribeVpcs": 1, "DescribeSubnets": 4}


def test_one_change_does_not_end_batching(cloud, highstate):
    _, ids = accounts.subnets(cloud, 200)
    states = subnet_states(200) | subnet_states(1, tags={"team": "web"})

    assert list(highstate(states).ok().changes) == ["net-0"]

    tags = cloud.aws("ec2").describe_subnets(SubnetIds=ids[:1])["Subnets"][0]["Tags"]
    assert {"Key": "team", "Value": "web"} in tags
    assert cloud.count_calls() <= 25


@pytest.mark.parametrize("units", [1, 2])
def test_mixed_resources_take_one_listing_of_each_kind(cloud, highstate, units):
    states = [it for n in range(units) for it in accounts.mixed(cloud, n, accounts.MIX, None)]

    assert len(highstate(accounts.sls(states)).unchanged()) == 100 * units

    assert calls(cloud) == dict.fromkeys(LISTINGS, 1)


def test_roles_are_not_listed_again_for_every_page_of_names(cloud, highstate, monkeypatch):
    monkeypatch.setattr("salt_ext.core.batch.PAGE", 8)
    mix = dict.fromkeys(accounts.MIX, 0) | {"aws_iam_role": 8 + 16 + 32}
    roles = [it for it in accounts.mixed(cloud, 0, mix, None) if it.module == "aws_iam_role"]

    highstate(accounts.sls(roles)).unchanged()

    assert calls(cloud) == {"ListRoles": 1, "GetAccountAuthorizationDetails": 1}


def test_more_names_than_a_filter_takes_cost_one_more_call(cloud, highstate):
    accounts.subnets(cloud, PAGE + 1)

    highstate(subnet_states(PAGE + 1)).unchanged()

    assert calls(cloud) == {"DescribeVpcs": 1, "DescribeSubnets": 2}


def test_one_state_reads_no_more_in_a_full_account(cloud, highstate):
    states = accounts.mixed(cloud, 0, dict.fromkeys(accounts.MIX, 1), None)
    # With one item a page, a read that is not filtered shows as more calls.
    cloud.faults.page_size = 1

    def cost():
        cloud.calls.clear()
        for each in states:
            highstate(accounts.sls([each])).unchanged()
        return calls(cloud)

    alone = cost()
    accounts.mixed(cloud, 1, dict.fromkeys(accounts.MIX, 3), None)

    assert cost() == alone


def test_100_instances_take_one_launch_and_the_polls_of_one(cloud, apply, monkeypatch):
    monkeypatch.setattr("random.uniform", lambda least, most: most)
    polls = {}
    for count in (1, 100):
        cloud.reset(Faults(lag=3, flicker=0))
        name = f"worker-{count}"

        apply(
            "aws_instance.running",
            name,
            image=cloud.image,
            instance_type="t3.micro",
            exact_count=count,
        )

        assert len(cloud.true_ids("instance", name=name)) == count
        assert cloud.writes() == ["RunInstances"]
        polls[count] = cloud.count_calls("DescribeInstances")
    assert polls[100] <= polls[1] + 1


def test_a_role_and_its_profile_lag_together(cloud, apply):
    cloud.reset(Faults(lag=3, flicker=0))

    apply("aws_iam_role.present", "web")

    sent = {call.name: call.at for call in cloud.calls if call.took_effect}
    assert cloud.true_ids("instance_profile") == ["web"]
    assert sent["CreateInstanceProfile"] - sent["CreateRole"] < cloud.faults.lag


def zone_with_records(cloud, states):
    """Make what ``accounts.records`` declares, each record with a TXT record as its marks have."""
    zone, *records = states
    route53 = cloud.aws("route53")
    zone_id = route53.create_hosted_zone(Name=zone.name, CallerReference="test")["HostedZone"]["Id"]
    for name, _, arguments in records:
        sets = ((name, "A", arguments["values"][0]), (f"_salt-ext-a.{name}", "TXT", '"token=t"'))
        changes = [
            {
                "Action": "CREATE",
                "ResourceRecordSet": {
                    "Name": owner,
                    "Type": record_type,
                    "TTL": 300,
                    "ResourceRecords": [{"Value": value}],
                },
            }
            for owner, record_type, value in sets
        ]
        route53.change_resource_record_sets(HostedZoneId=zone_id, ChangeBatch={"Changes": changes})


def test_300_unchanged_records_take_at_most_15_calls(cloud, highstate):
    zone_with_records(cloud, states := accounts.records(300))

    assert len(highstate(accounts.sls(states)).unchanged()) == 301

    assert cloud.count_calls() <= 15, calls(cloud)


@pytest.mark.parametrize("page_size", [1, 2, 3, 7])
def test_no_page_break_parts_a_record_from_its_marks(cloud, salt, page_size):
    zone_with_records(cloud, states := accounts.records(12))
    names = [each.name for each in states[1::2]]
    cloud.faults.page_size = page_size

    found = salt("aws_dns_record.list", names=names, zone="big.example")

    assert {it["name"]: it["marks"] for it in found} == {name: {"token": "t"} for name in names}


def test_a_few_records_do_not_read_all_of_a_big_zone(cloud, highstate):
    zone_with_records(cloud, states := accounts.records(40))
    cloud.faults.page_size = 5

    highstate(accounts.sls([states[2], states[9]])).unchanged()

    assert cloud.count_calls("ListResourceRecordSets") == 2


def test_no_call_is_about_a_stranger_where_aws_has_a_bulk_read(cloud, infra):
    accounts.strangers(cloud, 20)
    theirs = ["stranger-", *cloud.true_ids("kms_key"), *cloud.true_ids("certificate")]

    def about_strangers(command, **options):
        cloud.calls.clear()
        infra.ok(command, accounts.sls(accounts.BESIDE_STRANGERS), stack="shop", **options)
        sent = ((call.name, f"{call.request.path} {call.request.body}") for call in cloud.calls)
        return Counter(name for name, text in sent if any(each in text for each in theirs))

    assert about_strangers("apply") == about_strangers("plan") == {}
    # Whether a queue or a bucket uses the key is asked in the rehearsal, and before the delete.
    assert about_strangers("destroy", confirm=True, delete_data=True) == {
        "GetQueueAttributes": 2 * 20,
        "GetBucketEncryption": 2 * 20,
    }


def test_a_first_plan_does_not_look_for_each_missing_resource_again(cloud, infra):
    sls = accounts.sls([each.state for each in twins.data_services(cloud, 10)])
    cloud.calls.clear()

    assert infra.ok("plan", sls)["totals"]["create"] == 40

    assert len(cloud.calls) < 40 and cloud.writes() == []


def test_200_data_services_are_built_and_destroyed_in_1600_calls_each(cloud, clock, infra):
    """It runs 40, and counts five times the calls that grow with their number."""
    sls = accounts.sls([each.state for each in twins.data_services(cloud, 10)])

    def cost(command, **options):
        cloud.calls.clear()
        infra.ok(command, sls, stack="shop", **options)
        return sum(count * 5 if count >= 10 else count for count in calls(cloud).values())

    building, made = cost("apply"), len(cloud.leftovers())
    clock.sleep(60)
    destroying = cost("destroy", confirm=True, delete_data=True)

    assert (made, cloud.leftovers()) == (40, [])
    assert building <= 1600 and destroying <= 1600


@pytest.mark.cli
@pytest.mark.slow
def test_instances_that_boot_in_parallel_share_their_polls(cloud, salt_call):
    cloud.reset(Faults(lag=3, flicker=0, rate_limits=True))
    launch = {"image": cloud.image, "instance_type": "t3.micro", "parallel": True}

    salt_call.highstate({f"m{n}": state("aws_instance.running", **launch) for n in range(10)}).ok()

    polls = [each.params for each in cloud.calls if each.name == "DescribeInstances"]
    asked = [
        it["Values"] for each in polls for it in each["Filters"] if it["Name"] == "instance-id"
    ]
    assert len(cloud.true_ids("instance")) == 10 and not cloud.throttled
    assert sum(map(len, asked)) > 1.5 * len(asked)
