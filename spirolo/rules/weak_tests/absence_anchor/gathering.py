"""Finds a file's tests that only check absences, and what its helpers do."""

from __future__ import annotations

from spirolo.model.declarations import Declaration
from spirolo.model.source import SourceFile
from spirolo.model.statements import Function
from spirolo.rules import flow
from spirolo.rules.weak_tests.absence_anchor import absences, intent
from spirolo.rules.weak_tests.absence_anchor.empty_page import Run
from spirolo.rules.weak_tests.absence_anchor.facts import Effects, Facts, Unanchored

_SIGNS_OF_UI = (b"ender", b"ount(", b"page.", b"ByT", b"ByR", b"ByL", b"querySelector")


def facts_of(file: SourceFile) -> Facts | None:
    is_parsed = file.options.is_test_file or file.options.is_test_support
    if not is_parsed or not file.contains(*_SIGNS_OF_UI):
        return None
    if not file.tests:
        bindings = (file.module.body.bindings or {}).items()
        named = ((name, b.function or (b.value and b.value.function)) for name, b in bindings)
        return Facts([], {name: _helper(function) for name, function in named if function})
    tests = [found for test in file.tests if (found := _unanchored(test))]
    return Facts(tests, {}) if tests else None


def _helper(function: Function) -> Effects:
    run = Run()
    run.function(function)
    return _effects(run)


def _effects(run: Run) -> Effects:
    return Effects(run.is_anchored, run.renders, run.unknown, list(dict.fromkeys(run.helpers)))


def _unanchored(test: Declaration) -> Unanchored | None:
    body = test.function
    if body is None or test.node.has_error:
        return None
    checks = []
    for check in filter(absences.needs_judging, body.all_checks()):
        if not absences.is_negative(check):
            return None
        checks.append(check)
    if not checks or body.file.source.find(b"fireEvent.", *test.node.byte_range) >= 0:
        return None
    queries = [query for check in checks if (query := absences.query_of(check))]
    if len(queries) < len(checks) or intent.is_about_nothing(test, queries[0]):
        return None
    run = Run(queries)
    run.test(test, body)
    if run.is_anchored or intent.is_about_the_whole(test, run.components, queries[0]):
        return None
    waits = any(check.style == "wait" for check in body.checks) and all(
        flow.callback_of(check.step.function) == "waitFor" for check in checks
    )
    components = [origin for component in run.components if (origin := component.origin)]
    span = body.file.span(checks[0].node)
    return Unanchored(test.name, span, queries[0].brief, waits, _effects(run), components)
