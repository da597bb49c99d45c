"""The corpus commands that start a round, and that retire a round or a row."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Literal

import click

from spirolo.cli import options, output
from spirolo.cli.corpus import selection
from spirolo.cli.corpus.runs import run_all
from spirolo.model.errors import RunError, UsageError
from spirolo.model.wording import counted

if TYPE_CHECKING:
    from spirolo.calibration.ledger import RowLedger


def _not_blank(_context: click.Context, _option: click.Parameter, reason: str) -> str:
    if not reason.strip():
        raise UsageError("give a reason")
    return reason


_reason = click.option("--reason", required=True, callback=_not_blank)


@click.command("round")
@selection.rules
@selection.language
@click.option("--held-out", is_flag=True, help="Check rows that have cleared the bar on the pool.")
@click.option("--run", "folder", type=selection.NEW_FOLDER, required=True, help="For the findings.")
@click.option("--repositories", "most", type=click.IntRange(1), help="Use only so many, by lot.")
@selection.clones
@selection.manifest
@selection.ledger
@selection.cases
@options.jobs
def start_round(
    rules: tuple[str, ...],
    language: str | None,
    held_out: bool,
    folder: Path,
    most: int | None,
    clones: Path,
    manifest: Path,
    ledger: Path,
    cases: Path,
    jobs: int | None,
) -> None:
    """Run over the repositories that a row has not used, and draw its sample. Can be resumed."""
    from spirolo.calibration import rounds

    role: Literal["sample", "held-out"] = "held-out" if held_out else "sample"
    rows = selection.rows(ledger, rules, language)
    rows = _ready_for_held_out(rows, cases) if held_out else rows
    commit = rounds.code_commit()
    listed = selection.repositories(manifest, role)
    unused = {row: {r.name for r in listed} - rounds.used_repositories(row) for row in rows}
    if spent := next((row for row in rows if not unused[row]), None):
        raise UsageError(f"{spent.rule}, {spent.language}: a round needs new {role} repositories")
    wanted = [r for r in listed if any(r.name in names for names in unused.values())]
    records, failed = run_all(rounds.by_lot(wanted, most), clones, folder, jobs)
    if failed:
        raise RunError(f"{failed} could not be read, and a round leaves out no repository")
    for row in rows:
        started = rounds.start(row, role, records, commit)
        drawn = counted(len(started.draw), "finding")
        output.write(f"{row.rule}, {row.language}: round {started.number}, {drawn} drawn\n")


def _ready_for_held_out(rows: list[RowLedger], cases_folder: Path) -> list[RowLedger]:
    from spirolo.calibration import cases
    from spirolo.calibration.table import case_results
    from spirolo.calibration.verdict import standing

    every_case = cases.load(cases_folder)
    standings = {row: standing(row, case_results(every_case, row)) for row in rows}
    ready = [row for row, found in standings.items() if found and found.is_ready_for_held_out]
    if not ready:
        raise UsageError("no such row has cleared the bar on its pooled sample and lacks a check")
    return ready


@click.command()
@click.argument("rule")
@click.argument("language", type=selection.LANGUAGES)
@click.argument("number", type=int)
@_reason
@selection.ledger
def retire(rule: str, language: str, number: int, reason: str, ledger: Path) -> None:
    """Give a whole round over to tuning. It stays in the ledger, and no longer counts."""
    from msgspec import structs

    (row,) = selection.rows(ledger, (rule,), language)
    found = next((round_ for round_ in row.rounds() if round_.number == number), None)
    if found is None:
        raise UsageError(f"{row.rule}, {language}, has no round {number}")
    row.save_round(structs.replace(found, retired=reason))


@click.command()
@click.argument("rule")
@click.argument("language", type=selection.LANGUAGES)
@click.argument("verdict", type=click.Choice(["DROPPED", "SKIPPED"]))
@_reason
@selection.ledger
def review(
    rule: str, language: str, verdict: Literal["DROPPED", "SKIPPED"], reason: str, ledger: Path
) -> None:
    """Record that a row is retired, or that the corpus cannot supply its input."""
    from spirolo.calibration.entries import Review

    (row,) = selection.rows(ledger, (rule,), language)
    row.append(Review(verdict, reason))
