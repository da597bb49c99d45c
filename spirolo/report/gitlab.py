"""The `gitlab` report: Code Quality."""

from __future__ import annotations

from spirolo.policy.judge import Judgement
from spirolo.report.context import Context
from spirolo.report.text import as_json, in_full, plain

_SEVERITIES = {"error": "critical", "warn": "major", "info": "info"}


def render(judgement: Judgement, context: Context) -> str:
    return as_json(
        [
            {
                "description": plain(in_full(item.finding)),
                "check_name": item.finding.rule,
                "fingerprint": item.finding.id,
                "severity": _SEVERITIES[item.severity],
                "location": {"path": item.finding.path, "lines": {"begin": item.finding.span.line}},
            }
            for item in judgement.shown
        ]
    )
