"""Hold a run until AWS shows something."""

from typing import Any

from salt_ext.aws.waiting import WaiterArgs
from salt_ext.core.converge import StateReturn, failure
from salt_ext.core.errors import CloudError, ProviderError
from salt_ext.salt_io.runs import own_arguments, run_of


def satisfied(name: str, **kwargs: Any) -> StateReturn:
    """
    Wait until a waiter succeeds. It changes nothing, and a dry run asks only once.

    .. code-block:: yaml

        assets-exist:
          aws_waiter.satisfied:
            - service: s3
            - waiter: BucketExists
            - params: {Bucket: shop-assets}
    """
    try:
        run, wanted = run_of(globals()), WaiterArgs.check({**own_arguments(kwargs), "name": name})
        waiter = wanted.waiter or wanted.name
        arguments = {"waiter": waiter, **wanted.given("service", "params"), **wanted.connection()}
        try:
            met = run.call("aws_waiter.check" if run.test else "aws_waiter.wait", arguments)
        except ProviderError as error:
            # What it is to wait for may be only planned so far.
            if not (run.test and "NotFound" in error.code):
                raise
            met = False
    except CloudError as error:
        return failure(name, error)
    comment = f"The waiter {waiter} {'is satisfied' if met else 'would be waited for'}."
    return {"name": name, "result": met or None, "changes": {}, "comment": comment}
