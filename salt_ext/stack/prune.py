"""Deletes the orphans after the states of a run, and puts the census into the run's report."""

from collections.abc import Iterable, Mapping, Sequence

from salt_ext.core import registry
from salt_ext.salt_io.compat import Result
from salt_ext.stack import declarers, orphans, report, running, staying, teardown
from salt_ext.stack.coverage import Coverage
from salt_ext.stack.engine import Engine
from salt_ext.stack.graph import Node
from salt_ext.stack.orphans import Census
from salt_ext.stack.places import Places
from salt_ext.stack.report import Report
from salt_ext.stack.request import Change
from salt_ext.stack.running import Config, DryRun
from salt_ext.stack.sls_files import Retired, SlsFiles

NOT_AFTER_A_FAILURE = "Nothing is pruned while a state fails: an orphan may be what it replaces."


def plan(engine: Engine, dry: DryRun) -> list[Report]:
    """Return an entry for each orphan that a prune would delete after this dry run."""
    if not dry.census.prunable:
        return []
    _count_changed_users_as_gone(engine, dry)
    removals = teardown.removals(engine, [], dry.census.prunable, dry.census.owned)
    return report.entries(removals, staying.rehearse(engine, removals))


def apply(
    config: Config, engine: Engine, request: Change, results: Mapping[Node, Result], census: Census
) -> list[Report]:
    """Delete the orphans, now that the states have given these results, and return the entries."""
    nodes = list(results)
    orphans.confirm_orphans(engine, census, Coverage(engine, Places(engine, nodes), nodes, results))
    declarers.let_go(engine, census.shared)
    retired = Retired(SlsFiles(engine.salt), request.retire or ())
    declarers.forget_retired(engine, census.partly_retired, retired)
    removals = teardown.removals(engine, [], census.prunable, census.owned)
    rehearsed = staying.rehearse(engine, removals)
    settled, pending = staying.settled(rehearsed), staying.pending(rehearsed)
    return report.entries(
        removals, running.run(config, engine, removals, request, settled, pending)
    )


def with_leftovers(found: Report, pruning: bool) -> Report:
    """Return the report with the access that states no longer name, unless this run clears it."""
    # Several states may declare one resource, and each of them reports its leftovers.
    distinct = {
        (each["kind"], each["id"], each["argument"]): each
        for state in found["states"]
        for each in state.get("leftovers", ())
        if not pruning or "needs_retire" in each
    }
    found["leftovers"] = list(distinct.values())
    if count := sum("needs_retire" not in each for each in found["leftovers"]):
        found["summary"] += f" {count} leftover{'s' * (count > 1)}, which prune=True clears."
    return found


def with_census(found: Report, census: Census) -> Report:
    """Return the report with the orphans, what is held back, and what belongs to missing files."""
    found |= {
        "orphans": [
            each.as_report() | {"needed_by": census.needed.get(each)} for each in census.orphans
        ],
        "held_back": [each.as_report() | {"reason": why} for each, why in census.held_back.items()],
        "missing_files": [
            each.as_report() | {"retire": names} for each, names in census.missing_files.items()
        ],
        "notes": [*census.failures, *census.notes],
    }
    found["summary"] = " ".join([found["summary"], *_census_summary(found["states"], census)])
    return found


def _census_summary(states: Sequence[Report], census: Census) -> Iterable[str]:
    if (count := len(census.prunable)) and not any(each.get("orphan") for each in states):
        yield f"{count} orphan{'s' * (count > 1)}, which prune=True deletes."
    if count := len(census.needed) + len(census.held_back):
        yield f"{count} held back."
    if count := len(census.missing_files):
        yield f"{count} from files that are not here."


def _count_changed_users_as_gone(engine: Engine, dry: DryRun) -> None:
    """A resource whose references the plan changes may no longer block an orphan afterwards."""
    gone = []
    for node, place in Places(engine, dry.nodes).of.items():
        kind, result = node.declaration.kind, dry.results[node]
        if any(each.path[0] in result["changes"] for each in registry.kind(kind).references):
            gone += [f"{place.cloud.key(kind)} {it['id']}" for it in report.resources_in(result)]
    engine.results["changed users"] = {"result": True, "changes": {}, "planned": {"gone": gone}}
