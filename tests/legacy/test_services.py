"""All the old states beyond EC2, in one run."""

import pytest

from tests.legacy import services
from tests.legacy.services import PILLAR
from tests.support.minion import state


@pytest.mark.slow
def test_every_name_goes_up_rests_and_goes_down(cloud, highstate):
    dry = highstate(services.PRESENT, PILLAR, test=True).ok()
    assert cloud.writes() == []
    assert dry.changes.keys() == services.up_at_rest_and_down(cloud, highstate).keys()
    highstate(services.ABSENT).unchanged()


@pytest.mark.cli
@pytest.mark.slow
def test_every_name_through_salt_call(cloud, salt_call):
    services.up_at_rest_and_down(cloud, salt_call.highstate)


@pytest.mark.slow
def test_the_runner_orders_and_destroys_them(cloud, infra):
    backwards = "\n\n".join(reversed(services.PRESENT.split("\n\n")[1:]))
    sls = f"{services.PRESENT.split(chr(10) * 2)[0]}\n\n{backwards}\n"
    infra.ok("apply", sls, pillar=PILLAR)
    services.check(cloud)
    infra.ok("destroy", sls, pillar=PILLAR, confirm=True)
    assert [each for each in cloud.leftovers() if "snapshot" not in each] == []
    snapshots = cloud.aws("rds").describe_db_snapshots(SnapshotType="manual")["DBSnapshots"]
    assert [each["DBInstanceIdentifier"] for each in snapshots] == ["shop-db"]


def test_what_is_in_use_stays_and_two_states_never_take_turns(cloud, highstate, refused):
    redrive = {"deadLetterTargetArn": "arn:aws:sqs:us-east-1:123456789012:dead"}
    sls = {
        "dead": state("boto_sqs.present"),
        "q": state("boto_sqs.present", attributes={"DelaySeconds": 1, "RedrivePolicy": redrive}),
        "again": state("boto_sqs.present", name="q", attributes={"DelaySeconds": 2}),
    }
    assert highstate(sls).failures.keys() == {"again"}
    assert "used by" in refused("boto_sqs.absent", "dead")
