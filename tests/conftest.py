"""Fixtures that every test shares."""

import os
import time

import pytest

# google-auth reads this when it is imported.
os.environ["NO_GCE_CHECK"] = "true"

from salt_ext.core import clock as core_clock
from salt_ext.sandbox import FastClock, Sandbox

_CLOUD_VARIABLES = ("AWS_", "CLC_", "GOOGLE_", "CLOUDSDK_", "GCE_", "GCLOUD_")


@pytest.fixture(scope="session")
def sandbox():
    with Sandbox() as running:
        yield running


@pytest.fixture
def clock(request):
    """The fast clock, or the wall clock in a test that starts Salt's own programs."""
    chosen = time if request.node.get_closest_marker("cli") else FastClock()
    with core_clock.use(chosen):
        yield chosen


@pytest.fixture
def cloud(sandbox, clock, monkeypatch):
    """An empty cloud with no faults, and an environment that leads nowhere else."""
    sandbox.reset(clock=clock)
    for name in list(os.environ):
        if name.startswith(_CLOUD_VARIABLES):
            monkeypatch.delenv(name)
    for name, value in sandbox.env().items():
        monkeypatch.setenv(name, value)
    yield sandbox
    assert sandbox.crashes == []
