"""The `github` report: workflow commands that annotate a pull request."""

from __future__ import annotations

from collections import Counter

from spirolo.model.wording import counted
from spirolo.policy.judge import Graded, Judgement
from spirolo.report import closing, concise, order
from spirolo.report.context import Context
from spirolo.report.text import in_full, plain

_LEVELS = {"error": "error", "warn": "warning", "info": "notice"}
_MOST_A_LEVEL = 10  # GitHub drops a step's others without a word.
_MOST_LISTED = 100


def render(judgement: Judgement, context: Context) -> str:
    annotations: dict[str, None] = {}
    amounts: Counter[str] = Counter()
    left_out: list[Graded] = []
    for item in order.by_importance(judgement.shown):
        span, annotation = item.finding.span, _annotation(item)
        lines = range(span.line, span.end_line + 1)
        if (
            amounts[item.severity] < _MOST_A_LEVEL
            and annotation not in annotations
            and any(context.is_changed(item.finding.path, line) for line in lines)
        ):
            annotations[annotation] = None
            amounts[item.severity] += 1
        else:
            left_out.append(item)
    rest = [f"- {concise.line(item)}" for item in left_out[:_MOST_LISTED]]
    if left_out:
        limit = f"; the first {_MOST_LISTED}" if left_out[_MOST_LISTED:] else ""
        rest.insert(
            0, f"{counted(len(left_out), 'more finding')} left out of the annotations{limit}:"
        )
    return "\n".join([*annotations, *rest, *closing.closing_lines(judgement)]) + "\n"


def _annotation(item: Graded) -> str:
    finding, span = item.finding, item.finding.span
    properties = {"file": plain(finding.path), "line": span.line, "endLine": span.end_line}
    if span.line == span.end_line:  # GitHub takes columns only within one line.
        properties |= {"col": span.column, "endColumn": span.end_column}
    properties["title"] = f"spirolo {finding.rule} ({item.row.tier})"
    listed = ",".join(f"{name}={_property(str(value))}" for name, value in properties.items())
    text = plain(f"{in_full(finding)} (id {finding.id})")
    return f"::{_LEVELS[item.severity]} {listed}::{_data(text)}"


def _data(text: str) -> str:
    return text.replace("%", "%25")


def _property(text: str) -> str:
    return _data(text).replace(":", "%3A").replace(",", "%2C")
