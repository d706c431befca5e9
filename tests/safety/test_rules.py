"""
The rules of docs/safety.md, for every kind of the registry.

The fifth concerns launch templates alone, and is tested with them.
"""

import json
import re
import typing
from dataclasses import replace

import pytest

from salt_ext.aws.ec2.launch.source import SourceKind
from salt_ext.core import registry
from salt_ext.core.errors import InputError
from salt_ext.core.fields import Place, arguments_of, with_trait
from salt_ext.sandbox.cloud import ALWAYS
from tests.kinds.examples import updates

pytestmark = pytest.mark.sweep

ELSEWHERE = {
    "vpc": "elsewhere",
    "subnet": "elsewhere",
    "subnets": ["elsewhere"],
    "zone": "us-east-1c",
    "location": "VA1",
    "group": "Elsewhere",
    "network": "elsewhere",
}
UNSEEN = ("location", "group")
"""No read of these places shows the namesake, so there is nothing to warn of."""


def other_values(annotation, value):
    for part in typing.get_args(annotation):
        yield from [part] if isinstance(part, str) else other_values(part, value)
    if isinstance(value, bool | int):
        yield (not value) if isinstance(value, bool) else value + 1
    elif isinstance(value, str):
        yield re.sub(r"^10\.\d+\.(?=0\.0/)", "10.77.", re.sub(r"\.\d+\.0/24", ".77.0/24", value))
        yield from (f"{value}x", f"{value}x/", "us-east-1b")


def contradiction(built):
    """An argument that cannot change in place, with a valid value that the resource lacks."""
    kind, own = built.kind, built.own
    arguments = arguments_of(kind.arguments)
    for name in (each for each in kind.fixed if not arguments[each].ref):
        held = built.resource.get(arguments[name].key)
        for value in other_values(arguments[name].annotation, held):
            try:
                kind.arguments.check({**own.arguments, "name": own.name, name: value})
            except InputError:
                continue
            refusal = built.run(own.but(**{name: value}), test=True)["comment"]
            allowed = own.but(**{name: value}, replace=True, delete_data=True)
            fixed = "cannot be changed in place" in refusal
            if fixed and (plan := built.run(allowed, test=True))["action"] == "replace":
                return name, allowed, plan
    pytest.skip("its example has no field that forces a replace")


def test_1_an_empty_value_never_widens_a_delete(built):
    for selector in built.kind.selectors:
        for result in built.plan_and_run(built.absent.but(**{selector: None})):
            assert result["changes"] == {}, selector
            assert result["result"] is False or result["comment"].endswith("is absent."), selector
            assert result["result"] or f"`{selector}`" in result["comment"]
    if "purge_tags" in built.kind.arguments.model_fields:
        assert built.run(built.own.but(tags=None, purge_tags=True))["result"] is True

    assert built.done == []


def test_2_a_delete_leaves_a_namesake_elsewhere(built):
    places = {
        *with_trait(built.kind.arguments, Place),
        *(it.name for it in built.kind.scope_arguments),
    }
    if not (places := places & ELSEWHERE.keys()):
        pytest.skip("it has no place but its region")
    if isinstance(built.kind, SourceKind) and not built.resource["security_group_ids"]:
        pytest.skip("only its security groups would tie it to a VPC")
    kept = (*registry.provider(built.own.kind).overrides, "location", "delete_data", "detach")
    bare = {key: value for key, value in built.absent.arguments.items() if key in kept}
    for place in places:
        absent = replace(built.absent, arguments={**bare, place: ELSEWHERE[place]})
        for result in built.plan_and_run(absent):
            assert (result["result"], result["changes"]) == (True, {}), (place, result["comment"])
            assert "left alone" in str(result.get("warnings")) or place in UNSEEN, place

    assert built.done == []


def test_3_what_stays_keeps_what_it_needs(built):
    used = {f"{ref.kind} {name}" for ref, name in built.own.named() if ref.holds and not ref.host}
    if not (needed := [each for each in built.needs if each.id in used]):
        pytest.skip("its example uses nothing")
    if isinstance(built.kind, SourceKind):
        pytest.skip("it holds what it names only while a group launches from it")
    for each in needed:
        for result in built.plan_and_run(each.but("absent", delete_data=True)):
            assert result["result"] is False, each.id
            assert result["blockers"], (each.id, result["comment"])

    assert built.done == []


@pytest.fixture
def refusing(built):
    script = built.cloud.refuse("*", "Refused", status=400, when=lambda it: it.write, times=ALWAYS)
    yield script
    script.times = 0
    built.minion.forget()


def test_4_changes_lists_only_what_happened(built, refusing):
    for state in (built.own.but(protect=True), built.absent):
        result = built.run(state)

        assert (result["result"], result["changes"]) == (False, {}), result["comment"]
    assert refusing.fired


def test_4_the_new_is_made_before_the_old_goes(built, refusing):
    if not built.kind.coexists:
        pytest.skip("the provider allows only one")
    _, allowed, _ = contradiction(built)

    result = built.run(allowed)

    assert (result["result"], result["changes"]) == (False, {})
    assert built.cloud.writes()
    assert not re.search("(?i)delete|terminate|release|detach", " ".join(built.cloud.writes()))


def test_6_two_states_never_take_turns(built):
    arguments, disputes = arguments_of(built.kind.arguments), [("protect", False, True)]
    for name, changed in updates(built.own.kind)[1]:
        held, other = built.resource.get(name), changed.arguments[name]
        plain = not arguments[name].ref and isinstance(held, str | int) and held != other
        if plain and built.run(built.own.but(**{name: other}), test=True)["action"] == "update":
            disputes.append((name, held, other))
    for name, held, other in disputes[:3]:
        first, later = built.own.but(**{name: held}), built.own.but(**{name: other})
        for result in built.plan_and_run(first, later):
            assert result["result"] is False, name
            assert f"The state {first.id}" in result["comment"], name
    assert built.run(built.own, built.own)["result"] is True

    assert built.done == []


def test_7_a_delete_is_listed_by_name_and_id(built):
    plan = built.run(built.absent, test=True)
    if plan.get("blockers"):
        pytest.skip("what it is attached to goes first")

    listed = {(each["id"], each["name"]) for each in plan["removed"]}
    assert (built.resource["id"], built.resource["name"]) in listed


def test_7_a_replace_shows_old_new_and_its_cause(built):
    name, allowed, plan = contradiction(built)

    assert name in plan["forced_by"]
    assert str(allowed.arguments[name]).lower() in str(plan["changes"][name]["new"]).lower()
    assert plan["changes"][name]["old"] not in (None, plan["changes"][name]["new"])
    assert "planned:" not in json.dumps([plan["changes"], plan["comment"]])
