"""Reads a JUnit XML report, in the forms that the runners write."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from spirolo.model.errors import UnreadableError
from spirolo.model.observed import RecordedTest
from spirolo.model.patterns import lazy_regex
from spirolo.project.layout import language_of
from spirolo.project.xml_elements import Element, tree

_SUITES = ("testsuites", "testsuite")
_FAILED = frozenset({"failure", "error"})
_FAILED_AT_FIRST = frozenset({"flakyFailure", "flakyError"})
_LOAD_ERROR = lazy_regex(r"Test suite failed to run|unittest\.loader\.")
_PYTHON_CLASSNAME = lazy_regex(r"[^\s/]+")


class Results(NamedTuple):
    """A test that passed on a retry is in both sets."""

    passed: set[RecordedTest]
    failed: set[RecordedTest]
    load_errors: int

    @property
    def is_breakdown(self) -> bool:
        """Most tests failed, so the cause is not in any of them. One failure alone is not that."""
        failed = len(self.failed - self.passed)
        return failed > max(len(self.passed), 1)


class _Case(NamedTuple):
    element: Element
    suites: tuple[Element, ...]

    @property
    def tags(self) -> set[str]:
        return {child.tag for child in self.element.children}

    @property
    def has_verdict(self) -> bool:
        # node:test gives a failing `todo` both marks, and fails what a parent cut short.
        return not any(
            child.tag == "skipped" or child.get("type") == "cancelledByParent"
            for child in self.element.children
        )

    @property
    def has_failed(self) -> bool:
        return not _FAILED.isdisjoint(self.tags)


def read(raw: bytes, root: str = "") -> Results:
    """`root` is cut from the front of absolute paths. Raises `UnreadableError`."""
    top = tree(raw)
    if top.tag not in _SUITES:
        raise UnreadableError(f"it is not a JUnit report: its top element is <{top.tag}>")
    is_playwright = top.tag == "testsuites" and "id" in top.attributes and _has_projects(top)
    by_test: dict[RecordedTest, list[_Case]] = defaultdict(list)
    load_errors = 0
    for case in _cases(top, (top,) if top.tag == "testsuite" else ()):
        if _stands_for_a_file(case):
            load_errors += case.has_failed
        else:
            by_test[_id(case, root, is_playwright)].append(case)
    results = Results(set(), set(), load_errors)
    reruns = _PytestReruns(by_test)
    for test, cases in by_test.items():
        is_one_test = len(cases) == 1 or is_playwright or _is_pytests(cases[0])
        was_rerun = len(cases) > 1 and _is_pytests(cases[0]) and reruns.explain(test)
        judged = [case for case in (cases[-1:] if was_rerun else cases) if case.has_verdict]
        verdicts = {case.has_failed for case in judged}
        key = test if is_one_test else test._replace(copies=len(cases))
        if verdicts == {False} or (is_one_test and False in verdicts):
            results.passed.add(key)
        if True in verdicts or any(was_rerun or _FAILED_AT_FIRST & c.tags for c in judged):
            results.failed.add(key)
    return results


def _cases(parent: Element, suites: tuple[Element, ...]) -> Iterator[_Case]:
    for child in parent.children:
        if child.tag in _SUITES:
            yield from _cases(child, (*suites, child))
        elif child.tag == "testcase" and child.get("name"):  # An interrupted pytest gives no name.
            yield _Case(child, suites)


def _id(case: _Case, root: str, is_playwright: bool) -> RecordedTest:
    element, suites = case
    file = element.get("file") or (suites[-1].get("file") if suites else "")
    return RecordedTest(
        element.get("name"),
        element.get("classname"),
        tuple(suite.get("name") for suite in suites),
        file.replace("\\", "/").removeprefix(root),
        suites[0].get("hostname") if is_playwright and suites else "",
    )


def _has_projects(top: Element) -> bool:
    """Playwright has a suite for each file and project, with the project as `hostname`."""
    return all(language_of(suite.get("name")) == "javascript" for suite in top.children)


def _stands_for_a_file(case: _Case) -> bool:
    name, classname = case.element.get("name"), case.element.get("classname")
    is_in_place_of_tests = name == classname or (classname == "test" and not case.suites)
    if is_in_place_of_tests and language_of(name) == "javascript" and " " not in name:
        return True
    return _LOAD_ERROR.match(classname) is not None or any(
        child.get("message") == "collection failure" for child in case.element.children
    )


def _is_pytests(case: _Case) -> bool:
    """The suite is called `pytest` unless `junit_suite_name` says otherwise."""
    if len(case.suites) != 1:
        return False
    name, classname = case.element.get("name"), case.element.get("classname")
    return case.suites[0].get("name") == "pytest" or (
        re.match(r"test\w*(\[|$)", name) is not None
        and classname not in (name, "test", case.suites[0].get("name"))
        and _PYTHON_CLASSNAME.fullmatch(classname) is not None
        and not language_of(classname)
    )


class _PytestReruns:
    """pytest-rerunfailures writes a failed try as a passed test, and leaves it out of the total.

    A test that really ran twice, as under `--dist each`, is in the total twice.
    """

    def __init__(self, by_test: dict[RecordedTest, list[_Case]]) -> None:
        self._unrepeated = {test.classname for test, cases in by_test.items() if len(cases) == 1}
        written = sum(_counted(cases) for cases in by_test.values())
        suites = {id(c.suites): c.suites for cases in by_test.values() for c in cases if c.suites}
        totals = [each[0].get("tests") for each in suites.values()]
        self._surplus = written - sum(int(total) for total in totals if _is_number(total))

    def explain(self, test: RecordedTest) -> bool:
        # Subtests and load errors swell the total. Then a class that was not run twice decides.
        return self._surplus > 0 or test.classname in self._unrepeated


def _counted(cases: list[_Case]) -> int:
    """An error in a tear-down has an element of its own after a failure."""
    is_doubled = len(cases) > 1 and cases[-2].has_failed and "error" in cases[-1].tags
    return len(cases) - is_doubled


def _is_number(text: str) -> bool:
    return re.fullmatch(r"[0-9]{1,12}", text) is not None
