"""The execution functions that judge, await and replace a group's members."""

from salt_ext.aws.autoscaling.asg import launches, members, serving, view
from salt_ext.aws.autoscaling.asg import roll as rolls
from salt_ext.aws.autoscaling.asg.arguments import (
    REFRESH_KNOWS_NO_SALT,
    REFRESH_TAKES_NO_IDS,
    BatchSize,
    InstanceId,
    Strategy,
)
from salt_ext.aws.autoscaling.asg.group import Group
from salt_ext.aws.autoscaling.asg.highstates import Highstates, on_master
from salt_ext.aws.client import Account
from salt_ext.aws.ec2.launch.bootstrap import ENROLMENT
from salt_ext.core.errors import InputError, NotFound
from salt_ext.core.operation import Found, operation
from salt_ext.core.resource import Resource
from salt_ext.core.values import Flag, Many, Name

_TERMINATE = "TerminateInstanceInAutoScalingGroup"


class Fleet(Group):
    @operation(*serving.ACTIONS, updates=["load_balancers", "target_groups"])
    def health(self, aws: Account, group: Found) -> dict[str, str]:
        """Return for each instance ``serving``, or what keeps it from serving in all balancers."""
        return serving.verdicts(aws, group)

    @operation(*ENROLMENT, updates=["wait_for_highstate"])
    def awaiting_highstate(self, aws: Account, group: Found) -> dict[str, str]:
        """On the master, return the instances that `wait_for_highstate` has not seen pass one."""
        return on_master(aws).obstacles(members.active(group))

    @operation("DescribeScalingActivities")
    def activities(self, aws: Account, group: Found) -> list[Resource]:
        """Return the group's latest hundred scaling activities, newest first."""
        return launches.activities(aws, group)

    @operation()
    def wait_(
        self,
        aws: Account,
        group: Found,
        past_failures: Many[Name] | None = None,
        wait_for_highstate: Flag = False,
    ) -> Resource:
        """
        Wait until the desired capacity is in service and healthy in every balancer.

        Launches that keep failing end the wait, unless their activities are in ``past_failures``.
        """
        return serving.wait(aws, group, past_failures or (), _highstates(aws, wait_for_highstate))

    def lost_by_roll(
        self,
        aws: Account,
        name: str | None = None,
        group: Resource | None = None,
        instances: list[str] | None = None,
        outdated: bool = False,
    ) -> list[tuple[str, Resource]]:
        """Return the members that a direct call of ``replace`` or ``roll`` would end."""
        group = group or self.need(aws, name or "")
        ids = {each["id"] for each in members.active(group)}
        if instances is not None or outdated:
            old = members.outdated(group, members.source_of(aws, group)) if outdated else []
            ids &= {*(instances or ()), *old}
        return members.as_parts(aws, sorted(ids))

    @operation(example="web batch_size=2", destroys="lost_by_roll")
    def replace(
        self,
        aws: Account,
        name: Name,
        instances: Many[InstanceId] | None = None,
        outdated: Flag = False,
        batch_size: BatchSize = 1,
        strategy: Strategy = "rolling",
        wait_for_highstate: Flag = False,
    ) -> list[str]:
        """
        Replace ``instances``, the ``outdated`` ones, or with neither all. Returns the old ids.

        New machines serve before old ones are drained, ``batch_size`` at a time.
        """
        if instances is not None and strategy == "refresh":
            raise InputError(f"Bad arguments: {REFRESH_TAKES_NO_IDS}.")
        highstates = _highstates(aws, wait_for_highstate, strategy)
        with aws.lock(self.name, name, f"{self.noun} {name}"):
            found = self.need(aws, name)
            ids = [each["id"] for each in members.active(found)]
            if strangers := [each for each in instances or () if each not in ids]:
                raise NotFound(
                    f"The group {name} has no instance {strangers[0]} in service. Check the id."
                )
            chosen = ids if instances is None and not outdated else instances or []
            return rolls.replace(aws, found, chosen, outdated, batch_size, strategy, highstates)

    @operation(
        *(_TERMINATE, "StartInstanceRefresh", "DescribeInstanceRefreshes"),
        updates=["replace_outdated", "replace_instances"],
        example="web i-0123456789abcdef0",
        destroys="lost_by_roll",
    )
    def roll(
        self,
        aws: Account,
        group: Found,
        instances: Many[InstanceId],
        outdated: Flag = False,
        batch_size: BatchSize = 1,
        strategy: Strategy = "rolling",
        wait_for_highstate: Flag = False,
    ) -> list[str]:
        """
        The step of ``present`` that replaces: like ``replace``, but it takes no lock, and an id
        that has left the group counts as done.
        """
        if strategy == "refresh" and not outdated:
            raise InputError(f"Bad arguments: {REFRESH_TAKES_NO_IDS}.")
        highstates = _highstates(aws, wait_for_highstate, strategy)
        return rolls.replace(aws, group, instances, outdated, batch_size, strategy, highstates)

    @operation(_TERMINATE)
    def restore_sizes(self, aws: Account, group: Found) -> Resource:
        """Put back the sizes that an interrupted roll has left raised. The old instances stay."""
        if group["roll"]:
            rolls.Roll(aws, group, outdated=True).abandon()
        return view.current(aws, group)


def _highstates(aws: Account, wanted: bool, strategy: str = "rolling") -> Highstates | None:
    if wanted and strategy == "refresh":
        raise InputError(f"Bad arguments: {REFRESH_KNOWS_NO_SALT}.")
    return on_master(aws).check() if wanted else None
