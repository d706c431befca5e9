"""
The machines of ``infra.inventory``, for salt-ssh.

.. code-block:: yaml

    # In the master's config. It takes the arguments of infra.inventory, and `address`.
    infra_roster:
      regions: [us-east-1, eu-west-1]
      tags: {team: web}
      address: private

.. code-block:: bash

    salt-ssh --roster=infra 'web*' test.ping
"""

from typing import Any


def targets(tgt: Any, tgt_type: str = "glob", **kwargs: Any) -> dict[str, Any]:
    """Return the running machines whose names match."""
    from salt_ext.stack import commands

    match = globals()["__utils__"]["roster_matcher.targets"]
    return dict(match(commands.roster(globals()["__opts__"]), tgt, tgt_type, "ipv4"))
