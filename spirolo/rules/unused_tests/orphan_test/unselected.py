"""Test files that no configuration or command selects."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from spirolo.model.analysis import Related
from spirolo.model.commands import RunnerCall
from spirolo.model.patterns import lazy_regex
from spirolo.model.records import Language
from spirolo.model.rule import Defect, Unsure
from spirolo.project import layout
from spirolo.project.files import folder_of, folders_above
from spirolo.project.runners.python_places import NO_PACKAGE
from spirolo.project.runners.selections import PYTHON_RUNNERS
from spirolo.rules.unused_tests.orphan_test import plain_tests
from spirolo.rules.unused_tests.orphan_test.intent import Intent
from spirolo.rules.unused_tests.orphan_test.reach import Reach

if TYPE_CHECKING:
    from spirolo.project.survey import Survey

_MISNAMED = lazy_regex(r"(^|/)tests?/(.*/)?(tests_\w+|\w+_tests?|test[A-Z]\w+)\.py$")
_USUAL_NAME = lazy_regex(r"(^|/)tests?/(.*/)?test_\w+(?<!_test)(?<!_tests)\.py$")


def find(survey: Survey, intent: Intent) -> Iterator[Defect | Unsure]:
    return _Finder(survey, intent).find()


class _Finder:
    def __init__(self, survey: Survey, intent: Intent) -> None:
        self._survey = survey
        self._project = survey.project
        self._files = survey.project.files
        self._reach = Reach(survey.project, intent)
        self._intent = intent
        self._selected: dict[tuple[str, str], RunnerCall] = {}
        """For each family of runners and each folder, a call that selects a file in or below it."""
        self._unknown: dict[tuple[str, str], list[str]] = {}
        """For each family and package, the files that its usual call may or may not select."""

    def find(self) -> Iterator[Defect | Unsure]:
        left_out = []
        for path in self._survey.test_files:
            if not self._survey.scans[path].tests:
                continue
            call = self._reach.selecting(path)
            if call is None:
                left_out.append(path)
                continue
            if (_family(call.runner), folder_of(path)) not in self._selected:
                for folder in folders_above(path):
                    self._selected.setdefault((_family(call.runner), folder), call)
            if call.runner in plain_tests.CASES_ONLY:
                yield from plain_tests.find(path, call, self._survey, self._reach, self._intent)
        for path in left_out:
            if found := self._file(path):
                yield found
        for paths in self._unknown.values():
            reason = f"cannot tell which configuration or command selects {len(paths)} test file(s)"
            yield Unsure(_language(paths[0]), paths[0], 1, None, f"{reason} of this package")

    def _file(self, path: str) -> Defect | Unsure | None:
        language, line = _language(path), self._first_line(path)
        if line is None:
            return None
        family = language if language == "python" else self._survey.tests[path][0].runner
        near = next((f for f in folders_above(path) if (family, f) in self._selected), None)
        package = self._reach.package_of(path)
        call = None if near is None else self._selected[family, near]
        usual = [call, *self._reach.plain_calls_for(path)] if call else self._reach.calls_for(path)
        unsure = (each for each in usual if self._reach.says(each, path) is None)
        if any(self._reach.may_select(each, path, family) for each in unsure):
            self._unknown.setdefault((family, package), []).append(path)
            return None
        # A package in which nothing is selected is run in some other way, or is no suite at all.
        if near is None or call is None or not near.startswith(package):
            return None
        cause = self._project.selections.of(call).cause(path)
        apart = path.removeprefix(near)
        if self._intent.is_no_suite(path, apart) or self._is_named_in_a_cause(path):
            return None
        if reason := self._reach.doubt(path, family, self._reach.calls_for(path)):
            return Unsure(language, path, line, None, reason)
        folder = f"{near}{apart.partition('/')[0]}/" if "/" in apart else None
        if self._intent.is_named_elsewhere(path, folder):
            return None
        kind, reason, remedy = self._explain(path, cause)
        return Defect(
            kind,
            language,
            path,
            self._files.line_span(path, line),
            "the file",
            f"no test in this file ever runs: {reason}",
            remedy,
            (cause,) if cause else (),
            silences=(1, self._files.text(path).count("\n") + 1),
        )

    def _first_line(self, path: str) -> int | None:
        """That of its first test, unless its tests are all there for other files to use."""
        scan, listed = self._survey.scans[path], self._survey.tests.get(path)
        if path.endswith(".py"):
            return scan.tests[0].line if listed or self._is_misnamed(path) else None
        shared = {
            test.line
            for definition in scan.summary.names.values()
            for test in (definition.members or {}).values()
        }
        own = (test.line for test in listed or () if test.line not in shared)
        return next(own, None)

    def _is_misnamed(self, path: str) -> bool:
        """It is named as a module of tests, but not as this project's pytest wants."""
        if _USUAL_NAME.search(path):
            return not self._project.pytest.applying_to(path).collects(path)
        return _MISNAMED.search(path) is not None

    def _is_named_in_a_cause(self, path: str) -> bool:
        causes = (self._project.selections.of(c).cause(path) for c in self._reach.calls_for(path))
        return any(self._intent.is_excluded_on_purpose(path, cause) for cause in causes if cause)

    def _explain(self, path: str, cause: Related | None) -> tuple[str, str, str]:
        if glob := self._reach.glob_for(path):
            reason = f"the shell expands the unquoted `{glob}`, and takes `**` for `*`"
            return "unquoted-globstar", reason, "Quote the pattern, so that the runner expands it."
        if cause and cause.label.endswith(NO_PACKAGE):
            return "undiscovered-folder", cause.label, "Add the `__init__.py`."
        remedy = "Rename or move the file, or widen the setting. If it is obsolete, delete it."
        return "unselected-file", "no configuration or test command selects it", remedy


def _family(runner: str) -> str:
    """The Python runners run one another's tests."""
    return "python" if runner in PYTHON_RUNNERS else runner


def _language(path: str) -> Language:
    return layout.language_of(path) or "javascript"
