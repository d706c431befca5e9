"""What a TPU should be, and the steps that make it so."""

import dataclasses
import os
from collections.abc import Iterator, Mapping
from typing import Any, ClassVar, Literal, cast

from salt_ext.core import planner
from salt_ext.core.deferred import Reference
from salt_ext.core.errors import CloudError, InputError
from salt_ext.core.plan import HIDDEN, Changes, Plan, Step, change, is_planned, plain
from salt_ext.core.reader import Reader
from salt_ext.core.resource import Resource, digest, is_ours, mark_of
from salt_ext.core.survey import State, Survey
from salt_ext.gcp import lifecycle
from salt_ext.gcp.arguments import Patch, Spec, TpuArgs
from salt_ext.gcp.functions import TpuFunctions
from salt_ext.gcp.node import IN_QUEUE, PASSING, last
from salt_ext.gcp.operations import TIMEOUT
from salt_ext.gcp.project import Project

Power = Literal["READY", "STOPPED"] | None

_PLAIN = ("description", "network_tags", "external_ips")
_MODES = ("read_write", "read_only")
_MAPS = ("labels", "metadata")
_PATCHED = (*_PLAIN, *_MAPS)
_SETTINGS = [field for field in Spec.model_fields if not field.startswith("purge_")]
_NO_NODE = ("FAILED", "SUSPENDED")
"""States of a queued resource that will never be filled."""
_RESTARTABLE = ("STOPPED", "PREEMPTED", "TERMINATED")
_DOWN = ("PREEMPTED", "TERMINATED", "SUSPENDED")
_BROKEN = ("UNKNOWN", "HIDDEN")
_GOALS = {"READY": "running", "STOPPED": "stopped"}
_EXPORTED = (
    *("project", "zone", "accelerator_type", "runtime_version", "tensorflow_version"),
    *("description", "labels", "network", "subnetwork", "network_tags", "external_ips"),
    *("data_disks", "preemptible", "spot", "queued"),
)
_PEPPER = os.urandom(16).hex()
"""A claim can reach a state's return, where a plain digest would let a secret be guessed."""


