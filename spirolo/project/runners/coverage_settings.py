"""The coverage and mutation thresholds that stand over a call of a runner."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from spirolo.model.analysis import Related
from spirolo.model.commands import UNKNOWN, RunnerCall
from spirolo.model.patterns import lazy_regex
from spirolo.project import formats
from spirolo.project.files import Files, section
from spirolo.project.pytest_config import option_words
from spirolo.project.runners.selections import PYTHON_RUNNERS

if TYPE_CHECKING:
    from spirolo.project.project import Project

# In coverage.py's order. It reads the first file that has settings for it.
_REPORT_SECTIONS = {
    ".coveragerc": ("report",),
    "setup.cfg": ("coverage:report",),
    "tox.ini": ("coverage:report",),
    "pyproject.toml": ("tool", "coverage", "report"),
}
_FAIL_UNDER = lazy_regex(r"^[ \t]*(?:[\w.]+\.)?fail_under\s*[=:]", re.MULTILINE)
_COV_FAIL_UNDER = lazy_regex(r"--cov-fail-under\W+[1-9]")


class Threshold(NamedTuple):
    tool: str
    place: Related
    is_applied: bool | None = False
    """By the call itself, whatever wraps or follows it."""
    checks_when_measured: bool = False
    """nyc's or c8's configuration has `check-coverage` on."""


def thresholds_of(call: RunnerCall, project: Project) -> Iterator[Threshold]:
    if UNKNOWN in call.folder:
        return iter(())
    if call.runner in PYTHON_RUNNERS:
        return _of_python(call, project)
    from spirolo.project.runners import javascript_thresholds

    return javascript_thresholds.of(call, project)


def _of_python(call: RunnerCall, project: Project) -> Iterator[Threshold]:
    files = project.files
    words = [*call.arguments, *option_words(call.environment.get("PYTEST_ADDOPTS"))]
    places = [_fail_under(call.folder, files)]
    if call.runner == "pytest":
        if _COV_FAIL_UNDER.search(" ".join(call.arguments)):
            places.append(call.hops[-1])
        for path in project.selections.of(call).configs[:1]:
            added = () if path.endswith(".py") else project.pytest.given(path).addopts
            words += added
            if _COV_FAIL_UNDER.search(" ".join(added)):
                places.append(_place(_COV_FAIL_UNDER, path, files))
    is_measured = any(word.partition("=")[0] == "--cov" for word in words)
    # A script that starts the runner may measure in its own way.
    is_open = bool(call.launcher) and not call.launcher.endswith("manage.py")
    is_applied = is_measured or (None if is_open else False)
    yield from (Threshold("coverage.py", place, is_applied) for place in places if place)


def _fail_under(folder: str, files: Files) -> Related | None:
    for name, keys in _REPORT_SECTIONS.items():
        path = folder + name
        text = files.text(path) if path in files else ""
        if text and (name == ".coveragerc" or re.search(r"^\[(tool\.)?coverage\b", text, re.M)):
            if "fail_under" not in text:
                return None
            content = files.parsed(path, formats.toml if name.endswith(".toml") else formats.ini)
            is_set = is_limit(section(content, *keys).get("fail_under"))
            return _place(_FAIL_UNDER, path, files) if is_set else None
    return None


def is_limit(value: object) -> bool:
    return re.fullmatch(r"-?[1-9][\d.]*", str(value)) is not None


def _place(pattern: re.Pattern[str], path: str, files: Files) -> Related | None:
    match = pattern.search(text := files.text(path))
    return Related(path, text.count("\n", 0, match.start()) + 1, "") if match else None
