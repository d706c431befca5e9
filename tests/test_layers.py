"""Calls go one way, as docs/architecture.md says."""

import ast
import graphlib
import re
from pathlib import Path

import pytest

from salt_ext.core import registry

PACKAGE = Path(__file__).parents[1] / "salt_ext"
ABOVE = r"salt_ext\.(salt_io|modules|states|legacy|stack|runners|roster|sandbox)"
CLIENTS = r"salt_ext\.(aws|clc|gcp)"


def offenders(layer, pattern):
    files = list(PACKAGE.glob(f"{layer}/**/*.py"))
    assert files
    return [str(path) for path in files if re.search(pattern, path.read_text(), re.M)]


@pytest.mark.parametrize(
    ("layer", "forbidden"),
    [
        ("core", f"salt|boto3|botocore|requests|{CLIENTS}|{ABOVE}"),
        *((provider, rf"salt|salt_ext\.minions|{ABOVE}") for provider in ("aws", "clc", "gcp")),
        ("salt_io", r"salt_ext\.(stack|legacy)"),
        ("sandbox", rf"salt|{CLIENTS}|salt_ext\.(salt_io|stack|legacy)"),
        ("[!s]*", r"moto|salt_ext\.sandbox"),
        ("s[at][al]*", r"moto|salt_ext\.sandbox"),
    ],
)
def test_what_a_layer_may_not_import(layer, forbidden):
    assert offenders(layer, rf"^\s*(from|import) ({forbidden})\b") == []


def test_the_core_knows_no_key_of_salts_states():
    keys = r'"(fun|__(id|sls|env|low|lowstate|running|prereq)__|parallel|prereq|onlyif|require)"'

    assert offenders("core", keys) == []


def test_no_layer_decides_by_a_string_key_or_by_the_prefix_of_an_old_name():
    assert offenders("*", r"\.local(\[|\.(get|setdefault|pop)\()") == []
    assert offenders("*", r'startswith\(\(?"boto') == []


@pytest.mark.parametrize("layer", ["core", "salt_io", "legacy", "stack"])
def test_no_layer_looks_for_words_in_our_own_messages(layer):
    """Only a provider's own message may have to be read, in that provider's folder."""
    assert offenders(layer, r'\bin (\w+\["comment"\]|str\((error|refusal|problem)\))(?!\.)') == []


@pytest.mark.parametrize("provider", ["aws", "clc", "gcp"])
def test_a_kind_asks_its_reader_about_the_run(provider):
    """So a kind reads no raw state, and never asks whether the run is a test."""
    assert offenders(provider, r"\breader\.run\b(?!\.(options|declares)\b)") == []


def test_the_runner_names_no_kind():
    assert offenders("stack", "|".join(rf"\b{name}\b" for name in registry.names())) == []


def test_one_file_touches_the_internals_of_salt():
    inner = (
        r"^\s*(from|import) salt\.(state|loader|key|minion|pillar|fileclient|utils\.(args|jid))\b"
    )

    assert offenders("[!s]*", inner) + offenders("s[at][al]*", inner) == [
        str(PACKAGE / "salt_io" / "compat.py")
    ]


def imports_of(path):
    """Yield the modules of `core/` that a file imports, also only for types or in a function."""
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.ImportFrom) and node.module == "salt_ext.core":
            yield from (each.name for each in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module.startswith("salt_ext.core."):
            yield node.module.split(".")[2]


def test_the_core_has_no_import_circle():
    graph = {path.stem: set(imports_of(path)) for path in PACKAGE.glob("core/*.py")}

    order = list(graphlib.TopologicalSorter(graph).static_order())

    assert order.index("finder") < order.index("kind") < order.index("planner")


@pytest.mark.parametrize(
    ("layer", "forbidden"),
    [
        ("aws", r"^\s*(from|import) salt_ext\.minions\b"),
        ("core", r"""["'](boto|__(id|sls|env|prereq|low|running|slot)__)"""),
        *((provider, r"\brun\.(test|chunk|siblings)\b") for provider in ("aws", "clc", "gcp")),
        ("**", r"""\blocal(\[|\.get\()["']|\bin \w+\[["']comment["']\](?!\.)"""),
        ("**", r"""\bre\.\w+\(.*\[["']comment["']\]"""),
    ],
)
def test_layers_talk_through_types(layer, forbidden):
    assert offenders(layer, forbidden) == []
