"""A value arrives as it was written, or it is refused."""

import pytest

from salt_ext.core import registry
from salt_ext.core.arguments import Model
from salt_ext.core.errors import InputError
from salt_ext.core.fields import models_in
from salt_ext.core.values import (
    Document,
    SecretJson,
    SecretText,
    StackName,
    TextMap,
    as_declared,
)


class Sample(Model):
    secret: SecretText | None = None
    json_secret: SecretJson | None = None
    stack: StackName | None = None
    tags: TextMap | None = None
    document: Document | None = None


def nulls_in(model):
    """Yield each key of each nested model, with arguments in which that key is null."""
    for name, field in model.model_fields.items():
        for inner in dict.fromkeys(models_in(field.annotation)):
            for key in inner.model_fields.keys() - {"description"}:
                yield key, {name: {key: None}}
            yield from ((key, {name: value}) for key, value in nulls_in(inner))


def refusal(model, given):
    with pytest.raises(InputError) as caught:
        model.check(given)
    return str(caught.value)


def test_a_null_inside_an_argument_is_refused_in_every_kind():
    cases = [(kind, *case) for kind in registry.kinds() for case in nulls_in(kind.arguments)]
    missed = [
        (kind.name, given)
        for kind, key, given in cases
        if f"`{key}` is null" not in refusal(kind.arguments, {"name": "it", **given})
    ]

    assert {kind.name.partition("_")[0] for kind, *_ in cases} == {"aws", "clc", "gcp"}
    assert missed == []


def test_the_text_none_is_no_stack_and_no_secret_in_any_kind():
    for kind in registry.kinds():
        fields = kind.arguments.model_fields
        secrets = {name for name in fields if "password" in name and not fields[name].repr}
        for name in {"stack", *secrets, *({"value", "user_data"} & fields.keys())}:
            message = refusal(kind.arguments, {"name": "it", name: "None"})
            assert "is the text None" in message, (kind.name, name)


def test_a_null_description_and_a_null_argument_count_as_left_out():
    rule = {"ports": 22, "cidr": "10.0.0.0/8", "description": None}
    model = registry.kind("aws_security_group").arguments

    wanted = model.check({"name": "it", "ingress": [rule], "egress": None})

    assert (wanted.ingress[0].description, wanted.egress) == (None, None)


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"secret": "None"}, "write {literal: None}"),
        ({"secret": "None\n"}, "is the text None"),
        ({"secret": "postgres://app:None@db"}, "whose password is the text None"),
        ({"secret": 123}, "put it in quotes"),
        ({"stack": " None "}, "write {literal: None}"),
        ({"json_secret": {"db": {"password": "None"}}}, "`db.password` is the text None"),
        ({"json_secret": {"password": None}}, "`password` is null"),
        ({"document": {"Rules": [{"Filter": {"Prefix": None}}]}}, "`Rules[0].Filter.Prefix` is"),
        ({"document": '{"Condition": null}'}, "`Condition` is null"),
        ({"tags": [{"Key": "team", "Value": None}]}, "the `Value` of 'team' is null"),
        ({"tags": [{"Key": "a", "Value": "b", "PropagateAtLaunch": True}]}, "takes nothing else"),
        ({"tags": [{"Key": "a", "Value": "b"}, {"a": "c"}]}, "given twice"),
    ],
)
def test_refused(given, cause):
    assert cause in refusal(Sample, given)


@pytest.mark.parametrize(
    ("name", "given", "taken"),
    [
        ("secret", as_declared("None"), "None"),
        ("secret", as_declared("none"), "none"),
        ("json_secret", {"literal": "None"}, "None"),
        ("json_secret", {"port": 5432}, '{"port": 5432}'),
        ("stack", {"literal": "None"}, "None"),
        ("document", {"store": [None]}, {"store": [None]}),
        ("tags", [{"Key": "team", "Value": "web"}, {"env": "dev"}], {"team": "web", "env": "dev"}),
        ("tags", [{"key": "size", "value": 3}], {"size": "3"}),
        ("tags", {"Key": "team", "Value": "web"}, {"Key": "team", "Value": "web"}),
    ],
)
def test_taken_and_taken_again_by_the_execution_function(name, given, taken):
    once = getattr(Sample.check({name: given}), name)

    assert once == taken
    assert getattr(Sample.check({name: once}), name) == taken
