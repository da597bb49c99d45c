"""Statements that only make and set up mocks."""

from __future__ import annotations

from spirolo.model.expressions import COLLECTIONS, SCALARS, Expr
from spirolo.model.statements import Step
from spirolo.rules.mocking import Mock, mock_made_by, unconfigured

_MAY_BE_INERT = frozenset({"pass", "assign", "expression", "return", "with"})


def are_inert(steps: list[Step], mock: Mock) -> bool:
    """They only make and set up mocks, and so cannot meet what `mock` replaces."""
    if any(step.checks or step.kind not in _MAY_BE_INERT for step in steps):
        return False
    for step in reversed(steps):  # The last one is the likeliest to run code.
        if step.blocks and not are_inert(step.blocks[0].steps, mock):
            return False
        if step.kind == "with" and not all(map(mock_made_by, step.values)):
            return False
        if not all(_is_inert(value, mock) for value in step.values):
            return False
    return True


def _is_inert(expr: Expr, mock: Mock) -> bool:
    shape = expr.shape
    if shape == "name":
        binding = expr.binding if expr.name == mock.member else None
        is_local = binding and (not binding.step or binding.step.function.kind == "function")
        return expr.name != mock.member or bool(is_local)
    if shape == "member":
        return _is_of_a_mock(expr)
    if shape == "call":
        return _is_inert_call(expr, mock)
    if shape == "assign":
        target, *others = expr.parts
        is_own = target.shape == "member" and target.base.name in ("self", "cls")
        is_plain = is_own or target.shape == "name" or _is_inert(target, mock)
        return is_plain and all(_is_inert(value, mock) for value in others[-1:])
    if shape in COLLECTIONS:
        return all(_is_inert(part, mock) for part in expr.parts)
    return shape in SCALARS or shape == "function"


def _is_inert_call(call: Expr, mock: Mock) -> bool:
    """It makes or sets up a mock, from inert values."""
    made = mock_made_by(call)
    if made is None:
        receiver = call.receiver if unconfigured(call) is not call else None
        if receiver is None:
            return False
        if not (_is_inert(receiver, mock) if receiver.shape == "call" else _is_of_a_mock(receiver)):
            return False
    has_a_target = made is not None and made.kind != "bare"
    inputs = [*call.args, *call.fields.values()][has_a_target:]
    return all(_is_inert(value, mock) for value in inputs)


def _is_of_a_mock(expr: Expr) -> bool:
    """Reading any other attribute may run a property, or read the patched value."""
    root = expr
    while root.shape == "member":
        root = root.base
    binding = root.binding
    if binding is None:
        return False
    if binding.kind == "parameter":
        return "mock" in expr.text.lower() or expr.name in ("return_value", "side_effect")
    if binding.step and binding.step.kind == "with":
        return all(map(mock_made_by, binding.step.values))
    return mock_made_by(unconfigured(root.resolved())) is not None
