"""The SLS files of the file server: which a run has rendered, and what the others may declare."""

import functools
import itertools
import posixpath
from collections.abc import Collection, Iterable, Iterator, Sequence

from salt_ext.core.errors import InputError
from salt_ext.core.leftovers import retire_option
from salt_ext.core.record import Record
from salt_ext.salt_io.compat import SaltEngine
from salt_ext.stack.owned import Owned
from salt_ext.stack.sls_text import SlsText

_ANY_SALTENV = "__env__"
"""The key of ``file_roots`` that serves every environment which has no key of its own."""


def sls_name(spelling: str) -> str:
    """Return one spelling for ``web/app``, ``web.app`` and ``web.app.init``."""
    return spelling.replace("/", ".").removesuffix(".init")


class SlsFiles:
    """The files as they are after the run has been rendered. No other file is ever rendered."""

    def __init__(self, salt: SaltEngine) -> None:
        self._salt = salt
        self.saltenv = salt.saltenv
        self.in_run = {sls_name(each) for each in salt.rendered}
        self._paths = functools.cache(self._list)
        self._text = functools.cache(self._read)

    def exists(self, name: str, saltenv: str | None = None) -> bool:
        """Return whether an environment has this SLS. The default is the run's environment."""
        return sls_name(name) in self._paths(saltenv or self.saltenv)

    def read_origin(self, owned: Owned, retired: "Retired") -> None:
        """Fill in the files and the environments that the marks of a resource name."""
        record = Record.of(owned.resource)
        owned.files = self._rejoined(record.files, {name for _, name in retired.given})
        owned.saltenvs = list(record.saltenvs)

    def other_files(self, owned: Owned, retired: "Retired") -> list[str]:
        """Return the files of a resource that are neither in the run nor retired."""
        names = (name for name in map(sls_name, owned.files) if name not in self.in_run)
        return [name for name in names if not retired.has_all(self.saltenv, [name])]

    def may_declare(self, name: str, owned: Owned) -> bool:
        """Return whether an SLS of this environment may declare a resource. A missing one may."""
        path = self._paths(self.saltenv).get(sls_name(name))
        texts = self._with_imports(path, self.saltenv) if path else None
        return texts is None or any(text.may_declare(owned) for text in texts)

    def _rejoined(self, words: Sequence[str], also_known: Collection[str]) -> list[str]:
        """
        Return the SLS names that a mark lists.

        Marks without a record hold a name with a space as it is, so that it reads as several. Words
        that together name a known file count as one name.
        """
        joined = [word for word in words if " " in word]
        for start, end in itertools.combinations(range(len(words) + 1), 2):
            name = " ".join(words[start:end])
            if end - start > 1 and (self.exists(name) or sls_name(name) in also_known):
                joined.append(name)
        taken = {word for name in joined for word in name.split()}
        return sorted({*joined, *(word for word in words if word not in taken)})

    def declaring(self, owned: Owned) -> str | None:
        """Return an SLS of this environment, outside the run, that may declare the resource."""
        return next((name for name, text in self._outside_run() if text.may_declare(owned)), None)

    def naming(self, owned: Owned) -> str | None:
        """Return an SLS of this environment, outside the run, whose text names the resource."""
        return next((name for name, text in self._outside_run() if text.names(owned)), None)

    def declaring_in_other_saltenv(self, owned: Owned) -> tuple[str, str] | None:
        """Return another environment, and an SLS of it that may declare the resource."""
        for saltenv in (each for each in self._salt.saltenvs() if each != self.saltenv):
            source = self.saltenv if saltenv == _ANY_SALTENV else saltenv
            for name, path in self._paths(source).items():
                texts = self._with_imports(path, source, is_any=saltenv == _ANY_SALTENV)
                if any(text.may_declare(owned) for text in texts):
                    return saltenv, name
        return None

    def _outside_run(self) -> Iterator[tuple[str, SlsText]]:
        for name, path in self._paths(self.saltenv).items():
            if name not in self.in_run:
                yield from ((name, text) for text in self._with_imports(path, self.saltenv))

    def _with_imports(self, path: str, saltenv: str, is_any: bool = False) -> Iterator[SlsText]:
        """Yield the text of a file, and of each template that it imports, directly or not."""
        paths = [path]
        for each in paths:
            if text := self._text(each, saltenv, is_any):
                yield text
                for spelling in text.imports():
                    # A path starts at the root, or at the folder of the file, as with `tpldir`.
                    relative = posixpath.join(posixpath.dirname(each), spelling.lstrip("/"))
                    found = map(posixpath.normpath, (spelling.lstrip("/"), relative))
                    paths += [it for it in dict.fromkeys(found) if it not in paths and it[0] != "."]

    def _list(self, saltenv: str) -> dict[str, str]:
        """Return the path of each SLS by its name. ``web.sls`` hides ``web/init.sls``."""
        paths = reversed(self._salt.sls_paths(saltenv))
        return dict(sorted({sls_name(path.removesuffix(".sls")): path for path in paths}.items()))

    def _read(self, path: str, saltenv: str, is_any: bool) -> SlsText | None:
        text = self._salt.file_text(path, saltenv)
        return SlsText(text, None if is_any else saltenv) if text else None


class Retired:
    """The files that ``retire`` names, as ``web`` or, in another environment, as ``base:web``."""

    def __init__(self, files: SlsFiles, given: Iterable[str]) -> None:
        self.given: dict[tuple[str, str], str] = {}
        """The user's spelling of each, by environment and SLS name."""
        for spelling in given:
            saltenv, _, name = spelling.rpartition(":")
            saltenv, name = saltenv or files.saltenv, sls_name(name)
            if files.exists(name, saltenv):
                raise InputError(
                    f"`retire` is for a file that is gone, and the saltenv {saltenv} has {name}. "
                    "Delete the file first, or take its states out and prune with it in the run."
                )
            self.given[saltenv, name] = spelling

    def has_all(self, saltenv: str, names: Iterable[str]) -> bool:
        return all((saltenv, sls_name(name)) in self.given for name in names)


def retire_argument(saltenvs: Iterable[str], names: Collection[str]) -> str:
    """Return the option that retires these files in other environments."""
    return retire_option(f"{saltenv}:{name}" for saltenv in saltenvs for name in names)
