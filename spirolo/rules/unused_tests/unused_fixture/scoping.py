"""Where the functions and names of a Python file stand."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from spirolo.model.source import SourceFile
from spirolo.model.statements import Function, Step

if TYPE_CHECKING:
    from tree_sitter import Node


def owner_of(function: Function) -> str | None:
    """The dotted name of the class that it is in. None inside another function."""
    names: list[str] = []
    scope = function.parent
    while scope and scope.kind == "class":
        names.insert(0, scope.name)
        scope = scope.parent
    return None if scope and scope.kind == "function" else ".".join(names)


def identifiers(file: SourceFile, word: bytes) -> Iterator[Node]:
    start = 0
    while (start := file.source.find(word, start)) >= 0:
        node = file.root.descendant_for_byte_range(start, start + len(word))
        start += len(word)
        if node and node.type == "identifier" and node.text == word:
            yield node


def step_in_scope(file: SourceFile, node: Node) -> Step | None:
    """A statement of the scope that the node is evaluated in."""
    inner = node
    while outer := inner.parent:
        function = file.function_at(outer)
        if function and function.steps and inner == function.body.node:
            return function.steps[0]
        inner = outer
    return file.module.steps[0] if file.module.steps else None
