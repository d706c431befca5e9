"""
The native states that an old state means.

Most are the ones that it performs. Where it performs a variant of a kind, which finds its resource
in the old way or takes a name of another sort, a function below says the same in native words.
"""

import importlib
import pkgutil
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from types import ModuleType
from typing import Any

from salt_ext.aws.elb.arguments import PREDEFINED
from salt_ext.core import registry
from salt_ext.core.arguments import Model
from salt_ext.core.converge import StateReturn
from salt_ext.core.deferred import Reference
from salt_ext.core.plan import is_planned, plain
from salt_ext.core.resource import Resource
from salt_ext.legacy import states
from salt_ext.legacy.job import Job, Performed, watched
from salt_ext.legacy.translations import (
    addresses,
    asg,
    elb,
    iam_role,
    instance,
    interface,
    nat,
    peering,
    route_table,
    secgroup,
    volume,
    vpc,
)
from salt_ext.legacy.translations.records import OldRecord
from salt_ext.salt_io.compat import with_globals
from salt_ext.salt_io.runs import Scope


@dataclass
class Native:
    kind: str
    goal: str
    name: str
    arguments: dict[str, Any]
    result: Mapping[str, Any]
    """The return of the old state's dry run, as far as it concerns this resource."""

    @property
    def subject(self) -> Resource:
        """The state's resource, as it is or as it is planned. It is empty if there is none."""
        made = (each for _, each in self.result.get("planned", {}).get("made", ()))
        return self.result.get("resource") or next(made, {})

    def rename(self) -> None:
        """Name the state after its resource, where the old one finds that by other means."""
        self.name = _handle(self.subject) if self.subject else self.name


def _handle(found: Resource) -> str:
    return str(found.get("name") or found["id"])


def _ref(kind: str, name: str, attribute: str, **scope: Any) -> str:
    return Reference(kind, name, attribute, scope).text


def _module_of(state: str) -> ModuleType | None:
    """Return our module for an old state module's name, even where Salt would load its own."""
    for name in sorted(each.name for each in pkgutil.iter_modules(states.__path__)):
        if name.startswith(state):
            module = importlib.import_module(f"{states.__name__}.{name}")
            if getattr(module, "__virtualname__", name) == state:
                return module
    return None


def arguments_model(state: str, function: str) -> type[Model] | None:
    """Return the model that checks an old state's arguments, or None if we offer no such state."""
    if not (module := _module_of(state)) or not hasattr(module, function):
        return None
    # Each old state is one call of `perform`, with its model as the second argument.
    scope = {**vars(module), "perform": lambda _scope, model, *_: model}
    model: type[Model] = with_globals(getattr(module, function), scope)("")
    return model


def rehearse(scope: Scope, arguments: Mapping[str, Any]) -> tuple[StateReturn, Job | None]:
    """Dry-run our version of the old state ``__low__``, even where Salt would load its own."""
    low = scope["__low__"]
    module = _module_of(low["state"])
    assert module
    with watched() as jobs:
        state = with_globals(getattr(module, low["fun"]), {**vars(module), **scope})
        return state(**arguments), next(iter(jobs), None)


def of(job: Job) -> list[Native]:
    """Return a job's native states in order. What they cannot say goes to ``job.warnings``."""
    # The native state makes a source group first by itself.
    performed = [it for it in job.performed if not (it.part or "").startswith("source_groups")]
    natives = [*map(_as_performed, performed)]
    own = next((it for it, was in zip(natives, performed, strict=True) if was.part is None), None)
    if own and (restate := _RESTATED.get(type(job.old))):
        natives = list(restate(job, job.old, own, [each for each in natives if each is not own]))
    for each in natives:
        each.arguments.setdefault("profile", job.profile)
        each.arguments |= job.old.given("timeout")
    return natives


def _as_performed(was: Performed) -> Native:
    native = Native(was.kind.name, was.goal, was.name, _filled(plain(was.arguments)), was.result)
    given, subject = native.arguments, native.subject
    if was.goal == "absent":
        if registry.kind(native.kind).guards_data and native.kind != "aws_s3_bucket":
            given["delete_data"] = True
    elif isinstance(was.kind, OldRecord):
        given.setdefault("ttl", subject.get("ttl"))
    elif native.kind in ("aws_instance", "aws_launch_config") and "image" not in given:
        # An `image_name` may be a pattern, and is looked up only once.
        given["image"] = None if is_planned(subject.get("image")) else subject.get("image")
    if given.get("purge_tags") is False:
        del given["purge_tags"]
    return native


