"""`spirolo corpus`"""

from typing import Any

import click

from spirolo.cli.corpus import labels, rounds, runs
from spirolo.model.errors import UsageError


class _Corpus(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except ModuleNotFoundError as error:
            if error.name != "scipy":
                raise
            remedy = 'in a clone of spirolo, run: pip install ".[calibration]"'
            raise UsageError(f"this command needs {error.name}; {remedy}") from error


corpus = _Corpus(
    "corpus",
    help="Measure the rules on real repositories.",
    commands=[
        runs.add, runs.fetch, runs.run, runs.diff,
        rounds.start_round, rounds.inject, rounds.retire, rounds.review, rounds.table,
        labels.pack, labels.label, labels.queue, labels.probe,
    ],
)  # fmt: skip
