"""Writing TPUs. Each function returns once its effect can be read."""

import contextlib
import dataclasses
from collections.abc import Callable, Mapping

from salt_ext.core import clock, record
from salt_ext.core.errors import CloudError, InputError, ProviderError
from salt_ext.core.once import Attempt, CreateOnce
from salt_ext.core.plan import change
from salt_ext.core.resource import Resource
from salt_ext.core.wait import NotYet, within
from salt_ext.gcp import labels, node, operations
from salt_ext.gcp.arguments import Patch, with_fields
from salt_ext.gcp.node import PASSING, finder
from salt_ext.gcp.operations import TIMEOUT, Failed
from salt_ext.gcp.project import Project
from salt_ext.rest import Json

_WRITABLE = (
    *("acceleratorType", "description", "labels", "schedulingConfig"),
    *("runtimeVersion", "networkConfig", "networkConfigs", "serviceAccount", "metadata", "tags"),
    *("dataDisks", "shieldedInstanceConfig", "bootDiskConfig", "cidrBlock"),
)
_WRITABLE_IN_V1 = (*_WRITABLE[:4], "tensorflowVersion", "network", "cidrBlock")
_NOT_NOW = ("ABORTED", "FAILED_PRECONDITION", "NOT_FOUND")


def create(
    gcp: Project, name: str, body: Json, queued: bool, wait: bool, marks: Mapping[str, str]
) -> Resource:
    gcp.secrets.update(body.get("metadata", {}).values())
    node_id, action = f"{gcp.parent}/nodes/{name}", f"create the TPU {name}"
    started: list[Json] = []

    def send(attempt: Attempt) -> list[str]:
        ours = labels.from_marks(record.naming({**marks, "token": attempt.token}, {"id": node_id}))
        sent = {**body, "labels": body.get("labels", {}) | ours}
        if queued:
            query = {"queuedResourceId": name, "requestId": attempt.token}
            path, content = gcp.path("queuedResources"), _queued_resource(gcp, name, sent)
        else:
            path, content, query = gcp.path("nodes"), sent, {"nodeId": name}
        started.append(gcp.call("POST", path, content, query, attempt.sending))
        return [node_id]

    request = {key: value for key, value in body.items() if key != "metadata"}
    try:
        CreateOnce(finder(), gcp, name, request, send, queued, conflicts=("ALREADY_EXISTS",)).once()
    except ProviderError as error:
        if gcp.version == "v1" and error.code == "FAILED_PRECONDITION":
            raise CloudError(f"{error} Google retired API v1 in 2025: use v2.") from None
        raise
    if not wait:
        return finder().until(gcp, {"id": node_id, "name": name}, "show")
    try:
        # If the reply was lost, the name's conflict proved that the request had arrived.
        if operation := (started[-1] if started else operations.latest(gcp, name)):
            operations.finish(gcp, operation, action)
    except Failed:
        if node.fetch(gcp, name) is None:
            finder().note_gone(gcp, [{"id": node_id}])
        raise
    found = node.settle(gcp, name)
    if found and found["state"] == "FAILED":
        # It would stay for good, and hold the name.
        with contextlib.suppress(CloudError):
            delete(gcp, found)
        raise Failed(gcp, action, {"message": found["state_reason"] or "no reason given"})
    return _reach(gcp, name, "READY", found)


def _queued_resource(gcp: Project, name: str, body: Json) -> Json:
    """The request, not its node, says that it is Spot."""
    spot = body.get("schedulingConfig", {}).get("spot")
    inner = {key: value for key, value in body.items() if key != "schedulingConfig"}
    request = {"tpu": {"nodeSpec": [{"parent": gcp.parent, "nodeId": name, "node": inner}]}}
    return {**request, **({"spot": {}} if spot else {})}


