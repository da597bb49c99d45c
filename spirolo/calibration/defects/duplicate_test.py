"""Copies a test, or a row of its table."""

from __future__ import annotations

from collections.abc import Iterator

from spirolo.calibration.defects.planting import Injectors
from spirolo.calibration.defects.templates import equalities
from spirolo.calibration.editing.document import Document, Edit, Piece


def _copied(document: Document, test: Piece) -> Iterator[Edit]:
    whole = test if document.is_python else test.statement
    title = document.title_of(test)
    if any(equalities(document, test)):
        new_title = "test_another_case" if document.is_python else '"another case"'
        copy = (
            document.text[whole.start : title.start]
            + new_title
            + document.text[title.end : whole.end]
        )
        yield Edit(whole.end, whole.end, f"\n\n{document.indent_at(whole.start)}{copy}")


def _row_repeated(document: Document, test: Piece) -> Iterator[Edit]:
    heading = (
        p for p in test.walk() if p.role == "call" and p.start < document.title_of(test).start
    )
    for call in heading:
        is_table = document.source(call.children[0]).endswith((".parametrize", ".each"))
        table = call.children[-1]
        # A list of ids is no table, and one more row would not fit it.
        has_ids = "ids=[" in document.source(call).replace(" ", "")
        if is_table and not has_ids and table.role == "list" and len(table.children) > 1:
            first, second = table.children[:2]
            # From the first row to the second, so that their parentheses and comma come along.
            yield Edit(second.start, second.start, document.text[first.start : second.start])


INJECTORS: Injectors = {
    language: {"same-body": _copied, "repeated-row": _row_repeated}
    for language in ("python", "javascript")
}
