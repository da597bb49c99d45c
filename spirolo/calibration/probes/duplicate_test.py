"""Both run the same project lines with the same arguments. An unrelated sibling does not."""

from __future__ import annotations

import re

from spirolo.calibration.editing.document import CannotEditError, Piece, need
from spirolo.calibration.probes.bench import Bench, Verdict
from spirolo.calibration.probes.traces import Subject, compare, related_tests

_LAYOUT = re.compile(r"""[\s'"`(),]""")


def probe(bench: Bench) -> Verdict:
    subjects = _rows if bench.pointer.kind == "repeated-row" else related_tests
    return compare(bench, *subjects(bench))


def _rows(bench: Bench) -> tuple[Subject, Subject, list[Subject]]:
    document, copy = bench.document, bench.piece
    table = need(copy.parent, "table")
    if table.role != "list":
        raise CannotEditError("the probe needs a table that is written as a list")
    name = document.source(table.parent.children[0]) if table.parent else ""
    naming = re.compile(rf"\b{re.escape(name)}\b")
    users = (test for test in document.tests if naming.search(document.heading_of(test)))
    test = need(table.around("test") or next(users, None), "test that uses the table")

    def only(row: Piece) -> Subject:
        """As often as there were rows, since a list of ids may have to match."""
        code = document.source(row)
        rows = ", ".join([f"({code})"] * len(table.children))
        return Subject(test, [table.replaced(f"[{rows}]")])

    on_line = [
        r
        for r in table.children
        if r.start < copy.start and _first_line(bench, r) in bench.pointer.related_lines
    ]
    code = _LAYOUT.sub("", document.source(copy))
    alike = [row for row in on_line if _LAYOUT.sub("", document.source(row)) == code]
    exact = [row for row in alike if document.source(row) == document.source(copy)]
    # Taking the wrong row of a line would refute a true finding.
    only_one = next((rows[0] for rows in (alike, on_line) if len(rows) == 1), None)
    original = need(exact[0] if exact else only_one, "row at the related line")
    others = [only(row) for row in table.children if row not in (copy, original)]
    return only(copy), only(original), others


def _first_line(bench: Bench, row: Piece) -> int:
    """A Python tuple's piece leaves its parentheses out."""
    before = bench.document.text[: row.start].rstrip()
    has_own = row.role == "list" and before.endswith("(") and bench.document.is_python
    return bench.document.line_of(len(before) - 1 if has_own else row.start)
