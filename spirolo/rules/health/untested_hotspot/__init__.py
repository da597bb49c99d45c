"""A complex source file changes often, and no test reaches it."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from spirolo.model.rule import Lacking, Rule, Surveyed

if TYPE_CHECKING:
    from spirolo.project.survey import Survey

_NO_HISTORY = "there is no git history; run it in a clone of the repository"


def _survey(survey: Survey) -> Iterator[Surveyed]:
    churn = survey.given.churn()
    if churn is None or churn.problem:
        for language in RULE.languages:
            yield Lacking(language, churn.problem if churn else _NO_HISTORY)
        return
    from spirolo.rules.health.untested_hotspot.verdicts import Hotspots

    yield from Hotspots(survey, churn).verdicts()


_KINDS = ("unreached", "mostly-uncovered")
RULE = Rule(
    id="untested-hotspot",
    family="health",
    languages=("python", "javascript"),
    own_severity="info",
    summary="A complex source file changes often, and no test reaches it.",
    kinds=_KINDS,
    kinds_by_name=_KINDS,
    survey=_survey,
    subject="recently changed source file",
)
