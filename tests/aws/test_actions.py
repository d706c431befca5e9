"""Policies and advice name only actions that IAM has, by the list that cfn-lint ships."""

import json
from importlib.util import find_spec
from pathlib import Path

import pytest
from botocore import xform_name
from moto.core.utils import get_service_model
from salt.exceptions import CommandExecutionError

from salt_ext.aws import actions, permissions
from salt_ext.aws.s3.settings import SETTINGS
from tests.kinds.examples import AWS_KINDS


@pytest.fixture(scope="module")
def unknown():
    path = Path(find_spec("cfnlint").origin).parent / "data/AdditionalSpecs/Policies.json"
    services = json.loads(path.read_bytes())
    known = {f"{name}:{it}".lower() for name, each in services.items() for it in each["Actions"]}
    return lambda names: sorted(name for name in names if name.lower() not in known)


def test_every_action_of_every_kind_exists(unknown):
    assert unknown(action for kind in AWS_KINDS for action in permissions.needed(kind)) == []


def test_every_call_for_a_setting_of_a_bucket_has_an_action(unknown):
    names = {xform_name(it): it for it in get_service_model("s3").operation_names}
    calls = [f"{verb}_{each.call}" for each in SETTINGS.values() for verb in ("get", "put")]
    calls += [each.delete for each in SETTINGS.values() if each.delete]

    assert unknown(actions.of_call("s3", names[call]) for call in calls) == []


@pytest.mark.parametrize(
    ("message", "advised"),
    [
        ("Access Denied", "s3:ListAllMyBuckets"),
        ("User: me is not authorized to perform: kms:Decrypt on resource: it", "kms:Decrypt"),
    ],
)
def test_a_denied_call_names_the_action_to_allow(cloud, salt, message, advised):
    cloud.refuse("ListBuckets", "AccessDenied", message, 403)

    with pytest.raises(CommandExecutionError, match=f"Allow {advised} for"):
        salt("aws_s3_bucket.list")
