"""Whether a check only reads back what the test put in."""

from __future__ import annotations

from typing import TYPE_CHECKING

from spirolo.model.checks import Check
from spirolo.model.expressions import Expr
from spirolo.model.questions import IsProjectCode, Not
from spirolo.rules.weak_tests.mock_echo import calls, library
from spirolo.rules.weak_tests.mock_echo.values import (
    NotAnEchoError,
    Value,
    are_same,
    computed_from,
    derived,
    listed,
)

if TYPE_CHECKING:
    from spirolo.rules.weak_tests.mock_echo.trace import Trace

_NEGATIONS = frozenset({"not", "assert_not_called", "assert_not_awaited"})


def judge(trace: Trace, check: Check) -> None:
    """Raises `NotAnEchoError` unless it does."""
    if check.flaw:
        raise NotAnEchoError
    was_checking, trace.is_checking = trace.is_checking, True
    if check.fixed_result is None and check.claim != "counts":
        _judge(trace, check)
    trace.is_checking = was_checking
    trace.unjudged.discard(check.node.id)


def condition(trace: Trace, expr: Expr) -> Value:
    """A comparison, or a combination of conditions, inside a check."""
    parts = expr.parts
    sides = [trace.value(part) for part in parts]
    operator = expr.operator if expr.shape == "compare" else ""
    if operator in ("==", "is") and _are_echoed(parts, sides):
        return Value("scalar")
    is_key = operator in ("in", "not in") and sides[1].kind == "record"
    is_shallow = is_key or expr.shape != "compare" or parts[-1].shape == "null"
    return fact_about(sides, is_shallow=is_shallow)


def fact_about(values: list[Value], *, is_shallow: bool = False) -> Value:
    """Something that can be seen in the values as they are written, such as a length."""
    _require(not any(map(_tells_of_the_project, values)))
    if all(value.is_own or (is_shallow and value.is_data) for value in values):
        return derived("scalar", values)
    return computed_from(values)


def _tells_of_the_project(value: Value) -> bool:
    """A mock shows that its patch took effect, or that its spec has a member."""
    if value.kind != "mock":
        return False
    made = value.source
    is_specified = made is not None and ("spec" in made.text or bool(made.args))
    return value.stands_in or (is_specified and not value.is_stored)


def call_record(mock: Value, key: str) -> Value:
    """`call_count`, `mock.calls` and the like, of a mock that the test has called."""
    if key in library.CALL_COUNTS:
        return Value("scalar", text=str(len(mock.calls)))
    if key == "mock":
        return Value("record", members={"calls": listed(mock.calls), "results": Value("foreign")})
    return Value("foreign" if "args" in key else "scalar")


def _judge(trace: Trace, check: Check) -> None:
    call, subject = check.expr, check.subject
    if call is None:
        if subject is None:
            raise NotAnEchoError
        _judge_values(trace, "ok", [subject], is_negated=False)
        return
    links = call.chain()
    words = {link.name for link in links}
    _require_the_librarys(trace, check, links)
    is_negated = not words.isdisjoint(_NEGATIONS)
    if library.CALL_MATCHERS.fullmatch(check.name) and subject and check.style != "assert":
        given = calls.arguments_of(trace, call)
        _judge_calls(check.name, trace.value(subject), given, is_negated)
        return
    has_own_subject = check.style in ("expect", "chai") and subject is not None
    operands = [subject, *call.args] if subject and has_own_subject else call.args
    if trace.is_python and check.claim == "raises":
        _require(check.step.kind == "with" and check.name in library.THROW_MATCHERS)
        _judge_error(trace, [*operands, *call.fields.values()])
    elif has_own_subject and (check.name in library.THROW_MATCHERS or "rejects" in words):
        _require(check.name in library.THROW_MATCHERS or check.name in library.VALUE_MATCHERS)
        _judge_throwing(trace, operands, is_negated)
    else:
        name = check.name or "ok"
        _require(name in library.VALUE_MATCHERS)
        _judge_values(trace, name, operands, is_negated)


def _require_the_librarys(trace: Trace, check: Check, links: list[Expr]) -> None:
    """A project's own matcher or assertion is project code."""
    called = [link for link in links if link.shape == "call"]
    if check.style == "unittest" and (origin := called[0].base.origin):
        trace.needs.append(Not(IsProjectCode(origin)))
    elif not trace.is_python:
        _require(check.style in ("expect", "chai", "assert") and 0 < len(called) <= 2)
        _require(library.CHECKERS.fullmatch(called[-1].base.origin or "") is not None)
        _require(check.style == "assert" or called[-1].method in ("expect", "soft"))
        _require(len(called) == 1 or called[0].node == check.node)


def _judge_values(trace: Trace, name: str, operands: list[Expr], is_negated: bool) -> None:
    values = [trace.value(operand) for operand in operands]
    is_equality = name in library.EQUALITIES and len(values) > 1 and not is_negated
    if is_equality and _are_echoed(operands, values):
        return
    is_shallow = name in library.SHAPE_MATCHERS and len(values) <= 2
    _require(fact_about(values, is_shallow=is_shallow).kind == "scalar")


def _are_echoed(sides: list[Expr], values: list[Value]) -> bool:
    """Two sides that should be equal are the same value, once stored and once read back."""
    one, other = values[:2]
    # If a green test finds different literals equal, something unseen has changed one.
    _require(one.text is None or other.text is None or one.text == other.text)
    if not are_same(one, other) or (one.stands_in and one.kind == "mock"):
        return False
    # Reading a foreign property twice checks the property.
    return one.is_data or (one.is_stored and sides[0].form != sides[1].form)


def _judge_calls(name: str, mock: Value, given: Value, is_negated: bool) -> None:
    _require(mock.kind == "mock" or bool(mock.calls))
    if mock.kind == "mock" and not mock.is_exposed and not listed([given, *mock.calls]).is_foreign:
        _require(is_negated or bool(mock.calls))
        return
    # Hooks may have called it too, so the test's own calls must be enough for the check.
    _require(bool(mock.calls) and not is_negated)
    if name.endswith("Times"):
        _require([count.text for count in given.members.values()] == [str(len(mock.calls))])
    elif given.members:
        if "Nth" in name:
            given = listed(list(given.members.values())[1:])
        _require(any(_matches(given, made) for made in mock.calls))


def _matches(expected: Value, made: Value) -> bool:
    is_pattern = any(part.kind == "scalar" and part.text is None for part in expected.contents())
    return are_same(expected, made) or (is_pattern and expected.is_own and made.is_own)


def _judge_throwing(trace: Trace, operands: list[Expr], is_negated: bool) -> None:
    subject, *expected = operands
    calls_before = len(trace.mock_calls)
    value = trace.value(subject)
    if value.kind == "function":
        trace.call(value, [])
    _require(len(trace.mock_calls) > calls_before or value.kind == "scalar")
    if not is_negated:
        _judge_error(trace, expected)


def _judge_error(trace: Trace, expected: list[Expr]) -> None:
    thrown = trace.thrown
    if thrown is None or not trace.mock_calls:
        raise NotAnEchoError
    for value in map(trace.value, expected):
        _require(value in (thrown, thrown.maker) or (thrown.is_own and value.is_own))


def _require(holds: bool) -> None:
    if not holds:
        raise NotAnEchoError
