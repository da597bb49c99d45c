"""Conditions that are true by their form alone."""

from __future__ import annotations

from spirolo.model.checks import Check
from spirolo.model.expressions import SCALARS, Expr
from spirolo.model.rule import Suspect
from spirolo.rules import flow, titles

_ALWAYS_TRUTHY = {
    "tuple": "a tuple with items in it",
    "list": "a list",
    "set": "a set with items in it",
    "dict": "an object",
    "string": "a string",
    "template": "a string",
    "regex": "a regular expression",
}
_OPPOSITES = {"==": "!=", "is": "is not", "in": "not in"}
_ABOUT_LOADING = r"fixture|set ?up|import|compil|type ?check|types?\b|load"


def judge(check: Check) -> Suspect | None:
    subject = check.subject
    if subject is None:
        return None
    shape = subject.shape
    if shape in _ALWAYS_TRUTHY and check.claim == "truthy" and subject.truth:
        is_a_remark = (
            shape == "string" and not check.message and len(check.step.function.checks) == 1
        )
        return _marker(check) if is_a_remark else _constant(subject)
    if shape in ("or", "and") and _is_condition(check):
        return _literal_operand(subject) or _exhaustive(subject)
    if (shape in SCALARS or shape == "compare") and check.fixed_result:
        return _constant(subject) if _has_arguments_swapped(check) else _marker(check)
    if check.claim in (">=", ">") or shape == "compare":
        return _bound(check)
    return None


def _has_arguments_swapped(check: Check) -> bool:
    """`assertTrue(3, count())`"""
    message = check.message
    return message is not None and message.shape not in ("string", "template", "binary", "name")


def _is_condition(check: Check) -> bool:
    """It asks for truth: `assert a or b`, `expect(a || b).toBe(true)`."""
    expects_true = check.expected is not None and check.expected.shape == "true"
    return check.claim == "truthy" or (expects_true and check.claim in ("is", "=="))


def _constant(subject: Expr) -> Suspect:
    if subject.shape == "tuple":
        remedy = "Remove the parentheses or the comma, so that the condition stands alone."
    else:
        remedy = "Compare it with the result of the code under test."
    what = _ALWAYS_TRUTHY.get(subject.shape, "a constant")
    message = f"`{subject.brief}` is {what}, so the check passes whatever the code does"
    return Suspect("constant-condition", subject.node, message, remedy)


def _marker(check: Check) -> Suspect | None:
    """`assert True` may mark that nothing raised. It is reported where it cannot mean that."""
    step = check.step
    file = step.function.file
    test = file.test_at(step.node)
    if test is None or test.function is not step.function:
        return None
    steps = [inner for function in step.function.descendants() for inner in function.steps]
    if any(map(flow.can_fail_the_test, steps)):
        return None
    if step.block.role in ("branch", "handler"):
        message = "this branch only asserts a constant, and no other path fails the test"
        remedy = "Assert the condition itself, or require the error."
    elif all(s.checks or s.kind == "pass" or flow.is_logging(s) for s in steps):
        if titles.says(test, _ABOUT_LOADING):
            return None
        message = f"`{test.title}` runs no code, and asserts a constant"
        remedy = "Write the test, or mark it as still to do."
    else:
        return None
    is_first = check is step.function.checks[0]
    return Suspect("constant-condition", check.node, message, remedy) if is_first else None


def _literal_operand(subject: Expr) -> Suspect | None:
    operands = subject.operands(subject.shape)
    literal = next((o for o in operands if o.truth and o.shape != "function"), None)
    # `True or explode()` is how short-circuiting is tested.
    if literal is None or (literal is operands[0] and literal.shape == "true"):
        return None
    if subject.shape == "or":
        message = f"`{literal.brief}` is always true, so the whole condition is"
    elif literal.shape == "string" and any(o.shape == "compare" for o in operands):
        message = f"`{literal.brief}` stands alone and is always true, so it is never looked for"
    else:
        return None
    remedy = "Write the comparison out for each operand."
    return Suspect("literal-operand", literal.node, message, remedy)


def _exhaustive(subject: Expr) -> Suspect | None:
    """`x is None or x is not None`, `x or not x`, or an alternative that always holds."""
    operands = subject.operands("or") if subject.shape == "or" else []
    stable = [operand for operand in operands if not flow.calls_code(operand)]
    forms = {_meaning(operand) for operand in stable}
    is_exhaustive = any((form, not holds) in forms for form, holds in forms)
    if is_exhaustive or any(_is_impossible_to_miss(o) for o in operands):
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
    if expr.shape != "compare" or not expr.operator:
        return False
    left, right = expr.parts
    known = _size_bounded_below(left, expr.operator, right) and left.known_type
    return bool(known and known.type == "size" and not known.needs)


def _size_bounded_below(left: Expr, operator: str, right: Expr) -> bool:
    return (operator == ">=" and right.text == "0") or (operator == ">" and right.text == "-1")


def _bound(check: Check) -> Suspect | None:
    sides = check.comparison()
    if sides is None or not _size_bounded_below(*sides):
        return None
    known = sides[0].known_type
    if known is None or known.type != "size":
        return None
    message = f"`{sides[0].brief}` is a count and cannot be negative, so any result passes"
    return Suspect(
        "tautology", check.node, message, "Assert the count that you expect.", (), known.needs
    )
