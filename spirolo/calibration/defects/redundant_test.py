"""Copies a test, and cuts the copy short after one of its checks."""

from __future__ import annotations

import re
from collections.abc import Iterator

from spirolo.calibration.defects.checks import equalities
from spirolo.calibration.defects.planting import Injectors
from spirolo.calibration.editing.document import Document, Edit, Piece


def _cut_short(document: Document, test: Piece) -> Iterator[Edit]:
    """The short test was written first, so it stands before the one that grew out of it."""
    title, body = document.title_of(test), document.body_of(test)
    whole, text = test.statement, document.text
    if not document.is_python and re.search(r"\bdone\b", text[title.end : body.start]):
        return  # It ends by a callback, which the short copy would never call.
    new_title = "test_basic_case" if document.is_python else '"basic case"'
    for check in equalities(document, test):
        if not check.is_last:
            copy = (
                text[whole.start : title.start]
                + new_title
                + text[title.end : check.statement.end]
                + ("" if document.is_python else text[body.children[-1].end : whole.end])
            )
            yield whole.prefixed(f"{copy}\n\n{document.indent_at(whole.start)}")


INJECTORS: Injectors = {language: {"prefix": _cut_short} for language in ("python", "javascript")}
