"""The short test runs what the longer one runs up to the same statement. A sibling does not.

The longer test stays whole, so that whatever in its rest acts on its opening still does.
"""

from __future__ import annotations

from spirolo.calibration.editing.document import Document, Piece
from spirolo.calibration.probes.bench import Bench, Verdict
from spirolo.calibration.probes.traces import Subject, compare, related_tests


def probe(bench: Bench) -> Verdict:
    short, longer, others = related_tests(bench)
    count = len(_statements(bench.document, short.test))
    if not 0 < count < len(_statements(bench.document, longer.test)):
        return Verdict("inconclusive", "the related test has no more statements than this one")
    first, second = (_traced_for(count, bench.document, each.test) for each in (short, longer))
    # In a file of two tests, the rest of the longer one is what can differ.
    return compare(bench, first, second, [*others[:2], longer])


def _statements(document: Document, test: Piece) -> list[Piece]:
    body = document.body_of(test)
    if body.role != "block":
        return [body]
    return [statement for statement in body.children if not _is_docstring(statement)]


def _is_docstring(statement: Piece) -> bool:
    return [(child.role, child.start) for child in statement.children] == [
        ("literal", statement.start)
    ]


def _traced_for(count: int, document: Document, test: Piece) -> Subject:
    last = _statements(document, test)[count - 1]
    if not last.is_statement:
        return Subject(test, [])
    stop = "__import__('sys').settrace(None)" if document.is_python else ";spirolo.end();"
    return Subject(test, [document.after(last, stop)])
