"""The corpus commands that label a round's findings, by reading and by probe."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import click

from spirolo.cli import options, output
from spirolo.cli.corpus import selection
from spirolo.model.errors import RunError, UsageError
from spirolo.model.wording import counted

if TYPE_CHECKING:
    from spirolo.calibration.entries import Pointer
    from spirolo.calibration.ledger import RowLedger

_reader = click.option("--reader", required=True, help="A name. Each has one voice on a finding.")
_LOG_LINES = 40


@click.command()
@_reader
@selection.rules
@selection.language
@click.option("--run", "folder", type=options.FOLDER, required=True, help="The round's run.")
@click.option("--output", "-o", "file", type=selection.FILE)
@selection.clones
@selection.manifest
@selection.ledger
def pack(
    reader: str,
    rules: tuple[str, ...],
    language: str | None,
    folder: Path,
    file: Path | None,
    clones: Path,
    manifest: Path,
    ledger: Path,
) -> None:
    """Write the findings that still want a reading, with their claims and source."""
    from spirolo.calibration import packs, runs
    from spirolo.calibration.clones import require

    rows = selection.rows(ledger, rules, language)
    wanted = [item for row in rows for item in packs.wanting_a_reading(row, reader)]
    names = tuple({item.pointer.repository for item in wanted})
    if wanted:
        places = {r.name: require(r, clones) for r in selection.repositories(manifest, None, names)}
        output.write(packs.render(wanted, runs.load(folder), places), file)
    output.remark(f"{counted(len(wanted), 'finding')} to read")


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@_reader
@click.option("--person", is_flag=True, help="The reader is a person, and not a model.")
@selection.ledger
def label(file: Path, reader: str, person: bool, ledger: Path) -> None:
    """Record a reader's answers to a pack."""
    from spirolo.calibration import packs

    recorded = packs.record(file, selection.rows(ledger), reader, person)
    output.write(f"{counted(recorded, 'reading')} recorded\n")


class _Due(NamedTuple):
    place: int
    row: RowLedger
    pointer: Pointer
    outcomes: set[str]


def _unsettled(rows: list[RowLedger], names: tuple[str, ...]) -> list[_Due]:
    """The drawn findings that no probe has confirmed or refuted, in draw order."""
    from spirolo.calibration.labels import Labels

    wanted = {name.lower() for name in names}
    due = []
    for row in rows:
        labels = Labels(row)
        for round_ in row.live_rounds():
            for place, pointer in enumerate(round_.draw, 1):
                outcomes = labels.outcomes[pointer.key]
                is_wanted = not wanted or pointer.repository.lower() in wanted
                if is_wanted and outcomes.isdisjoint({"confirmed", "refuted"}):
                    due.append(_Due(place, row, pointer, outcomes))
    return sorted(due, key=lambda each: each.place)


@click.command()
@selection.rules
@selection.language
@selection.names
@selection.ledger
def queue(
    rules: tuple[str, ...], language: str | None, names: tuple[str, ...], ledger: Path
) -> None:
    """List the findings that no probe has settled, in draw order."""
    from spirolo.report.text import plain

    lines = (
        f"{d.place} {d.row.rule} {d.pointer.key} {d.pointer.path}:{d.pointer.line}"
        f" {', '.join(sorted(d.outcomes)) or 'untried'}"
        for d in _unsettled(selection.rows(ledger, rules, language), names)
    )
    output.write("".join(plain(line) + "\n" for line in lines))


@click.command()
@click.argument("repository", metavar="OWNER/NAME")
@click.option("--checkout", type=options.FOLDER, help="At the pinned commit, and ready to test.")
@click.option("--command", help="A shell command that runs the tests of {file}.")
@click.option("--not-run", metavar="REASON", help="Record instead that the suite would not run.")
@click.option("--finding", "ids", multiple=True, metavar="ID", help="Only this finding.")
@click.option("--timeout", type=click.FloatRange(1), default=120, help="Seconds for each run.")
@selection.rules
@selection.language
@selection.ledger
def probe(
    repository: str,
    checkout: Path | None,
    command: str | None,
    not_run: str | None,
    ids: tuple[str, ...],
    timeout: float,
    rules: tuple[str, ...],
    language: str | None,
    ledger: Path,
) -> None:
    """Probe a repository's unsettled findings, and record every attempt.

    The command runs with no network, on a view of the checkout that keeps every change to itself.
    """
    from spirolo.calibration.entries import Attempt
    from spirolo.calibration.probes.bench import Verdict
    from spirolo.calibration.probes.run import has_probe
    from spirolo.calibration.probes.run import probe as probe_one
    from spirolo.report.text import plain

    if bool(not_run) == bool(checkout and command):
        raise UsageError("give --checkout with --command, or --not-run")
    every = _unsettled(selection.rows(ledger, rules, language), (repository,))
    due = [d for d in every if not ids or d.pointer.id in ids or d.pointer.key in ids]
    if without := sorted({d.row.rule for d in due if not has_probe(d.row.rule)}):
        raise UsageError(f"there is no probe for {', '.join(without)}; name others with --rule")
    for number, (_, row, pointer, _) in enumerate(due, 1):
        verdict, log = Verdict("not-run", not_run or ""), ""
        if checkout and command:
            if not (checkout / pointer.path).is_file():
                raise RunError(f"{checkout} has no {pointer.path}; is it at {pointer.commit}?")
            verdict, log = probe_one(row.rule, pointer, checkout, command, timeout)
        row.append(Attempt(pointer.key, *verdict))
        for line in log.splitlines()[-_LOG_LINES:] if verdict.outcome != "confirmed" else ():
            output.remark(f"  | {plain(click.unstyle(line))}")
        place = f"{row.rule} {pointer.id} {pointer.path}:{pointer.line}"
        output.write(
            plain(f"[{number}/{len(due)}] {place}: {verdict.outcome}: {verdict.detail}") + "\n"
        )
    if not due:
        output.remark(f"{repository} has no unsettled finding")
