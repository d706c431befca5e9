import os
from pathlib import Path

import pytest

from salt_ext.salt_io.host import SaltHost
from tests.minions.office import Office, key


@pytest.fixture
def office(cloud, infra, monkeypatch):
    return Office(cloud, infra, monkeypatch)


@pytest.fixture
def launch(cloud, apply):
    def run(own=None, name="web", **minion):
        arguments = {"image": cloud.image, "instance_type": "t3.micro", "user_data": own}
        minion = {"master": "salt.example.com", "master_key": key("master")} | minion
        return apply("aws_instance.present", name, minion=minion, **arguments)

    return run


@pytest.fixture
def salt_version(monkeypatch):
    """Sets the version of the Salt that runs the states."""
    return lambda version: monkeypatch.setattr(SaltHost, "salt_version", lambda _: version)


@pytest.fixture
def debian():
    """Gives the path of a file of the Debian packages that `make test-all` unpacks, or skips."""

    def path(pattern):
        root = os.environ.get("DEBIAN_PACKAGES")
        if not (found := root and next(Path(root).glob(pattern), None)):
            pytest.skip(f"needs Debian's {pattern}, which `make test-all` gets with apt-get")
        return found

    return path
