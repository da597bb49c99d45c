"""The names that a configuration module declares, and the values that refer to them."""

from __future__ import annotations

from msgspec import Struct
from tree_sitter import Node

from spirolo.languages.javascript.config_values import Place


class Scope:
    def __init__(self, path: str, outer: Scope | None = None) -> None:
        self.path = path
        self.outer = outer
        self.names: dict[str, object] = {}

    def holder(self, name: str) -> Scope:
        """The scope that declares the name, or else the module's."""
        return self if name in self.names or self.outer is None else self.outer.holder(name)

    def place(self, node: Node) -> Place:
        return Place(self.path, node.start_point[0] + 1)


class Closure(Struct, eq=False):
    node: Node
    scope: Scope


class Import(Struct, frozen=True):
    """An imported name. Its module is read only when the name is used."""

    specifier: str
    name: str
    importer: str
