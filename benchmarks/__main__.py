"""Measure the speed goals against the sandbox. Exits with 1 if one is missed."""

import argparse
import os
import platform
import sys
import tempfile
import time
from pathlib import Path

from benchmarks import report
from benchmarks.bench import Bench
from benchmarks.measure import FAR, NEAR, Invalid
from benchmarks.report import Line, Section
from benchmarks.rows import ROWS
from benchmarks.tools import PEERS
from salt_ext.sandbox import Sandbox


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("rows", nargs="*", help=f"any of: {', '.join(ROWS)} (default: all)")
    parser.add_argument("--repeats", type=int, default=3, help="of each run (default: 3)")
    parser.add_argument(
        "--skip",
        action="append",
        default=[],
        type=str.lower,
        choices=[peer.name.lower() for peer in PEERS],
        help="a peer to leave out",
    )
    parser.add_argument(
        "--markdown",
        type=Path,
        default=Path("build/benchmarks.md"),
        help="where the table goes (default: %(default)s)",
    )
    arguments = parser.parse_args()
    if unknown := [name for name in arguments.rows if name not in ROWS]:
        parser.error(f"there is no row {unknown[0]!r}; choose from {', '.join(ROWS)}")
    if arguments.repeats < 1:
        parser.error("--repeats must be at least 1")
    return arguments


def _machine() -> str:
    info = Path("/proc/cpuinfo")
    lines = info.read_text().splitlines() if info.exists() else []
    models = (line.partition(":")[2].strip() for line in lines if line.startswith("model name"))
    return (
        f"{os.cpu_count()} cores ({next(models, platform.machine())}), {platform.system()}, "
        f"Python {platform.python_version()}; load average {os.getloadavg()[0]:.1f} at the start"
    )


def main() -> int:
    arguments, machine, start = _arguments(), _machine(), time.monotonic()
    arguments.markdown.parent.mkdir(parents=True, exist_ok=True)
    sections: list[Section] = []
    with Sandbox() as cloud, tempfile.TemporaryDirectory(prefix="salt-ext-bench-") as folder:
        bench = Bench(cloud, Path(folder), arguments.repeats, arguments.skip)
        setting = [
            machine,
            "; ".join(bench.versions),
            f"A call takes {NEAR * 1000:g} ms, or {FAR * 1000:g} ms where a row says so; "
            f"--repeats {arguments.repeats}",
            *(f"Skipped {name}: {reason}" for name, reason in bench.skipped.items()),
        ]
        print(*setting, "", sep="\n", flush=True)
        for name in (name for name in ROWS if name in (arguments.rows or ROWS)):
            title, measure = ROWS[name]
            sections.append(section := Section(title))
            began = time.monotonic()
            try:
                section.lines.extend(measure(bench))
            except Invalid as error:
                print(f"{name}: {error}", file=sys.stderr)
                section.lines.append(Line("a run failed", "see the log", "valid runs", False))
            took = f"  ({name} took {time.monotonic() - began:.0f} s)\n"
            print(report.text(section) + took, flush=True)
            arguments.markdown.write_text(report.markdown(setting, sections))
    verdicts = [line.met for each in sections for line in each.lines if line.met is not None]
    print(
        f"{sum(verdicts)} of {len(verdicts)} goals met in {(time.monotonic() - start) / 60:.1f} "
        f"minutes. The table is in {arguments.markdown}."
    )
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
