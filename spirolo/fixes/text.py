"""A file's text with plain line ends, and the way back to its very bytes."""

from __future__ import annotations

import io
import tokenize
from bisect import bisect_right
from collections.abc import Iterable
from itertools import accumulate
from typing import NamedTuple

from spirolo.model.fix import Replacement
from spirolo.model.patterns import lazy_regex
from spirolo.model.records import Span

_LINE_END = lazy_regex(r"(\r\n?|\n)")
_BOM = "\ufeff"


class Edit(NamedTuple):
    """Offsets count characters of the plain text."""

    start: int
    end: int
    text: str


class Text:
    def __init__(self, path: str, raw: bytes) -> None:
        """Raises `ValueError` or `SyntaxError` if the bytes cannot be written back the same."""
        is_python = path.endswith(".py")
        encoding = tokenize.detect_encoding(io.BytesIO(raw).readline)[0] if is_python else "utf-8"
        self._encoding = encoding.removesuffix("-sig")
        decoded = raw.decode(self._encoding, "surrogateescape")
        self._mark = _BOM if decoded.startswith(_BOM) else ""
        self._stored = decoded.removeprefix(_BOM)
        pieces = _LINE_END.split(self._stored)
        self.lines, self._ends = pieces[::2], pieces[1::2]
        self.plain = "\n".join(self.lines)
        self._starts = [0, *accumulate(len(line) + 1 for line in self.lines)]
        self._extra = [0, *accumulate(len(end) - 1 for end in self._ends)]
        if self.encoded([]) != raw:
            raise ValueError("its encoding does not give the same bytes back")

    def offset(self, line: int, column: int) -> int:
        return self._starts[min(line, len(self.lines)) - 1] + column - 1

    def range_of(self, span: Span) -> tuple[int, int]:
        return self.offset(span.line, span.column), self.offset(span.end_line, span.end_column)

    def line_of(self, offset: int) -> int:
        return bisect_right(self._starts, offset)

    def indentation(self, line: int) -> str:
        text = self.lines[line - 1]
        return text[: len(text) - len(text.lstrip())]

    def replacement(self, edit: Edit) -> Replacement:
        span = Span(*self._position(edit.start), *self._position(edit.end))
        return Replacement(span, self._with_line_ends(edit))

    def edited(self, edits: Iterable[Edit]) -> str:
        return _spliced(self.plain, edits)

    def encoded(self, edits: Iterable[Edit]) -> bytes:
        stored = (
            Edit(self._stored_at(e.start), self._stored_at(e.end), self._with_line_ends(e))
            for e in edits
        )
        return (self._mark + _spliced(self._stored, stored)).encode(
            self._encoding, "surrogateescape"
        )

    def _position(self, offset: int) -> tuple[int, int]:
        line = self.line_of(offset)
        return line, offset - self._starts[line - 1] + 1

    def _stored_at(self, offset: int) -> int:
        return offset + self._extra[self.line_of(offset) - 1]

    def _with_line_ends(self, edit: Edit) -> str:
        """A new line ends like the one that it is put in."""
        ends = self._ends[: self.line_of(edit.start)]
        return edit.text.replace("\n", ends[-1] if ends else "\n")


def _spliced(text: str, edits: Iterable[Edit]) -> str:
    parts, position = [], 0
    for edit in sorted(edits):
        parts += [text[position : edit.start], edit.text]
        position = edit.end
    return "".join([*parts, text[position:]])
