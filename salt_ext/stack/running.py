"""What the jobs share: taking turns, dry runs with their census, and running states."""

import contextlib
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from salt_ext.core import interrupt
from salt_ext.core.errors import CloudError, InputError
from salt_ext.salt_io.compat import Result
from salt_ext.stack import orphans, report
from salt_ext.stack.engine import Engine
from salt_ext.stack.graph import Node
from salt_ext.stack.orphans import Census
from salt_ext.stack.places import Places
from salt_ext.stack.progress import Progress
from salt_ext.stack.report import Report
from salt_ext.stack.request import Apply, Change, Job, Plan
from salt_ext.stack.schedule import Schedule

Config = Mapping[str, Any]
"""The options of the master or the minion that runs a job."""


@dataclass
class DryRun:
    nodes: list[Node]
    results: dict[Node, Result]
    census: Census
    """It is empty with ``target``, where most states have read nothing."""


@contextlib.contextmanager
def turn(engine: Engine, nodes: Sequence[Node], request: Job) -> Iterator[None]:
    """
    Hold the leases of the states' profiles, and catch Ctrl-C.

    A dry run may have no right to write, so it takes only a lease that ``lock`` names.
    """
    leasing = nodes if request.lock or not engine.test else []
    with Places(engine, leasing).leased(request.lock), interrupt.caught():
        yield


def dry_run(engine: Engine, nodes: list[Node], request: Job, destroying: bool = False) -> DryRun:
    """Plan every state, and then list what the stacks own beyond those states."""
    if request.prune and not any(each.declared and not each.declaration.removes for each in nodes):
        raise InputError(
            "The files declare no cloud resource, so pruning is refused: all of the stack would "
            "go. Check the files and the pillar, or remove the stack with `infra.destroy`."
        )
    results = Schedule(engine, nodes).run()
    interrupt.check()
    if request.target is not None:
        return DryRun(nodes, results, Census())
    # People wait for a plain plan. Drift, a prune and a destroy vouch for the whole stack.
    everywhere = request.prune or not isinstance(request, Plan | Apply)
    retire = request.retire or ()
    census = orphans.take_census(engine, nodes, results, retire, destroying, everywhere)
    if request.prune:
        census.check_prunable()
    return DryRun(nodes, results, census)


def run(
    config: Config,
    engine: Engine,
    nodes: Sequence[Node],
    request: Change,
    settled: Mapping[Node, Result] | None = None,
    pending: Collection[Node] = (),
) -> dict[Node, Result]:
    """
    Run the states in parallel, all but those whose result is ``settled`` already.

    ``pending`` are those for which a rehearsal has found work.
    """
    for place in Places(engine, list(pending)).used:
        # Every fork would otherwise ask for itself. A fault is met again by the states.
        with contextlib.suppress(CloudError):
            place.cloud.account()
    total = sum(not node.first_pass_of for node in nodes)
    progress = Progress(total, request.progress and not config.get("quiet"))
    return Schedule(engine, nodes, request.parallel, progress, settled, pending).run()


def listeners(engine: Engine) -> Iterator[Report]:
    """Run what ``listen`` has put off until the end, and yield an entry for each."""
    for tag, result in ({} if interrupt.requested() else engine.listeners()).items():
        module, state_id, name, function = (*tag.split("_|-"), "", "", "")[:4]
        low = {"state": module, "__id__": state_id, "name": name, "fun": function}
        yield report.entry(Node(low, None), result)
