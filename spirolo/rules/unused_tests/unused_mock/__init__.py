"""The mock has no effect."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from spirolo.model.rule import Rule, Surveyed

if TYPE_CHECKING:
    from spirolo.model.source import SourceFile
    from spirolo.project.survey import Survey


def _gather(file: SourceFile) -> object:
    from spirolo.rules.unused_tests.unused_mock.reading import gather

    return gather(file)


def _survey(survey: Survey) -> Iterator[Surveyed]:
    from spirolo.rules.unused_tests.unused_mock.verdicts import verdicts

    return verdicts(survey)


RULE = Rule(
    id="unused-mock",
    family="unused-tests",
    languages=("python", "javascript"),
    own_severity="info",
    summary="The mock has no effect.",
    kinds=(
        "never-started",
        "undone-early",
        "wrong-namespace",
        "missing-module",
        "never-loaded",
        "never-read",
        "never-connected",
    ),
    gather=_gather,
    survey=_survey,
    subject="mock",
)
