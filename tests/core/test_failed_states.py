"""A broken resource is not "as declared", and a change that may mend it is still applied."""

import pytest

from salt_ext.core import registry


@pytest.fixture
def broken(monkeypatch, vpc):
    """Make a VPC count as broken for as long as it lacks the tag `mended`."""
    kind = type(registry.kind("aws_vpc"))
    convert = kind.convert

    def with_status(self, item):
        found = convert(self, item)
        return found if "mended" in found["tags"] else found | {"state": "cracked"}

    monkeypatch.setattr(kind, "convert", with_status)
    monkeypatch.setattr(kind, "failed_states", {"cracked": "Mend it."})


def tags_of(ec2, vpc):
    return {it["Key"] for it in ec2.describe_vpcs(VpcIds=[vpc])["Vpcs"][0]["Tags"]}


def test_with_nothing_to_change_the_state_fails_with_the_status(broken, refused):
    assert "is cracked. Mend it." in refused("aws_vpc.present", "main")


def test_a_change_that_mends_it_is_planned_and_applied(broken, apply, ec2, vpc):
    dry = apply("aws_vpc.present", "main", test=True, tags={"mended": "yes"})
    real = apply("aws_vpc.present", "main", tags={"mended": "yes"})

    assert dry["result"] is None and "is cracked" in dry["comment"]
    assert real["result"] is True and "cracked" not in real["comment"]
    assert "mended" in tags_of(ec2, vpc)


def test_another_change_is_applied_and_the_state_still_fails(broken, apply, ec2, vpc):
    result = apply("aws_vpc.present", "main", tags={"team": "web"})

    assert result["result"] is False and "is cracked" in result["comment"]
    assert "tags" in result["changes"] and "team" in tags_of(ec2, vpc)


def test_it_can_be_deleted(broken, apply, cloud):
    assert apply("aws_vpc.absent", "main")["result"] is True
    assert cloud.true_ids("vpc", name="main") == []
