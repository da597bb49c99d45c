"""The ways in which one file of a language leads to another."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from typing import ClassVar

from spirolo.model.patterns import lazy_regex
from spirolo.project.files import folder_of
from spirolo.project.survey import Survey
from spirolo.rules.health.untested_hotspot import sources

Read = Callable[[str], str]
"""Gives the text of a file."""
Lead = tuple[str, str]
"""A file that may be loaded, and why."""

OPENING = r"\((?:\s*(?:#|//).*\n)*+\s*"
"""A pattern for a call's bracket, up to its first argument."""
_ENDING = lazy_regex(r"(?:/(?:index|__init__))?(?:\.(?:py|[cm]?[jt]sx?|vue|svelte))?$")


class Links(ABC):
    suffixes: ClassVar[tuple[str, ...]]
    manifests: ClassVar[tuple[str, ...]]

    def __init__(self, survey: Survey, text: Read) -> None:
        self._text = text
        self._survey = survey
        self._files = survey.project.files

    @abstractmethod
    def imported(self, path: str) -> list[str]: ...

    @abstractmethod
    def perhaps_loaded(self, path: str) -> Iterator[Lead]:
        """By a name in a string, a computed import, or an import that does not resolve."""

    @abstractmethod
    def by_convention(self) -> Iterator[Lead]:
        """What a framework or the runner may load, though no file imports it."""

    @abstractmethod
    def programs(self) -> Iterable[str]:
        """The files at which a process may start."""

    def _ending_with(self, name: str) -> list[str]:
        """The modules whose path, less any suffix and index file, ends with this one."""
        stem = "/" + _ENDING.sub("", name, count=1)
        namesakes = self._by_name.get(stem.rpartition("/")[2], ())
        return [path for own, path in namesakes if own.endswith(stem)]

    def _under(self, folder: str) -> list[str]:
        return [path for path in self._files.under(folder) if path.endswith(self.suffixes)]

    def _package_of(self, path: str) -> str:
        return folder_of(next(self._files.above(path, *self.manifests), ""))

    def _loadable_by(self, loader: str, *, lists_files: bool) -> Iterator[Lead]:
        """What a wholly computed import may be after: a module that has no other way in."""
        beside = self._under(folder_of(loader)) if lists_files else ()
        reason = f"{loader} imports a module whose name is computed"
        package = self._package_of(loader)
        orphans = (path for path in self._orphans if path.startswith(package))
        yield from ((path, reason) for path in (*beside, *orphans))

    @cached_property
    def _orphans(self) -> list[str]:
        own = [path for path in self._modules if sources.is_source(path, self._files)]
        imported = {other for path in own for other in self.imported(path) if other != path}
        return sorted(set(own).difference(imported, self.programs()))

    @cached_property
    def _modules(self) -> list[str]:
        return self._under("")

    @cached_property
    def _by_name(self) -> dict[str, list[tuple[str, str]]]:
        found = defaultdict(list)
        for path in self._modules:
            stem = "/" + _ENDING.sub("", path, count=1)
            found[stem.rpartition("/")[2]].append((stem, path))
        return found


def holds(text: str, *words: str) -> bool:
    """Much faster than a pattern with alternatives, so it goes before one."""
    return any(word in text for word in words)


def name_of(path: str) -> str:
    return _ENDING.sub("", path, count=1).rpartition("/")[2]
