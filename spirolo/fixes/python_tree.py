"""Finds a finding's place in libcst's tree. Edits are made to the text, not to the tree."""

from __future__ import annotations

import ast
import warnings
from collections.abc import Iterator
from typing import TypeVar

import libcst as cst
from libcst.metadata import MetadataWrapper, PositionProvider

from spirolo.fixes.text import Edit, Text
from spirolo.model.records import Span

_Node = TypeVar("_Node", bound=cst.CSTNode)


class PythonTree:
    def __init__(self, text: Text) -> None:
        """Raises `ValueError` or `RecursionError` for a file that libcst cannot read."""
        self.text = text
        _refuse_if_too_deep(text.plain)
        try:
            module = cst.parse_module(text.plain)
        except cst.ParserSyntaxError as error:
            raise ValueError(error.message) from error
        self._module = module
        self._positions = MetadataWrapper(module, unsafe_skip_copy=True).resolve(PositionProvider)
        self._parents: dict[cst.CSTNode, cst.CSTNode] = {}
        self._ranges: dict[cst.CSTNode, list[tuple[cst.CSTNode, tuple[int, int]]]] = {}

    def range_of(self, node: cst.CSTNode) -> tuple[int, int]:
        """Without its parentheses."""
        start, end = self._positions[node].start, self._positions[node].end
        offset = self.text.offset
        return offset(start.line, start.column + 1), offset(end.line, end.column + 1)

    def outer_range(self, node: cst.CSTNode) -> tuple[int, int]:
        if isinstance(node, cst.BaseExpression) and node.lpar:
            return self.range_of(node.lpar[0])[0], self.range_of(node.rpar[-1])[1]
        return self.range_of(node)

    def source(self, node: cst.CSTNode) -> str:
        return self.text.plain[slice(*self.outer_range(node))]

    def replaced(self, node: cst.CSTNode, text: str) -> Edit:
        return Edit(*self.range_of(node), text)

    def before(self, node: cst.CSTNode, text: str) -> Edit:
        start, _ = self.outer_range(node)
        return Edit(start, start, text)

    def after(self, node: cst.CSTNode, text: str) -> Edit:
        _, end = self.outer_range(node)
        return Edit(end, end, text)

    def at(self, span: Span) -> cst.CSTNode:
        """The innermost node that holds the span."""
        start, end = self.text.range_of(span)
        node: cst.CSTNode = self._module
        while True:
            if (ranges := self._ranges.get(node)) is None:  # Kept: a module has thousands.
                ranges = self._ranges[node] = [(c, self.outer_range(c)) for c in node.children]
            inner = next((c for c, (first, last) in ranges if first <= start and end <= last), None)
            if inner is None:
                return node
            self._parents[inner], node = node, inner

    def parent(self, node: cst.CSTNode) -> cst.CSTNode | None:
        """Of a node on the way to one that `at` gave."""
        return self._parents.get(node)

    def around(self, node: cst.CSTNode, *kinds: type[_Node]) -> Iterator[_Node]:
        outer: cst.CSTNode | None = node
        while outer := self._parents.get(outer) if outer else None:
            if isinstance(outer, kinds):
                yield outer


def _refuse_if_too_deep(source: str) -> None:
    """libcst's native parser would overflow its stack where Python's own gives an error."""
    try:
        with warnings.catch_warnings(action="ignore"):
            ast.parse(source)
    except MemoryError as error:
        raise RecursionError from error
    except SyntaxError as error:  # Any other may be syntax of a later Python.
        if "too many" in error.msg:
            raise RecursionError from error
