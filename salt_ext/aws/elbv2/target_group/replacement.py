"""
Plans the replace of a target group that is in use.

Two groups cannot have one name, so a stand-in with the new settings carries the traffic while the
old group is deleted and the new one is made. Meanwhile the group has the mark ``handover``, by
which the next run finishes a replace that was cut short, or undoes one that is no longer wanted.
"""

import dataclasses
from collections.abc import Iterator
from typing import Any

from salt_ext.aws.elbv2.target_group import targets
from salt_ext.aws.elbv2.target_group.arguments import HealthCheck, Settings, TargetGroupArgs
from salt_ext.core.dependents import listed
from salt_ext.core.errors import Blocked
from salt_ext.core.kind import Kind
from salt_ext.core.plan import SELF, Plan, Step, change, plain, planned_id
from salt_ext.core.reader import Reader
from salt_ext.core.resource import Resource, digest, is_ours, label, mark_of

_KIND = "aws_target_group"
_UNFINISHED, _STANDS_IN_FOR = "handover", "stands-in-for"
_INTERCHANGEABLE = {"protocol": {"HTTP", "HTTPS"}, "target_type": {"instance", "ip"}}
"""Beside the port: how two groups of one forward action may differ."""
_BY_HAND = (
    "To change it with no outage, declare a second target group under another name, let its users "
    "name that one, and then remove the first."
)


def stand_in_name(name: str) -> str:
    return f"{name[:23].rstrip('-')}-{digest(name)[:8]}"


def stand_in_of(reader: Reader, name: str) -> Resource | None:
    """Return the stand-in that an unfinished replace of this stack has left, if there is one."""
    found = reader.find(_KIND, stand_in_name(name))
    ours = found and (mark_of(found, _STANDS_IN_FOR), mark_of(found, "stack"))
    return found if ours == (name, reader.cloud.stack) else None


def inheriting(wanted: TargetGroupArgs, old: Resource) -> TargetGroupArgs:
    """Return ``wanted`` with the old group's values where the state gives none."""
    if "lambda" in (wanted.target_type, old["target_type"]):
        return wanted
    kept = {"vpc": old["vpc_id"], **{it: old[it] for it in ("port", "protocol", "target_type")}}
    wanted = wanted.but(**{name: it for name, it in kept.items() if getattr(wanted, name) is None})
    if str(wanted.protocol).startswith("HTTP") != str(old["protocol"]).startswith("HTTP"):
        return wanted
    check = dict(old["health_check"])
    if check.get("protocol") == old["protocol"] and wanted.protocol in ("HTTP", "HTTPS"):
        check["protocol"] = wanted.protocol
    if check.get("port") == str(old["port"]):
        check["port"] = "traffic-port"
    if wanted.protocol_version not in (None, old["protocol_version"]):
        check.pop("matcher", None)
    return wanted.but(
        health_check=HealthCheck.check(check | (plain(wanted.health_check) or {})),
        protocol_version=wanted.protocol_version or old["protocol_version"],
        tags=wanted.tags if wanted.purge_tags else old["tags"] | (wanted.tags or {}) or None,
    )


def is_involved(plan: Plan) -> bool:
    """Whether the plan may begin a replace, or find one unfinished."""
    creates = any(step.action == "create" for step in plan.steps)
    return creates or bool(plan.resource and mark_of(plan.resource, _UNFINISHED))


def without_gap(
    kind: Kind[Any, Any], reader: Reader, wanted: TargetGroupArgs, plan: Plan
) -> list[Step]:
    """Return the plan's steps, between those that move the traffic away and back."""
    found, steps = plan.resource, plan.steps
    name = found["name"] if found else wanted.name
    stand_in = stand_in_of(reader, name)
    replaces = any(step.forced_by for step in steps)
    if found and not replaces:
        back = _back(wanted, name, stand_in, attributes=wanted.attributes or {})
        return [*steps, *back, _done(found["id"], shown=not stand_in)]
    before: list[Step] = []
    if found:
        users = reader.call(f"{_KIND}.used_by", name=found["id"])
        users = [it for it in users if not reader.is_gone(it["kind"], it["id"])]
        if not users and not stand_in:
            return steps
        _check(kind, reader, wanted, found, users)
        if stand_in and (
            kind.immovable(wanted, stand_in) or kind.changes(wanted, stand_in, "health_check")
        ):
            before, stand_in = [*_back(wanted.but(targets=None), name, stand_in)], None
        before += _away(wanted, found, stand_in)
    elif not stand_in:
        return steps
    new = stand_in or {"id": planned_id(_KIND, stand_in_name(name))}
    after = [
        *_back(wanted, name, new, attributes=wanted.attributes or {}),
        _done(SELF, shown=False),
    ]
    return [*before, *(_marked(step, found or new) for step in steps), *after]


