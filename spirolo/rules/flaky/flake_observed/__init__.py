"""One test both passed and failed on the same code in the same environment."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from spirolo.model.rule import Lacking, Rule, Seen, Surveyed, Unsure

if TYPE_CHECKING:
    from spirolo.project.survey import Survey

_HOW = "record JUnit reports with `spirolo flake ingest REPORT...`"


def _survey(survey: Survey) -> Iterator[Surveyed]:
    observed = survey.given.observed()
    if observed is None:
        yield Lacking("ci", f"no run is recorded; {_HOW}")
    elif observed.problem:
        yield Lacking("ci", f"in {observed.place}, {observed.problem}")
    elif not observed.tests:
        yield Lacking("ci", f"no recorded run counts, as most tests failed or none ran; {_HOW}")
    else:
        from spirolo.rules.flaky.flake_observed.verdicts import verdicts

        yield Seen("ci", observed.place, observed.tests)
        if not observed.has_repeats:
            reason = "no test has run twice on the same code under the same label"
            yield Unsure("ci", observed.place, 1, None, reason)
        yield from verdicts(observed, survey)


_KINDS = ("mixed-results", "passed-on-retry")
RULE = Rule(
    id="flake-observed",
    family="flaky",
    languages=("ci",),
    own_severity="info",
    summary="One test both passed and failed on the same code in the same environment.",
    kinds=_KINDS,
    kinds_by_name=_KINDS,
    survey=_survey,
    subject="recorded test",
)
