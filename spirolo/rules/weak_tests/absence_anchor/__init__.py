"""absence-anchor: a UI test checks only that things are absent."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from spirolo.model.rule import Rule, Surveyed

if TYPE_CHECKING:
    from spirolo.model.source import SourceFile
    from spirolo.project.survey import Survey

ID = "absence-anchor"


def gather(file: SourceFile) -> object:
    from spirolo.rules.weak_tests.absence_anchor import gathering

    return gathering.facts_of(file)


def survey(whole: Survey) -> Iterator[Surveyed]:
    if paths := [path for path in whole.running if ID in whole.scans[path].facts]:
        from spirolo.rules.weak_tests.absence_anchor import verdicts

        yield from verdicts.on(whole, paths)


RULE = Rule(
    id=ID,
    family="weak-tests",
    languages=("javascript",),
    own_severity="info",
    summary="A UI test checks only that things are absent, so it passes when nothing renders.",
    kinds=("only-absence", "waits-for-absence"),
    gather=gather,
    survey=survey,
)
