"""`spirolo ratchet` and `spirolo waive`"""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

import click

from spirolo.cli import options, output
from spirolo.model.errors import RunError, UsageError
from spirolo.model.wording import counted

if TYPE_CHECKING:
    from spirolo.cli.workspace import Workspace
    from spirolo.model.analysis import Analysis
    from spirolo.policy.acceptance import Acceptance
    from spirolo.policy.ratchet import Revision


@click.command(short_help="Accept all of today's findings.")
@click.option("--prune", is_flag=True, help="Only drop the entries that have ended.")
@options.of_a_scan
def ratchet(paths: tuple[Path, ...], prune: bool, **project: Unpack[options.OfAProject]) -> None:
    """Accept all of today's findings, of every tier, so that only new ones fail a run.

    They go into .spirolo/baseline.json, and entries that have ended leave it.
    """
    from spirolo.cli.analysis import accepted
    from spirolo.cli.workspace import Workspace
    from spirolo.model.analysis import is_within
    from spirolo.policy.ratchet import unaccepted
    from spirolo.report.text import plain

    workspace = Workspace.locate(paths, **project)
    scope = workspace.paths if paths else workspace.scope
    analysis, acceptance = accepted(workspace, anchored=True)
    if analysis.crashes:
        crash = analysis.crashes[0]
        raise RunError(f"nothing was recorded: {crash.rule}, on {crash.path}: {crash.reason}")
    new = () if prune else unaccepted(analysis, acceptance, workspace.config)
    reasons = {finding.id: "" for finding in new if is_within(finding.path, scope)}
    revision = _save(workspace, analysis, acceptance, reasons, scope)
    for file in analysis.within(scope).unread:
        output.remark(plain(f"unread {file.path}: {file.reason}"))
    output.write(
        f"{counted(revision.added, 'finding')} accepted, {revision.dropped:,} ended and dropped;"
        f" the baseline holds {len(revision.entries):,}.\n"
    )


@click.command()
@click.argument("finding_id", metavar="ID")
@click.option("--reason", required=True, metavar="TEXT", help="Why this one may stay.")
@options.of_a_project
def waive(finding_id: str, reason: str, **project: Unpack[options.OfAProject]) -> None:
    """Accept one finding, until its test changes."""
    from spirolo.cli.analysis import accepted, finding_with
    from spirolo.cli.workspace import Workspace
    from spirolo.policy.baseline import PLACE
    from spirolo.report.text import plain

    if not reason.strip():
        raise UsageError("a waiver needs a reason")
    workspace = Workspace.locate(**project)
    analysis, acceptance = accepted(workspace, anchored=True)
    finding = finding_with(finding_id, analysis)
    _save(workspace, analysis, acceptance, {finding.id: reason.strip()}, ())
    place = f"{finding.path}:{finding.span.line}"
    output.write(plain(f"waived {finding.rule} at {place}, in {workspace.folder / PLACE}") + "\n")


def _save(
    workspace: Workspace,
    analysis: Analysis,
    acceptance: Acceptance,
    reasons: Mapping[str, str],
    pruned: tuple[str, ...],
) -> Revision:
    from spirolo.engine import atomic
    from spirolo.policy import baseline
    from spirolo.policy.ratchet import revised

    revision = revised(analysis, acceptance, reasons, pruned)
    content = baseline.encode(revision.entries, workspace.folder, workspace.root)
    atomic.write(workspace.folder / baseline.PLACE, content)
    return revision
