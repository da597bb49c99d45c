"""Works out the root, the config and the reported paths from the command line."""

from __future__ import annotations

import os
import sys
from collections.abc import Container, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import click

from spirolo.engine import cache, coverage, history, runs
from spirolo.engine.analyze import analyze
from spirolo.engine.disk import DiskSource
from spirolo.engine.workers import Scanned
from spirolo.model.analysis import Analysis, Finding, PassedOver, is_within
from spirolo.model.errors import RunError, UsageError
from spirolo.model.given import Given
from spirolo.model.wording import counted
from spirolo.policy import baseline, config_file
from spirolo.policy.acceptance import Acceptance, accept
from spirolo.policy.config import Config
from spirolo.project.files import FileSource

if TYPE_CHECKING:
    from spirolo.engine.git_tree import GitTreeSource

_WORTH_A_BAR = 50


class Workspace(NamedTuple):
    root: Path
    paths: tuple[str, ...]
    config: Config

    @classmethod
    def locate(cls, given: tuple[Path, ...], root: Path | None, config: Path | None) -> Workspace:
        paths = [_absolute(path) for path in given] or [(root or Path.cwd()).resolve()]
        common = Path(os.path.commonpath(paths))
        root = root.resolve() if root else root_for(common)
        if outside := next((path for path in paths if not path.is_relative_to(root)), None):
            raise UsageError(f"{outside} is outside the root {root}")
        if config is None:
            nearest = {config_file.find(path, root) for path in paths}
            config = nearest.pop() if len(nearest) == 1 else config_file.find(common, root)
        relative = tuple("/".join(path.relative_to(root).parts) for path in paths)
        return cls(
            root,
            relative,
            config_file.load(config, root)
            if config
            else Config(None, root.as_posix(), root.as_posix()),
        )

    @classmethod
    def of_a_finding(
        cls, given: str, root: Path | None, config: Path | None, *, no_cache: bool, jobs: int | None
    ) -> tuple[Workspace, Analysis, Acceptance, Finding]:
        """`given` is its id, or the start of it."""
        workspace = cls.locate((), root, config)
        analysis, acceptance = workspace.accepted(no_cache=no_cache, jobs=jobs, anchored=True)
        found = [f for f in analysis.findings if given and f.id.startswith(given.lower())]
        if len(found) != 1:
            amount = counted(len(found), "finding") + " have" if found else "no finding has"
            raise UsageError(f"{amount} the id `{given}`; `spirolo check --all` shows today's ids")
        return workspace, analysis, acceptance, found[0]

    @property
    def scope(self) -> tuple[str, ...]:
        """All that the config governs: its folder, if it was found above the given paths."""
        folder = "/".join(Path(os.path.relpath(self.folder, self.root)).parts)
        return (folder,) if all(is_within(path, (folder,)) for path in self.paths) else ("",)

    @contextmanager
    def merge_base(self, ref: str | None) -> Iterator[tuple[GitTreeSource, Given] | None]:
        if ref is None:
            yield None
            return
        from spirolo.engine import merge_base

        commit = merge_base.commit_of(self.root, ref)
        with merge_base.tree_of(self.root, commit) as tree:
            yield tree, self._given(commit)

    def accepted(
        self,
        *,
        no_cache: bool,
        jobs: int | None,
        anchored: bool = False,
        before: tuple[GitTreeSource, Given] | None = None,
        source: FileSource | None = None,
        surveying: Container[str] | None = None,
    ) -> tuple[Analysis, Acceptance]:
        """The analysis, and what of it is accepted."""
        anchored = bool(baseline.load(self.folder, self.root)) or anchored
        analysis = self.analyze(
            no_cache=no_cache,
            jobs=jobs,
            anchored=anchored,
            before=before,
            source=source,
            surveying=surveying,
        )
        if not analysis.tests:
            raise RunError(_no_tests(analysis, self.root))
        if before:
            from spirolo.engine.merge_base import require_whole

            require_whole(before[0], self.root)
        # Read again, so that what another run has recorded meanwhile is not written over.
        entries = baseline.load(self.folder, self.root) if anchored else []
        return analysis, accept(analysis, entries, self.config)

    def analyze(
        self,
        *,
        no_cache: bool,
        jobs: int | None,
        anchored: bool = False,
        before: tuple[FileSource, Given] | None = None,
        source: FileSource | None = None,
        surveying: Container[str] | None = None,
    ) -> Analysis:
        """Of the whole project: the paths narrow only what is reported."""
        disk = DiskSource(self.root)
        analysis = analyze(
            source or disk,
            is_excluded=self.config.is_excluded,
            given=self._given(),
            surveying=surveying,
            anchored=anchored,
            before=before,
            cache_folder=None if no_cache else cache.default_folder(),
            jobs=jobs,
            progress=_progress if sys.stderr.isatty() else None,
        )
        # Such a folder may hold tests in any of the project's languages.
        analysis.unread.extend(
            PassedOver(folder, language, "the folder cannot be opened")
            for folder in disk.closed_folders
            if not self.config.is_excluded(f"{folder}/")
            for language in sorted(analysis.tests)
        )
        return analysis

    @property
    def folder(self) -> Path:
        """That of the config, or else the root. `.spirolo/` lies in it."""
        return Path(self.config.folder)

    def _given(self, commit: str = "HEAD") -> Given:
        return self.config.given()._replace(
            churn=partial(history.churn, self.root, commit),
            coverage=partial(coverage.read, self.config.coverage_reports, self.folder, self.root),
            observed=partial(runs.observed, self.folder, self.root),
        )


def root_for(path: Path) -> Path:
    if work_tree := next((p for p in (path, *path.parents) if (p / ".git").exists()), None):
        return work_tree
    here = Path.cwd().resolve()
    return here if path.is_relative_to(here) else path if path.is_dir() else path.parent


def _no_tests(analysis: Analysis, root: Path) -> str:
    from spirolo.report.listing import passed_over_lines

    passed_over = passed_over_lines(analysis)
    more = ["more in `spirolo list`"] if len(passed_over) > 3 else []
    return "; ".join([f"no test was found in {root}", *passed_over[:3], *more])


def _absolute(path: Path) -> Path:
    """A linked file keeps its own name, under which it is reported."""
    return path.resolve() if path.is_dir() else path.parent.resolve() / path.name


def _progress(results: Iterable[Scanned], length: int) -> Iterator[Scanned]:
    hidden = length < _WORTH_A_BAR
    with click.progressbar(results, length, "Scanning", hidden, file=sys.stderr) as bar:
        yield from bar
