"""Reads a project's files, and picks by lot the places to plant in."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Callable, Iterable, Iterator
from random import Random

from spirolo.calibration.defects.planting import Injector, InProject, Planting, Tree, planted
from spirolo.calibration.editing.document import CannotEditError, Document, open_document
from spirolo.model.errors import UnreadableError

NOT_A_SITE = (UnreadableError, UnicodeDecodeError, CannotEditError, RecursionError)
TEST_FILES = {"python": r"(^|/)test_\w+\.py$", "javascript": r"\.(test|spec)\.[cm]?[jt]sx?$"}
_MAY_NOT_RUN = re.compile(r"skip|xfail|\.only\b|\bx(it|describe)\b", re.IGNORECASE)
_FILES_PARSED, _LARGEST_PARSED = 25, 30_000
_FILES_SEARCHED, _LARGEST_SEARCHED = 150, 60_000

InFile = Callable[[Tree, str, str], Iterator[Planting]]
"""Gives each way to plant a defect, from a file's path and text."""


class Subtree:
    """Lists only some of a project's files."""

    def __init__(self, tree: Tree, paths: Iterable[str]) -> None:
        self.read = tree.read
        self._paths = sorted(paths)

    def paths(self) -> list[str]:
        return self._paths


def text_of(tree: Tree, path: str) -> str:
    return tree.read(path).decode("utf-8-sig").replace("\r\n", "\n")


def package_json(tree: Tree) -> str:
    return text_of(tree, "package.json") if "package.json" in tree.paths() else ""


def by_lot(tree: Tree, pattern: str, random: Random, most: int) -> list[str]:
    paths = sorted(filter(re.compile(pattern).search, tree.paths()))
    return random.sample(paths, min(len(paths), most))


def sound_files(
    tree: Tree, language: str, random: Random, holding: str = ""
) -> Iterator[tuple[str, Document]]:
    """Some test files, by lot, in which nothing is switched off."""
    for path in by_lot(tree, TEST_FILES[language], random, _FILES_PARSED):
        with contextlib.suppress(*NOT_A_SITE):
            text = text_of(tree, path)
            is_fit = len(text) <= _LARGEST_PARSED and re.search(holding, text)
            if is_fit and not _MAY_NOT_RUN.search(text):
                yield path, open_document(path, text)


def in_a_test(path: str, document: Document, plant: Injector, random: Random) -> Iterator[Planting]:
    """One planting, if any test of the file takes it."""
    with contextlib.suppress(*NOT_A_SITE):
        if edits := [edit for test in document.tests for edit in plant(document, test)]:
            yield planted(path, document, random.choice(edits))


def in_files(paths: str, holding: str, plant: InFile, *, is_local: bool = False) -> InProject:
    """One planting for each file whose path and text match these patterns."""

    def sites(tree: Tree, random: Random) -> Iterator[Planting]:
        for path in by_lot(tree, paths, random, _FILES_SEARCHED):
            with contextlib.suppress(SyntaxError, *NOT_A_SITE):
                text = text_of(tree, path)
                is_site = len(text) <= _LARGEST_SEARCHED and re.search(holding, text)
                if is_site and (plantings := list(plant(tree, path, text))):
                    yield random.choice(plantings)

    return InProject(sites, is_local)


def mentions(name: str, text: str) -> int:
    return len(re.findall(rf"(?<![\w$]){re.escape(name)}(?![\w$])", text))
