"""
The job ``infra.validate``: checks SLS files without credentials, and reports every fault at once.

No state runs and no connection is opened, so only what the files themselves show is checked.
"""

import copy
import difflib
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from pydantic import ValidationError

from salt_ext.core import registry
from salt_ext.core.arguments import Model, explain_problem, is_about, unknown
from salt_ext.core.deferred import PREFIX
from salt_ext.core.errors import InputError
from salt_ext.core.fields import Required
from salt_ext.legacy import equivalents
from salt_ext.salt_io.compat import Low
from salt_ext.salt_io.runs import state_of
from salt_ext.salt_io.states import check_numbers
from salt_ext.salt_io.syntax import SLOT, is_usable_name
from salt_ext.stack import loading, order, report
from salt_ext.stack.declared import Link, arguments_of, is_native, is_requisite
from salt_ext.stack.engine import Engine
from salt_ext.stack.graph import Cycle, Node
from salt_ext.stack.index import Index
from salt_ext.stack.report import Report
from salt_ext.stack.request import Request
from salt_ext.stack.requisites import WAITING, Requisites
from salt_ext.stack.running import Config


def validate(config: Config, request: Request) -> Report:
    """Return the faults, which fail the job, and the warnings, which only the cloud can settle."""
    files, faults, warnings = request.files, list[Report](), list[Report]()
    try:
        count = _check_files(config, request, files, faults, warnings)
    except InputError as error:
        # A file that does not render must not hide the faults of the others.
        errors = {name: _render_error(config, request, name) for name in files}
        faults = [_finding({"__sls__": name}, text) for name, text in errors.items() if text]
        rest = [name for name in files if not errors[name]]
        count = _check_files(config, request, rest, faults, warnings) if faults and rest else 0
        faults = faults or [_finding({}, str(error))]
    parts = [_counted(count, "state"), _counted(len(faults), "fault")]
    parts += [_counted(len(warnings), "warning")] if warnings else []
    code = report.FAILED if faults else 0
    return report.finished(code, faults=faults, warnings=warnings, summary=f"{', '.join(parts)}.")


def _render_error(config: Config, request: Request, name: str) -> str | None:
    try:
        with request.engine(config, test=True) as engine:
            engine.salt.render([name])
    except InputError as error:
        return str(error)
    return None


def _check_files(
    config: Config,
    request: Request,
    files: Sequence[str],
    faults: list[Report],
    warnings: list[Report],
) -> int:
    """Add to ``faults`` and ``warnings``, and return how many states there are."""
    with request.engine(config, test=True) as engine:
        chunks = _compile(engine, engine.salt.render(files), faults)
        for low in chunks:
            faults += [_finding(low, text) for text in _state_faults(engine, low)]
        cycles: list[Cycle] = []
        nodes = [it for it in order.for_apply(chunks, {}, cycles) if not it.first_pass_of]
    faults += [_finding(each.node.low, str(each)) for each in cycles]
    requisites = Requisites(nodes)
    for node in nodes:
        missing = requisites.missing(node, (*WAITING, "prereq", "listen"))
        faults += [_finding(node.low, f"The requisite {it} matches no state.") for it in missing]
    cloud = [node for node in nodes if node.declared]
    making = Index([node for node in cloud if not node.declaration.removes])
    removing = Index([node for node in cloud if node.declaration.removes])
    for node in making.nodes:
        for link in (each for each in node.declaration.links if _is_undeclared(making, each)):
            if absent := removing.declarers(node, link.kind, link.name):
                text = (
                    f"It names {_label(link)}, which the state {absent[0].low['__id__']} removes."
                )
                faults.append(_finding(node.low, text))
            else:
                warnings.append(_finding(node.low, _undeclared(making, link)))
        warnings += [_finding(node.low, text) for text in _cannot_create(making, node)]
    return len(nodes)


