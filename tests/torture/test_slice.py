"""A short seeded slice of the torture run."""

import pytest

from tests.torture import trials
from tests.torture.examples import CHECKS


@pytest.mark.parametrize("seed", range(10))
def test_a_fault_schedule(cloud, minion, seed):
    assert trials.faults(cloud, minion, seed)


@pytest.mark.parametrize(
    ("example", "kind", "write"),
    [(example, kind, 1) for example, kind in zip(CHECKS, [*trials.ACCIDENTS, "up"], strict=True)],
)
def test_an_accident(cloud, minion, example, kind, write):
    assert trials.accident(cloud, minion, example, kind, write)


def test_the_slice_covers_every_example():
    assert {trials.schedule(seed)[0] for seed in range(10)} == set(CHECKS)
