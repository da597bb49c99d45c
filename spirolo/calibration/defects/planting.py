"""What an injector is, and what it gives. One form edits a test, and the other any files."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from random import Random
from typing import NamedTuple, Protocol

from spirolo.calibration.editing.document import Document, Edit, Piece


class Tree(Protocol):
    def paths(self) -> list[str]: ...

    def read(self, path: str) -> bytes: ...


class Planting(NamedTuple):
    files: Mapping[str, str | None]
    """The new text of each file that changes. None deletes one."""
    path: str
    """The finding is due in this file, between these lines."""
    first_line: int
    last_line: int


class InProject(NamedTuple):
    """`sites` gives plantings in a seeded order. It is read only as far as one is needed."""

    sites: Callable[[Tree, Random], Iterator[Planting]]
    is_local: bool = False
    """The defect shows without judging the tests of any file that stays as it was."""


Injector = Callable[[Document, Piece], Iterator[Edit]]
"""Gives each way to plant the defect in a test."""

Injectors = dict[str, dict[str, Injector | InProject]]
"""By language, then by kind."""


def planted(path: str, document: Document, edit: Edit) -> Planting:
    edited = document.edited([edit])
    # The editor may have put a line at the top.
    start = edited.index(edit.text + document.text[edit.end :][:200], edit.start)
    first = edited.count("\n", 0, start) + 1
    return Planting({path: edited}, path, first, first + edit.text.count("\n"))


def spliced(path: str, text: str, start: int, end: int, new: str) -> Planting:
    """The finding is due in the new text."""
    first = text.count("\n", 0, start) + 1
    return Planting({path: text[:start] + new + text[end:]}, path, first, first + new.count("\n"))
