"""Each kind's own example through the runner, with no more rights than infra.policy gives."""

from collections import Counter

import pytest

from tests.kinds.examples import KINDS, example, sls
from tests.support.minion import state

ANCHOR = {"anchor": state("aws_iam_role.present")}
_NOT_EXPORTED = {"aws_image", "aws_resource", "aws_s3_object", "aws_iam_role"}
"""A role is exported only with a machine that uses it."""
_SPELT_OUT = {"aws_rds_instance": {"security_groups": ["default"]}}
"""Otherwise moto gives a database the default group of another VPC."""
_DELETED_LATER = ("db_snapshot", "kms_key")


@pytest.mark.slow
@pytest.mark.parametrize("kind", KINDS)
def test_a_kind_is_exported_and_pruned(cloud, infra, kind):
    infra.set_pillar({provider: {"stack": "blue"} for provider in ("aws", "clc", "gcp")})
    *needs, own = example(kind)
    states = ANCHOR | sls([*needs, own.but(**_SPELT_OUT.get(kind, {}))])
    provider = kind.partition("_")[0]
    rights = infra.ok("policy", states)
    cloud.aws_settings.policy = rights["policy"]
    infra.ok("apply", states)
    cloud.aws_settings.policy = rights["read_only_policy"]
    report = infra.ok("drift", states)
    assert (report["orphans"], report["notes"]) == ([], [])

    cloud.aws_settings.policy = None
    cloud.calls.clear()
    text = infra.ok("export", provider=provider)["sls"]
    assert (f"  {kind}." in text) == (kind not in _NOT_EXPORTED), text
    assert [each for each in infra.ok("plan", text)["states"] if each["changes"]] == []
    assert cloud.writes() == []

    # What a type of Cloud Control needs is known only from a file that names it.
    known = states if kind == "aws_resource" else ANCHOR
    cloud.aws_settings.policy = infra.ok("policy", known, prune=True)["policy"]
    with infra.with_roots({"base": [str(infra.states)]}):
        infra.ok("apply", ANCHOR, prune=True, confirm=True, delete_data=True)
    left = [each for each in cloud.leftovers() if not each.startswith(_DELETED_LATER)]
    assert left and all("anchor" in each for each in left), left


@pytest.mark.slow
@pytest.mark.parametrize("kind", KINDS)
def test_a_kind_is_found_and_destroyed_by_the_name_of_its_stack(cloud, infra, kind):
    *needs, own = example(kind)
    states = sls([*needs, own.but(**_SPELT_OUT.get(kind, {}))])
    assert infra.ok("validate", states)["faults"] == []
    infra.ok("apply", states, stack="blue")
    where = {"providers": kind.partition("_")[0]}
    (stack,) = infra.ok("stacks", **where)["stacks"]
    report = infra.ok("destroy", stack="blue", confirm=True, delete_data=True, **where)
    assert kind in stack["kinds"] and stack["kinds"] == Counter(
        it["kind"] for it in report["states"]
    )
    assert [each for each in cloud.leftovers() if not each.startswith(_DELETED_LATER)] == []
