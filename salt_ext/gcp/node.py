"""Reading TPUs. A queued request whose node does not exist counts as that TPU."""

import difflib
import logging
from collections.abc import Iterator, Sequence

from salt_ext.core import clock, registry
from salt_ext.core.errors import InputError, ProviderError
from salt_ext.core.finder import Finder
from salt_ext.core.record import Record
from salt_ext.core.resource import Resource
from salt_ext.core.wait import NotYet
from salt_ext.gcp import labels, operations
from salt_ext.gcp.operations import TIMEOUT
from salt_ext.gcp.project import Project, explain
from salt_ext.rest import Json

log = logging.getLogger(__name__)

PASSING = frozenset(
    {"CREATING", "RESTARTING", "REIMAGING", "DELETING", "REPAIRING", "STOPPING", "STARTING"}
    | {"HIDING", "UNHIDING", "ACCEPTED", "WAITING_FOR_RESOURCES", "PROVISIONING", "SUSPENDING"}
)
IN_QUEUE = ("ACCEPTED", "WAITING_FOR_RESOURCES", "FAILED", "SUSPENDED")
"""The states of a queued resource that has no node."""


def last(path: str | None) -> str | None:
    return path.rpartition("/")[2] if path else None


def _from_api(gcp: Project, shown: Json) -> Resource:
    name = last(shown["name"])
    v1 = {"V1": "v1", "V2": "v2"}.get(
        shown.get("apiVersion", "").partition("_")[0], gcp.version
    ) == "v1"
    image = shown.get("runtimeVersion") or shown.get("tensorflowVersion")
    network = shown.get("networkConfig") or next(iter(shown.get("networkConfigs", ())), shown)
    scheduling, account = shown.get("schedulingConfig", {}), shown.get("serviceAccount") or {}
    account = {"email": account} if isinstance(account, str) else account
    endpoints = [
        {
            "private_ip": each.get("ipAddress"),
            "public_ip": each.get("accessConfig", {}).get("externalIp"),
            "port": each.get("port"),
        }
        for each in shown.get("networkEndpoints", ())
    ]
    private = [each["private_ip"] for each in endpoints if each["private_ip"]]
    public = [each["public_ip"] for each in endpoints if each["public_ip"]]
    state, marks = shown.get("state", "STATE_UNSPECIFIED"), labels.to_marks(shown.get("labels", {}))
    # Only API v2 patches labels, and a node that is not ready may keep the patch waiting.
    can_be_marked = gcp.version == "v2" and state in ("READY", "STOPPED")
    return {
        # Built here, because Google may name the project by its number.
        "id": f"{gcp.parent}/nodes/{name}",
        "incarnation": shown.get("id")
        if can_be_marked or Record.in_marks(marks).incarnation
        else None,
        "can_be_marked": can_be_marked,
        "name": name,
        "project": gcp.project,
        "zone": gcp.zone,
        "api_version": "v1" if v1 else "v2",
        "state": state,
        "state_reason": shown.get("healthDescription"),
        "health": shown.get("health"),
        "accelerator_type": shown.get("acceleratorType"),
        "runtime_version": None if v1 else image,
        "tensorflow_version": image if v1 else None,
        "description": shown.get("description", ""),
        "labels": labels.users(shown.get("labels", {})),
        "marks": marks,
        "metadata_keys": sorted(shown.get("metadata", ())),
        "network_tags": sorted(shown.get("tags", ())),
        "network": last(network.get("network")),
        "subnetwork": last(network.get("subnetwork")),
        "cidr_block": shown.get("cidrBlock"),
        "external_ips": network.get("enableExternalIps", False),
        "service_account": account.get("email"),
        "service_account_scopes": account.get("scope", []),
        "data_disks": [
            {
                "source_disk": last(each.get("sourceDisk")),
                "mode": each.get("mode", "read_write").lower(),
            }
            for each in shown.get("dataDisks", ())
        ],
        "preemptible": scheduling.get("preemptible", False),
        "spot": scheduling.get("spot", False),
        "queued": "queuedResource" in shown,
        "queued_resource": last(shown.get("queuedResource")),
        "multislice": shown.get("multisliceNode", False),
        "network_endpoints": endpoints,
        "private_ip": next(iter(private), None),
        "public_ip": next(iter(public), None),
        "private_ips": private,
        "public_ips": public,
        "created": shown.get("createTime"),
    }


