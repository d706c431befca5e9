"""CenturyLink's own SDK, pointed at the sandbox."""

import clc
import requests


def sdk(cloud, monkeypatch):
    """The SDK keeps its endpoint and its login in module globals."""
    monkeypatch.setattr(clc.defaults, "ENDPOINT_URL_V2", cloud.url)
    monkeypatch.setattr(clc, "_REQUESTS_SESSION", requests.Session())
    for name in ("_LOGIN_TOKEN_V2", "ALIAS", "LOCATION"):
        monkeypatch.setattr(clc, name, False)
    clc.v2.SetCredentials(cloud.clc.username, cloud.clc.password)
    return clc.v2
