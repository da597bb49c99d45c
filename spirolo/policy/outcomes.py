"""One outcome for each rule and language, so that silence is never called a pass."""

from __future__ import annotations

from collections import Counter
from typing import Literal

from msgspec import Struct

from spirolo.model.analysis import Analysis
from spirolo.model.records import Language
from spirolo.model.wording import counted
from spirolo.policy.config import Config
from spirolo.rules.catalog import RULES
from spirolo.trust.status import Row, Tier

OutcomeName = Literal["deviation", "pass", "inconclusive", "not-tested", "not-applicable"]


class Outcome(Struct, frozen=True):
    rule: str
    language: Language
    tier: Tier
    outcome: OutcomeName
    judged: int
    applicable: int
    reason: str | None
    gaps: tuple[str, ...] = ()
    """The parts of the reason, without the number of undecided places, which differs by rule."""


def outcome_of(
    row: Row, findings: int, tests: Counter[str], analysis: Analysis, config: Config
) -> Outcome:
    """`tests` counts those of the row's language, by file."""
    rule, language, noun = row.rule, row.language, RULES[row.rule].subject
    subjects = tests if noun == "test" else _subjects_by_file(row, analysis)
    applicable, levels = subjects.total(), config.levels(rule)
    may_be_off = subjects.items() if "off" in levels else ()
    switched_off = sum(n for path, n in may_be_off if config.level(rule, path) == "off")
    undecided = [u for u in analysis.undecided if (u.rule, u.language) == (rule, language)]
    unjudged = len({(u.path, u.test) for u in undecided if u.test is not None})
    unread = sum(file.language == language for file in analysis.unread)
    foreign = sum(file.language == language for file in analysis.not_tested)
    places = f"{counted(len(undecided), 'place')} undecided"
    gaps = [
        text
        for amount, text in (
            (len(undecided), places),
            (switched_off, f"off for {counted(switched_off, noun)}"),
            (unread, f"{counted(unread, 'file')} unread"),
            (foreign, f"{counted(foreign, 'file')} of an unsupported runner"),
        )
        if amount
    ]
    name: OutcomeName
    if findings:
        name = "deviation"
    elif levels == {"off"} or 0 < applicable == switched_off:
        name, gaps = "not-tested", ["it is off in the config; give it a severity to turn it on"]
    elif lacking := analysis.lacking.get((rule, language)):
        name, gaps = "not-tested", [lacking]
    elif not (applicable or undecided or unread):
        name = "not-tested" if foreign else "not-applicable"
    elif gaps or not row.is_validated:
        name, gaps = "inconclusive", gaps or ["the rule is not validated"]
    else:
        name = "pass"
    general = ["some places undecided" if gap == places else gap for gap in gaps]
    judged = max(applicable - switched_off - unjudged, 0)
    return Outcome(
        rule, language, row.tier, name, judged, applicable, ", ".join(gaps) or None, tuple(general)
    )


def _subjects_by_file(row: Row, analysis: Analysis) -> Counter[str]:
    amounts: Counter[str] = Counter()
    for seen in analysis.subjects:
        if (seen.rule, seen.language) == (row.rule, row.language):
            amounts[seen.path] += seen.amount
    return amounts
