"""The tutorial's commands run as they stand, in one shell, and print what the page shows."""

import contextlib
import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.environment import CLOUD_VARIABLES

PAGE = Path(__file__).parents[2] / "docs/tutorial.md"
END_OF_STEP = "--- end of step ---\n"
ON_LOOPBACK = "[[ $AWS_ENDPOINT_URL == http://127.0.0.1:* ]] || exit 9\n"
NOTHING_IS_LEFT = """python - <<'EOF'
import boto3

ec2 = boto3.resource("ec2")
assert [it for it in ec2.vpcs.all() if not it.is_default] == []
assert [it.state["Name"] for it in ec2.instances.all()] == ["terminated"] * 2
assert not boto3.client("sqs").list_queues().get("QueueUrls")
EOF
"""


def steps():
    """Each block of commands, with the output that follows it on the page."""
    found = re.findall(
        r"^```sh\n(.*?)^```\n(?:\n```text\n(.*?)^```)?", PAGE.read_text(), re.S | re.M
    )
    # The environment that runs this test has made the first block's installation already.
    assert "pip install" in found[0][0]
    return found[1:]


def pattern(shown):
    """A line of dots stands for any lines, dots in a line for any text, and an id for any id."""
    text = re.sub(r"(?<=-)[0-9a-f]{17}\b", "[0-9a-f]+", re.escape(shown))
    dots = re.escape("...")
    text = re.sub(f"(?m)^{re.escape(dots)}\\\\\n", lambda _: r"(?:.*\n)*?", text)
    return text.replace(dots, ".*")


@pytest.mark.sweep
@pytest.mark.cli
def test_the_tutorial_reaches_a_destroyed_stack(tmp_path):
    *work, stop = (commands for commands, _ in steps())
    guarded = [ON_LOOPBACK * ("salt-run" in it) + it for it in work] + [NOTHING_IS_LEFT + stop]
    script = "".join(f"{it}printf %s '{END_OF_STEP}'\n" for it in guarded)
    env = {key: value for key, value in os.environ.items() if not key.startswith(CLOUD_VARIABLES)}
    env |= {"HOME": str(tmp_path), "PATH": f"{Path(sys.executable).parent}:{env['PATH']}"}
    out, err = tmp_path / "out", tmp_path / "err"

    # Output goes to files, since the sandbox would keep a pipe open after a failed step.
    with out.open("w") as stdout, err.open("w") as stderr:
        shell = subprocess.Popen(
            ["bash", "-ec", script], stdout=stdout, stderr=stderr, env=env, start_new_session=True
        )
    try:
        code = shell.wait(timeout=900)
    finally:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(shell.pid, signal.SIGTERM)

    assert code == 0, out.read_text() + err.read_text()
    outputs = out.read_text().split(END_OF_STEP)[:-1]
    for (commands, shown), printed in zip(steps(), outputs, strict=True):
        assert re.fullmatch(pattern(shown), printed), f"{commands}\n{printed}"
