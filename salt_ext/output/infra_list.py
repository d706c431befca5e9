"""Shows what a kind's ``list`` returns as a table. ``--out=json`` and ``--out=nested`` show all."""

from typing import Any


def output(data: Any, **kwargs: Any) -> str:
    """Return a table for each minion. Anything else, such as an error, is shown as usual."""
    import salt.output

    from salt_ext.stack.listing import render

    opts = globals()["__opts__"]
    return render(data, lambda other: salt.output.out_format(other, "nested", _nested(opts)))


def _nested(opts: Any) -> dict[str, Any]:
    """Salt would otherwise come back here, if the user has named this outputter."""
    return {**opts, "output": "nested"}
