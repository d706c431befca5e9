"""The table that the endpoint modules fill."""

import re

from salt_ext.sandbox.rest import Routes

routes = Routes("clc", re.IGNORECASE)
SERVER = "/v2/servers/{alias}/{server}"
