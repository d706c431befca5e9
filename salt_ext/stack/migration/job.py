"""
The job ``infra.migrate``: writes the native states that old ``boto_*`` states mean.

It takes two dry runs. The first runs the old states, to learn which native states they turn into.
The second runs those native states. An old state compares less than a native one, so whatever only
the second run would change is left out.
"""

import copy
import functools
import json
import operator
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from salt_ext.aws.profile import AwsProfile
from salt_ext.core import registry
from salt_ext.core.deferred import Reference, substituted
from salt_ext.core.errors import CloudError, InputError
from salt_ext.core.plan import plain
from salt_ext.core.resource import without_none
from salt_ext.core.values import UNKNOWN
from salt_ext.legacy import equivalents
from salt_ext.legacy.connection import option
from salt_ext.legacy.equivalents import Native
from salt_ext.salt_io.compat import Low, Result
from salt_ext.salt_io.profiles import profile_settings
from salt_ext.salt_io.runs import Scope, tag_of
from salt_ext.salt_io.states import run_state
from salt_ext.stack import files, loading, report
from salt_ext.stack.declared import arguments_of, is_native, refs_of
from salt_ext.stack.engine import Engine
from salt_ext.stack.export import document
from salt_ext.stack.graph import Node
from salt_ext.stack.migration import secrets
from salt_ext.stack.report import Report
from salt_ext.stack.request import Migrate
from salt_ext.stack.requisites import WAITING, Requisites

_CARRIED = ("onlyif", "unless", "creates", "retry", "failhard")
_PURGE_FLAGS = {"tags": "purge_tags"}
"""The flag to leave out with an argument, since alone it would strip the resource."""


@dataclass
class _State:
    native: Native
    node: Node
    id: str = ""
    lookups: dict[secrets.Path, str] = field(default_factory=dict)
    """The Jinja expressions that are printed in the place of its secrets."""

    @property
    def low(self) -> Low:
        native = self.native
        head = {"__id__": self.id, "state": native.kind, "fun": native.goal, "name": native.name}
        return {**without_none(native.arguments), **head, "__sls__": self.node.low.get("__sls__")}


def migrate(engine: Engine, request: Migrate) -> Report:
    nodes = [it for it in loading.for_apply(engine, request.files) if not it.first_pass_of]
    if all(is_native(node.low) or not node.declared for node in nodes):
        raise InputError("The files have no old `boto_*` state that salt-ext offers.")
    migration = _Migration(engine)
    text = migration.text(nodes, migration.checked(list(migration.translated(nodes))))
    found = {"notes": migration.notes}
    if request.path is None:
        return report.finished(0, **found, sls=text)
    path = files.write(request.path, text, request.overwrite)
    return report.finished(0, **found, path=path, summary=f"Wrote {path}.")


