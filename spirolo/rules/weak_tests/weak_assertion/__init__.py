"""weak-assertion: a wrong value would pass, because the checks ask too little."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from spirolo.model.rule import Doubt, Rule, Suspect

if TYPE_CHECKING:
    from spirolo.model.source import SourceFile


def check(file: SourceFile) -> Iterator[Suspect | Doubt]:
    from spirolo.rules.weak_tests.weak_assertion import verdicts

    return verdicts.find(file)


RULE = Rule(
    id="weak-assertion",
    family="weak-tests",
    languages=("python", "javascript"),
    own_severity="info",
    summary="A wrong value would pass, because the checks ask too little.",
    kinds=("exists-only", "any-error", "closing-constant"),
    check=check,
    yields_to=("vacuous-assertion", "dead-assertion", "mock-echo", "absence-anchor"),
)
