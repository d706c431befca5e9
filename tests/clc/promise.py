"""The promise, as a check that the CenturyLink and the TPU tests share."""


def converges(cloud, apply, function, **arguments):
    """A dry run writes nothing and foretells the real run; a second run changes nothing."""
    writes = len(cloud.writes())
    dry = apply(function, test=True, **arguments)
    assert dry["result"] is None, dry["comment"]
    assert len(cloud.writes()) == writes

    real = apply(function, **arguments)
    assert real["result"] is True, real["comment"]
    assert real["changes"] == dry["changes"]

    holds(cloud, apply, function, **arguments)
    return real


def holds(cloud, apply, function, **arguments):
    writes = len(cloud.writes())
    again = apply(function, **arguments)
    assert (again["result"], again["changes"]) == (True, {}), again["comment"]
    assert len(cloud.writes()) == writes
    return again


def refused(cloud, apply, function, **arguments):
    """It fails, dry or not, before any write. Returns the message."""
    writes = len(cloud.writes())
    dry, real = apply(function, test=True, **arguments), apply(function, **arguments)
    assert (dry["result"], real["result"], real["changes"]) == (False, False, {}), real["comment"]
    assert dry["comment"] == real["comment"] and "Traceback" not in real["comment"]
    assert len(cloud.writes()) == writes
    return real["comment"]
