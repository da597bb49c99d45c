"""The text around a place, for what the models of CI do not keep."""

from __future__ import annotations

import re
from itertools import takewhile

from spirolo.model.analysis import Related
from spirolo.model.patterns import lazy_regex
from spirolo.project.files import Files

_COMMENT = lazy_regex(r"(?:^|\s)(?:#|//)(.*)", re.MULTILINE)
_REMARK = lazy_regex(r"(?:(?<!\S)#|\becho )(.*)")
_COMMENT_LINE = lazy_regex(r"\s*(#|//|/?\*)")


def comments_at(place: Related, files: Files) -> str:
    """On its line, and directly above it."""
    lines = files.lines(place.path)[: place.line]
    above = takewhile(_COMMENT_LINE.match, reversed(lines[:-1]))
    return "\n".join([*_COMMENT.findall("".join(lines[-1:])), *above])


def comments_in(text: str) -> str:
    return "\n".join(_COMMENT.findall(text))


def opening_comments(path: str, files: Files) -> str:
    """Those before the first statement that is no import."""
    opening = re.compile(rf"{_COMMENT_LINE.pattern}|\s*$|import |.*require\(")
    lines = takewhile(opening.match, files.lines(path))
    return "\n".join(filter(_COMMENT_LINE.match, lines))


def remarks_in(place: Related, files: Files) -> str:
    """The comments and printed messages of a YAML item."""
    return "\n".join(_REMARK.findall(block_at(place, files)))


def block_at(place: Related, files: Files) -> str:
    """A YAML item or key, with what is indented under it."""
    first, *rest = files.lines(place.path)[place.line - 1 :] or [""]
    inside = " " * (len(first) - len(first.lstrip()) + 1)
    return "\n".join([first, *takewhile(lambda line: not line or line.startswith(inside), rest)])
