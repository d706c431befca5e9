import pytest

from salt_ext.stack import commands


@pytest.fixture
def events(monkeypatch):
    """With no daemon, Salt would wait a second for each. test_master.py has the real bus."""
    fired = []
    monkeypatch.setattr(commands, "_fire", lambda _, data: fired.append(data))
    return fired
