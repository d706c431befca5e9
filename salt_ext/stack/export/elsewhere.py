"""States for CenturyLink Cloud servers and Cloud TPUs."""

from collections import Counter
from collections.abc import Iterator

from salt_ext.stack.export.document import State, is_usable
from salt_ext.stack.export.network import picked
from salt_ext.stack.export.survey import Survey

_POWER = {"running": "running", "READY": "running", "stopped": "stopped", "STOPPED": "stopped"}
_TPU_FIELDS = ("project", "zone", "accelerator_type", "runtime_version", "tensorflow_version")
_TPU_OPTIONS = (
    *("description", "labels", "network", "subnetwork", "network_tags", "external_ips"),
    *("data_disks", "preemptible", "spot", "queued"),
)


def servers(survey: Survey) -> Iterator[State]:
    found = [each for each in survey.all("clc_server") if each["state"] != "deleting"]
    namesakes = Counter((each["group_id"], each["name"]) for each in found)
    for each in found:
        named = each["name"] and namesakes[each["group_id"], each["name"]] == 1
        arguments = {
            **picked(each, "location", "template", "cpu", "memory"),
            "group": _group(survey, each["group_id"], each["location"]) if named else None,
            "description": each["description"] or None,
            "custom_fields": each["custom_fields"] or None,
            "add_public_ip": bool(each["public_ip"]) or None,
        }
        function = f"clc_server.{_POWER.get(each['state'], 'present')}"
        yield State(function, each["name"] if named else each["id"], each["id"], arguments)


def _group(survey: Survey, group_id: str, location: str) -> str:
    group = survey.call("clc_server.get_group", name=group_id, location=location)
    return str(group["path"] if is_usable(group["path"]) else group_id)


def tpus(survey: Survey) -> Iterator[State]:
    for each in survey.all("gcp_tpu"):
        if each["state"] not in _POWER:
            survey.notes.append(f"{each['id']} is {each['state']}, and is left out.")
            continue
        arguments = {
            **picked(each, *_TPU_FIELDS),
            "api_version": "v1" if each["api_version"] == "v1" else None,
            **{field: each[field] or None for field in _TPU_OPTIONS},
        }
        yield State(f"gcp_tpu.{_POWER[each['state']]}", each["name"], each["id"], arguments)
