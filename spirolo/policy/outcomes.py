"""One outcome for each rule and language, so that silence is never called a pass."""

from __future__ import annotations

from typing import Literal

from msgspec import Struct

from spirolo.model.analysis import Analysis
from spirolo.model.records import Language
from spirolo.model.wording import counted
from spirolo.policy.config import Config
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


def outcome_of(row: Row, findings: int, analysis: Analysis, config: Config) -> Outcome:
    rule, language = row.rule, row.language
    tests = analysis.tests.get(language, [])
    levels = config.levels(rule)
    switched_on = (
        [t for t in tests if config.level(rule, t.path) != "off"] if "off" in levels else tests
    )
    switched_off = len(tests) - len(switched_on)
    undecided = [u for u in analysis.undecided if (u.rule, u.language) == (rule, language)]
    unjudged = len({(u.path, u.test) for u in undecided if u.test is not None})
    unread = sum(file.language == language for file in analysis.unread)
    foreign = sum(file.language == language for file in analysis.not_tested)
    gaps = [
        text
        for amount, text in (
            (len(undecided), f"{counted(len(undecided), 'place')} undecided"),
            (switched_off, f"off for {counted(switched_off, 'test')}"),
            (unread, f"{counted(unread, 'file')} unread"),
            (foreign, f"{counted(foreign, 'file')} of an unsupported runner"),
        )
        if amount
    ]
    name: OutcomeName
    if findings:
        name = "deviation"
    elif levels == {"off"} or (tests and not switched_on):
        name, gaps = "not-tested", ["it is off in the config; give it a severity to turn it on"]
    elif not (tests or undecided or unread):
        name = "not-tested" if foreign else "not-applicable"
    elif gaps or not row.is_validated:
        name, gaps = "inconclusive", gaps or ["the rule is not validated"]
    else:
        name = "pass"
    judged = max(len(switched_on) - unjudged, 0)
    return Outcome(rule, language, row.tier, name, judged, len(tests), ", ".join(gaps) or None)
