"""The files of a project, wherever they are stored."""

from __future__ import annotations

import codecs
import re
from bisect import bisect_left
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any, Protocol, TypeVar, cast

from spirolo.model.errors import UnreadableError
from spirolo.model.patterns import lazy_regex
from spirolo.model.records import Span

MAX_FILE_BYTES = 4 * 1024 * 1024
TOO_LARGE = f"larger than {MAX_FILE_BYTES // 1024 // 1024} MiB"
LINK_LEADS_OUT = "a link that leads out of the project"
_CONFLICT = lazy_regex(r"^<{7} ", re.MULTILINE)
# In code, the parser tells a conflict from a string that holds one.
_MAY_QUOTE_ONE = lazy_regex(r"(?:(?<!conftest)\.py|\.[cm]?[jt]sx?|\.snap|\.ambr|\.md|\.rst)$")
_Result = TypeVar("_Result")


class FileSource(Protocol):
    @property
    def identity(self) -> str:
        """Names the project, for the cache."""

    def paths(self) -> list[str]:
        """Every file, relative to the root and with `/`."""

    def read(self, path: str) -> bytes:
        """Raises `UnreadableError`."""


class Files:
    """Remembers what it has parsed, and which configuration files it could not."""

    def __init__(self, source: FileSource) -> None:
        self.source = source
        self.paths = sorted(source.paths())
        self.broken: dict[str, str] = {}
        self._known = frozenset(self.paths)
        self._parsed: dict[str, dict[str, Any]] = {}
        self._above: dict[tuple[str, tuple[str, ...]], tuple[str, ...]] = {}
        self._ending: dict[tuple[str, ...], tuple[str, ...]] = {}
        self._remembered: dict[tuple[object, str], Any] = {}

    def __contains__(self, path: str) -> bool:
        return path in self._known

    def above(self, path: str, *names: str) -> Iterator[str]:
        """The files with these names in the path's folder and those above, nearest first."""
        key = folder_of(path), names
        if key not in self._above:
            places = (folder + name for folder in folders_above(path) for name in names)
            self._above[key] = tuple(filter(self._known.__contains__, places))
        return iter(self._above[key])

    def remembered(self, work_out: Callable[[str, Files], _Result], path: str) -> _Result:
        """What the function says about a file or folder. It is asked only once."""
        key = work_out, path
        if key not in self._remembered:
            self._remembered[key] = work_out(path, self)
        return cast(_Result, self._remembered[key])

    def under(self, folder: str) -> list[str]:
        """The files at any depth in a folder, which is given with its closing slash."""
        return self.paths[
            bisect_left(self.paths, folder) : bisect_left(self.paths, folder + "\U0010ffff")
        ]

    def ending(self, *endings: str) -> tuple[str, ...]:
        if endings not in self._ending:
            self._ending[endings] = tuple([path for path in self.paths if path.endswith(endings)])
        return self._ending[endings]

    def named(self, *names: str) -> list[str]:
        """In any folder."""
        return [path for path in self.ending(*names) if path.rpartition("/")[2] in names]

    @cached_property
    def manual_mocks(self) -> list[str]:
        return [path for path in self.paths if "__mocks__/" in path]

    def has_folder(self, folder: str) -> bool:
        index = bisect_left(self.paths, folder)
        return index < len(self.paths) and self.paths[index].startswith(folder)

    def raw(self, path: str) -> bytes:
        """For a search of its text: with no BOM and plain line ends. Raises `UnreadableError`."""
        content = self.source.read(path).removeprefix(codecs.BOM_UTF8)
        # The search for one byte is many times faster.
        return content.replace(b"\r\n", b"\n") if b"\r" in content else content

    def text(self, path: str) -> str:
        """Empty if the file cannot be read."""
        try:
            text = self.raw(path).decode()
        except (UnreadableError, UnicodeDecodeError) as error:
            self.broken[path] = str(error)
            return ""
        if "\n>>>>>>> " in text and _CONFLICT.search(text) and not _MAY_QUOTE_ONE.search(path):
            self.broken[path] = "holds a merge conflict"
        return text

    def lines(self, path: str) -> list[str]:
        return self.remembered(_lines_of, path)

    def line_span(self, path: str, line: int) -> Span:
        """The text of a line, without the space around it."""
        text = "".join(self.lines(path)[line - 1 : line]).rstrip()
        return Span(line, len(text) - len(text.lstrip()) + 1, line, len(text) + 1)

    def parsed(self, path: str, parse: Callable[[str], Any]) -> dict[str, Any]:
        """Empty if the file is not a mapping. `parse` raises `ValueError` for a broken one."""
        if path not in self._parsed:
            try:
                content = parse(self.text(path))
            except (ValueError, RecursionError) as error:
                self.broken.setdefault(path, f"cannot be parsed: {error}")
                content = None
            self._parsed[path] = content if isinstance(content, dict) else {}
        return self._parsed[path]


def _lines_of(path: str, files: Files) -> list[str]:
    return files.text(path).split("\n")


def or_empty(read: Callable[[str], bytes], path: str) -> bytes:
    """For a file that is only searched or quoted, and need not be named if it is unreadable."""
    try:
        return read(path)
    except UnreadableError:
        return b""


def folder_of(path: str) -> str:
    """With its closing slash, or empty for the root."""
    return path[: path.rfind("/") + 1]


def folders_above(path: str) -> Iterator[str]:
    folder = folder_of(path)
    yield folder
    while folder:
        folder = folder_of(folder[:-1])
        yield folder


def section(mapping: Any, *keys: str) -> dict[str, Any]:
    """A nested mapping of a user's file. Empty if it is missing or something else."""
    for key in keys:
        mapping = mapping.get(key) if isinstance(mapping, dict) else None
    return mapping if isinstance(mapping, dict) else {}
