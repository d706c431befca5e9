"""The old states for Lambda functions."""

from typing import Any

from salt_ext.core.converge import StateReturn
from salt_ext.legacy.job import perform
from salt_ext.legacy.translations import function
from salt_ext.legacy.yielding import yield_to_salt


def function_present(name: str, **kwargs: Any) -> StateReturn:
    """
    Ensure that a function has this code and these permissions.

    Native: ``aws_lambda_function.present``.

    .. code-block:: yaml

        report:
          boto_lambda.function_present:
            - FunctionName: report
            - Runtime: python3.13
            - Role: report-role
            - Handler: report.handler
            - ZipFile: salt://report.zip
    """
    return perform(globals(), function.Present, name, kwargs)


def function_absent(name: str, **kwargs: Any) -> StateReturn:
    """
    Ensure that a function is gone. Native: ``aws_lambda_function.absent``.

    .. code-block:: yaml

        report:
          boto_lambda.function_absent:
            - FunctionName: report
    """
    return perform(globals(), function.Absent, name, kwargs)


yield_to_salt(globals(), "states")
