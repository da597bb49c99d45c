"""Plants a defect by rewriting one equality check of a sound test from a template.

In a template `{a}` and `{b}` are the two sides, `{check}`
is the check as it stood, and `IS(x)` and `EQUAL(x, y)` are checks in the test's own style.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from spirolo.calibration.defects.planting import Injector
from spirolo.calibration.editing.document import Document, Edit, Piece


class Equality(NamedTuple):
    statement: Piece
    actual: Piece
    expected: Piece
    is_form: str
    equal_form: str


# How an equality check opens, and that style's forms for truth and for equality.
_STYLES = {
    r"assert\b(?!\.)": (r"assert \1", r"assert \1 == \2"),
    r"self\.assertEqual\(": (r"self.assertTrue(\1)", r"self.assertEqual(\1, \2)"),
    r"assert\.(strict|deep|deepStrict)Equal\(": (r"assert.ok(\1);", r"assert.deepEqual(\1, \2);"),
    r"expect\(.*\)\.(toBe|toEqual)\(": (r"expect(\1).toBeTruthy();", r"expect(\1).toEqual(\2);"),
    r"expect\(.*\)\.to\.(equal|eql)\(": (r"expect(\1).to.be.ok;", r"expect(\1).to.eql(\2);"),
}


def equalities(document: Document, test: Piece) -> Iterator[Equality]:
    """The plain equality checks among the test's own statements."""
    body = document.body_of(test)
    for statement in body.children if body.role == "block" else ():
        code = document.source(statement)
        forms = next((f for opening, f in _STYLES.items() if re.match(opening, code, re.S)), None)
        if forms and not re.search(r"\b(await|yield)\b", code):
            sides = _sides(document, statement.children[0], code)
            yield from [Equality(statement, sides[0], sides[1], *forms)] if len(sides) == 2 else []


def _sides(document: Document, check: Piece, code: str) -> list[Piece]:
    if re.match(r"assert\b(?!\.)", code):
        left, right = (
            check.children
            if check.role == "compare" and len(check.children) == 2
            else (check, check)
        )
        return [left, right] if document.text[left.end : right.start].strip("() \n") == "==" else []
    opening = (piece for piece in check.walk() if piece.role == "call" and piece is not check)
    subject = next(opening, check).children[1:] if code.startswith("expect") else []
    return [*subject, *check.children[1:]] if check.role == "call" else []


def template(text: str, *, last: bool = False, where: str = "", number: bool = False) -> Injector:
    """`last`: only a test's closing check. `where`: text that the file must hold."""

    def plant(document: Document, test: Piece) -> Iterator[Edit]:
        for site in equalities(document, test) if where in document.text else ():
            expected = document.source(site.expected)
            is_last = site.statement is document.body_of(test).children[-1]
            if (last and not is_last) or (number and not re.fullmatch(r"[1-9]\d*", expected)):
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
