"""The order of findings: what fails the run first, then defects, then tidiness."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from itertools import groupby

from spirolo.policy import gating
from spirolo.policy.judge import Graded, View
from spirolo.rules.catalog import RULES

_SEVERITIES = ("error", "warn", "info")
_FAMILIES = ("weak-tests", "merge-gate", "flaky", "unused-tests", "health")
_SHOWN_OF_A_DEFECT = 10
_SHOWN_OF_OTHERS = 2


def sections(findings: Iterable[Graded]) -> list[list[Graded]]:
    """One for each rule and language."""
    ordered = sorted(findings, key=lambda item: (_section(item), _severity(item)))
    grouped = [list(items) for _, items in groupby(ordered, _section)]
    return sorted(grouped, key=lambda items: _severity(items[0]))


def capped(section: list[Graded], view: View) -> list[Graded]:
    """Within a severity, each file gets a turn before any gets another."""
    first = section[0]
    if first.row.rule in view.rules:
        return section
    is_weighty = view.everything or gating.gates(first.severity) or _is_a_defect(first)
    turns: Counter[str] = Counter()
    ranked = []
    for index, item in enumerate(section):
        turns[item.finding.path] += 1
        ranked.append((_severity(item), turns[item.finding.path], index))
    kept = sorted(ranked)[: _SHOWN_OF_A_DEFECT if is_weighty else _SHOWN_OF_OTHERS]
    return [section[index] for index in sorted(index for _, _, index in kept)]


def by_importance(findings: Iterable[Graded]) -> list[Graded]:
    return sorted(findings, key=lambda item: (_severity(item), _section(item)))


def _is_a_defect(item: Graded) -> bool:
    """Its rule gates once it is proven."""
    return gating.gates(RULES[item.row.rule].own_severity)


def _severity(item: Graded) -> int:
    return _SEVERITIES.index(item.severity)


def _section(item: Graded) -> tuple[bool, bool, int, int, str]:
    row = item.row
    is_doubtful = row.tier not in ("proven", "advisory")
    family = _FAMILIES.index(RULES[row.rule].family)
    return is_doubtful, not _is_a_defect(item), family, list(RULES).index(row.rule), row.language
