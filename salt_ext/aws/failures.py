"""The one place where botocore's exceptions become ours."""

import re
from types import SimpleNamespace
from typing import Any

from salt_ext.aws import actions
from salt_ext.aws.busy import Busy, is_busy
from salt_ext.core.errors import CloudError, InputError, ProviderError, Unreachable

_UNAVAILABLE = re.compile(r"(Service)?Unavailable|Internal(Failure|Error)|ServiceFailure")
_NOT_FOUND = frozenset(
    {"NoSuchEntity", "NoSuchBucket", "QueueDoesNotExist", "AWS.SimpleQueueService.NonExistentQueue"}
)
DENIED = frozenset({"UnauthorizedOperation", "AccessDenied", "AccessDeniedException"})
_BAD_CREDENTIALS = frozenset(
    {
        "AuthFailure",
        "InvalidClientTokenId",
        "SignatureDoesNotMatch",
        "UnrecognizedClientException",
        "ExpiredToken",
        "RequestExpired",
    }
)
_NAMED_ACTION = re.compile(r"not authorized to perform:? ([\w-]+:\w+)")

NO_CREDENTIALS = (
    "No AWS credentials were found. Set `access_key` and `secret_key` in the profile, or "
    "AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or give the machine a role."
)
NO_REGION = (
    "No AWS region is set. Give `region` to the state or in the profile, or set AWS_DEFAULT_REGION."
)


def is_not_found(error: ProviderError) -> bool:
    return "NotFound" in error.code or error.code in _NOT_FOUND


def translate(error: Exception, service: str, action: str, endpoint: str) -> CloudError | None:
    """Return our error for one of botocore's, or None for any other error."""
    from botocore import exceptions as sdk
    from botocore.parsers import ResponseParserError

    check = "Check `endpoint_url`, the region and the network."
    if isinstance(error, sdk.ClientError):
        return _refusal(error.response, service, action, endpoint)
    if isinstance(error, sdk.NoCredentialsError):
        return InputError(NO_CREDENTIALS)
    if isinstance(error, sdk.NoRegionError):
        return InputError(NO_REGION)
    if isinstance(error, sdk.ParamValidationError):
        # The report quotes the value, which may be user data.
        report = re.sub(r", value: .*?, type:", ", type:", str(error), flags=re.S)
        return InputError(f"{action} cannot be sent: {' '.join(report.split())}")
    if isinstance(error, sdk.SSLError) and re.search("CERTIFICATE|VERSION|Errno 2", str(error)):
        return InputError(
            f"No trusted connection to {endpoint}: {error.kwargs['error']}. "
            "Check `endpoint_url`, or set `verify` to the path of its CA bundle."
        )
    if isinstance(
        error, sdk.EndpointConnectionError | sdk.ConnectTimeoutError | sdk.ProxyConnectionError
    ):
        return Unreachable(f"Cannot connect to {endpoint}. {check}")
    if isinstance(error, sdk.HTTPClientError | sdk.SSLError | sdk.IncompleteReadError):
        code = "Timeout" if isinstance(error, sdk.ReadTimeoutError) else "NoReply"
        return ProviderError(
            f"{action} got no reply from {endpoint}. {check}", code, uncertain=True
        )
    if isinstance(error, ResponseParserError):
        message = f"{action} got a reply from {endpoint} that is not AWS's. {check}"
        return ProviderError(message, "NoReply", uncertain=True)
    if isinstance(error, sdk.BotoCoreError):
        return InputError(f"AWS cannot be used as configured: {error}. Check the profile.")
    return None


def _refusal(response: dict[str, Any], service: str, action: str, endpoint: str) -> ProviderError:
    from botocore.retries import standard

    details = response.get("Error", {})
    status = response.get("ResponseMetadata", {}).get("HTTPStatusCode")
    code = str(details.get("Code") or status)
    message = str(details.get("Message") or "no reason given")
    message = message.partition(" Encoded authorization failure")[0].strip().rstrip(".")
    advice = ""
    if code in DENIED:
        # What is denied may be an action that AWS checks along with the call, as iam:PassRole is.
        named = _NAMED_ACTION.search(message)
        denied = named[1] if named else actions.of_call(service, action)
        advice = f" Allow {denied} for these credentials."
    elif code in _BAD_CREDENTIALS:
        advice = " Check the credentials, their expiry and this machine's clock."
    elif code.isdigit():
        advice = f" Check that {endpoint} serves the {service} API."
    text = f"AWS refused {action}: {message} ({code}).{advice}"
    if is_busy(code, service, action):
        return Busy(text, code, status=status)
    context = standard.RetryContext(1, None, response, SimpleNamespace(status_code=status))
    passing = standard.ThrottledRetryableChecker().is_retryable(context)
    transient = standard.TransientRetryableChecker().is_retryable(context)
    # EC2 sends a lack of capacity as a server error, though it is a plain refusal.
    final = passing or code.startswith("Insufficient") or code in _BAD_CREDENTIALS
    return ProviderError(
        text,
        code,
        passing=passing,
        uncertain=bool(transient or _UNAVAILABLE.fullmatch(code)) and not final,
        status=status,
    )
