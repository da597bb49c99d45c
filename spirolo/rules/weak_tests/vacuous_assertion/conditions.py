"""Conditions that are true by their form alone."""

from __future__ import annotations

import re

from spirolo.model.checks import Check
from spirolo.model.declarations import Declaration
from spirolo.model.expressions import SCALARS, Expr
from spirolo.model.questions import Needs
from spirolo.model.rule import Doubt, Suspect
from spirolo.model.source import SourceFile
from spirolo.rules import flow, titles
from spirolo.rules.weak_tests.vacuous_assertion import intent

_ALWAYS_TRUTHY = {
    "tuple": "a tuple with items in it",
    "list": "a list",
    "set": "a set with items in it",
    "dict": "an object",
    "string": "a string",
    "template": "a string",
    "regex": "a regular expression",
}
_LOWEST = {">=": "0", ">": "-1"}
_OPPOSITES = {"==": "!=", "is": "is not", "in": "not in"}
_ABOUT_TRUTH = r"test (truth|bool|assert)$"
_ABOUT_LOADING = (
    r"fixture|set ?up|import|compil|type ?check|types?\b|load|smoke|sanity"
    r"|(runs?|executes?) (a )?tests?$"
)
_ABOUT_SET_UP = (
    r"(without|no|not|doesn't) (\w+ )?(crash|throw|rais|error|fail|exception)"
    r"|init|instantia|creat|mount|render|boot|start|connect"
)
_MAKES_TEXT = frozenset({"format", "str", "repr", "join", "stringify", "toString", "dumps"})
_DIMENSIONS = r"(start|end|offset|width|height|angle|x|y)\b"


def judge(check: Check) -> Suspect | Doubt | None:
    subject = check.subject
    if subject is None:
        return None
    shape = subject.shape
    if shape in _ALWAYS_TRUTHY and check.claim == "truthy" and subject.truth:
        return _marker(check) if _only_marks_a_place(check, subject) else _constant(check, subject)
    if shape in ("or", "and") and _is_condition(check):
        return _literal_operand(subject, check.claim == "truthy") or _exhaustive(subject)
    if (shape in SCALARS or shape == "compare") and check.fixed_result:
        return _constant(check, subject) if _has_arguments_swapped(check) else _marker(check)
    if check.claim in (">=", ">", "<=", "<") or shape == "compare":
        return _bound(check, subject)
    return None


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


def _marker(check: Check) -> Suspect | None:
    """`assert True` may mark that nothing raised. It is reported where it cannot mean that."""
    step = check.step
    file = step.function.file
    test = file.test_at(step.node)
    if test is None or test.function is not step.function:
        return None
    steps = [inner for function in step.function.descendants() for inner in function.steps]
    if any(map(flow.can_fail_the_test, steps)) or _is_for_the_type_checker(check):
        return None
    if step.block.role in ("branch", "handler"):
        closes_an_act = not all(s.checks or flow.is_logging(s) for s in step.earlier)
        if closes_an_act or flow.first_checking(steps) or flow.ends_by_callback(step.function):
            return None
        message = "this branch only asserts a constant, and no other path fails the test"
        remedy = "Assert the condition itself, or require the error."
    elif all(s.checks or s.kind == "pass" or flow.is_logging(s) for s in steps):
        is_a_filler = any(d.step and d.step.is_inside("if") for d in test.lineage())
        has_fixtures = file.language == "python" and set(step.function.parameter_names) - {"self"}
        if is_a_filler or has_fixtures or _leaves_the_work_to_others(test, check):
            return None
        message = f"`{test.title}` runs no code, and asserts a constant"
        remedy = "Write the test, or mark it as still to do."
    else:
        return None
    is_first = check is step.function.checks[0]
    return Suspect("constant-condition", check.node, message, remedy) if is_first else None


def _is_for_the_type_checker(check: Check) -> bool:
    """Types are written in the test, and the constant only gives it something to run."""
    function = check.step.function
    if function.file.language == "python":
        return False
    code = function.file.code(function.node.start_byte, function.node.end_byte)
    has_types = re.search(rb"\w<|\b(true|false) (as|satisfies) |\btype \w+ *[=<]", code)
    return has_types is not None or intent.is_for_the_compiler(check)


def _leaves_the_work_to_others(test: Declaration, check: Check) -> bool:
    """Loading the file, or a hook, is the act. Or the test is switched off."""
    file = check.step.function.file
    if titles.says(test, _ABOUT_LOADING) or titles.says(test.suite, r"(imports?|types?)$"):
        return True
    if _has_a_hook_to_itself(test, file) or _has_checks_of_types(file):
        return True
    has_hooks = file.contains(b"beforeEach(", b"beforeAll(", b"before(", b"def setUp", b"def setup")
    return (has_hooks and titles.says(test, _ABOUT_SET_UP)) or any(
        skip.kind == "skip" and skip.target is test and not skip.condition for skip in file.skips
    )


def _has_a_hook_to_itself(test: Declaration, file: SourceFile) -> bool:
    suite = test.suite
    if suite is None or suite.function is None or suite is file.root_suite:
        return False
    calls = filter(None, map(flow.statement_call, suite.function.body.steps))
    has_hook = any(call.method.startswith("before") for call in calls)
    return has_hook and sum(other.suite is suite for other in file.tests) == 1


def _has_checks_of_types(file: SourceFile) -> bool:
    """They stand outside any test, and a runner refuses a file that has none."""
    return (
        len(file.tests) == 1
        and re.search(rb"(?m)^(export )?type \w+ = \w+<", file.source) is not None
    )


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
    known = (
        _count_held_to_zero(*_sides(expr)) if expr.shape == "compare" and expr.operator else None
    )
    return known is not None and not known[1]


def _sides(comparison: Expr) -> tuple[Expr, str, Expr]:
    left, right = comparison.parts
    return left, comparison.operator, right


def _count_held_to_zero(left: Expr, operator: str, right: Expr) -> tuple[Expr, Needs] | None:
    """The count in `count >= 0`, however that is spelled."""
    if operator in ("<=", "<"):
        left, operator, right = right, operator.replace("<", ">"), left
    is_lowest = operator in _LOWEST and right.text == _LOWEST[operator]
    known = left.known_type if is_lowest else None
    return (left, known.needs) if known and known.type == "size" else None


def _bound(check: Check, subject: Expr) -> Suspect | Doubt | None:
    is_inline = subject.shape == "compare" and subject.operator and _is_condition(check)
    sides = _sides(subject) if is_inline else check.comparison()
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
