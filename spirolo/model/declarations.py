"""Tests and suites as a file declares them."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Literal, NamedTuple

if TYPE_CHECKING:
    from tree_sitter import Node

    from spirolo.model.expressions import Expr
    from spirolo.model.statements import Function, Step


class Declaration:
    """A test, a suite (a class or a `describe`), or the file as the outermost suite."""

    __slots__ = (
        "declarer", "function", "is_presumed", "is_test", "modifiers", "name", "node", "step",
        "suite", "title", "title_node",
    )  # fmt: skip

    def __init__(
        self,
        title: str,
        name: str,
        node: Node,
        title_node: Node,
        step: Step | None,
        function: Function | None,
        suite: Declaration | None,
        *,
        is_test: bool,
    ) -> None:
        self.title = title
        self.name = name  # The title behind those of its suites.
        self.node = node
        self.title_node = title_node
        self.step = step
        self.function = function
        self.suite = suite
        self.is_test = is_test
        self.declarer = ""
        self.is_presumed = False
        self.modifiers: list[Expr] = []  # Decorators; or the callee and the options.

    def lineage(self) -> Iterator[Declaration]:
        """This declaration and the suites around it."""
        declaration: Declaration | None = self
        while declaration:
            yield declaration
            declaration = declaration.suite


class Skip(NamedTuple):
    """A mark or call that changes whether a declaration runs or counts."""

    kind: Literal["skip", "xfail", "focus"]
    expr: Expr
    target: Declaration
    condition: Expr | None = None
    applies_when: bool = True
    strict: bool | None = None


class Row(NamedTuple):
    node: Node
    values: list[Expr]


class Table(NamedTuple):
    target: Declaration
    rows: list[Row]