class Tpu(TpuFunctions):
    """
    Ensure that a TPU exists, ready or stopped. One that was preempted fails the state.

    .. code-block:: yaml

        trainer:
          gcp_tpu.present:
            - zone: us-central1-b
            - accelerator_type: v3-8
            - runtime_version: tpu-ubuntu2204-base
            - labels: {team: ml}

    These change in place:

    .. code-block:: yaml

        trainer:
          gcp_tpu.present:
            - description: Nightly training
            - labels: {team: research}
            - metadata: {enable-oslogin: "TRUE"}
            - network_tags: [ssh]
            - external_ips: True
    """

    name, noun, arguments = "gcp_tpu", "TPU", TpuArgs
    timeout, holds_data, tags_argument = TIMEOUT, True, "labels"
    outputs: ClassVar = dict.fromkeys(
        (
            *_EXPORTED,
            *("api_version", "state", "state_reason", "health", "metadata_keys", "cidr_block"),
            *("service_account", "service_account_scopes", "queued_resource", "multislice"),
            *("network_endpoints", "private_ip", "public_ip", "private_ips", "public_ips"),
            "created",
        )
    )

    def find_reference(self, reader: Reader, reference: Reference) -> Resource | None:
        return reader.ref(self.name, reference.name.lower()).resource

    def blockers(self, reader: Reader, wanted: TpuArgs, found: Resource) -> list[Resource]:
        return []

    def data_lost(self, reader: Reader, found: Resource) -> str | None:
        """A v1 node has no disk, and Google has already taken that of a preempted Spot TPU."""
        taken = found.get("spot") and found["state"] in _DOWN
        diskless = found.get("api_version") == "v1" or found.get("state") in IN_QUEUE
        return None if taken or diskless else "its boot disk"

    def claims(self, wanted: TpuArgs, found: Resource) -> Mapping[str, Any]:
        return {
            f"the metadata key {key} of {found['id']}": digest(_PEPPER, value)
            for key, value in (wanted.metadata or {}).items()
        }

    def present(self, reader: Reader, wanted: TpuArgs) -> Plan:
        return self._converge(reader, wanted, None)

    def running(self, reader: Reader, wanted: TpuArgs) -> Plan:
        return self._converge(reader, wanted, "READY")

    def stopped(self, reader: Reader, wanted: TpuArgs) -> Plan:
        return self._converge(reader, wanted, "STOPPED")

    def _converge(self, reader: Reader, wanted: TpuArgs, power: Power) -> Plan:
        gcp = cast(Project, reader.cloud)
        wanted = wanted.but(api_version=gcp.version, zone=gcp.zone)
        wanted.check_version(gcp.version)
        found = next(iter(planner.to_manage(self, reader, wanted)), None)
        if found and found["state"] in PASSING:
            if not wanted.wait and found["state"] != "DELETING":
                _check_marks(reader, wanted, found)
                return Plan([], found, notes=[f"It is still {found['state']}."])
            reader.foretell(f"It is {found['state']} now; a real run waits for that to end.")
            found = reader.settle("gcp_tpu.settle", _at_rest(found), name=wanted.name)
            reader.subjects = [found] if found else []
        if found and wanted.metadata and not is_planned(found["id"]):
            drift = reader.call(
                "gcp_tpu.metadata_drift", name=wanted.name, metadata=wanted.metadata
            )
            found = {**found, "metadata_drift": drift}
        steps = self._steps(reader, wanted, found, power)
        self._check(reader, wanted, found, steps)
        found = found and {key: value for key, value in found.items() if key != "metadata_drift"}
        claims = self.claims(wanted, {"id": f"{gcp.parent}/nodes/{wanted.name}"})
        return Plan(steps, found, notes=[] if steps else _remarks(found), claims=claims)

    def _check(
        self, reader: Reader, wanted: TpuArgs, found: Resource | None, steps: list[Step]
    ) -> None:
        """Before the first step, so that a typo or a withdrawn version cannot cost a TPU."""
        functions = {step.function.partition(".")[2] for step in steps}
        if functions & {"create", "recreate", "reimage"}:
            new = found if found and "recreate" in functions else {}
            new = {**new, **wanted.given(*_EXPORTED)}
            version = new.get("runtime_version") or new.get("tensorflow_version")
            kind = new.get("accelerator_type")
            reader.call("gcp_tpu.check_offered", accelerator_type=kind, version=version)
        if found and not functions & {"delete", "recreate"}:
            _check_marks(reader, wanted, found)
        elif found and wanted.api_version == "v1":
            reader.cloud.warn(
                f"Google refuses most new v1 nodes, so {wanted.name} may not come back once it "
                "is deleted. Move to `api_version: v2`."
            )

    def _steps(
        self, reader: Reader, wanted: TpuArgs, found: Resource | None, power: Power
    ) -> list[Step]:
        if found and found["state"] not in (*_GOALS, *_DOWN, *_NO_NODE, *_BROKEN):
            raise CloudError(
                f"Google reports the TPU {wanted.name} as {found['state']}, which this release "
                "does not know, so it is left alone. Run again later, or look at it with gcloud."
            )
        if found and found["state"] == "FAILED":
            # It holds no node, so nothing is lost in asking anew.
            wanted = wanted.but(replace=True)
        if found is None or (not is_planned(found["id"]) and self.immovable(wanted, found)):
            steps = planner.steps_for(self, reader, wanted, found)
            return [*steps, *self._stop(wanted, None, power)] if wanted.wait else steps
        state, updates = found["state"], list(self.plan_update(wanted, found))
        if state in _DOWN and power == "STOPPED":
            return [] if state in _NO_NODE else updates
        if state in _DOWN and power is None and not wanted.replace:
            raise CloudError(
                f"The TPU {wanted.name} is {state}. Use `gcp_tpu.running` to bring it back, or "
                "`gcp_tpu.absent` to remove it."
            )
        if state == "STOPPED" and power != "READY":
            if any(step.function == "gcp_tpu.reimage" for step in updates):
                raise InputError(f"The TPU {wanted.name} is stopped. Reimage it with `running`.")
            return updates
        revival = list(self._revive(wanted, found))
        if any(step.action == "replace" for step in revival):
            if not wanted.wait:
                return revival
            # The new TPU is made with the patch.
            updates = [step for step in updates if step.function != "gcp_tpu.update"]
        return [*revival, *updates, *self._stop(wanted, state, power)]

    def _revive(self, wanted: TpuArgs, found: Resource) -> Iterator[Step]:
        state = found["state"]
        if state == "READY":
            return
        changes = change("state", state, "READY")
        restartable = state in _RESTARTABLE and not (found["spot"] or found["queued"])
        if restartable and (state == "STOPPED" or not wanted.replace):
            yield self.step("start", found, changes)
        elif state in (*_RESTARTABLE, *_NO_NODE) or wanted.replace:
            reason = f" ({found['state_reason']})" if found["state_reason"] else ""
            note = f"It was {state}{reason}, and is made anew."
            note += "" if state == "FAILED" else " Its boot disk is lost."
            lifecycle.check_alone(found)
            patch = wanted.given(*Patch.model_fields, "wait")
            after = {key: value for key, value in found.items() if key != "metadata_drift"}
            yield dataclasses.replace(
                self.step(
                    "recreate",
                    found,
                    changes | self.changes(_purging(wanted), found, *_PATCHED),
                    **patch,
                ),
                action="replace",
                note=note,
                removes=[found["id"]],
                makes=[(self.name, {**after, "state": "READY", "private_ip": None})],
                forced_by=["state"],
            )
        else:
            raise CloudError(
                f"The TPU {wanted.name} is {state}, and cannot be started. "
                "Set `replace: True` to delete it and create it again."
            )

    def _stop(self, wanted: TpuArgs, state: str | None, power: Power) -> Iterator[Step]:
        if power == "STOPPED":
            changes = change("state", state, "STOPPED")
            yield Step("gcp_tpu.stop", {"name": wanted.name}, changes, cuts=True)

    def compare(self, wanted: TpuArgs, found: Resource, name: str) -> Changes:
        if name == "labels":
            return _label_changes(wanted, found)
        if name == "metadata":
            return _metadata_changes(wanted, found)
        if name in self.fixed:
            return _fixed_changes(wanted, found, name)
        return super().compare(wanted, found, name)

    def immovable(self, wanted: TpuArgs, found: Resource) -> Changes:
        """API v1 has no patch, so there every difference but the version needs a new node."""
        unpatched = _PATCHED if wanted.api_version == "v1" else ()
        return self.changes(_purging(wanted), found, *self.fixed, *unpatched)

    def plan_create(self, wanted: TpuArgs) -> Iterator[Step]:
        wanted.check_complete(str(wanted.api_version), wanted.name)
        defaults: Resource = {"description": "", "network_tags": [], "labels": {}, "health": None}
        defaults |= dict.fromkeys(("external_ips", "spot", "queued"), False)
        planned = {
            **defaults,
            **wanted.given(*_PLAIN, "labels", "zone", "accelerator_type", "spot", "queued"),
            "tensorflow_version": wanted.tensorflow_version,
            "metadata_keys": sorted(wanted.metadata or ()),
            "state": "READY",
        }
        step = self.create_step(wanted, *_SETTINGS, planned=planned, hide=("metadata",))
        step.arguments["wait"] = wanted.wait
        yield step

    def plan_update(self, wanted: TpuArgs, found: Resource) -> Iterator[Step]:
        if changes := self.changes(_purging(wanted), found, *_PATCHED):
            patch = wanted.given(*changes, *(f"purge_{f}" for f in _MAPS if f in changes))
            yield self.step("update", found, changes, **patch)
        if changes := self.changes(wanted, found, "tensorflow_version"):
            step = self.step("reimage", found, changes, **wanted.given("tensorflow_version"))
            yield dataclasses.replace(step, cuts=True)

    def plan_delete(self, reader: Reader, wanted: TpuArgs, found: Resource) -> Iterator[Step]:
        lifecycle.check_alone(found)
        step = self.delete_step(found)
        # The new one of a replace has the same id.
        yield dataclasses.replace(step, changes=change("name", found["name"], None))

    def is_exported(self, survey: Survey, found: Resource) -> bool:
        if not super().is_exported(survey, found):
            return False
        if found["state"] not in _GOALS:
            survey.notes.append(f"{found['id']} is {found['state']}, and is left out.")
        return found["state"] in _GOALS

    def exported(self, survey: Survey, found: Resource) -> State:
        values = {key: found[key] or None for key in _EXPORTED}
        values["api_version"] = "v1" if found["api_version"] == "v1" else None
        return State(f"{self.name}.{_GOALS[found['state']]}", found["name"], found["id"], values)


