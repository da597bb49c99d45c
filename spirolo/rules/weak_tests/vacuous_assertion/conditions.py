"""Conditions that are true by their form alone."""

from __future__ import annotations

import re

from spirolo.model.checks import Check
from spirolo.model.expressions import SCALARS, Expr
from spirolo.model.rule import Doubt, Suspect
from spirolo.rules import titles
from spirolo.rules.weak_tests.vacuous_assertion import markers, tautologies

_ALWAYS_TRUTHY = {
    "tuple": "a tuple with items in it",
    "list": "a list",
    "set": "a set with items in it",
    "dict": "an object",
    "string": "a string",
    "template": "a string",
    "regex": "a regular expression",
}
_ABOUT_TRUTH = r"test (truth|bool|assert)$"
_MAKES_TEXT = frozenset({"format", "str", "repr", "join", "stringify", "toString", "dumps"})


def judge(check: Check) -> Suspect | Doubt | None:
    subject = check.subject
    if subject is None:
        return None
    shape = subject.shape
    if shape in _ALWAYS_TRUTHY and check.claim == "truthy" and subject.truth:
        return (
            markers.judge(check)
            if _only_marks_a_place(check, subject)
            else _constant(check, subject)
        )
    if shape in ("or", "and") and _is_condition(check):
        return _literal_operand(subject, check.claim == "truthy") or tautologies.exhaustive(subject)
    if (shape in SCALARS or shape == "compare") and check.fixed_result:
        return _constant(check, subject) if _has_arguments_swapped(check) else markers.judge(check)
    if shape == "compare" and _is_condition(check):
        return tautologies.bound(check, tautologies.ordering(subject))
    is_ordered = check.claim in tautologies.ORDERINGS
    return tautologies.bound(check, check.comparison()) if is_ordered else None


def _only_marks_a_place(check: Check, subject: Expr) -> bool:
    """A remark, or a collection that is there to be built: of imports, or of things to hash."""
    if _only_names_imports(subject):
        return True
    function = check.step.function
    if subject.shape in ("string", "template") and check.style == "assert":
        # `assert.ok("reached")` is how JavaScript suites spell a pass.
        return not check.message or _is_text(check.message)
    if subject.shape in ("set", "dict") and titles.says(function.file.test_at(check.node), "hash"):
        return True
    is_the_only_check = not check.message and len(function.checks) == 1
    return is_the_only_check and (_is_words(subject) or subject.shape in ("set", "dict"))


def _is_words(subject: Expr) -> bool:
    return re.fullmatch(r"[\w\s.,:'-]+", subject.string or "") is not None


def _only_names_imports(subject: Expr) -> bool:
    """A test of imports lists them, so that no linter removes them as unused."""
    bindings = [part.binding for part in subject.parts]
    return bool(bindings) and all(binding and binding.kind == "import" for binding in bindings)


def _has_arguments_swapped(check: Check) -> bool:
    """`assertTrue(3, count())`"""
    message = check.message
    return message is not None and message.shape != "name" and not _is_text(message)


def _is_text(message: Expr) -> bool:
    return (
        message.shape in ("string", "template", "binary")
        or message.method in _MAKES_TEXT
        or message.name in ("message", "title", "description")
    )


def _is_condition(check: Check) -> bool:
    """It asks for truth: `assert a or b`, `expect(a || b).toBe(true)`."""
    expects_true = check.expected is not None and check.expected.shape == "true"
    return check.claim == "truthy" or (expects_true and check.claim in ("is", "=="))


def _constant(check: Check, subject: Expr) -> Suspect | None:
    if titles.says(check.step.function.file.test_at(check.node), _ABOUT_TRUTH):
        return None
    if subject.shape == "tuple":
        remedy = "Remove the parentheses or the comma, so that the condition stands alone."
    else:
        remedy = "Compare it with the result of the code under test."
    what = _ALWAYS_TRUTHY.get(subject.shape, "a constant")
    message = f"`{subject.brief}` is {what}, so the check passes whatever the code does"
    return Suspect("constant-condition", subject.node, message, remedy)


def _literal_operand(subject: Expr, is_any_truth_enough: bool) -> Suspect | None:
    operands = subject.operands(subject.shape)
    literal = next((o for o in operands if o.truth and o.shape != "function"), None)
    # `True or explode()` is how short-circuiting is tested.
    if literal is None or (literal is operands[0] and literal.shape == "true"):
        return None
    if all(operand.is_literal for operand in operands) or _is_a_remark(literal, subject):
        return None
    if subject.shape == "or" and (is_any_truth_enough or literal.shape == "true"):
        message = f"`{literal.brief}` is always true, so the whole condition is"
    elif subject.shape == "and" and literal.shape == "string" and any(map(_is_boolean, operands)):
        message = f"`{literal.brief}` stands alone and is always true, so it is never looked for"
    else:
        return None
    remedy = "Write the comparison out for each operand."
    return Suspect("literal-operand", literal.node, message, remedy)


def _is_a_remark(literal: Expr, condition: Expr) -> bool:
    """`ready and "it must be ready"` is how C attaches a message."""
    *others, last = condition.operands("and")
    searches = (o.operator in ("in", "not in") or o.method == "includes" for o in others)
    return last.node == literal.node and " " in literal.text and not any(searches)


def _is_boolean(expr: Expr) -> bool:
    known = expr.known_type
    return known is not None and known.type == "boolean"
