"""The runner `infra`, without a salt-run."""

import contextlib
from unittest import mock

import salt.config
import salt.fileserver
import salt.loader
import salt.payload

from salt_ext.stack import commands
from tests.support.minion import Minion


class Infra(Minion):
    """The runner's commands in this process. States run one by one, since the clock is shared."""

    def __init__(self, root):
        super().__init__(root)
        self.opts = salt.config.master_config(str(self.etc / "master"))

    def __call__(self, command, *sls, **kwargs):
        if command in ("apply", "destroy"):
            kwargs.setdefault("parallel", False)
        names = [self.sls_name(each) for each in sls]
        # Finding the real grains takes longer than most tests.
        with mock.patch.object(
            salt.loader, "grains", lambda *_, **__: {"id": "test", "os": "Linux"}
        ):
            report = commands.answer(getattr(commands, command), self.opts, names, kwargs)
        return salt.payload.loads(salt.payload.dumps(report))

    @contextlib.contextmanager
    def with_roots(self, roots):
        """Serve other folders. Salt's file server keeps the roots that it was last loaded with."""
        try:
            with mock.patch.dict(self.opts, file_roots=roots):
                yield
        finally:
            salt.fileserver.Fileserver(self.opts).envs()

    def ok(self, command, *sls, **kwargs):
        report = self(command, *sls, **kwargs)
        failed = [
            each["comment"] for each in report.get("states", ()) if each["outcome"] == "failed"
        ]
        assert report["retcode"] == 0, failed or report
        return report

    def outcomes(self, command, *sls, **kwargs):
        report = self(command, *sls, **kwargs)
        assert "states" in report, report
        return {each["id"]: each["outcome"] for each in report["states"]}
