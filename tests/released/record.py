"""
Rewrites record.yaml from the checked-out code. Run it at a release, and at no other time:

    pytest tests/released/record.py

Arguments are found by asking: the refusal of an unknown one lists those that are known.
Only what the user docs show is recorded, since nothing else was promised. The ``boto_*`` names
are recorded whole: their docs are those of the old modules.
"""

import inspect
import re
import subprocess
import sys
from functools import cache, partial
from pathlib import Path

import yaml

from salt_ext.core import registry
from tests.released import interface
from tests.released.interface import STRANGER, nested

OURS = ("aws_", "boto", "clc_", "gcp_")
PROFILES = ("aws_vpc", "clc_server", "gcp_tpu")
ROOT = Path(__file__).parents[2]


@cache
def documented(module=None):
    """The words that the guides and a module's reference page have in code spans and blocks."""
    pages = [ROOT / "README.md", *ROOT.glob("docs/*.md"), ROOT / "docs/reference/README.md"]
    pages += ROOT.glob(f"docs/reference/{module}.md")
    text = "\n".join(page.read_text() for page in pages if page.name != "architecture.md")
    code = " ".join(re.findall(r"```.*?```|`[^`]+`", text, re.S))
    return {*re.findall(r"\w+", code), *re.findall(r"--[a-z-]+", code)}


def shown(names, module=None):
    """Those of the names, or paths of names, that the docs show."""
    return sorted(it for it in names if set(re.findall(r"[\w-]+", it)) <= documented(module))


def known(message):
    listed = re.search(rf"`{STRANGER}` is unknown \(known: ([^)]*)\)", message)
    return listed and listed[1].split(", ")


def arguments(refusals, paths=("",)):
    """The keys that are taken at each path, and at those below."""
    found = {}
    while paths:
        attempts = [nested(path, {STRANGER: "it"}) for path in paths]
        level = {
            path: keys
            for path, message in zip(paths, refusals(attempts), strict=True)
            if (keys := known(message))
        }
        # A list of one may be written without the list, which is no further place.
        level = {
            path: keys
            for path, keys in level.items()
            if not (path.endswith(".*") and path[:-2] in level) and f"{path}[]" not in level
        }
        found |= {path: " ".join(keys) for path, keys in level.items()}
        paths = [
            f"{path}.{key}{shape}".lstrip(".")
            for path, keys in level.items()
            for key in keys
            if path or key not in ("name", "profile")
            for shape in ("", "[]", ".*")
        ]
    return found


def grouped(entries):
    """Entries with the same value share a line."""
    names = {}
    for name, value in entries.items():
        names.setdefault(repr(value), []).append(name)
    return {", ".join(group): entries[group[0]] for group in names.values()}


def joined(key_sets, module=None):
    return grouped({step: " ".join(shown(keys, module)) for step, keys in key_sets.items()})


def by_module(loader, prefixes):
    loader._load_all()
    modules = {}
    for name in sorted(loader):
        if name.startswith(prefixes) and not getattr(loader[name], "internal", False):
            module, function = name.split(".")
            modules.setdefault(module, {})[function] = loader[name]
    return modules.items()


def signatures(module, functions):
    return {name: " ".join(interface.own_signature(module, it)) for name, it in functions.items()}


def taken(refusals, module, names):
    found = {name: arguments(partial(refusals, f"{module}.{name}")) for name in names}
    return grouped({name: paths for name, paths in found.items() if paths})


def python_interface(cloud):
    found = {}
    for title, thing in interface.sandbox_objects(cloud).items():
        names = getattr(thing, "__all__", None) or [n for n in dir(thing) if not n.startswith("_")]
        found[title] = {
            name: " ".join(interface.python_signature(value))
            if inspect.ismethod(value := getattr(thing, name)) or name in ("Sandbox", "Faults")
            else None
            for name in shown(names)
        }
    return found


def test_write_the_record(cloud, minion, monkeypatch):
    record = {key: {} for key in ("functions", "keywords", "states", "profiles", "returns")}
    for module, functions in by_module(minion._state.functions, OURS):
        record["functions"][module] = signatures(module, functions)
        open_ended = [name for name, each in functions.items() if "**" in interface.signature(each)]
        if keywords := taken(partial(interface.function_refusals, minion), module, open_ended):
            record["keywords"][module] = keywords
    for module, functions in by_module(minion._state.states, OURS):
        record["states"][module] = taken(
            partial(interface.state_refusals, minion), module, functions
        )
        assert len(", ".join(record["states"][module]).split(", ")) == len(functions), module
    for module in PROFILES:
        refusals = partial(interface.function_refusals, minion, f"{module}.list")
        record["profiles"][module] = arguments(refusals, ["profile"])
    for module in record["states"]:
        if module in interface.sampled():
            cloud.reset()
            minion.forget()
            record["returns"][module] = joined(interface.returns(cloud, minion, module), module)

    cloud.reset()
    minion.forget()
    runners = interface.load_runners(minion, monkeypatch)
    ((module, functions),) = by_module(runners, "infra.")
    record["runner"] = taken(partial(interface.runner_refusals, runners), module, functions)
    record["reports"] = joined(interface.reports(minion, runners))

    record["attributes"] = {it.name: " ".join(it.output_names) for it in registry.kinds()}

    usage = subprocess.check_output([sys.executable, "-m", "salt_ext.sandbox", "-h"], text=True)
    record["sandbox flags"] = " ".join(shown(set(re.findall(r"--[a-z-]+", usage))))
    record["sandbox variables"] = " ".join(shown(cloud.env()))
    record["sandbox"] = python_interface(cloud)
    notice = "# The released interface, written by record.py. Later code may only add to it.\n"
    interface.RECORD.write_text(notice + yaml.safe_dump(record, sort_keys=False, width=96))
