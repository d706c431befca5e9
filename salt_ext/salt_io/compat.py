"""The one file that relies on Salt's internals. If one is gone, it says which."""

import contextlib
import copy
import logging
import os
import shutil
import socket
import traceback
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from types import FunctionType
from typing import Any, cast

from salt_ext.core.errors import CloudError, InputError

Low = dict[str, Any]
"""One compiled state."""
Result = dict[str, Any]

_FIRST_AUTOMATIC_ORDER = 10000
_OF_HIGHSTATE = ("client", "push_active", "pop_active", "render_highstate", "render_state")
_OF_STATE = (
    *("opts", "functions", "states", "state_con"),
    *("reconcile_extend", "verify_high", "requisite_in", "apply_exclude", "compile_high_data"),
    *("call_chunk", "call_listen", "reconcile_procs", "check_failhard"),
)
_KEY_FOLDERS = {
    "accepted": "minions",
    "pending": "minions_pre",
    "denied": "minions_denied",
    "rejected": "minions_rejected",
}


class Unsupported(CloudError):
    """This release of Salt lacks something that we rely on."""


def internal(holder: Any, name: str) -> Any:
    """Return an attribute that Salt does not document, or say that this Salt lacks it."""
    try:
        return getattr(holder, name)
    except AttributeError:
        from salt.version import __version__ as version

        raise Unsupported(
            f"salt-ext relies on {getattr(holder, '__name__', type(holder).__name__)}.{name}, "
            f"which Salt {version} does not have. Use Salt 3006, 3007 or 3008, or a newer salt-ext."
        ) from None


def with_globals(function: Callable[..., Any], scope: Mapping[str, Any]) -> Callable[..., Any]:
    """
    Return a copy of a closure, as if it were written in the module of ``scope``.

    Salt tells a state of its run (``__low__``, ``__running__``) through the function's own globals.
    """
    namespace = cast(dict[str, Any], scope)
    return FunctionType(function.__code__, namespace, closure=function.__closure__)


def unfrozen(view: Any) -> Any:
    """Return the data behind one of Salt's read-only views, which would copy it on each access."""
    if isinstance(view, dict | list | tuple):
        return view
    wrapper = "ImmutableDict" if isinstance(view, Mapping) else "ImmutableList"
    assert isinstance(view, Mapping | Sequence)
    return internal(view, f"_{wrapper}__obj")


def parse_slot(text: str) -> tuple[str, list[Any], dict[str, Any], str, str] | None:
    """Return a slot's function, its arguments, the path into its result and the text after ~."""
    import salt.utils.args

    call = text.removeprefix("__slot__:salt:")
    if call == text:
        return None
    function, args, kwargs = internal(salt.utils.args, "parse_function")(call)
    head, _, suffix = (part.strip() for part in call.partition("~"))
    if len(suffix) > 1 and suffix[0] == suffix[-1] and suffix[0] in "\"'":
        suffix = suffix[1:-1]
    path = head.rpartition(")")[2].partition(".")[2].strip()
    return (function, args, kwargs, path, suffix) if function else None


def is_rendering() -> bool:
    """Return whether a Jinja template has called the running function."""
    return any("__jinja_template__" in frame.f_globals for frame, _ in traceback.walk_stack(None))


