import json

import pytest

from salt_ext.stack import commands


@pytest.fixture
def events(monkeypatch):
    """With no daemon, Salt would wait a second for each. test_master.py has the real bus."""
    fired = []
    monkeypatch.setattr(commands, "_fire", lambda _, data: fired.append(data))
    return fired


@pytest.fixture
def saltenvs(infra, tmp_path):
    """Gives the runner the environments dev and prod, and returns the folder of each."""
    folders = {name: tmp_path / name for name in ("dev", "prod")}
    for folder in folders.values():
        folder.mkdir()
    roots = infra.opts["file_roots"]
    infra.opts["file_roots"] = roots | {name: [str(it)] for name, it in folders.items()}
    return folders


@pytest.fixture
def write(infra):
    """Writes an SLS from text or a mapping of states. No later test sees the file."""
    written = []

    def write(name, sls):
        text = sls if isinstance(sls, str) else "#!json\n" + json.dumps(sls)
        written.append(infra.write(f"{name}.sls", text))
        return written[-1]

    yield write
    for path in written:
        path.unlink(missing_ok=True)
