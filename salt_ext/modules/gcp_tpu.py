"""
Google Cloud TPUs: TPU VMs through API v2, and TPU nodes through the retired v1.

A function that changes a TPU waits for Google's operation, and fails with its error.
"""

from typing import Any

from salt_ext.bridge.gcp import gcp_function
from salt_ext.core.errors import InputError
from salt_ext.core.resource import Resource
from salt_ext.core.values import Flag, Many, TextMap, Word
from salt_ext.providers.gcp import lifecycle, node
from salt_ext.providers.gcp.node import FINDER
from salt_ext.providers.gcp.project import Project
from salt_ext.providers.gcp.spec import Patch, Spec, TensorFlowVersion, TpuName

__func_alias__ = {"list_": "list"}


@gcp_function
def get(gcp: Project, name: Word) -> Resource | None:
    """
    Return the TPU with this name, or None. One that is still queued has its request's state.

    .. code-block:: bash

        salt-call gcp_tpu.get trainer zone=us-central1-b
    """
    return FINDER.get(gcp, name)


@gcp_function
def list_(gcp: Project, names: Many[Word] | None = None) -> list[Resource]:
    """
    List the TPUs with these names, or all in `zone`; and if no zone is set, all in the project.

    .. code-block:: bash

        salt-call gcp_tpu.list
    """
    return node.find(gcp, names)


@gcp_function
def create(gcp: Project, name: TpuName, wait: Flag = True, **kwargs: Any) -> Resource:
    """
    Create a TPU, and return it once it is ready. Takes the arguments of `gcp_tpu.present` that
    describe a TPU.

    .. code-block:: bash

        salt-call gcp_tpu.create trainer zone=us-central1-b accelerator_type=v3-8 \\
            runtime_version=tpu-ubuntu2204-base
    """
    spec = Spec.check(kwargs)
    spec.check_version(gcp.version)
    spec.check_complete(gcp.version, name)
    return lifecycle.create(gcp, name, spec.node(gcp), bool(spec.queued), wait)


@gcp_function
def check_offered(
    gcp: Project, accelerator_type: Word | None = None, version: TensorFlowVersion | None = None
) -> bool:
    """
    Fail, naming what there is, unless the zone offers this type and this runtime version.

    .. code-block:: bash

        salt-call gcp_tpu.check_offered v3-8 tpu-ubuntu2204-base zone=us-central1-b
    """
    node.check_offered(gcp, accelerator_type, version)
    return True


@gcp_function
def delete(gcp: Project, name: Word) -> bool:
    """
    Delete a TPU, with its queued resource if it has one. Return whether it was there.

    .. code-block:: bash

        salt-call gcp_tpu.delete trainer zone=us-central1-b
    """
    if found := FINDER.get(gcp, name):
        lifecycle.delete(gcp, found)
    return bool(found)


@gcp_function
def recreate(gcp: Project, name: Word, wait: Flag = True, **kwargs: Any) -> Resource:
    """
    Delete a TPU and create it with the same settings. Its boot disk is lost. Takes the arguments
    of `update`, to change those on the way.

    .. code-block:: bash

        salt-call gcp_tpu.recreate trainer zone=us-central1-b
    """
    return lifecycle.recreate(gcp, FINDER.need(gcp, name), Patch.check(kwargs), wait)


@gcp_function
def settle(gcp: Project, name: Word) -> Resource | None:
    """
    Wait until a TPU is not queued or in transition, and return it; None if it is gone.

    .. code-block:: bash

        salt-call gcp_tpu.settle trainer zone=us-central1-b timeout=86400
    """
    found = FINDER.get(gcp, name)
    return found and node.settle(gcp, found["name"])


@gcp_function
def start(gcp: Project, name: Word) -> Resource:
    """
    Start a TPU that is stopped.

    .. code-block:: bash

        salt-call gcp_tpu.start trainer zone=us-central1-b
    """
    return lifecycle.power(gcp, FINDER.need(gcp, name), "start", "READY")


@gcp_function
def stop(gcp: Project, name: Word) -> Resource:
    """
    Stop a TPU. Google cannot stop one that has several workers.

    .. code-block:: bash

        salt-call gcp_tpu.stop trainer zone=us-central1-b
    """
    return lifecycle.power(gcp, FINDER.need(gcp, name), "stop", "STOPPED")


@gcp_function
def update(gcp: Project, name: Word, **kwargs: Any) -> Resource:
    """
    Change `description`, `labels`, `metadata`, `network_tags` or `external_ips`, as
    `gcp_tpu.present` takes them. API v2 only.

    .. code-block:: bash

        salt-call gcp_tpu.update trainer zone=us-central1-b labels='{team: ml}'
    """
    return lifecycle.update(gcp, FINDER.need(gcp, name), Patch.check(kwargs))


@gcp_function
def metadata_drift(gcp: Project, name: Word, metadata: TextMap) -> list[str]:
    """
    Return the keys of `metadata` whose values the TPU does not have. No function returns values.

    .. code-block:: bash

        salt-call gcp_tpu.metadata_drift trainer '{enable-oslogin: "TRUE"}' zone=us-central1-b
    """
    found = node.raw(gcp, FINDER.need(gcp, name)).get("metadata", {})
    return sorted(key for key, value in metadata.items() if found.get(key) != value)


@gcp_function
def reimage(gcp: Project, name: Word, tensorflow_version: TensorFlowVersion) -> Resource:
    """
    Change a TPU node's TensorFlow version. API v1 only.

    .. code-block:: bash

        salt-call gcp_tpu.reimage old 2.12.0 zone=us-central1-b api_version=v1
    """
    if gcp.version != "v1":
        raise InputError("Only `api_version: v1` can reimage. A TPU VM has to be replaced.")
    return lifecycle.reimage(gcp, FINDER.need(gcp, name), tensorflow_version)
