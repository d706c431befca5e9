"""Google's credentials: a throwaway key, the token endpoint and the metadata server."""

import base64
import functools
import json
import re
import secrets
import time
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import parse_qsl, unquote

from salt_ext.sandbox.rest import Json, Refusal, json_reply
from salt_ext.sandbox.service import Reply, Request
from salt_ext.sandbox.tpu import model
from salt_ext.sandbox.world import World

if TYPE_CHECKING:
    from cryptography.hazmat.primitives.asymmetric.rsa import RSAPrivateKey

TOKEN_PATH = "/oauth2/token"
METADATA_PATH = "/computeMetadata/v1/"
_FLAVOR = {"Metadata-Flavor": "Google"}
_GRANT = "urn:ietf:params:oauth:grant-type:jwt-bearer"
_AUDIENCE = "https://oauth2.googleapis.com/token"
_LIFETIME = 3600


@functools.cache
def _key() -> "RSAPrivateKey":
    from cryptography.hazmat.primitives.asymmetric import rsa

    return rsa.generate_private_key(public_exponent=65537, key_size=2048)


def private_key() -> str:
    from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat

    return _key().private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption()).decode()


def _claims(jwt: str) -> Json:
    """The claims of a live JWT that our key signed; else ValueError."""
    from cryptography.exceptions import InvalidSignature
    from cryptography.hazmat.primitives.asymmetric.padding import PKCS1v15
    from cryptography.hazmat.primitives.hashes import SHA256

    try:
        _, payload, signature = (base64.urlsafe_b64decode(p + "==") for p in jwt.split("."))
        _key().public_key().verify(signature, jwt.rpartition(".")[0].encode(), PKCS1v15(), SHA256())
    except (ValueError, InvalidSignature):
        raise ValueError("Invalid JWT Signature.") from None
    claims = json.loads(payload)
    if claims.get("iss") != model.SERVICE_ACCOUNT:
        raise ValueError("Invalid grant: account not found")
    # google-auth stamps a JWT by the wall clock, whichever clock the sandbox runs on.
    expires = claims.get("exp", 0)
    if expires < time.time() or expires - claims.get("iat", 0) > _LIFETIME:
        raise ValueError("Invalid JWT: Token must be a short-lived token (60 minutes).")
    return claims


class Auth:
    def __init__(self, world: World) -> None:
        self._world = world
        self.live: dict[str, tuple[float, list[str]]] = {}
        """When each token expires, and its scopes."""
        self.secrets: list[str] = []

    def key_info(self) -> Json:
        return {
            "type": "service_account",
            "project_id": model.PROJECT,
            "private_key_id": "sandbox",
            "private_key": private_key(),
            "client_email": model.SERVICE_ACCOUNT,
            "client_id": model.PROJECT_NUMBER,
            "token_uri": self._world.url + TOKEN_PATH,
        }

    def key_file(self) -> Path:
        path = self._world.folder / "service-account.json"
        if not path.exists():
            path.touch(mode=0o600)
            path.write_text(json.dumps(self.key_info()))
        return path

    def issue(self, scopes: list[str]) -> Json:
        token = f"ya29.sandbox-{secrets.token_urlsafe(24)}"
        self.live[token] = (self._world.now() + _LIFETIME, scopes)
        self.secrets.append(token)
        return {"access_token": token, "expires_in": _LIFETIME - 1, "token_type": "Bearer"}

    def token(self, request: Request) -> Reply:
        form = dict(parse_qsl(request.body.decode(errors="replace")))
        if form.get("grant_type") != _GRANT:
            return oauth_error(400, "unsupported_grant_type", "Invalid grant_type.")
        try:
            claims = _claims(form.get("assertion", ""))
        except ValueError as error:
            return oauth_error(400, "invalid_grant", str(error))
        if claims.get("aud") != _AUDIENCE:
            return oauth_error(400, "invalid_grant", "Invalid JWT: Failed audience check.")
        if not claims.get("scope"):
            return oauth_error(400, "invalid_scope", "Invalid OAuth scope provided.")
        self.secrets.append(form["assertion"])
        return json_reply(200, self.issue(claims["scope"].split()))

    def check(self, request: Request) -> None:
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        expires, scopes = self.live.get(token, (0.0, []))
        try:
            if scheme != "Bearer" or expires <= self._world.now():
                # Google's own clients sign a JWT themselves, and never ask for a token.
                scopes = _claims(token).get("scope", model.CLOUD_SCOPE).split()
        except ValueError:
            message = "Request had invalid authentication credentials."
            raise Refusal(401, message, "UNAUTHENTICATED") from None
        if model.CLOUD_SCOPE not in scopes:
            message = "Request had insufficient authentication scopes."
            raise Refusal(403, message, "PERMISSION_DENIED")

    def metadata(self, request: Request) -> Reply:
        if request.headers.get("metadata-flavor") != "Google":
            return Reply(403, b"Missing Metadata-Flavor:Google header.", _FLAVOR)
        path = unquote(request.path).removeprefix(METADATA_PATH)
        path = path.replace(model.MACHINE_ACCOUNT, "default")
        if path == "instance/service-accounts/default/token":
            scopes = dict(parse_qsl(request.query)).get("scopes", model.CLOUD_SCOPE)
            return json_reply(200, self.issue(scopes.split(",")), _FLAVOR)
        if re.fullmatch("instance/service-accounts/default/?", path):
            account = {"email": model.MACHINE_ACCOUNT, "scopes": [model.CLOUD_SCOPE]}
            return json_reply(200, {"aliases": ["default"], **account}, _FLAVOR)
        text = {
            "/": "computeMetadata/",
            "project/project-id": model.PROJECT,
            "instance/service-accounts/default/email": model.MACHINE_ACCOUNT,
        }.get(path)
        headers = {"Content-Type": "application/text", **_FLAVOR}
        return Reply(200 if text else 404, (text or "Not found.").encode(), headers)


def oauth_error(status: int, code: str, message: str) -> Reply:
    return json_reply(status, {"error": code, "error_description": message})