class _Migration:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._pillar = engine.scope["__opts__"]["pillar"]
        self._options: list[str] = []
        self.notes: list[str] = []

    def _note(self, node: Node, text: str) -> None:
        if (note := f"{node.low['__id__']}: {text}") not in self.notes:
            self.notes.append(note)

    def _scope(self, low: Low, chunks: list[Low], results: dict[str, Result]) -> Scope:
        """
        Return the globals for a dry run of one state, whose requisites and conditions are ignored.
        """
        own = {"__low__": low, "__lowstate__": chunks, "__running__": results}
        saltenv = low.get("__env__") or self._engine.salt.saltenv
        return {**self._engine.scope, **own, "__pillar__": self._pillar, "__env__": saltenv}

    def translated(self, nodes: list[Node]) -> Iterator[_State]:
        """Run the old states dry, and yield the native states that they have performed."""
        results: dict[str, Result] = {}
        for node in nodes:
            low = node.low
            if not node.declared:
                self._note(node, f"{low['state']}.{low['fun']} is left out. Copy it as it is.")
                continue
            scope, given = self._scope(low, self._engine.chunks, results), arguments_of(low)
            if is_native(low):
                name = given.pop("name")
                result = _rehearse(scope, name, given)
                natives = [Native(low["state"], low["fun"], name, plain(given), result)]
            else:
                result, job = equivalents.rehearse(scope, given)
                if result["result"] is False:
                    raise CloudError(f"Cannot tell what {low['__id__']} means: {result['comment']}")
                natives = equivalents.of(job) if job else []
                for warning in job.warnings if job else ["What it refers to is gone."]:
                    self._note(node, warning)
                if job:
                    self._options += [f"{job.old.service}.{key}" for key in ("key", "keyid")]
                    self._options += [it for it in [job.old.profile] if isinstance(it, str)]
            results[tag_of(low)] = result
            yield from (_State(each, node) for each in natives)

    def checked(self, states: list[_State]) -> list[_State]:
        """
        Give the states ids, take their secrets out, and return those that change nothing more.
        """
        scope, taken = self._scope({}, [], {}), {"include", "exclude", "extend"}
        sources = secrets.sources(scope, self._options)
        for each in states:
            # A requisite matches names as well as ids, even when it gives the state module.
            others = (it.native for it in states if it is not each)
            names = {it.name for it in others if it.kind == each.native.kind}
            each.id = next(it for it in _ids(each) if it not in taken and it not in names)
            taken.add(each.id)
            _restore_profile_name(scope, each)
            _shorten_profile(each.native.arguments, bool(option(scope, "aws")))
            self._replace_secrets(each, sources)
        chunks, results = [each.low for each in states], dict[str, Result]()
        pairs = zip(states, chunks, strict=True)
        return [
            each for each, low in pairs if self._trim_until_unchanged(each, low, chunks, results)
        ]

    def _replace_secrets(self, state: _State, sources: Mapping[str, str]) -> None:
        given = state.native.arguments
        for path, value in list(secrets.found_in(state.native)):
            if str(value) in sources:
                state.lookups[path] = sources[str(value)]
            elif path[0] == "profile":
                # Without its keys, the state could run in another account.
                state.lookups[path] = f"pillar['aws_{path[-1]}']"
                self._note(state.node, f"Put its credentials into the pillar key aws_{path[-1]}.")
            else:
                place = path[:2] if path[0] == "properties" else path[:1]
                _holder(given, place).pop(place[-1], None)
                self._note(state.node, f"`{'.'.join(place)}` may hold a secret. Copy it by hand.")
        for name in [name for name, value in given.items() if UNKNOWN in str(value)]:
            del given[name]
            self._note(state.node, f"`{name}` is left out, since its value is not known yet.")

    def _trim_until_unchanged(
        self, state: _State, low: Low, chunks: list[Low], results: dict[str, Result]
    ) -> bool:
        """
        Leave out arguments until the state does no more than the old one did.

        Return False if that cannot be reached.
        """
        native, dropped = state.native, list[str]()
        scope = self._scope(low, chunks, results)
        while True:
            given = without_none(native.arguments)
            result = _rehearse(scope, native.name, given)
            if not (excess := _arguments_at_fault(native, result)):
                break
            if native.result.get("action") == "create":
                # Nothing is there to be changed, and a dry run knows less than a real one.
                self._note(state.node, f"Check it, since its dry run fails: {result['comment']}")
                result = dict(native.result)
                break
            blamed = [
                it for it in excess if it in given and it not in ("profile", "region", "type")
            ]
            blamed = blamed or [it for it in excess if it in given.get("properties", ())]
            if blamed and native.goal != "absent":
                dropped.append(name := blamed[0])
                (native.arguments if name in given else given["properties"]).pop(name)
                native.arguments.pop(_PURGE_FLAGS.get(name, ""), None)
            elif (found := native.result.get("resource")) and native.name != found["id"]:
                native.name = found["id"]
            else:
                self._note(state.node, f"It is left out: {result['comment']}")
                return False
        for name in dropped:
            self._note(state.node, f"`{name}` is left out: the cloud differs, which was ignored.")
        results[tag_of(low)] = result
        return True

    def text(self, nodes: list[Node], states: list[_State]) -> str:
        requisites, expressions, parts = Requisites(nodes), list[str](), []

        def stand_in(expression: str) -> str:
            expressions.append(expression)
            return f"salt-ext-expression.{len(expressions) - 1}."

        by_node: dict[Node, list[_State]] = {}
        for each in states:
            by_node.setdefault(each.node, []).append(each)
        for each in states:
            native, low = each.native, each.node.low
            given = copy.deepcopy(without_none(native.arguments))
            for path, expression in each.lookups.items():
                if path[0] in given and (path[0] != "properties" or path[1] in given[path[0]]):
                    _holder(given, path)[path[-1]] = stand_in(f"{expression} | json")
            given = substituted(given, lambda it: stand_in(_call(it)))
            given |= plain({key: low[key] for key in _CARRIED if key in low})
            for word in (*WAITING, "prereq", "listen"):
                others = [it for it in requisites.targets(each.node, [word]) if it is not each.node]
                if any(other not in by_node for other in others):
                    self._note(each.node, f"Its `{word}` loses the states that are left out.")
                if kept := [it for other in dict.fromkeys(others) for it in by_node.get(other, ())]:
                    given[word] = [_requisite(it, states) for it in kept]
            function = f"{native.kind}.{native.goal}"
            parts.append(document.declaration(each.id, function, native.name, given))
        body = re.sub(
            r"salt-ext-expression\.(\d+)\.",
            lambda it: f"{{{{ {expressions[int(it[1])]} }}}}",
            "\n".join(parts),
        )
        return f"{document.comments(['Written by infra.migrate.', *self.notes])}\n{body}"


