"""Make the test fail: the run stays green. A test that does run, treated alike, turns it red.

For a test that is lost inside its file, `--command` runs the tests of `{file}` with the project's
own runner. For `unselected-file`, `undiscovered-folder` and `unquoted-globstar` it must not name
the file: it is the project's own test commands as they are written, joined by `&&`, with no option
that stops at the first failure. Those need not be green. An option that selects tests by title,
or that only collects them, keeps them short, since the probe makes files fail as they load.
"""

from __future__ import annotations

import os
import re
from itertools import groupby

from spirolo.calibration.editing.document import CannotEditError, Edit, Piece, open_document
from spirolo.calibration.probes.bench import MARKER, Bench, Verdict

_WHOLE_FILE = ("unselected-file", "undiscovered-folder", "unquoted-globstar")
_TEST_FILE = re.compile(r"^test.*\.py$|_test\.py$|[.-](test|spec)\.[cm]?[jt]sx?$")
_FOUND_NO_TEST = re.compile(
    r"(?m)no tests ran|^[= ]*\d+ warnings? in |Ran 0 tests|at least one test|No test (suite )?found"
)
_NEIGHBOURS = 12


def probe(bench: Bench) -> Verdict:
    return _of_file(bench) if bench.pointer.kind in _WHOLE_FILE else _of_test(bench)


def _of_test(bench: Bench) -> Verdict:
    """Nothing is switched off: another test may be what calls this one, or spends its rows."""
    document = bench.document
    lost = _lost(bench)
    failing = [edit for test in lost for edit in _failing(bench, test)]
    inside = {piece for test in lost for piece in (*test.walk(), *test.outward())}
    others = [
        edit for test in document.tests if test not in inside for edit in _failing(bench, test)
    ]
    before, probed = bench.run([]), bench.run(failing)
    if _shows(probed.output):
        return Verdict("refuted", "the test ran, and failed")
    # With no other test that runs, the control shows at least that the command loads the file.
    controls = filter(None, (others, bench.failing_on_load()))
    if not any(_shows(bench.run(control).output) for control in controls):
        return Verdict("not-run", "the command did not load the file")
    # pytest and Jest fail a file in which they find no test.
    if not before.is_green and not _FOUND_NO_TEST.search(before.output):
        return Verdict("not-run", "the file's tests are not green")
    if probed.is_green != before.is_green:
        return Verdict("inconclusive", "the edit itself broke the file")
    return Verdict("confirmed", "the failing test changed nothing, and the control turned it red")


def _lost(bench: Bench) -> list[Piece]:
    """The test or function at the finding, or all those of the class, suite or call there."""
    document = bench.document
    statements = document.root.statements()
    there = [p for p in statements if p.start <= bench.start < p.end]
    if not there:  # The finding is a whole line, from its margin.
        there = [p for p in statements if p.start >= bench.start][:1]
    for piece in reversed(there):
        if document.is_python and piece.role in ("test", "function"):
            return [piece]
        if found := piece.every("test") or piece.every("function"):
            return found
    raise CannotEditError("the probe found no test")


def _failing(bench: Bench, test: Piece) -> list[Edit]:
    document = bench.document
    body = document.body_of(test) if test.role == "test" else test.children[-1]
    return document.at_start(body, bench.failure)


def _shows(output: str) -> bool:
    """As an error, and not in code that the runner quotes."""
    return bool(re.search(rf"(?<!\([\"']){MARKER}", re.sub(r"\x1b\[[\d;]*m", "", output)))


def _of_file(bench: Bench) -> Verdict:
    path = bench.pointer.path
    if "{file}" in bench.command or os.path.basename(path) in bench.command:
        return Verdict("inconclusive", "the command names the file")
    document = bench.document
    # A file that loads may still give the runner no test.
    failing = [edit for test in document.tests for edit in bench.failing_first(test)]
    if _shows(bench.run(bench.failing_on_load()).output):
        if _shows(bench.run(failing).output):
            return Verdict("refuted", "the file's tests ran, and failed")
        return Verdict("inconclusive", "the command loads the file")
    broken = {}
    for neighbour in _neighbours(bench):
        other = open_document(neighbour, bench.text(neighbour))
        if other.root.children:
            broken[neighbour] = other.edited(other.at_start(other.root, bench.failure))
    if not _shows(bench.run_files(broken).output):
        return Verdict("not-run", "the command loaded none of the nearest test files")
    return Verdict("confirmed", "the command never loaded the file, and did load its neighbours")


def _neighbours(bench: Bench) -> list[str]:
    """The nearest test files, a few from each folder."""
    path, found = bench.pointer.path, []
    for _, files in groupby(bench.paths(r"node_modules|\..*"), os.path.dirname):
        alike = (file for file in files if file.endswith(".py") == path.endswith(".py"))
        found += [file for file in alike if _TEST_FILE.search(os.path.basename(file))][:3]
    others = sorted(set(found) - {path})
    return sorted(others, key=lambda p: -len(os.path.commonpath([p, path])))[:_NEIGHBOURS]
