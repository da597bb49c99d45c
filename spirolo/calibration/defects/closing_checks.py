"""Finds the tests that rest on one check, where spoiling that check spoils the test."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from spirolo.calibration.defects.templates import Equality, equalities
from spirolo.calibration.editing.document import Document, Piece

_A_CHECK = re.compile(
    r"(?<![a-zA-Z])(assert|expect|verify|check|raises|warns|fail\b|should\.|done\b|waitFor)"
    r"|\b(get|find)(All)?By[A-Z]"
)
_OF_THE_LANGUAGE = re.compile(
    r"(len|str|repr|int|float|bool|list|set|tuple|dict|sorted|type|round|sum|getattr"
    r"|String|Number|Boolean|Array|Object|JSON|Math)\b"
)


class Act(NamedTuple):
    """The call whose result a test compares with a literal, in its only check."""

    check: Equality
    call: Piece
    statement: Piece


def is_only_check(document: Document, test: Piece, check: Piece) -> bool:
    body = document.body_of(test)
    others = document.text[body.start : check.start], document.text[check.end : body.end]
    return not any(map(_A_CHECK.search, others))


def closing_equalities(document: Document, test: Piece) -> Iterator[Equality]:
    for site in equalities(document, test):
        is_last = site.statement is document.body_of(test).children[-1]
        if is_last and is_only_check(document, test, site.statement):
            yield site


def acts(document: Document, test: Piece) -> Iterator[Act]:
    """The call stands in the check, or is assigned just before it."""
    for site in closing_equalities(document, test):
        call, statement = site.actual, site.statement
        earlier = document.body_of(test).children[-2:-1]
        if call.role == "name" and earlier:
            statement, name = earlier[0], re.escape(document.source(call))
            opening = re.match(rf"((const|let) )?{name} = (await )?", document.source(statement))
            start = statement.start + opening.end() if opening else -1
            call = next((p for p in statement.walk() if p.start == start), call)
        is_the_projects = not _OF_THE_LANGUAGE.match(document.source(call))
        if call.role == "call" and is_the_projects and is_literal(document, site.expected):
            yield Act(site, call, statement)


def is_literal(document: Document, value: Piece) -> bool:
    return all(
        piece.role in ("literal", "list", "other")
        and not re.search(r"[{,]\s*\w+\s*[,}]", document.source(piece))
        for piece in value.walk()
    )


def in_style(site: Equality, actual: str, expected: str) -> str:
    """An equality check, written as the test writes its own."""
    return re.sub(r"\\([12])", lambda side: actual if side[1] == "1" else expected, site.equal_form)


def lines_at(document: Document, statement: Piece, *lines: str) -> str:
    return f"\n{document.indent_at(statement.start)}".join(lines)
