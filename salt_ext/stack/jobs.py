"""Plan, apply, drift and destroy."""

import contextlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from salt_ext.core import interrupt, registry
from salt_ext.core.errors import CloudError, InputError
from salt_ext.core.run import Reviewed
from salt_ext.salt_io.compat import Result
from salt_ext.stack import loading, orphans, report, saved, staying, teardown
from salt_ext.stack.engine import Engine
from salt_ext.stack.graph import Node
from salt_ext.stack.orphans import Census, Owned
from salt_ext.stack.places import Places
from salt_ext.stack.progress import Progress
from salt_ext.stack.report import Report
from salt_ext.stack.request import Apply, Change, Job, Plan
from salt_ext.stack.schedule import Schedule

Values = Mapping[str, Any]

_NOT_PRUNED = "Nothing is pruned while a state fails: an orphan may be what it is to succeed."


@dataclass
class _DryRun:
    nodes: list[Node]
    results: dict[Node, Result]
    census: Census | None
    """What the stacks own. None with ``target``, where most states have read nothing."""


def plan(master: Values, request: Job) -> Report:
    with request.engine(master, test=True) as engine:
        nodes = loading.for_apply(engine, request.files, request.target)
        path = request.save if isinstance(request, Plan) else None
        rendered = saved.inputs(engine, nodes) if path else ""
        with _turn(engine, nodes, request):
            found = _planned(engine, request, _dry_run(engine, nodes, request))
            if path and found["retcode"]:
                found["notes"].append("A plan that fails is not saved.")
            elif path:
                snapshot = saved.snapshot(engine, nodes, rendered, found, saved.new_salt())
                options = request.given(*saved.OPTIONS)
                found["saved"] = saved.write(path, options, snapshot)
                found["summary"] += f" Saved to {found['saved']}."
        return found


def drift(master: Values, request: Job) -> Report:
    """States that are not ours do not count: a ``cmd.run`` always has something to do."""
    with request.engine(master, test=True) as engine:
        nodes = loading.for_apply(engine, request.files, request.target)
        with _turn(engine, nodes, request):
            dry = _dry_run(engine, nodes, request)
            states = [each for each in report.entries(nodes, dry.results) if each["kind"]]
            found = _with_census(report.of_states(states, test=True), dry.census)
    drifted = [each["id"] for each in states if each["outcome"] in report.ACTIONS]
    differs = bool(drifted or found["orphans"])
    unsure = found["retcode"] or (dry.census and dry.census.failures)
    code = report.FAILED if unsure else report.DRIFTED if differs else 0
    verdict = "Drift" if differs else "Drift cannot be ruled out" if code else "No drift"
    return found | report.finished(code, drifted=drifted, summary=f"{verdict}: {found['summary']}")


def apply(master: Values, request: Apply, reviewed: Report | None) -> Report:
    """``reviewed`` is a saved plan."""
    if request.test or master.get("test"):
        return _review(master, request, reviewed)[0]
    with request.engine(master, test=False) as engine:
        nodes = loading.for_apply(engine, request.files, request.target)
        with _turn(engine, nodes, request):
            census = None
            if reviewed or request.prune:
                planned, census = _review(master, request, reviewed)
                if request.prune and census and not request.confirm and (why := census.excess()):
                    raise InputError(why)
                if reviewed:
                    going = (it for each in planned["states"] for it in each.get("removed", ()))
                    deletes = frozenset((each["kind"], each["id"]) for each in going)
                    engine.local.options = replace(
                        engine.local.options, reviewed=Reviewed(deletes, None)
                    )
            results = _run(master, engine, nodes, request)
            states = [*report.entries(nodes, results), *_listeners(engine)]
            if not (request.prune and census):
                return report.of_states(states, test=False)
            if census.orphans and not _has_failed(states):
                held = orphans.Held(engine, Places(engine, nodes), nodes, results)
                try:
                    census.orphans = orphans.still_orphans(engine, census, held)
                    states += _remove(master, engine, request, [], census.orphans, census)
                except CloudError as error:
                    done = _with_census(report.of_states(states, test=False), census)
                    return done | report.finished(report.FAILED, error=str(error))
            elif census.orphans:
                census.notes.append(_NOT_PRUNED)
            return _with_census(report.of_states(states, test=False), census)


def destroy(master: Values, request: Change) -> Report:
    test = request.test or not request.confirm or bool(master.get("test"))
    with request.engine(master, test) as engine:
        going, others = loading.for_destroy(engine, request.files, request.target)
        with _turn(engine, going, request):
            census = None
            if request.prune:
                with request.engine(master, test=True) as dry:
                    census = _dry_run(dry, loading.for_apply(dry, request.files), request).census
            states = _remove(
                master, engine, request, going, census.orphans if census else [], census
            )
            found = _with_census(report.of_states(states, test), census)
    found["left_alone"] = [node.label for node in others] + [
        f"{each['kind']} {each['name']} ({each['comment']})"
        for each in states
        if each.get("held_back")
    ]
    if test and found["totals"]["delete"]:
        found["summary"] += " Nothing was removed: add confirm=True."
    return found


