"""Reads a test's intent from its title and its comments."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from spirolo.model.patterns import lazy_regex

if TYPE_CHECKING:
    from tree_sitter import Node

    from spirolo.model.declarations import Declaration
    from spirolo.model.source import SourceFile

_WORD = lazy_regex(r"[A-Z]+(?![a-z])|[A-Z]?[a-z']+|\d+")


def words(text: str) -> str:
    """`test_doesNotRaise` and `test does not raise` give the same words."""
    return " ".join(_WORD.findall(text)).lower()


def says(test: Declaration | None, pattern: str, *, with_suites: bool = False) -> bool:
    """The pattern matches at the start of a word of the title."""
    return test is not None and speaks_of(words(test.name if with_suites else test.title), pattern)


def speaks_of(text: str, pattern: str) -> bool:
    """The pattern matches at the start of a word."""
    return re.search(rf"\b(?:{pattern})", text) is not None


def fills(parts: list[str], title: str) -> bool:
    """The title is these parts in order, with any text between them."""
    first, *later = parts
    if not later or not title.startswith(first):
        return title == first
    position = len(first)
    for part in later[:-1]:
        if (position := title.find(part, position)) < 0:
            return False
        position += len(part)
    return title.endswith(later[-1], position)


def comments_in(file: SourceFile, node: Node) -> list[str]:
    return [file.text(comment) for comment in file.comments(*node.byte_range)]
