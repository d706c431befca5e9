"""However AWS respells its replies, every kind rests, and still sees each real change."""

import random

import pytest
from botocore.client import BaseClient

from salt_ext.aws.client import READS
from salt_ext.core import registry
from salt_ext.core.fields import CreateOnly, Hidden
from tests.kinds.examples import AWS_KINDS, Life, short, sls

SPELLINGS = (str.upper, str.title, lambda text: f"{text}.")
NATIVE = [kind for kind in AWS_KINDS if kind != "aws_resource"]


class Respelling:
    """Stands between the product and AWS. Reads give lists backwards, and ``texts`` respelt."""

    def __init__(self, monkeypatch):
        send, self.texts, self.met = BaseClient._make_api_call, {}, set()

        def call(client, operation, params):
            if client.meta.config.user_agent_extra != "salt-ext":
                return send(client, operation, params)
            # The provider knows its own spellings, so a value that is sent back is the same value.
            reply = send(client, operation, self._as_stored(params))
            return self._respelt(reply) if operation.startswith(READS) else reply

        monkeypatch.setattr(BaseClient, "_make_api_call", call)

    def _respelt(self, value):
        if isinstance(value, dict):
            return {key: self._respelt(item) for key, item in value.items()}
        if isinstance(value, list):
            return [self._respelt(item) for item in reversed(value)]
        if isinstance(value, str) and value in self.texts:
            self.met.add(value)
            return self.texts[value]
        return value

    def _as_stored(self, value):
        if isinstance(value, dict):
            return {key: self._as_stored(item) for key, item in value.items()}
        if isinstance(value, list):
            return [self._as_stored(item) for item in value]
        return next((text for text, shown in self.texts.items() if shown == value), value)


def free_texts(state, names):
    """By argument, the values that are text of the user's own, and that AWS shows again."""
    fields = registry.kind(state.kind).fields
    return {
        name: value
        for name, value in state.arguments.items()
        if isinstance(value, str) and value not in names
        if fields[name].api and not fields[name].ref
        if not fields[name].traits & {Hidden, CreateOnly}
    }


@pytest.mark.parametrize(
    "seed",
    [
        pytest.param(0, marks=pytest.mark.sweep),
        *(pytest.param(each, marks=pytest.mark.slow) for each in (1, 2)),
    ],
)
@pytest.mark.parametrize("kind", NATIVE, ids=short)
def test_respelt_replies(cloud, clock, minion, monkeypatch, kind, seed):
    life, dice = Life.of(kind), random.Random(f"{kind} {seed}")
    if life.needs:
        minion.highstate(sls(life.needs, stack="blue")).ok()
    names = {each.name for each in (*life.all_needs, life.own)}
    aws = Respelling(monkeypatch)

    def run(state, test=False):
        minion.forget()
        clock.sleep(60)
        states = sls([state], stack="blue", replace=True, delete_data=True)
        (result,) = minion.highstate(states, test=test).values()
        return result

    def converges(state):
        texts = free_texts(state, names)
        for text in (each for each in texts.values() if each not in aws.texts):
            aws.texts[text] = dice.choice([it(text) for it in SPELLINGS if it(text) != text])
        assert (first := run(state))["result"] is True, first["comment"]
        held, writes = cloud.leftovers(), len(cloud.writes())
        assert (again := run(state))["result"] is True, again["comment"]
        assert (again["changes"], cloud.writes()[writes:], cloud.leftovers()) == ({}, [], held)
        for name, text in texts.items():
            if text in aws.met:
                shown, aws.texts[text] = aws.texts[text], "edited-outside"
                assert run(state, test=True)["result"] is not True, f"an edit of {name} is unseen"
                aws.texts[text] = shown

    converges(life.own)
    if life.later_needs:
        minion.highstate(sls(life.all_needs, stack="blue")).ok()
    converges(life.own.but(**life.changes))
