"""The help at the prompt says what the reference does."""

import importlib
import inspect
import re

import pytest

from salt_ext.core import registry
from salt_ext.salt_io import help_text
from tools import old_states, reference


def test_the_meanings_are_current():
    assert help_text.MEANINGS.read_text() == reference.meanings(), "run `make docs`"


def unexplained(names, text):
    return [name for name in names if not re.search(rf"^{name}\n +\S|`{name}`", text, re.M)]


@pytest.mark.parametrize("kind", registry.names())
def test_every_argument_has_a_meaning(kind):
    for _, state in reference.functions(importlib.import_module(f"salt_ext.states.{kind}")):
        assert unexplained(registry.kind(kind).fields, state.__doc__) == []
    for name, function in reference.functions(importlib.import_module(f"salt_ext.modules.{kind}")):
        parameters = inspect.signature(function).parameters.values()
        named = [each.name for each in parameters if each.kind is not each.VAR_KEYWORD]
        if not getattr(function, "internal", False):
            assert unexplained(named, function.__doc__) == [], name


@pytest.mark.cli
def test_the_help_of_a_bucket_is_safe_to_copy(salt_call):
    text = salt_call("sys.state_doc", "aws_s3_bucket.present").out

    assert "Keep every version of an object" in text
    assert "- versioning: True" in text and "- acl: public-read" not in text


def test_the_table_has_each_of_salts_old_states_once():
    assert len(set(old_states.old_states())) == len(list(old_states.rows())) == 142
