"""The functions of ``infra``: each checks its arguments, runs its job and returns a report."""

import logging
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from salt.exceptions import SaltException, SaltSystemExit

from salt_ext.core.errors import CloudError, InputError
from salt_ext.stack import by_name, hosts, jobs, outputs, permissions, report, saved
from salt_ext.stack import destroy as destroying
from salt_ext.stack.engine import Engine
from salt_ext.stack.export import job
from salt_ext.stack.inventory import machines
from salt_ext.stack.report import Report
from salt_ext.stack.request import (
    Apply,
    Destroy,
    DestroyByName,
    Enroll,
    Export,
    Inventory,
    Job,
    Located,
    Migrate,
    Plan,
    Policy,
    Request,
    Roster,
)
from salt_ext.stack.running import Config

log = logging.getLogger(__name__)

Values = Mapping[str, Any]
DRIFT_EVENT = "salt_ext/infra/drift"


def answer(
    command: Callable[[Config, Values], Report], config: Config, sls: Sequence[Any], kwargs: Values
) -> Report:
    """Run a command, and return an error as a report, since Salt would show a traceback."""
    given = {key: value for key, value in kwargs.items() if not key.startswith("__")}
    names = [*sls, *(given.pop(key) for key in ("sls", "mods") if key in given)]
    try:
        return command(config, {**given, "sls": names})
    except (CloudError, SaltException) as error:
        return report.finished(report.FAILED, error=str(error))


def answer_in(scope: Values, name: str, sls: Sequence[Any], kwargs: Values) -> Report:
    """Run a command for the runner or the execution module whose globals are ``scope``."""
    found = answer(globals()[name], scope["__opts__"], sls, kwargs)
    scope["__context__"]["retcode"] = found["retcode"]
    return found


def plan(config: Config, given: Values) -> Report:
    return jobs.plan(config, Plan.check(given))


def apply(config: Config, given: Values) -> Report:
    request = Apply.check(given)
    if not request.plan:
        return _apply(config, request, None)
    saved_plan = saved.read(request.plan)
    fixed = Apply.check({**saved_plan["options"]}, "saved plan")
    for key in saved.OPTIONS:
        # A plan made with read-only rights could not take the lease that its run needs.
        free = key == "lock" and not fixed.lock
        if not free and given.get(key, []) != [] and getattr(request, key) != getattr(fixed, key):
            raise InputError(f"The saved plan has another `{key}`. Leave that out, or plan again.")
    return _apply(config, request.but(**fixed.given(*saved.OPTIONS)), saved_plan)


def _apply(config: Config, request: Apply, saved_plan: Report | None) -> Report:
    """Apply the states and then, if the request asks for it, enrol their minions."""
    if not request.enroll or request.test or config.get("test"):
        return jobs.apply(config, request, saved_plan)
    from salt_ext.minions import job as minions

    return minions.apply(config, request, lambda: jobs.apply(config, request, saved_plan))


def enroll(config: Config, given: Values) -> Report:
    from salt_ext.minions import job as minions

    return minions.enroll(config, Enroll.check(given))


def drift(config: Config, given: Values) -> Report:
    request = Job.check(given)
    found = jobs.drift(config, request)
    if found["retcode"]:
        states = [each for each in found["states"] if each["outcome"] != "unchanged"]
        keys = ("drifted", "orphans", "leftovers", "summary", "totals")
        shared = {key: found[key] for key in keys}
        _fire(config, {"sls": request.sls, "saltenv": request.saltenv, "states": states, **shared})
    return found


def destroy(config: Config, given: Values) -> Report:
    if not given["sls"]:
        return by_name.destroy_stack(config, DestroyByName.check(given))
    return destroying.destroy(config, Destroy.check(given))


def stacks(config: Config, given: Values) -> Report:
    return by_name.stacks(config, Located.check(given))


def validate(config: Config, given: Values) -> Report:
    # This import loads every old state, which few commands need.
    from salt_ext.stack.validate import validate

    return validate(config, Request.check(given))


def output(config: Config, given: Values) -> Report:
    request = Request.check(given)
    with request.engine(config, test=True) as engine:
        return outputs.addresses(jobs.look_up(engine, request.files))


def policy(config: Config, given: Values) -> Report:
    request = Policy.check(given)
    with request.engine(config, test=True) as engine:
        return permissions.policies(engine, request)


def inventory(config: Config, given: Values) -> Report:
    return _inventory(config, Inventory.check(given))


def roster(config: Config) -> dict[str, dict[str, str]]:
    """Return salt-ssh's hosts, from the inventory that the config key ``infra_roster`` asks for."""
    try:
        request = Roster.check(config.get("infra_roster") or {}, "`infra_roster`")
        found = _inventory(config, request)
    except CloudError as error:
        raise SaltSystemExit(code=report.FAILED, msg=str(error)) from None
    for failure in found["errors"]:
        log.warning("The roster lacks the machines of %s", report.failed_place(failure))
    return hosts.hosts(found["machines"], request.address)


def _inventory(config: Config, request: Inventory) -> Report:
    with request.engine(config, test=True) as engine:
        only = {it for _, it in _managed(engine, request)} if request.sls else None
        return machines(engine.scope, request, only)


def export(config: Config, given: Values) -> Report:
    request = Export.check(given)
    with request.engine(config, test=True) as engine:
        return job.export(engine, request, _managed(engine, request) if request.sls else set())


def migrate(config: Config, given: Values) -> Report:
    # This import loads every old state, which few commands need.
    from salt_ext.stack.migration.job import migrate

    request = Migrate.check(given)
    with request.engine(config, test=True) as engine:
        return migrate(engine, request)


def _managed(engine: Engine, request: Request) -> set[tuple[str, str]]:
    """Return the kind and the id of each resource that the files manage now."""
    results = jobs.look_up(engine, request.files).items()
    return {
        (node.declaration.kind, it["id"])
        for node, each in results
        for it in report.resources_in(each)
    }


def _fire(config: Config, data: Report) -> None:
    """Send the drift event on the master's bus, if a master is running."""
    import salt.utils.event

    # With no daemon there is no socket, and Salt would keep trying it for a whole second.
    if config.get("ipc_mode") != "tcp" and not any(Path(config["sock_dir"]).glob("*pull.ipc")):
        return
    try:
        if config.get("__role") == "minion":
            # A minion's daemon passes the event on to its master, if it has one.
            with salt.utils.event.get_event("minion", opts=config, listen=False) as bus:
                bus.fire_master(data, DRIFT_EVENT)
            return
        with salt.utils.event.get_master_event(config, config["sock_dir"], listen=False) as bus:
            bus.fire_event(data, DRIFT_EVENT)
    except Exception as error:
        # The exit code still tells.
        log.info("The event %s was not sent: %s", DRIFT_EVENT, error)
