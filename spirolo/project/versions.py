"""The oldest version of Python, or of an npm package, that a project allows."""

from __future__ import annotations

import re

from spirolo.model.patterns import lazy_regex
from spirolo.project import packages
from spirolo.project.files import Files

Version = tuple[int, ...]
_NUMBER = r"(\d+(?:\.\d+)*)"
_STATED = r"""\s*=\s*["']?([^"'\n]*\d[^"'\n]*)"""
# The plain `python` is Poetry's key, but tools use it for other things too.
_PYTHON_REQUIREMENTS = (
    lazy_regex(rf"^[ \t]*(?:requires-python|python_requires){_STATED}", re.MULTILINE),
    lazy_regex(rf"^[ \t]*python{_STATED}", re.MULTILINE),
)
_CLAUSE = lazy_regex(rf"([<>=!~^]*)\s*(?<![\w.-])v?{_NUMBER}")
_LOCK_FILES = (
    "pnpm-workspace.yaml", "pnpm-lock.yaml", "package-lock.json", "yarn.lock", "bun.lock",
)  # fmt: skip
# What stands between a name and its version: `a@1`, `a@npm:1`, `a: ^1`, `"a": {"version": "1"`.
_BEFORE_VERSION = r"""["']?(?:@(?:npm:)?|:\s*(?:\{\s*"version":\s*)?)["'^~]*"""


def oldest(package: str, path: str, files: Files) -> Version | None:
    if package == "python":
        return _oldest_python(path, files)
    return _oldest_package(package, path, files)


def _oldest_python(path: str, files: Files) -> Version:
    """A project that states no requirement allows any Python 3."""
    for manifest in files.above(path, "pyproject.toml", "setup.cfg", "setup.py", ".python-version"):
        text = files.text(manifest)
        if manifest.endswith(".python-version"):
            stated = [text]
        else:
            stated = [found for pattern in _PYTHON_REQUIREMENTS for found in pattern.findall(text)]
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
        rf"""(?:^|[\s"']|node_modules/|\s/){re.escape(name)}{_BEFORE_VERSION}{_NUMBER}"""
    )
    for lock in files.above(path, *_LOCK_FILES):
        if found := pinned.findall(files.text(lock)):
            return min(map(_version, found))
    return None


def _lower_bound(requirement: str) -> Version | None:
    clauses = _CLAUSE.findall(requirement)
    allowed = [number for operator, number in clauses if not operator.startswith(("<", "!"))]
    return min(map(_version, allowed), default=None)


def _version(text: str) -> Version:
    return tuple(map(int, text.split(".")))
