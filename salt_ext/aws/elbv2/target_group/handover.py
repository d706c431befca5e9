"""
Moves all traffic from one target group to another, so that no request lacks a healthy target.

AWS checks a group's health only once a listener forwards to it. So the successor first joins each
forward action with the weight 0, and takes the weight when its targets are healthy. Every stage
reads what is there, so running the whole again finishes a handover that was cut short.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from salt_ext.aws.client import Account, Reply
from salt_ext.aws.elbv2.load_balancer import forms
from salt_ext.aws.elbv2.target_group import targets
from salt_ext.aws.elbv2.target_group.targets import Registration
from salt_ext.core import clock, registry
from salt_ext.core.errors import InputError, WaitTimeout
from salt_ext.core.resource import Resource, without_none
from salt_ext.core.wait import NotYet

Weights = dict[str, int]
"""The share of each target group in a forward action, by ARN."""

BALANCER, SCALING_GROUP = "aws_load_balancer", "aws_asg"
CALLS = (
    *("ModifyListener", "ModifyRule", "RegisterTargets", "DeregisterTargets", targets.READ),
    *(f"{SCALING_GROUP}.attach", f"{SCALING_GROUP}.detach"),
)
_MOST_GROUPS = 5
_BRIEF_STICKINESS = 1
"""AWS demands that an action with several groups is sticky if one of the groups is."""


@dataclass(frozen=True)
class Route:
    """A listener's own actions, or those of one of its rules, as the API shows them."""

    balancer: Resource
    arn: str
    actions: list[Reply]

    @property
    def weights(self) -> Weights:
        return forms.weights_in(forms.read_action(self.actions))


def routes_to(aws: Account, group: Resource) -> list[Route]:
    """Return each route that names the group. Its own list of balancers may be out of date."""
    balancers = registry.kind(BALANCER).find(aws, None, {"vpc_id": group["vpc_id"]})
    return [it for each in balancers for it in _routes_of(aws, each) if group["id"] in it.weights]


def scaling_groups_of(aws: Account, group: Resource) -> list[Resource]:
    return registry.kind(SCALING_GROUP).find(aws, None, {"target_group_arns": group["id"]})


def _routes_of(aws: Account, balancer: Resource) -> Iterator[Route]:
    api, gone = aws.api("elbv2"), ("LoadBalancerNotFound", "ListenerNotFound")
    for each in api.all(
        "describe_listeners", "Listeners", LoadBalancerArn=balancer["id"], done=gone
    ):
        yield Route(balancer, each["ListenerArn"], each.get("DefaultActions", []))
        if each.get("Protocol") in ("HTTP", "HTTPS"):
            about = {"ListenerArn": each["ListenerArn"], "done": gone}
            for rule in api.all("describe_rules", "Rules[?!IsDefault]", **about):
                yield Route(balancer, rule["RuleArn"], rule.get("Actions", []))


