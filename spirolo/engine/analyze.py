"""Analyzes a project: find the test files, scan them, link the results."""

from __future__ import annotations

import gc
import os
from collections.abc import Callable, Container, Iterator
from contextlib import contextmanager
from pathlib import Path

from msgspec import structs

from spirolo.engine.cache import Cache
from spirolo.engine.link import Linker
from spirolo.engine.scans import Progress, Scans
from spirolo.model.analysis import Analysis
from spirolo.model.given import Given
from spirolo.project import layout
from spirolo.project.files import FileSource
from spirolo.project.project import Project
from spirolo.rules.catalog import bearing_on


def analyze(
    source: FileSource,
    *,
    is_excluded: Callable[[str], bool] = lambda path: False,
    given: Given | None = None,
    surveying: Container[str] | None = None,
    anchored: bool = False,
    before: tuple[FileSource, Given] | None = None,
    cache_folder: Path | None = None,
    jobs: int | None = None,
    progress: Progress | None = None,
) -> Analysis:
    """An excluded file is not judged, but is still read when another file's test needs it.

    `surveying` names the rules that look at the whole project. None means all.
    `before` is an earlier state of the project, and shares the scans of unchanged files.
    """
    cache = Cache(cache_folder, source.identity, is_reused=before is not None)

    def analysis_of(source: FileSource, given: Given, surveying: Container[str] | None) -> Analysis:
        project = Project(source)
        paths = [
            path
            for path in project.files.paths
            if layout.language_of(path)
            and project.scan_options(path).is_test_file
            and not is_excluded(path)
        ]
        scans = Scans(project, cache, jobs or _usable_cores())
        scans.load(paths, progress)
        analysis = Linker(project, scans, is_excluded).link(paths, given, surveying)
        if anchored or before:
            from spirolo.engine.anchors import anchors_of

            analysis.anchors.update(anchors_of(analysis.findings, project, cache))
            for path, scan in scans.loaded.items():
                analysis.declared[path] = frozenset(test.name for test in scan.tests)
        return analysis

    with _no_automatic_collection():
        analysis = analysis_of(source, given or Given(), surveying)
        if before:
            to_compare = bearing_on(finding.rule for finding in analysis.findings)
            analysis = structs.replace(analysis, before=analysis_of(*before, to_compare))
        cache.save()
        return analysis


def _usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def _no_automatic_collection() -> Iterator[None]:
    """The scan collects after each file instead."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
