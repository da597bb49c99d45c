"""A coverage or mutation threshold that no CI command applies."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cached_property

from msgspec import Struct

from spirolo.model.analysis import Related
from spirolo.model.commands import UNKNOWN, RunnerCall
from spirolo.model.patterns import lazy_regex
from spirolo.model.rule import Defect, Surveyed, Unsure
from spirolo.project import layout
from spirolo.project.ci.jobs import Results
from spirolo.project.commands import leads
from spirolo.project.files import folder_of
from spirolo.project.project import Project
from spirolo.project.runners import coverage_settings
from spirolo.project.runners.coverage_settings import Threshold
from spirolo.project.survey import Survey
from spirolo.rules.merge_gate.gate_truth import left_out, suites, unfollowed, written
from spirolo.rules.merge_gate.gate_truth.fates import Fate


class _Tool(Struct, frozen=True):
    applied_by: str
    """Finds a command, other than the runner's own, that applies the threshold."""
    remedy: str
    measured_by: str = ""
    """Finds one that applies it if the configuration asks for the check."""


_TOOLS = {
    "coverage.py": _Tool(
        r"(?<!\S)--cov(?![\w-])|hatch .*(--cover|-c\b)|coverage\b.* (report|xml|json|html|lcov)\b"
        r"|coverage-(comment|action)|py-cov-action|coverage-threshold",
        "Pass `--cov` to pytest in CI, or run `coverage report` there.",
    ),
    "Jest": _Tool(r"jest-coverage-report-action", "Pass `--coverage` to Jest in CI."),
    "Vitest": _Tool(r"--merge-?[rR]eports", "Pass `--coverage` to Vitest in CI."),
    **{
        name: _Tool(
            r"\b(nyc|c8)\b.*(check-?[cC]overage|--100)",
            f"Run the tests in CI under `{name} --check-coverage`.",
            r"\b(nyc|c8)\b",
        )
        for name in ("nyc", "c8")
    },
    "Stryker": _Tool(r"stryker", "Run `stryker run` in CI."),
}
_ASKS_FOR_COVERAGE = lazy_regex(r"--cov(erage)?\b")
_MAY_MEASURE = lazy_regex(r"(?<![a-z])cov(er|erage)?(?![a-z])", re.IGNORECASE)
_READS_A_REPORT = lazy_regex(r"coverage(-summary|-final)?\.(json|xml)|lcov\.info")
_CAN_FAIL = lazy_regex(r"\bexit[ (]+[1-9]")
_COMPUTED_FILTER = lazy_regex(rf"(--scope|--filter|--workspace|-F|-w)[ =]\S*[${UNKNOWN}]")
_SWITCHED_OFF = lazy_regex(r"--no-cov|--(collect-?)?coverage(\.enabled)?=false", re.IGNORECASE)
_SAID_TO_BE_LOCAL = lazy_regex(r"local|not enforced|informational|advisory|\bCI\b", re.IGNORECASE)


def find(survey: Survey, every: list[Fate]) -> Iterator[Surveyed]:
    project = survey.project
    commands = _Commands(project)
    found = [
        (threshold, fate)
        for fate in {repr((f.gates, f.call[:5])): f for f in every}.values()
        for threshold in coverage_settings.thresholds_of(fate.call, project)
    ]
    settled = {threshold.place for threshold, _ in found if threshold.is_applied}
    for threshold, fate in sorted(found, key=lambda pair: _is_picked_at_run_time(pair[1])):
        place, call = threshold.place, fate.call
        if place in settled or not fate.gates:
            continue
        settled.add(place)
        if commands.apply(threshold) or _is_meant_for_local_runs(place, call, project):
            continue
        is_unknown = any(t.place == place and t.is_applied is None for t, _ in found)
        is_unknown = is_unknown or commands.may_measure or commands.may_judge_a_report
        if is_unknown or commands.may_hide_one_like(call):
            reason = "a command or setting that was not followed may apply this threshold"
            yield Unsure("ci", place.path, place.line, None, reason)
            continue
        if _is_picked_at_run_time(fate):
            reason = "CI never applies this threshold, but may not run this package's tests at all"
            yield Unsure("ci", place.path, place.line, None, reason)
            continue
        yield Defect(
            "unapplied-threshold",
            "ci",
            place.path,
            project.files.line_span(place.path, place.line),
            f"{threshold.tool} {folder_of(place.path)}",
            f"CI runs the tests, but never applies this threshold of {threshold.tool}",
            _TOOLS[threshold.tool].remedy,
            call.hops,
        )


def _is_meant_for_local_runs(place: Related, call: RunnerCall, project: Project) -> bool:
    return bool(
        any(map(_SWITCHED_OFF.match, call.arguments))
        or _SAID_TO_BE_LOCAL.search(written.comments_at(place, project.files))
        or layout.is_sample(place.path, project.files)
    )


def _is_picked_at_run_time(fate: Fate) -> bool:
    """A computed filter leads to its package, and the job's matrix does not list that."""
    is_computed = any(_COMPUTED_FILTER.search(hop.label) for hop in fate.call.hops)
    legs = fate.trace.job.legs
    return is_computed and not any(left_out.names(leg.values, fate.call.folder) for leg in legs)


def _may_have_more_options(call: RunnerCall) -> bool:
    """A task runner on the way may hand on an option in a way that was not followed."""
    is_asked = any(_ASKS_FOR_COVERAGE.search(hop.label) for hop in call.hops)
    if is_asked and not _ASKS_FOR_COVERAGE.search(" ".join(call.arguments)):
        return True
    return UNKNOWN in call.folder or any(word.startswith(UNKNOWN) for word in call.arguments)


class _Commands:
    """Everything that CI runs."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._launches = project.launches

    def apply(self, threshold: Threshold) -> bool:
        tool = _TOOLS[threshold.tool]
        pattern = tool.measured_by if threshold.checks_when_measured else tool.applied_by
        return re.search(pattern, self._text) is not None

    def may_hide_one_like(self, call: RunnerCall) -> bool:
        language = suites.language_of(call)
        return unfollowed.may_run_unit_tests(self._project, language) or any(
            _may_have_more_options(other)
            for other in self._launches.in_ci
            if suites.language_of(other) == language
        )

    @cached_property
    def may_measure(self) -> bool:
        """A step that starts no known runner gives some program a word about coverage."""
        return any(
            _MAY_MEASURE.search(word)
            for trace in self._launches.traces
            if not trace.has_calls
            for scenario in trace.scenarios
            for command in scenario.others
            if not leads.starts_no_tests(command.words[0]) and "install" not in command.words
            for word in command.words
            if not leads.tells_nothing(word)
        )

    @cached_property
    def may_judge_a_report(self) -> bool:
        """A step reads the figures of a coverage report, and can fail."""
        return any(_READS_A_REPORT.search(t) and _CAN_FAIL.search(t) for t in self._scripts)

    @cached_property
    def _scripts(self) -> list[str]:
        legs = (leg for job in self._launches.jobs for leg in job.legs[:1])
        return [s.text for leg in legs for step in leg.steps(Results()) for s in step.scripts]

    @cached_property
    def _text(self) -> str:
        traces = self._launches.traces
        lines = {" ".join(c.words) for t in traces for s in t.scenarios for c in s.others}
        lines.update(trace.step.action for trace in traces)
        # A step that cannot lead to tests is not followed, but may judge their coverage.
        lines.update(self._scripts)
        return "\n".join(lines)
