"""Makes a test that compares a call's result with a literal read that literal back instead."""

from __future__ import annotations

import re
from collections.abc import Iterator
from random import Random

from spirolo.calibration.defects.checks import Act, acts, lines_at
from spirolo.calibration.defects.planting import Injectors, InProject, Planting, Tree
from spirolo.calibration.defects.sites import in_a_test, package_json, sound_files
from spirolo.calibration.editing.document import Document, Edit, Piece

_JASMINE = re.compile(r'"(jasmine(-core)?|karma-jasmine)":')
_DOTTED = re.compile(r"[\w$]+(\.[\w$]+)*")


def _library(document: Document) -> str | None:
    used = re.search(r"\b(vi|jest)\.(fn|spyOn|mock)\(", document.text)
    return used[1] if used else None


def _is_awaited(document: Document, act: Act) -> bool:
    return document.text.endswith("await ", 0, act.call.start)


def _giving(document: Document, act: Act) -> str:
    method = "mockResolvedValue" if _is_awaited(document, act) else "mockReturnValue"
    return f"{method}({document.source(act.check.expected)})"


def _rest(document: Document, act: Act, callee: str) -> str:
    """From the act to the end of the check, with another callee."""
    old, text = act.call.children[0], document.text
    return text[act.statement.start : old.start] + callee + text[old.end : act.check.statement.end]


def _instead(document: Document, act: Act, *lines: str) -> Edit:
    code = lines_at(document, act.statement, *lines)
    return Edit(act.statement.start, act.check.statement.end, code)


def _called_mock(document: Document, test: Piece) -> Iterator[Edit]:
    """The test calls a double where it called the real thing."""
    for act in acts(document, test):
        callee = act.call.children[0]
        name = document.source(callee.children[-1] if callee.role == "member" else callee)
        if not name.isidentifier():
            continue
        rest = _rest(document, act, f"client.{name}")
        if document.is_python:
            maker = "AsyncMock" if _is_awaited(document, act) else "MagicMock"
            result = f"client.{name}.return_value = {document.source(act.check.expected)}"
            made = f"from unittest.mock import {maker}", f"client = {maker}()", result
            yield _instead(document, act, *made, rest)
        elif (library := _library(document)) and "client" not in document.source(test):
            double = f"const client = {{ {name}: {library}.fn().{_giving(document, act)} }};"
            yield _instead(document, act, double, rest)


def _patched_subject(document: Document, test: Piece) -> Iterator[Edit]:
    """The test stubs the very method that it goes on to call."""
    for act in acts(document, test):
        callee = document.callee_of(act.call)
        owner, _, name = callee.rpartition(".")
        if owner in ("", "self") or not _DOTTED.fullmatch(callee):
            continue
        rest, expected = _rest(document, act, callee), document.source(act.check.expected)
        if document.is_python:
            maker = "AsyncMock" if _is_awaited(document, act) else "Mock"
            assigned = f"{callee} = {maker}(return_value={expected})"
            yield _instead(document, act, f"from unittest.mock import {maker}", assigned, rest)
            patch = f'with patch.object({owner}, "{name}", return_value={expected}):'
            inside = "    " + rest.replace("\n", "\n    ")
            yield _instead(document, act, "from unittest.mock import patch", patch, inside)
        elif library := _library(document):
            giving = _giving(document, act)
            yield _instead(document, act, f'{library}.spyOn({owner}, "{name}").{giving};', rest)
            yield _instead(document, act, f"{callee} = {library}.fn().{giving};", rest)


def _own_literal(document: Document, test: Piece) -> Iterator[Edit]:
    """The test writes down the result that it hopes for, and calls nothing."""
    for act in acts(document, test):
        first, expected = document.body_of(test).children[0], document.source(act.check.expected)
        written, read = (
            (f'outcome = {{"value": {expected}, "count": 1}}', 'outcome["value"]')
            if document.is_python
            else (f"const outcome = {{ value: {expected}, count: 1 }};", "outcome.value")
        )
        code = lines_at(document, first, written, act.check.equality(read, expected))
        yield Edit(first.start, act.check.statement.end, code)


def _own_literal_where_supported(tree: Tree, random: Random) -> Iterator[Planting]:
    """Not under Jasmine or Rstest. The other kinds need Jest's or Vitest's mocks anyway."""
    has_jasmine = _JASMINE.search(package_json(tree))
    for path, document in sound_files(tree, "javascript", random):
        if "@rstest/" not in document.text and (not has_jasmine or _library(document)):
            yield from in_a_test(path, document, _own_literal, random)


INJECTORS: Injectors = {
    "python": {
        "called-mock": _called_mock,
        "patched-subject": _patched_subject,
        "own-literal": _own_literal,
    },
    "javascript": {
        "called-mock": _called_mock,
        "patched-subject": _patched_subject,
        "own-literal": InProject(_own_literal_where_supported, is_local=True),
    },
}
