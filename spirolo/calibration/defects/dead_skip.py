"""Switches a sound test off."""

from __future__ import annotations

import re
from collections.abc import Iterator

from spirolo.calibration.defects.checks import equalities
from spirolo.calibration.defects.planting import Injector, Injectors
from spirolo.calibration.editing.document import Document, Edit, Piece


def _decorated(decorator: str) -> Injector:
    def plant(document: Document, test: Piece) -> Iterator[Edit]:
        if "\nimport pytest\n" in document.text and any(equalities(document, test)):
            yield from document.before(test, decorator)

    return plant


def _modified(modifier: str, where: str = "") -> Injector:
    def plant(document: Document, test: Piece) -> Iterator[Edit]:
        callee = test.children[0]
        # A focus on a file's only test keeps nothing from running, and an issue may track a skip.
        is_harmless = (
            len(document.tests) < 2 if modifier == ".only" else re.search(r"#\d", document.text)
        )
        if (
            not is_harmless
            and callee.role == "name"
            and where in document.text
            and any(equalities(document, test))
        ):
            yield callee.suffixed(modifier)

    return plant


INJECTORS: Injectors = {
    "python": {
        "unconditional-skip": _decorated('@pytest.mark.skip(reason="broken")'),
        "constant-condition": _decorated(
            '@pytest.mark.skipif(__name__ == "a" or "b", reason="host")'
        ),
        "lax-xfail": _decorated('@pytest.mark.xfail(reason="broken", strict=False)'),
    },
    "javascript": {
        "unconditional-skip": _modified(".skip"),
        "constant-condition": _modified(
            '.skipIf(process.platform === "win32" || "darwin")', "vitest"
        ),
        "focus": _modified(".only"),
    },
}
