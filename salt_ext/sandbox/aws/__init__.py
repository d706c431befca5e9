"""A simulator of AWS: moto, and the behaviour that moto lacks."""

# Each of these registers its actions.
from salt_ext.sandbox.aws import alarms, dns, ssm  # noqa: F401
from salt_ext.sandbox.aws.balancing import balancers, classic, policies, targets  # noqa: F401
from salt_ext.sandbox.aws.control import api as control  # noqa: F401
from salt_ext.sandbox.aws.ec2 import (  # noqa: F401
    acls,
    addresses,
    attributes,
    console,
    endpoints,
    groups,
    images,
    instances,
    interfaces,
    launch,
    networks,
    routes,
    spot,
    templates,
    volumes,
)
from salt_ext.sandbox.aws.scaling import api, configurations, extras, members, refresh  # noqa: F401
from salt_ext.sandbox.aws.service import Aws
from salt_ext.sandbox.aws.stock import (  # noqa: F401
    buckets,
    certificates,
    databases,
    functions,
    queues,
    tables,
    tagging,
)

__all__ = ["Aws"]
