"""The closing lines of a report: what was found, and all that was not judged or not shown."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from click import style

from spirolo.model.wording import counted
from spirolo.policy.acceptance import Means
from spirolo.policy.judge import Judgement
from spirolo.policy.outcomes import Outcome
from spirolo.report.text import plain
from spirolo.rules.catalog import RULES

_UNREAD_NAMED = 5
_EXCUSED: dict[Means, str] = {
    "baseline": "in the baseline",
    "waiver": "waived",
    "comment": "by a comment",
    "merge-base": "already in the merge base",
}


def outcome_lines(judgement: Judgement) -> Iterator[str]:
    """A line for each outcome and language. Only a missing input gets one of its own."""
    groups: dict[tuple[str, str], list[Outcome]] = {}
    for outcome in judgement.outcomes:
        is_untested = outcome.outcome == "not-tested"
        key = outcome.outcome, (outcome.reason or "") if is_untested else outcome.language
        groups.setdefault(key, []).append(outcome)
    for (name, _), outcomes in sorted(groups.items()):
        rules = ", ".join(dict.fromkeys(map(_with_its_share, outcomes)))
        languages = " and ".join(dict.fromkeys(outcome.language for outcome in outcomes))
        detail = "; ".join([languages, *dict.fromkeys(gap for o in outcomes for gap in o.gaps)])
        yield f"{style(name, bold=True)} {rules} ({plain(detail)})"


def _with_its_share(outcome: Outcome) -> str:
    """A rule that judged all of its subjects stands alone."""
    if outcome.judged == outcome.applicable or outcome.outcome == "not-tested":
        return outcome.rule
    subjects = counted(outcome.applicable, RULES[outcome.rule].subject)
    return f"{outcome.rule} [{outcome.judged:,} of {subjects} judged]"


def closing_lines(judgement: Judgement) -> Iterator[str]:
    analysis = judgement.analysis
    unread = list({file.path: file for file in analysis.unread}.values())
    for file in unread[:_UNREAD_NAMED]:
        yield f"{style('unread', bold=True)} {plain(file.path)}: {plain(file.reason)}"
    if (more := len(unread) - _UNREAD_NAMED) > 0:
        yield f"{style('unread', bold=True)} {counted(more, 'more file')}: see --format json"
    for note in judgement.notes:
        yield f"{style('note', bold=True)} {plain(note)}"
    tests = counted(sum(map(len, analysis.tests.values())), "test")
    line = (
        f"{tests}: {counted(len(judgement.shown), 'finding')} shown, {judgement.gating:,} gating."
    )
    excuses = Counter(item.excuse.by for item in judgement.accepted if item.excuse)
    if accepted := [f"{excuses[by]:,} {words}" for by, words in _EXCUSED.items() if excuses[by]]:
        line += f" Accepted: {', '.join(accepted)}."
    if judgement.left_out:
        tiers = Counter(item.row.tier for item in judgement.left_out)
        hidden = ", ".join(f"{amount:,} {tier}" for tier, amount in sorted(tiers.items()))
        command = "--all without --rule" if judgement.view.rules else "--all"
        line += f" Not shown: {hidden}; see them with {command}."
    yield style(line, bold=True)
