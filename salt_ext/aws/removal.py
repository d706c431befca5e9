"""A delete waits while the resource's dependents are leaving. If one stays, it fails soon."""

from collections.abc import Callable, Collection

from salt_ext.aws.calls import HELD
from salt_ext.aws.client import Account
from salt_ext.core import clock
from salt_ext.core.dependents import listed
from salt_ext.core.errors import Blocked, ProviderError
from salt_ext.core.kind import GRACE
from salt_ext.core.resource import Resource
from salt_ext.core.wait import NotYet, within

TIMEOUT = 900.0


def when_free(
    aws: Account,
    what: str,
    send: Callable[[], object],
    holders: Callable[[], list[Resource]] = list,
    held: Collection[str] = HELD,
) -> None:
    """Repeat ``send`` while it is refused because of something that is going away."""
    last_leaving = clock.now()
    staying_since: float | None = None

    def probe() -> None:
        nonlocal last_leaving, staying_since
        try:
            send()
            return
        except ProviderError as error:
            if error.code not in held:
                raise
            refusal = error
        blockers, now = holders(), clock.now()
        if staying := [each for each in blockers if not each["leaving"]]:
            staying_since = now if staying_since is None else staying_since
            if now - staying_since >= min(GRACE, aws.window):
                raise Blocked(
                    f"Cannot {what}: it is used by {listed(staying)}. Remove those first.", staying
                )
        else:
            staying_since = None
        if blockers:
            last_leaving = now
        # AWS holds on for a while after the last sign of a terminated instance.
        elif now - last_leaving >= 2 * aws.window:
            raise Blocked(f"Cannot {what}, and what uses it is of no kind that we know. {refusal}")
        raise NotYet(f"held by {listed(blockers)}" if blockers else refusal)

    aws.wait(f"AWS to {what}", probe, TIMEOUT)


def when_unused(aws: Account, what: str, holders: Callable[[], list[Resource]]) -> None:
    """Fail if a dependent stays. Use it where AWS would delete a resource that is in use."""
    staying: list[Resource] = []

    def probe() -> bool:
        staying[:] = [each for each in holders() if not each["leaving"]]
        if staying:
            raise NotYet(f"held by {listed(staying)}")
        return True

    if not within(min(GRACE, aws.window), f"AWS to {what}", probe):
        raise Blocked(
            f"Cannot {what}: it is used by {listed(staying)}. Remove those first.", staying
        )
