"""What a search of every Python file's text shows. It spares parsing most of them."""

from __future__ import annotations

from collections.abc import Iterable

from spirolo.model.errors import UnreadableError
from spirolo.model.patterns import lazy_regex
from spirolo.model.records import Sightings
from spirolo.project.files import Files, folder_of, folders_above

_DEFINED = lazy_regex(rb"async def ([^\s(\[]+)")
_COLLECTION_HOOK = b"\ndef pytest_pycollect_makeitem("
_RENAMED = lazy_regex(rb" as (\w+)")


def sightings_in(path: str, raw: bytes) -> Sightings:
    renamed = _RENAMED.findall(raw) if path.endswith("__init__.py") else ()
    async_names = tuple({*_DEFINED.findall(raw), *renamed})
    return Sightings(async_names, b"def test" in raw, _COLLECTION_HOOK in raw)


class PythonIndex:
    def __init__(self, files: Files) -> None:
        self._async_names: set[bytes] = set()
        self._folders_with_tests: set[str] = set()
        self._folders_read: set[str] = set()
        self._has_collection_hook = False
        self._is_whole = True
        self._files = files
        self._unseen = set(files.ending(".py"))

    def add(self, path: str, sightings: Sightings) -> None:
        """Those in a file's scan save the index from reading it."""
        if path in self._unseen:
            self._unseen.remove(path)
            self._async_names.update(sightings.async_names)
            self._has_collection_hook |= sightings.has_collection_hook
            if sightings.has_tests and folder_of(path) not in self._folders_with_tests:
                self._folders_with_tests.update(folders_above(path))

    def may_be_async(self, origin: str) -> bool:
        self._complete()
        return not self._is_whole or origin.rpartition(".")[2].encode() in self._async_names

    def has_tests_near(self, path: str) -> bool:
        """In the file's folder, or below it."""
        folder = folder_of(path)
        if folder not in self._folders_with_tests and folder not in self._folders_read:
            self._folders_read.add(folder)
            self._read(filter(self._unseen.__contains__, self._files.under(folder)))
        return folder in self._folders_with_tests

    def has_collection_hook(self) -> bool:
        """A pytest plugin of the project's own decides which classes hold tests."""
        self._complete()
        return self._has_collection_hook

    def _complete(self) -> None:
        # Listing an emptied set still takes as long as it did when the set was full.
        self._read(list(self._unseen) if self._unseen else ())

    def _read(self, paths: Iterable[str]) -> None:
        for path in paths:
            try:
                self.add(path, sightings_in(path, self._files.source.read(path)))
            except UnreadableError:
                self._unseen.remove(path)
                self._is_whole = False
                self._folders_with_tests.update(folders_above(path))  # It may hold some.
