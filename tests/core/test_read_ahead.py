"""Reading ahead: how many calls it makes, how many at once, and what it is never trusted with."""

import threading
from collections import Counter

import pytest

from salt_ext.aws import session, tag_index
from salt_ext.aws.profile import AwsProfile
from tests.support.minion import state

COUNT = 3
BLUE = {"stack": "blue"}


@pytest.fixture(autouse=True)
def _few_are_many(monkeypatch):
    monkeypatch.setattr(tag_index, "_WORTH_IT", COUNT)


def queues(**more):
    return {f"q{n}": state("aws_sqs_queue.present", **BLUE, **more) for n in range(COUNT)}


def services():
    states = queues()
    for n in range(COUNT):
        states[f"t{n}"] = state("aws_sns_topic.present", **BLUE)
        states[f"/p/{n}"] = state("aws_parameter.present", value="x", **BLUE)
        states[f"l{n}"] = state("aws_log_group.present", **BLUE)
    return states


@pytest.fixture
def built(cloud, clock, highstate):
    def build(states):
        highstate(states).ok()
        clock.sleep(60)
        cloud.calls.clear()
        return states

    return build


def calls(cloud):
    return Counter(call.name for call in cloud.calls)


def meeting(cloud, *names):
    """Hold back the reply to each of these calls until all have come. Returns the barrier."""
    barrier = threading.Barrier(len(names))
    for name, times in Counter(names).items():
        cloud.after(name, lambda _: barrier.wait(20), times=times)
    return barrier


def test_an_unchanged_run_reads_all_kinds_at_once_and_in_bulk(cloud, highstate, built):
    states = built(services())
    kinds = meeting(cloud, "ListQueues", "ListTopics", "DescribeParameters", "DescribeLogGroups")
    items = meeting(cloud, *["GetTopicAttributes"] * COUNT)
    details = meeting(cloud, *["GetParameter"] * COUNT)

    highstate(states).unchanged()

    assert not (kinds.broken or items.broken or details.broken)
    assert calls(cloud) == {
        **dict.fromkeys(("ListQueues", "ListTopics", "DescribeParameters", "DescribeLogGroups"), 1),
        **dict.fromkeys(("GetQueueAttributes", "GetTopicAttributes", "GetParameter"), COUNT),
        "GetResources": 4,
        "GetCallerIdentity": 1,
    }
    assert not [each for each in threading.enumerate() if each.name == "salt-ext read"]


def test_without_the_tag_index_each_service_gives_its_tags(cloud, highstate, built):
    states = built(queues())
    cloud.refuse("GetResources", "AccessDeniedException", times=99)
    highstate(states).unchanged()
    assert calls(cloud)["ListQueueTags"] == COUNT


def test_the_tag_index_is_not_asked_about_what_was_just_written(cloud, highstate):
    highstate(queues()).ok()
    cloud.calls.clear()
    highstate(queues()).unchanged()
    assert (calls(cloud)["GetResources"], calls(cloud)["ListQueueTags"]) == (0, COUNT)


def test_a_write_follows_a_fresh_read(cloud, highstate, built):
    built(queues(delay=1))
    sqs = cloud.aws("sqs")

    def mend(_):
        for url in sqs.list_queues()["QueueUrls"]:
            sqs.set_queue_attributes(QueueUrl=url, Attributes={"DelaySeconds": "2"})

    # This is the last call of the reading ahead, which has seen the old delay by then.
    mended = cloud.after("GetResources", mend)
    highstate(queues(delay=2)).unchanged()
    assert mended.fired and not cloud.writes()


def test_a_shared_reply_does_not_outlive_a_change(cloud, highstate, built):
    built({name: state("aws_parameter.present", value="x") for name in ("/a", "/b")})
    ssm = cloud.aws("ssm")
    cloud.after("PutParameter", lambda _: ssm.put_parameter(Name="/b", Value="y", Overwrite=True))
    values = {"/a": "new", "/b": "x"}
    results = highstate({k: state("aws_parameter.present", value=v) for k, v in values.items()})
    assert results.ok().changes.keys() == {"/a", "/b"}
    assert ssm.get_parameter(Name="/b", WithDecryption=True)["Parameter"]["Value"] == "x"


def test_nothing_is_read_beyond_the_target(cloud, infra):
    states = {
        "a": state("aws_sqs_queue.present"),
        "b": state("aws_sqs_queue.present", require=["a"]),
        "other": state("aws_log_group.present"),
    }
    infra.ok("plan", states, target="b")
    assert {call.service for call in cloud.calls} <= {"sqs", "sts"}


def test_a_plan_seeks_orphans_in_all_kinds_at_once(cloud, infra):
    listings = meeting(cloud, "DescribeVpcs", "ListRoles", "ListHostedZones", "GetResources")
    infra.ok("plan", {"q": state("aws_sqs_queue.present")}, **BLUE)
    assert not listings.broken
    assert calls(cloud)["GetResources"] == 1


def test_a_rehearsal_reads_at_once_and_takes_no_marks_from_the_index(cloud, infra, built):
    states = built(queues())
    blockers = meeting(cloud, *["ListDeadLetterSourceQueues"] * COUNT)
    report = infra.ok("destroy", states, target=list(states), **BLUE)
    assert report["totals"]["delete"] == COUNT and not blockers.broken
    each = ("GetQueueAttributes", "ListQueueTags", "ListDeadLetterSourceQueues")
    assert {name: calls(cloud)[name] for name in each} == dict.fromkeys(each, COUNT)


def test_a_plan_asks_another_provider_only_if_the_stack_has_used_it(cloud, infra):
    queue = {"q": state("aws_sqs_queue.present")}
    tpu = state("gcp_tpu.present", accelerator_type="v2-8", runtime_version="tpu-ubuntu2204-base")
    infra.ok("plan", queue, **BLUE)
    assert not [call.name for call in cloud.calls if "." in call.name]
    infra.set_pillar({"gcp": {"zone": "us-central1-b"}})
    infra.ok("apply", {"learner": tpu}, **BLUE)
    assert [it["kind"] for it in infra.ok("plan", queue, **BLUE)["orphans"]] == ["gcp_tpu"]
    infra.forget()
    assert [it["kind"] for it in infra("drift", queue, **BLUE)["orphans"]] == ["gcp_tpu"]


def test_threads_keep_to_the_services_rate(cloud, clock, salt):
    for number in range(24):
        cloud.aws("sns").create_topic(Name=f"t{number}")
    began = clock.time()
    assert len(salt("aws_sns_topic.list")) == 24
    # SNS allows ten of these a second.
    assert calls(cloud)["ListTagsForResource"] == 24 and clock.time() - began >= 1.4


def test_one_thread_may_ask_for_the_region_while_another_builds_a_client(cloud, monkeypatch):
    monkeypatch.setattr(session, "_building", threading.RLock())
    opened, regions = session.Session(AwsProfile(), dict), []
    asker = threading.Thread(target=lambda: regions.append(opened.region), daemon=True)

    def build():
        with session._building:
            asker.start()
            asker.join(0.2)
            regions.append(opened.client("sqs").meta.region_name)

    (builder := threading.Thread(target=build, daemon=True)).start()
    builder.join(30)
    asker.join(30)
    assert regions == ["us-east-1"] * 2
