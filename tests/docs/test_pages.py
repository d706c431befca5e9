"""The docs agree with the code, and with each other."""

import re
from pathlib import Path

from tools import reference

ROOT = Path(__file__).parents[2]
PAGES = [*ROOT.glob("*.md"), *(ROOT / "docs").rglob("*.md")]


def test_the_reference_is_current():
    on_disk = {path.name: path.read_text() for path in reference.FOLDER.glob("*.md")}

    assert on_disk == reference.pages(), "run `make docs`"


def anchors(page):
    titles = re.findall(r"^#+ (.*)", page.read_text(), re.M)
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def test_every_link_leads_somewhere():
    broken = []
    for page in PAGES:
        # In code, salt['a.ref']('b') has the form of a link.
        prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.S)
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {path}#{anchor}")

    assert broken == []


def test_the_readme_lists_every_guide():
    readme = (ROOT / "README.md").read_text()
    guides = [*ROOT.glob("docs/*.md"), *ROOT.glob("docs/maintainers/*.md")]

    assert [it.name for it in guides if str(it.relative_to(ROOT)) not in readme] == []