def _check_marks(reader: Reader, wanted: TpuArgs, found: Resource) -> None:
    adopting = wanted.adopt and not (mark_of(found, "stack") if wanted.stack else is_ours(found))
    protecting = wanted.protect not in (None, bool(mark_of(found, "protect")))
    if (adopting or protecting) and not is_planned(found["id"]):
        lifecycle.check_markable(cast(Project, reader.cloud), found)


def _purging(wanted: TpuArgs) -> TpuArgs:
    """Return the arguments with an empty mapping where a purge alone removes every key."""
    purged = [name for name in _MAPS if getattr(wanted, f"purge_{name}")]
    return wanted.but(**{name: getattr(wanted, name) or {} for name in purged})


def _label_changes(wanted: TpuArgs, found: Resource) -> Changes:
    labels, had = wanted.labels or {}, found["labels"]
    put = {key: value for key, value in labels.items() if had.get(key) != value}
    remove = had.keys() - labels.keys() if wanted.purge_labels else set()
    return change("labels", {key: it for key, it in had.items() if key in {*put, *remove}}, put)


def _metadata_changes(wanted: TpuArgs, found: Resource) -> Changes:
    keys, differing = found["metadata_keys"], found.get("metadata_drift", [])
    remove = set(keys) - set(wanted.metadata or ()) if wanted.purge_metadata else set()
    old = {key: HIDDEN for key in keys if key in {*differing, *remove}}
    return change("metadata", old, dict.fromkeys(differing, "(new value, hidden)"))


