"""What a call does: make or set up a mock, reach one, use a builtin, or run project code."""

from __future__ import annotations

from typing import TYPE_CHECKING

from spirolo.model.expressions import Expr
from spirolo.rules import mocking
from spirolo.rules.weak_tests.mock_echo import (
    environment,
    expressions,
    library,
    opaque,
    outer,
    patches,
    readings,
    stubs,
)
from spirolo.rules.weak_tests.mock_echo.values import (
    NotAnEchoError,
    Value,
    collection,
    computed_from,
    listed,
)

if TYPE_CHECKING:
    from spirolo.rules.weak_tests.mock_echo.trace import Trace

_PASSING_ON = (b"spy", b"Spy", b"wraps", b"Actual", b"Original", b"side_effect", b"Implementation")


def evaluate(trace: Trace, call: Expr) -> Value:
    if mock := mocking.mock_made_by(call):
        if mock.kind == "bare":
            return stubs.make(trace, call)
        if mock.needs_starting or mock.kind == "module":
            raise NotAnEchoError
        return patches.apply(trace, mock)
    callee = call.base
    origin = callee.origin or ""
    if variable := environment.call(trace, call, origin):
        return variable
    if "()" not in origin and (builtin := _builtin(trace, call, origin)):
        return builtin
    if callee.shape != "member":
        return _invoke(trace, call, trace.value(callee), None)
    receiver = trace.value(callee.base)
    name = callee.name
    if stubs.configure(trace, receiver, name, call):
        return receiver
    if receiver.kind not in ("foreign", "mock") and name not in receiver.members:
        return _builtin_method(trace, call, receiver, _arguments(trace, call))
    return _invoke(trace, call, expressions.member(trace, receiver, name), receiver)


def arguments_of(trace: Trace, call: Expr) -> Value:
    """By position, then by keyword."""
    given = listed([_argument(trace, arg, call) for arg in call.args])
    for name, field in call.fields.items():
        given.store(name, trace.value(field))
    return given


def _argument(trace: Trace, arg: Expr, call: Expr) -> Value:
    if arg.shape == "spread" and arg.node == call.args[-1].node:
        return opaque.run(trace, arg, [trace.value(arg.base)])
    return trace.value(arg)


def _arguments(trace: Trace, call: Expr) -> list[Value]:
    return list(arguments_of(trace, call).members.values())


def _invoke(trace: Trace, call: Expr, callee: Value, receiver: Value | None) -> Value:
    given = arguments_of(trace, call)
    if callee.kind == "function" and call.shape == "call" and not call.fields:
        if callee.stands_in:
            trace.note_mock_call(call, callee)
        return trace.call(callee, list(given.members.values()))
    if callee.kind not in ("foreign", "mock"):
        raise NotAnEchoError
    if not trace.is_outside and (result := stubs.answer(trace, callee, call, given)):
        return result
    if _is_checked_as_a_mock(trace, call.base):
        if callee.stands_in:
            raise NotAnEchoError  # A spy that passes the call on.
        if trace.file.contains(*_PASSING_ON):
            trace.doubt = f"`{call.base.brief}` is set up elsewhere, and may run the real code"
        stubs.record(trace, callee, call, given)
        return Value("foreign")
    owned = [receiver] if receiver and receiver.kind != "foreign" else []
    trace.run_project_code(call, [given, *owned])
    made = Value("foreign", call)
    made.maker = callee
    return made


def _is_checked_as_a_mock(trace: Trace, callee: Expr) -> bool:
    return not trace.is_outside and any(
        check.subject and check.subject.text == callee.text
        for check in trace.checks.values()
        if library.CALL_MATCHERS.fullmatch(check.name)
    )


def _builtin(trace: Trace, call: Expr, origin: str) -> Value | None:
    owner, _, name = origin.rpartition(".")
    if library.RUNNERS.fullmatch(owner):
        if name in ("mocked", "hoisted") and call.args:
            given = trace.value(call.args[0])
            return given if name == "mocked" else trace.call(given, [])
        if name in library.HOUSEKEEPING:
            return Value("scalar")
        raise NotAnEchoError
    if origin in ("|require", "|import") and call.args and (specifier := call.args[0].string):
        if not trace.is_outside:
            trace.set_up.append(call)
        return outer.module(trace, specifier)
    if owner.endswith("|expect") and name in library.ASYMMETRIC:
        return readings.fact_about(_arguments(trace, call))
    if origin in library.PASS_ON:
        return next(iter(_arguments(trace, call)), Value("scalar"))
    if origin in library.MEASURES:
        return readings.fact_about(_arguments(trace, call), is_shallow=True)
    if origin in library.OBSERVERS:
        args = _arguments(trace, call)
        is_foreign = any(arg.is_foreign for arg in args)
        return opaque.run(trace, call, args) if is_foreign else readings.fact_about(args)
    if origin == "builtins.open":
        trace.run_project_code(call, _arguments(trace, call))
        return Value("foreign", call)
    if origin in library.NAMESPACES and not call.args:
        return collection("record", call, arguments_of(trace, call).members.items())
    if origin in library.COMPUTERS:
        return opaque.operation(trace, call, _arguments(trace, call))
    if origin in library.LOGGERS:
        return computed_from(_arguments(trace, call))
    if library.ERRORS.fullmatch(origin):
        message = next(iter(_arguments(trace, call)), Value("scalar"))
        return collection("record", call, [("message", message), ("name", Value("scalar"))])
    return None


def _builtin_method(trace: Trace, call: Expr, receiver: Value, args: list[Value]) -> Value:
    name, key = call.method, args[0].text if args else None
    if name == "get" and receiver.kind == "record" and key is not None:
        return receiver.members.get(key) or (args[1] if args[1:] else Value("scalar"))
    if name == "forEach" and receiver.kind == "list" and len(args) == 1:
        for item in list(receiver.members.values()):
            trace.call(args[0], [item, Value("computed")])
        return Value("scalar")
    if name in library.OBSERVING_METHODS:
        return readings.fact_about([receiver, *args])
    if name in library.COMPUTING_METHODS and all(arg.kind != "function" for arg in args):
        return opaque.operation(trace, call, [receiver, *args])
    raise NotAnEchoError
