"""``boto_iam.policy_present`` and ``policy_absent``."""

import json

import pytest
from salt.loader.lazy import LazyLoader

from salt_ext import legacy
from tests.aws.iam.test_role import allow

PRESENT = "boto_iam.policy_present"


def test_it_is_made_rewritten_and_removed(cloud, converge, unchanged):
    converge(PRESENT, "access", policy_document=allow("s3:Get*"), path="/a/", description="One")
    unchanged(PRESENT, "access", policy_document=json.dumps(allow("s3:Get*")), description="Two")
    converge(PRESENT, "access", policy_document=allow("s3:List*"))

    (arn,) = cloud.true_ids("policy")
    assert cloud.aws("iam").get_policy(PolicyArn=arn)["Policy"]["DefaultVersionId"] == "v2"
    converge("boto_iam.policy_absent", "access")
    assert cloud.leftovers() == []


@pytest.mark.parametrize("loads", [True, False])
def test_salts_own_states_stay_where_they_load(tmp_path, loads):
    functions = "".join(f"def {it}_present(name): 'Of Salt'\n" for it in ("user", "policy"))
    (tmp_path / "boto_iam.py").write_text(f"def __virtual__(): return {loads}\n{functions}")
    folders = [str(legacy.FOLDER / "states"), str(tmp_path)]
    states = LazyLoader(folders, {"optimization_order": [0]}, tag="states")

    assert (states[PRESENT].__doc__ == "Of Salt") is loads
    assert ("boto_iam.user_present" in states) is loads
