"""Writes docs/reference/, and the meanings in the help, from the kinds' declarations."""

import ast
import functools
import importlib.util
import inspect
import itertools
import json
import pkgutil
import re
import textwrap
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType
from typing import Any

from pydantic import BaseModel

import salt_ext.modules
from salt_ext.aws import permissions
from salt_ext.aws.arguments import AwsArguments
from salt_ext.aws.profile import AwsProfile
from salt_ext.core import registry
from salt_ext.core.connection import Profile
from salt_ext.core.fields import Argument, CreateOnly, Fixed, Required, arguments_of, models_in
from salt_ext.salt_io import help_text
from salt_ext.salt_io.functions import INTERNAL
from tools import old_states

FOLDER = Path(__file__).parents[1] / "docs" / "reference"
NOTICE = "<!-- Written by `make docs` from the code. -->"
_NO_TEMPLATE = (
    "These change in place. The example shows how each is written, and is no advice on its value:"
)
_TRAITS = {
    Required: "Required to create one.",
    Fixed: "Cannot change in place.",
    CreateOnly: "Used only to create one.",
}
_CODE_BLOCK = re.compile(r"(?:CLI Example:\s+)?\.\. code-block:: (\w+)\n\n((?:(?: {4}.*)?\n?)+)")


def markdown(documented: Any) -> str:
    """Return a docstring, or the one of an object, as Markdown."""

    def fenced(match: re.Match[str]) -> str:
        return f"~~~{match[1]}\n{textwrap.dedent(match[2]).strip()}\n~~~\n\n"

    text = _CODE_BLOCK.sub(fenced, _docstring(documented))
    return text.replace("``", "`").replace("~~~", "```").strip()


def _docstring(documented: Any) -> str:
    return documented if isinstance(documented, str) else inspect.getdoc(documented) or ""


@functools.cache
def _attribute_docstrings(model: type) -> dict[str, str]:
    body = ast.parse(textwrap.dedent(inspect.getsource(model))).body[0].body
    return {
        ast.unparse(field.target): ast.literal_eval(text.value)
        for field, text in itertools.pairwise(body)
        if isinstance(field, ast.AnnAssign) and isinstance(text, ast.Expr)
    }


def meaning(model: type[BaseModel], name: str) -> str:
    ours = [each for each in model.__mro__ if each.__module__.startswith("salt_ext")]
    texts = (_attribute_docstrings(each).get(name) for each in ours)
    return _cell(model.model_fields[name].description or next(filter(None, texts), ""))


def _cell(text: str) -> str:
    return " ".join(text.replace("``", "`").replace("|", "\\|").split())


def _notes(model: type[BaseModel], argument: Argument) -> Iterator[str]:
    field, text = model.model_fields[argument.name], meaning(model, argument.name)
    yield text
    if argument.ref:
        yield f"Names [{argument.ref.kind}]({argument.ref.kind.partition('.')[0]}.md)."
    if field.is_required() and "Required" not in text:
        yield "Required."
    elif not field.is_required() and field.default is not None and not field.default_factory:
        yield f"Default: `{field.default}`."
    yield from (note for trait, note in _TRAITS.items() if trait in argument.traits)


def _rows(model: type[BaseModel], skip: Any, prefix: str = "") -> Iterator[tuple[str, str]]:
    for name, argument in arguments_of(model).items():
        if name not in skip:
            yield f"{prefix}{name}", " ".join(_notes(model, argument)).strip()
            for inner in dict.fromkeys(models_in(argument.annotation)):
                yield from _rows(inner, (), f"{prefix}{name}.")


def table(model: type[BaseModel], skip: Any = ()) -> str:
    rows = (f"| `{name}` | {text} |" for name, text in _rows(model, skip))
    return "\n".join(["| Argument | Meaning |", "|---|---|", *rows])


def meanings() -> str:
    """Return the file from which the help at the prompt takes the same tables."""

    def as_text(model: type[BaseModel], skip: Any = ()) -> dict[str, str]:
        return {
            name: re.sub(r"\[(.*?)\]\(\S+\.md\S*?\)", r"\1", text).replace("\\|", "|")
            for name, text in _rows(model, skip)
        }

    kinds = {it.name: as_text(it.arguments, _shared(it.arguments)) for it in registry.kinds()}
    return json.dumps({help_text.EVERY_STATE: as_text(AwsArguments), **kinds}, indent=1) + "\n"


def functions(module: ModuleType) -> Iterator[tuple[str, Any]]:
    aliases = getattr(module, "__func_alias__", {})
    for name, function in vars(module).items():
        own = inspect.isfunction(function) and function.__module__ == module.__name__
        if own and not name.startswith("_"):
            yield aliases.get(name, name), function


