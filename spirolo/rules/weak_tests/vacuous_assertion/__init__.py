"""vacuous-assertion: the check does not check what it appears to."""

from __future__ import annotations

from collections.abc import Iterator

from spirolo.model.rule import Doubt, Rule, Suspect
from spirolo.model.source import SourceFile
from spirolo.rules.weak_tests.vacuous_assertion import (
    conditions,
    dropped,
    messages,
    mocks,
    sameness,
    settled,
    unfinished,
)

# The first of these that speaks is the check's one finding.
_JUDGES = (
    unfinished.judge,
    conditions.judge,
    sameness.judge,
    messages.judge,
    mocks.judge,
    settled.judge,
)


def check(file: SourceFile) -> Iterator[Suspect | Doubt]:
    for assertion in file.checks:
        for judge in _JUDGES:
            if verdict := judge(assertion):
                yield verdict
                break
    yield from dropped.find(file)


RULE = Rule(
    id="vacuous-assertion",
    family="weak-tests",
    languages=("python", "javascript"),
    own_severity="warn",
    summary="The check does not check what it appears to: a wrong result passes.",
    kinds=(
        "constant-condition",
        "literal-operand",
        "tautology",
        "self-comparison",
        "sort-result",
        "expected-as-message",
        "dropped-comparison",
        "returned-verdict",
        "misspelt-mock-check",
        "raises-not-entered",
        "no-matcher",
        "uncalled-check",
        "settled-by-type",
        "wait-returns-boolean",
    ),
    check=check,
)
