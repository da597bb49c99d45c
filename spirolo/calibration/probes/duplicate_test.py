"""Both run the same project lines with the same arguments. An unrelated sibling does not.

Each runs alone, in a process of its own, so that neither warms a cache for the other.
"""

from __future__ import annotations

import json
import re
from pathlib import Path
from typing import NamedTuple

from spirolo.calibration.editing.document import CannotEditError, Edit, Piece, need
from spirolo.calibration.editing.javascript import JavaScriptDocument
from spirolo.calibration.probes.bench import Bench, UnsettledError, Verdict, from_runtime

_HERE = Path(__file__).parent
_NOT_TO_WRAP = re.compile(r"(require|import|\w+\.(do)?[mM]ock|\w+\.hoisted)$|Snapshot$")
# Temporary paths hold the test's name, and addresses and clocks differ from run to run.
_NOISE = re.compile(r"/tmp/[^'\"\\]*|0x[0-9a-f]+|\d{9,}(\.\d+)?")
_SIBLINGS_TRIED = 3


class _Subject(NamedTuple):
    test: Piece
    edits: list[Edit]


def probe(bench: Bench) -> Verdict:
    copy, original, others = _rows(bench) if bench.pointer.kind == "repeated-row" else _tests(bench)
    traces = [[_trace(bench, copy)], [_trace(bench, original)]]
    if traces[0] != traces[1]:
        # A second run of each tells what differs from what merely varies.
        traces = [[*traces[0], _trace(bench, copy)], [*traces[1], _trace(bench, original)]]
    if _differ(*traces):
        return Verdict("refuted", "the two run other lines, or with other arguments")
    for other in others[:_SIBLINGS_TRIED]:
        try:
            if _differ(traces[0], [_trace(bench, other)]):
                return Verdict("confirmed", "the two traces are equal, and a sibling's differs")
        except UnsettledError:
            continue
    raise UnsettledError("inconclusive", "no sibling gave another trace")


def _differ(first: list[set[str]], second: list[set[str]]) -> bool:
    """One always does something that the other never does."""
    pairs = ((first, second), (second, first))
    return any(set.intersection(*always) - set.union(*ever) for always, ever in pairs)


def _tests(bench: Bench) -> tuple[_Subject, _Subject, list[_Subject]]:
    document, copy = bench.document, bench.test
    tests = document.tests
    on_line = (
        t
        for t in tests
        if document.line_of(document.title_of(t).start) in bench.pointer.related_lines
    )
    original = need(next(on_line, None), "test at the related line")
    others = sorted(
        (t for t in tests if t not in (copy, original)), key=lambda t: abs(t.start - copy.start)
    )
    return _Subject(copy, []), _Subject(original, []), [_Subject(test, []) for test in others]


def _rows(bench: Bench) -> tuple[_Subject, _Subject, list[_Subject]]:
    document, copy = bench.document, bench.piece
    table = need(copy.parent, "a table")
    if table.role != "list":
        raise CannotEditError("the probe needs a table that is written as a list")
    name = document.source(table.parent.children[0]) if table.parent else ""
    users = (
        t
        for t in document.tests
        if re.search(rf"\b{re.escape(name)}\b", document.text[t.start : document.body_of(t).start])
    )
    test = need(table.around("test") or next(users, None), "test that uses the table")

    def only(row: Piece) -> _Subject:
        """As often as there were rows, since a list of ids may have to match."""
        code = document.source(row)
        rows = ", ".join([f"({code})"] * len(table.children))
        return _Subject(test, [table.replaced(f"[{rows}]")])

    on_line = [
        r
        for r in table.children
        if r.start < copy.start and document.line_of(r.start) in bench.pointer.related_lines
    ]
    alike = (row for row in on_line if document.source(row) == document.source(copy))
    original = need(next(alike, None) or next(iter(on_line), None), "row at the related line")
    return (
        only(copy),
        only(original),
        [only(r) for r in table.children if r not in (copy, original)],
    )


def _trace(bench: Bench, subject: _Subject) -> set[str]:
    output = bench.scratch / "trace"
    output.write_text("")
    edits = [
        *bench.alone(subject.test),
        *subject.edits,
        *_tracing(bench, subject.test, str(output)),
    ]
    is_green = bench.run(edits).is_green
    title = bench.document.source(bench.document.title_of(subject.test)).strip("'\"`")
    events = {
        _NOISE.sub("", event.replace(title, "") if title.startswith("test") else event)
        for event in output.read_text().splitlines()
    }
    if not is_green or not events:
        raise UnsettledError("not-run", "the test does not run green on its own")
    return events


def _tracing(bench: Bench, test: Piece, output: str) -> list[Edit]:
    document = bench.document
    if not isinstance(document, JavaScriptDocument):
        title = document.title_of(test)
        line = document.text.rfind("\n", 0, title.start) + 1
        traced = f"{from_runtime('traced')}({output!r})"
        return [Edit(line, line, f"{document.indent_at(title.start)}@{traced}\n")]
    body = document.body_of(test)
    settings = f"{json.dumps(output)}, {json.dumps(bench.pointer.path)}"
    start = f"({(_HERE / 'trace.js').read_text()})({settings})"
    edits = document.around(
        body, f"const spirolo = {start}; try {{", "} finally { spirolo.end(); }"
    )
    for call in (piece for piece in body.walk() if piece.role == "call"):
        callee, *arguments = call.children
        for argument in () if _NOT_TO_WRAP.search(document.source(callee)) else arguments:
            is_tag = argument.start == callee.end
            if (
                argument.role != "function"
                and not is_tag
                and not document.source(argument).startswith("...")
            ):
                edits += [
                    Edit(argument.start, argument.start, "spirolo.note("),
                    Edit(argument.end, argument.end, ")"),
                ]
    return edits
