"""The API's front door: login, tokens, dispatch and error formats."""

import re
from urllib.parse import parse_qsl

# Importing an endpoint module is what fills the routes.
from salt_ext.sandbox.clc import attachments, build, catalog, model, servers  # noqa: F401
from salt_ext.sandbox.clc.routes import routes
from salt_ext.sandbox.clc.store import Context, Store
from salt_ext.sandbox.rest import Refusal, json_reply
from salt_ext.sandbox.service import Call, Reply, Request
from salt_ext.sandbox.world import World

_OURS = re.compile(r"/v2(-experimental)?/(?!projects/)")
_LOGIN = ("POST", "/v2/authentication/login")


class Api:
    """The :class:`~salt_ext.sandbox.service.Service` side of the simulator."""

    def __init__(self, world: World) -> None:
        self._world = world
        self.reset()

    def reset(self) -> None:
        self._store = Store(self._world)
        self.requests: list[Call] = []
        """Every call that arrived, even if a fault then stopped it."""

    def identify(self, request: Request) -> Call | None:
        if not _OURS.match(request.path):
            return None
        call = routes.call(request)
        if (request.method, request.path) == _LOGIN:
            call.name, call.write = "clc.login", False
        self.requests.append(call)
        return call

    def handle(self, call: Call) -> Reply:
        with self._store.time.present():
            try:
                return self._login(call) if call.name == "clc.login" else self._dispatch(call)
            except Refusal as refusal:
                if refusal.code is None:
                    return json_reply(refusal.status, {"message": refusal.message})
                reasons = {refusal.code: [refusal.message]}
                body = {"message": "The request is invalid.", "modelState": reasons}
                return json_reply(refusal.status, body)

    def _login(self, call: Call) -> Reply:
        # The provider's SDK sends this as a form in one place and as JSON in another.
        body = call.params["body"] or dict(parse_qsl(call.request.body.decode(errors="replace")))
        given = (body.get("username"), body.get("password")) if isinstance(body, dict) else ()
        if given != (model.USERNAME, model.PASSWORD):
            raise Refusal(400, "We didn't recognize the username or password you entered.")
        reply = {
            "userName": model.USERNAME,
            "accountAlias": model.ALIAS,
            "locationAlias": model.HOME,
            "roles": ["AccountAdmin"],
            "bearerToken": self._store.issue_token(),
        }
        return json_reply(200, reply)

    def _dispatch(self, call: Call) -> Reply:
        store, request = self._store, call.request
        if call.name not in routes.handlers:
            raise Refusal(404, "No HTTP resource was found that matches the request URI.")
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        valid = scheme == "Bearer" and store.tokens.get(token, 0) > store.time.now()
        if not (valid or call.truth):
            raise Refusal(401, "Authorization has been denied for this request.")
        if not (account := store.accounts.get(call.params["alias"].upper())):
            raise Refusal(403, f"You do not have access to the account {call.params['alias']}.")
        if request.body and "json" not in request.headers.get("content-type", "").lower():
            raise Refusal(400, "The request body must be sent as application/json.")
        jobs = len(store.jobs)
        body = routes.handlers[call.name](Context(store, account, call.params, call.truth))
        if body is None:
            return Reply(204)
        return json_reply(202 if len(store.jobs) > jobs else 200, body)

    def error(self, call: Call, status: int, code: str, message: str) -> Reply:
        """The provider's errors have no code."""
        return json_reply(status, {"message": message})

    def throttled(self, call: Call) -> Reply:
        return json_reply(429, {"message": "Too many requests."}, {"Retry-After": "1"})

    def env(self) -> dict[str, str]:
        return {
            "CLC_V2_API_URL": self._world.url,
            "CLC_V2_API_USERNAME": model.USERNAME,
            "CLC_V2_API_PASSWD": model.PASSWORD,
        }

    def true_ids(self, kind: str, name: str | None) -> list[str] | None:
        """``name`` is the short seed. A server counts from its request until it is gone."""
        if kind != "server":
            return None
        with self._store.time.present():
            held = self._store.servers.values()
            return [s.id for s in held if name is None or s.name.lower() == name.lower()]

    def leftovers(self) -> list[str]:
        return [f"server {server_id}" for server_id in self.true_ids("server", None) or []]
