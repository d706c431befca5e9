"""What whole-stack jobs need to know of Google Cloud, beyond its kinds."""

from collections.abc import Iterator, Sequence

from salt_ext.core import registry
from salt_ext.core.resource import Resource, Where, mark_of
from salt_ext.gcp import node
from salt_ext.gcp.project import Project

CREDENTIALS = ("GOOGLE_APPLICATION_CREDENTIALS",)
VARIABLES = (*CREDENTIALS, "GOOGLE_CLOUD_PROJECT")
PLACE = "zone"


def places(cloud: Project, asked: Sequence[str] | None) -> dict[str, bool]:
    """Google lists zones that only some projects may use."""
    known = cloud.zones()
    chosen = asked or (cloud.chosen_zone and [cloud.chosen_zone])
    return dict.fromkeys(chosen or known, not chosen)


def stack_names(cloud: Project) -> set[str]:
    """Return the stacks that own a TPU in the chosen zone or, if there is none, in any."""
    return {stack for each in node.find(cloud, None) if (stack := mark_of(each, "stack"))}


def machines(cloud: Project, zone: str, where: Where) -> Iterator[Resource]:
    for each in registry.kind("gcp_tpu").find(cloud.in_zone(zone)):
        state = "running" if each["state"] == "READY" else each["state"]
        yield {**each, "state": state, "type": each["accelerator_type"], "tags": each["labels"]}


def pinned(cloud: Project) -> dict[str, str]:
    """Each TPU's state has its own project and zone."""
    return {}
