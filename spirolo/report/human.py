"""The `human` report, laid out like a compiler's. The caller strips the colour if it must."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import groupby

from click import style

from spirolo.model.wording import counted
from spirolo.policy.judge import Graded, Judgement
from spirolo.report import closing, excerpt
from spirolo.report.status import standing
from spirolo.report.text import plain
from spirolo.rules.catalog import RULES

LineOf = Callable[[str, int], str]
"""The text of a line of a file."""

_SECTION_CAP = 10
_COLOURS = {"error": "red", "warn": "yellow", "info": "cyan"}
_SEVERITIES = list(_COLOURS)
_TIERS = ("proven", "advisory", "experimental", "hidden")


def render(judgement: Judgement, line_of: LineOf, command: str) -> str:
    """`command` repeats this run."""
    lines: list[str] = []
    sections = [list(items) for _, items in groupby(sorted(judgement.shown, key=_rank), _section)]
    for items in sorted(sections, key=lambda items: _SEVERITIES.index(items[0].severity)):
        row = items[0].row
        heading = f"{row.rule}, {row.language}: {counted(len(items), 'finding')}"
        lines += [f"{style(heading, bold=True)}  {standing(row)}", ""]
        shown = items if row.rule in judgement.view.rules else items[:_SECTION_CAP]
        for item in shown:
            lines += [*_finding(item, line_of), ""]
        if len(shown) < len(items):
            more = len(items) - len(shown)
            lines += [f"... and {more:,} more: {plain(command)} --rule {row.rule}", ""]
    lines += [*closing.outcome_lines(judgement), *closing.closing_lines(judgement)]
    return "\n".join(lines) + "\n"


def _section(item: Graded) -> tuple[int, int, str]:
    row = item.row
    return _TIERS.index(row.tier), list(RULES).index(row.rule), row.language


def _rank(item: Graded) -> tuple[tuple[int, int, str], int]:
    return _section(item), _SEVERITIES.index(item.severity)


def _finding(item: Graded, line_of: LineOf) -> Iterator[str]:
    finding, span = item.finding, item.finding.span
    colour = _COLOURS[item.severity]
    width = len(str(max([span.line, *(place.line for place in finding.related)])))
    margin = " " * width

    label = style(f"{item.severity} {item.row.tier}[{finding.rule}]", fg=colour, bold=True)
    yield f"{label}: {plain(finding.message)}"
    inside = f"  in {plain(finding.test)}" if finding.test else ""
    yield f"{margin}--> {plain(finding.path)}:{span.line}:{span.column}{inside}"
    end_column = span.end_column if span.end_line == span.line else None
    code, carets = excerpt.underlined(line_of(finding.path, span.line), span.column, end_column)
    yield f"{span.line:>{width}} | {code}"
    yield f"{margin} | {style(carets, fg=colour, bold=True)}"
    for place in finding.related:
        yield f"{margin}::: {plain(place.path)}:{place.line}: {plain(place.label)}"
        yield f"{place.line:>{width}} | {excerpt.shortened(line_of(place.path, place.line))}"
    yield f"{margin} = help: {plain(finding.help)}"
