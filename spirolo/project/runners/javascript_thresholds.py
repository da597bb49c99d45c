"""The coverage and mutation thresholds that JavaScript tools are configured with."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from spirolo.languages.javascript.config_values import Record
from spirolo.model.analysis import Related
from spirolo.model.commands import RunnerCall
from spirolo.model.maybe import any_of
from spirolo.project.runners import javascript
from spirolo.project.runners.coverage_settings import Threshold, is_limit
from spirolo.project.runners.javascript_settings import Setting

if TYPE_CHECKING:
    from spirolo.project.project import Project

_MEASURES = ("lines", "statements", "branches", "functions")
_ISTANBUL_FILES = {
    "nyc": (
        ".nycrc", ".nycrc.json", ".nycrc.yml", ".nycrc.yaml", "nyc.config.js", "nyc.config.cjs",
    ),
    "c8": (".c8rc", ".c8rc.json"),
}  # fmt: skip
_STRYKER_FILES = tuple(
    f"stryker.{kind}.{end}" for kind in ("conf", "config") for end in ("json", "js", "mjs", "cjs")
)


def of(call: RunnerCall, project: Project) -> Iterator[Threshold]:
    if call.runner in ("jest", "vitest"):
        yield from _of_runner(call, project)
    elif call.runner in ("mocha", "node:test", "ava", "jasmine", "tape", "uvu"):
        yield from _of_istanbul(call, project)
    for path in project.files.above(call.folder, *_STRYKER_FILES):
        config = Setting(project.javascript_runners.calls.configs.load(path, call))
        limit = config.get("thresholds", "break")
        if limit.place and is_limit(limit.value):
            yield Threshold("Stryker", Related(*limit.place, ""))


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
        place = next((limit.place for limit in limits if is_limit(limit.value)), None)
        if place:
            switches = (config.get(key).is_on for key in ("check-coverage", "checkCoverage"))
            checks = any_of(switches) is not False or not config.get("extends").is_unset
            yield Threshold(tool, Related(*place, ""), checks_when_measured=checks)


def _has_limit(value: object) -> bool:
    if not isinstance(value, Record):
        return False
    return any(
        is_limit(inner) if key in _MEASURES else (key, inner) == ("100", True) or _has_limit(inner)
        for key, inner in value.values.items()
    )
