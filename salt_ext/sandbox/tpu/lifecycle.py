"""How nodes and queued resources move from state to state."""

from functools import partial

from salt_ext.sandbox.rest import Json
from salt_ext.sandbox.tpu.model import Node, QueuedResource
from salt_ext.sandbox.tpu.store import Store

_PREEMPTIBLE_SECONDS = 24 * 3600


def new_node(store: Store, name: str, api_version: str, fields: Json) -> Node:
    node = Node(name, store.time.now(), next(store.serial), api_version, fields)
    store.nodes[name] = node
    return node


def run(store: Store, node: Node) -> None:
    store.set_state(node, "READY")
    started = node.started = store.time.now()

    def end_of_life() -> None:
        if (node.state, node.started) == ("READY", started) and store.nodes.get(node.name) is node:
            take_away(store, node, "TERMINATED")

    if node.scheduled("preemptible"):
        store.time.after(_PREEMPTIBLE_SECONDS, end_of_life)


def take_away(store: Store, node: Node, state: str) -> None:
    """The node stays, unless it is a queued resource's: that is then suspended."""
    store.set_state(node, state)
    queued = store.queued.get(node.queued_resource or "")
    if queued and queued.state == "ACTIVE":
        store.set_state(queued, "SUSPENDING")
        store.time.after(store.world.faults.lag, partial(_suspend, store, queued, "SERVICE"))


def delete_node(store: Store, node: Node) -> None:
    store.remove(node)
    queued = store.queued.get(node.queued_resource or "")
    if queued and not nodes_of(store, queued):
        _suspend(store, queued, "USER")


def nodes_of(store: Store, queued: QueuedResource) -> list[Node]:
    return [node for node in store.nodes.values() if node.queued_resource == queued.name]


def remove_nodes(store: Store, queued: QueuedResource) -> None:
    for node in nodes_of(store, queued):
        store.remove(node)


def _suspend(store: Store, queued: QueuedResource, initiator: str) -> None:
    if queued.state in ("ACTIVE", "SUSPENDING") and store.queued.get(queued.name) is queued:
        remove_nodes(store, queued)
        store.set_state(queued, "SUSPENDED")
        queued.initiator = initiator


def fail(store: Store, queued: QueuedResource, error: Json) -> None:
    remove_nodes(store, queued)
    store.set_state(queued, "FAILED")
    queued.error = error


def provision(store: Store, queued: QueuedResource) -> None:
    """Give a waiting resource its nodes, if there is capacity."""
    if queued.state != "WAITING_FOR_RESOURCES" or store.queue_held:
        return
    if taken := queued.nodes.keys() & store.nodes.keys():
        fail(store, queued, {"code": 6, "message": f"Resource '{min(taken)}' already exists"})
        return
    store.set_state(queued, "PROVISIONING")
    for name, fields in queued.nodes.items():
        node = new_node(store, name, "v2", fields)
        node.queued_resource, node.multislice, node.busy = queued.name, len(queued.nodes) > 1, True
        store.world.born("node", name)
    error = store.failure("provision")

    def end() -> None:
        if queued.state != "PROVISIONING":
            return
        if error:
            fail(store, queued, error)
            return
        for node in nodes_of(store, queued):
            node.busy = False
            run(store, node)
        store.set_state(queued, "ACTIVE")

    store.time.after(store.duration("provision"), end)
