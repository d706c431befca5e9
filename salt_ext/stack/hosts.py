"""Turns an inventory into the hosts of a salt-ssh roster."""

import re
from collections import Counter
from collections.abc import Sequence

from salt_ext.stack.report import Report


def hosts(machines: Sequence[Report], address: str | None) -> dict[str, dict[str, str]]:
    """
    Return the running machines by name. Namesakes get their id appended, so ``web*`` fits all.
    """
    keys = [f"{address}_ip"] if address else ["public_ip", "private_ip"]
    names = Counter(each["name"] for each in machines)
    found = {}
    for machine in machines:
        host = next((machine[key] for key in keys if machine[key]), None)
        if machine["state"] != "running" or not host:
            continue
        # A TPU's id is a path, which ends in its zone and name.
        name, own_id = machine["name"], machine["id"]
        own_id = "-".join(own_id.split("/")[1::2]) or own_id
        # Anybody who may tag a machine chooses its name, and salt-ssh puts that into paths.
        if not re.fullmatch(r"\w[\w.-]*", name or "", re.ASCII):
            name = own_id
        elif names[name] > 1:
            name = f"{name}-{own_id}"
        found[name] = {"host": host}
    return found
