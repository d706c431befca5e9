"""The planner as tables: wanted and found go in, and steps come out. No Salt, and no cloud."""

from typing import Annotated, ClassVar

import pytest

from salt_ext.core import planner, registry
from salt_ext.core.arguments import Arguments
from salt_ext.core.errors import CloudError
from salt_ext.core.fields import Api, Fixed, Hidden, Required
from salt_ext.core.kind import REPLACE_IT, Kind
from salt_ext.core.operation import operation
from salt_ext.core.plan import SELF


class BoxArgs(Arguments):
    zone: Annotated[str | None, Api("Zone"), Required, Fixed] = None
    size: Annotated[int | None, Api("Size", default=1)] = None
    lit: Annotated[bool | None, Api("Lit", default=False, at_create=False)] = None
    password: Annotated[str | None, Api("Password"), Hidden] = None
    gently: bool = True


class Box(Kind):
    noun, arguments = "box", BoxArgs
    outputs: ClassVar = {"state": None}
    failed_states: ClassVar = {"full": "Raise `size`.", "burnt": REPLACE_IT}

    def __init__(self, coexists=False):
        # A name in the class would register it beside the real kinds.
        self.name, self.coexists = "box", coexists

    def read(self, cloud, names, where):
        raise AssertionError("a plan of steps reads nothing")

    @operation(updates=["size"], along_with=["gently"])
    def resize(self, cloud, name, size, gently): ...

    @operation(updates={"lit": "on"})
    def switch(self, cloud, name, on): ...


BOX = {"id": "box-1", "name": "web", "zone": "a", "size": 1, "lit": False, "state": "ready"}
CREATE = ("create", {"name": "web", "zone": "b"})
DELETE = ("delete", {"name": "box-1"})
RESIZE = ("resize", {"name": "box-1", "size": 2, "gently": True})


def steps(kind, found, **given):
    return planner.steps_for(kind, None, kind.arguments.check({"name": "web", **given}), found)


def calls(kind, found, **given):
    return [(it.function.partition(".")[2], it.arguments) for it in steps(kind, found, **given)]


@pytest.mark.parametrize(
    ("wanted", "found", "expected"),
    [
        pytest.param({"zone": "b"}, None, [CREATE], id="a missing one is created"),
        pytest.param(
            {"zone": "b", "lit": True},
            None,
            [CREATE, ("switch", {"name": SELF, "on": True})],
            id="what the create does not take follows it",
        ),
        pytest.param({"zone": "b", "lit": False}, None, [CREATE], id="a default costs no call"),
        pytest.param({"zone": "a", "size": 1}, BOX, [], id="the same is left"),
        pytest.param({}, BOX | {"size": 9}, [], id="what is not given is not managed"),
        pytest.param({"size": 2}, BOX, [RESIZE], id="along_with is passed"),
        pytest.param(
            {"lit": False},
            BOX | {"lit": True},
            [("switch", {"name": "box-1", "on": False})],
            id="False is a value, under its parameter's name",
        ),
        pytest.param({"zone": "b", "replace": True}, BOX, [DELETE, CREATE], id="a replace"),
        pytest.param({"size": 2, "replace": True}, BOX, [RESIZE], id="no needless replace"),
        pytest.param({"size": 2}, BOX | {"state": "full"}, [RESIZE], id="a broken one is mended"),
        pytest.param(
            {"size": 1, "replace": True},
            BOX | {"state": "full"},
            [],
            id="what an update can mend is never replaced",
        ),
        pytest.param(
            {"zone": "b", "replace": True},
            BOX | {"zone": "b", "state": "burnt"},
            [DELETE, CREATE],
            id="what is beyond repair is replaced",
        ),
    ],
)
def test_the_steps(wanted, found, expected):
    assert calls(Box(), found, **wanted) == expected


@pytest.mark.parametrize(
    ("wanted", "found", "words"),
    [
        ({}, None, "To create a box, give `zone`"),
        ({"zone": "b"}, BOX, "`zone` is 'a' and should be 'b'"),
        ({"name": "box-1", "zone": "b", "replace": True}, BOX, "give its name, not its id"),
        ({"size": 2}, BOX | {"state": "burnt", "state_reason": "Fire."}, "is burnt: Fire. Only"),
    ],
)
def test_the_refusals(wanted, found, words):
    with pytest.raises(CloudError, match=words):
        steps(Box(), found, **wanted)


def test_a_successor_that_can_coexist_comes_first_and_names_what_it_replaces():
    create, delete = steps(Box(coexists=True), BOX, zone="b", replace=True)

    assert (create.action, create.marks) == ("create", {"replaces": "box-1"})
    assert create.changes["zone"] == {"old": "a", "new": "b"}
    assert (delete.removes, delete.forced_by) == (["box-1"], ["zone"])


def test_a_hidden_value_is_sent_and_not_shown():
    (create,) = steps(Box(), None, zone="b", password="hunter2")

    assert create.arguments["password"] == "hunter2"
    assert "hunter2" not in repr((create.changes, create.makes))


def rule(number, action="allow"):
    return {"number": number, "action": action, "cidr": "0.0.0.0/0", "protocol": "all"}


NAMED = {"id": "id-1", "name": "web", "tags": {"Name": "web"}, "marks": {}}
VPC = NAMED | {"cidr_block": "10.0.0.0/16", "tenancy": "default", "ipv6": False}
ACL = NAMED | {"ingress": [rule(1, "deny"), rule(2)], "subnet_ids": ["s-1"], "is_default": False}
LOGS = NAMED | {"id": "web", "tags": {"team": "web"}, "retention_days": 7, "kms_key": None}
LOGS |= {"account_policy": False}
PURGE = {"purge_tags": True}


@pytest.mark.parametrize(
    ("kind", "wanted", "found", "expected"),
    [
        ("aws_vpc", {"cidr_block": "10.0.0.0/16"}, None, ["create"]),
        (
            "aws_vpc",
            {"cidr_block": "10.0.0.0/16", "dns_hostnames": True},
            None,
            ["create", "set_dns"],
        ),
        ("aws_vpc", {"cidr_block": "10.0.0.9/16"} | PURGE, VPC, []),
        ("aws_vpc", {"tags": {"team": "web"}, "ipv6": True}, VPC, ["set_tags", "set_ipv6"]),
        ("aws_vpc", {"cidr_block": "10.1.0.0/16", "replace": True}, VPC, ["create", "delete"]),
        ("aws_log_group", {"retention_days": 7}, None, ["create", "set_retention"]),
        ("aws_log_group", {"retention_days": 7, "kms_key": False}, LOGS, []),
        ("aws_log_group", {"retention_days": 0} | PURGE, LOGS, ["set_tags", "set_retention"]),
        ("aws_network_acl", {"ingress": [rule(2), rule(1, "deny")]}, ACL, []),
        ("aws_network_acl", {"ingress": [rule(2)]}, ACL, ["delete_rule"]),
        ("aws_network_acl", {"ingress": [rule(1), rule(2)]}, ACL, ["set_rule"]),
        ("aws_network_acl", {"subnets": ["s-2"]}, ACL, ["associate", "disassociate"]),
        ("aws_network_acl", {"subnets": []}, ACL | {"is_default": True}, []),
    ],
)
def test_the_steps_of_real_kinds(kind, wanted, found, expected):
    assert [function for function, _ in calls(registry.kind(kind), found, **wanted)] == expected
