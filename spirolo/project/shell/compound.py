"""`if`, `case` and the loops."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from fnmatch import fnmatchcase
from itertools import takewhile
from typing import TYPE_CHECKING

from spirolo.languages import trees
from spirolo.model.commands import UNKNOWN
from spirolo.project.shell import words
from spirolo.project.shell.builtins import Jump
from spirolo.project.shell.scenario import OK, Status
from spirolo.project.shell.syntax import once_a_node

if TYPE_CHECKING:
    from tree_sitter import Node

    from spirolo.project.shell.interpreter import Shell

_CLAUSES = ("elif_clause", "else_clause")
_FEW_TURNS = 5
_TURN_LIMIT = 32


def _if(node: Node, shell: Shell) -> Status:
    for condition, body in _branches(node):
        if not condition or shell.condition(condition):
            return shell.sequence(body)
    return OK


@once_a_node
def _branches(node: Node) -> list[tuple[list[Node], list[Node]]]:
    """Each with its condition, of which `else` has none."""
    found = []
    for clause in (node, *(child for child in node.children if child.type in _CLAUSES)):
        children = list(takewhile(lambda child: child.type not in _CLAUSES, clause.children))
        then = next((i for i, child in enumerate(children) if child.type == "then"), 0)
        found.append((children[:then], children[then:]))
    return found


def _case(node: Node, shell: Shell) -> Status:
    subject = trees.field(node, "value")
    value = words.joined(subject, shell)
    for item in (child for child in node.children if child.type == "case_item"):
        written = item.children_by_field_name("value")
        patterns = [words.joined(pattern, shell) for pattern in written]
        if "*" in patterns or UNKNOWN not in value + "".join(patterns):
            is_taken = any(fnmatchcase(value, pattern) for pattern in patterns)
        else:
            is_taken = shell.scenario.choose(f"{trees.text(subject)} in {patterns}", likely=False)
        if is_taken:
            return shell.sequence([child for child in item.children if child not in written])
    return OK


def _for(node: Node, shell: Shell) -> Status:
    def turns() -> Iterator[None]:
        listed = node.children_by_field_name("value")
        values = words.expand(listed, shell)[0] if listed else shell.arguments[1:]
        for value in _telling(values, node, shell):
            shell.assign(trees.text(trees.field(node, "variable")), value)
            yield

    return _loop(node, turns(), shell)


def _telling(values: list[str], loop: Node, shell: Shell) -> list[str]:
    """Of many turns, those that stand for the rest."""
    if len(values) <= _FEW_TURNS:
        return values
    if all(map(str.isdecimal, values)):
        return [values[0], values[-1]]
    return values if len(values) <= _TURN_LIMIT and shell.has_leads(loop) else [UNKNOWN]


def _counting_for(node: Node, shell: Shell) -> Status:
    return _loop(node, iter([None]), shell)


def _while(node: Node, shell: Shell) -> Status:
    def turns() -> Iterator[None]:
        wanted = node.children[0].type == "while"
        for _ in range(_TURN_LIMIT):
            known = shell.scenario.guesses
            if shell.condition(node.children[1:-1]) is not wanted:
                return
            is_guessed = shell.scenario.guesses > known
            yield
            is_waiting = shell.scenario.guesses > known and not shell.scenario.has_failed
            if is_guessed or is_waiting:  # It would be guessed the same way for ever.
                return

    return _loop(node, turns(), shell)


def _loop(node: Node, turns: Iterator[None], shell: Shell) -> Status:
    status = OK
    for _ in turns:
        try:
            status = shell.sequence(trees.field(node, "body").children)
        except Jump as jump:
            if jump.kind not in ("break", "continue"):
                raise
            status = shell.last = OK
            if jump.kind == "break":
                break
    return status


COMPOUND: dict[str, Callable[[Node, Shell], Status]] = {
    "if_statement": _if,
    "case_statement": _case,
    "for_statement": _for,
    "c_style_for_statement": _counting_for,
    "while_statement": _while,
}
