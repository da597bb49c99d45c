"""Make the fixture fail whenever it is set up: no test meets it. A used one treated alike is met.

It is made to request a fixture that does not exist, which shows in pytest's `--setup-plan`. So the
plan covers every test that can see it, and only files that may request it at run time really run.

The command is pytest's, without xdist. `{file}` becomes paths and options, so it stands last.
"""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

from spirolo.calibration.editing.document import Document, Edit, Piece, need
from spirolo.calibration.probes import python_files
from spirolo.calibration.probes.bench import Bench, UnsettledError, Verdict

_MISSING = "spirolo_probe"
_MET = f"fixture '{_MISSING}' not found"
_OPTIONS = ("--continue-on-collection-errors", "--maxfail=0", "--tb=short", "--color=no")
_PLANNED = re.compile(r"^ +(\S+\.py)::.*?(?: ?\(fixtures used: (.*)\).*)?$", re.M)
_FIXTURE = re.compile(
    r"^( *)@[\w.]*fixture\b(.*?)^\1(?:async )?def (\w+)(.*?)(?=^ {0,4}(?:@|class |def )|\Z)",
    re.M | re.S,
)
_BY_STRING = re.compile(r"getfixture|lazy_fixture|pytest_bdd|pytest_cases")
_FILES_A_FIXTURE = 3


class _Fixture(NamedTuple):
    name: str
    code: str


def probe(bench: Bench) -> Verdict:
    path, document = bench.pointer.path, bench.document
    function = need(bench.piece.around("function"), "fixture at the finding")
    texts = python_files.texts_in(bench)
    scope = python_files.scope_of(path, texts)
    tests = {test: texts[test] for test in python_files.tests_in(scope, texts)}
    shared = [
        f for p, text in texts.items() if p == path or p not in tests for f in _fixtures(text)
    ]
    edited = {path: document.edited([_failing(document, function)])}

    plan = bench.run_files(edited, *filter(None, scope), "--setup-plan", *_OPTIONS).output
    if _MET in plan:
        return Verdict("refuted", "pytest plans to set the fixture up")
    planned = _planned(plan, tests)
    if not planned:
        raise UnsettledError("not-run", "pytest collects no test that can see the fixture")
    names = _with_dependents(_name_of(document, function), shared)
    concerned = [test for test, text in tests.items() if _mentions(names, text)]
    if any(test not in planned and "def test" in tests[test] for test in concerned):
        raise UnsettledError("inconclusive", "a file that names the fixture is not collected")

    if running := _requesting_at_run_time(names, shared, tests, planned):
        result = bench.run_files(edited, *running, *_OPTIONS)
        if _MET in result.output:
            return Verdict("refuted", "a test requests the fixture as it runs")
        if not result.is_green:
            raise UnsettledError("not-run", "tests that request fixtures as they run are not green")
    if not _control_is_met(bench, function, planned):
        raise UnsettledError("inconclusive", "a used fixture, treated alike, was not met")
    return Verdict("confirmed", "no test met the failing fixture, and a used one was met")


def _fixtures(text: str) -> Iterator[_Fixture]:
    for match in _FIXTURE.finditer(text) if "fixture" in text else ():
        given = re.search(r"""\bname\s*=\s*['"](\w+)""", match[2])
        yield _Fixture(given[1] if given else match[3], match[4])


def _name_of(document: Document, function: Piece) -> str:
    code = document.indent_at(function.start) + document.source(function)
    return next((fixture.name for fixture in _fixtures(code)), document.name_of(function))


def _failing(document: Document, function: Piece) -> Edit:
    """The new parameter follows `self`, and the mocks that decorators pass."""
    title = document.title_of(function)
    heading = document.text[title.end : document.body_of(function).start]
    is_method = re.match(r"\(\s*(self|cls)\b", heading)
    passed = document.text[function.start : title.start].count("patch")
    leading = re.match(
        rf"\((\s*\w+(: [\w.]+)?\s*(,|(?=\)))){{0,{bool(is_method) + passed}}}", heading
    )
    before = leading[0] if leading else "("
    position = title.end + len(before)
    return Edit(position, position, f"{'' if before[-1] in '(,' else ','} {_MISSING}, ")


def _planned(plan: str, tests: dict[str, str]) -> dict[str, set[str]]:
    """The fixtures that each file's tests get. The plan's paths start at pytest's root folder."""
    by_file: dict[str, set[str]] = {}
    for shown, used in _PLANNED.findall(plan):
        by_file.setdefault(posixpath.normpath(shown), set()).update(used.split(", "))
    return {
        test: used
        for shown, used in by_file.items()
        for test in tests
        if f"/{test}".endswith(f"/{shown}")
    }


def _mentions(names: set[str], text: str) -> bool:
    return any(name in text and re.search(rf"\b{name}\b", text) for name in names)


def _with_dependents(name: str, fixtures: list[_Fixture]) -> set[str]:
    names = {name}
    while more := {f.name for f in fixtures if f.name not in names and _mentions(names, f.code)}:
        names |= more
    return names


def _requesting_at_run_time(
    names: set[str], shared: list[_Fixture], tests: dict[str, str], planned: dict[str, set[str]]
) -> list[str]:
    quoted = re.compile(rf"""['"]({"|".join(names)})['"]""")
    found = {t for t in planned if _BY_STRING.search(tests[t]) or quoted.search(tests[t])}
    for fixture in shared:
        if _BY_STRING.search(fixture.code):
            found.update([t for t in planned if fixture.name in planned[t]][:_FILES_A_FIXTURE])
    return sorted(found)


def _control_is_met(bench: Bench, function: Piece, planned: dict[str, set[str]]) -> bool:
    """The file's other fixtures, or else a new one that every test uses."""
    document, path = bench.document, bench.pointer.path
    siblings = {
        piece: _name_of(document, piece)
        for piece in document.root.every("function")
        if piece is not function and re.match(r"@[\w.]*fixture\b", document.source(piece))
    }
    users = [test for test, used in planned.items() if not used.isdisjoint(siblings.values())]
    alike = document.edited(_failing(document, sibling) for sibling in siblings)
    added = f"\n@__import__('pytest').fixture(autouse=True)\ndef spirolo_used({_MISSING}): pass\n"
    controls = ((alike, users), (document.text + added, list(planned)))
    plans = (
        bench.run_files({path: text}, *files[:_FILES_A_FIXTURE], "--setup-plan", *_OPTIONS)
        for text, files in controls
        if files
    )
    return any(_MET in plan.output for plan in plans)
