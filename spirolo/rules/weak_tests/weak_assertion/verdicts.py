"""Finds the tests whose every check is weak, and hands each to the judge of its kind."""

from __future__ import annotations

from collections.abc import Iterator

from spirolo.model.checks import Check
from spirolo.model.declarations import Declaration
from spirolo.model.rule import Doubt, Suspect
from spirolo.model.source import SourceFile
from spirolo.rules.weak_tests.weak_assertion import any_error, constants, existence, unseen


def find(file: SourceFile) -> Iterator[Suspect | Doubt]:
    for test in file.tests:
        body = test.function
        if body is None or not all(map(_may_be_weak, body.checks)):
            continue
        checks = body.all_checks() if body.children else body.checks
        verdict = _judge(test, checks) if checks else None
        if verdict is None or (needs := unseen.no_other_check(body)) is None:
            continue
        if isinstance(verdict, Suspect):
            verdict = verdict._replace(needs=(*verdict.needs, *needs))
        yield verdict


def _may_be_weak(check: Check) -> bool:
    """Most tests end here, at their first check."""
    return (
        check.claim == "raises"
        or existence.value_asked_for(check) is not None
        or check.fixed_result is True
    )


def _judge(test: Declaration, checks: list[Check]) -> Suspect | Doubt | None:
    real = [check for check in checks if check.fixed_result is not True]
    if not real:
        return constants.judge(test, checks)
    if all(check.claim == "raises" for check in real):
        return any_error.judge(test, real)
    return existence.judge(test, real)
