"""The kind in CONTRIBUTING.md, built from that page alone in a copy of the project, passes."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PAGE = (ROOT / "CONTRIBUTING.md").read_text()


def build(project):
    for folder in ("salt_ext", "tests", "tools"):
        shutil.copytree(ROOT / folder, project / folder)
    for name in ("pyproject.toml", "setup.cfg"):
        shutil.copy(ROOT / name, project)
    for name, code in re.findall(r"```python\n# (\S+)\n(.*?)```", PAGE, re.S):
        path = project / name
        if path.exists():
            opening = code.partition("    ...,")[0]
            code = path.read_text().replace("_KINDS = (\n", opening)
        elif not path.parent.exists():
            path.parent.mkdir()
            (path.parent / "__init__.py").write_text('"""A service."""\n')
        path.write_text(code)
    (witness,) = re.findall(r"```text\n(.*?)```", PAGE, re.S)
    path = project / "tests/kinds/witnesses/data.py"
    path.write_text(path.read_text().replace("WITNESSES = {\n", f"WITNESSES = {{\n{witness}"))


@pytest.mark.sweep
def test_the_walk_through_gives_a_kind_that_keeps_the_contract(tmp_path):
    build(tmp_path)
    tests = [f"tests/kinds/test_{each}.py" for each in ("contract", "hooks", "arns")]

    done = subprocess.run(
        [sys.executable, "-m", "pytest", "-q", "-rs", *tests, "tests/safety", "-k", "event_bus"],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(tmp_path)},
        capture_output=True,
        text=True,
        check=False,
    )

    assert done.returncode == 0, done.stdout + done.stderr
    assert " passed" in done.stdout and "not in tests/kinds/witnesses" not in done.stdout