def _compile(engine: Engine, high: dict[str, Any], faults: list[Report]) -> list[Low]:
    """Compile the states. If Salt refuses their requisites, note that and go on without them."""
    try:
        return engine.compile(copy.deepcopy(high))
    except InputError as error:
        for body in (each for each in high.values() if isinstance(each, Mapping)):
            for arguments in (each for each in body.values() if isinstance(each, list)):
                arguments[:] = [it for it in arguments if not _is_requisite_argument(it)]
        chunks = engine.compile(high)
        faults += [_finding({}, line) for line in str(error).splitlines()]
        return chunks


def _is_requisite_argument(argument: Any) -> bool:
    return isinstance(argument, Mapping) and any(map(is_requisite, argument))


def _state_faults(engine: Engine, low: Low) -> Iterator[str]:
    module, function = low["state"], low["fun"]
    if not engine.salt.has_state(f"{module}.{function}"):
        yield _unknown_function(engine, module, function)
        return
    yield from loading.reference_faults(low)
    if is_native(low):
        try:
            pillar = {"__pillar__": engine.scope["__opts__"]["pillar"]}
            check_numbers({**engine.scope, **pillar}, state_of(low), arguments_of(low))
        except InputError as error:
            yield str(error).removeprefix("Bad arguments: ")
        yield from _argument_faults(registry.kind(module).arguments, arguments_of(low))
    elif model := equivalents.arguments_model(module, function):
        yield from _argument_faults(model, arguments_of(low))


def _unknown_function(engine: Engine, module: str, function: str) -> str:
    if module in registry.names():
        goals = ("present", "absent", "running", "stopped")
        known = [each for each in goals if engine.salt.has_state(f"{module}.{each}")]
        return f"The function {unknown(function, known)}."
    near = difflib.get_close_matches(module, registry.names(), 1, cutoff=0.8)
    advice = f" Did you mean `{near[0]}`?" if near else ""
    return f"Salt has no state `{module}.{function}` here.{advice}"


def _argument_faults(model: type[Model], given: Mapping[str, Any]) -> Iterator[str]:
    """Yield each fault of a state's arguments. A value that comes only at run time is no fault."""
    # The model stops at an unknown key, so those are taken out first.
    known = model.model_fields
    yield from (f"{unknown(key, known)}." for key in given if key not in known)
    try:
        model.model_validate({k: v for k, v in given.items() if k in known}, context=model)
    except ValidationError as error:
        problems = error.errors(include_url=False)
        certain = (each for each in problems if not is_about(each, PREFIX, SLOT))
        yield from dict.fromkeys(f"{explain_problem(each)}." for each in certain)


def _is_undeclared(making: Index, link: Link) -> bool:
    """Return whether a link is a plain name, for which the run has no state."""
    is_plain = is_usable_name(link.name) and not link.name.startswith(("arn:", PREFIX))
    is_local = not link.ref.passes(link.name) and not link.stack
    return is_plain and is_local and (link.kind, link.name) not in making.by_name


def _undeclared(making: Index, link: Link) -> str:
    names = [each.declaration.name for each in making.by_kind.get(link.kind, ())]
    near = difflib.get_close_matches(link.name, names, 1)
    advice = f" Did you mean `{near[0]}`?" if near else ""
    return f"No state of the run declares {_label(link)}, so it must exist already.{advice}"


def _cannot_create(making: Index, node: Node) -> Iterator[str]:
    """Yield a warning if the state lacks an argument that a create needs, as does each namesake."""
    own = node.declaration
    if is_native(node.low) and is_usable_name(own.name):
        namesakes = making.declarers(node, own.kind, own.name)
        fields = registry.kind(own.kind).fields
        for name in (name for name, each in fields.items() if Required in each.traits):
            if all(each.low.get(name) is None for each in namesakes):
                yield f"Without `{name}` it cannot be created, so it must exist already."


def _label(link: Link) -> str:
    return f"the {registry.noun_of(link.kind)} `{link.name}`"


def _finding(low: Low, message: str) -> Report:
    function = f"{low['state']}.{low['fun']}" if "state" in low else None
    where = {"sls": low.get("__sls__"), "id": low.get("__id__"), "function": function}
    return where | {"message": message}


def _counted(count: int, noun: str) -> str:
    return f"{count or 'no'} {noun}{'s' * (count != 1)}"
