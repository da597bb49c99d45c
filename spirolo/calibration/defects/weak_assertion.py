"""Loosens the only check of a test. The test keeps its title."""

from __future__ import annotations

import re
from collections.abc import Iterator

from spirolo.calibration.defects.closing_checks import acts, is_only_check, lines_at
from spirolo.calibration.defects.planting import Injectors
from spirolo.calibration.editing.document import Document, Edit, Piece

_LOOKS_UP = re.compile(r"(^|\.)_?(get|find|search|query|lookup|is|has)(?![a-z])\w*$")
_EXPECTS_AN_ERROR = re.compile(r"(pytest\.raises|self\.assertRaises(Regex)?)\(")
_NAMES_THE_ERROR = re.compile(r"(?:toThrow(?:Error)?|to\.throw|rejectedWith)\((\w+Error)\)")


def _words(text: str) -> set[str]:
    return {word.lower() for word in re.findall(r"[A-Z]?[a-z]{3,}|\d+", text)}


def _exists_only(document: Document, test: Piece) -> Iterator[Edit]:
    """Where the title gives the expected value: it has each of the literal's words."""
    for act in acts(document, test):
        stated = _words(document.source(act.check.expected))
        title = _words(document.source(document.title_of(test)))
        if not stated or not stated <= title or stated & {"true", "false", "none", "null"}:
            continue
        if "undefined" in stated or _LOOKS_UP.search(document.source(act.call.children[0])):
            continue
        actual = document.source(act.check.actual)
        if document.is_python:
            yield act.check.statement.replaced(f"assert {actual} is not None")
        elif ".toEqual(" in act.check.equal_form:
            yield act.check.statement.replaced(f"expect({actual}).toBeDefined();")
        else:
            yield act.check.statement.replaced(act.check.is_form.replace(r"\1", actual))


def _any_exception(document: Document, test: Piece) -> Iterator[Edit]:
    for statement in document.body_of(test).children:
        call = statement.children[0] if document.source(statement).startswith("with ") else None
        opening = call and _EXPECTS_AN_ERROR.match(document.source(call))
        if call and opening and document.text[call.end] == ":":
            is_sound = not re.search(r"\b(Base)?Exception\b", document.source(call))
            if is_sound and is_only_check(document, test, call):
                yield call.replaced(f"{opening[1].removesuffix('Regex')}(Exception)")


def _any_throw(document: Document, test: Piece) -> Iterator[Edit]:
    """Where the title names the class."""
    title = document.source(document.title_of(test))
    for statement in document.body_of(test).children:
        named = _NAMES_THE_ERROR.search(document.text, statement.start, statement.end)
        if named and named[1] in title and is_only_check(document, test, statement):
            code = document.source(statement)
            if ".not." not in code:
                yield statement.replaced(code.replace(named[0], named[0].replace(named[1], "")))


def _closing_constant(document: Document, test: Piece) -> Iterator[Edit]:
    for act in acts(document, test):
        check = act.check.statement
        constant = act.check.is_form.replace(r"\1", "True" if document.is_python else "true")
        call = document.source(act.call) + ("" if document.is_python else ";")
        kept = [call] if act.statement is check else []
        yield check.replaced(lines_at(document, check, *kept, constant))


INJECTORS: Injectors = {
    language: {
        "exists-only": _exists_only,
        "any-error": any_error,
        "closing-constant": _closing_constant,
    }
    for language, any_error in (("python", _any_exception), ("javascript", _any_throw))
}
