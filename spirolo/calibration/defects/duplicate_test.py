"""Copies a test, or a row of its table."""

from __future__ import annotations

from collections.abc import Iterator

from spirolo.calibration.defects.checks import equalities
from spirolo.calibration.defects.planting import Injectors
from spirolo.calibration.editing.document import Document, Edit, Piece


def _copied(document: Document, test: Piece) -> Iterator[Edit]:
    whole, title, text = test.statement, document.title_of(test), document.text
    if any(equalities(document, test)):
        new_title = "test_another_case" if document.is_python else '"another case"'
        copy = text[whole.start : title.start] + new_title + text[title.end : whole.end]
        yield whole.suffixed(f"\n\n{document.indent_at(whole.start)}{copy}")


def _row_repeated(document: Document, test: Piece) -> Iterator[Edit]:
    heading = (call for call in test.every("call") if call.start < document.title_of(test).start)
    for call in heading:
        is_table = document.callee_of(call).endswith((".parametrize", ".each"))
        table = call.children[-1]
        # A list of ids is no table, and one more row would not fit it.
        has_ids = "ids=[" in document.source(call).replace(" ", "")
        if is_table and not has_ids and table.role == "list" and len(table.children) > 1:
            first, second = table.children[:2]
            # From the first row to the second, so that their parentheses and comma come along.
            yield second.prefixed(document.text[first.start : second.start])


INJECTORS: Injectors = {
    language: {"same-body": _copied, "repeated-row": _row_repeated}
    for language in ("python", "javascript")
}
