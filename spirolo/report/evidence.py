"""One finding with its evidence, for `explain`."""

from __future__ import annotations

import textwrap

from spirolo.policy.judge import Graded
from spirolo.report import excerpt, human
from spirolo.report.context import Context
from spirolo.report.status import render_details
from spirolo.report.text import plain
from spirolo.trust.pages import claims

_EXCUSES = {
    "comment": "An ignore comment accepts it",
    "waiver": "It is waived",
    "baseline": "The baseline accepts it",
}


def render(item: Graded, context: Context) -> str:
    finding = item.finding
    claim = f"Kind {finding.kind}: {claims(finding.rule).get(finding.kind, '')}"
    parts = ["\n".join(human.finding_lines(item, context)), textwrap.fill(claim, 100)]
    if fix := context.fix_of(finding):
        parts.append(
            "\n".join(["`spirolo fix` makes this change:", *map(excerpt.shortened, fix.diff)])
        )
    if excuse := item.excuse:
        parts.append(_EXCUSES[excuse.by] + (f": {plain(excuse.reason)}" if excuse.reason else "."))
    else:
        parts.append(f"To accept it: spirolo waive {finding.id} --reason TEXT")
    return "\n\n".join([*parts, f"{finding.rule}, {render_details(item.row)}"])
