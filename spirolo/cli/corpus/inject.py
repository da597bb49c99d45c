"""`spirolo corpus inject`"""

from __future__ import annotations

from pathlib import Path
from random import Random

import click

from spirolo.cli import output
from spirolo.cli.corpus import selection


@click.command()
@selection.rules
@selection.language
@click.option("--count", type=click.IntRange(1), default=120, show_default=True)
@click.option("--role", type=click.Choice(["tuning", "sample"]), default="tuning")
@click.option("--run", "folder", type=selection.NEW_FOLDER, help="Keep the work here, to resume.")
@selection.clones
@selection.manifest
@selection.ledger
def inject(
    rules: tuple[str, ...],
    language: str | None,
    count: int,
    role: str,
    folder: Path | None,
    clones: Path,
    manifest: Path,
    ledger: Path,
) -> None:
    """Plant defects of each kind in real tests, and record how many are reported."""
    from spirolo.calibration.defects import injectors_of
    from spirolo.calibration.injection import Injection
    from spirolo.calibration.rounds import SEED

    listed = selection.repositories(manifest, role)
    for row in selection.rows(ledger, rules, language):
        if not (injectors := injectors_of(row.rule, row.language)):
            output.remark(f"{row.rule}, {row.language}: it has no defects to plant")
            continue
        injection = Injection(row.rule, row.language, injectors, SEED)
        for repository in Random(SEED).sample(listed, len(listed)):
            if len(injection.plants) >= count:
                break
            if injection.plant_in(repository, clones, folder):
                output.remark(f"[{len(injection.plants)}/{count}] {row.rule}, {row.language}")
        row.save_plants(injection.plants)
        caught = sum(plant.caught for plant in injection.plants)
        output.write(f"{row.rule}, {row.language}: {caught}/{len(injection.plants)} caught\n")
