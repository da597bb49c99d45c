"""`spirolo corpus`"""

from typing import Any

import click

from spirolo.cli.corpus import inject, labels, rounds, runs, table
from spirolo.model.errors import UsageError


class _Corpus(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except ModuleNotFoundError as error:
            if error.name not in ("libcst", "scipy"):
                raise
            remedy = 'in a clone of spirolo, run: pip install ".[calibration]"'
            raise UsageError(f"this command needs {error.name}; {remedy}") from error


corpus = _Corpus(
    "corpus",
    help="Measure the rules on real repositories.",
    commands=[
        runs.add, runs.fetch, runs.run, runs.diff,
        rounds.start_round, rounds.retire, rounds.review, inject.inject, table.table,
        labels.pack, labels.label, labels.queue, labels.probe,
    ],
)  # fmt: skip
