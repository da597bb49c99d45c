"""What each language's fixes start from: a finding's node, and edits to the text beside a node."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator

from tree_sitter import Node

from spirolo.fixes.text import Edit, Text
from spirolo.model.analysis import Finding


class Editor(ABC):
    def __init__(self, text: Text, root: Node) -> None:
        """The tree is that of the plain text in UTF-8."""
        self._text = text
        self._root = root

    def edits_for(self, finding: Finding) -> list[Edit]:
        """In order. None at all unless the finding has a form with only one right fix."""
        start, end = map(self._text.byte_at, self._text.range_of(finding.span))
        node = self._root.named_descendant_for_byte_range(start, end)
        if node is None or node.byte_range != (start, end):
            return []
        return sorted(self._edits_at(node, finding))

    @abstractmethod
    def _edits_at(self, node: Node, finding: Finding) -> list[Edit]: ...

    def _start(self, node: Node) -> int:
        return self._text.offset_of_byte(node.start_byte)

    def _end(self, node: Node) -> int:
        return self._text.offset_of_byte(node.end_byte)

    def _line(self, node: Node) -> int:
        """The tree's own rows and text are those of a repaired source, which may lack line ends."""
        return self._text.line_of(self._start(node))

    def _source(self, node: Node) -> str:
        return self._text.plain[self._start(node) : self._end(node)]

    def _replaced(self, node: Node, text: str) -> Edit:
        return Edit(self._start(node), self._end(node), text)

    def _before(self, node: Node, text: str) -> Edit:
        return Edit(start := self._start(node), start, text)

    def _after(self, node: Node, text: str) -> Edit:
        return Edit(end := self._end(node), end, text)


def around(node: Node, *types: str) -> Iterator[Node]:
    """From the innermost."""
    while outer := node.parent:
        if outer.type in types:
            yield outer
        node = outer


def is_async(function: Node) -> bool:
    return any(child.type == "async" for child in function.children)
