"""Comparing and patching, over the real schemas."""

import json
import random

import jsonpatch
import pytest

from salt_ext.aws.control.schema import Schema
from salt_ext.aws.control.values import patch
from salt_ext.aws.control.values.compare import Comparer
from salt_ext.aws.control.values.place import Place
from tests.aws.control.schemas import Generated, census, documents


@pytest.mark.parametrize("step", [20, pytest.param(1, marks=pytest.mark.slow)])
def test_a_resource_equals_itself_as_the_provider_shows_it_until_it_is_edited(step):
    wrong, edited, chosen = [], 0, documents()[::step]
    for document in chosen:
        schema, chance = Schema(document), random.Random(document["typeName"])
        top, comparer = Place.top(schema), Comparer(lambda arn: True)
        made = Generated(document, chance)
        if not comparer.agrees(top, made.declared, made.shown):
            wrong.append(f"{schema.type} differs from itself")
        if not made.changeable:
            continue
        holder, key = chance.choice(made.changeable)
        holder[key], edited = "edited", edited + 1
        places = list(comparer.differences(top, made.declared, made.shown))
        if not places:
            wrong.append(f"{schema.type}: the edit of {key} is missed")
        elif not places[0].place.node.create_only:
            asked = patch.updated(comparer, top, made.declared, made.shown, places)
            after = jsonpatch.apply_patch(made.shown, json.loads(patch.between(made.shown, asked)))
            if not comparer.agrees(top, made.declared, after):
                wrong.append(f"{schema.type}: the edit of {key} is not undone")
    assert wrong == []
    assert edited > 0.9 * len(chosen)


@pytest.mark.slow
def test_most_types_can_be_managed():
    counts = census()
    assert (
        sum(n for verdict, n in counts.items() if "refused" not in verdict) > 0.8 * counts.total()
    )
