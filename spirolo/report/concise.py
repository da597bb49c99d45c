"""The `concise` report: a line a finding."""

from __future__ import annotations

from spirolo.policy.judge import Judgement
from spirolo.report.text import plain


def render(judgement: Judgement) -> str:
    lines = []
    for item in judgement.shown:
        finding = item.finding
        place = f"{finding.path}:{finding.span.line}:{finding.span.column}"
        line = f"{place}: {item.severity} {finding.rule} ({item.row.tier}): {finding.message}"
        lines.append(plain(line) + "\n")
    return "".join(lines)
