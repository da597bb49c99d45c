"""Generates the status table, and the figures in the docs, from the ledger and the cases."""

from __future__ import annotations

import re
from collections import Counter
from pathlib import Path

import msgspec

from spirolo.calibration import cases, plot
from spirolo.calibration.ledger import RowLedger
from spirolo.calibration.verdict import standing
from spirolo.report.status import interval_of
from spirolo.rules.catalog import RULES
from spirolo.trust.status import Cases, Row, StatusTable

_LANGUAGE_NAMES = {"python": "Python", "javascript": "JavaScript", "ci": "CI"}
_GENERATED = re.compile(
    r"(?<=<!-- generated: start -->\n).*?(?=<!-- generated: end -->)", re.DOTALL
)


def generate(ledger: Path, rules_folder: Path) -> StatusTable:
    every_case = cases.load(rules_folder)
    rows = []
    for rule in RULES.values():
        for language in rule.languages:
            own = RowLedger(ledger, rule.id, language)
            found = standing(own, case_results(every_case, own))
            row = found.row if found else Row(rule.id, language)
            rows.append(msgspec.structs.replace(row, family=rule.family))
    return StatusTable(tuple(rows))


def case_results(every_case: list[cases.Case], row: RowLedger) -> Cases:
    """Clean cases are counted whole, and defects one by one."""
    own = (case for case in every_case if (case.rule, case.language) == (row.rule, row.language))
    counts: Counter[str] = Counter()
    for case in own:
        wanted, found = case.wanted(), case.found()
        if wanted:
            counts.update(defects=len(wanted), caught=len(set(wanted) & set(found)))
        else:
            counts.update(clean=1, clean_passed=not found)
    return Cases(**counts)


def generated_files(root: Path, table: StatusTable) -> dict[Path, str]:
    """What each generated file of spirolo's own checkout must hold."""
    rows = list(table.rows)
    measured = [row for row in rows if row.verdict != "UNMEASURED"]
    blocks = {"docs/precision.md": _full_table(measured), "README.md": _headline(rows)}
    return {
        root / "status/rule-status.json": msgspec.json.format(msgspec.json.encode(table)).decode()
        + "\n",
        root / "docs/precision.svg": plot.svg(measured),
        **{root / name: _with_block(root / name, block) for name, block in blocks.items()},
    }


def _with_block(file: Path, block: str) -> str:
    return _GENERATED.sub(lambda _: block, file.read_text(encoding="utf-8"))


def _headline(rows: list[Row]) -> str:
    lines = ["| Rule | Finds | Precision |", "|---|---|---|"]
    for rule in RULES.values():
        own = [row for row in rows if row.rule == rule.id and (row.decided or row.retired)]
        is_measured = any(row.rule == rule.id and row.verdict != "UNMEASURED" for row in rows)
        lack = "experimental; the corpus gave no finding" if is_measured else "not measured"
        figures = "<br>".join(map(_headline_cell, own)) or lack
        lines.append(f"| [{rule.id}](rules/{rule.id}/README.md) | {rule.summary} | {figures} |")
    return "\n".join(lines) + "\n"


def _headline_cell(row: Row) -> str:
    tier = f"{_LANGUAGE_NAMES[row.language]}: {row.tier}"
    if row.decided:
        return f"{tier}, {row.true}/{row.decided} true"
    last = row.retired[-1]
    return f"{tier}; {last.true}/{last.true + last.false} true in a retired round"


def _full_table(rows: list[Row]) -> str:
    headings = (
        "Rule", "Language", "Verdict", "Tier", "True", "95% interval", "Undecided", "By probe",
        "Repositories", "Held out", "Clean cases", "Defects in cases", "Planted",
    )  # fmt: skip
    lines = [f"| {' | '.join(headings)} |", "|---" * len(headings) + "|"]
    for row in rows:
        held_out, own, injected = row.held_out, row.cases, row.injected
        cells = (
            row.rule, row.language, row.verdict, row.tier, f"{row.true}/{row.decided}",
            interval_of(row), row.undecided, row.executed, row.repos,
            f"{held_out.true}/{held_out.true + held_out.false}", f"{own.clean_passed}/{own.clean}",
            f"{own.caught}/{own.defects}", f"{injected.caught}/{injected.planted}",
        )  # fmt: skip
        lines.append(f"| {' | '.join(map(str, cells))} |")
    notes = [
        f"- {row.rule}, {row.language}, is not proven: {row.reason.rstrip('.')}."
        for row in rows
        if row.reason
    ]
    notes += [
        f"- {row.rule}, {row.language}, retired round {r.round}"
        f" ({r.true}/{r.true + r.false}): {r.reason}"
        for row in rows
        for r in row.retired
    ]
    return "\n".join([*lines, *([""] if notes else []), *notes]) + "\n"
