"""The example stack, up and down."""

import pytest

from salt_ext.sandbox import Faults
from tests.support.stack import check_stack


def up_again_down(cloud, minion):
    minion.highstate("stack").ok()
    check_stack(cloud)
    cloud.calls.clear()
    minion.highstate("stack").unchanged()
    assert cloud.writes() == []
    minion.highstate("stack-absent").ok()
    assert cloud.leftovers() == []


def test_without_faults(cloud, minion):
    up_again_down(cloud, minion)


@pytest.mark.parametrize("seed", range(5))
def test_under_lag_throttling_and_lost_replies(cloud, minion, seed):
    cloud.reset(Faults(lag=3, throttle=0.2, lost_replies=0.3, seed=seed))
    up_again_down(cloud, minion)


@pytest.mark.cli
def test_with_real_salt_call_under_lag_throttling_and_lost_replies(cloud, salt_call):
    cloud.reset(Faults(lag=1, throttle=0.2, lost_replies=0.3, seed=1))
    up_again_down(cloud, salt_call)
