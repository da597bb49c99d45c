"""Parses a shell script, and mends the grammar's view of which operator binds first."""

from __future__ import annotations

from functools import lru_cache

import tree_sitter_bash
from msgspec import Struct
from msgspec.structs import replace
from tree_sitter import Language, Node, Parser

from spirolo.languages import trees
from spirolo.model.analysis import Related
from spirolo.model.expressions import brief

_PARSER = Parser(Language(tree_sitter_bash.language()))
_JOINED = frozenset({"list", "pipeline", "negated_command", "redirected_statement"})
_OPERATORS = frozenset({"&&", "||", "|", "|&", "!"})
once_a_node = lru_cache(maxsize=16_384)
"""A script is run many times, and to read its tree costs more than to run it."""


class Script(Struct, frozen=True):
    text: str
    path: str
    line: int = 1
    keeps_lines: bool = True
    """Its lines are the file's. A JSON string or a folded block has them all on its first."""

    @staticmethod
    def at(place: Related, text: str) -> Script:
        """One that is given in an argument or a setting."""
        return Script(text, place.path, place.line, keeps_lines=False)

    def place(self, node: Node) -> Related:
        row, label = _row_and_label(node)
        return Related(self.path, self.line + row * self.keeps_lines, label)


class Stage(Struct, frozen=True):
    node: Node
    stray_words: list[Node]
    """Arguments that follow a redirection."""


class Pipeline(Struct, frozen=True):
    operator: str
    """The `&&` or `||` before it, if any."""
    is_negated: bool
    stages: list[Stage]


@lru_cache(maxsize=1024)
def parse(text: str) -> Node:
    return _PARSER.parse(text.encode(errors="replace") + b"\n").root_node


@once_a_node
def _row_and_label(node: Node) -> tuple[int, str]:
    return node.start_point.row, brief(trees.text(node).replace("\\\n", " "))


@once_a_node
def words_of(command: Node) -> list[Node]:
    return [*command.children_by_field_name("name"), *command.children_by_field_name("argument")]


@once_a_node
def assignments_of(command: Node) -> list[Node]:
    return [child for child in command.children if child.type == "variable_assignment"]


@once_a_node
def assignment(node: Node) -> tuple[str, bool, Node | None]:
    """The name, whether the value is appended, and the value."""
    name = trees.text(trees.field(node, "name"))
    return name, node.children[1].type == "+=", node.child_by_field_name("value")


@once_a_node
def pipelines(statement: Node) -> list[Pipeline]:
    """The grammar hangs a redirection on a whole `a && b`, so the order is worked out anew."""
    found = [Pipeline("", False, [])]
    pending = [statement]
    while pending:
        node = pending.pop()
        kind = node.type
        if kind in _JOINED:
            pending += reversed(node.children)
        elif kind == "heredoc_redirect":
            pending += reversed(_after_heredoc(node))
        elif kind in ("&&", "||"):
            found.append(Pipeline(kind, False, []))
        elif kind == "!":
            found[-1] = replace(found[-1], is_negated=not found[-1].is_negated)
        elif kind == "file_redirect" and found[-1].stages:
            found[-1].stages[-1].stray_words.extend(node.children_by_field_name("destination")[1:])
        elif node.is_named and not node.is_extra and not kind.endswith("_redirect"):
            found[-1].stages.append(Stage(node, []))
    return [pipeline for pipeline in found if pipeline.stages]


def _after_heredoc(redirect: Node) -> list[Node]:
    """What follows `<<EOF` on its line."""
    right = redirect.child_by_field_name("right")
    return [c for c in redirect.children if c.type in _OPERATORS or c.type in _JOINED or c == right]
