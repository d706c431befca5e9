"""Accidents of a stack: in a prune, and under the lock."""

from salt_ext.sandbox import Faults
from tests.support.minion import EXAMPLES
from tests.support.stack import check_network
from tests.torture.trials import begin, is_write

ACCIDENTS = {
    "prune": "killed in a prune, then pruned again",
    "lock": "killed under the lock, then run on another machine",
}
BLUE = {"stack": "blue", "progress": False}
LOCK = "s3://locks/blue"


def _prune(cloud, minion, infra, write):
    kept, dropped = ((EXAMPLES / f"{name}.sls").read_text() for name in ("network", "stack"))
    begin(cloud, minion, Faults(seed=write))
    infra.ok("apply", f"{kept}\n{dropped}", **BLUE)
    cloud.faults.lag = 1

    def prune():
        # Beside the examples, which declare them too, the orphans would be held back.
        with infra.with_roots({"base": [str(infra.states)]}):
            return infra.ok("apply", kept, prune=True, confirm=True, delete_data=True, **BLUE)

    if not minion.killed(cloud, "*", prune, when=is_write, skip=write):
        return False
    prune()
    check_network(cloud)
    return True


def _lock(cloud, minion, infra, write):
    # Long enough to hide the last write from the next machine, once the lease has run out.
    begin(cloud, minion, Faults(seed=write))
    cloud.aws("s3").create_bucket(Bucket="locks")
    cloud.faults.lag, profile = 8, {"aws": {"lock_term": 4}}

    def apply():
        return infra.ok("apply", "network", lock=LOCK, pillar=profile, **BLUE)

    def strikes(call):
        return call.write and call.name != "PutObject"

    if not minion.killed(cloud, "*", apply, when=strikes, skip=write):
        return False
    minion.forget()
    apply()
    cloud.aws("s3").delete_object(Bucket="locks", Key="blue")
    cloud.aws("s3").delete_bucket(Bucket="locks")
    check_network(cloud)
    return True


def accident(cloud, minion, infra, kind, write):
    """Kill a run after its ``write``-th write. Returns False if it has fewer."""
    return {"prune": _prune, "lock": _lock}[kind](cloud, minion, infra, write)
