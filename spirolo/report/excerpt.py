"""A line of source, with the cause underlined."""

from __future__ import annotations

import unicodedata

from spirolo.report.text import plain

_WIDTH = 140
_LEAD = 40


def underlined(line: str, column: int, end_column: int | None) -> tuple[str, str]:
    """The line as it can be printed, and the carets to go below it."""
    start, end = column - 1, len(line.rstrip()) if end_column is None else end_column - 1
    first = start - _LEAD if end > _WIDTH and start > _LEAD else 0
    last = first + _WIDTH
    before = ("..." if first else "") + _printable(line[first:start])
    cause = _printable(line[start : min(end, last)])
    shown = ("..." if first else "") + _printable(line[first:last])
    carets = " " * _width(before) + "^" * max(_width(cause), 1)
    return shown + ("..." if len(line) > last else ""), carets


def shortened(line: str) -> str:
    return _printable(line[:_WIDTH]) + ("..." if len(line) > _WIDTH else "")


def _printable(code: str) -> str:
    return plain(code.replace("\t", "    "))


def _width(text: str) -> int:
    spacing = (char for char in text if not unicodedata.combining(char))
    return sum(2 if unicodedata.east_asian_width(char) in "WF" else 1 for char in spacing)