def _away(wanted: TargetGroupArgs, found: Resource, stand_in: Resource | None) -> Iterator[Step]:
    name = stand_in_name(found["name"])
    yield Step(f"{_KIND}.set_marks", {"name": found["id"], "marks": {_UNFINISHED: "True"}})
    if not stand_in:
        yield Step(
            f"{_KIND}.create",
            {"name": name, **wanted.given(*Settings.model_fields, "tags")},
            change("stand_in", None, name),
            "create",
            marks={_STANDS_IN_FOR: found["name"]},
        )
    yield Step(
        f"{_KIND}.hand_over",
        {"name": found["id"], "to": name, "attributes": wanted.attributes or {}}
        | wanted.given("targets"),
        cuts=True,
        note=f"Meanwhile {name} takes its traffic.",
    )


def _back(
    wanted: TargetGroupArgs, name: str, stand_in: Resource | None, **more: Any
) -> Iterator[Step]:
    """Yield the steps that give the stand-in's traffic to the group, and delete the stand-in."""
    if not stand_in:
        return
    source = stand_in_name(name)
    arguments = {"name": source, "to": name, **wanted.given("targets"), **more}
    yield Step(f"{_KIND}.hand_over", arguments, cuts=True)
    changes = change("stand_in", source, None)
    yield Step(f"{_KIND}.delete", {"name": source}, changes, removes=[stand_in["id"]])


def _done(group_id: str, shown: bool) -> Step:
    changes = change(_UNFINISHED, "unfinished", None) if shown else {}
    return Step(f"{_KIND}.set_marks", {"name": group_id, "remove": [_UNFINISHED]}, changes)


def _marked(step: Step, old: Resource) -> Step:
    """
    Give the create the mark of an unfinished replace.

    Its users will have been moved to the new group, so a dry run shows it to them under the id that
    they hold now, and they plan no change.
    """
    if step.action != "create":
        return step
    makes = [(kind, planned | {"id": old["id"]}) for kind, planned in step.makes]
    return dataclasses.replace(step, marks={**step.marks, _UNFINISHED: "True"}, makes=makes)


def _check(
    kind: Kind[Any, Any],
    reader: Reader,
    wanted: TargetGroupArgs,
    found: Resource,
    users: list[Resource],
) -> None:
    """Refuse, before the first write, a replace whose users cannot be moved."""

    def refuse(reason: str) -> None:
        raise Blocked(f"Cannot replace target group {label(found)}: {reason}")

    stuck = kind.immovable(wanted, found)
    for name, part in stuck.items():
        if name != "port" and not {part["old"], part["new"]} <= _INTERCHANGEABLE.get(name, set()):
            refuse(f"{listed(users)} cannot be moved to a group with another `{name}`. {_BY_HAND}")
    if "target_type" in stuck and any(each["kind"] == "aws_asg" for each in users):
        refuse(f"an Auto Scaling group needs the `target_type` instance. {_BY_HAND}")
    if strangers := [each for each in users if not _may_move(reader, each)]:
        refuse(f"it is used by {listed(strangers)}, which these states do not manage. {_BY_HAND}")
    if wanted.targets is None:
        held = targets.staying(reader.call(f"{_KIND}.health", name=found["id"]))
        # A container service registers addresses, or ports of its own choice, under the old ARN.
        if any(
            not it.id.startswith("i-") or it.port != found["port"] or "target_type" in stuck
            for it in held
        ):
            refuse(
                f"the state does not say which targets the new one gets. Give `targets`. {_BY_HAND}"
            )


def _may_move(reader: Reader, user: Resource) -> bool:
    """Whether a user of the group is this stack's or, in no stack, salt-ext's or the run's."""
    if owner := mark_of(user, "stack"):
        return owner == reader.cloud.stack
    return is_ours(user) or reader.is_declared(user["kind"], user["name"], user["id"])