def _signature(function: Any, connection: tuple[str, ...]) -> str:
    parameters = inspect.signature(function).parameters.values()
    return ", ".join(str(each) for each in parameters if each.name not in connection)


def _function_table(name: str, listed: list[tuple[str, Any]]) -> str:
    rows = ["| Function | What it does |", "|---|---|"]
    for each, function in listed:
        text = re.split(r"```|\nArguments: |\nname\n", markdown(function))[0].replace(INTERNAL, "")
        rows.append(f"| `{each}({_signature(function, _connection(name))})` | {_cell(text)} |")
    return "\n".join(rows)


def _connection(name: str) -> tuple[str, ...]:
    return ("profile", *registry.provider(name).overrides, "timeout")


def _states(name: str) -> ModuleType | None:
    full = f"salt_ext.states.{name}"
    return importlib.import_module(full) if importlib.util.find_spec(full) else None


def page(name: str) -> Iterator[str]:
    module, states = importlib.import_module(f"salt_ext.modules.{name}"), _states(name)
    yield from (f"# {name}", NOTICE)
    for function_name, function in functions(states) if states else ():
        # The help has only the first example, and then the arguments, which follow as a table here.
        text = function.__doc__.partition(help_text.ARGUMENTS)[0]
        if function_name == "present":
            text = _docstring(registry.kind(name)).replace(help_text.CHANGES_IN_PLACE, _NO_TEMPLATE)
        yield from (f"## {name}.{function_name}", markdown(text))
    if name in registry.names():
        kind = registry.kind(name)
        yield "## Arguments"
        yield "Beside [those that all states take](README.md#every-state):"
        yield table(kind.arguments, _shared(kind.arguments))
        yield f"Attributes, for `get` and `ref`: {_listed(kind.output_names)}."
    yield "## Execution functions"
    if remarks := markdown(module).partition("\n\n")[2]:
        yield remarks
    yield f"After its own arguments, each but `ref` takes {_listed(_connection(name))}."
    internal = [each for each in functions(module) if getattr(each[1], "internal", False)]
    yield _function_table(name, [each for each in functions(module) if each not in internal])
    if internal:
        yield "### Internal functions"
        yield "Only salt-ext's own states call these, and a release may change them."
        yield _function_table(name, internal)
    if name in registry.names() and name.startswith("aws_"):
        yield "## Permissions"
        yield "With every argument in use. [`infra.policy`](../permissions.md) narrows them."
        for prefix, actions in itertools.groupby(permissions.needed(name), _service):
            yield f"`{prefix}`: {', '.join(each.partition(':')[2] for each in actions)}"


def _service(action: str) -> str:
    return action.partition(":")[0]


def _listed(names: Any) -> str:
    return ", ".join(f"`{each}`" for each in names)


def _shared(model: type[BaseModel]) -> set[str]:
    """The common arguments to which this model gives no meaning of its own."""
    names = AwsArguments.model_fields.keys() & model.model_fields.keys()
    return {name for name in names if meaning(model, name) == meaning(AwsArguments, name)}


def index(names: list[str]) -> Iterator[str]:
    yield from ("# Reference", NOTICE)
    rows = ["| Module | States |", "|---|---|"]
    for name in names:
        states = _states(name)
        listed = _listed(each for each, _ in functions(states)) if states else "none"
        rows.append(f"| [{name}]({name}.md) | {listed} |")
    yield "\n".join(rows)
    yield "[Salt's old `boto` states](old-states.md) says what takes the place of each."
    yield "## Every state"
    yield (
        "`absent`, `running` and `stopped` take all that `present` does. Execution functions take "
        "`profile` and `timeout` too, and `salt-call sys.doc` shows a command line for each. "
        "`region` is for AWS only."
    )
    yield table(AwsArguments)
    yield "## Keys of every profile"
    yield table(Profile)
    yield "## Keys of an AWS profile"
    yield table(AwsProfile, Profile.model_fields)


def pages() -> dict[str, str]:
    # The module `infra` belongs to no provider, and docs/infra.md describes it.
    names = sorted({it.name for it in pkgutil.iter_modules(salt_ext.modules.__path__)} - {"infra"})
    parts = {"README": index(names), **{name: page(name) for name in names}}
    parts["old-states"] = old_states.page(NOTICE)
    return {f"{name}.md": "\n\n".join(text) + "\n" for name, text in parts.items()}


def main() -> None:
    help_text.MEANINGS.write_text(meanings())
    written = pages()
    for stale in FOLDER.glob("*.md"):
        stale.unlink()
    for name, text in written.items():
        (FOLDER / name).write_text(text)


if __name__ == "__main__":
    main()
