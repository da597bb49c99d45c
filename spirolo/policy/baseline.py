"""`.spirolo/baseline.json`: the findings that a team has accepted.

Every later release must open version 1 whole.
"""

from __future__ import annotations

import json
import os
import posixpath
import re
from collections.abc import Iterable
from pathlib import Path

import msgspec
from msgspec import Struct, structs

from spirolo.model.acceptance import Anchor
from spirolo.model.analysis import Finding
from spirolo.model.errors import UsageError
from spirolo.model.patterns import lazy_regex

VERSION = 1
PLACE = ".spirolo/baseline.json"
_CONFLICT = lazy_regex(r"^(<{7}|={7}|>{7})", re.MULTILINE)


class Entry(Struct, frozen=True, order=True, forbid_unknown_fields=True, omit_defaults=True):
    """In memory its path is relative to the root; on disk, to the folder of `.spirolo/`."""

    path: str
    rule: str
    kind: str
    name: str
    code: str
    file: str = ""
    reason: str = ""
    """Only a waiver has one."""

    @classmethod
    def of(cls, finding: Finding, anchor: Anchor, reason: str = "") -> Entry:
        return cls(
            finding.path, finding.rule, finding.kind, anchor.name, anchor.code, anchor.file, reason
        )


class _Stored(Struct, forbid_unknown_fields=True):
    version: int
    entries: list[Entry]


def load(folder: Path, root: Path) -> list[Entry]:
    file = folder / PLACE
    if not os.path.lexists(file):
        return []
    try:
        if not file.is_file():
            raise ValueError("it is not a regular file")
        entries = _parse(file.read_text(encoding="utf-8-sig"), file)
    except (OSError, ValueError, RecursionError, msgspec.ValidationError) as error:
        raise UsageError(
            f"{file} cannot be read, and was left as it is: {error};"
            " mend it, or restore it from git"
        ) from error
    return list(_moved(entries, folder, root))


def encode(entries: Iterable[Entry], folder: Path, root: Path) -> bytes:
    """Sorted, with a line for each entry, so that two branches' changes merge."""
    stored = sorted(_moved(entries, root, folder))
    lines = (json.dumps(msgspec.to_builtins(entry), ensure_ascii=False) for entry in stored)
    listed = ",".join(f"\n    {line}" for line in lines)
    text = f'{{\n  "version": {VERSION},\n  "entries": [{listed}\n  ]\n}}\n'
    return text.encode(errors="backslashreplace")  # A name that is not UTF-8 becomes an escape.


def _parse(text: str, file: Path) -> list[Entry]:
    if marker := _CONFLICT.search(text):
        line = text.count("\n", 0, marker.start()) + 1
        raise UsageError(
            f"{file}:{line}: it has an unresolved merge conflict, and was left as it is;"
            " keep the entries of both sides, then run `spirolo ratchet --prune`"
        )
    document = json.loads(text)
    version = document.get("version") if isinstance(document, dict) else None
    if isinstance(version, int) and version > VERSION:
        raise UsageError(
            f"{file} has format version {version}, and this spirolo reads {VERSION};"
            " upgrade spirolo"
        )
    stored = msgspec.convert(document, _Stored)
    if stored.version != VERSION:
        raise ValueError(f"there is no format version {stored.version}")
    return stored.entries


def _moved(entries: Iterable[Entry], old: Path, new: Path) -> Iterable[Entry]:
    """With paths that start from another folder."""
    if old == new:
        return entries
    start, end = old.as_posix(), new.as_posix()
    return (
        structs.replace(entry, path=posixpath.relpath(posixpath.join(start, entry.path), end))
        for entry in entries
    )
