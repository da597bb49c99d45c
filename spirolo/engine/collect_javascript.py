"""Decides which runner collects a JavaScript file's tests."""

from __future__ import annotations

from spirolo.engine.collected import Collected
from spirolo.engine.scans import Scans
from spirolo.engine.symbols import Outside, Symbols
from spirolo.model.analysis import ListedTest
from spirolo.model.runners import RUNNER_MODULES, SUPPORTED_RUNNERS
from spirolo.project.project import Project


def collect(path: str, project: Project, scans: Scans, symbols: Symbols) -> Collected:
    scan = scans[path]
    result = Collected()
    declarers = {test.declarer for test in scan.tests}
    imported = {origin: _runner_behind(origin, path, symbols) for origin in sorted(declarers)}
    tests = [test for test in scan.tests if imported[test.declarer] or not test.is_presumed]
    hints = scan.summary.runner_hints
    runner = next(filter(None, imported.values()), None)
    if runner is None and tests:
        is_playwright = "playwright" in hints and not any(d.startswith("|") for d in declarers)
        runner = (
            "playwright" if is_playwright else project.javascript_runners.of_globals(path, hints)
        )
    if runner is None:
        result.foreign_runner = next(
            (h for h in hints if h not in SUPPORTED_RUNNERS and _declares_its_own_way(h)), None
        )
    elif runner in SUPPORTED_RUNNERS or runner == "unknown":
        result.tests = [ListedTest(path, test.line, test.name, runner) for test in tests]
        result.declarations = {(path, test.name) for test in tests}
    else:
        result.foreign_runner = runner
    return result


def _declares_its_own_way(runner: str) -> bool:
    """With other runners, a file that declares no test is only a helper."""
    return runner not in ("cypress", "jasmine", "bun")


def _runner_behind(declarer: str, path: str, symbols: Symbols) -> str | None:
    module = declarer.rpartition("|")[0]
    symbol = Outside(declarer) if module in RUNNER_MODULES else symbols.resolve(declarer, path)
    return (
        RUNNER_MODULES.get(symbol.origin.rpartition("|")[0])
        if isinstance(symbol, Outside)
        else None
    )
