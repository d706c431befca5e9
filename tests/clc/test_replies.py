"""Replies that the sandbox never gives, and what the shared HTTP connection makes of them."""

import email.utils
import socket

import pytest
import requests
import responses
from salt.exceptions import CommandExecutionError

TOKEN = "a-token-that-is-secret"
SERVER = {"id": "UC1ACMEWEB01", "status": "active", "details": {"powerState": "stopped"}}


@pytest.fixture
def mock(cloud):
    """Stands in for every call, so none leaves the process."""
    with responses.RequestsMock(assert_all_requests_are_fired=False) as active:
        yield active


@pytest.fixture
def call(cloud, salt):
    def run(function="get", name=SERVER["id"], **profile):
        profile = {"token": TOKEN, "alias": "acme", "location": "uc1", "retry_tries": 3, **profile}
        return salt(f"clc_server.{function}", name, profile=profile)

    return run


@pytest.fixture
def url(cloud):
    return f"{cloud.url}/v2/servers/ACME/{SERVER['id']}"


@pytest.mark.parametrize(
    ("reply", "text"),
    [
        ({"json": {"message": "No funds."}}, "No funds"),
        ({"json": "A bare string."}, "A bare string"),
        ({"json": {"message": "Invalid.", "modelState": {"body.cpu": ["Too many."]}}}, "cpu: Too"),
        ({"json": {"modelState": {"": ["Not in Active state."]}}}, "Not in Active state"),
        ({"json": [{"errorMessage": "In a list."}]}, "In a list"),
        ({"body": "<h1>Bad\n Gateway</h1>"}, "<h1>Bad Gateway</h1>"),
        ({"body": ""}, "Bad Request"),
        ({"json": {"message": f"Bad token {TOKEN}"}}, r"Bad token \(hidden\)"),
    ],
)
def test_an_error_is_given_in_the_providers_words_and_not_retried(mock, call, url, reply, text):
    mock.get(url, status=400, **reply)

    with pytest.raises(CommandExecutionError, match=text):
        call()
    assert len(mock.calls) == 1


@pytest.mark.parametrize(
    "reply",
    [
        *({"status": status} for status in (408, 429, 500, 502, 503, 504)),
        {"status": 429, "headers": {"Retry-After": "soon"}},
        {"body": "<html>a proxy's page</html>"},
        {"body": requests.ReadTimeout()},
        {"body": requests.exceptions.ChunkedEncodingError()},
    ],
)
def test_a_passing_failure_is_retried_with_a_timeout_on_every_call(mock, call, url, reply):
    mock.get(url, **reply)
    mock.get(url, json=SERVER)

    assert call(request_timeout=7)["state"] == "stopped"
    assert [each.request.req_kwargs["timeout"] for each in mock.calls] == [(7, 7)] * 2


@pytest.mark.parametrize("as_date", [False, True])
def test_retry_after_is_honoured(mock, clock, call, url, as_date):
    start = clock.time()
    header = email.utils.formatdate(start + 45, usegmt=True) if as_date else "45"
    mock.get(url, status=429, headers={"Retry-After": header})
    mock.get(url, json=SERVER)

    call()

    assert clock.time() - start == pytest.approx(45, abs=1)


def test_retries_end_with_the_last_error(mock, call, url):
    mock.get(url, status=503, json={"message": "Down for maintenance."})

    with pytest.raises(CommandExecutionError, match="Down for maintenance"):
        call()
    assert len(mock.calls) == 3


def test_a_redirect_is_not_followed(cloud, mock, call, url):
    mock.get(url, status=302, headers={"Location": f"{cloud.url}/elsewhere"})

    with pytest.raises(CommandExecutionError, match="302"):
        call()
    assert len(mock.calls) == 1


def test_a_name_stays_one_segment_of_the_url(cloud, mock, call):
    mock.get(f"{cloud.url}/v2/servers/ACME/A%2F..%2FB%3FC%20D%23", status=404)

    assert call(name="a/../b?c d#") is None
    with pytest.raises(CommandExecutionError, match="cannot be a name"):
        call(name="..")


def test_a_refusal_inside_a_good_reply_fails(cloud, mock, call, url):
    mock.get(url, json=SERVER)
    refusal = {"server": "uc1acmeweb01", "isQueued": False, "errorMessage": "Account suspended."}
    mock.post(f"{cloud.url}/v2/operations/ACME/servers/powerOn", json=[refusal])

    with pytest.raises(CommandExecutionError, match="UC1ACMEWEB01: Account suspended"):
        call("start")


def test_a_token_with_a_line_break_is_not_shown(call):
    with pytest.raises(CommandExecutionError, match="stray characters") as raised:
        call(token="first-half\nsecond-half")
    assert "half" not in str(raised.value)


def test_a_closed_port_fails_soon_and_names_the_endpoint(clock, call):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        host, start = f"127.0.0.1:{unused.getsockname()[1]}", clock.time()

        with pytest.raises(CommandExecutionError, match=f"Cannot reach .* at {host}: .*refused"):
            call(endpoint_url=f"http://{host}", retry_tries=15)
    assert clock.time() - start < 1
