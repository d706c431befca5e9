"""A database's password cannot be read, and is still kept as declared."""

import pytest
from moto.rds.models import rds_backends

from tests.aws.data_services import DATABASE, database, ok, sent

PRESENT = "aws_rds_instance.present"


def password():
    return rds_backends["123456789012"]["us-east-1"].databases["shop"]._master_user_password


@pytest.mark.parametrize("stack", [None, "blue"])
def test_a_new_password_is_sent_once_from_any_machine(cloud, minion, converge, unchanged, stack):
    state = DATABASE | {"password_pillar": "password"} | ({"stack": stack} if stack else {})
    minion.pillar["password"] = "first-password"
    converge(PRESENT, "shop", **state)
    minion.pillar["password"] = "second-password"

    changed = converge(PRESENT, "shop", **state)
    minion.forget()
    unchanged(PRESENT, "shop", **state)

    assert list(changed["changes"]) == ["password"]
    assert password() == "second-password"
    assert sent(cloud, "ModifyDBInstance") == [
        {"DBInstanceIdentifier": "shop", "MasterUserPassword": "second-password"}
    ]
    assert "-password" not in str([changed, database(cloud)["TagList"]])


def test_a_database_without_a_record_is_sent_its_password_once(cloud, salt, converge):
    salt("aws_rds_instance.create", "shop", **DATABASE, password="first-password")

    converge(PRESENT, "shop", password="second-password")

    assert password() == "second-password"


def test_a_password_in_place_of_aws_own_needs_consent(cloud, apply, converge, refused):
    ok(apply(PRESENT, "shop", **DATABASE))

    comment = refused(PRESENT, "shop", password="first-password")
    assert "would lose the secret in which AWS keeps its password" in comment
    converge(PRESENT, "shop", password="first-password", delete_data=True)

    assert (password(), database(cloud).get("MasterUserSecret")) == ("first-password", None)
    converge(PRESENT, "copy", replica_of="shop")
