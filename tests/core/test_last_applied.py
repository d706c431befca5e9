"""The file, the cloud and the record. A simulator that respells stands in for AWS's habits."""

import pytest
from botocore.client import BaseClient

GROUP, KEY = "aws_security_group.present", "aws_kms_key.present"


@pytest.fixture
def respell(monkeypatch):
    """Make the provider store a parameter of some calls in another way than it was sent."""
    send, rules = BaseClient._make_api_call, []

    def call(client, operation, params):
        ours = client.meta.config.user_agent_extra == "salt-ext"
        for operations, key, how in rules if ours else ():
            if operation in operations and key in params:
                params = {**params, key: how(params[key])}
                params = {name: value for name, value in params.items() if value is not None}
        return send(client, operation, params)

    monkeypatch.setattr(BaseClient, "_make_api_call", call)
    return lambda operations, key, how: rules.append((operations, key, how))


def description(cloud):
    return cloud.aws("kms").describe_key(KeyId="alias/web")["KeyMetadata"]["Description"]


def test_another_spelling_rests_on_any_machine_and_an_edit_is_drift(
    cloud, minion, apply, unchanged, respell, clock
):
    respell(("CreateKey", "UpdateKeyDescription"), "Description", str.upper)

    made = apply(KEY, "web", description="Web tier")
    assert made["result"] is True and "'WEB TIER', for the declared 'Web tier'" in str(made)
    minion.forget()
    assert "warnings" not in unchanged(KEY, "web", description="Web tier")

    cloud.aws("kms").update_key_description(KeyId=made["resource"]["id"], Description="web tier")
    clock.sleep(60)
    assert apply(KEY, "web", test=True, description="Web tier")["result"] is None
    assert apply(KEY, "web", description="Web tier")["result"] is True
    assert description(cloud) == "WEB TIER"

    assert apply(KEY, "web", description="Front")["result"] is True
    assert description(cloud) == "FRONT"
    unchanged(KEY, "web", description="Front")


def test_a_write_that_changes_nothing_teaches_the_spelling_only_after_the_window(
    cloud, apply, unchanged, respell, clock
):
    respell(("CreateKey", "UpdateKeyDescription"), "Description", str.upper)
    apply(KEY, "web", description="WEB")
    began = clock.time()

    assert apply(KEY, "web", description="web")["result"] is True

    assert clock.time() - began >= 30
    unchanged(KEY, "web", description="web")


def test_a_value_that_the_cloud_drops_is_no_spelling(apply, respell):
    respell(("CreateKey", "UpdateKeyDescription"), "Description", lambda _: None)

    for _ in range(2):
        assert apply(KEY, "web", description="Web tier")["result"] is False


def test_a_fixed_value_in_any_spelling_is_never_replaced(cloud, minion, apply, respell, vpc):
    respell(("CreateSecurityGroup",), "Description", lambda it: f"Managed: {it}")
    group = {"vpc": "main", "description": "Web", "replace": True}

    assert apply(GROUP, "web", **group)["result"] is True
    made = cloud.true_ids("security_group")
    minion.forget()

    assert apply(GROUP, "web", **group)["changes"] == {}
    assert cloud.true_ids("security_group") == made
    assert apply(GROUP, "web", **{**group, "description": "Front"})["action"] == "replace"


def test_a_fixed_value_that_the_cloud_drops_fails_and_replaces_nothing(
    cloud, minion, apply, refused, respell
):
    respell(("CreateVpc",), "InstanceTenancy", lambda _: None)
    vpc = {"cidr_block": "10.0.0.0/16", "tenancy": "dedicated", "replace": True}

    assert apply("aws_vpc.present", "main", **vpc)["result"] is False
    minion.forget()

    assert "would come out the same" in refused("aws_vpc.present", "main", **vpc)
    assert cloud.count_calls("CreateVpc") == 1
