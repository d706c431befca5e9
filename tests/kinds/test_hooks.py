"""The contract is closed: a kind fills in hooks, and overrides nothing else."""

import importlib
import inspect
import pkgutil
import re
from pathlib import Path

import pytest

from salt_ext.aws.kind import AwsKind
from salt_ext.core import registry
from salt_ext.core.finder import Finder
from salt_ext.core.kind import Kind
from salt_ext.legacy import translations
from tests.kinds.examples import KINDS, Life, sls

BASES = (Finder, Kind, AwsKind)
CUSTOM = {"aws_asg", "aws_dns_record", "aws_instance", "clc_server", "gcp_tpu"}
"""The kinds that plan a goal themselves."""
UNLISTED = {"aws_dns_record", "aws_resource", "aws_s3_object"}
"""The AWS kinds that no one call lists."""
OTHER_STATES = {"_Acceptance", "_InSubnet", "_PrivateAddresses", "_Request", "_Tagged"}
"""The variants for old states that manage something other than one resource of their kind."""


def ancestry(cls):
    return [each for each in cls.__mro__ if each.__module__.startswith("salt_ext.")]


def descendants(cls):
    return [each for child in cls.__subclasses__() for each in (child, *descendants(child))]


def variants():
    for each in pkgutil.iter_modules(translations.__path__):
        importlib.import_module(f"{translations.__name__}.{each.name}")
    return [it for it in dict.fromkeys(descendants(Kind)) if ".legacy." in it.__module__]


NATIVE = {name: type(registry.kind(name)) for name in KINDS}
VARIANTS = {f"legacy-{it.__module__.rpartition('.')[2]}.{it.__name__}": it for it in variants()}
SHARED = {
    each
    for cls in NATIVE.values()
    for each in ancestry(cls)
    if sum(issubclass(it, each) for it in NATIVE.values()) > 1
}
"""The classes that several kinds are built on."""
HOOKS = {name for cls in SHARED for name, it in vars(cls).items() if hasattr(it, "is_hook")}


def is_final(name, member):
    is_code = inspect.isfunction(member) or isinstance(member, property)
    is_open = name in HOOKS or hasattr(member, "is_derived") or name.startswith("__")
    return is_code and not is_open


def finals_overridden(cls):
    return sorted(
        {
            f"{own.__name__}.{name}"
            for own in ancestry(cls)
            if own not in BASES
            for name in vars(own)
            for base in ancestry(own)[1:]
            if base in SHARED
            if is_final(name, vars(base).get(name))
        }
    )


@pytest.mark.parametrize("name", [*NATIVE, *VARIANTS])
def test_a_kind_overrides_only_hooks(name):
    cls = (NATIVE | VARIANTS)[name]
    own = [it for it in ancestry(cls) if it not in BASES and (name in NATIVE or it is cls)]
    offences = [it for it in finals_overridden(cls) if it.split(".")[0] in str(own)]
    if name not in CUSTOM and cls.__name__ not in OTHER_STATES:
        goals = ("present", "absent")
        offences += [f"{it.__name__}.{goal}" for it in own for goal in goals if goal in vars(it)]
    if name.startswith("aws_") and name not in UNLISTED and not hasattr(cls, "reading"):
        offences.append("declare `reading`")

    assert not offences, ", ".join(offences)


def test_the_architecture_page_lists_every_hook_and_there_are_few():
    page = (Path(__file__).parents[2] / "docs" / "architecture.md").read_text()
    table = page.partition("## Hooks")[2].partition("\n## ")[0]
    rows = re.findall(r"^\| (\**)`(\w+)`", table, re.M)

    assert sorted(name for _, name in rows) == sorted(HOOKS)
    assert len(HOOKS) <= 45 and sum(bool(bold) for bold, _ in rows) == 12


@pytest.mark.parametrize("name", sorted(HOOKS))
def test_no_hook_is_for_a_single_kind(name):
    def fills_in(cls):
        own = (vars(it).get(name) for it in ancestry(cls) if it not in BASES)
        return any(it and not hasattr(it, "is_hook") for it in own)

    assert sum(map(fills_in, NATIVE.values())) > 1


@pytest.mark.parametrize("name", KINDS)
def test_a_kind_is_at_most_seven_classes_deep(name):
    assert len(ancestry(NATIVE[name])) <= 7


@pytest.mark.sweep
@pytest.mark.parametrize("name", KINDS)
def test_every_argument_is_compared_by_way_of_changes(minion, monkeypatch, name):
    life = Life.of(name)
    minion.highstate(sls([*life.all_needs, life.own])).ok()
    changed = sls([life.own.but(**life.changes)])

    monkeypatch.setattr(Kind, "changes", lambda *_: {})
    (planned,) = minion.highstate(changed, test=True).ok().values()

    assert not planned["changes"], ", ".join(planned["changes"])
