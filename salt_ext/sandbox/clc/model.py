"""What a CenturyLink Cloud account holds."""

from dataclasses import dataclass, field

from salt_ext.sandbox.rest import Json

ALIAS = "SALT"
HOME = "UC1"
USERNAME = "sandbox"
PASSWORD = "clc-sandbox-Passw0rd"
TEMPLATE = "UBUNTU-14-64-TEMPLATE"
DATA_CENTERS = {
    "UC1": "UC1 - US West (Santa Clara)",
    "VA1": "VA1 - US East (Sterling)",
    "WA1": "WA1 - US West (Seattle)",
}
BARE_METAL_CENTERS = ("UC1", "VA1")
BARE_METAL_SKU = "529e2592a3e640a7c2617b5e8bc8feaed95eab22"
BARE_METAL_CPU, BARE_METAL_MEMORY = 4, 16
BARE_METAL_SYSTEMS = (
    "centOS6_64Bit",
    "redHat6_64Bit",
    "ubuntu14_64Bit",
    "windows2012R2Datacenter_64bit",
    "windows2012R2Standard_64bit",
)
RESERVED_PATHS = ("bin", "boot", "dev", "etc", "home", "lib", "proc", "root", "usr", "var")
GROUP_DEFAULTS = ("cpu", "memoryGB", "networkId", "primaryDns", "secondaryDns", "templateName")


@dataclass
class Account:
    """Policies and custom fields are kept by id, as the API shows them."""

    alias: str
    location: str
    parent: str | None
    alert_policies: dict[str, Json] = field(default_factory=dict)
    anti_affinity_policies: dict[str, Json] = field(default_factory=dict)
    autoscale_policies: dict[str, Json] = field(default_factory=dict)
    custom_fields: dict[str, Json] = field(default_factory=dict)


@dataclass
class Group:
    id: str
    name: str
    alias: str
    location: str
    parent: str | None
    created: float
    type: str = "default"
    description: str = ""
    defaults: Json = field(default_factory=dict)


@dataclass
class Network:
    id: str
    name: str
    alias: str
    location: str
    cidr: str


@dataclass
class PublicIp:
    address: str
    internal: str
    ports: list[Json]
    """As asked for, with each protocol in upper case."""
    source_restrictions: list[Json]


@dataclass
class Server:
    """A server, with all that it was built from, whether or not the API shows it."""

    id: str
    uuid: str
    name: str
    """The short seed that the id was made from."""
    alias: str
    location: str
    group_id: str
    created: float
    modified: float
    network_id: str
    ip_address: str
    password: str = field(repr=False)
    template: str | None = None
    cpu: int = 1
    memory: int = 1
    """In GB."""
    description: str = ""
    type: str = "standard"
    storage_type: str = "standard"
    status: str = "underConstruction"
    power: str = "stopped"
    primary_dns: str | None = None
    secondary_dns: str | None = None
    managed_os: bool = False
    configuration_id: str | None = None
    os_type: str | None = None
    ttl: float | None = None
    """The moment at which the provider deletes it."""
    additional_disks: list[Json] = field(default_factory=list)
    packages: list[Json] = field(default_factory=list)
    custom_fields: dict[str, str] = field(default_factory=dict)
    alert_policy_ids: list[str] = field(default_factory=list)
    anti_affinity_policy_id: str | None = None
    cpu_autoscale_policy_id: str | None = None
    public_ips: list[PublicIp] = field(default_factory=list)
    build_failed: bool = False
    busy_until: float = 0.0


@dataclass
class Job:
    id: str
    alias: str
    operation: str
    server_id: str
    starts: float
    outcome: str | None = None
    """``succeeded`` or ``failed``, once it has ended."""
