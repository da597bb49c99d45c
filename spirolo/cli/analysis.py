"""Analyzes a workspace, with all that lies around its files: baseline, history, reports, cache."""

from __future__ import annotations

import sys
from collections.abc import Container, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from spirolo.cli.workspace import Workspace
from spirolo.engine import cache, coverage, history, runs
from spirolo.engine.analyze import analyze
from spirolo.engine.disk import DiskSource
from spirolo.engine.workers import Scanned
from spirolo.model.analysis import Analysis, Finding, PassedOver
from spirolo.model.errors import RunError, UsageError
from spirolo.model.given import Given
from spirolo.model.wording import counted
from spirolo.policy import baseline
from spirolo.policy.acceptance import Acceptance, accept
from spirolo.project.files import FileSource

if TYPE_CHECKING:
    from spirolo.engine.git_tree import GitTreeSource

_WORTH_A_BAR = 50


def analyzed(
    workspace: Workspace,
    *,
    anchored: bool = False,
    before: tuple[FileSource, Given] | None = None,
    source: FileSource | None = None,
    surveying: Container[str] | None = None,
) -> Analysis:
    """The whole project: the workspace's paths narrow only what is reported."""
    disk, config = DiskSource(workspace.root), workspace.config
    analysis = analyze(
        source or disk,
        is_excluded=config.is_excluded,
        given=_given(workspace),
        surveying=surveying,
        anchored=anchored,
        before=before,
        cache_folder=None if workspace.no_cache else cache.default_folder(),
        jobs=workspace.jobs,
        progress=_progress if sys.stderr.isatty() else None,
    )
    # Such a folder may hold tests in any of the project's languages.
    analysis.unread.extend(
        PassedOver(folder, language, "the folder cannot be opened")
        for folder in disk.closed_folders
        if not config.is_excluded(f"{folder}/")
        for language in sorted(analysis.tests)
    )
    return analysis


def accepted(
    workspace: Workspace,
    *,
    anchored: bool = False,
    before: tuple[GitTreeSource, Given] | None = None,
    source: FileSource | None = None,
    surveying: Container[str] | None = None,
) -> tuple[Analysis, Acceptance]:
    """The analysis, and what of it is accepted."""
    entries = partial(baseline.load, workspace.folder, workspace.root)
    anchored = bool(entries()) or anchored
    analysis = analyzed(
        workspace, anchored=anchored, before=before, source=source, surveying=surveying
    )
    if not analysis.tests:
        raise RunError(_no_tests(analysis, workspace.root))
    if before:
        from spirolo.engine.merge_base import require_whole

        require_whole(before[0], workspace.root)
    # Read again, so that what another run has recorded meanwhile is not written over.
    return analysis, accept(analysis, entries() if anchored else [], workspace.config)


def finding_with(given: str, analysis: Analysis) -> Finding:
    """`given` is its id, or the start of it."""
    found = [f for f in analysis.findings if given and f.id.startswith(given.lower())]
    if len(found) != 1:
        amount = counted(len(found), "finding") + " have" if found else "no finding has"
        raise UsageError(f"{amount} the id `{given}`; `spirolo check --all` shows today's ids")
    return found[0]


@contextmanager
def merge_base(
    workspace: Workspace, ref: str | None
) -> Iterator[tuple[GitTreeSource, Given] | None]:
    if ref is None:
        yield None
        return
    from spirolo.engine.merge_base import commit_of, tree_of

    commit = commit_of(workspace.root, ref)
    with tree_of(workspace.root, commit) as tree:
        yield tree, _given(workspace, commit)


def _given(workspace: Workspace, commit: str = "HEAD") -> Given:
    root, folder, config = workspace.root, workspace.folder, workspace.config
    return config.given()._replace(
        churn=partial(history.churn, root, commit),
        coverage=partial(coverage.read, config.coverage_reports, folder, root),
        observed=partial(runs.observed, folder, root),
    )


def _no_tests(analysis: Analysis, root: Path) -> str:
    from spirolo.report.listing import passed_over_lines

    passed_over = passed_over_lines(analysis)
    more = ["more in `spirolo list`"] if len(passed_over) > 3 else []
    return "; ".join([f"no test was found in {root}", *passed_over[:3], *more])


def _progress(results: Iterable[Scanned], length: int) -> Iterator[Scanned]:
    hidden = length < _WORTH_A_BAR
    with click.progressbar(results, length, "Scanning", hidden, file=sys.stderr) as bar:
        yield from bar
