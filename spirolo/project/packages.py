"""Reads `package.json`."""

from __future__ import annotations

from typing import Any

from spirolo.project import formats
from spirolo.project.files import Files, section


def manifest(path: str, files: Files) -> dict[str, Any]:
    return files.parsed(path, formats.jsonc)


def dependencies(path: str, files: Files) -> dict[str, Any]:
    content = manifest(path, files)
    return {**section(content, "dependencies"), **section(content, "devDependencies")}
