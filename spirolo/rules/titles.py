"""Reads a test's intent from the words of its title."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from spirolo.model.patterns import lazy_regex

if TYPE_CHECKING:
    from spirolo.model.declarations import Declaration

_WORD = lazy_regex(r"[A-Z]+(?![a-z])|[A-Z]?[a-z']+|\d+")


def words(text: str) -> str:
    """`test_doesNotRaise` and `test does not raise` give the same words."""
    return " ".join(_WORD.findall(text)).lower()


def says(test: Declaration | None, pattern: str, *, with_suites: bool = False) -> bool:
    """The pattern matches at the start of a word of the title."""
    if test is None:
        return False
    title = words(test.name if with_suites else test.title)
    return re.search(rf"\b(?:{pattern})", title) is not None
