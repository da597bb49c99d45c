"""Reads the requests that name a fixture in a string, and the tables that stand in for one."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator
from typing import TYPE_CHECKING

from spirolo.model.expressions import COLLECTIONS, Expr
from spirolo.model.patterns import lazy_regex
from spirolo.model.runners import PYTEST_PLUGINS
from spirolo.model.source import SourceFile
from spirolo.model.statements import Function
from spirolo.rules.unused_tests.unused_fixture.facts import ANY_NAME, Facts, Fixture, Requests
from spirolo.rules.unused_tests.unused_fixture.scoping import identifiers, owner_of, step_in_scope

if TYPE_CHECKING:
    from tree_sitter import Node

_REQUESTERS = (
    b"usefixtures", b"getfixturevalue", b"getfuncargvalue", b"_get_active_fixturedef",
    b"lazy_fixture", b"fixture_ref", b"LazyFixture",
)  # fmt: skip
_NAME_LISTS = (b"fixturenames", b"funcargnames")
_ADDERS = ("append", "insert", "extend")
# Their functions take the names of fixtures in too many ways to tell strings apart.
_LIBRARIES = (
    b"pytest_lazy", b"pytest_cases", b"pytest_factoryboy", b"sybil", b"__signature__",
    b"pytest_bdd",
)  # fmt: skip
_STRING = lazy_regex(rb"""["']([A-Za-z_]\w*)[\w.]*["']""")
_PARAMETRIZED = lazy_regex(rb"""parametrize\(\s*(?:argnames=)?([\[(][^\])]*|["'][\w, ]*)""")
_LAMBDA = lazy_regex(rb"lambda ([\w, ]+):")
_WORD = lazy_regex(r"\w+")
_IN_A_DOCTEST = lazy_regex(rb"""getfixture\((?:["'](\w+)["'])?""")
_PLACEHOLDER = lazy_regex(r"\{[^{}]*\}|%\w")
_PLUGINS = lazy_regex(PYTEST_PLUGINS.encode() + rb"|import_plugin\((.*)")
_MODULE = lazy_regex(rb"""["']([\w.]+)["']""")
_ALIAS_LIMIT = 8


def read(file: SourceFile, facts: Facts, fixtures: dict[Function, Fixture]) -> None:
    if file.root.has_error:
        facts.loose.possible.update(_WORD.findall(file.source.decode()))
    if not file.contains(b"ixture", b"pytest"):
        return
    holders = _Holders(file, facts, fixtures)
    for node, requests in _requests(file):
        holders.at(node).add(requests)
    for name in _IN_A_DOCTEST.findall(file.source) if file.contains(b">>>") else ():
        facts.loose.add(Requests({name.decode()}) if name else Requests(patterns={ANY_NAME}))
    if file.contains(*_LIBRARIES):
        facts.loose.possible |= _strings(file.source)
        facts.loose.possible.update(_WORD.findall(b" ".join(_LAMBDA.findall(file.source)).decode()))
    if file.contains(b"def pytest_collect_file", b"def pytest_pycollect_makeitem"):
        facts.loose.possible |= _strings(file.source)
    facts.parametrized = set(_WORD.findall(b" ".join(_PARAMETRIZED.findall(file.source)).decode()))
    for call in _calls_of(file, b"parametrize") if file.contains(b"indirect") else ():
        if "indirect" in call.fields:  # The fixture may take its parameter for a name.
            holders.at(call.node).possible |= _strings(call.node.text or b"")
    if file.contains(b"pytest_plugins", b"import_plugin"):
        listed = b" ".join(b"".join(groups) for groups in _PLUGINS.findall(file.source))
        facts.plugins = {module.decode() for module in _MODULE.findall(listed)}


def _parametrized_names(mark: Expr) -> list[str]:
    """Empty if they are computed."""
    written = next(iter(mark.args), None) or mark.fields.get("argnames")
    if written is None or not (names := written.resolved()).is_literal:
        return []
    return [name for part in names.walk() for name in _WORD.findall(part.string or "")]


def given_directly(mark: Expr) -> list[str]:
    """The parameters that a mark gives values to, so that no fixture does."""
    if mark.method != "parametrize" or mark.base.origin != "pytest.mark.parametrize":
        return []
    args = mark.args
    if len(args) > 2 or any(arg.node.type == "dictionary_splat" for arg in args):
        return []
    names = _parametrized_names(mark)
    may_be_indirect = mark.step.function.file.contains(b"indirect")
    indirect = mark.fields.get("indirect") if may_be_indirect else None
    if indirect is None or indirect.truth is False:
        return names
    if indirect.shape in COLLECTIONS and indirect.is_literal:
        return [name for name in names if name not in {part.string for part in indirect.parts}]
    return []


def _strings(code: bytes) -> set[str]:
    return {name.decode() for name in set(_STRING.findall(code))}


def _mentions(file: SourceFile, word: bytes) -> Iterator[Expr]:
    """The names and members that are spelt so."""
    for node in identifiers(file, word) if file.contains(word) else ():
        parent = node.parent or node
        if parent.type not in ("dotted_name", "function_definition") and (
            step := step_in_scope(file, node)
        ):
            is_member = node == parent.child_by_field_name("attribute")
            yield file.expression(parent if is_member else node, step)


def _around(expr: Expr) -> Expr:
    return expr.step.function.file.expression(expr.node.parent or expr.node, expr.step)


def _calls_of(file: SourceFile, word: bytes) -> Iterator[Expr]:
    return (call for call in map(_around, _mentions(file, word)) if call.shape == "call")


def _requests(file: SourceFile) -> Iterator[tuple[Node, Requests]]:
    short = (b"lf",) if file.contains(b"pytest_lazy") else ()
    for word in (*_REQUESTERS, *short):
        for callee in _mentions(file, word):
            call = _around(callee)
            is_called = call.shape == "call" and call.base.node == callee.node
            given = [*call.args, *call.fields.values()] if is_called else [callee]
            yield callee.node, _named_by(given)
    for word in _NAME_LISTS:
        for names in _mentions(file, word):
            use = _around(names)
            use = _around(use) if use.shape == "index" else use
            if use.name in _ADDERS:
                yield names.node, _named_by(_around(use).args[-1:])
            elif use.shape == "assign" and use.node.start_byte == names.node.start_byte:
                yield names.node, _named_by(use.parts[-1:])


def _named_by(values: list[Expr]) -> Requests:
    requests = Requests()
    for value in values:
        _add_names(value, requests, _ALIAS_LIMIT)
    if values and ANY_NAME in requests.patterns:
        requests.possible |= _strings(values[0].step.function.file.source)
    return requests


def _add_names(written: Expr, requests: Requests, depth: int) -> None:
    value = written.resolved()
    parts: list[Expr] = []
    if value.string is not None:
        requests.names.add(value.string.partition(".")[0])
    elif value.shape in ("list", "tuple", "spread") and written.shape != "name":
        parts = value.parts  # A list that has a name may be added to.
    elif value.shape == "ternary":
        parts = value.parts[::2]
    elif table := _literal_table(value):
        requests.possible |= _strings(table.node.text or b"")
    else:
        requests.patterns.add(_pattern(value))
    for part in parts:
        if depth:
            _add_names(part, requests, depth - 1)
        else:
            requests.patterns.add(ANY_NAME)


def _literal_table(value: Expr) -> Expr | None:
    """The rows that a test's parameter, or a fixture's `request.param`, takes its value from."""
    binding = value.binding
    is_parameter = binding is not None and binding.kind == "parameter" and binding.writes == 1
    for mark in value.step.function.decorators:
        rows = mark.fields.get("params") if value.text == "request.param" else None
        if is_parameter and value.name in given_directly(mark) and len(mark.args) == 2:
            rows = mark.args[1]
        if rows and rows.is_literal:
            return rows
    return None


def _pattern(value: Expr) -> str:
    template = value.receiver if value.method == "format" else value
    if value.shape == "binary" and value.operator == "+":
        sides = (re.escape(s.string) if s.string else _pattern(s) for s in value.parts)
        return "".join(sides).replace(ANY_NAME * 2, ANY_NAME)
    if value.shape == "binary" and value.operator == "%":
        template = value.parts[0]
    if template is None or template.shape not in ("string", "template"):
        return ANY_NAME
    pieces = _PLACEHOLDER.split(template.text.lstrip("fF").strip("\"'"))
    is_plain = all(re.fullmatch(r"\w*", piece) for piece in pieces)
    return ANY_NAME.join(pieces) if is_plain else ANY_NAME


class _Holders:
    def __init__(self, file: SourceFile, facts: Facts, fixtures: dict[Function, Fixture]) -> None:
        self._file = file
        self._facts = facts
        self._fixtures = fixtures
        self._defining = sorted(fixtures, key=_start)

    def at(self, node: Node) -> Requests:
        """Those of the fixture or test that the node stands in, else the loose ones."""
        index = bisect_right(self._defining, node.start_byte, key=_start) - 1
        if index >= 0 and node.start_byte < self._defining[index].node.end_byte:
            return self._fixtures[self._defining[index]].requests
        test = self._file.test_at(node)
        if test and test.function:
            return self._facts.by_owner.setdefault(owner_of(test.function) or "", Requests())
        return self._facts.loose


def _start(function: Function) -> int:
    """With its decorators."""
    return (function.step or function).node.start_byte
