"""Removes what salt-ext made or adopted for the states of some files, and counts what it leaves."""

from collections.abc import Collection, Mapping, Sequence

from salt_ext.core.errors import InputError
from salt_ext.core.leftovers import retire_option
from salt_ext.core.resource import Resource, is_ours, label, mark_of
from salt_ext.core.values import yes_or_no
from salt_ext.salt_io.compat import Result
from salt_ext.stack import declarers, loading, prune, report, running, staying, teardown
from salt_ext.stack.engine import Engine
from salt_ext.stack.graph import Node
from salt_ext.stack.orphans import Census
from salt_ext.stack.owned import Owned
from salt_ext.stack.places import Places
from salt_ext.stack.report import Report
from salt_ext.stack.request import Change, Destroy
from salt_ext.stack.running import Config
from salt_ext.stack.sls_files import Retired, SlsFiles, retire_argument

_BY_CONDITION = "a condition of its state holds it back. To delete it, drop the condition."
_WITHOUT_STATE = "no state declares it any more. To delete it, add prune=True."


def destroy(config: Config, request: Destroy) -> Report:
    test = request.test or not request.confirm or bool(config.get("test"))
    with request.engine(config, test) as engine:
        going, others = loading.for_destroy(engine, request.files, request.target)
        with running.turn(engine, going, request):
            census = _census(config, request, Places(engine, going), going)
            pruned = census.prunable if request.prune else []
            nodes = teardown.removals(engine, going, pruned, census.owned)
            states = remove(config, engine, request, nodes, census.shared if request.prune else [])
    orphans = [] if request.prune else census.prunable
    found = summarize(
        states, [left_entry(it.kind, it.resource, _WITHOUT_STATE) for it in orphans], test
    )
    found["left_alone"][:0] = [node.label for node in others]
    if census.stacks and not census.owned and not census.failures:
        found["summary"] += (
            f" The stack {', '.join(census.stacks)} owns nothing here. If that is a surprise, "
            "check its name with `infra.stacks`."
        )
    return prune.with_census(found, census)


def remove(
    config: Config, engine: Engine, request: Change, nodes: Sequence[Node], shared: Sequence[Owned]
) -> list[Report]:
    """Run the removals, unless one of them is protected, and let go of what is ``shared``."""
    survey = _Survey(engine, nodes, request.retire or ())
    results = staying.rehearse(engine, nodes, survey.declared_elsewhere)
    survey.refuse_protected(results)
    survey.note_held_by_conditions(results)
    if not engine.test:
        declarers.let_go(engine, [*shared, *survey.shared])
        settled, pending = staying.settled(results), staying.pending(results)
        results = running.run(config, engine, nodes, request, settled, pending)
    return report.entries(nodes, results)


def summarize(states: list[Report], orphans_left: Sequence[Report], test: bool) -> Report:
    """Return the report of a destroy, which fails if anything of salt-ext's is left."""
    # One state may leave a namesake that another state of the run removes.
    gone = {(it["kind"], it["id"]) for each in states for it in each.get("removed", ())}
    left = {(each["kind"], each["id"]): each for each in orphans_left}
    for state in states:
        ours = {(it["kind"], it["id"]): it for it in state.get("left", ()) if it["ours"]}
        left |= (missed := {key: each for key, each in ours.items() if key not in gone})
        if missed and state["outcome"] == "unchanged":
            state["outcome"] = "left"
    found = report.of_states(states, test, left=len(left))
    if test and found["totals"]["delete"]:
        found["summary"] += " Nothing was removed: add confirm=True."
    held_back = [
        f"{it['kind']} {it['name']} ({it['comment']})" for it in states if "held_back" in it
    ]
    return found | {"left": list(left.values()), "left_alone": held_back}


def _census(config: Config, request: Change, places: Places, going: Sequence[Node]) -> Census:
    """Return what the stack owns beside the states. Only a prune cannot do without that."""
    if not request.prune and (request.target or not any(map(places.stack_of, going))):
        return Census()
    try:
        with request.engine(config, test=True) as engine:
            nodes = loading.for_apply(engine, request.files)
            return running.dry_run(engine, nodes, request, destroying=True).census
    except InputError as error:
        if request.prune:
            raise
        return Census(notes=[f"Could not look for orphans: {error}"])


def left_entry(kind: str, resource: Resource, reason: str) -> Report:
    """Return the entry of a report for a resource of salt-ext's that a destroy leaves."""
    shown = {"kind": kind, "id": resource["id"], "name": resource.get("name")}
    return shown | {"reason": reason, "ours": True}


