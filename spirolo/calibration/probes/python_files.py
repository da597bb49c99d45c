"""The Python files of a checkout, and which of them may see a file's fixtures."""

from __future__ import annotations

import posixpath
import re

from spirolo.calibration.probes.bench import Bench

_TEST_FILE = re.compile(r"(^|/)(test_?\w*|\w+_test)\.py$")
_NOT_ITS_OWN = r"node_modules|site-packages|__pycache__|\..*"


def _is_test_file(path: str) -> bool:
    return _TEST_FILE.search(path) is not None


def is_conftest(path: str) -> bool:
    return posixpath.basename(path) == "conftest.py"


def texts_in(bench: Bench) -> dict[str, str]:
    return {
        path: file.read_text(encoding="utf-8", errors="replace")
        for path in sorted(bench.paths(_NOT_ITS_OWN))
        if path.endswith(".py") and (file := bench.checkout / path).is_file()
    }


def scope_of(path: str, texts: dict[str, str]) -> list[str]:
    """The test files that import it, by any route, and the folders of such conftest files.

    A folder ends in a slash, and the whole project is the empty string.
    """
    holders = [path]
    for holder in holders:
        name = posixpath.basename(holder.removesuffix(".py").removesuffix("/__init__"))
        # Many files are named conftest, so its folder must be named too.
        within = holder.removesuffix("conftest.py") if is_conftest(holder) else None
        importing = re.compile(
            rf"^\s*(from|import) [^\n(]*(\([^)]*)?\b{re.escape(name)}\b"
            rf"|pytest_plugins[^\])]*\b{re.escape(name)}\b",
            re.M,
        )
        holders += [
            other
            for other, text in texts.items()
            if name in text
            and other not in holders
            and (within is None or f"{posixpath.basename(within[:-1])}.conftest" in text)
            and importing.search(text)
        ]
    folders = {holder.removesuffix("conftest.py") for holder in holders if is_conftest(holder)}
    every = {*folders, *filter(_is_test_file, holders)}
    if not every:  # A plugin that an option loads, or a test file of an unusual name.
        return [path] if "def test" in texts[path] else [""]
    return sorted(p for p in every if not p.startswith(tuple(folders - {p})))


def tests_in(scope: list[str], texts: dict[str, str]) -> list[str]:
    within = (path for path in texts if path.startswith(tuple(scope)))
    return [path for path in within if _is_test_file(path) or path in scope]
