"""The jobs plan, drift and apply."""

from collections.abc import Sequence
from dataclasses import replace

from salt_ext.core.errors import CloudError, InputError
from salt_ext.salt_io.compat import Result
from salt_ext.stack import loading, prune, report, running, saved
from salt_ext.stack.engine import Engine
from salt_ext.stack.graph import Node
from salt_ext.stack.orphans import Census
from salt_ext.stack.report import Report
from salt_ext.stack.request import Apply, Job, Plan
from salt_ext.stack.running import Config, DryRun
from salt_ext.stack.schedule import Schedule


def plan(config: Config, request: Plan) -> Report:
    with request.engine(config, test=True) as engine:
        nodes = loading.for_apply(engine, request.files, request.target)
        rendered = saved.inputs(engine, nodes) if request.save else ""
        with running.turn(engine, nodes, request):
            found = _plan_report(engine, request, running.dry_run(engine, nodes, request))
            if request.save and found["retcode"]:
                found["notes"].append("A plan that fails is not saved.")
            elif request.save:
                snapshot = saved.snapshot(engine, nodes, rendered, found, saved.new_salt())
                options = request.given(*saved.OPTIONS)
                found["saved"] = saved.write(request.save, options, snapshot)
                found["summary"] += f" Saved to {found['saved']}."
        return found


def drift(config: Config, request: Job) -> Report:
    """Plan the cloud states only, since a ``cmd.run`` always has something to do."""
    with request.engine(config, test=True) as engine:
        nodes = loading.for_apply(engine, request.files, request.target)
        with running.turn(engine, nodes, request):
            dry = running.dry_run(engine, nodes, request)
            states = [each for each in report.entries(nodes, dry.results) if each["kind"]]
            found = _report(states, request, dry.census, test=True)
    drifted = [each["id"] for each in states if each["outcome"] in report.ACTIONS]
    # What a file that is not here has granted may be another repository's, and so is no drift.
    leftovers = [each for each in found["leftovers"] if "needs_retire" not in each]
    differs = bool(drifted or found["orphans"] or leftovers)
    unsure = found["retcode"] or dry.census.failures
    code = report.FAILED if unsure else report.DRIFTED if differs else 0
    verdict = "Drift" if differs else "Drift cannot be ruled out" if code else "No drift"
    return found | report.finished(code, drifted=drifted, summary=f"{verdict}: {found['summary']}")


def apply(config: Config, request: Apply, saved_plan: Report | None) -> Report:
    if request.test or config.get("test"):
        return _review(config, request, saved_plan)[0]
    with request.engine(config, test=False) as engine:
        nodes = loading.for_apply(engine, request.files, request.target)
        with running.turn(engine, nodes, request):
            census = Census()
            if saved_plan or request.prune:
                planned, census = _review(config, request, saved_plan)
                if request.prune and census.excess and not request.confirm:
                    raise InputError(census.excess)
                if saved_plan:
                    engine.options = replace(engine.options, reviewed=saved.losses(planned))
            results = running.run(config, engine, nodes, request)
            states = [*report.entries(nodes, results), *running.listeners(engine)]
            if not request.prune:
                return prune.with_leftovers(report.of_states(states, test=False), pruning=False)
            failure: Report = {}
            if _has_failed(states):
                census.notes += [prune.NOT_AFTER_A_FAILURE] if census.orphans else []
            elif census.prunable or census.shared or census.partly_retired:
                try:
                    states += prune.apply(config, engine, request, results, census)
                except CloudError as error:
                    failure = report.finished(report.FAILED, error=str(error))
            return _report(states, request, census, test=False) | failure


def look_up(engine: Engine, sls: Sequence[str]) -> dict[Node, Result]:
    """Return the result of a dry run for each cloud state, which holds what it manages now."""
    results = Schedule(engine, loading.for_apply(engine, sls)).run()
    for node, result in results.items():
        if node.declared and result["result"] is False:
            raise CloudError(f"Cannot tell what {node.label} manages: {result['comment']}")
    return {node: it for node, it in results.items() if node.declared and not node.first_pass_of}


def _plan_report(engine: Engine, request: Job, dry: DryRun) -> Report:
    states, notes = [*report.entries(dry.nodes, dry.results), *running.listeners(engine)], []
    if request.prune and dry.census.orphans and _has_failed(states):
        notes.append(prune.NOT_AFTER_A_FAILURE)
    elif request.prune:
        states += prune.plan(engine, dry)
        notes += filter(None, [dry.census.excess])
    found = _report(states, request, dry.census, test=True)
    found["notes"] += notes
    return found


def _report(states: list[Report], request: Job, census: Census, test: bool) -> Report:
    found = prune.with_leftovers(report.of_states(states, test), request.prune)
    return prune.with_census(found, census)


def _review(config: Config, request: Apply, saved_plan: Report | None) -> tuple[Report, Census]:
    """Plan the run, and fail if that plan differs from a saved one."""
    with request.engine(config, test=True) as engine:
        nodes = loading.for_apply(engine, request.files, request.target)
        rendered = saved.inputs(engine, nodes) if saved_plan else ""
        dry = running.dry_run(engine, nodes, request)
        found = _plan_report(engine, request, dry)
        if saved_plan:
            now = saved.snapshot(engine, nodes, rendered, found, saved_plan["salt"])
            saved.check(saved_plan, now)
        return found, dry.census


def _has_failed(states: Sequence[Report]) -> bool:
    return any(each["outcome"] in ("failed", "skipped") for each in states)
