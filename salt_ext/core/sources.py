"""A file or a folder that an argument names, as files on this machine."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from salt_ext.core.errors import InputError

_LITTER = {".git", ".DS_Store", "__pycache__"}
"""These differ between two checkouts of the same files."""


@dataclass(frozen=True)
class Source:
    given: str
    pinned: str
    """A spelling that means the same files outside the running state: a URL has its saltenv."""
    files: dict[str, Path]
    """By the path within the folder, with forward slashes. A lone file has the empty path."""

    @property
    def is_folder(self) -> bool:
        return "" not in self.files

    @property
    def file(self) -> Path:
        return self.files[""]


def is_litter(name: str) -> bool:
    """Return whether a path within a folder is left out."""
    return not _LITTER.isdisjoint(name.split("/"))


def on_disk(source: str, argument: str) -> Source:
    """Return the file or the folder at a path. Links are followed, as Salt's file server does."""
    if "://" in source:
        raise InputError(f"`{argument}` needs a path or a salt:// URL, not {source:.200}.")
    root = Path(source).expanduser()
    if not root.is_absolute():
        raise InputError(f"`{argument}` needs an absolute path, or salt://{source:.200}.")
    try:
        files = dict(_below(root, ())) if root.is_dir() else {"": root}
        for path in files.values():
            if path.exists() and not path.is_file():
                raise InputError(f"`{argument}`: {path} is not a regular file.")
            path.open("rb").close()
    except OSError as error:
        raise InputError(f"`{argument}`: cannot read {error.filename}: {error.strerror}.") from None
    if not files:
        raise InputError(f"`{argument}`: the folder {source} has no files.")
    return Source(source, source, files)


def _below(folder: Path, parents: tuple[Path, ...]) -> Iterator[tuple[str, Path]]:
    if (real := folder.resolve()) in parents:
        raise OSError(0, "it is a link to a folder that holds it", os.fspath(folder))
    for path in (each for each in folder.iterdir() if not is_litter(each.name)):
        if path.is_dir():
            yield from ((f"{path.name}/{name}", it) for name, it in _below(path, (*parents, real)))
        else:
            yield path.name, path
