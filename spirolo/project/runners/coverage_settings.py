"""The coverage and mutation thresholds that stand over a call of a runner."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from spirolo.languages.javascript.config_values import Record
from spirolo.model.analysis import Related
from spirolo.model.commands import UNKNOWN, RunnerCall
from spirolo.model.patterns import lazy_regex
from spirolo.project import formats
from spirolo.project.files import Files, section
from spirolo.project.pytest_config import option_words
from spirolo.project.runners import javascript
from spirolo.project.runners.javascript_settings import Setting, any_of
from spirolo.project.runners.selections import PYTHON_RUNNERS

if TYPE_CHECKING:
    from spirolo.project.project import Project

_MEASURES = ("lines", "statements", "branches", "functions")
# In coverage.py's order. It reads the first file that has settings for it.
_REPORT_SECTIONS = {
    ".coveragerc": ("report",),
    "setup.cfg": ("coverage:report",),
    "tox.ini": ("coverage:report",),
    "pyproject.toml": ("tool", "coverage", "report"),
}
_FAIL_UNDER = lazy_regex(r"^[ \t]*(?:[\w.]+\.)?fail_under\s*[=:]", re.MULTILINE)
_COV_FAIL_UNDER = lazy_regex(r"--cov-fail-under\W+[1-9]")
_ISTANBUL_FILES = {
    "nyc": (
        ".nycrc",
        ".nycrc.json",
        ".nycrc.yml",
        ".nycrc.yaml",
        "nyc.config.js",
        "nyc.config.cjs",
    ),
    "c8": (".c8rc", ".c8rc.json"),
}
_STRYKER_FILES = tuple(
    f"stryker.{kind}.{end}" for kind in ("conf", "config") for end in ("json", "js", "mjs", "cjs")
)


class Threshold(NamedTuple):
    tool: str
    place: Related
    is_applied: bool | None = False
    """By the call itself, whatever wraps or follows it."""
    checks_when_measured: bool = False
    """nyc's or c8's configuration has `check-coverage` on."""


def thresholds_of(call: RunnerCall, project: Project) -> Iterator[Threshold]:
    if UNKNOWN in call.folder:
        return
    if call.runner in PYTHON_RUNNERS:
        yield from _of_python(call, project)
        return
    if call.runner in ("jest", "vitest"):
        yield from _of_runner(call, project)
    elif call.runner in ("mocha", "node:test", "ava", "jasmine", "tape", "uvu"):
        yield from _of_istanbul(call, project)
    for path in project.files.above(call.folder, *_STRYKER_FILES):
        config = Setting(project.javascript_runners.calls.configs.load(path, call))
        limit = config.get("thresholds", "break")
        if limit.place and _is_limit(limit.value):
            yield Threshold("Stryker", Related(*limit.place, ""))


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
            is_set = _is_limit(section(content, *keys).get("fail_under"))
            return _place(_FAIL_UNDER, path, files) if is_set else None
    return None


def _of_runner(call: RunnerCall, project: Project) -> Iterator[Threshold]:
    for settings in javascript.settings_of(call, project):
        if call.runner == "jest":
            limits, switch = settings.get("coverageThreshold"), settings.get("collectCoverage")
        else:
            coverage = settings.get("coverage")
            limits = coverage.get("thresholds")
            switch = coverage.get("enabled") if isinstance(coverage.value, Record) else coverage
        if limits.place and _has_limit(limits.value):
            yield Threshold(call.runner.title(), Related(*limits.place, ""), switch.is_on)


def _of_istanbul(call: RunnerCall, project: Project) -> Iterator[Threshold]:
    configs = project.javascript_runners.calls.configs
    for tool, names in _ISTANBUL_FILES.items():
        path = configs.first(call.folder, *names)
        manifest = f"{call.folder}package.json"
        config = Setting(
            configs.load(path, call) if path else configs.in_manifest(manifest, tool, call)
        )
        limits = (config.get(measure) for measure in _MEASURES)
        place = next((limit.place for limit in limits if _is_limit(limit.value)), None)
        if place:
            switches = (config.get(key).is_on for key in ("check-coverage", "checkCoverage"))
            checks = any_of(switches) is not False or not config.get("extends").is_unset
            yield Threshold(tool, Related(*place, ""), checks_when_measured=checks)


def _has_limit(value: object) -> bool:
    if not isinstance(value, Record):
        return False
    return any(
        _is_limit(inner) if key in _MEASURES else (key, inner) == ("100", True) or _has_limit(inner)
        for key, inner in value.values.items()
    )


def _is_limit(value: object) -> bool:
    return re.fullmatch(r"-?[1-9][\d.]*", str(value)) is not None


def _place(pattern: re.Pattern[str], path: str, files: Files) -> Related | None:
    match = pattern.search(text := files.text(path))
    return Related(path, text.count("\n", 0, match.start()) + 1, "") if match else None
