"""The `human` report, laid out like a compiler's. The caller strips the colour if it must."""

from __future__ import annotations

from collections.abc import Iterator

from click import style

from spirolo.model.wording import counted
from spirolo.policy.judge import Graded, Judgement
from spirolo.report import closing, excerpt, order
from spirolo.report.context import Context
from spirolo.report.status import standing
from spirolo.report.text import plain

_COLOURS = {"error": "red", "warn": "yellow", "info": "cyan"}


def render(judgement: Judgement, context: Context) -> str:
    lines: list[str] = []
    for items in order.sections(judgement.shown):
        row = items[0].row
        heading = f"{row.rule}, {row.language}: {counted(len(items), 'finding')}"
        lines += [f"{style(heading, bold=True)}  {standing(row)}", ""]
        shown = order.capped(items, judgement.view)
        for item in shown:
            lines += [*finding_lines(item, context), ""]
        if more := len(items) - len(shown):
            lines += [f"... and {more:,} more: {plain(context.command)} --rule {row.rule}", ""]
    lines += [*closing.outcome_lines(judgement), *closing.closing_lines(judgement)]
    return "\n".join(lines) + "\n"


def finding_lines(item: Graded, context: Context) -> Iterator[str]:
    finding, span, line_of = item.finding, item.finding.span, context.line_of
    colour = _COLOURS[item.severity]
    width = len(str(max([span.line, *(place.line for place in finding.related)])))
    margin = " " * width

    label = style(f"{item.severity} {item.row.tier}[{finding.rule}]", fg=colour, bold=True)
    yield f"{label}: {plain(finding.message)}"
    inside = f"  in {plain(finding.test)}" if finding.test else ""
    yield f"{margin}--> {plain(finding.place)}{inside}"
    end_column = span.end_column if span.end_line == span.line else None
    code, carets = excerpt.underlined(line_of(finding.path, span.line), span.column, end_column)
    yield f"{span.line:>{width}} | {code}"
    yield f"{margin} | {style(carets, fg=colour, bold=True)}"
    for place in finding.related:
        yield f"{margin}::: {plain(place.path)}:{place.line}: {plain(place.label)}"
        yield f"{place.line:>{width}} | {excerpt.shortened(line_of(place.path, place.line))}"
    yield f"{margin} = help: {plain(finding.help)}"
    yield f"{margin} = id: {finding.id}"
