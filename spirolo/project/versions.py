"""The oldest version of Python, or of an npm package, that a project allows."""

from __future__ import annotations

import re

from spirolo.project import packages
from spirolo.project.files import Files

Version = tuple[int, ...]
_NUMBER = r"(\d+(?:\.\d+)*)"
_PYTHON_REQUIREMENT = re.compile(
    r"""^\s*(?:requires-python|python_requires|python)\s*=\s*["']?([^"'\n]*\d[^"'\n]*)""",
    re.MULTILINE,
)
_LOWER_BOUND = re.compile(
    rf"(?:^|[,|\s])(?:>=?|==|~=?|\^|=)?\s*(?<![<!]=)(?<!<)(?<![<!]= )(?<!< ){_NUMBER}"
)


def oldest(package: str, path: str, files: Files) -> Version | None:
    return (
        _oldest_python(path, files)
        if package == "python"
        else _oldest_package(package, path, files)
    )


def _oldest_python(path: str, files: Files) -> Version:
    """A project that states no requirement allows any Python 3."""
    for manifest in files.above(path, "pyproject.toml", "setup.cfg", "setup.py", ".python-version"):
        text = files.text(manifest)
        stated = [text] if manifest.endswith("-version") else _PYTHON_REQUIREMENT.findall(text)
        if stated and (version := _lower_bound(stated[0])):
            return version
    return (3, 0)


def _oldest_package(name: str, path: str, files: Files) -> Version | None:
    for manifest in files.above(path, "package.json"):
        wanted = packages.dependencies(manifest, files).get(name)
        if isinstance(wanted, str) and (version := _lower_bound(wanted)):
            return version
    # `catalog:` and `latest` leave the version to other files.
    pinned = re.compile(
        rf"""[\s"'/]{re.escape(name)}["']?(?:@(?:npm:)?|:\s*(?:\{{\s*"version":\s*)?)["'^~]*{_NUMBER}"""
    )
    names = ("pnpm-workspace.yaml", "pnpm-lock.yaml", "package-lock.json", "yarn.lock", "bun.lock")
    for lock in files.above(path, *names):
        if found := pinned.findall(files.text(lock)):
            return min(map(_version, found))
    return None


def _lower_bound(requirement: str) -> Version | None:
    return min(map(_version, _LOWER_BOUND.findall(requirement)), default=None)


def _version(text: str) -> Version:
    return tuple(map(int, text.split(".")))
