"""Joins the scans of a project's files into one analysis."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from spirolo.engine import collect_javascript, collect_python, samples
from spirolo.engine.answers import Answers
from spirolo.engine.scans import Scans
from spirolo.engine.settle import settle
from spirolo.engine.symbols import Symbols
from spirolo.model.analysis import Analysis, PassedOver, Undecided
from spirolo.model.records import Candidate, Language, OpenCase
from spirolo.project.project import Project
from spirolo.rules.catalog import RULES


class Linker:
    def __init__(self, project: Project, scans: Scans, is_excluded: Callable[[str], bool]) -> None:
        self._project = project
        self._scans = scans
        self._is_excluded = is_excluded
        self._symbols = Symbols(project, scans)
        self._runners: dict[str, str] = {}
        self._running: dict[str, set[str]] = {}  # The declared names of the tests that run.
        self._analysis = Analysis({})

    def link(self, paths: list[str]) -> Analysis:
        analysis = self._analysis
        sample_reasons = samples.reasons({p: self._scans[p] for p in paths}, self._project.files)
        for path in paths:
            scan = self._scans[path]
            if path in sample_reasons:
                if scan.tests:
                    analysis.samples.append(_passed_over(path, sample_reasons[path]))
            elif scan.unread:
                analysis.unread.append(_passed_over(path, scan.unread))
                self._leave_open(path, scan.open_cases)
            else:
                self._collect(path)
        self._judge([p for p in sorted(self._running) if not self._is_excluded(p)])
        broken = self._project.files.broken
        analysis.unread.extend(_passed_over(path, broken[path]) for path in sorted(broken))
        return analysis

    def _collect(self, path: str) -> None:
        language = _language(path)
        collect = collect_python.collect if language == "python" else collect_javascript.collect
        collected = collect(path, self._project, self._scans, self._symbols)
        if collected.foreign_runner:
            self._analysis.not_tested.append(_passed_over(path, collected.foreign_runner))
            return
        if collected.tests:
            self._analysis.tests.setdefault(language, []).extend(collected.tests)
            self._runners[path] = collected.tests[0].runner
        for home, name in collected.declarations:
            self._running.setdefault(home, set()).add(name)
            self._runners.setdefault(home, collected.tests[0].runner)
        self._leave_open(path, collected.open_cases)
        if path not in self._running:
            self._leave_open(
                path, (c for c in self._scans[path].open_cases if not c.rule and not c.test)
            )

    def _judge(self, paths: list[str]) -> None:
        candidates = {path: self._in_running_tests(path) for path in paths}
        answers = Answers(self._project, self._scans, self._symbols, self._runners)
        for path in paths:
            findings, unanswered = settle(path, _language(path), candidates[path], answers)
            self._analysis.findings.extend(findings)
            running = self._running[path]
            unjudged = (
                c for c in self._scans[path].open_cases if c.test is None or c.test in running
            )
            self._leave_open(path, (*unjudged, *unanswered))

    def _in_running_tests(self, path: str) -> list[Candidate]:
        running = self._running[path]
        return [c for c in self._scans[path].candidates if c.test is None or c.test in running]

    def _leave_open(self, path: str, cases: Iterable[OpenCase]) -> None:
        language = _language(path)
        every_rule = [rule.id for rule in RULES.values() if language in rule.languages]
        for case in cases:
            for rule in [case.rule] if case.rule else every_rule:
                undecided = Undecided(rule, language, path, case.line, case.test, case.reason)
                self._analysis.undecided.append(undecided)
                if case.crashed:
                    self._analysis.crashes.append(undecided)


def _language(path: str) -> Language:
    return (
        "python"
        if path.endswith((".py", ".toml", ".ini", ".cfg", ".txt", ".ambr"))
        else "javascript"
    )


def _passed_over(path: str, reason: str) -> PassedOver:
    return PassedOver(path, _language(path), reason)