class _Survey:
    """Looks at the resources of the removals, after their dry run and before any write."""

    def __init__(self, engine: Engine, nodes: Sequence[Node], retire: Sequence[str]) -> None:
        self._engine, self._places = engine, Places(engine, nodes)
        self._files = SlsFiles(engine.salt)
        self._retired = Retired(self._files, retire)
        self.shared: list[Owned] = []
        """What this run declares, and another environment or a file outside the run does too."""

    def declared_elsewhere(self, results: Mapping[Node, Result]) -> dict[Node, Result]:
        """Return a result for each removal whose resource another file or environment declares."""
        spared = {}
        for node, result in results.items():
            stack = self._places.stack_of(node)
            if node.orphan or not stack or result["result"] is True:
                continue
            left = []
            for each in self._resources(node, result):
                owned = Owned(node.declaration.kind, each, stack, self._places.of[node])
                self._files.read_origin(owned, self._retired)
                if reason := self._other_declarer(owned):
                    left.append(left_entry(owned.kind, each, reason))
                    self.shared.append(owned)
            if left:
                comment = "Another file or saltenv declares it too."
                spared[node] = {"result": True, "changes": {}, "comment": comment, "left": left}
        return spared

    def _other_declarer(self, owned: Owned) -> str | None:
        """Return who else declares a resource, and the way on."""
        files, retired = self._files, self._retired
        saltenvs = [it for it in owned.saltenvs if it != files.saltenv]
        if saltenvs := [it for it in saltenvs if not retired.has_all(it, owned.files)]:
            gone = retire_argument(saltenvs, owned.files)
            return (
                f"the saltenv {', '.join(saltenvs)} declares it. To delete it, destroy it there "
                f"too or, if its files are gone, add {gone}."
            )
        others = [it for it in files.other_files(owned, retired) if files.may_declare(it, owned)]
        if present := [name for name in others if files.exists(name)]:
            return f"the SLS {', '.join(present)} declares it too. To delete it, destroy that too."
        if others:
            return (
                f"the SLS {', '.join(others)} has declared it, and is not here. If that is no "
                f"other repository's file, add {retire_option(others)}."
            )
        return None

    def refuse_protected(self, results: Mapping[Node, Result]) -> None:
        """Refuse the whole destroy if it names a protected resource."""
        protected: dict[str, None] = {}
        for node, result in results.items():
            found = [(each["kind"], each) for each in result.get("protected", ())]
            if not found and result["result"] is False:
                # A removal that is blocked or skipped has not come as far as that check.
                found = [(node.declaration.kind, each) for each in self._protected(node, result)]
            protected |= {f"{kind} {label(each)}": None for kind, each in found}
        if protected:
            raise InputError(
                f"Nothing was removed, since {_is_or_are(protected)} protected. To remove a part "
                "of the stack, name its states with `target`. To remove all of it, declare "
                "`protect: False` there first."
            )

    def note_held_by_conditions(self, results: Mapping[Node, Result]) -> None:
        """Add ``left`` to the result of each removal that a condition has held back."""
        for node, result in results.items():
            if result.get("skip_watch"):
                found = self._resources(node, result)
                result["left"] = [
                    left_entry(node.declaration.kind, each, _BY_CONDITION) for each in found
                ]

    def _protected(self, node: Node, result: Result) -> list[Resource]:
        declared = yes_or_no(node.low.get("protect"))
        return [
            each
            for each in self._resources(node, result)
            if declared is True or (declared is not False and mark_of(each, "protect"))
        ]

    def _resources(self, node: Node, result: Result) -> list[Resource]:
        """Return what a removal is about, as far as salt-ext made it for the same stack."""
        kind, place = node.declaration.kind, self._places.of.get(node)
        found = [each for each in report.resources_in(result) if "marks" in each]
        ids = {each["id"] for each in result.get("removed", ()) if each["kind"] == kind}
        if unread := sorted(ids - {each["id"] for each in found}):
            found += staying.read(self._engine, place, kind, unread)
        found = found or staying.read(self._engine, place, kind, [str(node.low["name"])])
        stack = self._places.stack_of(node)
        return [each for each in found if is_ours(each) and mark_of(each, "stack") == stack]


def _is_or_are(labels: Collection[str]) -> str:
    return f"{', '.join(labels)} {'is' if len(labels) == 1 else 'are'}"