def looked_up(engine: Engine, sls: Sequence[str]) -> dict[Node, Result]:
    """What each cloud state of these files finds now."""
    results = Schedule(engine, loading.for_apply(engine, sls)).run()
    for node, result in results.items():
        if node.declared and result["result"] is False:
            raise CloudError(f"Cannot tell what {node.label} manages: {result['comment']}")
    return {node: it for node, it in results.items() if node.declared and not node.first_pass_of}


@contextlib.contextmanager
def _turn(engine: Engine, nodes: Sequence[Node], request: Job) -> Iterator[None]:
    """A dry run may have no right to write, so it takes only a lease that it is given by name."""
    wanted = nodes if request.lock or not engine.test else []
    with Places(engine, wanted).leased(request.lock), interrupt.caught():
        yield


def _dry_run(engine: Engine, nodes: list[Node], request: Job) -> _DryRun:
    if request.prune and not any(each.declared and not each.ours.removes for each in nodes):
        raise InputError(
            "The files declare no cloud resource, so pruning is refused: all of the stack would "
            "go. Check the files and the pillar, or remove the stack with `infra.destroy`."
        )
    results = Schedule(engine, nodes).run()
    interrupt.check()
    census = orphans.take_census(engine, nodes, results) if request.target is None else None
    if census and request.prune:
        census.check_prunable()
    return _DryRun(nodes, results, census)


def _planned(engine: Engine, request: Job, dry: _DryRun) -> Report:
    states, census = [*report.entries(dry.nodes, dry.results), *_listeners(engine)], dry.census
    if request.prune and census and census.orphans:
        if _has_failed(states):
            census.notes.append(_NOT_PRUNED)
        else:
            _let_go(engine, dry)
            removals = teardown.removals(engine, [], census.orphans, census)
            states += report.entries(removals, staying.rehearse(engine, removals))
            census.notes += filter(None, [census.excess()])
    return _with_census(report.of_states(states, test=True), census)


def _let_go(engine: Engine, dry: _DryRun) -> None:
    """A resource whose references the plan changes may no longer hold an orphan afterwards."""
    gone = []
    for node, place in Places(engine, dry.nodes).of.items():
        kind, result = node.ours.kind, dry.results[node]
        if any(each.path[0] in result["changes"] for each in registry.kind(kind).references):
            gone += [f"{place.cloud.key(kind)} {it['id']}" for it in report.resources_in(result)]
    engine.results["let go"] = {"result": True, "changes": {}, "planned": {"gone": gone}}


def _review(
    master: Values, request: Apply, reviewed: Report | None
) -> tuple[Report, Census | None]:
    """Plan, and fail if that differs from a saved plan."""
    with request.engine(master, test=True) as engine:
        nodes = loading.for_apply(engine, request.files, request.target)
        rendered = saved.inputs(engine, nodes) if reviewed else ""
        dry = _dry_run(engine, nodes, request)
        found = _planned(engine, request, dry)
        if reviewed:
            saved.check(reviewed, saved.snapshot(engine, nodes, rendered, found, reviewed["salt"]))
        if dry.census and not (request.test or master.get("test")):
            dry.census.notes.clear()
        return found, dry.census


def _remove(
    master: Values,
    engine: Engine,
    request: Change,
    origins: Sequence[Node],
    going: Sequence[Owned],
    census: Census | None,
) -> list[Report]:
    nodes = teardown.removals(engine, origins, going, census)
    results = staying.rehearse(engine, nodes)
    if not engine.test:
        settled = {
            n: it for n, it in results.items() if it["result"] is False or it.get("skip_watch")
        }
        results = _run(master, engine, nodes, request, settled)
    return report.entries(nodes, results)


def _run(
    master: Values,
    engine: Engine,
    nodes: Sequence[Node],
    request: Change,
    settled: Mapping[Node, Result] | None = None,
) -> dict[Node, Result]:
    total = sum(not node.first_pass_of for node in nodes)
    progress = Progress(total, request.progress and not master.get("quiet"))
    return Schedule(engine, nodes, request.parallel, progress, settled).run()


def _listeners(engine: Engine) -> Iterator[Report]:
    for tag, result in ({} if interrupt.requested() else engine.listeners()).items():
        module, state_id, name, function = (*tag.split("_|-"), "", "", "")[:4]
        low = {"state": module, "__id__": state_id, "name": name, "fun": function}
        yield report.entry(Node(low, None), result)


def _has_failed(states: Sequence[Report]) -> bool:
    return any(each["outcome"] in ("failed", "skipped") for each in states)


def _with_census(found: Report, census: Census | None) -> Report:
    census = census or Census([])
    found |= {"orphans": [each.as_report() for each in census.orphans]}
    found["notes"] = [*census.failures, *census.notes]
    if (count := len(census.orphans)) and not any(each.get("orphan") for each in found["states"]):
        found["summary"] += f" {count} orphan{'s' * (count > 1)}, which prune=True deletes."
    return found
