"""The `json` report of `check`."""

from __future__ import annotations

from collections import Counter
from typing import Any

from msgspec.structs import asdict

from spirolo import __version__
from spirolo.model.analysis import Finding
from spirolo.policy.acceptance import Excuse
from spirolo.policy.judge import Graded, Judgement
from spirolo.report.context import Context
from spirolo.report.text import as_json


def render(judgement: Judgement, context: Context) -> str:
    analysis = judgement.analysis
    return as_json(
        {
            "schema": 1,
            "version": __version__,
            "status_digest": judgement.status_digest,
            "config_digest": judgement.config_digest,
            "tests": sum(map(len, analysis.tests.values())),
            "findings": [_finding(item) for item in judgement.shown],
            "left_out": dict(sorted(Counter(i.finding.rule for i in judgement.left_out).items())),
            "accepted": [
                _accepted(item.finding, item.excuse) for item in judgement.accepted if item.excuse
            ],
            "undecided": analysis.undecided,
            "unread": analysis.unread,
            "not_tested": analysis.not_tested,
            "samples": analysis.samples,
            "rules": [
                {k: v for k, v in asdict(o).items() if k != "gaps"} for o in judgement.outcomes
            ],
            "notes": judgement.notes,
        }
    )


def _accepted(finding: Finding, excuse: Excuse) -> dict[str, Any]:
    place = {"id": finding.id, "rule": finding.rule, "path": finding.path}
    return {**place, "line": finding.span.line, "by": excuse.by, "reason": excuse.reason or None}


def _finding(item: Graded) -> dict[str, Any]:
    finding = item.finding
    return {
        "id": finding.id,
        "rule": finding.rule,
        "kind": finding.kind,
        "language": finding.language,
        "tier": item.row.tier,
        "severity": item.severity,
        "path": finding.path,
        **asdict(finding.span),
        "test": finding.test,
        "message": finding.message,
        "help": finding.help,
        "related": finding.related,
    }
