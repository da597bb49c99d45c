"""The paths that scripts name, as paths of the project."""

from __future__ import annotations

import posixpath
from functools import lru_cache

from spirolo.model.commands import UNKNOWN

ROOT = "/spirolo-root"
"""Where the project is checked out, as far as its scripts can tell."""


@lru_cache(maxsize=4096)
def path_at(folder: str, name: str) -> str:
    """From the root, which is the empty path. `UNKNOWN` if it lies outside the project."""
    if UNKNOWN in name or (UNKNOWN in folder and not name.startswith(ROOT)):
        return UNKNOWN
    joined = posixpath.normpath(posixpath.join(ROOT, folder, name.replace("\\", "/")))
    return joined[len(ROOT) + 1 :] if f"{joined}/".startswith(f"{ROOT}/") else UNKNOWN


def folder_at(folder: str, name: str) -> str:
    path = path_at(folder, name)
    return f"{path}/" if path else ""


def absolute(path: str) -> str:
    """As a script would print it."""
    return f"{ROOT}/{path}".rstrip("/")
