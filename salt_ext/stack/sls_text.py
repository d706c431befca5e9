"""
Tells from the text of an SLS which resources it may declare or name, without rendering it.

Rendering would run the Jinja of a file that the user did not name. So each Jinja expression stands
for any text, unless the file itself lists its values, and what cannot be read as states is searched
for words. The answers err towards "it may".
"""

import ast
import contextlib
import functools
import re
from collections.abc import Collection, Iterator
from typing import Any

import yaml

from salt_ext.core import registry
from salt_ext.legacy.catalog import parts_of
from salt_ext.salt_io.compat import Low
from salt_ext.stack.declared import Link, arguments_of, declared_by, deferred_links, is_native
from salt_ext.stack.owned import Owned, normalized

_COMMENT = re.compile(r"\{#.*?#\}|^[ \t]*#(?!!)(?:(?!\{%).)*?$", re.S | re.M)
_STATEMENT = re.compile(r"\{%[-+]?\s*(.*?)\s*[-+]?%\}", re.S)
_EXPRESSION = re.compile(r"\{\{[-+]?\s*(.*?)\s*[-+]?\}\}", re.S)
_INLINE_BLOCK = re.compile(r"\{%[-+]?\s*(?:if|for)\b.*\{%[-+]?\s*end(?:if|for)\s*[-+]?%\}")
_BINDING = re.compile(r"(?:for|set)\s+(\w+)\s*(?:=|\bin\b)\s*(.+)", re.S)
_QUOTED = re.compile(r"""'([^'\n]*)'|"([^"\n]*)\"""")
_PLACEHOLDER = re.compile(r"jinja(\d+)value")
_ANY = ".*"
_GOALS = ("present", "running", "stopped")


class SlsText:
    """The text of one SLS or template. ``saltenv`` is None where it may be any environment."""

    def __init__(self, text: str, saltenv: str | None) -> None:
        self._text = _COMMENT.sub("", text.replace("\r\n", "\n"))
        self._saltenv = saltenv
        self._patterns: list[str] = []
        """For each placeholder, a regular expression for the text that it may stand for."""
        self._unreadable: list[str] = []
        """The parts of the text that could not be read as states."""
        self._has_foreign_anchor = False
        """The YAML uses an anchor that another template defines, which may hold any state."""

    def imports(self) -> Iterator[str]:
        """Yield the paths of the templates that the text imports or includes, as it spells them."""
        for statement in _STATEMENT.findall(self._text):
            if re.match(r"(from|import\w*|include|extends)\b", statement):
                yield from _quoted(statement)

    def may_declare(self, owned: Owned) -> bool:
        """Return whether rendering the text could give a state for this resource."""
        if not any(each in self._text for each in (owned.kind, "boto", "{{", "{%", "*")):
            return False
        if any(self._state_may_declare(low, owned) for low in self._states):
            return True
        if self._has_foreign_anchor and _has_word(self._text, owned.names):
            return True
        return any(
            ("{{" in part or part.startswith("#!") or _has_word(self._text, owned.names))
            for part in self._unreadable
            if owned.kind in part or "boto" in part
        ) or (owned.kind in self._text and _has_word("\n".join(self._unreadable), owned.names))

    def names(self, owned: Owned) -> bool:
        """Return whether the text names the resource: in an argument, a slot or a Jinja tag."""
        if owned.is_mentioned_in(self._text):
            return True
        if not _has_word(self._text, owned.names):
            return False
        tags = [*_STATEMENT.findall(self._text), *_EXPRESSION.findall(self._text)]
        return any(
            not owned.names.isdisjoint(map(normalized, _quoted(tag)))
            for tag in tags
            if owned.kind in tag
        ) or any(
            link.kind == owned.kind and normalized(link.name) in owned.names
            for low in self._states
            for link in _links_of(low)
        )

    def _state_may_declare(self, low: Low, owned: Owned) -> bool:
        if not _is_literal(low["state"]):
            # The state's module is computed, so it may be this resource's kind.
            is_goal = low["fun"] in _GOALS or not _is_literal(low["fun"])
            if not (is_goal and self._pattern(low["state"]).fullmatch(owned.kind)):
                return False
            low = {**low, "state": owned.kind}
        declared = declared_by(low)
        if not declared or declared.removes:
            return False
        if (stack := low.get("stack")) and not self._pattern(stack).fullmatch(owned.stack):
            return False
        if declared.kind != owned.kind:
            # An old state also makes resources of other kinds, and names them after itself.
            is_part = not is_native(low) and owned.kind in parts_of(low["state"], low)
            named_after = self._pattern(declared.name).search(owned.name)
            return is_part and (bool(named_after) or _has_word(repr(low), owned.names))
        names = filter(None, (declared.name, low.get("renamed_from")))
        spellings = set(owned.names)
        if not registry.kind(owned.kind).renamable:
            spellings |= set(_short_forms(owned.name))
        if any(self._pattern(name).fullmatch(each) for name in names for each in spellings):
            return True
        # A state may select by id, and have a name that is only a label.
        return owned.is_mentioned_in(repr(low))

    def _pattern(self, text: object) -> re.Pattern[str]:
        """Return a regular expression for all that a value with placeholders may render as."""
        parts = _PLACEHOLDER.split(normalized(text))
        pieces = (self._patterns[int(it)] if n % 2 else re.escape(it) for n, it in enumerate(parts))
        return re.compile("".join(pieces), re.I)

    @functools.cached_property
    def _states(self) -> list[Low]:
        """The states that the text shows, with a placeholder for each Jinja expression."""
        if re.match(r"#!(?!.*(yaml|json))", self._text):
            self._unreadable.append(self._text)
            return []
        text = _INLINE_BLOCK.sub(self._in_place_of_block, self._text)
        text = _EXPRESSION.sub(self._in_place_of_expression, _STATEMENT.sub("", text))
        if re.search(rf"^{_PLACEHOLDER.pattern}\s*$", text, re.M):
            # Whole states come from a macro or a variable.
            self._unreadable += _STATEMENT.findall(self._text) + _EXPRESSION.findall(self._text)
        text = re.sub(rf"(?m)^[ \t]*{_PLACEHOLDER.pattern}[ \t]*$", "", text)
        try:
            return list(_states_in(yaml.compose(text, yaml.SafeLoader)))
        except (yaml.YAMLError, RecursionError) as error:
            self._has_foreign_anchor = isinstance(error, yaml.composer.ComposerError)
            self._unreadable.append(self._text)
            return []

    def _in_place_of_block(self, match: re.Match[str]) -> str:
        self._unreadable.append(match[0])
        return self._placeholder(_ANY)

    def _in_place_of_expression(self, match: re.Match[str]) -> str:
        values = self._values_of(match[1])
        if values is None:
            return self._placeholder(_ANY)
        return self._placeholder(f"(?:{'|'.join(re.escape(str(each)) for each in values)})")

    def _placeholder(self, pattern: str) -> str:
        self._patterns.append(pattern)
        return f"jinja{len(self._patterns) - 1}value"

    def _values_of(self, expression: str) -> list[Any] | None:
        """Return the values of a variable that the text binds only to literals, or else None."""
        if not expression.isidentifier():
            return None
        values: list[Any] = [self._saltenv] if expression == "saltenv" else []
        for statement in _STATEMENT.findall(self._text):
            binding = _BINDING.fullmatch(statement)
            if binding and binding[1] == expression:
                literal = _literal(binding[2])
                is_loop = statement.startswith("for") and isinstance(literal, list | tuple | dict)
                values += literal if is_loop else [literal]
            elif not re.match(r"(el)?if\b", statement) and _has_word(statement, [expression]):
                return None
        return values if values and None not in values else None