class SaltEngine:
    """Salt's own renderer and state engine, set up on a master or on a minion."""

    def __init__(self, highstate: Any, saltenv: str) -> None:
        self._highstate, self._state = highstate, internal(highstate, "state")
        for holder, names in ((highstate, _OF_HIGHSTATE), (self._state, _OF_STATE)):
            for name in names:
                internal(holder, name)
        _check(self._state.opts["pillar"].get("_errors"), "The pillar did not render: ")
        self.saltenv = saltenv
        self.rendered: set[str] = set()
        """The SLS files that were rendered, and of which ``exclude`` has taken nothing."""
        self.ordered: dict[tuple[str, str], Any] = {}
        """The ``order`` that the author gave, by id and state module."""

    @property
    def scope(self) -> Mapping[str, Any]:
        """The globals that a module would have if Salt had loaded it."""
        state = self._state
        return {"__salt__": state.functions, "__opts__": state.opts, "__context__": state.state_con}

    def has_sls(self, name: str) -> bool:
        """Return whether any saltenv has this SLS. Salt's cached list may lack a new file."""
        client = self._highstate.client
        get_state, environments = internal(client, "get_state"), internal(client, "envs")()
        return any(get_state(name, env).get("dest") for env in {self.saltenv, *environments})

    def saltenvs(self) -> list[str]:
        """Return the environments of the file server. ``__env__`` stands for any name."""
        return list(internal(self._highstate.client, "envs")())

    def sls_paths(self, saltenv: str) -> list[str]:
        """Return the path of each SLS file of an environment, such as ``web/init.sls``."""
        paths = internal(self._highstate.client, "file_list")(saltenv)
        return sorted(path for path in paths if path.endswith(".sls"))

    def file_text(self, path: str, saltenv: str) -> str | None:
        """Return the text of a file of the file server, unrendered, or None if there is none."""
        import salt.utils.url

        url = internal(salt.utils.url, "create")(path)
        cached = internal(self._highstate.client, "cache_file")(url, saltenv)
        return Path(cached).read_text("utf-8-sig", "replace") if cached else None

    def render(self, names: Sequence[str]) -> dict[str, Any]:
        highstate, render_state = self._highstate, self._highstate.render_state

        # A file that renders to nothing leaves no other trace.
        def noting(sls: str, *args: Any, **kwargs: Any) -> Any:
            self.rendered.add(sls)
            return render_state(sls, *args, **kwargs)

        highstate.render_state = noting
        highstate.push_active()
        try:
            high, errors = highstate.render_highstate({self.saltenv: list(names)})
        finally:
            highstate.pop_active()
            del highstate.render_state
        _check(errors)
        return cast(dict[str, Any], high)

    def compile(self, high: dict[str, Any]) -> list[Low]:
        state = self._state
        high, errors = state.reconcile_extend(high)
        _check([*errors, *state.verify_high(high)])
        high, errors = state.requisite_in(high)
        _check(errors)
        files = {key: body.get("__sls__") for key, body in high.items() if isinstance(body, dict)}
        high = state.apply_exclude(high)
        self.rendered -= {sls for key, sls in files.items() if key not in high}
        self.ordered = dict(_given_orders(high))
        compiled = state.compile_high_data(high)
        # Salt 3008 returns errors too.
        chunks, errors = compiled if isinstance(compiled, tuple) else (compiled, [])
        _check(errors)
        return cast(list[Low], chunks)

    def call(self, low: Low, tag: str, results: dict[str, Result], chunks: list[Low]) -> Result:
        """Run a state here and now, if its requisites and conditions allow."""
        from salt.exceptions import SaltException

        # Salt takes a condition apart as it checks it, and would then find that it does not hold.
        conditions: Low = {key: low[key] for key in ("unless", "onlyif") if key in low}
        low.update(copy.deepcopy(conditions))
        try:
            self._state.call_chunk(low, results, chunks)
            if tag not in results:
                # That was the preview for a `prereq` whose own state never came to ask for it.
                low["__prereq__"] = False
                self._state.call_chunk(low, results, chunks)
        except SaltException as error:
            # An unknown argument, for which Salt would drop the results of the whole run.
            return {"result": False, "changes": {}, "comment": str(error)}
        finally:
            low.update(conditions)
        return results.pop(tag)

    def is_done(self, tag: str, result: Result) -> bool:
        """Return whether a parallel state has ended. Once it has, ``result`` is filled in."""
        return bool(self._state.reconcile_procs({tag: result}))

    def fails_hard(self, low: Low, tag: str, result: Result) -> bool:
        return bool(self._state.check_failhard(low, {tag: result}))

    def has_state(self, function: str) -> bool:
        return function in self._state.states

    def preload(self, state: str, function: str) -> None:
        _ = state in self._state.states, function in self._state.functions

    def listen(self, results: dict[str, Result], chunks: list[Low]) -> dict[str, Result]:
        return cast(dict[str, Result], self._state.call_listen(chunks, results))


@contextlib.contextmanager
def salt_engine(
    config: Mapping[str, Any],
    test: bool,
    pillar: Mapping[str, Any] | None,
    saltenv: str | None,
    pillarenv: str | None,
) -> Iterator[SaltEngine]:
    """Set up a state engine. ``config`` holds the options of a master or of a minion."""
    import salt.config
    import salt.state
    import salt.utils.jid

    if config.get("__role") == "minion":
        opts: Any = copy.deepcopy(config)
    else:
        opts = internal(salt.config, "mminion_config")(config["conf_file"], dict(config))
        opts["file_client"] = "local"
    if saltenv is not None and opts.get("lock_saltenv") and saltenv != opts["saltenv"]:
        raise InputError("`lock_saltenv` is set, so `saltenv` cannot be changed.")
    if pillarenv is None and opts.get("pillarenv_from_saltenv"):
        pillarenv = saltenv
    if pillarenv is not None:
        opts["pillarenv"] = pillarenv
    saltenv = str(saltenv or opts.get("saltenv") or "base")
    # A prune must see a file that was written a moment ago, which a cached list would lack.
    opts.update(saltenv=saltenv, test=test, fileserver_list_cache_time=0)
    jid = internal(salt.utils.jid, "gen_jid")({"unique_jid": True})
    logger, demotion = logging.getLogger("salt.state"), _Demotion()
    logger.addFilter(demotion)
    try:
        with internal(salt.state, "HighState")(opts, pillar and dict(pillar), jid) as highstate:
            yield SaltEngine(highstate, saltenv)
    finally:
        logger.removeFilter(demotion)
        # Parallel states leave their returns there.
        shutil.rmtree(Path(opts["cachedir"], jid), ignore_errors=True)


