"""
A pytest plugin: records the AWS calls of every state that the tests run in process.

``--permissions=check`` holds the table in docs/permissions.md to exactly those, and ``write``
rewrites it. Both are for a run of all the tests.
"""

import json
import re
from collections import defaultdict
from pathlib import Path

import pytest

PAGE = Path(__file__).parents[2] / "docs" / "permissions.md"
_HEAD = "| State | `Action` |\n|---|---|\n"
_PREFIXES = {"elb": "elasticloadbalancing", "elbv2": "elasticloadbalancing"}
_TAGGING = {
    "ec2": "ec2:CreateTags",
    "iam": "iam:TagRole",
    "autoscaling": "autoscaling:CreateOrUpdateTags",
    "cloudwatch": "cloudwatch:TagResource",
    "elasticloadbalancing": "elasticloadbalancing:AddTags",
}
_recorded = defaultdict(set)


def actions(call):
    """The call's own action, and those that AWS checks along with it."""
    if call.service == "sts" or "." in call.name:
        return
    prefix = _PREFIXES.get(call.service, call.service)
    yield f"{prefix}:{call.name}"
    if not call.write:
        return
    text = repr(call.params)
    if re.match("Create|Import|Run|Allocate|Put", call.name) and re.search("'Tag(s|Spec)", text):
        yield _TAGGING[prefix]
    if call.name == "AddRoleToInstanceProfile" or "'IamInstanceProfile'" in text:
        yield "iam:PassRole"
    if prefix == "autoscaling" and "'LaunchTemplate'" in text:
        yield "ec2:RunInstances"


def pytest_addoption(parser):
    parser.addoption("--permissions", choices=["check", "write"], help=__doc__)


@pytest.fixture
def recording(request, cloud, warm_minion, monkeypatch):
    run_state, seen = warm_minion._state.call, set()

    def call(low, *args, **kwargs):
        calls, start = cloud.calls, len(cloud.calls)
        try:
            return run_state(low, *args, **kwargs)
        finally:
            function = "present" if low["fun"] in ("running", "stopped") else low["fun"]
            name = f"{low['state']}.{function}"
            seen.update((name, action) for each in calls[start:] for action in actions(each))

    monkeypatch.setattr(warm_minion._state, "call", call)
    yield
    # On the report, which is how it gets from a worker to the process that sums up.
    request.node.user_properties.append(("aws_calls", sorted(seen)))


def pytest_runtest_logreport(report):
    for name, action in dict(report.user_properties).get("aws_calls", ()):
        if name.startswith(("aws_", "boto_")):
            _recorded[name].add(action)


def pytest_sessionfinish(session):
    mode = session.config.getoption("permissions")
    if not mode or hasattr(session.config, "workerinput"):
        return
    if session.exitstatus and mode == "check":
        return
    intro, _, table = PAGE.read_text().partition(_HEAD)
    if mode == "write":
        rows = (
            f"| `{name}` | `{json.dumps(sorted(_recorded[name]))}` |\n"
            for name in sorted(_recorded)
        )
        PAGE.write_text(intro + _HEAD + "".join(rows))
        return
    rows = re.findall(r"^\| `(\S+)` \| `(.*)` \|$", table, re.M)
    listed = {(name, action) for name, row in rows for action in json.loads(row)}
    called = {(name, action) for name, found in _recorded.items() for action in found}
    if listed != called:
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
        print(
            f"\n{PAGE.name} lacks {sorted(called - listed)} and has too many in "
            f"{sorted(listed - called)}. Run `make permissions`."
        )
