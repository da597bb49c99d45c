"""Tests and suites as a file declares them."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Literal

from msgspec import Struct, field

from spirolo.model.entity import Entity

if TYPE_CHECKING:
    from tree_sitter import Node

    from spirolo.model.expressions import Expr
    from spirolo.model.statements import Function, Step


class Declaration(Entity):
    """A test, a suite (a class or a `describe`), or the file as the outermost suite."""

    title: str
    name: str  # The title behind those of its suites.
    node: Node
    title_node: Node
    step: Step | None
    function: Function | None
    suite: Declaration | None
    is_test: bool
    modifiers: list[Expr] = field(default_factory=list)
    """Decorators; or the callee and the options."""
    declarer: str = ""  # JavaScript: the origin of the function that declares it.
    is_presumed: bool = False  # It is a test only if that function turns out to be a runner's.

    def lineage(self) -> Iterator[Declaration]:
        """This declaration and the suites around it."""
        declaration: Declaration | None = self
        while declaration:
            yield declaration
            declaration = declaration.suite


class Skip(Struct, frozen=True):
    """A mark or call that changes whether a declaration runs or counts."""

    kind: Literal["skip", "xfail", "focus"]
    expr: Expr
    target: Declaration
    condition: Expr | None = None
    applies_when: bool = True
    strict: bool | None = None


class Row(Struct, frozen=True):
    node: Node
    values: list[Expr]


class Table(Struct, frozen=True):
    target: Declaration
    rows: list[Row]
