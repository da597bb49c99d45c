"""A source file as a plain tree of pieces, and edits to its text."""

from __future__ import annotations

from abc import ABC, abstractmethod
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

    def every(self, role: Role) -> list[Piece]:
        return [piece for piece in self.walk() if piece.role == role]

    def statements(self) -> list[Piece]:
        """At any depth."""
        return [piece for piece in self.walk() if piece.is_statement]

    def outward(self) -> Iterator[Piece]:
        piece: Piece | None = self
        while piece:
            yield piece
            piece = piece.parent

    def around(self, role: Role) -> Piece | None:
        return next((piece for piece in self.outward() if piece.role == role), None)

    @property
    def statement(self) -> Piece:
        return first_of((piece for piece in self.outward() if piece.is_statement), "statement")

    @property
    def is_compound(self) -> bool:
        return any(child.role == "block" for child in self.children)

    def replaced(self, text: str) -> Edit:
        return Edit(self.start, self.end, text)

    def prefixed(self, text: str) -> Edit:
        return Edit(self.start, self.start, text)

    def suffixed(self, text: str) -> Edit:
        return Edit(self.end, self.end, text)

    def wrapped(self, opening: str, closing: str) -> list[Edit]:
        """Unlike a replacement, it leaves room for other edits inside the piece."""
        return [self.prefixed(opening), self.suffixed(closing)]


class Document(ABC):
    """Each language says how its tests are written."""

    is_python: bool
    root: Piece

    def __init__(self, text: str) -> None:
        self.text = text
        self._line_starts = [0, *accumulate(len(line) + 1 for line in text.split("\n"))]

    @abstractmethod
    def body_of(self, test: Piece) -> Piece:
        """A block, or the expression of an arrow function."""

    @abstractmethod
    def title_of(self, test: Piece) -> Piece: ...

    @abstractmethod
    def switched_off(self, test: Piece) -> Edit: ...

    @abstractmethod
    def failure(self, message: str) -> str:
        """A statement that fails the test."""

    @abstractmethod
    def before(self, statement: Piece, code: str) -> list[Edit]: ...

    @abstractmethod
    def at_start(self, block: Piece, code: str) -> list[Edit]: ...

    @abstractmethod
    def finished(self, text: str) -> str:
        """The edited text, ready to run. Raises `CannotEditError` if it no longer parses."""

    @property
    def tests(self) -> list[Piece]:
        return self.root.every("test")

    def source(self, piece: Piece) -> str:
        return self.text[piece.start : piece.end]

    def callee_of(self, call: Piece) -> str:
        return self.source(call.children[0])

    def name_of(self, test: Piece) -> str:
        return self.source(self.title_of(test)).strip("'\"`")

    def heading_of(self, test: Piece) -> str:
        """All that stands before its body."""
        return self.text[test.start : self.body_of(test).start]

    def statements_of(self, test: Piece) -> list[Piece]:
        """Those at the top of its body."""
        body = self.body_of(test)
        return body.children if body.role == "block" else []

    def declarer_of(self, test: Piece) -> str:
        """For JavaScript: the function that declares another test beside this one."""
        return "test" if self.source(test).startswith("test") else "it"

    def after(self, statement: Piece, code: str) -> Edit:
        return statement.suffixed(f"\n{self.indent_at(statement.start)}{code}")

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
        raise CannotEditError(f"the probe found no {what}")
    return piece


def first_of(pieces: Iterable[Piece], what: str) -> Piece:
    return need(next(iter(pieces), None), what)


def open_document(path: str, text: str) -> Document:
    if path.endswith(".py"):
        from spirolo.calibration.editing.python import PythonDocument

        return PythonDocument(text)
    from spirolo.calibration.editing.javascript import JavaScriptDocument

    return JavaScriptDocument(text, path)
