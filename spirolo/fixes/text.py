"""A file's text with plain line ends, and the way back to its very bytes."""

from __future__ import annotations

import io
import tokenize
from bisect import bisect_right
from collections.abc import Iterable
from functools import cached_property
from itertools import accumulate

from msgspec import Struct

from spirolo.model.fix import Replacement
from spirolo.model.patterns import lazy_regex
from spirolo.model.records import Span

_LINE_END = lazy_regex(r"(\r\n?|\n)")
_NOT_ASCII = lazy_regex(r"[^\x00-\x7f]")
_BOM = "\ufeff"


class Edit(Struct, frozen=True, order=True):
    """Offsets count characters of the plain text."""

    start: int
    end: int
    text: str


class Text:
    def __init__(self, path: str, raw: bytes) -> None:
        """Raises `ValueError` or `SyntaxError` if the bytes cannot be written back the same."""
        self.raw = raw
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

    def byte_at(self, offset: int) -> int:
        """In the plain text as UTF-8, where a byte that could not be decoded stays one byte."""
        offsets, bytes_ = self._behind_wide_characters
        last = bisect_right(offsets, offset) - 1
        return bytes_[last] + offset - offsets[last]

    def offset_of_byte(self, byte: int) -> int:
        offsets, bytes_ = self._behind_wide_characters
        last = bisect_right(bytes_, byte) - 1
        return offsets[last] + byte - bytes_[last]

    def indentation(self, line: int) -> str:
        text = self.lines[line - 1]
        return text[: len(text) - len(text.lstrip())]

    def replacement(self, edit: Edit) -> Replacement:
        span = Span(*self._position(edit.start), *self._position(edit.end))
        return Replacement(span, self._with_line_ends(edit))

    def edited_lines(self, first: int, last: int, edits: Iterable[Edit]) -> list[str]:
        """What becomes of these lines, which hold all the edits."""
        start = self._starts[first - 1]
        within = (Edit(edit.start - start, edit.end - start, edit.text) for edit in edits)
        return _spliced("\n".join(self.lines[first - 1 : last]), within).split("\n")

    def encoded(self, edits: Iterable[Edit]) -> bytes:
        stored = (
            Edit(self._stored_at(e.start), self._stored_at(e.end), self._with_line_ends(e))
            for e in edits
        )
        return (self._mark + _spliced(self._stored, stored)).encode(
            self._encoding, "surrogateescape"
        )

    @cached_property
    def _behind_wide_characters(self) -> tuple[list[int], list[int]]:
        """The same places as offsets and as bytes. Between them, a character is one byte."""
        offsets, bytes_ = [0], [0]
        for wide in _NOT_ASCII.finditer(self.plain):
            piece = self.plain[offsets[-1] : wide.end()]
            offsets.append(wide.end())
            bytes_.append(bytes_[-1] + len(piece.encode(errors="replace")))
        return offsets, bytes_

    def _position(self, offset: int) -> tuple[int, int]:
        line = self.line_of(offset)
        return line, offset - self._starts[line - 1] + 1

    def _stored_at(self, offset: int) -> int:
        return offset + self._extra[self.line_of(offset) - 1]

    def _with_line_ends(self, edit: Edit) -> str:
        """A new line ends like the one that it is put in."""
        line = min(self.line_of(edit.start), len(self._ends))
        return edit.text.replace("\n", self._ends[line - 1] if line else "\n")


def _spliced(text: str, edits: Iterable[Edit]) -> str:
    parts, position = [], 0
    for edit in sorted(edits):
        parts += [text[position : edit.start], edit.text]
        position = edit.end
    return "".join([*parts, text[position:]])
