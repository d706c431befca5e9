"""The AWS provider, as the sandbox sees it."""

import os
import re
from typing import Any, cast

from salt_ext.sandbox.aws import iam, inventory, moto_adapter, paging, permissions, rates, wire
from salt_ext.sandbox.aws.catalog import ImageSpec
from salt_ext.sandbox.aws.client import ACCESS_KEY, SECRET_KEY
from salt_ext.sandbox.aws.context import Context
from salt_ext.sandbox.aws.ec2 import front
from salt_ext.sandbox.aws.state import State
from salt_ext.sandbox.aws.stock.kinds import lagging
from salt_ext.sandbox.aws.unkind import Unkindness
from salt_ext.sandbox.aws.wire import AwsCall, AwsError
from salt_ext.sandbox.service import Call, Reply, Request
from salt_ext.sandbox.world import World

# Services whose results hold moto's objects until the page is cut.
_RENDERED = ("cloudwatch", "elbv2", "route53", "ssm", "sts")


class Aws:
    def __init__(self, world: World) -> None:
        self._world = world
        self.unkindness: Unkindness | None = None
        self.reset()

    def reset(self) -> None:
        moto_adapter.forget_everything()
        self.state = State(self._world)
        self._buckets = rates.Buckets()
        if self.unkindness:
            self.unkindness.restart(self._world.faults.seed)

    def identify(self, request: Request) -> Call | None:
        return wire.identify(request)

    def turn_away(self, call: Call) -> Reply | None:
        """Return a passing refusal or an empty page, if the call meets one."""
        if not self.unkindness or not isinstance(call, AwsCall):
            return None
        answer = self.unkindness.turn_away(call)
        if isinstance(answer, AwsError):
            return wire.error(call, answer.status, answer.code, answer.message)
        return wire.reply(call, answer) if answer else None

    def handle(self, call: Call) -> Reply:
        call = cast(AwsCall, call)
        try:
            with self.state.time.present():
                result = self._answer(call)
        except AwsError as error:
            return wire.error(call, error.status, error.code, error.message)
        except moto_adapter.MOTO_ERRORS as raised:
            refusal = moto_adapter.translate(call.service, raised)
            return wire.error(call, refusal.status, refusal.code, refusal.message)
        if self.unkindness and not call.truth:
            result = self.unkindness.shuffled(call, result)
        return result if isinstance(result, Reply) else wire.reply(call, result)

    def _account(self, call: AwsCall) -> str:
        digits = re.search(r"\d{12}$", call.access_key)
        return self.state.sessions.get(call.access_key, digits[0] if digits else wire.ACCOUNT)

    def over_rate(self, call: Call) -> bool:
        call = cast(AwsCall, call)
        return not self._buckets.admit(self._account(call), call)

    def _answer(self, call: AwsCall) -> Any:
        if call.problem:
            raise call.problem
        account = self._account(call)
        lag = 0 if call.truth else self._world.faults.lag
        context = Context(self.state, account, call, call.params, call.truth, lag)
        permissions.check(context)
        if call.service == "ec2":
            return front.answer(context)
        with lagging(context):
            return self._answer_outside_ec2(context)

    def _answer_outside_ec2(self, context: Context) -> Any:
        call = context.call
        if call.service == "iam":
            return iam.answer(context)
        if call.service in ("elbv2", "rds", "resourcegroupstaggingapi"):
            # moto would otherwise make an EC2 backend of its own.
            self.state.region(context.account, call.region)
        result = paging.paged_answer(context)
        if call.service in _RENDERED and not isinstance(result, Reply):
            return moto_adapter.render(call, result)
        return result

    def error(self, call: Call, status: int, code: str, message: str) -> Reply:
        return wire.error(cast(AwsCall, call), status, code, message)

    def throttled(self, call: Call) -> Reply:
        return wire.throttled(cast(AwsCall, call))

    def env(self) -> dict[str, str]:
        return {
            "AWS_ENDPOINT_URL": self._world.url,
            "AWS_ACCESS_KEY_ID": ACCESS_KEY,
            "AWS_SECRET_ACCESS_KEY": SECRET_KEY,
            "AWS_DEFAULT_REGION": wire.REGION,
            "AWS_EC2_METADATA_DISABLED": "true",
            "AWS_CONFIG_FILE": os.devnull,
            "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
            "SANDBOX_IMAGE": self.state.images[0].id,
        }

    def true_ids(self, kind: str, name: str | None) -> list[str] | None:
        if kind not in inventory.names(self.state):
            return None
        with self.state.time.present():
            items = inventory.items(self.state, kind)
            wanted = (it for it in items if (not it.default if name is None else name in it.names))
            # Both ends of a peering connection list it.
            ids = [it.id for it in wanted]
            return list(set(ids)) if kind == "peering" else ids

    def leftovers(self) -> list[str]:
        kinds = inventory.names(self.state)
        found = ((kind, it) for kind in kinds for it in self.true_ids(kind, None) or ())
        return [f"{kind} {it}" for kind, it in found if it not in self.state.given_zones]

    def serving(self, group_name: str) -> list[str]:
        with self.state.time.present():
            regions = self.state.regions.values()
            groups = [it.groups[group_name] for it in regions if group_name in it.groups]
            return sorted(it.machine.id for group in groups for it in group.serving())

    def add_image(self, image: ImageSpec) -> None:
        self.state.images.append(image)
        for region in self.state.regions.values():
            region.ec2.add_image(image)
