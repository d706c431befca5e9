"""Shows the reports of the runner ``infra`` as a short diff or a table."""

from typing import Any


def output(data: Any, **kwargs: Any) -> str:
    """Return the report as text."""
    from salt_ext.stack.text import render

    return render(data, bool(globals()["__opts__"].get("color")))
