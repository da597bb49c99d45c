"""Searches the text of many files, each read once and only when a search needs it."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cached_property

from spirolo.project.files import Files, or_empty


class TextSearch:
    """Unlike a configuration, a file that is only searched may be in any encoding."""

    def __init__(self, files: Files, is_searched: Callable[[str], object]) -> None:
        self._files = files
        self._is_searched = is_searched

    def holding(self, word: str) -> Iterator[tuple[str, str]]:
        """The path and text of each file that has the word in it."""
        wanted = word.encode()
        for path, raw in self._contents.items():
            if wanted in raw:
                yield path, raw.decode(errors="replace")

    @cached_property
    def _contents(self) -> dict[str, bytes]:
        searched = filter(self._is_searched, self._files.paths)
        return {path: or_empty(self._files.raw, path) for path in searched}
