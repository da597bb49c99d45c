"""Reads the snapshots that Jest, Vitest and syrupy store for a test file."""

from __future__ import annotations

import re

from spirolo.project.files import Files, folder_of

_JEST_ENTRY = re.compile(r"^exports\[`((?:[^`\\]|\\.)*) \d+`\] = `((?:[^`\\]|\\.)*)`;", re.M | re.S)
_SYRUPY_ENTRY = re.compile(r"^# name: (\S.*?)(?:\.\d+)?\n(.*?)^# ---$", re.M | re.S)


def stored_for(path: str, test: str, files: Files) -> list[str] | None:
    """A test's snapshots, in order. None if none is found under its name."""
    folder = folder_of(path)
    stem = f"{folder}__snapshots__/{path[len(folder) :]}"
    if path.endswith(".py"):
        store, pattern, names = stem[:-3] + ".ambr", _SYRUPY_ENTRY, {test.replace("::", ".")}
    else:
        store, pattern, names = stem + ".snap", _JEST_ENTRY, {test, test.replace(" > ", " ")}
    entries = pattern.findall(files.text(store)) if store in files else []
    return [value for name, value in entries if re.sub(r"\\(.)", r"\1", name) in names] or None
