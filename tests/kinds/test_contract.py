"""The contract on the sandbox, inside a stack, for the example in each kind's docstring."""

import pytest

from salt_ext.core import registry
from salt_ext.sandbox import Faults
from tests.kinds.contract import Contract, scope_of
from tests.kinds.examples import KINDS, Life, sls
from tests.kinds.targets import InSandbox
from tests.kinds.witnesses import WITNESSES

_BOOKKEEPING = {
    "token",
    "marks",
    "spare",
    "assumed",
    "incarnation",
    "token_is_own",
    "can_be_marked",
}


@pytest.mark.sweep
@pytest.mark.parametrize("kind", KINDS)
def test_the_contract_holds(cloud, clock, minion, kind):
    cloud.reset(Faults(lag=1, throttle=0.05, lost_replies=0.2))
    target = InSandbox(minion, cloud, stack="blue", protect=True)
    # Its marks are in Parameter Store, and would outlive a delete from outside.
    target.LACKS = {"aws_launch_config": {"drift": "left to test_policy.py, which has no stack"}}
    contract = Contract(target, Life.of(kind))

    # Polling and single changes are most of the cost. test_policy.py has both throughout.
    for name, check in contract.checks(in_turn=False):
        if name == "delete":
            cloud.faults.lag = 1
        check()
        if name == "rest":
            _get_gives_declared_keys(minion, contract)
            cloud.faults.lag = 0
            clock.sleep(60)
            _the_stack_owns_and_protects(cloud, minion, contract.own)
            target.everywhere["protect"] = False
            target.apply([contract.own]).ok()

    assert target.leftovers() == []
    assert minion.call(f"{kind}.owned", "blue") == [] or kind == "aws_kms_key"
    if kind not in WITNESSES:
        pytest.skip(f"{kind} is not in tests/kinds/witnesses: its fields and drift are not judged")


def _get_gives_declared_keys(minion, contract):
    own = contract.own
    several = own.arguments.get("exact_count", 1) > 1
    handle = contract.judge.ids(own)[0][0] if several else own.name
    found = minion.call(f"{own.kind}.get", handle, **scope_of(own))
    assert found.keys() - _BOOKKEEPING <= set(registry.kind(own.kind).output_names)


def _the_stack_owns_and_protects(cloud, minion, own):
    held, gone = cloud.leftovers(), own.but("absent", delete_data=True)
    minion.forget()

    assert {it["marks"]["stack"] for it in minion.call(f"{own.kind}.owned", "blue")} == {"blue"}
    assert minion.call(f"{own.kind}.owned", "green") == []
    minion.highstate(sls([own], stack="blue")).unchanged()
    for other in ({"stack": "green"}, {}):
        minion.highstate(sls([gone], **other)).unchanged()
    if "detach" in registry.kind(own.kind).arguments.model_fields:
        gone = gone.but(detach=True)
    (refusal,) = minion.highstate(sls([gone], stack="blue")).failures.values()
    assert "is protected" in refusal
    assert cloud.leftovers() == held
