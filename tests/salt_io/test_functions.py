"""What an operator and a reader see of the execution modules."""

import importlib
import inspect
import re
from pathlib import Path

import pytest
from salt.exceptions import CommandExecutionError

from salt_ext.core import registry
from salt_ext.salt_io.functions import INTERNAL
from tools import reference

ROOT = Path(__file__).parents[2]


def module_of(name):
    return importlib.import_module(f"salt_ext.modules.{name}")


def test_each_module_says_where_its_kind_is():
    for kind in registry.kinds():
        stated = re.search(r"``(salt_ext/\S+)``", module_of(kind.name).__doc__)
        assert stated, f"say in modules/{kind.name}.py where the code is"
        assert Path(inspect.getfile(type(kind))).is_relative_to(ROOT / stated[1]), kind.name


def test_each_signature_is_the_references_and_then_the_connections():
    for name in registry.names():
        page = "\n".join(reference.page(name))
        connection = ["profile", *registry.provider(name).overrides, "timeout"]
        for each, function in reference.functions(module_of(name)):
            (shown,) = re.findall(rf"^\| `{each}\((.*?)\)` \|", page, re.M)
            own = re.findall(r"(?:^|, )(\w+)", shown)
            parameters = inspect.signature(function).parameters.values()
            named = [it.name for it in parameters if it.kind is not it.VAR_KEYWORD]
            assert named[: len(own)] == own, f"{name}.{each}"
            assert each == "ref" or sorted(named[len(own) :]) == sorted(connection)


def test_an_argument_is_taken_at_the_position_that_the_reference_shows(salt):
    for vpc in ("one", "two"):
        salt("aws_vpc.create", vpc, "10.0.0.0/16")
    salt("aws_subnet.create", "web", vpc="one", cidr_block="10.0.1.0/24")
    made = salt("aws_network_interface.create", "admin", subnet="web")

    assert salt("aws_network_interface.get", "admin", "one")["id"] == made["id"]
    assert salt("aws_network_interface.get", "admin", "two") is None


def test_what_only_states_call_is_set_apart_in_the_help_and_the_reference():
    for name in registry.names():
        public, _, internal = "\n".join(reference.page(name)).partition("### Internal functions")
        assert "| `set_marks(" in internal and "| `set_marks(" not in public, name
        assert "| `get(" in public, name
        assert module_of(name).set_marks.__doc__.startswith(INTERNAL), name
        assert INTERNAL not in module_of(name).get.__doc__


def test_a_function_refuses_a_null_inside_an_argument(cloud, salt):
    rule = {"protocol": "icmp", "icmp_type": None, "cidr": "0.0.0.0/0"}

    with pytest.raises(CommandExecutionError, match="`icmp_type` is null"):
        salt("aws_security_group.authorize", "web", "ingress", [rule])

    assert cloud.writes() == []
