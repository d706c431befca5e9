"""Writes the files that a job was asked for: saved plans, exports and migrations."""

import functools
import os
from pathlib import Path

from salt_ext.core.errors import InputError


def located(path: str) -> Path:
    return Path(os.path.expanduser(path)).absolute()


def write(path: str, text: str, overwrite: bool, private: bool = False) -> str:
    """Write a file and return its absolute path. Only its owner can read a ``private`` one."""
    target = located(path)
    opener = functools.partial(os.open, mode=0o600 if private else 0o666)
    try:
        with open(target, "w" if overwrite else "x", encoding="utf-8", opener=opener) as file:
            if private and target.is_file():
                # A file that was there already has kept its mode.
                target.chmod(0o600)
            file.write(text)
    except FileExistsError:
        raise InputError(f"{target} exists. Choose another path, or add overwrite=True.") from None
    except OSError as error:
        raise InputError(f"Cannot write {target}: {error.strerror}.") from None
    return str(target)
