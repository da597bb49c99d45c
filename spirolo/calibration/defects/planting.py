"""The two forms of an injector: one edits a test, and the other any files of a project."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from random import Random
from typing import NamedTuple, Protocol

from spirolo.calibration.editing.document import (
    CannotEditError,
    Document,
    Edit,
    Piece,
    open_document,
)
from spirolo.model.errors import UnreadableError

_TEST_FILES = {
    "python": re.compile(r"(^|/)test_\w+\.py$"),
    "javascript": re.compile(r"\.(test|spec)\.[cm]?[jt]sx?$"),
}
_MAY_NOT_RUN = re.compile(r"skip|xfail|\.only\b|\bx(it|describe)\b", re.IGNORECASE)
_FILES_TRIED = 25
_LARGEST_FILE = 30_000

NOT_A_SITE = (UnreadableError, UnicodeDecodeError, CannotEditError, RecursionError)


class Tree(Protocol):
    def paths(self) -> list[str]: ...

    def read(self, path: str) -> bytes: ...


class Planting(NamedTuple):
    files: dict[str, str | None]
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


def text_of(tree: Tree, path: str) -> str:
    return tree.read(path).decode("utf-8-sig").replace("\r\n", "\n")


def sound_files(
    tree: Tree, language: str, random: Random, holding: str = ""
) -> Iterator[tuple[str, Document]]:
    """Some test files, by lot, in which nothing is switched off."""
    paths = sorted(filter(_TEST_FILES[language].search, tree.paths()))
    for path in random.sample(paths, min(len(paths), _FILES_TRIED)):
        try:
            text = text_of(tree, path)
            is_fit = len(text) <= _LARGEST_FILE and re.search(holding, text)
            if is_fit and not _MAY_NOT_RUN.search(text):
                yield path, open_document(path, text)
        except NOT_A_SITE:
            continue


def planted(path: str, document: Document, edit: Edit) -> Planting:
    edited = document.edited([edit])
    # The editor may have put a line at the top.
    start = edited.index(edit.text + document.text[edit.end :][:200], edit.start)
    first = edited.count("\n", 0, start) + 1
    return Planting({path: edited}, path, first, first + edit.text.count("\n"))
