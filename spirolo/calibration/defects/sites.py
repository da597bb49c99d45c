"""Walks a project's files by lot, for injectors that change any of them."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Callable, Iterator
from random import Random

from spirolo.calibration.defects.planting import NOT_A_SITE, InProject, Planting, Tree, text_of

_FILES_TRIED = 150
_LARGEST_FILE = 60_000

InFile = Callable[[Tree, str, str], Iterator[Planting]]
"""Gives each way to plant a defect, from a file's path and text."""


def in_files(paths: str, holding: str, plant: InFile, *, is_local: bool = False) -> InProject:
    """One planting for each file whose path and text match these patterns."""

    def sites(tree: Tree, random: Random) -> Iterator[Planting]:
        fitting = sorted(filter(re.compile(paths).search, tree.paths()))
        for path in random.sample(fitting, min(len(fitting), _FILES_TRIED)):
            with contextlib.suppress(SyntaxError, *NOT_A_SITE):
                text = text_of(tree, path)
                is_site = len(text) <= _LARGEST_FILE and re.search(holding, text)
                if is_site and (plantings := list(plant(tree, path, text))):
                    yield random.choice(plantings)

    return InProject(sites, is_local)


def spliced(path: str, text: str, start: int, end: int, new: str) -> Planting:
    """The finding is due in the new text."""
    first = text.count("\n", 0, start) + 1
    return Planting({path: text[:start] + new + text[end:]}, path, first, first + new.count("\n"))


def mentions(name: str, text: str) -> int:
    return len(re.findall(rf"(?<![\w$]){re.escape(name)}(?![\w$])", text))
