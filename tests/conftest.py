"""Fixtures that every test shares."""

import functools
import gc
import logging
import os
import signal
import sys
import time

import boto3
import pytest
import requests
from saltfactories.plugins.event_listener import EventListener

# google-auth reads this when it is imported.
os.environ["NO_GCE_CHECK"] = "true"

from google.auth.crypt import RSASigner

from salt_ext.core import clock as core_clock
from salt_ext.core import registry
from salt_ext.sandbox import FastClock, Sandbox, Unkindness
from tests.support import gate, permissions
from tests.support.cli import Cli
from tests.support.environment import start_afresh
from tests.support.in_process import InProcess
from tests.support.minion import PUBLIC_KEY
from tests.support.runner import Infra
from tests.support.servers import LOOPBACK, free_port, serving


@pytest.hookimpl(wrapper=True)
def pytest_sessionstart(session):
    """pytest-salt-factories would have this server, and the next, listen on every address."""
    session.config.pluginmanager.get_plugin("saltfactories-log-server").log_host = LOOPBACK
    return (yield)


@pytest.fixture(scope="session", autouse=True)
def _less_overhead():
    """Debug records and the collector's walks through Salt and moto cost a fifth of the time."""
    logging.root.setLevel(logging.WARNING)
    gc.set_threshold(50_000, 20, 100)
    # Checking the sandbox's one private key takes longer than most calls.
    RSASigner.from_string = functools.cache(RSASigner.from_string)


@pytest.fixture(scope="session", autouse=True)
def _ctrl_c_arrives():
    """A shell starts a background job with SIGINT ignored, and its children inherit that."""
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def event_listener():
    listener = EventListener()
    listener.host, listener.address = LOOPBACK, f"tcp://{LOOPBACK}:{listener.port}"
    with listener:
        yield listener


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
def cloud(request, sandbox, clock, monkeypatch):
    """
    An empty cloud, and an environment that leads nowhere else.

    It is unkind, with the test's name as the seed, unless the test is marked ``orderly``.
    """
    is_orderly = request.node.get_closest_marker("orderly")
    start_afresh(sandbox, clock, monkeypatch, None if is_orderly else Unkindness(request.node.name))
    yield sandbox
    assert sandbox.crashes == []


@pytest.fixture(scope="session")
def warm_minion(tmp_path_factory):
    return InProcess(tmp_path_factory.mktemp("minion"))


@pytest.fixture
def minion(warm_minion, cloud, monkeypatch):
    """Salt in this process, with an empty journal and the pillar that the examples need."""
    warm_minion.forget()
    warm_minion.pillar = {"image": cloud.image, "public_key": PUBLIC_KEY}
    undeclared = permissions.watch(cloud, warm_minion, monkeypatch)
    bypassed = gate.watch(cloud, warm_minion, monkeypatch)
    yield warm_minion
    assert not undeclared, "declare these calls in the kind"
    assert not bypassed, "declare what these delete in the step, or with `destroys`"


@pytest.fixture
def apply(minion):
    return minion.apply


@pytest.fixture
def highstate(minion):
    return minion.highstate


@pytest.fixture
def salt(minion):
    return minion.call


@pytest.fixture
def salt_call(cloud, tmp_path):
    """The real salt-call. Mark the test ``cli``."""
    cli = Cli(tmp_path / "minion")
    cli.set_pillar({"image": cloud.image, "public_key": PUBLIC_KEY})
    return cli


@pytest.fixture
def infra(cloud, warm_minion):
    # Salt's file server has one set of roots in a process, so the two must share a folder.
    master = Infra(warm_minion.root)
    master.forget()
    master.set_pillar({"image": cloud.image, "public_key": PUBLIC_KEY})
    return master


@pytest.fixture
def no_examples(infra):
    """Take the examples out of the runner's files. A prune holds back what they may declare."""
    with infra.with_roots({"base": [str(infra.states)]}):
        yield


@pytest.fixture(scope="session")
def moto_server():
    """An untouched one. It loads AWS's managed policies only when it is asked to."""
    port = free_port()
    settings = {"MOTO_IAM_LOAD_MANAGED_POLICIES": "true", "MOTO_ACM_VALIDATION_WAIT": "0"}
    command = [sys.executable, "-m", "moto.server", "-H", LOOPBACK, "-p", port]
    with serving(command, port, settings | {"AWS_EC2_METADATA_DISABLED": "true"}) as url:
        yield url


@pytest.fixture
def moto(moto_server, cloud, monkeypatch):
    """Makes clients of an empty moto. ``cloud`` gives the fake keys, and turns metadata off."""
    monkeypatch.setenv("AWS_ENDPOINT_URL", moto_server)
    # A census would ask the sandbox for the orphans of any other provider that has credentials.
    for provider in ("clc", "gcp"):
        for name in registry.provider(provider).runner.CREDENTIALS:
            monkeypatch.delenv(name, raising=False)
    requests.post(f"{moto_server}/moto-api/reset", timeout=60).raise_for_status()
    yield functools.cache(boto3.Session().client)
    assert cloud.calls == [], "a call went to the sandbox"
