"""What a Google Cloud project holds of TPUs."""

from dataclasses import dataclass, field

from salt_ext.sandbox.rest import Json

PROJECT = "sandbox-project"
PROJECT_NUMBER = "123456789012"
ZONE = "us-central1-b"
SERVICE_ACCOUNT = f"salt@{PROJECT}.iam.gserviceaccount.com"
MACHINE_ACCOUNT = f"{PROJECT_NUMBER}-compute@developer.gserviceaccount.com"
CLOUD_SCOPE = "https://www.googleapis.com/auth/cloud-platform"
ACCELERATOR_TYPES = {
    "v2-8": {"type": "V2", "topology": "2x2"},
    "v3-8": {"type": "V3", "topology": "2x2"},
    "v3-32": {"type": "V3", "topology": "4x4"},
}
RUNTIME_VERSIONS = ("tpu-ubuntu2204-base", "tpu-vm-base", "tpu-vm-tf-2.17.1-pjrt")
TENSORFLOW_VERSIONS = ("1.15", "2.11.0", "2.12.0")


@dataclass
class Resource:
    name: str
    """The full path."""
    created: float

    @property
    def id(self) -> str:
        return self.name.rpartition("/")[2]

    @property
    def parent(self) -> str:
        return self.name.rsplit("/", 2)[0]


@dataclass
class Node(Resource):
    serial: int
    """Differs when a node was deleted and made again under the same name."""
    api_version: str
    fields: Json
    """The writable fields, in v2's names even for a v1 node, with the defaults filled in."""
    state: str = "CREATING"
    health: str = "HEALTHY"
    queued_resource: str | None = None
    multislice: bool = False
    busy: bool = False
    started: float = 0.0

    def scheduled(self, how: str) -> bool:
        return bool(self.fields.get("schedulingConfig", {}).get(how))

    @property
    def hosts(self) -> int:
        return max(1, int(self.fields["acceleratorType"].rpartition("-")[2]) // 8)


@dataclass
class QueuedResource(Resource):
    fields: Json
    """The body of its create request."""
    nodes: dict[str, Json] = field(default_factory=dict)
    """The fields of each node that it asks for, by path."""
    state: str = "CREATING"
    initiator: str | None = None
    error: Json | None = None


@dataclass
class Operation(Resource):
    operation: str
    target: str
    api_version: str
    ended: float | None = None
    error: Json | None = None
    response: Json | None = None
    cancel_requested: bool = False