def _rehearse(scope: Scope, name: str, given: Mapping[str, Any]) -> Result:
    kind, goal = registry.kind(scope["__low__"]["state"]), scope["__low__"]["fun"]
    return run_state(scope, kind, goal, name, given)


def _arguments_at_fault(native: Native, result: Result) -> list[str]:
    """Return the arguments to blame, if a native state fails or does more than the old one."""
    if result["result"] is False:
        return [*(name.partition(".")[0] for name in result.get("at_fault", ())), "the state"]
    before = native.result.get("changes") or {}
    if before and (native.goal == "absent" or native.result.get("action") == "create"):
        return []
    # A group that a later state declares is made first, under its own name.
    own = (name.partition(".") for name in result["changes"] if name not in before)
    peers = any(ref.late and ref.kind == native.kind for ref in refs_of(native.kind))
    return [first for first, dot, _ in own if not (dot and peers)]


def _ids(state: _State) -> Iterator[str]:
    native, given = state.native, str(state.node.low["__id__"])
    if native.kind == state.node.declaration.kind:
        yield given
    yield native.name
    yield (longer := f"{native.name} {native.kind.partition('_')[2].replace('_', ' ')}")
    yield from (f"{longer} {number}" for number in range(2, 10_000))


def _requisite(target: _State, states: list[_State]) -> str | dict[str, str]:
    """Return how to require a state. Its bare id would also match any state of that name."""
    is_shared = any(it.native.name == target.id for it in states if it is not target)
    return {target.native.kind: target.id} if is_shared else target.id


def _restore_profile_name(scope: Scope, state: _State) -> None:
    """Name the profile as the old state did, if a native state then connects in the same way."""
    name, given = state.node.low.get("profile"), state.native.arguments
    if not isinstance(name, str) or not name or not isinstance(given.get("profile"), Mapping):
        return
    meant = AwsProfile.check(given["profile"])
    try:
        named = AwsProfile.check(profile_settings(scope, name, "aws"))
    except InputError:
        # The old states ignore the keys that they do not know.
        return
    if dict(named) | {"region": meant.region} == dict(meant):
        given["profile"] = name
        if named.region != meant.region:
            given.setdefault("region", meant.region)


def _shorten_profile(given: dict[str, Any], has_default: bool) -> None:
    """
    Replace a profile that holds only a region by ``region``, if there is no default profile.

    The old states never read the default profile, and a native state without ``profile`` does.
    """
    profile = given.get("profile")
    if isinstance(profile, Mapping):
        given["profile"] = dict(profile)
        if profile.keys() == {"region"} and not has_default:
            given.setdefault("region", given.pop("profile")["region"])


def _holder(given: Any, path: secrets.Path) -> Any:
    return functools.reduce(operator.getitem, path[:-1], given)


def _call(reference: Reference) -> str:
    arguments = [*map(json.dumps, (reference.name, reference.attribute))]
    arguments += [f"{key}={json.dumps(value)}" for key, value in reference.scope.items()]
    return f"salt['{reference.kind}.ref']({', '.join(arguments)})"