def _reach(gcp: Project, name: str, state: str, found: Resource | None = None) -> Resource:
    """Wait until a read shows an ended operation's effect: it may be from before it."""
    seen = [found or node.settle(gcp, name)]

    def probe() -> Resource:
        now = seen[-1]
        if now and now["state"] == state:
            return now
        seen.append(node.settle(gcp, name))
        raise NotYet(now["state"] if now else "gone")

    if reached := within(gcp.window, f"TPU {name} to be {state}", probe):
        return reached
    last = seen[-1] or {"state": "gone", "state_reason": None}
    reason = f": {last['state_reason']}" if last["state_reason"] else ""
    raise CloudError(f"The TPU {name} should now be {state}, but is {last['state']}{reason}.")


def check_alone(found: Resource) -> None:
    if found.get("multislice"):
        raise InputError(
            f"The TPU {found['name']} shares the queued resource {found['queued_resource']} with "
            "other nodes, which would go with it. Delete that with gcloud."
        )


def delete(gcp: Project, found: Resource) -> None:
    check_alone(found)
    name, queued = found["name"], found["queued_resource"]
    path = gcp.path("queuedResources", queued) if queued else gcp.path("nodes", name)
    window_end = clock.now() + finder().lag_left(gcp, found["id"])

    def accepted() -> Json | None:
        try:
            reply: Json = gcp.call("DELETE", path, query={"force": "true"} if queued else None)
        except ProviderError as error:
            if error.code not in _NOT_NOW:
                raise
            # An earlier try, or somebody else, may have begun it.
            if operations.is_delete(latest := operations.latest(gcp, queued or name)):
                return latest
            now = node.fetch(gcp, name)
            if now is None and error.code == "NOT_FOUND" and clock.now() >= window_end:
                return None
            if error.code == "FAILED_PRECONDITION" and now and now["state"] not in PASSING:
                raise
            raise NotYet(now["state"] if now else "not visible") from None
        return reply

    if operation := gcp.wait(f"TPU {name} to accept its deletion", accepted, TIMEOUT):
        operations.finish(gcp, operation, f"delete the TPU {name}")

    def gone() -> None:
        if now := node.fetch(gcp, name):
            raise NotYet(now["state"])

    gcp.wait(f"TPU {name} to go", gone, TIMEOUT)
    finder().note_gone(gcp, [found])


def recreate(gcp: Project, found: Resource, patch: Patch, wait: bool) -> Resource:
    """Delete a TPU and create it as it was, for one that Google will not restart."""
    shown, name = node.raw(gcp, found), found["name"]
    writable = _WRITABLE_IN_V1 if gcp.version == "v1" else _WRITABLE
    body = {key: shown[key] for key in writable if key in shown}
    if "networkConfigs" in body:
        body.pop("networkConfig", None)
    # A TPU VM reports its subnetwork's range here, which a create would refuse.
    if not body.get("cidrBlock", "").endswith("/29"):
        body.pop("cidrBlock", None)
    body = with_fields(body, patch.onto(shown))
    if "labels" in body:
        body["labels"] = labels.users(body["labels"])
    # It could be deleted only because its protection was lifted.
    marks = {key: value for key, value in found["marks"].items() if key != "protect"}
    if record.record_keys(marks):
        # The new node keeps the name and the saltenvs, and is another incarnation.
        kept = dataclasses.replace(record.Record.of(found), incarnation=None).as_marks()
        marks = {key: it for key, it in marks.items() if key not in record.record_keys(marks)}
        marks = marks | gcp.work.marks | kept
    else:
        marks |= gcp.work.marks
    delete(gcp, found)
    try:
        return create(gcp, name, body, found["queued"], wait, marks)
    except CloudError as error:
        failure = CloudError(f"The old TPU {name} was deleted, but the new one is not up. {error}")
        failure.changes = change("state", found["state"], None)
        raise failure from None


