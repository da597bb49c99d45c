"""Expands the words of a command: quotes, parameters, substitutions, splitting and globs."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from typing import TYPE_CHECKING, Literal

from spirolo.languages import trees
from spirolo.model.commands import UNKNOWN
from spirolo.model.patterns import lazy_regex
from spirolo.project.shell import arithmetic
from spirolo.project.shell.globs import expand_braces, expand_glob
from spirolo.project.shell.scenario import require_short

if TYPE_CHECKING:
    from tree_sitter import Node

    from spirolo.project.shell.interpreter import Shell

_Piece = tuple[str, Literal["quoted", "bare", "split", "break"]]
_EXPANSIONS = ("simple_expansion", "expansion", "command_substitution", "arithmetic_expansion")
# The sign for a length, the name, an index, and the operator.
_PARAMETER = lazy_regex(r"\$\{?(#(?=\w))?(\w+|[@*#?!$-])(?:\[([^\]]*)\])?(:?[-=+?]|%%?|##?|[^}])?")
_PLAIN = lazy_regex(r"[\w./:=,@+-]+")
# Whatever these are set to, the same commands run.
_MERE_SETTING = lazy_regex(r"PORT$|HOST$|URL$|SECRET|TOKEN|PASSWORD|TIMEOUT|CONTAINER|IMAGE|COLOR")
_ESCAPED = lazy_regex(r"\\\n|\\(.)", re.DOTALL)
_ESCAPED_IN_QUOTES = lazy_regex(r'\\\n|\\([$`"\\])')


def joined(node: Node, shell: Shell) -> str:
    """As the value of an assignment: one word, with no glob expanded."""
    return "".join(text for text, _ in _pieces(node, shell, is_quoted=False))


def expand(nodes: Sequence[Node], shell: Shell) -> tuple[list[str], list[str]]:
    """The words, and the globs among them that the shell expanded."""
    words: list[str] = []
    globs: list[str] = []
    for node in nodes:
        if _PLAIN.fullmatch(text := trees.text(node)):
            words.append(text)
            continue
        for field, is_pattern in _fields(node, shell):
            choices = expand_braces(field) if is_pattern and shell.is_bash else [field]
            for choice in choices:
                matches = expand_glob(choice, shell.folder, shell.files) if is_pattern else []
                words += matches or [choice]
                globs += [choice] if matches else []
    return words, globs


def _fields(node: Node, shell: Shell) -> Iterator[tuple[str, bool]]:
    """Each with whether it has a glob character or a brace outside quotes."""
    field: str | None = None
    is_pattern = False
    for text, mode in _pieces(node, shell, is_quoted=False):
        parts = re.split(r"\s+", text) if mode in ("split", "break") else [text]
        for index, part in enumerate(parts):
            if index and field is not None:
                yield field, is_pattern
                field, is_pattern = None, False
            if part or mode == "quoted":
                field = (field or "") + part
                is_pattern |= mode != "quoted" and any(char in part for char in "*?[{")
    if field is not None:
        yield field, is_pattern


def _pieces(node: Node, shell: Shell, *, is_quoted: bool) -> Iterator[_Piece]:
    kind, text = node.type, trees.text(node)
    if kind in ("concatenation", "command_name", "translated_string"):
        for child in node.children:
            yield from _pieces(child, shell, is_quoted=is_quoted)
    elif kind == "string":
        yield from _in_quotes(node, shell)
    elif kind in ("raw_string", "ansi_c_string"):
        yield text.removeprefix("$")[1:-1], "quoted"
    elif kind in _EXPANSIONS:
        for index, value in enumerate(_values(node, shell)):
            if index:
                yield " ", "break"
            yield value, "quoted" if is_quoted else "split"
    elif kind == "process_substitution" or text.startswith("~"):
        yield UNKNOWN, "quoted"
    else:
        yield _ESCAPED.sub(r"\1", text), "quoted" if "\\" in text or is_quoted else "bare"


def _in_quotes(string: Node, shell: Shell) -> Iterator[_Piece]:
    raw, start = string.text or b"", 1
    expansions = [child for child in string.named_children if child.type in _EXPANSIONS]
    for child in (*expansions, None):
        # The grammar counts the space before an expansion as part of it.
        end = (
            child.end_byte - len((child.text or b"").lstrip()) - string.start_byte if child else -1
        )
        if (between := raw[start:end].decode(errors="replace")) or not expansions:
            yield _ESCAPED_IN_QUOTES.sub(r"\1", between), "quoted"
        if child:
            yield from _pieces(child, shell, is_quoted=True)
            start = child.end_byte - string.start_byte


def _values(node: Node, shell: Shell) -> list[str]:
    text = trees.text(node).lstrip()
    if node.type == "command_substitution":
        return [shell.substitute(node)]
    if node.type == "arithmetic_expansion":
        number = arithmetic.evaluate(text.lstrip("$")[2:-2], shell)
        return [UNKNOWN if number is None else str(number)]
    match = _PARAMETER.match(text)
    if match is None:
        return [UNKNOWN]
    is_length, name, index, operator = match.groups()
    values = shell.parameter(name, index)
    require_short(sum(len(value) + 1 for value in values or ()))
    if is_length:
        if values is None or UNKNOWN in "".join(values):
            return [UNKNOWN]
        return [str(len(values if index else "".join(values)))]
    if operator:
        return _operated(name, values, operator, node, shell)
    if values is None:
        return [UNKNOWN]
    return [" ".join(values)] if "*" in (name, index) else values


def _operated(
    name: str, values: list[str] | None, operator: str, node: Node, shell: Shell
) -> list[str]:
    value = UNKNOWN if values is None else " ".join(values)
    if operator[0] in "%#":
        return [_trimmed(value, operator, _operand(node, operator, shell))]
    if operator[-1] not in "-=+?":
        return [UNKNOWN]
    if value == UNKNOWN and operator[-1] in "-=" and _MERE_SETTING.search(name):
        is_set = False
    elif value == UNKNOWN:
        is_set = shell.scenario.choose(f"${name}", likely=operator[-1] == "?")
    else:
        is_set = bool(value) or (bool(values) and ":" not in operator)
    if operator[-1] == "+":
        return [_operand(node, operator, shell) if is_set else ""]
    if is_set or operator[-1] == "?":
        return values or [value]
    default = _operand(node, operator, shell)
    if operator[-1] == "=":
        shell.assign(name, default)
    return [default]


def _operand(node: Node, operator: str, shell: Shell) -> str:
    kinds = [child.type for child in node.children]
    after = node.children[kinds.index(operator) + 1 : -1] if operator in kinds else ()
    return "".join(joined(child, shell) for child in after)


def _trimmed(value: str, operator: str, pattern: str) -> str:
    if UNKNOWN in value + pattern:
        return UNKNOWN
    lengths = range(len(value) + 1)
    for length in reversed(lengths) if operator[1:] else lengths:
        cut = length if operator[0] == "#" else len(value) - length
        removed, kept = (value[:cut], value[cut:])[:: 1 if operator[0] == "#" else -1]
        if fnmatchcase(removed, pattern):
            return kept
    return value
