from functools import partial

import pytest

from tests.clc import promise


@pytest.fixture
def converges(cloud, apply):
    return partial(promise.converges, cloud, apply)


@pytest.fixture
def holds(cloud, apply):
    return partial(promise.holds, cloud, apply)


@pytest.fixture
def refused(cloud, apply):
    return partial(promise.refused, cloud, apply)
