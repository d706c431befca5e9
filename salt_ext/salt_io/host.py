"""Salt as the kinds see it: its files, its templates, its profiles and the run's connections."""

import re
from collections.abc import Mapping
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any

from salt.exceptions import SaltException
from salt.utils.data import traverse_dict_and_list

from salt_ext.core import lease, registry
from salt_ext.core.connection import Connection
from salt_ext.core.deferred import references_in
from salt_ext.core.errors import InputError
from salt_ext.core.resource import without_none
from salt_ext.core.sources import Source, on_disk
from salt_ext.core.values import file_text
from salt_ext.salt_io.profiles import profile_settings
from salt_ext.salt_io.runs import Scope, memory_of
from salt_ext.salt_io.sources import from_file_server


class SaltHost:
    """Implements the engine's ``Host``, whose methods say what each of these does."""

    def __init__(self, scope: Scope) -> None:
        self._scope = scope

    @property
    def _saltenv(self) -> str:
        return self._scope.get("__env__") or "base"

    def read_bytes(self, source: str, argument: str) -> bytes:
        path = source
        if source.startswith("salt://"):
            path = self._scope["__salt__"]["cp.cache_file"](source, self._saltenv)
            if not path:
                raise InputError(f"`{argument}`: {source} was not found. Check it and the saltenv.")
        try:
            return Path(path).expanduser().read_bytes()
        except (OSError, RuntimeError, ValueError) as error:
            reason = getattr(error, "strerror", None) or error
            raise InputError(
                f"`{argument}`: cannot read the file {source:.200}: {reason}."
            ) from None

    def source(self, source: str, argument: str) -> Source:
        if source.startswith("salt://"):
            return from_file_server(self._scope["__salt__"], source, self._saltenv, argument)
        return on_disk(source, argument)

    def render(self, text: str, engine: str, context: Mapping[str, Any], argument: str) -> str:
        apply = self._scope["__salt__"]["file.apply_template_on_contents"]
        try:
            rendered = apply(text, engine, dict(context), None, self._saltenv)
        except SaltException as error:
            rendered = {"comment": str(error)}
        if isinstance(rendered, Mapping):
            # Salt's further lines quote the template, which may hold a secret.
            reason = str(rendered.get("comment")).partition("\n")[0]
            raise InputError(f"`{argument}` did not render: {reason}")
        text = rendered.decode() if isinstance(rendered, bytes) else str(rendered)
        if any(references_in(text)):
            raise InputError(
                f"`{argument}`: a `ref` inside the template comes too late to order the states. "
                "Call it in the SLS, and pass it in through `context`."
            )
        return text

    def has_sls(self, name: str) -> bool:
        return name in self._scope["__salt__"]["cp.list_states"](self._saltenv)

    def pillar(self, key: str) -> Any:
        """Read the pillar directly, since ``pillar.get`` masks values on Salt 3008."""
        return traverse_dict_and_list(self._scope["__pillar__"], key)

    def salt_version(self) -> str:
        return ".".join(re.findall(r"\d+", self._scope["__salt__"]["test.version"]())[:2])

    def runs_on_master(self) -> bool:
        return bool(self._scope["__opts__"].get("__role") == "master")

    def master_key(self) -> str | None:
        opts = self._scope["__opts__"]
        if not self.runs_on_master():
            path = Path(opts["pki_dir"], "minion_master.pub")
        elif opts.get("cluster_id"):
            path = Path(opts["cluster_pki_dir"], "cluster.pub")
        else:
            path = Path(opts["pki_dir"], "master.pub")
        return file_text(self.read_bytes(str(path), "master_key")) if path.exists() else None

    def master(self, user: str) -> Any:
        from salt_ext.salt_io.master import Master

        return Master(self._scope["__opts__"], user)

    def leased(self, cloud: Connection, url: str | None) -> AbstractContextManager[None]:
        """Hold the lease. It is in S3, so another provider uses the default AWS profile for it."""
        if not url:
            return nullcontext()
        from salt_ext.aws.client import Account
        from salt_ext.aws.lease_store import S3Store

        store = S3Store(cloud if isinstance(cloud, Account) else self.connect("aws"), url)
        return lease.hold(store, cloud.cache, cloud.profile.lock_term, cloud.profile.lock_wait)

    def connect(self, provider: str, profile: Any = None, **overrides: Any) -> Any:
        """Return the run's one connection with these settings. ``provider`` may name a kind."""
        scope, chosen = self._scope, registry.provider(provider)
        timeout = overrides.pop("timeout", None)
        given = without_none(dict(sorted(overrides.items())))
        settings = chosen.merge(profile_settings(scope, profile, chosen.name), given)
        connections = memory_of(scope).connections
        key = repr((chosen.name, settings))
        if key not in connections:
            cache = Path(scope["__opts__"]["cachedir"]).absolute() / "salt_ext"
            connections[key] = chosen.open(settings, cache, self)
        cloud = connections[key].with_timeout(timeout)
        cloud.host = self
        if provider in registry.names():
            cloud.kind_timeout = registry.kind(provider).timeout
        return cloud
