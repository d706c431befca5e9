"""Run boto3's waiters, and ours. The code is in ``salt_ext/aws/waiting.py``."""

from salt_ext.aws import waiting
from salt_ext.salt_io.functions import expose

list = expose(globals(), "aws_waiter", "list", waiting.list_)
wait = expose(globals(), "aws_waiter", "wait", waiting.wait)
check = expose(globals(), "aws_waiter", "check", waiting.check)