def _operate(
    gcp: Project,
    found: Resource,
    verb: str,
    send: Callable[[], Json],
    done: Callable[[Resource], bool] = lambda _: False,
) -> None:
    """Start an operation once the node is free to take it, and wait for its end."""
    name, writes = found["name"], len(gcp.writes)
    window_ends = [clock.now() + gcp.window]

    def accepted() -> Json | None:
        try:
            return send()
        except ProviderError as error:
            if error.code not in _NOT_NOW:
                raise
            now = node.fetch(gcp, name)
            if error.code == "ABORTED" or (now and now["state"] in PASSING):
                window_ends.append(clock.now() + gcp.window)
            elif error.code == "FAILED_PRECONDITION" and now and done(now):
                return None
            else:
                # What refuses it may be our own earlier try, whose effect does not show yet.
                unsure = now is None or error.code == "NOT_FOUND" or len(gcp.writes) > writes
                if not unsure or clock.now() >= window_ends[-1]:
                    raise
            raise NotYet(now["state"] if now else "not visible") from None

    if operation := gcp.wait(f"TPU {name} to be free to {verb}", accepted, TIMEOUT):
        operations.finish(gcp, operation, f"{verb} the TPU {name}")


def _method(gcp: Project, found: Resource, verb: str, body: Json) -> Callable[[], Json]:
    return lambda: gcp.call("POST", f"{gcp.path('nodes', found['name'])}:{verb}", body)


def power(gcp: Project, found: Resource, verb: str, state: str) -> Resource:
    try:
        _operate(gcp, found, verb, _method(gcp, found, verb, {}), lambda now: now["state"] == state)
    except ProviderError as error:
        # Google does not say whether a preemptible TPU VM can be started again.
        if verb == "start" and error.status == 400 and found["state"] != "STOPPED":
            raise CloudError(
                f"{error} The TPU is {found['state']}: set `replace: True` to delete it and "
                "create it again."
            ) from None
        raise
    return _reach(gcp, found["name"], state)


def reimage(gcp: Project, found: Resource, version: str) -> Resource:
    def done(now: Resource) -> bool:
        return now["tensorflow_version"] == version and now["state"] not in PASSING

    send = _method(gcp, found, "reimage", {"tensorflowVersion": version})
    _operate(gcp, found, "reimage", send, done)
    return finder().until(gcp, found, f"run TensorFlow {version}", done)


def _patch(gcp: Project, found: Resource, fields: Json) -> None:
    path, query = gcp.path("nodes", found["name"]), {"updateMask": ",".join(fields)}
    _operate(gcp, found, "update", lambda: gcp.call("PATCH", path, with_fields({}, fields), query))


def check_markable(gcp: Project, found: Resource) -> None:
    """Marks are labels, which only a node that exists can have patched, and only through v2."""
    if gcp.version == "v1":
        raise InputError(
            f"`api_version: v1` cannot change labels, so the TPU {found['name']} keeps the "
            "`stack` and `protect` that it was created with. Leave those as they were."
        )
    if found["state"] in node.IN_QUEUE:
        raise InputError(
            f"The TPU {found['name']} is {found['state']}, and has no node to take `stack` or "
            "`protect`. Change those once it runs."
        )


def set_marks(gcp: Project, found: Resource, marks: Mapping[str, str]) -> None:
    check_markable(gcp, found)
    _patch(gcp, found, {"labels": found["labels"] | labels.from_marks(marks)})


def update(gcp: Project, found: Resource, patch: Patch) -> Resource:
    if gcp.version == "v1":
        raise InputError("`api_version: v1` can change nothing in place but the version.")
    gcp.secrets.update((patch.metadata or {}).values())
    # A new read may be from before a change of marks that has just shown.
    held = {"labels": found["labels"] | labels.from_marks(found["marks"])}
    if patch.metadata is not None:
        held = node.raw(gcp, found) | held
    if not (fields := patch.onto(held)):
        raise InputError("Give something to change, such as `labels`.")
    _patch(gcp, found, fields)

    def done(now: Resource) -> bool:
        plain = patch.given("description", "network_tags", "external_ips")
        same = all(now[field] == value for field, value in plain.items())
        return same and (patch.labels or {}).items() <= now["labels"].items()

    return finder().until(gcp, found, check=done)
