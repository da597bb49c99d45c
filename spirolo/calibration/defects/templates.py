"""Plants a defect by rewriting one equality check of a sound test from a template.

In a template `{a}` and `{b}` are the two sides, `{check}` is the check as it stood, and `IS(x)`
and `EQUAL(x, y)` are checks in the test's own style.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from spirolo.calibration.defects.checks import equalities
from spirolo.calibration.defects.planting import Injector
from spirolo.calibration.editing.document import Document, Edit, Piece


def template(text: str, *, last: bool = False, where: str = "", number: bool = False) -> Injector:
    """`last`: only a test's closing check. `where`: text that the file must hold.

    `number`: only a check that expects a positive whole number.
    """

    def plant(document: Document, test: Piece) -> Iterator[Edit]:
        for site in equalities(document, test) if where in document.text else ():
            expected = document.source(site.expected)
            if (last and not site.is_last) or (number and not re.fullmatch(r"[1-9]\d*", expected)):
                continue
            code = re.sub(r"IS\((.*)\)$", site.is_form, text, flags=re.M)
            code = re.sub(r"EQUAL\((.*), (.*)\)$", site.equal_form, code, flags=re.M)
            code = code.replace("\n", "\n" + document.indent_at(site.statement.start))
            parts = {
                "{a}": f"({document.source(site.actual)})",
                "{b}": f"({expected})",
                "{check}": document.source(site.statement),
            }
            yield site.statement.replaced(_filled(code, parts))

    return plant


def _filled(code: str, parts: dict[str, str]) -> str:
    return re.sub("|".join(map(re.escape, parts)), lambda match: parts[match[0]], code)
