"""`spirolo flake`"""

from __future__ import annotations

import os
from pathlib import Path
from typing import TYPE_CHECKING

import click

from spirolo.cli import options, output
from spirolo.model.errors import UsageError
from spirolo.model.wording import counted

if TYPE_CHECKING:
    from spirolo.engine.runs.junit import Results


@click.group()
def flake() -> None:
    """Record test runs, to find the tests that flake."""


@flake.command()
@click.argument("reports", nargs=-1, required=True, type=options.FILE, metavar="REPORT...")
@click.option(
    "--label",
    default="",
    metavar="TEXT",
    help="The environment, such as linux-py3.12. Runs are compared only under one. Needed in CI.",
)
@options.config
@options.root
def ingest(reports: tuple[Path, ...], label: str, config: Path | None, root: Path | None) -> None:
    """Record JUnit XML reports as runs of the code that is on the disk now."""
    from spirolo.cli.workspace import Workspace
    from spirolo.engine.runs import ingest as recording
    from spirolo.report.text import plain

    if not label.strip() and os.environ.get("CI", "").lower() not in ("", "0", "false"):
        raise UsageError(
            "--label is required in CI: name the environment, such as the matrix leg,"
            " or a test that fails in only one would look flaky"
        )
    workspace = Workspace.locate(root=root, config=config)
    recorded = recording.ingest(list(reports), label.strip(), workspace.folder, workspace.root)
    for file, (results, is_new) in zip(reports, recorded, strict=True):
        outcome = _summary(results) if is_new else "already recorded, so ignored"
        output.write(plain(f"{file}: {outcome}") + "\n")


def _summary(results: Results) -> str:
    passed, failed = results.passed, results.failed
    parts = [f"recorded {len(passed - failed):,} passed", f"{len(failed - passed):,} failed"]
    if retried := len(passed & failed):
        parts.append(f"{retried:,} passed on a retry")
    if results.load_errors:
        parts.append(f"{counted(results.load_errors, 'load error')} left out")
    remark = "; most tests failed, so this run does not count" if results.is_breakdown else ""
    return ", ".join(parts) + remark
