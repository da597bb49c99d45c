"""The `concise` report: a line a finding."""

from __future__ import annotations

from spirolo.policy.judge import Graded, Judgement
from spirolo.report.context import Context
from spirolo.report.text import plain


def render(judgement: Judgement, context: Context) -> str:
    return "".join(f"{line(item)}\n" for item in judgement.shown)


def line(item: Graded) -> str:
    finding = item.finding
    grade = f"{item.severity} {finding.rule} ({item.row.tier})"
    return plain(f"{finding.place}: {grade}: {finding.message}")
