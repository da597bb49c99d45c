"""Finds the checks of a sound test that a defect can be planted in."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from spirolo.calibration.editing.document import Document, Piece, need

# How an equality check opens, and that style's forms for truth and for equality.
_STYLES = {
    r"assert\b(?!\.)": (r"assert \1", r"assert \1 == \2"),
    r"self\.assertEqual\(": (r"self.assertTrue(\1)", r"self.assertEqual(\1, \2)"),
    r"assert\.(strict|deep|deepStrict)Equal\(": (r"assert.ok(\1);", r"assert.deepEqual(\1, \2);"),
    r"expect\(.*\)\.(toBe|toEqual)\(": (r"expect(\1).toBeTruthy();", r"expect(\1).toEqual(\2);"),
    r"expect\(.*\)\.to\.(equal|eql)\(": (r"expect(\1).to.be.ok;", r"expect(\1).to.eql(\2);"),
}
_A_CHECK = re.compile(
    r"(?<![a-zA-Z])(assert|expect|verify|check|raises|warns|fail\b|should\.|done\b|waitFor)"
    r"|\b(get|find)(All)?By[A-Z]"
)
_OF_THE_LANGUAGE = re.compile(
    r"(len|str|repr|int|float|bool|list|set|tuple|dict|sorted|type|round|sum|getattr"
    r"|String|Number|Boolean|Array|Object|JSON|Math)\b"
)


class Equality(NamedTuple):
    statement: Piece
    actual: Piece
    expected: Piece
    is_form: str
    equal_form: str

    @property
    def is_last(self) -> bool:
        return self.statement is need(self.statement.parent, "body").children[-1]

    def truth(self, value: str) -> str:
        """A check that the value is true, written as the test writes its own."""
        return self.is_form.replace(r"\1", value)

    def equality(self, actual: str, expected: str) -> str:
        return re.sub(r"\\([12])", lambda n: actual if n[1] == "1" else expected, self.equal_form)


class Act(NamedTuple):
    """The call whose result a test compares with a literal, in its only check."""

    check: Equality
    call: Piece
    statement: Piece


def equalities(document: Document, test: Piece) -> Iterator[Equality]:
    """The plain equality checks among the test's own statements."""
    for statement in document.statements_of(test):
        code = document.source(statement)
        forms = next((f for opening, f in _STYLES.items() if re.match(opening, code, re.S)), None)
        if forms and not re.search(r"\b(await|yield)\b", code):
            sides = _sides(document, statement.children[0], code)
            if len(sides) == 2:
                yield Equality(statement, sides[0], sides[1], *forms)


def _sides(document: Document, check: Piece, code: str) -> list[Piece]:
    if re.match(r"assert\b(?!\.)", code):
        if check.role != "compare" or len(check.children) != 2:
            return []
        left, right = check.children
        return [left, right] if document.text[left.end : right.start].strip("() \n") == "==" else []
    opening = (piece for piece in check.walk() if piece.role == "call" and piece is not check)
    subject = next(opening, check).children[1:] if code.startswith("expect") else []
    return [*subject, *check.children[1:]] if check.role == "call" else []


def is_only_check(document: Document, test: Piece, check: Piece) -> bool:
    body = document.body_of(test)
    others = document.text[body.start : check.start], document.text[check.end : body.end]
    return not any(map(_A_CHECK.search, others))


def acts(document: Document, test: Piece) -> Iterator[Act]:
    """The call stands in the check, or is assigned just before it."""
    for site in equalities(document, test):
        if not site.is_last or not is_only_check(document, test, site.statement):
            continue
        call, statement = site.actual, site.statement
        earlier = document.body_of(test).children[-2:-1]
        if call.role == "name" and earlier:
            statement, name = earlier[0], re.escape(document.source(call))
            opening = re.match(rf"((const|let) )?{name} = (await )?", document.source(statement))
            start = statement.start + opening.end() if opening else -1
            call = next((p for p in statement.walk() if p.start == start), call)
        is_the_projects = not _OF_THE_LANGUAGE.match(document.source(call))
        if call.role == "call" and is_the_projects and _is_literal(document, site.expected):
            yield Act(site, call, statement)


def _is_literal(document: Document, value: Piece) -> bool:
    return all(
        piece.role in ("literal", "list", "other")
        and not re.search(r"[{,]\s*\w+\s*[,}]", document.source(piece))
        for piece in value.walk()
    )


def lines_at(document: Document, statement: Piece, *lines: str) -> str:
    return f"\n{document.indent_at(statement.start)}".join(lines)
