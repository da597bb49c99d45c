"""Reads the snapshots that Jest, Vitest and syrupy store for a test file."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from spirolo.model.errors import UnreadableError
from spirolo.model.patterns import lazy_regex
from spirolo.project.files import Files, folder_of

FOLDER = "__snapshots__"
Writer = Literal["jest", "vitest", "syrupy"]

_JEST_ENTRY = lazy_regex(r"^exports\[`((?:[^`\\]|\\.)*) \d+`\] = `((?:[^`\\]|\\.)*)`;", re.M | re.S)
_SYRUPY_ENTRY = lazy_regex(r"^# name: (\S.*?)(?:\.\d+)?\n(.*?)^# ---$", re.M | re.S)
# Values are escaped or indented, so these never match in one. The literal start keeps them fast.
_JEST_KEY = lazy_regex(rb"\nexports\[`((?:[^`\\]|\\.)*)`\]", re.S)
_SYRUPY_KEY = lazy_regex(rb"\n# name: *([^\s\[]+(?:\[.*\]\S*)?)")
_HEADER = lazy_regex(rb"// (Jest|Vitest) Snapshot v1(?!.*\bbun\.)")
_SINGLE_FILE = lazy_regex(rf"(.*?)(?<![^/]){FOLDER}/(\w+)/(\w[^/]*)\.\w+")
_ESCAPE = lazy_regex(r"\\([`\\$])")


class Entry(Struct, frozen=True):
    key: str
    path: str
    line: int


class Store(Struct, frozen=True):
    """The snapshots of one test file: a file of them, or a folder with a file for each."""

    path: str
    writer: Writer
    test_file: str
    """Where the default layout puts it. It may not exist."""
    entries: list[Entry]
    unread: str | None = None

    @property
    def is_in_default_folder(self) -> bool:
        return self.path.startswith(f"{folder_of(self.test_file)}{FOLDER}/")


def stores(files: Files) -> Iterator[Store]:
    """A `.snap` file without Jest's or Vitest's header is another tool's, and is left out."""
    folders: dict[str, Store] = {}
    for path in files.paths:
        if FOLDER in path and (single := _SINGLE_FILE.fullmatch(path)):
            home, module, key = single.groups()
            if not path.endswith(".snap"):
                empty = Store(folder_of(path), "syrupy", f"{home}{module}.py", [])
                folders.setdefault(empty.path, empty).entries.append(Entry(key, path, 1))
                continue
        if path.endswith((".snap", ".ambr")) and (store := _read(path, files)):
            yield store
    yield from folders.values()


def _read(path: str, files: Files) -> Store | None:
    folder = folder_of(path)
    named = folder_of(folder[:-1]) + path[len(folder) :].rpartition(".")[0]
    is_amber = path.endswith(".ambr")
    store = Store(path, "syrupy", f"{named}.py", []) if is_amber else Store(path, "jest", named, [])
    try:
        raw = files.raw(path)
    except UnreadableError as error:
        return replace(store, unread=str(error)) if store.test_file in files else None
    if is_amber:
        return replace(store, entries=list(_entries(_SYRUPY_KEY, raw, path)))
    header = _HEADER.match(raw)
    if header is None:
        return None
    entries = [
        Entry(_ESCAPE.sub(r"\1", e.key), path, e.line) for e in _entries(_JEST_KEY, raw, path)
    ]
    return replace(store, writer="jest" if header[1] == b"Jest" else "vitest", entries=entries)


def _entries(keys: re.Pattern[bytes], raw: bytes, path: str) -> Iterator[Entry]:
    raw = b"\n" + raw
    line = counted = 0
    for match in keys.finditer(raw):
        line += raw.count(b"\n", counted, match.start() + 1)
        counted = match.start() + 1
        yield Entry(match[1].decode(errors="replace"), path, line)


def stored_for(path: str, test: str, files: Files) -> list[str] | None:
    """A test's snapshots, in order. None if none is found under its name."""
    folder = folder_of(path)
    stem = f"{folder}{FOLDER}/{path[len(folder) :]}"
    if path.endswith(".py"):
        store, pattern, names = stem[:-3] + ".ambr", _SYRUPY_ENTRY, {test.replace("::", ".")}
    else:
        store, pattern, names = stem + ".snap", _JEST_ENTRY, {test, test.replace(" > ", " ")}
    entries = pattern.findall(files.text(store)) if store in files else []
    return [value for name, value in entries if re.sub(r"\\(.)", r"\1", name) in names] or None
