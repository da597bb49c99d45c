"""Joins the scans of a project's files into one analysis."""

from __future__ import annotations

from collections.abc import Callable, Container, Iterable

from spirolo.engine import collect_javascript, collect_python, ignore_comments, samples
from spirolo.engine.answers import Answers
from spirolo.engine.scans import Scans
from spirolo.engine.settle import Confirmed, confirm, findings_of
from spirolo.model.analysis import (
    WHOLE_PROJECT,
    Analysis,
    ListedTest,
    PassedOver,
    Subjects,
    Undecided,
)
from spirolo.model.given import Given
from spirolo.model.records import Language, OpenCase
from spirolo.model.rule import Defect, Lacking, Rule, Seen, Surveyed, Unsure
from spirolo.project import layout
from spirolo.project.ci.jobs import GITHUB_FOLDER, GITLAB_FILE
from spirolo.project.files import or_empty
from spirolo.project.project import Project
from spirolo.project.survey import Survey
from spirolo.project.symbols import Symbols
from spirolo.rules.catalog import RULES


class Linker:
    def __init__(self, project: Project, scans: Scans, is_excluded: Callable[[str], bool]) -> None:
        self._project = project
        self._scans = scans
        self._is_excluded = is_excluded
        self._symbols = Symbols(project, scans)
        self._runners: dict[str, str] = {}
        self._running: dict[str, set[str]] = {}  # The declared names of the tests that run.
        self._test_files: list[str] = []
        self._tests: dict[str, list[ListedTest]] = {}
        self._defects: dict[str, list[Confirmed]] = {}
        self._answers = Answers(project, scans, self._symbols, self._runners)
        self._analysis = Analysis({}, paths=frozenset(project.files.paths))

    def link(self, paths: list[str], given: Given, surveying: Container[str] | None) -> Analysis:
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
        for path in sorted(self._running):
            if not self._is_excluded(path):
                self._confirm(path)
        survey = Survey(
            self._project,
            self._scans,
            self._symbols,
            self._test_files,
            self._tests,
            self._running,
            self._answers.to,
            given,
        )
        for rule in RULES.values():
            if surveying is None or rule.id in surveying:
                self._survey(rule, survey)
        for path in sorted(self._defects):
            analysis.findings.extend(findings_of(path, self._defects[path]))
        self._read_comments()
        broken = self._project.files.broken
        analysis.unread.extend(_passed_over(path, broken[path]) for path in sorted(broken))
        return analysis

    def _read_comments(self) -> None:
        """In the files that are judged: tests, their support, CI files, and any with a finding."""
        files, support = self._project.files, filter(layout.is_test_support, self._scans.loaded)
        ci = [*files.under(GITHUB_FOLDER), *files.above("", GITLAB_FILE)]
        set_aside = {file.path for file in self._analysis.samples}
        for path in {*self._test_files, *support, *ci, *self._defects} - set_aside:
            if layout.language_of(path):
                comments = self._scans[path].comments
            else:
                text = or_empty(files.raw, path).decode(errors="replace")
                comments = tuple(ignore_comments.in_text(text))
            if comments and not self._is_excluded(path):
                self._analysis.comments[path] = comments

    def _collect(self, path: str) -> None:
        language = _language(path)
        collect = collect_python.collect if language == "python" else collect_javascript.collect
        collected = collect(path, self._project, self._scans, self._symbols)
        if collected.foreign_runner:
            self._analysis.not_tested.append(_passed_over(path, collected.foreign_runner))
            return
        self._test_files.append(path)
        if collected.tests:
            self._tests[path] = collected.tests
            self._analysis.tests.setdefault(language, []).extend(collected.tests)
            self._runners[path] = collected.tests[0].runner
        for home, names in collected.declarations.items():
            self._running.setdefault(home, set()).update(names)
            self._runners.setdefault(home, collected.tests[0].runner)
        self._leave_open(path, collected.open_cases)
        if path not in self._running:
            cases = self._scans[path].open_cases
            self._leave_open(path, (c for c in cases if c.crashed or not (c.rule or c.test)))

    def _confirm(self, path: str) -> None:
        scan, running = self._scans[path], self._running[path]
        candidates = [c for c in scan.candidates if c.test is None or c.test in running]
        confirmed, unanswered = confirm(path, _language(path), candidates, self._answers)
        self._defects[path] = confirmed
        unjudged = (c for c in scan.open_cases if c.test is None or c.test in running)
        self._leave_open(path, (*unjudged, *unanswered))

    def _survey(self, rule: Rule, survey: Survey) -> None:
        try:
            results = list(rule.survey(survey)) if rule.survey else []
        except Exception as error:  # The other rules still get their turn.
            reason = f"the rule failed: {error!r}"
            crashes = [
                Undecided(rule.id, name, WHOLE_PROJECT, 1, None, reason) for name in rule.languages
            ]
            self._analysis.undecided.extend(crashes)
            self._analysis.crashes.extend(crashes)
            return
        for result in results:
            if isinstance(result, Lacking) or not self._is_excluded(result.path):
                self._keep(rule.id, result)

    def _keep(self, rule: str, result: Surveyed) -> None:
        match result:
            case Defect():
                self._defects.setdefault(result.path, []).append((rule, result))
            case Unsure():
                self._analysis.undecided.append(Undecided(rule, *result))
            case Seen():
                self._analysis.subjects.append(Subjects(rule, *result))
            case Lacking(language, reason):
                self._analysis.lacking[rule, language] = reason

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
    """That of a source file, or that whose tests a config, script or snapshot file bears on."""
    if path.endswith((".py", ".toml", ".ini", ".cfg", ".txt", ".ambr")):
        return "python"
    is_ci = path.endswith((".yml", ".yaml", ".sh", ".mk", "akefile")) and "mocharc" not in path
    return "ci" if is_ci else "javascript"


def _passed_over(path: str, reason: str) -> PassedOver:
    return PassedOver(path, _language(path), reason)
