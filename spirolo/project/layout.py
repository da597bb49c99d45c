"""What a file's path says about it."""

from __future__ import annotations

import re

from spirolo.model.records import Language
from spirolo.project.files import Files, folders_above

JAVASCRIPT_SUFFIXES = (".ts", ".tsx", ".js", ".jsx", ".mjs", ".cjs", ".mts", ".cts")
_TEST_FOLDER = (
    r"(?:__tests?__|tests?|specs?|e2e|cypress|integration|[\w.-]+[-_]tests?|tests?[-_][\w.-]+)"
)
_JAVASCRIPT_TEST_NAME = re.compile(
    r"(?:^|[/._-])(?:tests?|specs?|e2e|cy)(?:\.[\w-]+)?\.\w+$|(?:^|/)test[-_][^/]*$", re.IGNORECASE
)
_IN_TEST_FOLDER = re.compile(rf"(?:^|/){_TEST_FOLDER}/", re.IGNORECASE)
_TYPES_ONLY = re.compile(r"\.(?:d|test-d|spec-d|min)\.\w+$")
_UNITTEST_NAME = re.compile(r"(?:^|/)test[^/]*\.py$|_tests?\.py$")
_SUPPORT = re.compile(r"test|spec|e2e|helper|fixture|support|playwright|assert", re.IGNORECASE)
_DATA_FOLDER = re.compile(
    r"(?:^|/)_*(?:(?:test[-_]?)?fixtures?|test[-_]?data|example_scripts|vendor|third[-_]party)_*/"
    r"(?!tests\.py$)|\.fixture\.|\{\{|<%"
)
_MAY_HOLD_PROJECTS = re.compile(
    rf"(?:^|/)(?:templates?|{_TEST_FOLDER}/(?:[^/]+/)*?(?:resources|data|samples?|projects|repos))/"
)
_MANIFESTS = ("package.json", "pyproject.toml", "setup.py")


def language_of(path: str) -> Language | None:
    if path.endswith(".py"):
        return "python"
    return "javascript" if path.lower().endswith(JAVASCRIPT_SUFFIXES) else None


def may_be_javascript_test(path: str) -> bool:
    is_placed = _JAVASCRIPT_TEST_NAME.search(path) or _IN_TEST_FOLDER.search(path)
    return bool(is_placed) and not _TYPES_ONLY.search(path) and "/dist/" not in f"/{path}"


def is_named_for_unittest(path: str) -> bool:
    return _UNITTEST_NAME.search(path) is not None


def is_test_support(path: str) -> bool:
    """An `assert` here checks a result. Elsewhere it guards the code's own assumptions."""
    return _SUPPORT.search(path) is not None


def is_sample(path: str, files: Files) -> bool:
    """It lies among fixtures, in vendored code, or in a template of another project."""
    if _DATA_FOLDER.search(path):
        return True
    holder = _MAY_HOLD_PROJECTS.search(path)
    if holder is None:
        return False
    inner = (folder for folder in folders_above(path) if len(folder) >= holder.end())
    return any(folder + name in files for folder in inner for name in _MANIFESTS)
