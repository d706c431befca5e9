"""The old look-ups of classic load balancers."""

from typing import Any

from salt_ext.legacy import shapes
from salt_ext.legacy.functions import Api, old_function

_function = old_function("elb")


@_function
def exists(api: Api, name: Any) -> bool:
    """
    Return whether the balancer exists.

    CLI Example:

    .. code-block:: bash

        salt-call boto_elb.exists web
    """
    return bool(api.call("aws_elb.list", names=[name]))


@_function
def get_elb_config(api: Api, name: Any) -> dict[str, Any]:
    """
    Return the balancer in the form of the old state, or an empty mapping.

    CLI Example:

    .. code-block:: bash

        salt-call boto_elb.get_elb_config web
    """
    found = api.call("aws_elb.list", names=[name])
    return shapes.balancer(found[0]) if found else {}
