"""
The old look-up of the account's id.

This file is not called ``boto_iam``, so Salt 3006 and 3007 keep their own module of that name,
which states for users and groups need.
"""

from salt_ext.legacy.functions import Api, old_function

__virtualname__ = "boto_iam"


def __virtual__() -> str:
    return __virtualname__


@old_function("iam")
def get_account_id(api: Api) -> str:
    """
    Return the id of the account that the credentials belong to.

    CLI Example:

    .. code-block:: bash

        salt-call boto_iam.get_account_id
    """
    return str(api.call("aws_iam_role.account_id"))