def _filled(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {key: _filled(item) for key, item in value.items() if item is not None}
    return [*map(_filled, value)] if isinstance(value, list) else value


Natives = list[Native]


def _selected(job: Job, old: Any, own: Native, parts: Natives) -> Iterator[Native]:
    """Restate a removal by filters, tags or a device, since a native one needs a name or id."""
    selectors = [key for key in ("filters", "tags", "device") if getattr(old, key, None)]
    if selectors and not own.subject:
        job.warnings.append(f"Its `{selectors[0]}` selects nothing now, so it is left out.")
        return
    if selectors:
        own.name, own.arguments = own.subject["id"], own.arguments | dict.fromkeys(_BY)
    yield from (*parts, own)
    if getattr(old, "release_eip", isinstance(old, nat.Absent)):
        released = [it for it in own.result.get("removed", ()) if it["kind"] == addresses.KIND]
        yield from (Native(addresses.KIND, "absent", it["id"], {}, own.result) for it in released)


_BY = ("tags", "instance", "device_name")


def _nat(job: Job, old: nat.Present | nat.Absent, own: Native, parts: Natives) -> Iterator[Native]:
    own.rename()
    own.arguments["subnet"] = old.subnet
    return _selected(job, old, own, parts)


def _routes(job: Job, old: route_table.Present, own: Native, parts: Natives) -> Natives:
    reader, routes = job.reader(), [it for it in old.routes or () if it.gateway_id != "local"]
    for route, native in zip(routes, own.arguments["routes"], strict=True):
        if subnet := route.nat_gateway_subnet_name or route.nat_gateway_subnet_id:
            home = reader.ref("aws_subnet", subnet, vpc_id=own.subject.get("vpc_id"))
            native["nat_gateway"] = _handle(nat.gateways_in(reader, home)[0])
    return [own]


def _peering(job: Job, old: Any, own: Native, parts: Natives) -> Natives:
    accepts = isinstance(old, peering.Accept) or own.result["action"] == "update"
    if not (getattr(old, "conn_name", None) and own.result["changes"]):
        own.rename()
    own.arguments["accept"] = accepts
    return [own] if own.subject else []


def _group(job: Job, old: secgroup.Present, own: Native, parts: Natives) -> Natives:
    given = own.arguments
    for rules, direction in ((old.rules, "ingress"), (old.rules_egress, "egress")):
        for rule, native in zip(rules or (), given.get(direction, ()), strict=True):
            if elsewhere := rule.source_group_name_vpc:
                native["group"] = [
                    _ref(own.kind, it, "id", vpc=elsewhere) for it in native["group"]
                ]
    purged = {getattr(old, f"delete_{it}_rules") for it in ("ingress", "egress") if it in given}
    if False in purged:
        given["purge"] = False
    if len(purged) > 1:
        job.warnings.append("`purge` is for both directions, so now neither loses a rule.")
    return [own]


def _role(job: Job, old: iam_role.Present, own: Native, parts: Natives) -> Natives:
    if not old.create_instance_profile and own.subject.get("instance_profile"):
        del own.arguments["instance_profile"]
    if not old.delete_policies:
        own.arguments["purge"] = False
        job.warnings.append("With `purge: False` other managed policies stay attached too.")
    return [own]


def _address(job: Job, own: Native, parts: Natives, holder: str) -> Natives:
    """The old state performs nothing for an address that it has allocated before."""
    named = [each for each in parts if each.kind == addresses.KIND]
    if not named and getattr(job.old, "allocate_eip", False):
        held = job.reader().select(addresses.KIND, **{f"{holder}_id": own.subject["id"]})
        named = [
            Native(addresses.KIND, "present", it["id"], {}, {"resource": it}) for it in held[:1]
        ]
    for each in named:
        each.rename()
        each.arguments[holder] = own.name
    return named


def _instance(job: Job, old: instance.Present, own: Native, parts: Natives) -> Natives:
    if name := old.network_interface_name or old.network_interface_id:
        first = {"NetworkInterfaceId": _ref("aws_network_interface", name, "id"), "DeviceIndex": 0}
        own.arguments |= dict.fromkeys(("vpc", "subnet", "security_groups", "private_ip"))
        own.arguments["network_interfaces"] = [first]
    own.arguments["volumes"] = own.arguments["volumes"] or None
    return [own, *_address(job, own, parts, "instance")]


def _interface(job: Job, old: interface.Present, own: Native, parts: Natives) -> Natives:
    held = _address(job, own, parts, "network_interface")
    records = [each for each in parts if each.kind != addresses.KIND]
    for record, native in zip(old.arecords or (), records, strict=True):
        source = held[0] if record.public and held else own
        attribute = "public_ip" if record.public else "private_ip"
        native.arguments["values"] = [_ref(source.kind, source.name, attribute)]
    return [own, *held, *records]


def _fewer_ips(job: Job, old: interface.PrivateIpsAbsent, own: Native, parts: Natives) -> Natives:
    held = own.subject.get("secondary_ips", ())
    own.goal = "present"
    own.arguments["secondary_ips"] = [it for it in held if it not in old.private_ip_addresses]
    job.warnings.append("It now lists the addresses that stay.")
    return [own] if own.subject else []


def _tagged(job: Job, old: volume.Tagged, own: Native, parts: Natives) -> Natives:
    tagged: dict[str, dict[str, str]] = {}
    for each in old.tag_maps:
        for found in each.volumes(job.reader()):
            tagged.setdefault(found["id"], {}).update(each.tags)
    job.warnings.append("It now names the volumes that its filters select today.")
    return [
        Native(own.kind, "present", name, {**own.arguments, "tags": tags}, own.result)
        for name, tags in tagged.items()
    ]


def _scaling(job: Job, old: asg.Present, own: Native, parts: Natives) -> Natives:
    names = [each["name"] for each in own.arguments["scaling_policies"]]
    policies = {asg.UNKNOWN_ARN.format(name): name for name in names}
    held = own.subject.get("scaling_policy_arns") or {}
    policies |= {arn: name for name, arn in held.items()}
    refs = {
        arn: _ref(own.kind, own.name, f"scaling_policy_arns.{name}")
        for arn, name in policies.items()
        if "." not in name
    }
    for given in (each.arguments for each in parts):
        for key in (key for key in given if key.endswith("_actions")):
            given[key] = [refs.get(each, each) for each in given[key]]
    first = [it for it in parts if (it.kind, it.goal) == ("aws_launch_config", "present")]
    return [*first, own, *(each for each in parts if each not in first)]


def _balancer(job: Job, old: elb.Present, own: Native, parts: Natives) -> Natives:
    given, reader = own.arguments, job.reader()
    members = [_handle(it) for name in old.instance_names or () for it in elb.named(reader, name)]
    given["instances"] = [*given.get("instances", ()), *members] or None
    held = {each["port"]: each.get("policies") for each in own.subject.get("listeners") or ()}
    for each in (each for each in given["listeners"] if "certificate" in each):
        if not any(name.startswith(elb.TLS) for name in each["policies"]):
            kept = [it for it in held.get(each["port"]) or () if it.startswith(PREDEFINED)]
            each["policies"] = each["policies"] + kept if each["policies"] else None
    for record in (each for each in parts if each.kind == "aws_dns_record"):
        record.arguments["values"] = [_ref(own.kind, own.name, "dns_name")]
    own.arguments = _filled(given)
    return [own, *parts]


_RESTATED: dict[type, Callable[..., Any]] = {
    **dict.fromkeys((vpc.Absent, instance.Absent, interface.Absent, volume.Absent), _selected),
    **dict.fromkeys((nat.Present, nat.Absent), _nat),
    **dict.fromkeys((peering.Request, peering.Present, peering.Accept), _peering),
    route_table.Present: _routes,
    secgroup.Present: _group,
    iam_role.Present: _role,
    instance.Present: _instance,
    interface.Present: _interface,
    interface.PrivateIpsAbsent: _fewer_ips,
    volume.Tagged: _tagged,
    asg.Present: _scaling,
    elb.Present: _balancer,
}
