"""Decides which runner collects a JavaScript file's tests."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from spirolo.engine.collected import Collected
from spirolo.engine.scans import Scans
from spirolo.model.analysis import ListedTest
from spirolo.model.patterns import lazy_regex
from spirolo.model.records import DeclaredTest
from spirolo.model.runners import RUNNER_MODULES, SUPPORTED_RUNNERS
from spirolo.project.project import Project
from spirolo.project.symbols import Found, Outside, Symbols

_TEST_FUNCTION = lazy_regex(r"(default\.?)?((x?it|x?test|specify)\b(?!.*\.(step|before|after))|$)")
# With these runners, a file that declares no test is only a helper.
_DECLARING_WITH_IT = ("cypress", "jasmine", "bun")


class _Test(NamedTuple):
    """A test as the runner lists it, and where it is written."""

    name: str
    line: int
    home: str
    declared: DeclaredTest


def collect(path: str, project: Project, scans: Scans, symbols: Symbols) -> Collected:
    every = [*_own_tests(path, scans, symbols), *_shared_tests(path, scans, symbols)]
    declarers = sorted({(test.declared.declarer, test.home) for test in every})
    origins = {declarer: _origin_behind(*declarer, symbols) for declarer in declarers}
    tests = [
        test
        for test in every
        if not test.declared.is_presumed
        or _is_test_function(origins[test.declared.declarer, test.home])
    ]
    hints = scans[path].summary.runner_hints
    result = Collected()
    if not tests:
        foreign = (h for h in hints if h not in SUPPORTED_RUNNERS and h not in _DECLARING_WITH_IT)
        result.foreign_runner = next(foreign, None)
        return result
    runner = _runner(path, list(origins.values()), hints, project)
    if runner not in SUPPORTED_RUNNERS and runner != "unknown":
        result.foreign_runner = runner
        return result
    tests.sort(key=lambda test: test.line)
    result.tests = [ListedTest(path, test.line, test.name, runner) for test in tests]
    for test in tests:
        result.declarations[test.home].add(test.declared.name)
    return result


def _own_tests(path: str, scans: Scans, symbols: Symbols) -> Iterator[_Test]:
    """A test in a function that some suite calls is listed under that suite instead."""
    called = symbols.called_suites.get(path, ())
    elsewhere = {test for function in called for test in _tests_in(function, scans)}
    for test in scans[path].tests:
        if not elsewhere or test not in elsewhere:
            yield _Test(test.name, test.line, path, test)


def _shared_tests(path: str, scans: Scans, symbols: Symbols) -> Iterator[_Test]:
    for suite, line, function in symbols.shared_suites.get(path, ()):
        for test in _tests_in(function, scans):
            name = f"{suite} > {test.name}" if suite else test.name
            yield _Test(name, test.line if function.path == path else line, function.path, test)


def _tests_in(function: Found, scans: Scans) -> list[DeclaredTest]:
    lines = {test.line for test in (function.definition.members or {}).values()}
    return [test for test in scans[function.path].tests if test.line in lines]


def _origin_behind(declarer: str, path: str, symbols: Symbols) -> str:
    """The global or the package's export that a declarer leads to. Empty if it leads to neither."""
    if _module(declarer) in RUNNER_MODULES:
        return declarer
    symbol = symbols.resolve(declarer, path)
    return symbol.origin if isinstance(symbol, Outside) else ""


def _is_test_function(origin: str) -> bool:
    is_a_runners = origin.startswith("|") or _module(origin) in RUNNER_MODULES
    return is_a_runners and _TEST_FUNCTION.match(origin.rpartition("|")[2]) is not None


def _runner(path: str, origins: list[str], hints: tuple[str, ...], project: Project) -> str:
    for origin in origins:
        if runner := RUNNER_MODULES.get(_module(origin)):
            return runner
    if "playwright" in hints and not any(origin.startswith("|") for origin in origins):
        return "playwright"
    return project.javascript_runners.of_globals(path, hints)


def _module(origin: str) -> str:
    return origin.rpartition("|")[0]
