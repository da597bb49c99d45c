"""The result depends on something that the test does not control."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from spirolo.model.rule import Rule, Surveyed

if TYPE_CHECKING:
    from spirolo.model.source import SourceFile
    from spirolo.project.survey import Survey


def _gather(file: SourceFile) -> object:
    from spirolo.rules.flaky.flake_candidate.reading import gather

    return gather(file)


def _survey(survey: Survey) -> Iterator[Surveyed]:
    from spirolo.rules.flaky.flake_candidate.verdicts import verdicts

    return verdicts(survey)


RULE = Rule(
    id="flake-candidate",
    family="flaky",
    languages=("python", "javascript"),
    own_severity="info",
    summary="The result depends on something that the test does not control.",
    kinds=(
        "set-order",
        "directory-order",
        "clock-equality",
        "tight-bound",
        "unseeded-random",
        "fixed-sleep",
        "leaked-environment",
        "leaked-directory",
        "leaked-patch",
        "leaked-clock",
    ),
    gather=_gather,
    survey=_survey,
)
