"""The endpoints of queued resources."""

import re
import uuid
from collections.abc import Callable
from functools import partial

from salt_ext.sandbox.rest import Json, parse_timestamp
from salt_ext.sandbox.tpu import checks, lifecycle, messages, views
from salt_ext.sandbox.tpu.model import Node, Operation, QueuedResource
from salt_ext.sandbox.tpu.store import (
    PARENT,
    V2,
    Context,
    busy,
    exists,
    invalid,
    not_found,
    not_now,
    routes,
)

_COLLECTION = f"{V2}{PARENT}/queuedResources"
_EXPIRED = {"code": 4, "message": "The request expired before capacity became available."}


@routes.add("GET", _COLLECTION)
def list_queued_resources(ctx: Context) -> Json:
    return ctx.page("queuedResources", ctx.read_all(ctx.store.queued))


@routes.add("GET", _COLLECTION + "/{id}")
def get_queued_resource(ctx: Context) -> Json:
    if not (shown := ctx.read(ctx.store.queued, ctx.path("queuedResources"))):
        raise not_found(ctx.path("queuedResources"))
    return shown


@routes.add("POST", _COLLECTION)
def create_queued_resource(ctx: Context) -> Json:
    return _once(ctx, _create)


@routes.add("DELETE", _COLLECTION + "/{id}")
def delete_queued_resource(ctx: Context) -> Json:
    return _once(ctx, _delete)


def _once(ctx: Context, begin: Callable[[Context], Operation]) -> Json:
    """A repeated ``requestId`` gets the first request's operation."""
    if not (request_id := ctx.query.get("requestId")):
        return views.operation(begin(ctx))
    try:
        valid = uuid.UUID(request_id).int != 0
    except ValueError:
        valid = False
    if not valid:
        raise invalid("The requestId must be a UUID other than zero.")
    if request_id not in ctx.store.request_ids:
        ctx.store.request_ids[request_id] = begin(ctx)
    return views.operation(ctx.store.request_ids[request_id])


def _create(ctx: Context) -> Operation:
    store, queued_id = ctx.store, ctx.query.get("queuedResourceId", "")
    body = messages.parse(ctx.params["body"], messages.QUEUED_RESOURCE, "queued_resource")
    if not re.fullmatch(r"[A-Za-z0-9_.~+%-]+", queued_id):
        raise invalid(f"The queued resource id '{queued_id}' is not valid.")
    if (name := f"{ctx.parent}/queuedResources/{queued_id}") in store.queued:
        raise exists(name)
    if "spot" in body and "guaranteed" in body:
        raise invalid("A queued resource is either spot or guaranteed.")
    opens, closes = _window(body.get("queueingPolicy", {}), store.time.now())
    queued = QueuedResource(name, store.time.now(), body, _nodes(ctx, queued_id, body))
    store.queued[name] = queued
    store.world.born("queued_resource", name)

    def expire() -> None:
        if queued.state == "WAITING_FOR_RESOURCES":
            lifecycle.fail(store, queued, _EXPIRED)

    def accept() -> None:
        store.set_state(queued, "WAITING_FOR_RESOURCES")
        turn = max(opens or 0, store.time.now() + store.world.faults.lag)
        store.time.at(turn, partial(lifecycle.provision, store, queued))
        if closes:
            store.time.at(max(closes, store.time.now()), expire)

    return store.begin(
        "create_queued_resource", "v2", queued, accept, partial(store.remove, queued)
    )


def _window(policy: Json, now: float) -> tuple[float | None, float | None]:
    """From when, and until when, the request may be filled."""
    if len(policy) > 1:
        raise invalid("A queueing policy takes one of its fields.")

    def moment(duration: str, time: str, edge: str) -> float | None:
        if duration in policy:
            if not policy[duration].endswith("s"):
                raise ValueError(f"{duration} must end in 's'")
            return now + float(policy[duration][:-1])
        text = policy.get(time) or policy.get("validInterval", {}).get(edge)
        return parse_timestamp(text) if text else None

    try:
        return (
            moment("validAfterDuration", "validAfterTime", "startTime"),
            moment("validUntilDuration", "validUntilTime", "endTime"),
        )
    except ValueError as error:
        raise invalid(f"The queueing policy is not valid: {error}.") from None


def _nodes(ctx: Context, queued_id: str, body: Json) -> dict[str, Json]:
    if not (specs := body.get("tpu", {}).get("nodeSpec")):
        raise invalid("A queued resource needs tpu.nodeSpec.")
    nodes = {}
    for spec in specs:
        if spec.get("parent") != ctx.parent:
            raise invalid(f"A node's parent must be {ctx.parent}.")
        ids = [spec.get("nodeId", "")]
        if (slices := spec.get("multisliceParams")) is not None:
            if "nodeId" in spec or slices.get("nodeCount", 0) < 2:
                raise invalid("multisliceParams needs a nodeCount above 1, and no nodeId.")
            prefix = slices.get("nodeIdPrefix") or queued_id
            ids = [f"{prefix}-{index}" for index in range(slices["nodeCount"])]
        for node_id in ids:
            if (name := f"{ctx.parent}/nodes/{checks.name('node id', node_id)}") in ctx.store.nodes:
                raise exists(name)
            nodes[name] = checks.node(ctx.store, ctx.parent, "v2", spec.get("node", {}))
            if "spot" in body:
                nodes[name]["schedulingConfig"] = {"spot": True}
    return nodes


def _delete(ctx: Context) -> Operation:
    store = ctx.store
    queued = ctx.find(store.queued, "queuedResources")
    if queued.state in ("CREATING", "DELETING", "PROVISIONING", "SUSPENDING"):
        raise busy()
    nodes = lifecycle.nodes_of(store, queued)
    if nodes and ctx.query.get("force", "").lower() != "true":
        raise not_now(f"The queued resource is {queued.state}: delete its nodes, or use force.")
    doomed: list[Node | QueuedResource] = [queued, *nodes]
    before = [(each, each.state) for each in doomed]
    for each, _ in before:
        store.set_state(each, "DELETING")
    for node in nodes:
        node.busy = True

    def delete() -> None:
        lifecycle.remove_nodes(store, queued)
        store.remove(queued)

    def undo() -> None:
        for each, state in before:
            store.set_state(each, state)
        for node in nodes:
            node.busy = False

    return store.begin("delete_queued_resource", "v2", queued, delete, undo)
