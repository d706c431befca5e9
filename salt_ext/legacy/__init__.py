"""The old ``boto_*`` names, as translations to the native states and functions."""

from pathlib import Path

FOLDER = Path(__file__).parent
_FIRST_WITHOUT_BOTO = 3008


def loader_folders() -> dict[str, list[str]]:
    """
    Salt's entry point.

    Where Salt has its own ``boto_*`` files, ours would replace them whole, even by declining to
    load. So there we offer nothing, and the user opts in by adding ``FOLDER`` to ``module_dirs``.
    """
    from salt.version import __saltstack_version__ as version

    if version.major < _FIRST_WITHOUT_BOTO:
        return {}
    return {kind: [str(FOLDER / kind)] for kind in ("modules", "states")}
