"""Proves what can be proven of a plan before it stops or ends a machine."""

from collections.abc import Iterable, Sequence
from typing import Any

from salt_ext.aws.ec2.instance.arguments import InstanceArgs
from salt_ext.aws.ec2.instance.launching import cannot_tell
from salt_ext.aws.ec2.instance.machines import UNPROTECT
from salt_ext.aws.iam import instance_profile
from salt_ext.core.errors import Blocked, InputError, ProviderError
from salt_ext.core.plan import Step, is_planned, plain
from salt_ext.core.reader import Reader
from salt_ext.core.resource import Resource, digest, label


def _ask(
    reader: Reader, what: str, function: str, final: Sequence[str] = (), **arguments: Any
) -> Any:
    """None, with a warning, if the check is denied or unsupported, unless its code is ``final``."""
    try:
        return reader.call(f"aws_instance.{function}", **arguments)
    except ProviderError as error:
        if error.code in final or not cannot_tell(error):
            raise InputError(f"The check {what} failed, so nothing was changed. {error}") from None
        reader.cloud.warn(f"The check {what} was skipped. {error}")
        return None


def offered(reader: Reader, instance_type: str, zones: Iterable[str | None]) -> None:
    """A zone that is None is AWS's choice."""
    what = f"that {instance_type} is offered"
    offering = reader.once(
        digest(reader.key("aws_instance"), instance_type),
        lambda: _ask(reader, what, "zones_offering", instance_type=instance_type),
    )
    if offering is None:
        return
    if not offering:
        raise InputError(
            f"`instance_type` {instance_type} is not offered in {reader.cloud.place('')[-1]}. "
            "Check the spelling."
        )
    for zone in (each for each in zones if each and each not in offering):
        raise InputError(
            f"`instance_type` {instance_type} is not offered in {zone}, only in "
            f"{', '.join(offering)}. Choose another type or zone."
        )


def resizable(reader: Reader, instance_type: str, instances: Sequence[Resource]) -> None:
    offered(reader, instance_type, [each["zone"] for each in instances])
    what = f"of the architecture of {instance_type}"
    runs = _ask(reader, what, "architectures", instance_type=instance_type)
    for each in (it for it in instances if runs and it["architecture"] not in (None, *runs)):
        raise InputError(
            f"Instance {label(each)} is {each['architecture']}, and {instance_type} runs only "
            f"{', '.join(runs)}. Choose another type, or replace it with another `image`."
        )


def launchable(reader: Reader, wanted: InstanceArgs, launch: Step, coexists: bool) -> None:
    """``wanted`` is resolved. Unless they can coexist, the old one holds the new one's address."""
    left_out = ("count", "wait", *(() if coexists else ("private_ip", "network_interfaces")))
    arguments = {key: it for key, it in plain(launch.arguments).items() if key not in left_out}
    if not coexists and wanted.network_interfaces:
        reader.cloud.warn("The launch cannot be checked while its network interface is in use.")
        return
    # EC2 cannot check what only this dry run has made.
    ids = (wanted.image, wanted.subnet, *(wanted.security_groups or ()))
    names = {"aws_key_pair": wanted.key_name, instance_profile.KIND: wanted.instance_profile}
    if any(map(is_planned, ids)) or any(
        it and reader.planned(kind, it) for kind, it in names.items()
    ):
        return
    # A denied DryRun is EC2's word that the launch would be denied, here after the old one has
    # gone. A plan may be made with other credentials than the run.
    final: list[str] = (
        [] if coexists else reader.before_applying(lambda: ["UnauthorizedOperation"], [])
    )
    if _ask(reader, "of the new instance's launch", "check_launch", final, **arguments) is False:
        reader.cloud.warn("This cloud ignores DryRun: the instance that it launched was ended.")


def protected(
    reader: Reader, wanted: InstanceArgs, doomed: Sequence[Resource], always: bool = False
) -> list[str]:
    """
    Return the ids of the instances whose termination protection the state lifts.

    Any other that has it fails the state. EC2 refuses such a termination itself, so a real run asks
    beforehand only if ``always`` says that other steps come first.
    """
    always = always or wanted.termination_protection is False
    return reader.check_ahead(lambda: _protected(reader, wanted, doomed), always) or []


def _protected(reader: Reader, wanted: InstanceArgs, doomed: Sequence[Resource]) -> list[str]:
    field, held = "termination_protection", []
    for each in (each for each in doomed if not is_planned(each["id"])):
        what = "for termination protection"
        found = _ask(reader, what, "attributes", instance_id=each["id"], fields=[field])
        if found is None:
            break
        if found[field] and wanted.termination_protection is not False:
            cause = f"Instance {label(each)} has termination protection."
            raise Blocked(cause).allowed_by(*UNPROTECT)
        held += [each["id"]] * bool(found[field])
    return held
