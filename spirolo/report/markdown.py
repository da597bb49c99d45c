"""The `markdown` report, small enough for a pull request's comment or a job summary."""

from __future__ import annotations

import re
from collections.abc import Iterator

from click import unstyle

from spirolo.model.patterns import lazy_regex
from spirolo.model.wording import counted
from spirolo.policy.judge import Graded, Judgement
from spirolo.report import closing, excerpt, order
from spirolo.report.context import Context
from spirolo.report.status import standing
from spirolo.report.text import plain

_MOST_CHARACTERS = 45_000  # For the findings. A comment on GitHub may have 65,536 in all.
_LONGEST_TEXT = 400
_MOST_LINES = 20
_PUNCTUATION = lazy_regex(r"[\\`*_\[\]|~#$!<>&@]|:(?=\S)")


def render(judgement: Judgement, context: Context) -> str:
    *remarks, total = map(unstyle, closing.closing_lines(judgement))
    parts = ["## spirolo", f"**{_escaped(total)}**"]
    room = _MOST_CHARACTERS
    for items in order.sections(judgement.shown):
        row = items[0].row
        parts.append(f"### {row.rule}, {row.language}: {counted(len(items), 'finding')}")
        parts.append(standing(row))
        shown = 0
        for item in order.capped(items, judgement.view):
            if room <= 0:
                break
            parts.append(entry := "\n\n".join(_finding(item, context)))
            room, shown = room - len(entry), shown + 1
        if more := len(items) - shown:
            parts.append(f"And {more:,} more: {_code(f'{context.command} --rule {row.rule}')}")
    parts += ["### Outcomes", "\n".join(_outcomes(judgement))]
    if remarks:
        parts.append(_fenced([_short(line) for line in remarks[: 2 * _MOST_LINES]], "text"))
    return "\n\n".join(parts) + "\n"


def _finding(item: Graded, context: Context) -> Iterator[str]:
    finding = item.finding
    inside = f" in {_code(finding.test)}" if finding.test else ""
    place = _code(f"{finding.path}:{finding.span.line}")
    yield f"**{item.severity}** {place}{inside}: {_prose(finding.message)}"
    fix = context.fix_of(finding)
    lines = fix.diff[:_MOST_LINES] if fix else [context.line_of(finding.path, finding.span.line)]
    yield _fenced([excerpt.shortened(line) for line in lines], "diff" if fix else "text")
    if related := finding.related[:_MOST_LINES]:
        yield "\n".join(f"- {_code(f'{r.path}:{r.line}')}: {_prose(r.label)}" for r in related)
    mechanical = " `spirolo fix` makes this change." if fix else ""
    yield f"Help: {_prose(finding.help)}{mechanical} Id: `{finding.id}`."


def _outcomes(judgement: Judgement) -> Iterator[str]:
    yield "| Rule | Language | Outcome | Judged | Reason |\n|---|---|---|---|---|"
    for o in judgement.outcomes:
        reason = _escaped(_short(o.reason or ""))
        judged = f"{o.judged:,} of {o.applicable:,}"
        yield f"| {o.rule} | {o.language} | {o.outcome} | {judged} | {reason} |"


def _prose(text: str) -> str:
    """A message quotes the user's code in backticks. If that code has any, it is all quoted."""
    pieces = _short(text).split("`")
    if len(pieces) % 2 == 0 or not all(pieces[1:-1]) or any(map(_is_glued, pieces, pieces[1:])):
        return _code(text)
    return "".join(_code(p) if index % 2 else _escaped(p) for index, p in enumerate(pieces))


def _is_glued(before: str, after: str) -> bool:
    return before[-1:].isalnum() and after[:1].isalnum()


def _escaped(text: str) -> str:
    return _PUNCTUATION.sub(r"\\\g<0>", text)


def _code(text: str) -> str:
    text = _short(text)
    ticks = _ticks_for(text, 1)
    padding = " " if "`" in text or (text != text.strip() and text.strip()) else ""
    return f"{ticks}{padding}{text}{padding}{ticks}"


def _fenced(lines: list[str], language: str) -> str:
    body = "\n".join(lines)
    ticks = _ticks_for(body, 3)
    return f"{ticks}{language}\n{body}\n{ticks}"


def _ticks_for(text: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])


def _short(text: str) -> str:
    return plain(text[:_LONGEST_TEXT]) + ("..." if len(text) > _LONGEST_TEXT else "")
