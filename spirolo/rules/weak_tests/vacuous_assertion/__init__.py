"""vacuous-assertion: the check does not check what it appears to."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from spirolo.model.rule import Doubt, Rule, Suspect

if TYPE_CHECKING:
    from spirolo.model.source import SourceFile


def check(file: SourceFile) -> Iterator[Suspect | Doubt]:
    from spirolo.rules.weak_tests.vacuous_assertion import dropped, returned, verdicts

    yield from verdicts.find(file)
    yield from dropped.find(file)
    yield from returned.find(file)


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
