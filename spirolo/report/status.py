"""Shows rows of the status table."""

from __future__ import annotations

from msgspec.structs import asdict

from spirolo.report.text import as_json
from spirolo.rules.catalog import RULES
from spirolo.trust.status import ADVISORY_PERCENT, PROVEN_PERCENT, Row

_CELLS = 40
_MARKS = {percent * _CELLS // 100: percent for percent in (ADVISORY_PERCENT, PROVEN_PERCENT)}


def standing(row: Row) -> str:
    return f"{row.tier} {row.true}/{row.decided} ({row.verdict})"


def render_json(rows: list[Row]) -> str:
    described = [{**asdict(r), "family": RULES[r.rule].family, "tier": r.tier} for r in rows]
    return as_json({"schema": 1, "rows": described})


def render_table(rows: list[Row]) -> str:
    axis = "0"
    for cell, percent in _MARKS.items():
        axis = axis.ljust(cell - 1) + f"{percent / 100}"
    table = [("rule", "language", "tier", "verdict", "true", "95% interval", f"{axis:<{_CELLS}}1")]
    for row in rows:
        interval = "{:.2f} to {:.2f}".format(*row.interval) if row.interval else "none"
        fraction = f"{row.true}/{row.decided}"
        table.append((row.rule, row.language, row.tier, row.verdict, fraction, interval, _bar(row)))
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    lines = ("  ".join(map(str.ljust, cells, widths)).rstrip() for cells in table)
    return "\n".join(lines) + "\n"


def render_details(row: Row) -> str:
    """All the figures of a row, for `explain`."""
    heading = f"{row.language}: {standing(row)}"
    if row.verdict == "UNMEASURED":
        return f"{heading}\n"
    cases, injected, held_out = row.cases, row.injected, row.held_out
    return (
        f"{heading}\n"
        f"  labels: {row.true} true, {row.false} false, {row.undecided} undecided, from {row.repos}"
        f" repositories; {row.executed} settled by a probe, the rest model-labelled\n"
        f"  held out: {held_out.true} true, {held_out.false} false\n"
        f"  cases: {cases.clean_passed}/{cases.clean} clean are quiet,"
        f" {cases.caught}/{cases.defects} defects caught\n"
        f"  planted defects: {injected.caught}/{injected.planted} caught\n"
    )


def _bar(row: Row) -> str:
    low, high = (round(bound * _CELLS) for bound in row.interval) if row.interval else (1, 0)
    inside = range(low, high + 1)
    return "".join(
        ("+" if cell in inside else "|") if cell in _MARKS else "=" if cell in inside else "."
        for cell in range(_CELLS + 1)
    )
