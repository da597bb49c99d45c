"""The corpus commands that get repositories, run over them and compare runs."""

from __future__ import annotations

import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

from spirolo.cli import options, output
from spirolo.cli.corpus import selection
from spirolo.model.errors import RunError, UsageError
from spirolo.model.wording import counted

if TYPE_CHECKING:
    from spirolo.calibration.ledger import RowLedger
    from spirolo.calibration.manifest import Repository
    from spirolo.calibration.runs import Record
    from spirolo.model.analysis import Finding


@click.command()
@click.argument("url")
@click.argument("commit")
@click.option("--language", default="")
@click.option("--licence", default="")
@selection.manifest
def add(url: str, commit: str, language: str, licence: str, manifest: Path) -> None:
    """List a repository. A hash of its name makes it a sample or holds it out."""
    from spirolo.calibration.manifest import add as add_one

    repository = add_one(manifest, url, commit, {"language": language, "licence": licence})
    output.write(f"{repository.name}: {repository.role}\n")


@click.command()
@selection.manifest
@selection.clones
@click.option("--role", type=click.Choice(["tuning", "sample", "held-out"]), default="tuning")
@selection.names
def fetch(manifest: Path, clones: Path, role: str, names: tuple[str, ...]) -> None:
    """Get the pinned commit of each repository that has no clone yet. Default role: tuning."""
    from spirolo.calibration.clones import fetch as fetch_one

    chosen = selection.repositories(manifest, role, names)
    if failed := selection.for_each(chosen, lambda repository: str(fetch_one(repository, clones))):
        raise RunError(f"{failed} could not be fetched")


@click.command()
@selection.manifest
@selection.clones
@click.option("--role", type=click.Choice(["tuning", "sample"]), default="tuning")
@selection.names
@click.option("--output", "-o", "folder", type=selection.NEW_FOLDER, required=True)
@options.jobs
def run(
    manifest: Path, clones: Path, role: str, names: tuple[str, ...], folder: Path, jobs: int | None
) -> None:
    """Record every finding of each repository in a folder. Run it again to resume.

    The default role is tuning. Held-out repositories are run only by `round --held-out`.
    """
    records, failed = run_all(selection.repositories(manifest, role, names), clones, folder, jobs)
    rows = Counter((f.rule, f.language) for record in records for f in record.findings)
    lines = [f"{rule}, {language}: {amount:,}" for (rule, language), amount in sorted(rows.items())]
    crashes = sum(len(record.crashes) for record in records)
    lines.append(
        f"{counted(sum(record.tests for record in records), 'test')} in"
        f" {counted(sum(record.test_files for record in records), 'file')};"
        f" {sum(len(record.unread) for record in records):,} unread, {crashes:,} crashed"
    )
    output.write("\n".join(lines) + "\n")
    if failed or crashes:
        raise RunError(f"the run is not complete: {failed} not read, {crashes} crashed")


def run_all(
    repositories: list[Repository], clones: Path, folder: Path, jobs: int | None
) -> tuple[list[Record], int]:
    """The records, and how many repositories could not be read."""
    from spirolo.calibration import runs

    records: list[Record] = []

    def run_one(repository: Repository) -> str:
        records.append(record := runs.run(repository, clones, folder, jobs))
        return counted(record.tests, "test")

    return records, selection.for_each(repositories, run_one)


@click.command()
@click.argument("folders", nargs=-1, required=True, type=options.FOLDER, metavar="[BEFORE] AFTER")
@selection.rules
@selection.ledger
def diff(folders: tuple[Path, ...], rules: tuple[str, ...], ledger: Path) -> None:
    """Show the findings that a run adds and removes. Exit 1 if there are any.

    With one folder, the run is compared with the rounds of the ledger.
    """
    from spirolo.calibration import runs
    from spirolo.report.text import plain

    if len(folders) > 2:
        raise UsageError("give one or two runs")
    rows, new = selection.rows(ledger, rules), runs.load(folders[-1])
    old = runs.load(folders[0]) if len(folders) == 2 else None
    lines, compared = _between(old, new, rows) if old else _since_rounds(new, rows)
    if not compared:
        raise UsageError("the two have no repository in common")
    added, removed = (sum(line.startswith(sign) for line in lines) for sign in "+-")
    total = f"{added:,} added, {removed:,} removed; repositories compared: {compared}"
    output.write("\n".join([*map(plain, lines), total]) + "\n")
    if lines:
        sys.exit(1)


def _between(
    old: dict[str, Record], new: dict[str, Record], rows: list[RowLedger]
) -> tuple[list[str], int]:
    from spirolo.calibration.runs import changes
    from spirolo.report.text import plain

    compared = [name for name in old if name in new and old[name].commit == new[name].commit]
    for name in sorted({*old, *new} - {*compared}):
        output.remark(plain(f"not compared: {name} is not in both runs at one commit"))
    wanted = {row.rule for row in rows}
    changed = ((sign, name, f) for name in compared for sign, f in changes(old[name], new[name]))
    return [_line(sign, name, f) for sign, name, f in changed if f.rule in wanted], len(compared)


def _since_rounds(new: dict[str, Record], rows: list[RowLedger]) -> tuple[list[str], int]:
    from spirolo.calibration import drift

    def lines_of(row: RowLedger) -> Iterator[str]:
        for round_ in row.live_rounds():
            found = drift.since(round_, row, new)
            compared.update(found.compared)
            yield from (_line("+", name, finding) for name, finding in found.added)
            yield from (f"- {name} {row.rule} {finding_id}" for name, finding_id in found.removed)
            if found.needs_a_new_round:
                yield f"{row.rule}, {row.language}, has outgrown round {round_.number}"

    compared: set[str] = set()
    return [line for row in rows for line in lines_of(row)], len(compared)


def _line(sign: str, repository: str, finding: Finding) -> str:
    place = f"{finding.path}:{finding.span.line}"
    return f"{sign} {repository} {place} {finding.rule}/{finding.kind}: {finding.message}"
