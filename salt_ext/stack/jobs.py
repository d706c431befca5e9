"""Plan, apply, drift and destroy."""

from collections.abc import Sequence

from salt_ext.core.errors import CloudError
from salt_ext.stack import order, report, teardown
from salt_ext.stack.engine import Engine, Result
from salt_ext.stack.graph import Node
from salt_ext.stack.progress import Progress
from salt_ext.stack.report import Report
from salt_ext.stack.schedule import Schedule


def run(engine: Engine, sls: Sequence[str], width: int = 1, shown: bool = False) -> Report:
    """Apply or, if the engine only tests, plan."""
    nodes, results = run_states(engine, sls, width, shown)
    states = report.entries(nodes, results)
    for tag, result in engine.listeners().items():
        module, state_id, name, function = (*tag.split("_|-"), "", "", "")[:4]
        low = {"state": module, "__id__": state_id, "name": name, "fun": function}
        states.append(report.entry(Node(low, None), result))
    return report.of_states(states, engine.test)


def run_states(
    engine: Engine, sls: Sequence[str], width: int = 1, shown: bool = False
) -> tuple[list[Node], dict[Node, Result]]:
    nodes = order.for_apply(engine.load(sls), engine.ordered)
    return nodes, _schedule(engine, nodes, width, shown)


def drift(engine: Engine, sls: Sequence[str]) -> Report:
    """States that are not ours do not count: a ``cmd.run`` always has something to do."""
    states = report.entries(*run_states(engine, sls))
    found = report.of_states([each for each in states if each["kind"]], test=True)
    drifted = [each["id"] for each in found["states"] if each["outcome"] in report.ACTIONS]
    code = found["retcode"] or (report.DRIFTED if drifted else 0)
    verdict = "Drift" if drifted else "Drift cannot be ruled out" if code else "No drift"
    summary = f"{verdict}: {found['summary']}"
    return found | report.finished(code, drifted=drifted, summary=summary)


def destroy(engine: Engine, sls: Sequence[str], width: int, shown: bool) -> Report:
    nodes, others = teardown.for_destroy(engine, engine.load(sls))
    results = _schedule(engine, nodes, width, shown)
    if engine.test:
        teardown.mark_blocked(engine, results)
    found = report.of_states(report.entries(nodes, results), engine.test)
    found["left_alone"] = [node.label for node in others] + [
        f"{node.label} ({results[node]['comment']})"
        for node in nodes
        if results[node].get("skip_watch")
    ]
    if engine.test and found["totals"]["delete"]:
        found["summary"] += " Nothing was removed: add confirm=True."
    return found


def held_ids(engine: Engine, sls: Sequence[str]) -> set[str]:
    """The ids of the resources that these files manage now."""
    nodes, results = run_states(engine, sls)
    ids: set[str] = set()
    for node in (node for node in nodes if node.declared):
        result = results[node]
        if result["result"] is False:
            raise CloudError(f"Cannot tell what {node.label} manages: {result['comment']}")
        resource = result.get("resource") or {}
        sets = (result.get("instances"), result.get("servers"), resource.get("instances"))
        ids.update(each["id"] for part in ([resource], *sets) for each in part or () if each)
    return ids


def _schedule(engine: Engine, nodes: Sequence[Node], width: int, shown: bool) -> dict[Node, Result]:
    total = sum(not node.first_pass_of for node in nodes)
    return Schedule(engine, nodes, width, Progress(total, shown and not engine.test)).run()
