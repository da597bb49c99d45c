"""Collects the suspicions of one file, and keeps those that its own code does not clear."""

from __future__ import annotations

import re
from bisect import bisect_left

from spirolo.model.declarations import Declaration
from spirolo.model.source import SourceFile, once_a_file
from spirolo.model.statements import Function
from spirolo.rules.flaky.flake_candidate import chance, clock, leaks, order, patches, sleeps
from spirolo.rules.flaky.flake_candidate.context import Context, words_in, wrappers_of
from spirolo.rules.flaky.flake_candidate.facts import Lead, Suspicion


def gather(file: SourceFile) -> list[Lead] | None:
    if not file.tests:
        return None
    modules = (order, clock, chance, sleeps, leaks, patches)
    suspicions: list[Suspicion] = [each for module in modules for each in module.suspicions(file)]
    if not suspicions:
        return None
    context = Context(file)
    return [lead for suspicion in suspicions if (lead := _lead(suspicion, context))] or None


def _lead(suspicion: Suspicion, context: Context) -> Lead | None:
    expr = suspicion.expr
    function = expr.step.function
    file = function.file
    if function.node.has_error:
        return None
    code = context.of(function, suspicion.own)
    if re.search(suspicion.terms.relief, code):
        return None
    test = file.test_at(expr.node)
    suite = _suites(file).get(function.parent)
    heir = _heir(test, suspicion.state, file, context) if test and suspicion.state else None
    return Lead(
        suspicion.kind,
        file.span(expr.node),
        test.name if test else None,
        suite.name if suite else "",
        expr.form.decode(errors="replace"),
        suspicion.message,
        suspicion.help,
        [(file.line_of(place.node.start_byte), label) for place, label in suspicion.related],
        suspicion.terms,
        sorted(words_in(code)) if file.language == "python" else [],
        wrappers_of(expr.step) if file.language == "python" else [],
        (file.line_of(heir.title_node.start_byte), heir.name) if heir else None,
    )


def _heir(test: Declaration, state: str, file: SourceFile, context: Context) -> Declaration | None:
    """The file's next test that runs, unless it sets the state for itself."""
    tests = file.unskipped_tests
    position = bisect_left(tests, test.node.end_byte, key=lambda each: each.node.start_byte)
    later = tests[position] if position < len(tests) else None
    if later is None or later.function is None or re.search(state, context.of(later.function)):
        return None
    return later


@once_a_file
def _suites(file: SourceFile) -> dict[Function | None, Declaration]:
    return {suite.function: suite for suite in reversed(file.suites)}
