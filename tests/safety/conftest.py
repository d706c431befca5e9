"""Each kind's example is built once, and every rule is tried on it. None may change it."""

from dataclasses import dataclass

import pytest

from salt_ext.core import clock, registry
from salt_ext.sandbox import FastClock, Unkindness
from tests.kinds.examples import KINDS, example, sls
from tests.support.environment import start_afresh
from tests.support.minion import PUBLIC_KEY


@dataclass
class Built:
    cloud: object
    minion: object
    kind: object
    needs: list
    own: object
    resource: dict

    def run(self, *states, test=False):
        """The return of the last state."""
        return list(self.minion.highstate(sls(states), test=test).values())[-1]

    def plan_and_run(self, *states):
        return self.run(*states, test=True), self.run(*states)

    @property
    def absent(self):
        """The state that deletes it, with every permission."""
        allowed = {"delete_data", "detach"} & self.kind.arguments.model_fields.keys()
        return self.own.but("absent", **dict.fromkeys(allowed, True))

    @property
    def done(self):
        """The writes that the provider has accepted."""
        return [call.name for call in self.cloud.calls if call.write and (call.status or 500) < 300]


@pytest.fixture(scope="module", params=KINDS)
def _built(request, sandbox, warm_minion):
    with pytest.MonkeyPatch.context() as monkeypatch, clock.use(fast := FastClock()):
        start_afresh(sandbox, fast, monkeypatch, Unkindness())
        warm_minion.forget()
        warm_minion.pillar = {"image": sandbox.image, "public_key": PUBLIC_KEY}
        *needs, own = states = example(request.param)
        *_, made = warm_minion.highstate(sls(states)).ok().values()
        ec2, name = sandbox.aws("ec2"), [{"Key": "Name", "Value": "elsewhere"}]
        vpc = ec2.create_vpc(CidrBlock="10.99.0.0/16")["Vpc"]["VpcId"]
        subnet = ec2.create_subnet(VpcId=vpc, CidrBlock="10.99.0.0/24")["Subnet"]["SubnetId"]
        ec2.create_tags(Resources=[vpc, subnet], Tags=name)
        fast.sleep(60)
        yield Built(sandbox, warm_minion, registry.kind(own.kind), needs, own, made["resource"])


@pytest.fixture
def built(_built):
    _built.cloud.calls.clear()
    yield _built
    assert _built.cloud.crashes == []