def _literal(source: str) -> Any:
    with contextlib.suppress(ValueError, SyntaxError, TypeError):
        return ast.literal_eval(source)
    return None


def _pairs(node: yaml.Node | None) -> Iterator[tuple[yaml.Node, yaml.Node]]:
    """
    Yield the keys and values of a mapping, with those that a merge key brings in.

    Both branches of an `if` may use one key, and a dict would keep only the last.
    """
    for key, value in node.value if isinstance(node, yaml.MappingNode) else ():
        if key.value != "<<":
            yield key, value
            continue
        for merged in value.value if isinstance(value, yaml.SequenceNode) else [value]:
            yield from _pairs(merged)


def _states_in(node: yaml.Node | None) -> Iterator[Low]:
    """Yield the states of a mapping at any depth, as under ``extend`` or in imported data."""
    for key, body in _pairs(node):
        yield from _lows(_plain(key), body)
        yield from _states_in(body)


def _plain(node: yaml.Node) -> Any:
    """Return a YAML node as data in which every scalar is text."""
    if isinstance(node, yaml.MappingNode):
        return {str(_plain(key)): _plain(value) for key, value in _pairs(node)}
    return [*map(_plain, node.value)] if isinstance(node, yaml.SequenceNode) else node.value


def _lows(state_id: Any, body: yaml.Node) -> Iterator[Low]:
    """Yield the states under one id, one for each name that they may have."""
    pairs = _pairs(body) if isinstance(body, yaml.MappingNode) else [(body, None)]
    for key, value in pairs:
        if isinstance(key, yaml.SequenceNode):
            continue
        items = _plain(value) if isinstance(value, yaml.SequenceNode) else []
        module, _, function = str(_plain(key)).partition(".")
        mappings = [each for each in items if isinstance(each, dict)]
        arguments = {name: it for each in mappings for name, it in each.items()}
        names = [each["name"] for each in mappings if "name" in each]
        listed = arguments.pop("names", [])
        for each in listed if isinstance(listed, list) else [listed]:
            names += list(each) if isinstance(each, dict) else [each]
        function = function or next((each for each in items if isinstance(each, str)), "present")
        # An `if` may leave `name` out, and then the id is the name.
        for name in [*names, state_id] if _is_literal(state_id) or not names else names:
            yield {**arguments, "__id__": state_id, "state": module, "fun": function, "name": name}


def _is_literal(value: Any) -> bool:
    return not _PLACEHOLDER.search(str(value))


def _links_of(low: Low) -> Collection[Link]:
    if declared := declared_by(low):
        return () if declared.removes else declared.links
    return [link for value in arguments_of(low).values() for link in deferred_links(value)]


def _short_forms(name: str) -> Iterator[str]:
    """Yield what a state may write for a name: ``www`` for ``www.example.com``, say."""
    name = normalized(name)
    yield from (name[: dot.start()] for dot in re.finditer(r"\.", name))
    yield from ("@", name.rpartition("/")[2], f"alias/{name}")


def _quoted(source: str) -> list[str]:
    return [single or double for single, double in _QUOTED.findall(source)]


def _has_word(text: str, words: Collection[str]) -> bool:
    return any(re.search(rf"(?<![\w-]){re.escape(word)}(?![\w-])", text, re.I) for word in words)
