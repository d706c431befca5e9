"""A short seeded slice of the torture run."""

import pytest

from tests.torture import bystanders, history, ownership, trials
from tests.torture.examples import CHECKS

pytestmark = pytest.mark.sweep


@pytest.mark.parametrize("seed", range(len(CHECKS)))
@pytest.mark.slow
def test_a_fault_schedule(cloud, minion, seed):
    assert trials.faults(cloud, minion, seed)


@pytest.mark.parametrize(
    ("example", "kind", "write"),
    [(example, kind, 1) for example, kind in zip(CHECKS, [*trials.ACCIDENTS, "up"], strict=False)],
)
def test_an_accident(cloud, minion, example, kind, write):
    assert trials.accident(cloud, minion, example, kind, write)


@pytest.mark.parametrize("kind", ownership.ACCIDENTS)
@pytest.mark.slow
def test_an_accident_of_a_stack(cloud, minion, infra, kind):
    assert ownership.accident(cloud, minion, infra, kind, 0)


@pytest.mark.parametrize("seed", range(15, 19))
def test_bystanders_never_change(cloud, minion, infra, seed):
    assert bystanders.trial(cloud, minion, infra, seed)


@pytest.mark.parametrize("seed", [0, 29])
def test_a_history_loses_nothing_and_can_be_taken_down(cloud, minion, infra, seed):
    assert history.trial(cloud, minion, infra, seed)
