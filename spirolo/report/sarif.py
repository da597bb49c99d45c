"""The `sarif` report: SARIF 2.1.0, within the limits of GitHub's code scanning."""

from __future__ import annotations

import os
import re
from typing import Any
from urllib.parse import quote

from click import unstyle

from spirolo import __version__
from spirolo.model.records import Span
from spirolo.model.wording import counted
from spirolo.policy.judge import Graded, Judgement
from spirolo.report import closing, order
from spirolo.report.context import Context
from spirolo.report.text import as_json, in_full, plain
from spirolo.rules.catalog import RULES
from spirolo.trust.pages import page_of

_SCHEMA = "https://json.schemastore.org/sarif-2.1.0.json"
_LEVELS = {"error": "error", "warn": "warning", "info": "note"}
_MOST_RESULTS = 25_000
_MOST_RELATED = 100


def render(judgement: Judgement, context: Context) -> str:
    shown = order.by_importance(judgement.shown)
    kept = shown[:_MOST_RESULTS]
    remarks = [*closing.outcome_lines(judgement), *closing.closing_lines(judgement)]
    if left := len(shown) - len(kept):
        remarks.append(f"{counted(left, 'more finding')} did not fit: see --format json")
    run = {
        "tool": {"driver": {"name": "spirolo", "version": __version__, "rules": _rules()}},
        "columnKind": "unicodeCodePoints",
        "invocations": [
            {
                "executionSuccessful": not judgement.gating_rule_crashed,
                "toolExecutionNotifications": [
                    {"level": "note", "message": _message(unstyle(line))} for line in remarks
                ],
            }
        ],
        "results": [_result(item, context) for item in kept],
    }
    return as_json({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]})


def _rules() -> list[dict[str, Any]]:
    return [
        {
            "id": rule.id,
            "shortDescription": {"text": rule.summary},
            "fullDescription": {"text": rule.summary},
            "help": {"text": f"Run `spirolo explain {rule.id}`.", "markdown": page_of(rule.id)},
            "properties": {"tags": [rule.family]},
        }
        for rule in RULES.values()
    ]


def _result(item: Graded, context: Context) -> dict[str, Any]:
    finding = item.finding
    result: dict[str, Any] = {
        "ruleId": finding.rule,
        "ruleIndex": list(RULES).index(finding.rule),
        "level": _LEVELS[item.severity],
        "message": _message(in_full(finding)),
        "locations": [{"physicalLocation": _place(finding.path, _region(finding.span))}],
        "relatedLocations": [
            {
                "id": number,
                "physicalLocation": _place(place.path, {"startLine": place.line}),
                "message": _message(place.label),
            }
            for number, place in enumerate(finding.related[:_MOST_RELATED], 1)
        ],
        "partialFingerprints": {"spirolo/v1": finding.id},
        "properties": {"kind": finding.kind, "tier": item.row.tier},
    }
    if fix := context.fix_of(finding):
        replacements = [
            {"deletedRegion": _region(span), "insertedContent": {"text": text}}
            for span, text in fix.replacements
        ]
        change = {"artifactLocation": _artifact(finding.path), "replacements": replacements}
        result["fixes"] = [{"description": _message(finding.help), "artifactChanges": [change]}]
    return result


def _message(text: str) -> dict[str, str]:
    """In SARIF's plain text, brackets make a link and braces a placeholder."""
    unlinked = re.sub(r"[\[\]\\]", r"\\\g<0>", plain(text))
    return {"text": re.sub(r"[{}]", r"\g<0>\g<0>", unlinked)}


def _place(path: str, region: dict[str, int]) -> dict[str, Any]:
    return {"artifactLocation": _artifact(path), "region": region}


def _artifact(path: str) -> dict[str, str]:
    return {"uri": quote(os.fsencode(path)), "uriBaseId": "%SRCROOT%"}


def _region(span: Span) -> dict[str, int]:
    return {
        "startLine": span.line,
        "startColumn": span.column,
        "endLine": span.end_line,
        "endColumn": span.end_column,
    }
