"""Takes a UI test that finds an element, and leaves only an absence after its render."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import pairwise

from spirolo.calibration.defects.planting import Injectors
from spirolo.calibration.editing.document import Document, Edit, Piece

_RENDERS = re.compile(r"((const|let) [^=]+= )?(await )?render\w*\(")
_FINDS = re.compile(r"\bscreen\s*\.(get|find)(All)?By")
_ABSENCES = (
    'expect(screen.queryByText("Something went wrong")).not.toBeInTheDocument()',
    'expect(screen.queryByRole("alert")).toBeNull()',
    'expect(screen.queryAllByTestId("error-row")).toHaveLength(0)',
)


def _after_the_render(document: Document, test: Piece, checks: list[str]) -> Iterator[Edit]:
    body = document.body_of(test)
    for render, following in pairwise(document.statements_of(test)):
        if _RENDERS.match(document.source(render)):
            checks_later = "expect(" not in document.text[body.start : render.end]
            if checks_later and _FINDS.search(document.text, render.end, body.end):
                yield from (Edit(following.start, body.children[-1].end, f"{c};") for c in checks)
            return


def _only_absence(document: Document, test: Piece) -> Iterator[Edit]:
    return _after_the_render(document, test, list(_ABSENCES))


def _waits_for_absence(document: Document, test: Piece) -> Iterator[Edit]:
    is_async = re.search(r"\basync\b", document.heading_of(test))
    waiting = "await" if is_async else "return"
    forms = _ABSENCES if "waitFor(" in document.text else ()
    return _after_the_render(document, test, [f"{waiting} waitFor(() => {f})" for f in forms])


INJECTORS: Injectors = {
    "javascript": {"only-absence": _only_absence, "waits-for-absence": _waits_for_absence}
}
