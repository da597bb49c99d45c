"""Mocks: how they are made, what they are told to do, and what a call of one gives."""

from __future__ import annotations

from typing import TYPE_CHECKING

from spirolo.model.expressions import Expr
from spirolo.model.patterns import lazy_regex
from spirolo.rules import flow
from spirolo.rules.weak_tests.mock_echo import expressions, patches
from spirolo.rules.weak_tests.mock_echo.values import Action, NotAnEchoError, Outcome, Value, listed

if TYPE_CHECKING:
    from spirolo.rules.weak_tests.mock_echo.trace import Trace

_JEST_ACTIONS: dict[str, Action] = {
    "mockReturnValue": "return",
    "mockResolvedValue": "return",
    "mockRejectedValue": "throw",
    "mockImplementation": "run",
}
_SINON_ACTIONS: dict[str, Action] = {
    "returns": "return",
    "resolves": "return",
    "rejects": "throw",
    "throws": "throw",
    "callsFake": "run",
}
_NOT_ATTRIBUTES = frozenset({"spec", "spec_set", "autospec", "name", "create", "instance"})
_NAMED_AS_AN_ERROR = lazy_regex(r"Error|Exception")


def make(trace: Trace, call: Expr) -> Value:
    """The mock of `Mock(...)`, `patch(...)` or `jest.fn(...)`."""
    mock = Value("mock", call)
    if not trace.is_python:
        if call.args:
            mock.always = Outcome("run", trace.value(call.args[0]))
        return mock
    fields = call.fields
    is_plain = "wraps" not in fields and all(arg.shape != "spread" for arg in call.args)
    maker = fields.pop("new_callable", None)
    if not is_plain or (maker and maker.name not in ("Mock", "MagicMock", "AsyncMock")):
        raise NotAnEchoError
    for name, field in fields.items():
        if name not in _NOT_ATTRIBUTES:
            mock.store(name, trace.value(field))
    return mock


def configure(trace: Trace, mock: Value, method: str, call: Expr) -> bool:
    """Only a mock has Jest's methods, so calling one shows that a foreign value is a mock."""
    if mock.kind not in ("mock", "foreign"):
        return False
    if method in ("mockClear", "reset_mock") and not call.fields:
        for part in mock.contents(of_mocks=True):
            part.calls = []
        return True
    if method in ("configure_mock", "attach_mock", "mock_add_spec", "reset_mock"):
        raise NotAnEchoError
    if trace.is_python:
        return False
    action = _JEST_ACTIONS.get(method.removesuffix("Once"))
    action = action or (_SINON_ACTIONS.get(method) if mock.kind == "mock" else None)
    if action is None:
        return method == "mockName"
    if trace.is_conditional:
        raise NotAnEchoError
    if call.args:
        outcome = Outcome(action, trace.value(call.args[0]))
    else:
        outcome = Outcome("return" if action == "run" else action, Value("scalar"))
    outcome.value.is_stored = True
    if method.endswith("Once"):
        mock.once.append(outcome)
    else:
        mock.always = outcome
    if mock.kind == "foreign":
        mock.source = call
        patches.expose(trace, mock)
    return True


def answer(trace: Trace, callee: Value, call: Expr, given: Value) -> Value | None:
    """None if the callee is no mock, or passes the call on."""
    outcome = (
        _python_outcome(trace, callee, call) if trace.is_python else _javascript_outcome(callee)
    )
    if outcome is None:
        return None
    record(trace, callee, call, given)
    if outcome.action == "run":
        return trace.call(outcome.value, [given.members[str(n)] for n in range(len(call.args))])
    if outcome.action == "throw":
        trace.thrown = outcome.value
        return Value("scalar")
    return outcome.value


def record(trace: Trace, callee: Value, call: Expr, given: Value) -> None:
    callee.calls.append(given)
    trace.note_mock_call(call, callee)


def _javascript_outcome(mock: Value) -> Outcome | None:
    if mock.once:
        return mock.once.pop(0)
    return mock.always or (Outcome("return", Value("scalar")) if mock.kind == "mock" else None)


def _python_outcome(trace: Trace, mock: Value, call: Expr) -> Outcome | None:
    effect = mock.members.get("side_effect")
    if effect is None or effect.text == "None":
        if mock.kind != "mock" and "return_value" not in mock.members:
            return None
        return Outcome("return", expressions.member(trace, mock, "return_value"))
    if effect.kind == "list":
        if not effect.members:
            raise NotAnEchoError
        item, *later = effect.members.values()
        mock.members["side_effect"] = listed(later)
        return Outcome("throw" if _is_error(item) else "return", item)
    is_expected_error = effect.maker is not None and flow.is_expected_to_raise(call.step)
    return Outcome("throw" if is_expected_error or _is_error(effect) else "run", effect)


def _is_error(value: Value) -> bool:
    source = value.source
    name = (source.method or source.name) if source else ""
    return value.kind not in ("function", "mock") and _NAMED_AS_AN_ERROR.search(name) is not None
