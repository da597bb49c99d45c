"""The `concise` report: a line a finding."""

from __future__ import annotations

from spirolo.policy.judge import Graded, Judgement
from spirolo.report.context import Context
from spirolo.report.text import plain


def render(judgement: Judgement, context: Context) -> str:
    return "".join(f"{line(item)}\n" for item in judgement.shown)


def line(item: Graded) -> str:
    finding = item.finding
    place = f"{finding.path}:{finding.span.line}:{finding.span.column}"
    return plain(f"{place}: {item.severity} {finding.rule} ({item.row.tier}): {finding.message}")
