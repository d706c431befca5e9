"""Runs single states through Salt, and keeps the results that later states may read."""

import contextlib
from collections.abc import Iterator, Sequence
from typing import Any

from salt.exceptions import CommandExecutionError

from salt_ext.core.errors import CloudError
from salt_ext.core.run import History, NeedsWork, RunOptions
from salt_ext.salt_io.compat import Low, Result, SaltEngine
from salt_ext.salt_io.runs import memory_of, tag_of


class Engine:
    def __init__(self, salt: SaltEngine, test: bool, options: RunOptions) -> None:
        self.salt, self.scope, self.test = salt, salt.scope, test
        self.local = memory_of(self.scope)
        self.local.options = options
        self.chunks: list[Low] = []
        self.results: dict[str, Result] = {}
        """The results of finished states only. States read it as ``__running__``."""

    @property
    def options(self) -> RunOptions:
        """What holds for every state that starts from now on."""
        return self.local.options

    @options.setter
    def options(self, options: RunOptions) -> None:
        self.local.options = options

    def load(self, names: Sequence[str]) -> list[Low]:
        """Render and compile the SLS files, and return their states."""
        return self.compile(self.salt.render(names))

    def compile(self, high: dict[str, Any]) -> list[Low]:
        self.chunks = self.salt.compile(high)
        # Salt lists the target of a `prereq` a second time, for the preview.
        return list({tag_of(low): low for low in self.chunks}.values())

    def execute(self, function: str, /, **arguments: Any) -> Any:
        """Call an execution function, and raise our own error in place of Salt's wrapper."""
        try:
            return self.scope["__salt__"][function](**arguments)
        except CommandExecutionError as error:
            if isinstance(error.__cause__, CloudError):
                raise error.__cause__ from None
            raise

    @property
    def history(self) -> History:
        """The run's history, as the next state would see it."""
        return self.local.history(self.chunks, self.results, self.test)

    @contextlib.contextmanager
    def rehearsal(self) -> Iterator[None]:
        """Make cloud states only plan while this is open, and forget their results afterwards."""
        test, results = self.test, self.results
        self.test, self.results, self.local.rehearsing = True, dict(results), True
        self.local.forget_history()
        try:
            yield
        finally:
            self.test, self.results, self.local.rehearsing = test, results, False
            self.local.forget_history()

    def call(self, low: Low) -> Result:
        return self.salt.call(low, tag_of(low), self.results, self.chunks)

    def precheck(self, low: Low) -> Result | None:
        """
        Return a cloud state's result if a batched read shows it has nothing to do, or else None.
        """
        self.local.prechecking = True
        try:
            return self.call(low)
        except NeedsWork:
            return None
        finally:
            self.local.prechecking = False

    def fork(self, low: Low) -> Result:
        """Start a parallel state. :meth:`is_done` fills in the result."""
        return self.call({**low, "parallel": True})

    def is_done(self, low: Low, result: Result) -> bool:
        return self.salt.is_done(tag_of(low), result)

    def fails_hard(self, low: Low, result: Result) -> bool:
        return not self.test and self.salt.fails_hard(low, tag_of(low), result)

    def preload(self, low: Low, kind: str) -> None:
        """Import what a state will need, so that its fork does not have to."""
        self.salt.preload(f"{low['state']}.{low['fun']}", f"{kind}.list")

    def listeners(self) -> dict[str, Result]:
        """Run what ``listen`` has put off until the end, and return those results."""
        known = set(self.results)
        after = self.salt.listen(self.results, self.chunks)
        return {tag: result for tag, result in after.items() if tag not in known}
