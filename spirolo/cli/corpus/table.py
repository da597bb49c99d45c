"""`spirolo corpus table`"""

from __future__ import annotations

from pathlib import Path

import click

from spirolo.cli import options, output
from spirolo.cli.corpus import selection
from spirolo.model.errors import UsageError


@click.command()
@click.option("--write", is_flag=True, help="In a clone of spirolo: update the table and the docs.")
@options.output_format("human", "json")
@selection.ledger
@selection.cases
def table(write: bool, format_name: str, ledger: Path, cases: Path) -> None:
    """Compute the status table from the ledger and the cases."""
    from spirolo.calibration.table import generate, generated_files
    from spirolo.report.status import render_details, render_json, render_table

    if write and not Path("status/rule-status.json").is_file():
        raise UsageError("--write works only at the top of a clone of spirolo")
    generated = generate(ledger, cases)
    rows = list(generated.rows)
    measured = (row for row in rows if row.verdict != "UNMEASURED")
    details = "".join(f"\n{row.rule}, {render_details(row)}" for row in measured)
    output.write(render_json(rows) if format_name == "json" else render_table(rows) + details)
    for file, text in generated_files(Path(), generated).items() if write else ():
        file.write_bytes(text.encode())