class MasterKeys:
    """Reads and changes the minions' keys. Salt's wheel would note each call in the job cache."""

    def __init__(self, opts: Mapping[str, Any]) -> None:
        self.opts = opts

    def keys(self, ids: Sequence[str]) -> dict[str, dict[str, list[str]]]:
        """Return the keys by minion id, and then by status, such as ``accepted``."""
        found: dict[str, dict[str, list[str]]] = {}
        if not ids:
            return found
        wanted = set(ids)
        with self._store() as store:
            # It takes a glob.
            held = internal(store, "key_str")(f"{os.path.commonprefix(ids)}*")  # noqa: RUF071
        for status, folder in _KEY_FOLDERS.items():
            for each in wanted & held.get(folder, {}).keys():
                texts = held[folder][each] or ""
                found.setdefault(each, {})[status] = [texts] if isinstance(texts, str) else texts
        return found

    def make_pending(self, minion_id: str, key: str) -> None:
        """Overwrite the pending key. After a delete, an impostor could be the first to ask."""
        with self._store() as store:
            # Salt 3008 keeps keys in a cache.
            if hasattr(store, "cache"):
                store.cache.store("keys", minion_id, {"state": "pending", "pub": key.strip()})
            else:
                Path(self.opts["pki_dir"], _KEY_FOLDERS["pending"], minion_id).write_text(key)

    def accept(self, minion_id: str) -> None:
        with self._store() as store:
            internal(store, "accept")(match_dict={_KEY_FOLDERS["pending"]: [minion_id]})

    def delete(self, status: str, ids: Sequence[str]) -> None:
        # Only an accepted key has been given the session key.
        rotate = status == "accepted" and self.opts.get("rotate_aes_key")
        if ids:
            with self._store(rotate_aes_key=rotate) as store:
                internal(store, "delete_key")(match_dict={_KEY_FOLDERS[status]: list(ids)})

    @contextlib.contextmanager
    def _store(self, **opts: Any) -> Iterator[Any]:
        import salt.key
        from salt.exceptions import SaltException

        try:
            with internal(salt.key, "get_key")({**self.opts, "key_cache": "", **opts}) as store:
                yield store
        except (OSError, SaltException) as error:
            raise CloudError(f"Cannot use the master's keys: {error}") from None


def master_listens(opts: Mapping[str, Any]) -> bool:
    """Return whether a master is listening. Salt's own client would try for a minute."""
    if opts.get("ipc_mode") == "tcp":
        return True
    with socket.socket(socket.AF_UNIX) as probe:
        return probe.connect_ex(os.path.join(opts["sock_dir"], "master_event_pull.ipc")) == 0


def cached_returns(client: Any, jid: str) -> dict[str, Any]:
    """Return what each minion has answered to a job so far."""
    return {key: it["ret"] for key, it in internal(client, "get_cache_returns")(jid).items()}


class _Demotion(logging.Filter):
    """Salt logs a failed state's comment as an error, which would put it on the terminal twice."""

    def filter(self, record: logging.LogRecord) -> bool:
        if record.funcName == "format_log":
            record.levelno, record.levelname = logging.INFO, "INFO"
        return True


def _check(errors: Sequence[Any] | None, preface: str = "") -> None:
    if errors:
        raise InputError(preface + "\n".join(map(str, errors)))


def _given_orders(high: Mapping[str, Any]) -> Iterator[tuple[tuple[str, str], Any]]:
    for state_id, body in high.items():
        for module, arguments in body.items() if isinstance(body, Mapping) else ():
            for argument in arguments if isinstance(arguments, list) else ():
                order = argument.get("order") if isinstance(argument, Mapping) else None
                automatic = isinstance(order, int) and order >= _FIRST_AUTOMATIC_ORDER
                if order is not None and not automatic:
                    yield (state_id, module), order
