"""The record's text, which is stored on users' resources."""

import re

import pytest

from salt_ext.core.record import Record, drop_copied_marks, files_mark

VPC = {"id": "vpc-1"}
STORED = (
    "v1 id=IDENT of=INCARN env=my=20env grants=ingress:web sent=password:a1.b2 as=kms_key:c3 "
    "made=cidr_block:d4"
)


def test_a_record_of_version_1_opens():
    assert Record.in_marks({"record": STORED, "sls": "web my=20file"}) == Record(
        identity="IDENT",
        incarnation="INCARN",
        saltenvs=("my env",),
        files=("web", "my file"),
        granted={"ingress": "web"},
        sealed={"password": "a1.b2"},
        spellings={"kms_key": "c3"},
        created_with={"cidr_block": "d4"},
    )


def test_the_digest_of_an_id_never_changes():
    assert Record().for_resource(VPC).as_marks() == {"record": "v1 id=b0c7a05f930d"}


def test_a_long_record_goes_on_in_further_marks_that_any_tag_takes():
    record = Record(saltenvs=tuple(sorted(f"feature/é ({each})%" for each in range(40))))

    marks = record.as_marks()

    assert len(marks) > 1 and Record.in_marks(marks) == record
    assert all(re.fullmatch(r"[\w +=.:/@-]{1,256}", each) for each in marks.values())


def test_a_file_name_with_a_space_is_one_file():
    assert Record.in_marks({"sls": files_mark(["my web", "db"])}).files == ("db", "my web")


@pytest.mark.parametrize(
    ("read", "is_copy"),
    [
        ({"id": "db", "incarnation": "first"}, False),
        ({"id": "db"}, False),
        ({"id": "db", "incarnation": "restored"}, True),
        ({"id": "db-copy", "incarnation": "first"}, True),
    ],
)
def test_marks_count_only_on_the_resource_that_they_were_written_for(read, is_copy):
    record = Record().for_resource({"id": "db", "incarnation": "first"})
    found = {**read, "token": "t", "marks": {"stack": "blue", "token": "t", **record.as_marks()}}

    drop_copied_marks(found)

    assert (found["marks"] == {}, found["token"] is None) == (is_copy, is_copy)