class Handover:
    """``sticky`` says whether either group keeps a client with one target."""

    def __init__(self, aws: Account, old: Resource, new: Resource, sticky: bool) -> None:
        self._aws, self._old, self._new, self._sticky = aws, old, new, sticky
        self._routes = routes_to(aws, old)

    def run(self, given: Sequence[Registration] | None) -> None:
        """``given`` are the successor's targets. Without them it gets those of the old group."""
        aws, old, new = self._aws, self._old, self._new
        if self._routes and not any(
            len({*each.weights, new["id"]}) <= _MOST_GROUPS for each in self._routes
        ):
            raise InputError(
                f"Every action that forwards to {old['name']} has {_MOST_GROUPS} target groups, so "
                "there is no room to check the health of another. Take one out first."
            )
        scaling_groups, held = scaling_groups_of(aws, old), targets.read(aws, old)
        targets.register(aws, new, self._successors(given, held, scaling_groups))
        self._reweigh(self._joined)
        if self._routes:
            self._wait_until_ready(held, may_be_empty=given is not None)
        # Only now, since Auto Scaling may end a member that fails the successor's health check.
        scaling: Any = registry.kind(SCALING_GROUP)
        scaling_groups = [
            scaling.attach(aws, it, target_groups=[new["id"]]) for it in scaling_groups
        ]
        self._reweigh(self._shifted)
        for each in scaling_groups:
            scaling.detach(aws, each, target_groups=[old["id"]])
        leaving = [targets.registration_of(each) for each in targets.read(aws, old)]
        targets.deregister(aws, old, leaving, wait=bool(self._routes))
        self._reweigh(self._without_old)

    def _successors(
        self, given: Sequence[Registration] | None, held: list[Resource], groups: list[Resource]
    ) -> list[Registration]:
        """Return what to register: a target on the old group's port moves to the new one's."""
        old, new = self._old, self._new
        members = {each["id"] for group in groups for each in group["instances"]}
        # AWS registers no instance that is stopped.
        running = [each for each in held if each["reason"] != "Target.InvalidState"]
        moved = [
            Registration(each.id, new["port"] if each.port == old["port"] else each.port)
            for each in (
                targets.staying(running) if old["target_type"] == new["target_type"] else ()
            )
            if given is None or each.id in members
        ]
        return [*(given or ()), *moved]

    def _wait_until_ready(self, held: list[Resource], may_be_empty: bool) -> None:
        """Wait until as many targets serve in the successor as in the old group, or all it has."""
        aws, old, new = self._aws, self._old["name"], self._new["name"]
        serving = len({each["id"] for each in held if targets.is_serving(each)})
        registered = len({each.id for each in targets.staying(targets.read(aws, self._new))})
        if serving and not registered and not may_be_empty:
            raise InputError(f"The target group {new} has no target to take over from {old}.")

        def probe() -> None:
            now = targets.read(aws, self._new)
            if len({it["id"] for it in now if targets.is_serving(it)}) < min(serving, registered):
                waiting = [targets.described(it) for it in now if not targets.is_serving(it)]
                raise NotYet("; ".join(waiting[:3]) or "no target")

        try:
            aws.wait(f"the targets of {new} to be healthy", probe, targets.HEALTH_TIMEOUT)
        except WaitTimeout as error:
            raise WaitTimeout(f"{error} The traffic still goes to {old}.") from None

    def _joined(self, weights: Weights) -> Weights:
        return {self._new["id"]: 0, **weights} if len(weights) < _MOST_GROUPS else weights

    def _shifted(self, weights: Weights) -> Weights:
        old, new = self._old["id"], self._new["id"]
        shifted = weights | {new: weights.get(new, 0) + weights[old], old: 0}
        return shifted if len(shifted) <= _MOST_GROUPS else self._without_old(shifted)

    def _without_old(self, weights: Weights) -> Weights:
        left = {arn: weight for arn, weight in weights.items() if arn != self._old["id"]}
        return dict.fromkeys(left, 1) if len(left) == 1 and all(left.values()) else left

    def _reweigh(self, change: Callable[[Weights], Weights]) -> None:
        """Change each route that still names the old group, and wait until a read shows that."""
        wanted = {
            it.arn: change(it.weights) for it in self._routes if self._old["id"] in it.weights
        }
        for each in self._routes:
            if wanted.get(each.arn, each.weights) != each.weights:
                self._send(each, wanted[each.arn])
        balancers = {each.balancer["id"]: each.balancer for each in self._routes}.values()

        def probe() -> list[Route]:
            now = [
                it for each in balancers for it in _routes_of(self._aws, each) if it.arn in wanted
            ]
            if any(each.weights != wanted[each.arn] for each in now):
                raise NotYet("unchanged")
            return now

        what = f"the listeners of target group {self._old['name']} to show the change"
        self._routes = self._aws.wait(what, probe, targets.HEALTH_TIMEOUT)

    def _send(self, route: Route, weights: Weights) -> None:
        seconds = forms.read_action(route.actions).get("stickiness")
        if seconds in (None, _BRIEF_STICKINESS):
            applies = self._sticky and route.balancer["type"] == "application"
            seconds = _BRIEF_STICKINESS if applies and len(weights) > 1 else None
        (forward,) = forms.action_request(forms.forward(weights, seconds))
        actions = [_resent(each, forward) for each in route.actions]
        end = clock.now() + self._aws.window
        params: Reply = (
            {"RuleArn": route.arn, "Actions": actions}
            if ":listener-rule/" in route.arn
            else {"ListenerArn": route.arn, "DefaultActions": actions}
        )
        self._aws.call(
            "elbv2",
            "modify_rule" if "RuleArn" in params else "modify_listener",
            lagging=lambda error: error.code == "TargetGroupNotFound" and clock.now() < end,
            **params,
        )


def _resent(action: Reply, forward: Reply) -> Reply:
    """Return an action as it is sent back. A login stays, though no read shows its secret."""
    if action.get("Type") == "forward":
        return forward | without_none({"Order": action.get("Order")})
    if login := action.get("AuthenticateOidcConfig"):
        return action | {"AuthenticateOidcConfig": login | {"UseExistingClientSecret": True}}
    return action
