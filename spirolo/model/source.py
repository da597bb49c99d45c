"""A parsed file: all that a rule sees."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from functools import cached_property, wraps
from io import BytesIO
from itertools import accumulate
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar

from spirolo.model.declarations import Declaration, Skip, Table
from spirolo.model.patterns import comments_last
from spirolo.model.records import Language, ScanOptions, Span, Summary
from spirolo.model.statements import Binding, Function, Step, StepKind

if TYPE_CHECKING:
    from tree_sitter import Node

    from spirolo.model.checks import Check
    from spirolo.model.expressions import Expr

_Derived = TypeVar("_Derived")
_LAYOUT = b" \t\n\f\\'\"`(),;"


class SourceFile(ABC):
    language: ClassVar[Language]
    comment_start: ClassVar[re.Pattern[bytes]]

    def __init__(self, source: bytes, root: Node, options: ScanOptions) -> None:
        self.options = options
        self.source = source
        self.root = root
        self.module = Function(self, "module", "", root, None)
        self.root_suite = Declaration("", "", root, root, None, self.module, None, is_test=False)
        self.functions = [self.module]
        self.checks: list[Check] = []
        self.tests: list[Declaration] = []  # In source order.
        self.suites: list[Declaration] = []
        self.skips: list[Skip] = []
        self.tables: list[Table] = []
        self.derived: dict[object, Any] = {}
        self._words: dict[tuple[int, int], Counter[bytes]] = {}
        self._counts: dict[re.Pattern[bytes], int] = {}
        self._contained: dict[tuple[bytes, ...], bool] = {}

    @staticmethod
    @abstractmethod
    def expression(node: Node, step: Step) -> Expr: ...

    @staticmethod
    @abstractmethod
    def lookup(name: str, step: Step) -> Binding | None: ...

    @staticmethod
    @abstractmethod
    def parameter_names(function: Function) -> list[str]: ...

    @abstractmethod
    def normal_form(self, node: Node) -> bytes:
        """The code without layout, comments, quote style and redundant punctuation."""

    @abstractmethod
    def summary(self) -> Summary: ...

    def text(self, node: Node) -> str:
        return self.source[node.start_byte : node.end_byte].decode()

    def contains(self, *words: bytes) -> bool:
        """A quick way to rule a whole file out. Comments count too."""
        found = self._contained.get(words)
        if found is None:
            found = self._contained[words] = any(word in self.source for word in words)
        return found

    def count(self, pattern: re.Pattern[bytes]) -> int:
        """Its matches in the whole file, which is searched once however many tests ask."""
        if pattern not in self._counts:
            self._counts[pattern] = len(pattern.findall(self._searchable))
        return self._counts[pattern]

    def line_of(self, offset: int) -> int:
        return bisect_right(self._line_starts, offset)

    def span(self, node: Node) -> Span:
        return Span(*self._position(node.start_byte), *self._position(node.end_byte))

    def token_at(self, line: int, column: int | None = None) -> Node:
        """With no column, the line's first."""
        start = self._line_starts[min(line, len(self._line_starts)) - 1]
        text = self.source[start : self.source.find(b"\n", start) % (len(self.source) + 1)]
        if column is None:
            start += len(text) - len(text.lstrip())
        else:
            start += len(text.decode()[: column - 1].encode())
        return self.root.descendant_for_byte_range(start, start + 1) or self.root

    def function_at(self, node: Node) -> Function | None:
        return self._functions_by_node.get(node.id)

    def test_at(self, node: Node) -> Declaration | None:
        """The innermost test that the node is written in."""
        index = bisect_right(self._test_starts, node.start_byte) - 1
        nearest = self.tests[index].lineage() if index >= 0 else ()
        return next((d for d in nearest if d.is_test and node.end_byte <= d.node.end_byte), None)

    @cached_property
    def test_positions(self) -> dict[Declaration, int]:
        return {test: position for position, test in enumerate(self.tests)}

    @cached_property
    def unskipped_tests(self) -> list[Declaration]:
        """Those that have a body, and no skip on them or a suite around them."""
        skipped = {skip.target for skip in self.skips if skip.kind == "skip"}
        return [t for t in self.tests if t.function and skipped.isdisjoint(t.lineage())]

    def comments(self, start: int, end: int) -> Iterator[Node]:
        """The comments that begin in this range of bytes."""
        while match := self.comment_start.search(self.source, start, end):
            node = self.root.descendant_for_byte_range(*match.span())
            start = match.end()
            if node and node.type == "comment":
                start = node.end_byte
                yield node

    def comments_near(self, node: Node) -> list[Node]:
        """Those on the lines directly above the node, and on its first line."""
        starts = self._line_starts
        line = self.line_of(node.start_byte) - 1
        found = list(self.comments(starts[line], starts[line + 1]))
        while line > 0:
            text = self.source[starts[line - 1] : starts[line]]
            first = starts[line] - len(text.lstrip())
            above = self.root.descendant_for_byte_range(first, first + 1) if text.strip() else None
            if above is None or above.type != "comment":
                break
            found.append(above)
            line = self.line_of(above.start_byte) - 1
        return found

    def comments_beside(self, node: Node) -> list[Node]:
        """Also the one behind a statement that a formatter has wrapped."""
        near = self.comments_near(node)
        behind = self.comments(node.end_byte, self._line_starts[self.line_of(node.end_byte)])
        return near + [comment for comment in behind if comment not in near]

    def code(self, start: int, end: int) -> bytes:
        """This range of bytes without its comments."""
        if not self.comment_start.search(self.source, start, end):
            return self.source[start:end]
        pieces = []
        for comment in self.comments(start, end):
            pieces.append(self.source[start : comment.start_byte])
            start = comment.end_byte
        return b" ".join([*pieces, self.source[start:end]])

    def sketch(self, start: int, end: int) -> bytes:
        """A quick stand-in for the normal form: code with equal forms has equal sketches."""
        return self.code(start, end).translate(None, _LAYOUT)

    def mentions(self, name: str, within: Node) -> int:
        """How often the name stands in the node's code."""
        if not re.fullmatch(r"[\w$]+", name, re.ASCII):
            word = rb"(?<![\w$])" + re.escape(name.encode()) + rb"(?![\w$])"
            return len(re.findall(word, self.code(*within.byte_range)))
        if (place := within.byte_range) not in self._words:
            self._words[place] = Counter(re.findall(rb"[\w$]+", self.code(*place)))
        return self._words[place][name.encode()]

    def _position(self, offset: int) -> tuple[int, int]:
        line = self.line_of(offset)
        return line, len(self.source[self._line_starts[line - 1] : offset].decode()) + 1

    @cached_property
    def steps_in_tests(self) -> dict[StepKind, list[tuple[Step, Declaration]]]:
        """The statements of each kind, at any depth in a test, but for plain checks.

        Rules start from here or from `checks`, so that none walks the file again.
        """
        found: dict[StepKind, list[tuple[Step, Declaration]]] = defaultdict(list)
        for function, test in self.functions_in_tests:
            for step in function.steps:
                if not step.checks or step.kind == "return":
                    found[step.kind].append((step, test))
        return found

    @cached_property
    def functions_in_tests(self) -> list[tuple[Function, Declaration]]:
        """Each with its innermost test."""
        owners: dict[Function, Declaration] = {}
        for test in self.tests:
            if body := test.function:
                for function in body.descendants() if body.children else (body,):
                    owners[function] = test
        return list(owners.items())

    @cached_property
    def declared_at(self) -> dict[Step, Declaration]:
        return {d.step: d for d in (*self.tests, *self.suites) if d.step}

    @cached_property
    def _searchable(self) -> bytes:
        return comments_last(self.source.decode()).encode()

    @cached_property
    def _line_starts(self) -> list[int]:
        return list(accumulate(map(len, BytesIO(self.source + b" ")), initial=0))

    @cached_property
    def _functions_by_node(self) -> dict[int, Function]:
        return {function.node.id: function for function in self.functions}

    @cached_property
    def _test_starts(self) -> list[int]:
        return [test.node.start_byte for test in self.tests]


def once_a_file(derive: Callable[[SourceFile], _Derived]) -> Callable[[SourceFile], _Derived]:
    """Keeps the result on the file. A cache outside it would keep its tree from being freed."""

    @wraps(derive)
    def kept(file: SourceFile) -> _Derived:
        if derive not in file.derived:
            file.derived[derive] = derive(file)
        result: _Derived = file.derived[derive]
        return result

    return kept
