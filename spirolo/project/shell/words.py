"""Expands the words of a command: quotes, parameters, substitutions, splitting and globs."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from typing import TYPE_CHECKING, Literal

from msgspec import Struct

from spirolo.languages import trees
from spirolo.model.commands import UNKNOWN
from spirolo.model.patterns import lazy_regex
from spirolo.project.shell import arithmetic
from spirolo.project.shell.globs import expand_braces, expand_glob
from spirolo.project.shell.scenario import require_short
from spirolo.project.shell.syntax import once_a_node

if TYPE_CHECKING:
    from tree_sitter import Node

    from spirolo.project.shell.interpreter import Shell

_Piece = tuple[str, Literal["quoted", "bare", "split"]]
_EXPANSIONS = ("simple_expansion", "expansion", "command_substitution", "arithmetic_expansion")
# The sign for a length, the name, an index, and the operator.
_PARAMETER = lazy_regex(r"\$\{?(#(?=\w))?(\w+|[@*#?!$-])(?:\[([^\]]*)\])?(:?[-=+?]|%%?|##?|[^}])?")
_PLAIN = lazy_regex(r"[\w./:=,@+-]+")
_SPACE = lazy_regex(r"\s+")
_PATTERN_SIGNS = frozenset("*?[{")
# Whatever these are set to, the same commands run.
_MERE_SETTING = lazy_regex(r"PORT$|HOST$|URL$|SECRET|TOKEN|PASSWORD|TIMEOUT|CONTAINER|IMAGE|COLOR")
_ESCAPED = lazy_regex(r"\\\n|\\(.)", re.DOTALL)
_ESCAPED_IN_QUOTES = lazy_regex(r'\\\n|\\([$`"\\])')


class _Expansion(Struct, frozen=True):
    node: Node
    text: str
    is_quoted: bool


def joined(node: Node, shell: Shell) -> str:
    """As the value of an assignment: one word, with no glob expanded."""
    return "".join([text for text, _ in _pieces(node, shell)])


def expand(nodes: Sequence[Node], shell: Shell) -> tuple[list[str], list[str]]:
    """The words, and the globs among them that the shell expanded."""
    words: list[str] = []
    globs: list[str] = []
    for node in nodes:
        if fixed := _fixed(node):
            words.append(fixed)
            continue
        for field, is_pattern in _fields(_pieces(node, shell)):
            if not is_pattern:
                words.append(field)
                continue
            for choice in expand_braces(field) if shell.is_bash else [field]:
                matches = expand_glob(choice, shell.folder, shell.files)
                words += matches or [choice]
                globs += [choice] if matches else []
    return words, globs


@once_a_node
def _fixed(node: Node) -> str | None:
    """The word, if it has no expansion and is no pattern."""
    if _PLAIN.fullmatch(text := trees.text(node)):
        return text
    match _parts(node):
        case [(str(text), "quoted")]:
            return text
    return None


def _fields(pieces: list[_Piece]) -> Iterator[tuple[str, bool]]:
    """Each with whether it has a glob character or a brace outside quotes."""
    field: str | None = None
    is_pattern = False
    for text, mode in pieces:
        if mode == "quoted":
            field = (field or "") + text
            continue
        for index, part in enumerate(_SPACE.split(text) if mode == "split" else [text]):
            if index and field is not None:
                yield field, is_pattern
                field, is_pattern = None, False
            if part:
                field = (field or "") + part
                is_pattern |= not _PATTERN_SIGNS.isdisjoint(part)
    if field is not None:
        yield field, is_pattern


def _pieces(node: Node, shell: Shell) -> list[_Piece]:
    pieces: list[_Piece] = []
    for part in _parts(node):
        if not isinstance(part, _Expansion):
            pieces.append(part)
            continue
        for index, value in enumerate(_values(part.node, part.text, shell)):
            if index:
                pieces.append((" ", "split"))
            pieces.append((value, "quoted" if part.is_quoted else "split"))
    return pieces


@once_a_node
def _parts(node: Node) -> list[_Piece | _Expansion]:
    """A word as it is written."""
    kind, text = node.type, trees.text(node)
    if kind in ("concatenation", "command_name", "translated_string"):
        return [part for child in node.children for part in _parts(child)]
    if kind == "string":
        return list(_in_quotes(node))
    if kind in ("raw_string", "ansi_c_string"):
        return [(text.removeprefix("$")[1:-1], "quoted")]
    if kind in _EXPANSIONS:
        return [_Expansion(node, text.lstrip(), is_quoted=False)]
    if kind == "process_substitution" or text.startswith("~"):
        return [(UNKNOWN, "quoted")]
    return [(_ESCAPED.sub(r"\1", text), "quoted") if "\\" in text else (text, "bare")]


def _in_quotes(string: Node) -> Iterator[_Piece | _Expansion]:
    raw, start = string.text or b"", 1
    expansions = [child for child in string.named_children if child.type in _EXPANSIONS]
    for child in (*expansions, None):
        # The grammar counts the space before an expansion as part of it.
        end = (
            child.end_byte - len((child.text or b"").lstrip()) - string.start_byte if child else -1
        )
        if (between := raw[start:end].decode(errors="replace")) or not expansions:
            yield _ESCAPED_IN_QUOTES.sub(r"\1", between) if "\\" in between else between, "quoted"
        if child:
            yield _Expansion(child, trees.text(child).lstrip(), is_quoted=True)
            start = child.end_byte - string.start_byte


def _values(node: Node, text: str, shell: Shell) -> list[str]:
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
    require_short(sum(map(len, values)) + len(values) if values else 0)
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