def _requested(gcp: Project) -> Iterator[Json]:
    """Each node that a queued resource asks for, shaped as a node in the request's state."""
    try:
        queued = list(gcp.items("queuedResources")) if gcp.version == "v2" else []
    except ProviderError as error:
        # A role may cover nodes alone; it cannot have queued anything.
        if error.code != "PERMISSION_DENIED":
            raise
        return
    for request in queued:
        state, specs = request.get("state", {}), request.get("tpu", {}).get("nodeSpec", ())
        failure = state.get("failedData", {}).get("error")
        phase = state.get("state", "CREATING")
        for spec in (each for each in specs if "nodeId" in each):
            yield {
                **spec.get("node", {}),
                **({"schedulingConfig": {"spot": True}} if "spot" in request else {}),
                "name": spec["nodeId"],
                # An active request's node exists, so it is only too new to be read.
                "state": "PROVISIONING" if phase == "ACTIVE" else phase,
                "healthDescription": failure and gcp.redact(explain(failure)),
                "queuedResource": request["name"],
                "multisliceNode": len(specs) > 1,
                "createTime": request.get("createTime"),
            }


def _shown(gcp: Project, names: Sequence[str] | None) -> list[Json]:
    wanted = None if names is None else {str(last(name)) for name in names}
    if wanted and len(wanted) == 1:
        nodes = [each for name in wanted if (each := gcp.find("nodes", name))]
    else:
        nodes = list(gcp.items("nodes"))
    found = {last(each["name"]): each for each in nodes}
    if wanted is None or not wanted <= found.keys():
        for each in _requested(gcp):
            found.setdefault(each["name"], each)
    return [each for name, each in found.items() if wanted is None or name in wanted]


def read(gcp: Project, names: Sequence[str] | None) -> list[Resource]:
    return [_from_api(gcp, each) for each in _shown(gcp, names)]


def finder() -> Finder[Project]:
    return registry.finder("gcp_tpu")


def fetch(gcp: Project, name: str) -> Resource | None:
    """One read, with no allowance for eventual consistency."""
    return next(iter(finder().fetch(gcp, [name], {})), None)


def raw(gcp: Project, found: Resource) -> Json:
    """A TPU that was just seen, as Google shows it: with the values of its metadata."""

    def probe() -> Json:
        if shown := _shown(gcp, [found["name"]]):
            return shown[0]
        raise NotYet("not visible")

    return gcp.with_timeout(gcp.window).wait(f"TPU {found['name']} to show", probe, gcp.window)


def find(gcp: Project, names: Sequence[str] | None) -> list[Resource]:
    """With no names, and no zone chosen, the TPUs of every zone."""
    if names is not None or gcp.chosen_zone:
        return finder().find(gcp, names)
    found, zones, refusals = [], gcp.zones(), 0
    for zone in zones:
        try:
            found += finder().find(gcp.in_zone(zone))
        except ProviderError as error:
            # Google lists zones that only some projects may use.
            refusals += 1
            if error.code != "PERMISSION_DENIED" or refusals == len(zones):
                raise
            log.warning("Leaving out the zone %s: %s", zone, error)
    return found


def settle(gcp: Project, name: str) -> Resource | None:
    """Wait until the TPU is at rest, whoever set it going; None if it is gone by then."""
    node_id = f"{gcp.parent}/nodes/{name}"
    window_end = clock.now() + gcp.window

    def probe() -> Resource | None:
        if found := fetch(gcp, name):
            if found["state"] in PASSING:
                raise NotYet(found["state"])
            gcp.saw([node_id])
            return found
        # Missing is either gone or too new, and its last operation tells which.
        latest = operations.latest(gcp, name)
        if latest and not latest.get("done"):
            raise NotYet("not visible")
        if not operations.left_nothing(latest) and clock.now() < window_end:
            raise NotYet("not visible")
        finder().note_gone(gcp, [{"id": node_id}])
        return None

    return gcp.wait(f"TPU {name} to come to rest", probe, TIMEOUT)


def check_offered(gcp: Project, accelerator_type: str | None, version: str | None) -> None:
    images = "tensorflowVersions" if gcp.version == "v1" else "runtimeVersions"
    for collection, value in (("acceleratorTypes", accelerator_type), (images, version)):
        try:
            if value is None or gcp.find(collection, value):
                continue
            known = sorted(str(last(each["name"])) for each in gcp.items(collection))
        except ProviderError as error:
            # A role may create TPUs without the right to list what there is.
            if error.code == "PERMISSION_DENIED":
                gcp.warn(f"Could not check that {gcp.zone} offers {value}: {error}")
                continue
            raise
        near = known if len(known) <= 10 else difflib.get_close_matches(value, known, 10, 0)
        noun = "accelerator type" if collection == "acceleratorTypes" else "version"
        raise InputError(
            f"{gcp.zone} offers no {noun} {value!r}. Choose another zone, or one of: "
            f"{', '.join(near) or 'none'}."
        )
