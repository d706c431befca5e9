"""
The kinds that stock moto holds. One line in ``_KINDS`` serves a kind of any service that moto has.

The line gives the kind a lag that knows none of its calls, and puts it into the tag index and into
what tests see of the sandbox.
"""

import contextlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from operator import attrgetter
from typing import Any

from salt_ext.sandbox.aws import moto_adapter, wire
from salt_ext.sandbox.aws.context import Context


@dataclass
class Kind:
    name: str
    """What tests call it, as in ``cloud.true_ids("log_group")``."""
    service: str
    """As boto3 names it."""
    store: str
    """The attribute of moto's backend that holds them. Its keys are the ids."""
    creates: tuple[str, ...]
    """The calls that make one."""
    names: Callable[[Any], Any] = lambda thing: ()
    """What a resource is called, besides its id."""
    alive: Callable[[Any], bool] = lambda thing: True
    default: Callable[[Any], bool] = lambda thing: False
    signs_as: str | None = None
    """The name under which the service signs its requests, if that is not ``service``."""

    def __post_init__(self) -> None:
        moto_adapter.STOCK_SERVICES.add(self.service)
        if self.signs_as:
            wire.SIGNING_NAMES[self.signs_as] = self.service

    def things(self, backend: Any) -> dict[str, Any]:
        return attrgetter(self.store)(backend)

    def lag_key(self, backend: Any, key: str) -> str:
        return f"{self.name} {backend.account_id} {backend.region_name} {key}"


def _own_name(thing: Any) -> list[str]:
    return [thing.name]


def _is_named_default(thing: Any) -> bool:
    return bool(thing.name == "default")


def _key_names(key: Any) -> list[str]:
    return [key.arn, *key.aliases, *(alias.removeprefix("alias/") for alias in key.aliases)]


_KINDS = (
    Kind("bucket", "s3", "buckets", ("CreateBucket",)),
    Kind(
        "certificate",
        "acm",
        "_certificates",
        ("RequestCertificate", "ImportCertificate"),
        lambda it: [it.common_name, it.tags.get("Name")],
    ),
    Kind("db_instance", "rds", "databases", ("CreateDBInstance",)),
    Kind(
        "db_subnet_group",
        "rds",
        "subnet_groups",
        ("CreateDBSubnetGroup",),
        default=_is_named_default,
    ),
    Kind(
        "db_parameter_group",
        "rds",
        "db_parameter_groups",
        ("CreateDBParameterGroup",),
        default=lambda it: it.name.startswith("default."),
    ),
    Kind(
        "db_snapshot",
        "rds",
        "database_snapshots",
        ("CreateDBSnapshot",),
        default=lambda it: it.snapshot_type == "automated",
    ),
    Kind("queue", "sqs", "queues", ("CreateQueue",)),
    Kind("topic", "sns", "topics", ("CreateTopic",), _own_name),
    Kind("table", "dynamodb", "tables", ("CreateTable",)),
    Kind(
        "kms_key",
        "kms",
        "keys",
        ("CreateKey",),
        _key_names,
        alive=lambda it: it.key_state != "PendingDeletion",
        default=lambda it: any(alias.startswith("alias/aws/") for alias in it.aliases),
    ),
    Kind(
        "secret",
        "secretsmanager",
        "secrets",
        ("CreateSecret",),
        alive=lambda it: not it.is_deleted(),
    ),
    Kind(
        "parameter",
        "ssm",
        "_parameters",
        ("PutParameter",),
        # Each is a list of versions, and a look at an unknown name leaves an empty one.
        lambda it: [it[-1].name],
        alive=bool,
        default=lambda it: it[0].name.startswith("/aws/"),
    ),
    Kind("function", "lambda", "_lambdas._functions", ("CreateFunction",)),
    Kind("log_group", "logs", "groups", ("CreateLogGroup",)),
    Kind("zone", "route53", "zones", ("CreateHostedZone",), lambda it: [it.name, it.name[:-1]]),
    Kind("load_balancer", "elbv2", "load_balancers", ("CreateLoadBalancer",), _own_name),
    Kind(
        "policy",
        "iam",
        "managed_policies",
        ("CreatePolicy",),
        _own_name,
        default=lambda it: ":iam::aws:" in it.arn,
    ),
)
KINDS = {kind.name: kind for kind in _KINDS}


def _stores(context: Context, kind: Kind) -> Iterator[tuple[Any, dict[str, Any]]]:
    for backend in moto_adapter.backends(kind.service):
        if backend.account_id == context.account:
            yield backend, kind.things(backend)


def _live_keys(context: Context, kind: Kind) -> set[str]:
    return {
        kind.lag_key(backend, key)
        for backend, things in _stores(context, kind)
        for key, thing in things.items()
        if kind.alive(thing)
    }


@contextlib.contextmanager
def _without(store: dict[str, Any], keys: list[str]) -> Iterator[None]:
    taken = {key: store[key] for key in keys}
    for key in keys:
        del store[key]
    try:
        yield
    finally:
        store.update(taken)


@contextlib.contextmanager
def lagging(context: Context) -> Iterator[None]:
    """
    Take what a call cannot see yet out of moto while it answers.

    moto then gives each action's own NotFound, and leaves the resource out of each list. A create
    sees its whole kind, since a name is taken at once.
    """
    call, world = context.call, context.state.world
    # Whether a listener uses a target group does not depend on who asks.
    exempt = context.truth or "Target" in call.name or not (world.faults.lag or world.hidings)
    before = {}
    with contextlib.ExitStack() as stack:
        for kind in KINDS.values():
            if call.service == kind.service and call.name in kind.creates:
                before[kind.name] = _live_keys(context, kind)
            elif kind.name == "db_parameter_group" and "DBInstance" in call.name:
                continue  # moto looks it up to describe the instance that has it.
            elif (call.service, call.name) == ("rds", "ListTagsForResource"):
                continue  # moto would say that it has no tags, where AWS says NotFound.
            elif call.service in (kind.service, "resourcegroupstaggingapi") and not exempt:
                for backend, things in _stores(context, kind):
                    unseen = [it for it in things if not context.sees(kind.lag_key(backend, it))]
                    stack.enter_context(_without(things, unseen))
                    if kind.name == "bucket":
                        stack.enter_context(_without(moto_adapter.bucket_owners(), unseen))
        yield
    for name, known in before.items():
        for key in _live_keys(context, KINDS[name]) - known:
            context.born(name, key)
