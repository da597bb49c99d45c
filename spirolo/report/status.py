"""Shows rows of the status table."""

from __future__ import annotations

import math

from msgspec.structs import asdict

from spirolo.report.text import as_json
from spirolo.trust.status import ADVISORY_PERCENT, PROVEN_PERCENT, Row

_CELLS = 40
_MARKS = {percent * _CELLS // 100: percent for percent in (ADVISORY_PERCENT, PROVEN_PERCENT)}


def standing(row: Row) -> str:
    return f"{row.tier} {row.true}/{row.decided} ({row.verdict})"


def render_json(rows: list[Row]) -> str:
    described = [{**asdict(r), "tier": r.tier} for r in rows]
    return as_json({"schema": 1, "rows": described})


def render_table(rows: list[Row]) -> str:
    axis = "0"
    for cell, percent in _MARKS.items():
        axis = axis.ljust(cell - 1) + f"{percent / 100}"
    headings = ("rule", "language", "tier", "verdict", "true", "probed", "95% interval")
    table = [(*headings, f"{axis:<{_CELLS}}1")]
    for row in rows:
        figures = (f"{row.true}/{row.decided}", str(row.executed), interval_of(row), _bar(row))
        table.append((row.rule, row.language, row.tier, row.verdict, *figures))
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    lines = ["  ".join(map(str.ljust, cells, widths)).rstrip() for cells in table]
    if any(row.decided for row in rows):
        lines.append("probed: labels that running the test settled. The others are model-labelled.")
    return "\n".join(lines) + "\n"


def render_details(row: Row) -> str:
    """All the figures of a row, for `explain`."""
    lines = [f"{row.language}: {standing(row)}"]
    if row.verdict != "UNMEASURED":
        cases, injected, held_out = row.cases, row.injected, row.held_out
        lines += [f"not proven: {row.reason}"] if row.reason else []
        lines += [
            f"labels: {row.true} true, {row.false} false, {row.undecided} undecided;"
            f" repositories: {row.repos}; 95% interval: {interval_of(row)}",
            f"settled by a probe: {row.executed}; the others are model-labelled",
            f"held out: {held_out.true} true, {held_out.false} false",
            f"cases: {cases.clean_passed}/{cases.clean} clean are quiet,"
            f" {cases.caught}/{cases.defects} defects caught",
            f"planted defects: {injected.caught}/{injected.planted} caught",
            *(
                f"retired round {r.round}: {r.true}/{r.true + r.false}; {r.reason}"
                for r in row.retired
            ),
        ]
    return "\n  ".join(lines) + "\n"


def interval_of(row: Row) -> str:
    """Rounded outwards, so that a bound just under a mark never shows as on it."""
    if row.interval is None:
        return "none"
    low, high = row.interval
    return f"{math.floor(low * 100) / 100:.2f} to {math.ceil(high * 100) / 100:.2f}"


def _bar(row: Row) -> str:
    low, high = (round(bound * _CELLS) for bound in row.interval) if row.interval else (1, 0)
    inside = range(low, high + 1)
    return "".join(
        ("+" if cell in inside else "|") if cell in _MARKS else "=" if cell in inside else "."
        for cell in range(_CELLS + 1)
    )
