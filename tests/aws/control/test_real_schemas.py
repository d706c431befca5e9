"""Comparing and patching, over the real schemas."""

import json
import random

import jsonpatch
import pytest

from salt_ext.aws.control import properties
from salt_ext.aws.control.schema import Schema
from tests.aws.control.schemas import Generated, census, documents


@pytest.mark.parametrize("step", [20, pytest.param(1, marks=pytest.mark.slow)])
def test_a_resource_equals_itself_as_the_provider_shows_it_until_it_is_edited(step):
    wrong, edited, chosen = [], 0, documents()[::step]
    for document in chosen:
        schema, chance = Schema(document), random.Random(document["typeName"])
        made = Generated(document, chance)
        if not properties.agrees(schema.root, made.declared, made.shown):
            wrong.append(f"{schema.type} differs from itself")
        if not made.changeable:
            continue
        holder, key = chance.choice(made.changeable)
        holder[key], edited = "edited", edited + 1
        places = list(properties.differences(schema.root, made.declared, made.shown))
        if not places:
            wrong.append(f"{schema.type}: the edit of {key} is missed")
        elif not places[0][0].create_only:
            patch = json.loads(properties.patch(schema, made.declared, made.shown))
            after = jsonpatch.apply_patch(made.shown, patch)
            if not properties.agrees(schema.root, made.declared, after):
                wrong.append(f"{schema.type}: the edit of {key} is not undone")
    assert wrong == []
    assert edited > 0.9 * len(chosen)


@pytest.mark.slow
def test_most_types_can_be_managed():
    counts = census()
    assert (
        sum(n for verdict, n in counts.items() if "refused" not in verdict) > 0.8 * counts.total()
    )
