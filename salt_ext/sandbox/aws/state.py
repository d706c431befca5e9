"""Everything that the simulated accounts hold."""

import itertools
from collections import defaultdict
from dataclasses import dataclass, field
from datetime import datetime, timezone
from typing import Any

from moto.ec2.models import ec2_backends

from salt_ext.sandbox.aws.catalog import IMAGES, ImageSpec
from salt_ext.sandbox.aws.control.schemas import TYPES
from salt_ext.sandbox.aws.ec2.backend import Backend
from salt_ext.sandbox.aws.wire import AwsError, Json
from salt_ext.sandbox.rest import Timeline
from salt_ext.sandbox.world import World


@dataclass
class Settings:
    """How the accounts behave. A test may change these between calls."""

    launch_configurations: bool = True
    """False refuses to create them, as accounts made since October 2024 do."""
    no_capacity: bool = False
    """True fails every launch with InsufficientInstanceCapacity."""
    dead_token_replays: bool = False
    """True answers the token of a terminated instance with that instance, not with an error."""
    withheld_types: set[tuple[str, str]] = field(default_factory=set)
    """Pairs of an instance type and a zone that does not offer it."""
    failing_launches: int = 0
    """How many of the next launches fail with InsufficientInstanceCapacity."""
    optimizing_seconds: float | None = None
    """How long a modified volume is ``optimizing``, and so refuses another change. None: a lag."""
    undeletable_snapshots: dict[str, str] = field(default_factory=dict)
    """The return code, such as ``skipped``, of each snapshot that DeregisterImage leaves."""
    rules_as_spelt: bool = False
    """True keeps a new rule's block as it was sent, as AWS holds rules from long ago."""
    low_priority_process: bool = False
    """True counts RemoveFromLoadBalancerLowPriority among all of a group's processes."""
    failing_requests: list[str] = field(default_factory=list)
    """The error codes in which the next requests to Cloud Control end."""
    policy: Json | list[Json] | None = None
    """An IAM policy document, or several, that every call is held to."""


class State:
    def __init__(self, world: World) -> None:
        self.world = world
        self.time = Timeline(world)
        self.settings = Settings()
        self.regions: dict[tuple[str, str], Region] = {}
        self.images: list[ImageSpec] = list(IMAGES)
        self.record_changes: dict[str, float] = {}
        """When each change of Route 53 is in sync."""
        self.given_zones: set[str] = set()
        """The hosted zones that a test made itself. They stand for a domain that the user has."""
        self.zone_references: set[tuple[str, str]] = set()
        self.consoles: dict[str, list[tuple[float, str]]] = {}
        """What each instance has printed, and when."""
        self.allowed: set[str] = set()
        self.denied: set[str] = set()
        self.foreign_routes: dict[str, list[Json]] = {}
        """The routes that AWS itself has put into each table."""
        self.resource_types = dict(TYPES)
        self.sessions: dict[str, str] = {}
        """The account of each access key that STS has handed out."""

    def region(self, account: str, name: str) -> "Region":
        if (account, name) not in self.regions:
            if name not in ec2_backends[account].regions:
                raise AwsError("AuthFailure", f"The sandbox has no region '{name}'.", 401)
            self.regions[account, name] = Region(self, account, name)
        return self.regions[account, name]

    def date(self) -> datetime:
        """The present, as moto keeps times: in UTC, without a zone."""
        return datetime.fromtimestamp(self.time.now(), timezone.utc).replace(tzinfo=None)


class Region:
    """One account's part of one region: moto's EC2 backend, and what moto does not keep."""

    def __init__(self, state: State, account: str, name: str) -> None:
        self.state, self.account, self.name = state, account, name
        self.ec2: Any = Backend(name, account)
        ec2_backends[account][name] = self.ec2
        for image in state.images:
            self.ec2.add_image(image)
        self.zones: list[str] = [zone.name for zone in self.ec2.describe_availability_zones()]
        self.serials: dict[str, int] = defaultdict(itertools.count().__next__)
        """A fixed order of resources, so that pages survive creates and deletes."""
        self.tokens: dict[tuple[str, ...], tuple[Json, Json]] = {}
        self.before: dict[str, tuple[float, str, Json]] = {}
        """When each resource last changed, its kind, and how it looked until then."""
        self.holds: dict[str, float] = {}
        """Until when something that is no longer listed still depends on a resource."""
        self.rules: dict[str, list[Json]] = self.ec2.rules
        self.templates: dict[str, Any] = {}
        self.placement_groups: dict[str, Any] = {}
        self.launch_configs: dict[str, Json] = {}
        self.groups: dict[str, Any] = {}
        self.activities: list[Json] = []
        self.balancers: dict[str, Any] = {}
        self.ports: dict[str, dict[str, Any]] = {}
        """The interface that each balancer, database or endpoint has in each subnet."""
        self.resources: dict[str, dict[str, Json]] = {}
        """Cloud Control's, by type and identifier."""
        self.requests: dict[str, Json] = {}
        self.targets: dict[str, Any] = {}

    def tags(self, resource_id: str) -> dict[str, str]:
        return self.ec2.tags.get(resource_id) or {}

    def tag_list(self, resource_id: str) -> list[Json]:
        return [{"Key": key, "Value": value} for key, value in self.tags(resource_id).items()]

    def hold(self, seconds: float, *keys: str) -> None:
        for key in keys:
            self.holds[key] = max(self.holds.get(key, 0), self.state.time.now() + seconds)

    def held(self, key: str) -> bool:
        return self.holds.get(key, 0) > self.state.time.now()
