"""States for EC2 instances and what they are launched with."""

from collections.abc import Iterator

from salt_ext.stack.declared import GROUP, INSTANCE, LAUNCH_CONFIG, SUBNET, TEMPLATE
from salt_ext.stack.export.document import State
from salt_ext.stack.export.network import inside, picked, state
from salt_ext.stack.export.survey import Survey

KEY, ROLE = "aws_key_pair", "aws_iam_role"


def key_pairs(survey: Survey) -> Iterator[State]:
    """Not with a VPC alone, since others may use them."""
    for found in () if survey.vpc_id else survey.all(KEY):
        yield state(survey, KEY, found, public_key=found["public_key"] or None)


def roles(survey: Survey) -> Iterator[State]:
    """Those that the region's machines use. IAM's other roles belong to no region."""
    if survey.vpc_id:
        return
    users = [each for kind in (INSTANCE, TEMPLATE, LAUNCH_CONFIG) for each in survey.all(kind)]
    used = {each["instance_profile"] for each in users} - {None}
    for found in survey.call(f"{ROLE}.list", names=sorted(used)):
        arguments = {
            **picked(found, "trust_policy", "policies", "managed_policies", "permissions_boundary"),
            "instance_profile": None if found["name"] in found["instance_profiles"] else False,
            "path": None if found["path"] == "/" else found["path"],
            "description": found["description"] or None,
            "max_session_duration": found["max_session_duration"],
            "tags": found["tags"] or None,
        }
        yield State(f"{ROLE}.present", found["name"], found["id"], arguments)


def instances(survey: Survey) -> Iterator[State]:
    found = [
        (each, vpc) for each, vpc in inside(survey, INSTANCE) if not each["auto_scaling_group"]
    ]
    if found:
        survey.notes.append("Instances' user data and block devices are left unmanaged.")
    for each, vpc in found:
        yield state(
            survey,
            INSTANCE,
            each,
            "running" if each["state"] in ("pending", "running") else "stopped",
            **picked(each, "image", "instance_type", "key_name", "instance_profile"),
            vpc=vpc,
            subnet=survey.handle(SUBNET, each["subnet_id"]),
            security_groups=survey.handles(GROUP, each["security_group_ids"]) or None,
            monitoring=each["monitoring"] or None,
            spot=each["spot"] or None,
            source_dest_check=None if each["source_dest_check"] else False,
            metadata_options=each["metadata_options"] or None,
        )
