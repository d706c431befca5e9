"""The sandbox: routes calls to the simulated providers, through the faults."""

import copy
import logging
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from salt_ext.core.clock import Clock
from salt_ext.sandbox.aws import Aws
from salt_ext.sandbox.aws.catalog import IMAGE, SICK_IMAGE, ImageSpec
from salt_ext.sandbox.aws.client import TruthClients
from salt_ext.sandbox.aws.control.schemas import ResourceType
from salt_ext.sandbox.aws.state import Settings
from salt_ext.sandbox.aws.unkind import Unkindness
from salt_ext.sandbox.aws.wire import REGION, TRUTH_HEADER
from salt_ext.sandbox.clc import Clc
from salt_ext.sandbox.faults import Faults, Hiding, Script
from salt_ext.sandbox.server import Server
from salt_ext.sandbox.service import Call, Reply, Request, Service
from salt_ext.sandbox.tpu import Tpu
from salt_ext.sandbox.world import World

log = logging.getLogger(__name__)

ALWAYS = sys.maxsize


class Sandbox:
    """
    One loopback cloud. Use it as a context manager, and one at a time in a process.

    A call's name is the AWS action (``CreateVpc``), or ``clc.`` or ``tpu.`` and the operation.
    Wherever a method takes a name, shell patterns work.
    """

    def __init__(self, faults: Faults | None = None, clock: Clock = time, port: int = 0) -> None:
        self._lock = threading.RLock()
        self._folder = tempfile.TemporaryDirectory(prefix="salt-ext-sandbox-")
        self._server = Server(port, self._answer)
        self.url = self._server.url
        self.world = World(self.url, clock, Path(self._folder.name), faults or Faults())
        self.clc = Clc(self.world)
        self.tpu = Tpu(self.world)
        self._aws = Aws(self.world)
        self._services: list[Service] = [self.clc, self.tpu, self._aws]
        self._clients = TruthClients(self.url)
        self.image = IMAGE.id
        self.sick_image = SICK_IMAGE.id
        self._forget()

    def __enter__(self) -> "Sandbox":
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._server.shutdown()
        self._server.server_close()
        self._folder.cleanup()

    def reset(self, faults: Faults | None = None, clock: Clock | None = None) -> None:
        """Go back to new accounts, with no call logged and no fault scripted."""
        with self._lock:
            self.world.clock = clock or self.world.clock
            self.world.reset(faults or Faults())
            self._forget()
            for service in self._services:
                service.reset()

    def _forget(self) -> None:
        self.calls: list[Call] = []
        self.crashes: list[str] = []
        """Faults of the simulator itself. A test that leaves one has proved nothing."""
        self._refusals: list[tuple[Script, tuple[int, str, str]]] = []
        self._drops: list[Script] = []
        self._losses: list[Script] = []
        self._hooks: list[tuple[Script, Callable[[Call], object]]] = []

    @property
    def faults(self) -> Faults:
        return self.world.faults

    @property
    def unkindness(self) -> Unkindness | None:
        """
        If set, AWS shuffles its listings, sends empty pages and is busy now and then.

        It outlasts a reset. A call that it turns away is not logged, and meets no script.
        """
        return self._aws.unkindness

    @unkindness.setter
    def unkindness(self, unkindness: Unkindness | None) -> None:
        self._aws.unkindness = unkindness

    def env(self) -> dict[str, str]:
        """Variables that point every client at the sandbox, with fake credentials."""
        return {key: value for each in self._services for key, value in each.env().items()}

    def aws(self, service: str, region: str = REGION, access_key: str | None = None) -> Any:
        """A botocore client whose calls meet no fault and no lag, and are not logged."""
        return self._clients.get(service, region, access_key)

    @property
    def aws_settings(self) -> Settings:
        return self._aws.state.settings

    def add_image(self, image_id: str, name: str | None = None, **fields: Any) -> str:
        """Publish an image in every region, with any id. ``fields`` are :class:`ImageSpec`'s."""
        with self._lock:
            self._aws.add_image(ImageSpec(image_id, name or image_id, **fields))
        return image_id

    def add_resource_type(self, schema: dict[str, Any], **fields: Any) -> None:
        """Let Cloud Control serve a type. ``fields`` are :class:`ResourceType`'s."""
        with self._lock:
            self._aws.state.resource_types[schema["typeName"]] = ResourceType(schema, **fields)

    def true_properties(self, type_name: str) -> dict[str, dict[str, Any]]:
        """What Cloud Control holds of a type, by identifier, with the write-only values."""
        with self._lock, self._aws.state.time.present():
            stores = (it.resources.get(type_name, {}) for it in self._aws.state.regions.values())
            return copy.deepcopy({key: held for store in stores for key, held in store.items()})

    def add_route(self, table_id: str, **route: str) -> None:
        """Give a table a route that no call can make or delete, in DescribeRouteTables' words."""
        with self._lock:
            routes = self._aws.state.foreign_routes.setdefault(table_id, [])
            routes.append({"State": "active", "Origin": "CreateRoute", **route})

    def write_console(self, instance_id: str, text: str) -> None:
        """Print to an instance's console, after what it holds."""
        with self._lock:
            self._aws.state.consoles.setdefault(instance_id, []).append((self.world.now(), text))

    @property
    def allowed(self) -> set[str]:
        """The actions that calls have needed, and that ``aws_settings.policy`` allowed."""
        return self._aws.state.allowed

    @property
    def denied(self) -> set[str]:
        """Those that it did not allow."""
        return self._aws.state.denied

    def serving(self, group_name: str) -> list[str]:
        """An Auto Scaling group's members that are in service and healthy in all its balancers."""
        with self._lock:
            return self._aws.serving(group_name)

    def true_ids(self, kind: str, name: str | None = None) -> list[str]:
        """The live resources of a kind, whatever a client can see of them."""
        with self._lock:
            for service in self._services:
                if (ids := service.true_ids(kind, name)) is not None:
                    return sorted(ids)
        raise KeyError(f"the sandbox has no kind {kind!r}")

    def leftovers(self) -> list[str]:
        """Every live resource that new accounts do not have."""
        with self._lock:
            return sorted(item for service in self._services for item in service.leftovers())

    def count_calls(self, name: str = "*") -> int:
        return sum(fnmatchcase(call.name, name) for call in self.calls)

    @property
    def throttled(self) -> int:
        """How many calls were refused for their rate."""
        return sum(call.fault == "throttled" for call in self.calls)

    def writes(self) -> list[str]:
        """The name of every write that was sent, whether it worked or not."""
        return [call.name for call in self.calls if call.write]

    def drop_reply(self, name: str, **how: Any) -> Script:
        """Let a call take effect, then hang up. ``how`` holds the fields of :class:`Script`."""
        self._losses.append(script := Script(name, **how))
        return script

    def drop_request(self, name: str, **how: Any) -> Script:
        """Hang up before a call takes effect."""
        self._drops.append(script := Script(name, **how))
        return script

    def refuse(
        self, name: str, code: str, message: str = "Refused.", status: int = 400, **how: Any
    ) -> Script:
        """Answer a call with the provider's error ``code``."""
        self._refusals.append((script := Script(name, **how), (status, code, message)))
        return script

    def after(self, name: str, action: Callable[[Call], object], **how: Any) -> Script:
        """Run ``action`` once a call has succeeded, before its reply leaves."""
        self._hooks.append((script := Script(name, **how), action))
        return script

    def hide_new(self, kind: str, reads: int = 0, seconds: float = 0, after: int = 0) -> Hiding:
        """Hide the next new resource of a kind."""
        self.world.hidings.append(hiding := Hiding(kind, reads, seconds, after))
        return hiding

    def _answer(self, request: Request) -> Reply | None:
        truth = TRUTH_HEADER in request.headers
        if self.faults.latency and not truth:
            self.world.clock.sleep(self.faults.latency)
        with self._lock:
            self.world.next_call()
            for service in self._services:
                if call := service.identify(request):
                    break
            else:
                return Reply(404, b"The sandbox serves nothing at this address.")
            call.truth, call.at = truth, self.world.now()
            if truth:
                return self._handle(service, call)
            if turned_away := self._aws.turn_away(call):
                return turned_away
            reply = self._through_faults(service, call)
            self.calls.append(call)
            log.info("%s %s %s", call.service, call.name, call.fault or call.status)
            worked = call.status is not None and call.status < 300
            actions = [act for script, act in self._hooks if worked and script.strikes(call)]
        # Outside the lock, so that an action can look at the cloud through a client.
        for action in actions:
            action(call)
        return reply

    def _through_faults(self, service: Service, call: Call) -> Reply | None:
        chance, faults = self.world.chance, self.faults
        if any(script.strikes(call) for script in self._drops) or chance(faults.dropped):
            call.fault = "dropped"
            return None
        if chance(faults.throttle) or (faults.rate_limits and self._aws.over_rate(call)):
            call.fault = "throttled"
            return service.throttled(call)
        for script, error in self._refusals:
            if script.strikes(call):
                call.fault = "refused"
                return service.error(call, *error)
        reply = self._handle(service, call)
        call.status = reply.status
        scripted = reply.status < 300 and any(script.strikes(call) for script in self._losses)
        if scripted or (call.took_effect and chance(faults.lost_replies)):
            call.fault = "lost"
            return None
        return reply

    def _handle(self, service: Service, call: Call) -> Reply:
        try:
            return service.handle(call)
        except Exception as error:
            log.exception("The sandbox failed on %s", call.name)
            self.crashes.append(f"{call.name}: {error!r}")
            return service.error(call, 400, "SandboxFailure", f"The sandbox failed: {error!r}")
