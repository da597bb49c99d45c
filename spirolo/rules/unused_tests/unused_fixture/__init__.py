"""No test can request this pytest fixture."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from spirolo.model.rule import Rule, Surveyed

if TYPE_CHECKING:
    from spirolo.model.source import SourceFile
    from spirolo.project.survey import Survey


def _gather(file: SourceFile) -> object:
    from spirolo.rules.unused_tests.unused_fixture.reading import gather

    return gather(file)


def _survey(survey: Survey) -> Iterator[Surveyed]:
    from spirolo.rules.unused_tests.unused_fixture.verdicts import verdicts

    return verdicts(survey)


RULE = Rule(
    id="unused-fixture",
    family="unused-tests",
    languages=("python",),
    own_severity="info",
    summary="No test can request this pytest fixture.",
    kinds=("never-requested", "only-by-unused", "overridden"),
    gather=_gather,
    survey=_survey,
    subject="fixture",
)
