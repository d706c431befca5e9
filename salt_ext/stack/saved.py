"""Saves a plan to a file, and checks before its run that the plan still holds."""

import contextlib
import hashlib
import json
import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from salt_ext.core.connection import Connection
from salt_ext.core.errors import InputError
from salt_ext.core.resource import label
from salt_ext.core.run import Reviewed
from salt_ext.core.states import texts
from salt_ext.core.values import as_declared
from salt_ext.stack import files
from salt_ext.stack.engine import Engine
from salt_ext.stack.graph import Node
from salt_ext.stack.places import Places
from salt_ext.stack.report import Report

FORMAT = 1
OPTIONS = (
    *("sls", "saltenv", "pillarenv", "stack", "target", "lock"),
    *("prune", "retire", "adopt", "delete_data"),
)
"""The arguments that the file fixes. ``pillar`` may hold secrets, so it is given again."""
_COMPARED = ("id", "function", "name", "resource_id", "outcome", "changes", "removed")
_NOT_COMPARED = ("profile", "key", "keyid", "service_account_contents", "order", "name_order")
"""Credentials may be renewed between a plan and its run. Where they lead is compared instead."""


def inputs(engine: Engine, nodes: Sequence[Node]) -> str:
    """Return the rendered states and their files' hashes. Call it before Salt alters the states."""
    states = [
        [
            (key, value)
            for key, value in sorted(it.low.items())
            if not (it.declared and key in _NOT_COMPARED)
        ]
        for it in nodes
    ]
    sources = sorted(
        {text for it in nodes for _, text in texts(it.low) if text.startswith("salt://")}
    )
    hashes = [
        engine.execute("cp.hash_file", path=it, saltenv=engine.salt.saltenv) for it in sources
    ]
    return json.dumps([states, hashes], default=str)


def snapshot(
    engine: Engine, nodes: Sequence[Node], rendered: str, plan: Report, salt: str
) -> Report:
    """
    Return what must be the same at the run.

    Only what the plan shows of cloud states is free of secrets, so the rest is stored as digests.
    """
    others = [(each["id"], each["outcome"]) for each in plan["states"] if not each["kind"]]
    places = {
        _destination(it.cloud, node.declaration.kind)
        for node, it in Places(engine, nodes).of.items()
    }
    found = {
        "salt": salt,
        "places": sorted(hashlib.sha256(repr(each).encode()).hexdigest() for each in places),
        "files": _slow_digest(rendered, salt),
        "calls": _slow_digest(
            json.dumps([engine.local.planned_calls or None, others], default=str), salt
        ),
        "states": [{key: it.get(key) for key in _COMPARED} for it in plan["states"] if it["kind"]],
        "loses": _listed(plan, "loses"),
    }
    return dict(json.loads(json.dumps(found, default=str)))


def losses(plan: Report) -> Reviewed:
    """Return what a run of this plan may delete, and whose data it may lose."""
    removed, loses = (map(_key, _listed(plan, key)) for key in ("removed", "loses"))
    return Reviewed(frozenset(removed), frozenset(loses))


def _listed(plan: Report, key: str) -> list[Report]:
    return [each for state in plan["states"] for each in state.get(key, ())]


def _key(entry: Report) -> tuple[str, str]:
    return entry["kind"], entry["id"]


def _destination(cloud: Connection, kind: str) -> tuple[str, ...]:
    """Return the endpoint, the region and the account that a connection leads to."""
    # A state may do without a zone, where its name is an id that holds one.
    with contextlib.suppress(InputError):
        return (*cloud.place(kind), cloud.account())
    return (cloud.account(),)


def new_salt() -> str:
    return os.urandom(16).hex()


def write(path: str, options: Report, found: Report) -> str:
    options = {key: as_declared(it) if key == "stack" else it for key, it in options.items()}
    text = json.dumps({"format": FORMAT, "options": options, **found}, indent=1, ensure_ascii=False)
    target = files.located(path)
    # A plan takes the place of an earlier plan, and of nothing else.
    if target.is_file() and target.stat().st_size and _parsed(target) is None:
        raise InputError(f"{target} exists, and is not a saved plan. Choose another path.")
    return files.write(path, text + "\n", overwrite=True, private=True)


def read(path: str) -> Report:
    target = files.located(path)
    if not target.is_file():
        raise InputError(f"There is no file {target}. Write one with `infra.plan save=FILE`.")
    if (saved := _parsed(target)) is None:
        raise InputError(f"{target} is not a plan of this release of salt-ext. Plan again.")
    return saved


def check(saved: Report, now: Report) -> None:
    if problems := list(_differences(saved, now)):
        head = "The saved plan no longer holds, so nothing was changed. Plan again."
        raise InputError("\n".join([head, *problems[:20]]))


def _differences(saved: Report, now: Report) -> Iterator[str]:
    if saved["files"] != now["files"]:
        yield "The files or the pillar have changed. A `pillar` argument must be given again."
        return
    if saved["places"] != now["places"]:
        yield "The profiles lead to another account, region or endpoint."
        return
    before, after = (
        {(it["function"], it["id"], it["name"]): it for it in each["states"]}
        for each in (saved, now)
    )
    changed = [
        key
        for key in {**before, **after}
        if _compared(before.get(key)) != _compared(after.get(key))
    ]
    for key in changed:
        was, is_now = (each.get(key, {}).get("outcome", "not in it") for each in (before, after))
        how = f"was {was}, and is now {is_now}" if was != is_now else f"is {was}, but not as it was"
        yield f"The cloud has changed: {key[0]} {key[2]} {how}."
    yield from _new_losses(saved, now)
    if not changed and saved["calls"] != now["calls"]:
        yield "A value that the plan does not show has changed, or what a state of Salt's would do."


def _new_losses(saved: Report, now: Report) -> Iterator[str]:
    """Yield a line for each resource that has data now, and had none. The amount may change."""
    # A plan from before losses were listed cannot show what its `delete_data` was meant for.
    if "loses" in saved or saved["options"].get("delete_data"):
        allowed = set(map(_key, saved.get("loses", ())))
        for each in (each for each in now["loses"] if _key(each) not in allowed):
            what = f"{each['kind']} {label(each)}"
            yield f"The plan did not say that {what} would lose {each['data']}."


def _compared(state: Report | None) -> Report | None:
    """Return a saved state with only the identity of what it removes. The gate checks the rest."""
    return state and state | {"removed": sorted(map(_key, state["removed"] or ()))}


def _parsed(path: Path) -> Report | None:
    """Return the plan that a file holds, or None if it holds anything else."""
    try:
        saved: Any = json.loads(path.read_bytes())
        whole = saved["format"] == FORMAT and saved["options"].keys() <= set(OPTIONS)
        whole &= all(key in saved for key in ("places", "files", "calls"))
        whole &= all(each.keys() == set(_COMPARED) and _compared(each) for each in saved["states"])
        whole &= all({"kind", "id"} <= each.keys() for each in saved.get("loses", ()))
        return dict(saved) if whole and isinstance(saved["salt"], str) else None
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    except (ValueError, TypeError, KeyError, AttributeError):
        return None


def _slow_digest(text: str, salt: str) -> str:
    """Return a digest that is salted and slow to guess, since the text may hold a password."""
    return hashlib.scrypt(text.encode(), salt=salt.encode(), n=2**14, r=8, p=1, dklen=32).hex()
