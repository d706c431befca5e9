"""Each function of the runner, from its arguments to its report."""

import logging
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from salt.exceptions import SaltException, SaltSystemExit

from salt_ext.core.errors import CloudError
from salt_ext.stack import hosts, jobs, report
from salt_ext.stack.report import Report
from salt_ext.stack.request import Change, Destroy, Export, Inventory, Request, Roster

log = logging.getLogger(__name__)

Values = Mapping[str, Any]
DRIFT_EVENT = "salt_ext/infra/drift"


def answer(
    command: Callable[[Values, Values], Report], master: Values, sls: Sequence[Any], kwargs: Values
) -> Report:
    """Salt would show an exception as a traceback."""
    given = {key: value for key, value in kwargs.items() if not key.startswith("__")}
    names = [*sls, *(given.pop(key) for key in ("sls", "mods") if key in given)]
    try:
        return command(master, {**given, "sls": names})
    except (CloudError, SaltException) as error:
        return report.finished(report.FAILED, error=str(error))


def plan(master: Values, given: Values) -> Report:
    request = Request.check(given)
    with request.engine(master, test=True) as engine:
        return jobs.run(engine, request.stack)


def apply(master: Values, given: Values) -> Report:
    request = Change.check(given)
    with request.engine(master, request.test or bool(master.get("test"))) as engine:
        return jobs.run(engine, request.stack, request.parallel, _shown(master, request))


def drift(master: Values, given: Values) -> Report:
    request = Request.check(given)
    with request.engine(master, test=True) as engine:
        found = jobs.drift(engine, request.stack)
    if found["retcode"]:
        states = [each for each in found["states"] if each["outcome"] != "unchanged"]
        shared = {key: found[key] for key in ("drifted", "summary", "totals")}
        _fire(master, {"sls": request.sls, "saltenv": request.saltenv, "states": states, **shared})
    return found


def destroy(master: Values, given: Values) -> Report:
    request = Destroy.check(given)
    test = request.test or not request.confirm or bool(master.get("test"))
    with request.engine(master, test) as engine:
        return jobs.destroy(engine, request.stack, request.parallel, _shown(master, request))


def inventory(master: Values, given: Values) -> Report:
    return _inventory(master, Inventory.check(given))


def roster(master: Values) -> dict[str, dict[str, str]]:
    try:
        request = Roster.check(master.get("infra_roster") or {}, "`infra_roster`")
        found = _inventory(master, request)
    except CloudError as error:
        raise SaltSystemExit(code=report.FAILED, msg=str(error)) from None
    for failure in found["errors"]:
        log.warning("The roster lacks the machines of %s", report.failed_place(failure))
    return hosts.hosts(found["machines"], request.address)


def _inventory(master: Values, request: Inventory) -> Report:
    # Here, so that a plan does not import every provider.
    from salt_ext.stack.inventory import machines

    with request.engine(master, test=True) as engine:
        only = jobs.held_ids(engine, request.sls) if request.sls else None
        return machines(engine.scope, request, only)


def export(master: Values, given: Values) -> Report:
    from salt_ext.stack.export import job

    request = Export.check(given)
    with request.engine(master, test=True) as engine:
        declared = jobs.held_ids(engine, request.sls) if request.sls else set()
        return job.export(engine.scope, request, declared)


def _shown(master: Values, request: Change) -> bool:
    return request.progress and not master.get("quiet")


def _fire(master: Values, data: Report) -> None:
    import salt.utils.event

    try:
        with salt.utils.event.get_master_event(master, master["sock_dir"], listen=False) as bus:
            bus.fire_event(data, DRIFT_EVENT)
    except Exception as error:
        # With no master daemon there is no bus, and the exit code still tells.
        log.info("The event %s was not sent: %s", DRIFT_EVENT, error)
