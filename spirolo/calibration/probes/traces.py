"""Compares the project lines that two tests run, and the arguments that they pass.

Each runs alone, in a process of its own, so that neither warms a cache for the other.
"""

from __future__ import annotations

import json
import re
import tempfile
from typing import NamedTuple

from spirolo.calibration.editing.document import Edit, Piece, first_of
from spirolo.calibration.editing.javascript import JavaScriptDocument
from spirolo.calibration.editing.python import PythonDocument
from spirolo.calibration.probes.bench import Bench, UnsettledError, Verdict, from_runtime, script

_NOT_TO_WRAP = re.compile(r"(require|import|\w+\.(do)?[mM]ock|\w+\.hoisted)$|Snapshot$")
# Temporary paths hold the test's name, and addresses and clocks differ from run to run.
_NOISE = re.compile(
    rf"(/tmp|{re.escape(tempfile.gettempdir())})/[^'\"\\]*|0x[0-9a-f]+|\d{{9,}}(\.\d+)?"
)
_NAME_IN_A_FOLDER = 30  # How much of a test's name pytest puts in its `tmp_path`.
_MOST_RUNS = 6
_SIBLINGS_TRIED = 3


class Subject(NamedTuple):
    test: Piece
    edits: list[Edit]


def compare(bench: Bench, copy: Subject, original: Subject, others: list[Subject]) -> Verdict:
    names = _names(bench, copy.test, original.test)
    traces: tuple[list[set[str]], list[set[str]]] = [], []
    # More runs tell what differs from what merely varies, which two runs may show by chance.
    for runs in range(1, _MOST_RUNS + 1):
        for seen, subject in zip(traces, (copy, original), strict=True):
            seen.append(_trace(bench, subject, names))
        is_steady = runs > 2 and all(trace == seen[0] for seen in traces for trace in seen)
        if is_steady or not _differ(*traces):
            break
    if _differ(*traces):
        return Verdict("refuted", "the two run other lines, or with other arguments")
    for other in others[:_SIBLINGS_TRIED]:
        try:
            if _differ(traces[0], [_trace(bench, other, names)]):
                return Verdict("confirmed", "the two traces are equal, and a sibling's differs")
        except UnsettledError:
            continue
    raise UnsettledError("inconclusive", "no sibling gave another trace")


def _names(bench: Bench, *tests: Piece) -> re.Pattern[str]:
    """Left out of every trace alike, since one test's name may be part of what both pass on."""
    titles = {bench.document.name_of(test) for test in tests}
    names = {t[:size] for t in titles if t.startswith("test") for size in (None, _NAME_IN_A_FOLDER)}
    choices = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
    return re.compile(rf"({choices})(\[[^\]]*\])?" if names else "")


def _differ(first: list[set[str]], second: list[set[str]]) -> bool:
    """One always does something that the other never does."""
    pairs = ((first, second), (second, first))
    return any(set.intersection(*always) - set.union(*ever) for always, ever in pairs)


def related_tests(bench: Bench) -> tuple[Subject, Subject, list[Subject]]:
    """The finding's test, the one at its related line, and the others from near to far."""
    document, copy = bench.document, bench.test
    tests, lines = document.tests, bench.pointer.related_lines
    on_line = (t for t in tests if document.line_of(document.title_of(t).start) in lines)
    original = first_of(on_line, "test at the related line")
    others = sorted(
        (t for t in tests if t not in (copy, original)), key=lambda t: abs(t.start - copy.start)
    )
    return Subject(copy, []), Subject(original, []), [Subject(test, []) for test in others]


def _trace(bench: Bench, subject: Subject, names: re.Pattern[str]) -> set[str]:
    output = bench.scratch / "trace"
    output.write_text("")
    edits = [
        *bench.alone(subject.test),
        *subject.edits,
        *_tracing(bench, subject.test, str(output)),
    ]
    is_green = bench.run(edits).is_green
    events = {_NOISE.sub("", names.sub("", event)) for event in output.read_text().splitlines()}
    if not is_green or not events:
        raise UnsettledError("not-run", "the test does not run green on its own")
    return events


def _tracing(bench: Bench, test: Piece, output: str) -> list[Edit]:
    document = bench.document
    if isinstance(document, PythonDocument):
        return [document.decorated(test, f"{from_runtime('traced')}({output!r})")]
    assert isinstance(document, JavaScriptDocument)
    body = document.body_of(test)
    settings = f"{json.dumps(output)}, {json.dumps(bench.pointer.path)}"
    start = f"({script('trace.js')})({settings})"
    edits = document.enclosed(
        body, f"const spirolo = {start}; try {{", "} finally { spirolo.end(); }"
    )
    for call in body.every("call"):
        callee, *arguments = call.children
        for argument in () if _NOT_TO_WRAP.search(document.source(callee)) else arguments:
            is_tag = argument.start == callee.end
            is_spread = document.source(argument).startswith("...")
            if not (argument.role == "function" or is_tag or is_spread):
                edits += argument.wrapped("spirolo.note(", ")")
    return edits
