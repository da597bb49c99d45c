"""What the Python runners share: the places that arguments name, and a verdict on a file."""

from __future__ import annotations

import posixpath
from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import TYPE_CHECKING

from spirolo.model.analysis import Related
from spirolo.model.commands import UNKNOWN, RunnerCall
from spirolo.model.patterns import lazy_regex
from spirolo.project.files import Files

if TYPE_CHECKING:
    from spirolo.project.project import Project

COMMENT = lazy_regex(r"(?<!\S)#.*")
NO_PACKAGE = "which has no `__init__.py`"
"""Ends the cause of a folder that discovery does not enter."""
Verdict = bool | Related | None
"""Selected, left out (by what, if that has a place), or unknown."""


class JudgingSelection(ABC):
    configs: tuple[str, ...] = ()

    @abstractmethod
    def verdict(self, path: str) -> Verdict: ...

    def selects(self, path: str) -> bool | None:
        verdict = path.endswith(".py") and self.verdict(path)
        return False if isinstance(verdict, Related) else verdict

    def cause(self, path: str) -> Related | None:
        verdict = path.endswith(".py") and self.verdict(path)
        return verdict if isinstance(verdict, Related) else None


def by_any(verdicts: Iterable[Verdict], otherwise: Verdict) -> Verdict:
    """The verdict of several searches together."""
    every = list(verdicts)
    if True in every:
        return True
    return None if None in every else next(filter(None, every), otherwise)


def at_command(call: RunnerCall, label: str) -> Verdict:
    if call.hops:
        return call.hops[-1].relabelled(label)
    return Related(call.launcher, 1, label) if call.launcher else False


def place_of(word: str, folder: str) -> str | None:
    """A path from the root, with no closing slash. None if it is computed or leads outside."""
    place = posixpath.normpath(posixpath.join(folder, word.replace("\\", "/")))
    if UNKNOWN in word or f"{place}/".startswith(("/", "../", "~")):
        return None
    return "" if place == "." else place


def as_folder(place: str) -> str:
    return place and f"{place}/"


def exists(place: str | None, files: Files) -> bool:
    return place is not None and (place in files or files.has_folder(as_folder(place)))


def steps_down(folder: str, path: str) -> list[str]:
    """Each folder below the given one on the way to the path, and then the path."""
    ends = [at for at in range(len(folder), len(path)) if path[at] == "/"]
    return [*(path[:end] for end in ends), path]


def module_named(dotted: str, folder: str, project: Project) -> str | None:
    """The file that a dotted name leads to. It may go on to name a class and a method."""
    names = dotted.split(".")
    for count in range(len(names), 0, -1):
        stem = folder + "/".join(names[:count])
        for path in (f"{stem}/__init__.py", f"{stem}.py"):
            if path in project.files:
                return path
        if exists(stem, project.files):
            return None
    found = project.python_imports.split(dotted, f"{folder}__main__.py") if all(names) else None
    return found[0] if found else None
