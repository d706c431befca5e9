"""A kind's ``list`` is a table for people, and the same data for programs."""

import subprocess

import pytest

from salt_ext.stack.listing import render

QUEUE = {"id": "jobs", "name": "jobs", "token": "t", "delay": 0, "marks": {"stack": "shop"}}
MACHINE = {"id": "i-1", "name": "a\x1b[2J", "state": "running", "long": "x" * 200, "tags": {}}


def test_the_columns_are_those_that_tell_and_fit(monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    lines = render({"one": [QUEUE], "two": [MACHINE], "three": [], "four": "Denied."}, str)
    rows = [each.split() for each in lines.splitlines()]
    assert rows[1:3] == [["NAME", "STACK", "DELAY"], ["jobs", "shop", "0"]]
    assert rows[5] == ["NAME", "ID", "STATE"] and "\x1b" not in lines
    assert rows[-2:] == [["None", "found."], ["{'four':", "'Denied.'}"]]


@pytest.mark.slow
def test_through_the_real_salt_call(cloud, salt_call):
    cloud.aws("sqs").create_queue(QueueName="jobs")
    assert salt_call("aws_sqs_queue.list").returned[0]["tags"] == {}
    command = [salt_call.programs / "salt-call", "--local", "-c", salt_call.etc]
    shown = subprocess.check_output([*command, "aws_sqs_queue.list"], text=True).splitlines()
    assert [each.split()[0] for each in shown] == ["local:", "NAME", "jobs", "1"]
