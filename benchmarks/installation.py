"""
Virtual environments that hold some of this one's packages, by links.

Salt reads every installed package's metadata when it starts. The test tools would slow it, and
so flatter each ratio to Salt's own time.
"""

import shutil
import sys
import sysconfig
import venv
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

import salt_ext

_PROGRAMS = ("salt-call", "salt-run")


def install(folder: Path, *packages: str) -> Path:
    """Make one with ``packages`` and what they require, and return its ``bin``."""
    venv.create(folder, symlinks=True)
    site = Path(sysconfig.get_path("purelib", "posix_prefix", {"base": str(folder)}))
    links = {}
    for distribution in _with_requirements(packages):
        for top in {file.parts[0] for file in distribution.files or ()} - {"..", "__pycache__"}:
            if not top.startswith("__editable__"):
                links[top] = Path(str(distribution.locate_file(top)))
    if "salt-ext" in packages:
        links["salt_ext"] = Path(salt_ext.__file__).parent
    for name, target in links.items():
        (site / name).symlink_to(target)
    for name in _PROGRAMS:
        program = Path(shutil.copy(Path(sys.executable).with_name(name), folder / "bin"))
        program.write_text(
            f"#!{folder / 'bin/python'}\n{program.read_text().partition(chr(10))[2]}"
        )
    return folder / "bin"


def _with_requirements(packages: tuple[str, ...]) -> list[metadata.Distribution]:
    # Only site-packages: the checkout may have an egg-info of its own.
    path = list({sysconfig.get_path("purelib"), sysconfig.get_path("platlib")})
    known = {canonicalize_name(each.name): each for each in metadata.distributions(path=path)}
    seen: set[tuple[str, str]] = set()
    waiting = [Requirement(name) for name in packages]
    while waiting:
        wanted = waiting.pop()
        name = canonicalize_name(wanted.name)
        for extra in ("", *wanted.extras):
            if (name, extra) not in seen:
                seen.add((name, extra))
                needs = map(Requirement, known[name].requires or ())
                waiting += [n for n in needs if not n.marker or n.marker.evaluate({"extra": extra})]
    return [known[name] for name in {canonicalize_name(name) for name, _ in seen}]
