"""
Takes files and environments off the marks of a resource that stays.

Several may declare one resource. Each lets go of it in its own run, and the last one deletes it.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from salt_ext.core import registry
from salt_ext.core.record import Record, files_mark, record_keys
from salt_ext.core.resource import mark_of
from salt_ext.stack.engine import Engine
from salt_ext.stack.owned import Owned
from salt_ext.stack.sls_files import Retired, SlsFiles, sls_name


def let_go(engine: Engine, shared: Sequence[Owned]) -> None:
    """Leave resources to the other environments or, if there are none, to their other files."""
    files = SlsFiles(engine.salt)
    for each in shared:
        if saltenvs := [it for it in each.saltenvs if it != files.saltenv]:
            _write(engine, each, each.files, saltenvs)
        else:
            outside = [name for name in each.files if sls_name(name) not in files.in_run]
            _write(engine, each, outside, each.saltenvs)


def forget_retired(engine: Engine, staying: Sequence[Owned], retired: Retired) -> None:
    """Take the retired files off the marks, so that a later prune need not name them again."""
    files = SlsFiles(engine.salt)
    for each in _read_again(staying):
        files.read_origin(each, retired)
        saltenvs = [it for it in each.saltenvs if not retired.has_all(it, each.files)]
        places = saltenvs or [files.saltenv]
        names = [it for it in each.files if not all(retired.has_all(env, [it]) for env in places)]
        if names and (saltenvs or not each.saltenvs):
            _write(engine, each, names, saltenvs)


def _read_again(listed: Sequence[Owned]) -> Iterator[Owned]:
    """The run's states have just changed these marks, which a stack's listing may not show yet."""
    for each in listed:
        for found in registry.kind(each.kind).find(each.place.cloud, [each.resource["id"]]):
            if mark_of(found, "stack") == each.stack:
                yield replace(each, resource=found)


def _write(engine: Engine, owned: Owned, files: Sequence[str], saltenvs: Sequence[str]) -> None:
    held = owned.resource["marks"]
    marks = {"sls": files_mark(files)} if list(files) != owned.files else {}
    surplus: list[str] = []
    if list(saltenvs) != owned.saltenvs:
        marks |= replace(Record.of(owned.resource), saltenvs=tuple(saltenvs)).as_marks()
        surplus = [key for key in record_keys(held) if key not in marks]
    if marks:
        change = {"name": owned.resource["id"], "marks": marks, "remove": surplus}
        engine.execute(f"{owned.kind}.set_marks", **change, **owned.place.arguments)
