"""A source file as a plain tree of pieces, and edits to its text."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import accumulate
from typing import Literal, NamedTuple

Role = Literal[
    "test", "function", "block", "try", "call", "member", "name", "or", "and", "not", "compare",
    "literal", "list", "other",
]  # fmt: skip


class CannotEditError(Exception):
    """The code does not have the form that the edit needs."""


class Edit(NamedTuple):
    start: int
    end: int
    text: str


@dataclass(eq=False)
class Piece:
    """A call's children are its callee and its arguments; a member's, its object and its name."""

    role: Role
    start: int
    end: int
    is_statement: bool = False
    parent: Piece | None = field(default=None, repr=False)
    children: list[Piece] = field(default_factory=list, repr=False)

    def walk(self) -> Iterator[Piece]:
        pending = [self]
        while pending:
            yield (piece := pending.pop())
            pending += reversed(piece.children)

    def outward(self) -> Iterator[Piece]:
        piece: Piece | None = self
        while piece:
            yield piece
            piece = piece.parent

    def around(self, role: Role) -> Piece | None:
        return next((piece for piece in self.outward() if piece.role == role), None)

    @property
    def statement(self) -> Piece:
        return need(next((p for p in self.outward() if p.is_statement), None), "a statement")

    def replaced(self, text: str) -> Edit:
        return Edit(self.start, self.end, text)


class Document:
    """Each language says how its tests are written."""

    is_python: bool
    root: Piece

    def __init__(self, text: str) -> None:
        self.text = text
        self._line_starts = [0, *accumulate(len(line) + 1 for line in text.split("\n"))]

    def body_of(self, test: Piece) -> Piece:
        """A block, or the expression of an arrow function."""
        raise NotImplementedError

    def title_of(self, test: Piece) -> Piece:
        raise NotImplementedError

    def switched_off(self, test: Piece) -> Edit:
        raise NotImplementedError

    def failure(self, message: str) -> str:
        """A statement that fails the test."""
        raise NotImplementedError

    def before(self, statement: Piece, code: str) -> list[Edit]:
        raise NotImplementedError

    def at_start(self, block: Piece, code: str) -> list[Edit]:
        raise NotImplementedError

    def finished(self, text: str) -> str:
        """The edited text, ready to run. Raises `CannotEditError` if it no longer parses."""
        raise NotImplementedError

    @property
    def tests(self) -> list[Piece]:
        return [piece for piece in self.root.walk() if piece.role == "test"]

    def source(self, piece: Piece) -> str:
        return self.text[piece.start : piece.end]

    def offset(self, line: int, column: int) -> int:
        if not 0 < line < len(self._line_starts):
            raise CannotEditError(f"the file has no line {line}")
        return self._line_starts[line - 1] + column - 1

    def line_of(self, offset: int) -> int:
        return self.text.count("\n", 0, offset) + 1

    def indent_at(self, offset: int) -> str:
        line = self.text[self.text.rfind("\n", 0, offset) + 1 : offset]
        return line[: len(line) - len(line.lstrip())]

    def inside(self, start: int, end: int) -> Piece:
        """The largest piece in the range; of several as large, the innermost."""
        fitting = [p for p in self.root.walk() if start <= p.start and p.end <= end]
        return need(
            max(reversed(fitting), key=lambda p: p.end - p.start, default=None), "code there"
        )

    def edited(self, edits: Iterable[Edit]) -> str:
        """An edit inside the range of another is dropped."""
        parts, position = [], 0
        for edit in sorted(edits, key=lambda e: (e.start, e.end > e.start, -e.end)):
            if edit.start >= position:
                parts += [self.text[position : edit.start], edit.text]
                position = edit.end
        return self.finished("".join([*parts, self.text[position:]]))


def need(piece: Piece | None, what: str) -> Piece:
    if piece is None:
        raise CannotEditError(f"the probe found no {what.removeprefix('a ')}")
    return piece


def open_document(path: str, text: str) -> Document:
    if path.endswith(".py"):
        from spirolo.calibration.editing.python import PythonDocument

        return PythonDocument(text)
    from spirolo.calibration.editing.javascript import JavaScriptDocument

    return JavaScriptDocument(text, path)
