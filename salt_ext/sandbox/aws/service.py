"""The AWS provider, as the sandbox sees it."""

import os
import re
from collections.abc import Iterator
from importlib import import_module
from typing import Any

from moto.core.base_backend import BackendDict
from moto.core.model_instances import reset_model_data
from moto.ec2.models import ec2_backends
from moto.iam.models import iam_backends

from salt_ext.sandbox.aws import wire
from salt_ext.sandbox.service import Call, Reply, Request
from salt_ext.sandbox.world import World

_RESPONSES = {
    "ec2": "EC2Response",
    "iam": "IamResponse",
    "sts": "TokenResponse",
    "ssm": "SimpleSystemManagerResponse",
    "elb": "ELBResponse",
    "elbv2": "ELBV2Response",
    "autoscaling": "AutoScalingResponse",
    "route53": "Route53",
    "cloudwatch": "CloudWatchResponse",
    "sns": "SNSResponse",
}
_KINDS = "vpc subnet internet_gateway route_table nat_gateway dhcp_options security_group key_pair role instance_profile instance volume network_interface address peering image launch_template launch_config asg elb target_group alarm record"


class Aws:
    image = "ami-0a1b2c3d4e5f60001"

    def __init__(self, world: World) -> None:
        self._world = world
        os.environ["MOTO_EC2_LOAD_DEFAULT_AMIS"] = "false"

    def reset(self) -> None:
        BackendDict.reset()
        reset_model_data()

    def identify(self, request: Request) -> Call | None:
        return wire.identify(request)

    def handle(self, call: Any) -> Reply:
        from moto.ec2.models.amis import Ami

        if call.problem:
            return wire.error(call, 400, call.problem.code, call.problem.message)
        digits = re.search(r"\d{12}$", call.access_key)
        account = digits[0] if digits else wire.ACCOUNT
        if (
            call.service == "ec2"
            and self.image not in (ec2 := ec2_backends[account][call.region]).amis
        ):
            ec2.amis[self.image] = Ami(
                ec2,
                self.image,
                name="sandbox",
                owner_id="137112412989",
                owner_alias="amazon",
                public=True,
                root_device_name="/dev/xvda",
                root_device_type="ebs",
                architecture="x86_64",
            )
        headers = {**call.request.headers, "x-moto-account-id": account}
        request = call.request
        url = f"http://sandbox{request.path}?{request.query}"
        http = wire.MotoRequest.from_primitives(request.method, url, headers, request.body)
        responses = getattr(
            import_module(f"moto.{call.service}.responses"), _RESPONSES[call.service]
        )
        status, sent, body = responses.dispatch(http)
        return Reply(
            status,
            body.encode() if isinstance(body, str) else body,
            {k: str(v) for k, v in sent.items()},
        )

    def error(self, call: Any, status: int, code: str, message: str) -> Reply:
        return wire.error(call, status, code, message)

    def throttled(self, call: Any) -> Reply:
        return wire.throttled(call)

    def env(self) -> dict[str, str]:
        return {
            "AWS_ENDPOINT_URL": self._world.url,
            "AWS_ACCESS_KEY_ID": f"SANDBOX0{wire.ACCOUNT}",
            "AWS_SECRET_ACCESS_KEY": "sandbox-secret-access-key",
            "AWS_DEFAULT_REGION": wire.REGION,
            "AWS_EC2_METADATA_DISABLED": "true",
            "AWS_CONFIG_FILE": os.devnull,
            "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
            "SANDBOX_IMAGE": self.image,
        }

    def _live(self) -> Iterator[tuple[str, str, str | None, bool]]:
        for _, _, b in ec2_backends.iter_backends():
            b: Any
            rows = [("vpc", v.id, v.is_default in (True, "true")) for v in b.vpcs.values()]
            rows += [
                ("subnet", s.id, s.default_for_az in (True, "true"))
                for z in b.subnets.values()
                for s in z.values()
            ]
            rows += [("internet_gateway", i, False) for i in b.internet_gateways]
            rows += [
                ("route_table", t.id, bool(t.main_association_id)) for t in b.route_tables.values()
            ]
            rows += [
                ("nat_gateway", n.id, False)
                for n in b.nat_gateways.values()
                if n.state != "deleted"
            ]
            rows += [("dhcp_options", i, False) for i in b.dhcp_options_sets]
            rows += [
                ("instance", i.id, False) for i in b.all_instances() if i.state != "terminated"
            ]
            rows += [("volume", i, False) for i in b.volumes]
            rows += [("address", a.allocation_id, False) for a in b.addresses]
            for kind, id_, default in rows:
                yield kind, id_, b.tags[id_].get("Name"), default
            for g in (g for v in b.groups.values() for g in v.values()):
                yield "security_group", g.id, g.name, g.name == "default"
            for k in b.key_pairs.values():
                yield "key_pair", k.id, k.name, False
        for _, _, b in iam_backends.iter_backends():
            for r in b.roles.values():
                yield "role", r.name, r.name, False
            for r in b.instance_profiles.values():
                yield "instance_profile", r.name, r.name, False

    def true_ids(self, kind: str, name: str | None) -> list[str] | None:
        if kind not in _KINDS.split():
            return None
        return [
            i
            for k, i, n, default in self._live()
            if k == kind and (n == name if name else not default)
        ]

    def leftovers(self) -> list[str]:
        return [f"{kind} {id_}" for kind, id_, _, default in self._live() if not default]
