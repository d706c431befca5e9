"""States for Auto Scaling groups, what they launch from, and their balancers."""

from collections.abc import Iterator
from typing import Any

from salt_ext.core.resource import Resource, without_none
from salt_ext.stack.declared import (
    ASG,
    BALANCER,
    GROUP,
    INSTANCE,
    LAUNCH_CONFIG,
    SUBNET,
    TARGETS,
    TEMPLATE,
    VPC,
)
from salt_ext.stack.export.document import State
from salt_ext.stack.export.network import inside, picked, state
from salt_ext.stack.export.survey import Survey

_MACHINE = (
    *("image", "instance_type", "key_name", "instance_profile", "assign_public_ip"),
    *("monitoring", "ebs_optimized", "tenancy", "placement_group", "spot"),
)


def launch_sources(survey: Survey) -> Iterator[State]:
    """With a VPC, those whose security groups are in it."""
    for kind in (TEMPLATE, LAUNCH_CONFIG):
        for found in survey.all(kind):
            groups = [survey.get(GROUP, each) for each in found["security_group_ids"]]
            homes = {each["vpc_id"] if each else None for each in groups}
            home = homes.pop() if len(homes) == 1 else None
            if survey.vpc_id not in (None, home):
                continue
            if found["user_data_sha256"]:
                survey.notes.append(f"{found['id']}: its user data is left unmanaged.")
            yield state(
                survey,
                kind,
                found,
                **picked(found, *_MACHINE),
                vpc=survey.handle(VPC, home),
                security_groups=survey.handles(GROUP, found["security_group_ids"])
                if home
                else None,
                **_filled(found, "metadata_options", "volumes", "instance_tags"),
            )


def balancers(survey: Survey) -> Iterator[State]:
    for found, vpc in inside(survey, BALANCER):
        hosts = [survey.get(INSTANCE, each) for each in found["instance_ids"]]
        own = [each["id"] for each in hosts if each and not each["auto_scaling_group"]]
        # The policies of a listener are left out, and so stay as they are.
        listeners = [{k: v for k, v in it.items() if k != "policies"} for it in found["listeners"]]
        yield state(
            survey,
            BALANCER,
            found,
            vpc=vpc,
            subnets=survey.handles(SUBNET, found["subnet_ids"]),
            security_groups=survey.handles(GROUP, found["security_group_ids"]) or None,
            **picked(found, "scheme", "health_check"),
            attributes={key: value for key, value in found["attributes"].items() if value != ""},
            listeners=listeners or None,
            instances=survey.handles(INSTANCE, own) or None,
        )


def target_groups(survey: Survey) -> Iterator[State]:
    for found, vpc in inside(survey, TARGETS):
        yield state(
            survey,
            TARGETS,
            found,
            vpc=vpc,
            **picked(found, "protocol", "port", "target_type", "protocol_version"),
            health_check=without_none(found["health_check"]),
            deregistration_delay=found["attributes"].get("deregistration_delay.timeout_seconds"),
        )


def groups(survey: Survey) -> Iterator[State]:
    for found in survey.all(ASG):
        home = next((each for i in found["subnet_ids"] if (each := survey.get(SUBNET, i))), None)
        if found["state"] != "active" or (survey.vpc_id and not home):
            continue
        survey.notes.append(
            f"{found['id']}: its desired capacity, policies and schedules are left unmanaged."
        )
        source = picked(found, "launch_template", "launch_template_version", "launch_config")
        yield state(
            survey,
            ASG,
            found,
            **({} if found["mixed_instances"] else source),
            **picked(found, "min_size", "max_size", "cooldown", "termination_policies"),
            **picked(found, "health_check_type", "health_check_grace_period", "placement_group"),
            vpc=home and survey.handle(VPC, home["vpc_id"]),
            subnets=survey.handles(SUBNET, found["subnet_ids"]) or None,
            zones=None if found["subnet_ids"] else found["zones"],
            target_groups=survey.handles(TARGETS, found["target_group_arns"]) or None,
            **_filled(found, "load_balancers", "suspended_processes"),
            propagate_tags=None
            if set(found["tags"]) <= set(found["propagate_tags"])
            else found["propagate_tags"],
        )


def _filled(found: Resource, *fields: str) -> dict[str, Any]:
    return {field: found[field] for field in fields if found.get(field)}
