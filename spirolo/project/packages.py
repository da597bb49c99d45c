"""Reads `package.json`."""

from __future__ import annotations

from typing import Any

from spirolo.project import formats
from spirolo.project.files import Files, section
from spirolo.project.layout import is_sample


def manifest(path: str, files: Files) -> dict[str, Any]:
    return files.parsed(path, formats.jsonc)


def own_manifests(files: Files) -> list[str]:
    """Those of the project's packages, and not of its samples."""
    return [path for path in files.named("package.json") if not is_sample(path, files)]


def dependencies(path: str, files: Files) -> dict[str, Any]:
    content = manifest(path, files)
    return {**section(content, "dependencies"), **section(content, "devDependencies")}
