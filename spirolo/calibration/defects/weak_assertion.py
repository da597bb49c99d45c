"""Loosens the only check of a test."""

from __future__ import annotations

import re
from collections.abc import Iterator

from spirolo.calibration.defects.checks import acts, is_only_check, lines_at
from spirolo.calibration.defects.planting import Injectors
from spirolo.calibration.editing.document import Document, Edit, Piece

_LOOKS_UP = re.compile(r"(^|\.)_?(get|find|search|query|lookup|is|has)(?![a-z])\w*$")
_EXPECTS_AN_ERROR = re.compile(r"(pytest\.raises|self\.assertRaises(Regex)?)\(")
_THROWS = re.compile(r"(?<!\.not)(?<!\.not\.to)\.(toThrow(Error)?|throw|rejectedWith)$")


def _words(text: str) -> set[str]:
    return {word.lower() for word in re.findall(r"[A-Z]?[a-z]{3,}|\d+", text)}


def _exists_only(document: Document, test: Piece) -> Iterator[Edit]:
    """Where the test's own title speaks of the result, or has a word of the expected value."""
    for act in acts(document, test):
        stated = _words(document.source(act.check.expected))
        title = _words(document.name_of(test))
        is_stated = bool(stated) and not title.isdisjoint({*stated, "return", "returns"})
        if not is_stated or stated <= {"true", "false", "none", "null", "undefined"}:
            continue
        if _LOOKS_UP.search(document.callee_of(act.call)):
            continue
        actual = document.source(act.check.actual)
        if document.is_python:
            yield act.check.statement.replaced(f"assert {actual} is not None")
        elif ".toEqual(" in act.check.equal_form:
            yield act.check.statement.replaced(f"expect({actual}).toBeDefined();")
        else:
            yield act.check.statement.replaced(act.check.truth(actual))


def _any_exception(document: Document, test: Piece) -> Iterator[Edit]:
    for statement in document.body_of(test).children:
        call = statement.children[0] if document.source(statement).startswith("with ") else None
        opening = call and _EXPECTS_AN_ERROR.match(document.source(call))
        if call and opening and document.text[call.end] == ":":
            is_sound = not re.search(r"\b(Base)?Exception\b", document.source(call))
            if is_sound and is_only_check(document, test, call):
                yield call.replaced(f"{opening[1].removesuffix('Regex')}(Exception)")


def _any_throw(document: Document, test: Piece) -> Iterator[Edit]:
    """What the check asked of the error moves to the title, as the name of a class."""
    title = document.title_of(test)
    for statement in document.body_of(test).children:
        call = next(iter(statement.every("call")), None)
        if not call or len(call.children) != 2 or not is_only_check(document, test, statement):
            continue
        matcher, wanted = call.children
        if _THROWS.search(document.source(matcher)):
            named = re.fullmatch(r"\w+Error", document.source(wanted))
            renamed = f'"throws a {named[0] if named else "ValidationError"} for bad input"'
            yield Edit(
                title.start, call.end, f"{renamed}{document.text[title.end : matcher.end]}()"
            )


def _closing_constant(document: Document, test: Piece) -> Iterator[Edit]:
    for act in acts(document, test):
        check = act.check.statement
        constant = act.check.truth("True" if document.is_python else "true")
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
