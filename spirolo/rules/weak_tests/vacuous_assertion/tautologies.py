"""Conditions that hold for every value: exhaustive alternatives, and a count held to zero."""

from __future__ import annotations

import re

from spirolo.model.checks import Check
from spirolo.model.expressions import Expr
from spirolo.model.questions import Needs
from spirolo.model.rule import Doubt, Suspect
from spirolo.rules import flow

ORDERINGS = frozenset({">=", ">", "<=", "<"})
_LOWEST = {">=": "0", ">": "-1"}
_OPPOSITES = {"==": "!=", "is": "is not", "in": "not in"}
_DIMENSIONS = r"(start|end|offset|width|height|angle|x|y)\b"


def exhaustive(subject: Expr) -> Suspect | None:
    """`x is None or x is not None`, `x or not x`, or an alternative that always holds."""
    operands = subject.operands("or") if subject.shape == "or" else []
    stable = [operand for operand in operands if not flow.calls_code(operand)]
    forms = {_meaning(operand) for operand in stable}
    is_exhaustive = any((form, not holds) in forms for form, holds in forms)
    if is_exhaustive or any(map(_is_impossible_to_miss, operands)):
        message = f"`{subject.brief}` holds for every value"
        return Suspect("tautology", subject.node, message, "Assert the one outcome that is right.")
    return None


def _meaning(expr: Expr) -> tuple[tuple[bytes | str, ...], bool]:
    if expr.shape == "not":
        form, holds = _meaning(expr.base)
        return form, not holds
    if expr.shape == "compare" and (operator := expr.operator):
        left, right = (part.form for part in expr.parts)
        for positive, negative in _OPPOSITES.items():
            if operator in (positive, negative):
                return (left, positive, right), operator == positive
    return (expr.form,), True


def _is_impossible_to_miss(expr: Expr) -> bool:
    sides = ordering(expr)
    known = sides and _count_held_to_zero(*sides)
    return known is not None and not known[1]


def ordering(expr: Expr) -> tuple[Expr, str, Expr] | None:
    """The sides and the operator of a comparison such as `a < b`."""
    if expr.shape != "compare" or (operator := expr.operator) not in ORDERINGS:
        return None
    left, right = expr.parts
    return left, operator, right


def _count_held_to_zero(left: Expr, operator: str, right: Expr) -> tuple[Expr, Needs] | None:
    """The count in `count >= 0`, however that is spelled."""
    if operator in ("<=", "<"):
        left, operator, right = right, operator.replace("<", ">"), left
    is_lowest = operator in _LOWEST and right.text == _LOWEST[operator]
    known = left.known_type if is_lowest else None
    return (left, known.needs) if known and known.type == "size" else None


def bound(check: Check, sides: tuple[Expr, str, Expr] | None) -> Suspect | Doubt | None:
    if sides is None or (known := _count_held_to_zero(*sides)) is None:
        return None
    bounds = filter(None, (other.comparison() for other in check.step.function.checks))
    if any(left.form == known[0].form and op in ("<", "<=") for left, op, _ in bounds):
        return None  # The lower end of a range whose upper end is checked.
    if _may_be_a_distance(known[0]):
        return Doubt(check.node, "this `length` may be a distance, which can be negative")
    message = f"`{known[0].brief}` is a count and cannot be negative, so any result passes"
    remedy = "Assert the count that you expect."
    return Suspect("tautology", check.node, message, remedy, needs=known[1])


def _may_be_a_distance(count: Expr) -> bool:
    """The test reads a position or another dimension of the same object."""
    if count.shape != "member" or count.name != "length":
        return False
    function = count.step.function
    beside = rf"{re.escape(count.base.text)}\.{_DIMENSIONS}"
    return re.search(beside, function.file.text(function.node)) is not None
