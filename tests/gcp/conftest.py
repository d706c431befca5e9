import pytest

from tests.clc.conftest import converges, holds, refused  # noqa: F401
from tests.gcp import vendor


@pytest.fixture(autouse=True)
def requests_fit_the_discovery_documents(cloud):
    """Every request of every test here."""
    yield
    for call in cloud.tpu.requests:
        request, params = call.request, call.params
        # Google's own client adds this parameter.
        if "$alt" not in params["query"]:
            vendor.check_request(request.method, request.path, params["query"], params["body"])
