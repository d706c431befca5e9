"""The execution functions of ``gcp_tpu``."""

from collections.abc import Mapping, Sequence
from typing import Any

from salt_ext.core.errors import InputError
from salt_ext.core.kind import Kind
from salt_ext.core.operation import operation
from salt_ext.core.resource import Resource, Where, mark_of
from salt_ext.core.values import Flag, Many, StackName, TextMap, Word
from salt_ext.gcp import lifecycle, node
from salt_ext.gcp.arguments import Patch, Spec, TensorFlowVersion, TpuArgs, TpuName
from salt_ext.gcp.project import Project


class TpuFunctions(Kind[Project, TpuArgs]):
    def read(self, gcp: Project, names: Sequence[str] | None, where: Where) -> list[Resource]:
        return node.read(gcp, names)

    def write_marks(
        self, gcp: Project, found: Resource, put: Mapping[str, str], remove: Sequence[str]
    ) -> None:
        marks = {key: it for key, it in {**found["marks"], **put}.items() if key not in remove}
        lifecycle.set_marks(gcp, found, marks)

    @operation(example="blue")
    def owned(self, gcp: Project, stack: StackName) -> list[Resource]:
        """Return the TPUs that a stack owns: in `zone`, or if none is set, in the project."""
        return [each for each in node.find(gcp, None) if mark_of(each, "stack") == stack]

    @operation(example="trainer zone=us-central1-b")
    def get(self, gcp: Project, name: Word) -> Resource | None:
        """
        Return the TPU with this name, or None. One that is still queued has its request's state.
        """
        return self.find_one(gcp, name)

    @operation()
    def list_(self, gcp: Project, names: Many[Word] | None = None) -> list[Resource]:
        """
        List the TPUs with these names, or all in `zone`; and if no zone is set, all in the project.
        """
        return node.find(gcp, names)

    @operation(
        example="trainer zone=us-central1-b accelerator_type=v3-8 runtime_version=tpu-vm-base"
    )
    def create(self, gcp: Project, name: TpuName, wait: Flag = True, **kwargs: Any) -> Resource:
        """
        Create a TPU, and return it once it is ready. Takes the arguments of `gcp_tpu.present` that
        describe a TPU.
        """
        spec = Spec.check(kwargs)
        spec.check_version(gcp.version)
        spec.check_complete(gcp.version, name)
        return lifecycle.create(gcp, name, spec.node(gcp), bool(spec.queued), wait, gcp.work.marks)

    @operation(example="v3-8 tpu-ubuntu2204-base zone=us-central1-b")
    def check_offered(
        self,
        gcp: Project,
        accelerator_type: Word | None = None,
        version: TensorFlowVersion | None = None,
    ) -> bool:
        """Fail, naming what there is, unless the zone offers this type and this runtime version."""
        node.check_offered(gcp, accelerator_type, version)
        return True

    @operation(example="trainer zone=us-central1-b", destroys="find_to_delete")
    def delete(self, gcp: Project, name: Word) -> bool:
        """Delete a TPU, with its queued resource if it has one. Return whether it was there."""
        if found := self.recall(gcp, name):
            lifecycle.delete(gcp, found)
        return bool(found)

    @operation(example="trainer zone=us-central1-b", destroys="find_to_delete")
    def recreate(self, gcp: Project, name: Word, wait: Flag = True, **kwargs: Any) -> Resource:
        """
        Delete a TPU and create it with the same settings. Its boot disk is lost. Takes the
        arguments of `update`, to change those on the way.
        """
        patch, found = Patch.check(kwargs), self.need(gcp, name)
        version = found["runtime_version"] or found["tensorflow_version"]
        node.check_offered(gcp, found["accelerator_type"], version)
        return lifecycle.recreate(gcp, found, patch, wait)

    @operation(example="trainer zone=us-central1-b timeout=86400")
    def settle(self, gcp: Project, name: Word) -> Resource | None:
        """Wait until a TPU is not queued or in transition, and return it; None if it is gone."""
        found = self.find_one(gcp, name)
        return found and node.settle(gcp, found["name"])

    @operation(example="trainer zone=us-central1-b")
    def start(self, gcp: Project, name: Word) -> Resource:
        """Start a TPU that is stopped."""
        return lifecycle.power(gcp, self.need(gcp, name), "start", "READY")

    @operation(example="trainer zone=us-central1-b")
    def stop(self, gcp: Project, name: Word) -> Resource:
        """Stop a TPU. Google cannot stop one that has several workers."""
        return lifecycle.power(gcp, self.need(gcp, name), "stop", "STOPPED")

    @operation(example="trainer zone=us-central1-b labels='{team: ml}'")
    def update(self, gcp: Project, name: Word, **kwargs: Any) -> Resource:
        """
        Change `description`, `labels`, `metadata`, `network_tags` or `external_ips`, as
        `gcp_tpu.present` takes them. API v2 only.
        """
        return lifecycle.update(gcp, self.need(gcp, name), Patch.check(kwargs))

    @operation(example="trainer '{enable-oslogin: \"TRUE\"}' zone=us-central1-b")
    def metadata_drift(self, gcp: Project, name: Word, metadata: TextMap) -> list[str]:
        """
        Return the keys of `metadata` whose values the TPU does not have. No function returns
        values.
        """
        found = node.raw(gcp, self.need(gcp, name)).get("metadata", {})
        return sorted(key for key, value in metadata.items() if found.get(key) != value)

    @operation(example="old 2.12.0 zone=us-central1-b api_version=v1")
    def reimage(self, gcp: Project, name: Word, tensorflow_version: TensorFlowVersion) -> Resource:
        """Change a TPU node's TensorFlow version. API v1 only."""
        if gcp.version != "v1":
            raise InputError("Only `api_version: v1` can reimage. A TPU VM has to be replaced.")
        return lifecycle.reimage(gcp, self.need(gcp, name), tensorflow_version)
