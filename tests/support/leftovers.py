"""The check that access which leaves a file is drift, until a prune clears it."""

from tests.support.minion import state


def check_pruned(infra, function, name, kept, dropped, held, others=None):
    """``held`` reads what the ``dropped`` arguments grant. Returns that as the prune leaves it."""

    def files(**more):
        return {**(others or {}), name: state(function, **kept, **more)}

    infra.ok("apply", files(**dropped), stack="blue")
    before = held()

    drift = infra("drift", files(), stack="blue")
    assert sorted(each["argument"] for each in drift["leftovers"]) == sorted(dropped)
    infra.ok("apply", files(), stack="blue")
    assert held() == before

    infra.ok("apply", files(), stack="blue", prune=True, confirm=True)
    infra.ok("drift", files(), stack="blue")
    return held()
