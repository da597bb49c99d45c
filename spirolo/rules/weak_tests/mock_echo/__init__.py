"""mock-echo: every check in the test reads back what the test itself put in."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from spirolo.model.rule import Doubt, Rule, Suspect

if TYPE_CHECKING:
    from spirolo.model.source import SourceFile


def check(file: SourceFile) -> Iterator[Suspect | Doubt]:
    from spirolo.rules.weak_tests.mock_echo.screen import Screen

    for test in filter(Screen(file).may_echo, file.tests):
        from spirolo.rules.weak_tests.mock_echo import verdicts

        if verdict := verdicts.judge(test):
            yield verdict


RULE = Rule(
    id="mock-echo",
    family="weak-tests",
    languages=("python", "javascript"),
    own_severity="info",
    summary="Every check in the test reads back what the test itself put in.",
    kinds=("called-mock", "patched-subject", "own-literal"),
    check=check,
    yields_to=("vacuous-assertion", "dead-assertion"),
)
