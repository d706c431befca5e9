"""A masterless minion's folder, and what a state run returns."""

import json
import shutil
from pathlib import Path

EXAMPLES = Path(__file__).parents[2] / "examples"
PUBLIC_KEY = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIB1nJ0mDq3vYw8hQk5cTzR2xLp9sVb4eUa7fGi6oNdKj demo"


class Results(dict):
    """State returns by id, in the order in which they ran."""

    @classmethod
    def of(cls, returned):
        assert isinstance(returned, dict), f"the states did not run: {returned}"
        ordered = sorted(returned.items(), key=lambda item: item[1].get("__run_num__", 0))
        results = cls()
        for tag, result in ordered:
            state_id = tag.split("_|-")[1]
            results[tag if state_id in results else state_id] = result
        return results

    @property
    def failures(self):
        return {key: each["comment"] for key, each in self.items() if each["result"] is False}

    @property
    def changes(self):
        return {key: each["changes"] for key, each in self.items() if each["changes"]}

    def ok(self):
        assert self, "no state ran"
        assert not self.failures, self.failures
        return self

    def unchanged(self):
        assert not self.ok().changes, self.changes
        assert {each["result"] for each in self.values()} == {True}
        return self


class Minion:
    """Config, state files, pillar and cache under one folder. The examples are in its roots."""

    def __init__(self, root, **config):
        self.root = Path(root)
        self.etc, self.states, self.pillars = (self.root / n for n in ("etc", "states", "pillar"))
        self.cachedir = self.root / "cache"
        for folder in (self.etc, self.states, self.pillars, self.cachedir / "proc"):
            folder.mkdir(parents=True, exist_ok=True)
        self.configure(**config)

    def configure(self, **config):
        shared = {
            "root_dir": str(self.root),
            "cachedir": str(self.cachedir),
            "file_roots": {"base": [str(self.states), str(EXAMPLES)]},
            "pillar_roots": {"base": [str(self.pillars)]},
            "enable_fqdns_grains": False,
            "metadata_server_grains": False,
        }
        minion = {**shared, "id": "test", "file_client": "local", **config}
        (self.etc / "minion").write_text(json.dumps(minion))
        (self.etc / "master").write_text(json.dumps({**shared, "id": "test", **config}))

    def write(self, name, content):
        """Put a file into the file roots; bytes are written as they are."""
        path = self.states / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def set_pillar(self, pillar):
        (self.pillars / "top.sls").write_text("base: {'*': [data]}")
        (self.pillars / "data.sls").write_text("#!json\n" + json.dumps(pillar))

    def sls_name(self, sls):
        """``sls`` is a name, SLS text, or a mapping of state ids to states."""
        if isinstance(sls, dict):
            sls = "#!json\n" + json.dumps(sls, indent=1)
        if "\n" not in sls:
            return sls
        self.write("given.sls", sls)
        return "given"

    def forget(self):
        """Lose the journal, as if the next run were on another machine."""
        shutil.rmtree(self.cachedir / "salt_ext", ignore_errors=True)


def state(function, /, **arguments):
    """One entry of a mapping of states."""
    return {function: [{key: value} for key, value in arguments.items()]}
