"""What a file's path says about it."""

from __future__ import annotations

import re
from functools import lru_cache

from spirolo.model.patterns import lazy_regex
from spirolo.model.records import Language
from spirolo.project.files import Files, folder_of, folders_above

JAVASCRIPT_SUFFIXES = (".ts", ".tsx", ".js", ".jsx", ".mjs", ".cjs", ".mts", ".cts")
_TEST_FOLDER = (
    r"(?:__tests?__|tests?|specs?|e2e|cypress|integration|[\w.-]+[-_]tests?|tests?[-_][\w.-]+)"
)
_JAVASCRIPT_TEST_NAME = lazy_regex(
    r"(?:^|[/._-])(?:tests?|specs?|e2e|cy)(?:\.[\w-]+)?\.\w+$|(?:^|/)test[-_][^/]*$", re.IGNORECASE
)
_IN_TEST_FOLDER = lazy_regex(rf"(?:^|/){_TEST_FOLDER}/", re.IGNORECASE)
_TYPES_ONLY = lazy_regex(r"\.(?:d|test-d|spec-d|min)\.\w+$")
_UNITTEST_NAME = lazy_regex(r"(?:^|/)test[^/]*\.py$|_tests?\.py$")
_SUPPORT = lazy_regex(r"test|spec|e2e|helper|fixture|support|playwright|assert")
_DATA_FOLDER = lazy_regex(
    # A Django app may be called `fixtures`, and then has a `tests.py`.
    r"(?:^|/)_*(?:(?:test[-_]?)?fixtures?|test[-_]?data|example_scripts)_*/(?!tests\.py$)"
    r"|\.fixture\.|\{\{|<%|(?:^|/)__(?!tests?__|init__|main__)[a-z]\w*__\.[^/]*$"
    # A scaffold for new projects, and a runner's own tests of focus.
    rf"|^templates?/[^/]+/|/templates?/(?!{_TEST_FOLDER}/)[^/]+/[^/]+\.py$|(?:^|/)tests?/only/"
    r"|(?:^|/)e2e/support/[^/]+/"
)
# A test directly in such a folder, or in its own test folder, is the project's.
_VENDORED_PACKAGE = lazy_regex(rf"(?:^|/)_*(?:vendor|third[-_]party)_*/(?!{_TEST_FOLDER}/)[^/]+/")
_INPUT_WORD = r"(?:apps|artifacts|cases|data|examples?|inputs?|projects|resources|samples?)"
_INPUT_FOLDER = lazy_regex(rf"(?:^|/){_TEST_FOLDER}/(?:[^/]+/)*?(?:[\w-]*[-_])?{_INPUT_WORD}/")
_INPUT_FOR_A_RUNNER = lazy_regex(rf"{_INPUT_FOLDER.pattern}(?:jest|mocha|pytest|vitest)/")
_MAY_HOLD_PROJECTS = lazy_regex(
    rf"(?:^|/)(?:templates?|{_TEST_FOLDER}/(?:[^/]+/)*?(?:resources|data|samples?|projects|repos))/"
)
_AMONG_TESTS = lazy_regex(r"(?:^|/)tests?/(?=[^/]+/)")
_PYTHON_MANIFESTS = ("pyproject.toml", "setup.py", "tox.ini")
_MANIFESTS = ("package.json", "pyproject.toml", "setup.py")
_PATHS_REMEMBERED = 65_536  # Several readers ask about every file.


def language_of(path: str) -> Language | None:
    if path.endswith(".py"):
        return "python"
    return "javascript" if path.lower().endswith(JAVASCRIPT_SUFFIXES) else None


@lru_cache(_PATHS_REMEMBERED)
def may_be_javascript_test(path: str) -> bool:
    is_placed = _JAVASCRIPT_TEST_NAME.search(path) or _IN_TEST_FOLDER.search(path)
    return bool(is_placed) and not _TYPES_ONLY.search(path) and "/dist/" not in f"/{path}"


def is_named_for_unittest(path: str) -> bool:
    return _UNITTEST_NAME.search(path) is not None


@lru_cache(_PATHS_REMEMBERED)
def is_test_support(path: str) -> bool:
    """An `assert` here checks a result. Elsewhere it guards the code's own assumptions."""
    return _SUPPORT.search(path.lower()) is not None


def input_folder(path: str) -> str | None:
    """The folder that holds the path, if it lies among tests and is named as their input."""
    match = _INPUT_FOLDER.search(path)
    return path[: match.end()] if match else None


def is_sample(path: str, files: Files) -> bool:
    """It lies among fixtures, in vendored code, or in a template of another project."""
    return _DATA_FOLDER.search(path) is not None or files.remembered(
        _holds_samples, folder_of(path)
    )


def _holds_samples(path: str, files: Files) -> bool:
    if _VENDORED_PACKAGE.search(path) or _INPUT_FOR_A_RUNNER.search(path):
        return True
    if _is_in_a_nested_project(path, files):
        return True
    holder = _MAY_HOLD_PROJECTS.search(path)
    if holder is None:
        return False
    inner = (folder for folder in folders_above(path) if len(folder) >= holder.end())
    return any(folder + name in files for folder in inner for name in _MANIFESTS)


def _is_in_a_nested_project(path: str, files: Files) -> bool:
    """A Python project with tests of its own, which lies inside the tests of another.

    One directly in the test folder, with no sources, is a suite that has its own dependencies.
    """
    tests = _AMONG_TESTS.search(path)
    if tests is None:
        return False
    return any(
        len(folder) > tests.end()
        and files.has_folder(f"{folder}tests/")
        and any(folder + name in files for name in _PYTHON_MANIFESTS)
        and (folder.count("/", tests.end()) > 1 or files.has_folder(f"{folder}src/"))
        and any(files.above(path[: tests.start() + 1], *_PYTHON_MANIFESTS))
        for folder in folders_above(path)
    )