def _fixed_changes(wanted: TpuArgs, found: Resource, name: str) -> Changes:
    """A value that the reply lacks, or that we do not know, is no reason to replace a TPU."""
    old, new = found[name], plain(getattr(wanted, name))
    if name in ("network", "subnetwork"):
        new = last(new)
    elif name == "cidr_block" and not str(old).endswith("/29"):
        # A TPU VM reports its subnetwork's range, whatever block it was given.
        return {}
    elif name == "data_disks":
        if not all(each["source_disk"] and each["mode"] in _MODES for each in old):
            return {}
        old, new = _in_order(old), _in_order(new)
    elif name == "service_account":
        scopes = found["service_account_scopes"]
        lacking = scopes and not set(new.get("scopes", ())) <= set(scopes)
        more = change("service_account.scopes", scopes, new["scopes"]) if lacking else {}
        return ({} if old is None else change(name, old, new["email"])) | more
    return {} if old is None else change(name, old, new)


def _in_order(disks: list[dict[str, Any]]) -> list[dict[str, Any]]:
    named = [{**disk, "source_disk": last(disk["source_disk"])} for disk in disks]
    return sorted(named, key=lambda disk: disk["source_disk"] or "")


def _at_rest(found: Resource) -> Resource | None:
    """Where a transition is expected to end, for a dry run."""
    ends = {"STOPPING": "STOPPED", "SUSPENDING": "SUSPENDED", "HIDING": "HIDDEN"}
    state = found["state"]
    return None if state == "DELETING" else {**found, "state": ends.get(state, "READY")}


def _remarks(found: Resource | None) -> list[str]:
    if found and found["state"] in _DOWN:
        return [f"It is {found['state']}, so there is nothing to stop."]
    if found and found["health"] not in (None, "HEALTHY"):
        return [f"Google reports its health as {found['health']}."]
    return []
