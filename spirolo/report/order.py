"""The order of findings: what fails the run first, then defects before tidiness."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import groupby

from spirolo.policy.judge import Graded, View
from spirolo.rules.catalog import RULES

_SEVERITIES = ("error", "warn", "info")
_CAP = 10
_TIERS = ("proven", "advisory", "experimental", "hidden")


def sections(findings: Iterable[Graded]) -> list[list[Graded]]:
    """One for each rule and language."""
    ordered = sorted(findings, key=lambda item: (_section(item), _severity(item)))
    grouped = [list(items) for _, items in groupby(ordered, _section)]
    return sorted(grouped, key=lambda items: _severity(items[0]))


def capped(section: list[Graded], view: View) -> list[Graded]:
    return section if section[0].row.rule in view.rules else section[:_CAP]


def by_importance(findings: Iterable[Graded]) -> list[Graded]:
    return sorted(findings, key=lambda item: (_severity(item), _section(item)))


def _severity(item: Graded) -> int:
    return _SEVERITIES.index(item.severity)


def _section(item: Graded) -> tuple[int, int, str]:
    row = item.row
    return _TIERS.index(row.tier), list(RULES).index(row.rule), row.language
