"""The table of results, as text and as Markdown."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from benchmarks.measure import Sample


@dataclass(frozen=True)
class Line:
    """One figure. One without a goal gives context to those around it."""

    what: str
    figure: str
    goal: str = ""
    met: bool | None = None

    @property
    def cells(self) -> tuple[str, ...]:
        verdict = {True: "met", False: "MISSED", None: ""}[self.met]
        return self.what, self.figure, self.goal, verdict


@dataclass
class Section:
    title: str
    lines: list[Line] = field(default_factory=list)


def at_most(what: str, ratio: float, limit: float, digits: int = 2) -> Line:
    return Line(what, f"{ratio:.{digits}f}x", f"at most {limit:g}x", ratio <= limit)


def calls_at_most(what: str, sample: Sample, limit: int) -> Line:
    figure = f"{sample.call_count:,} calls, {sample.wall:.1f} s"
    return Line(what, figure, f"at most {limit:,} calls", sample.call_count <= limit)


def commonest(sample: Sample) -> Line:
    """Return the line that shows where the calls of a run go."""
    calls = (f"{name} {count}" for name, count in sample.calls.most_common(5))
    return Line("its commonest calls", ", ".join(calls))


def text(section: Section) -> str:
    rows = [
        f"  {what:<44} {figure}" + (f"  [{goal}: {verdict}]" if verdict else "")
        for what, figure, goal, verdict in (line.cells for line in section.lines)
    ]
    return "\n".join([section.title, *rows, ""])


def markdown(setting: Sequence[str], sections: Sequence[Section]) -> str:
    rows: list[tuple[str, ...]] = [("work", "measured", "goal", "result"), ("---",) * 4]
    for section in sections:
        rows += [(f"**{section.title}**", "", "", ""), *(line.cells for line in section.lines)]
    table = ("| " + " | ".join(row) + " |" for row in rows)
    return "\n".join([*(f"- {each}" for each in setting), "", *table, ""])
