"""
What the released user docs showed is still there. Later code may add, but not remove or reorder.

Each test is named after its module, so ``pytest tests/released -k aws_volume`` checks one kind.
"""

import subprocess
import sys
from functools import partial

import pytest
import yaml

from salt_ext.core import registry
from tests.released import interface
from tests.released.interface import STRANGER, nested, refused

RECORD = yaml.load(interface.RECORD.read_text(), getattr(yaml, "CSafeLoader", yaml.SafeLoader))


def each_of(grouped):
    return [(name, value) for names, value in grouped.items() for name in names.split(", ")]


def check_signature(name, now, released):
    now, released = " ".join(now).split(), released.split()
    stars = {"*", "**"}
    assert stars & set(released) <= set(now), f"{name} no longer takes any further argument"
    now, released = ([each for each in side if each not in stars] for side in (now, released))
    # A parameter that was required may have gained a default.
    kept = [
        new if "=" in old else new.partition("=")[0]
        for old, new in zip(released, now, strict=False)
    ]
    assert kept == released, f"{name} has other parameters, or in another order"
    assert all("=" in each for each in now[len(released) :]), f"{name} requires a new parameter"


def check_arguments(name, refusals, paths):
    """Given every released key and one stranger, only the stranger is refused."""
    attempts = [
        nested(path, dict.fromkeys([*keys.split(), STRANGER], "it")) for path, keys in paths.items()
    ]
    for path, message in zip(paths, refusals(name, attempts), strict=True):
        # The old modules passed over a disk's unknown keys, and so do we.
        strangers = set() if name.startswith("boto") and "block_device" in path else {STRANGER}
        assert refused(message) == strangers, f"{name} {path}: {message}"


def check_keys(name, now, released):
    lost = {step: sorted(set(keys.split()) - now[step]) for step, keys in each_of(released)}
    lost = {step: keys for step, keys in lost.items() if keys}
    assert not lost, f"{name} no longer returns {lost}"


@pytest.fixture
def runners(minion, monkeypatch):
    return interface.load_runners(minion, monkeypatch)


@pytest.mark.parametrize("module", RECORD["functions"])
def test_functions_keep_their_parameters_and_help(warm_minion, module):
    loader = warm_minion._state.functions
    for function, released in RECORD["functions"][module].items():
        name = f"{module}.{function}"
        assert name in loader, f"{name} is gone"
        check_signature(name, interface.own_signature(module, loader[name]), released)
        assert name in (loader[name].__doc__ or ""), f"{name} has no example of itself in sys.doc"


@pytest.mark.parametrize("module", RECORD["keywords"])
def test_functions_keep_their_further_keywords(cloud, minion, module):
    for function, paths in each_of(RECORD["keywords"][module]):
        check_arguments(f"{module}.{function}", partial(interface.function_refusals, minion), paths)
    assert cloud.writes() == []


@pytest.mark.parametrize("module", RECORD["states"])
def test_states_keep_their_arguments_and_help(cloud, minion, module):
    for function, paths in each_of(RECORD["states"][module]):
        name = f"{module}.{function}"
        assert name in minion._state.states, f"{name} is gone"
        assert minion._state.states[name].__doc__, f"{name} has no help"
        check_arguments(name, partial(interface.state_refusals, minion), paths)
    assert cloud.writes() == []


@pytest.mark.parametrize("module", RECORD["profiles"])
def test_profiles_keep_their_keys(minion, module):
    refusals = partial(interface.function_refusals, minion)
    check_arguments(f"{module}.list", refusals, RECORD["profiles"][module])


@pytest.mark.sweep
@pytest.mark.parametrize("module", RECORD["returns"])
def test_kinds_keep_their_return_keys(cloud, minion, module):
    check_keys(module, interface.returns(cloud, minion, module), RECORD["returns"][module])


def test_kinds_keep_their_attributes():
    for module, names in RECORD["attributes"].items():
        assert set(names.split()) - set(registry.kind(module).output_names) == set(), module


def test_infra_keeps_its_arguments_and_help(runners):
    for function, paths in each_of(RECORD["runner"]):
        name = f"infra.{function}"
        assert name in runners[name].__doc__, f"{name} has no example"
        check_arguments(name, partial(interface.runner_refusals, runners), paths)


def test_infra_keeps_the_keys_of_its_reports(minion, runners):
    check_keys("infra", interface.reports(minion, runners), RECORD["reports"])


def test_sandbox_keeps_its_flags_and_variables(cloud):
    usage = subprocess.check_output([sys.executable, "-m", "salt_ext.sandbox", "-h"], text=True)
    assert set(RECORD["sandbox flags"].split()) <= set(usage.split())
    assert set(RECORD["sandbox variables"].split()) <= set(cloud.env())


def test_sandbox_keeps_its_python_names(cloud, salt):
    salt("aws_vpc.list")
    for title, thing in interface.sandbox_objects(cloud).items():
        for name, released in RECORD["sandbox"][title].items():
            assert hasattr(thing, name), f"{title}.{name} is gone"
            if released is not None:
                now = interface.python_signature(getattr(thing, name))
                check_signature(f"{title}.{name}", now, released)
