"""What all the kinds of the stack have in common."""

import pytest

from tests.support.minion import PUBLIC_KEY

pytestmark = pytest.mark.sweep

KINDS = {
    "vpc": {"cidr_block": "10.9.0.0/16"},
    "subnet": {"vpc": "main", "cidr_block": "10.0.2.0/24"},
    "internet_gateway": {"vpc": "main"},
    "route_table": {"vpc": "main"},
    "nat_gateway": {"subnet": "web-a", "connectivity": "private"},
    "dhcp_options": {"vpc": "main", "domain_name": "corp.example"},
    "security_group": {"vpc": "main"},
    "key_pair": {"public_key": PUBLIC_KEY},
    "instance": None,
}


@pytest.mark.parametrize("kind", KINDS)
def test_a_life_with_tags(cloud, converge, unchanged, salt, ec2, machine, kind):
    arguments, before = KINDS[kind] or machine, cloud.leftovers()
    converge(f"aws_{kind}.present", "it", tags={"a": "1", "b": "2"}, **arguments)

    result = converge(f"aws_{kind}.present", "it", tags={"a": "3"}, purge_tags=True, **arguments)

    (made,) = cloud.true_ids(kind, "it")
    held = ec2.describe_tags(Filters=[{"Name": "resource-id", "Values": [made]}])["Tags"]
    assert {tag["Key"]: tag["Value"] for tag in held if len(tag["Key"]) == 1} == {"a": "3"}
    assert result["changes"] == {"tags": {"old": {"a": "1", "b": "2"}, "new": {"a": "3"}}}
    assert result["resource"].items() <= salt(f"aws_{kind}.get", "it").items()
    assert salt(f"aws_{kind}.list", tags={"a": "3"}) == salt(f"aws_{kind}.list", made) != []
    unchanged(f"aws_{kind}.present", made)

    converge(f"aws_{kind}.absent", "it", tags={"a": "3"}, **arguments)

    assert cloud.leftovers() == before
    assert salt(f"aws_{kind}.get", "it") is None and not salt(f"aws_{kind}.delete", "it")


@pytest.mark.parametrize("kind", KINDS)
def test_a_misspelt_argument_is_refused_by_every_function(refused, kind):
    for function in ("present", "absent"):
        assert "did you mean `tags`?" in refused(f"aws_{kind}.{function}", "it", tag={"a": "1"})
