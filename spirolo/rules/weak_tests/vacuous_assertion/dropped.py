"""Comparisons and predicates that stand as statements, so that nothing reads their result."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import lru_cache
from itertools import accumulate, starmap

from spirolo.model.declarations import Declaration
from spirolo.model.expressions import Expr
from spirolo.model.patterns import lazy_regex
from spirolo.model.questions import Needs
from spirolo.model.rule import Doubt, Suspect
from spirolo.model.source import SourceFile
from spirolo.model.statements import Function, Step
from spirolo.rules import flow, titles
from spirolo.rules.weak_tests.vacuous_assertion import intent, mocks

_ABOUT_NOT_FAILING = (
    r"rais|throw|crash|error|exception|bench|perf|recurs|warn|leak|segfault|typing|types"
    r"|smoke|possible"
)
# Predicates that are also called for their effect are left out: `hasattr`, `bool`, `test`.
_PREDICATE = lazy_regex(
    r"isinstance|issubclass|startswith|endswith|issubset|issuperset|isfile|isdir|is_file|is_dir"
    r"|exists|isArray|allclose|isclose|array_equal|equal|all|any|includes|startsWith|endsWith|existsSync"
    r"|some|every|is(Visible|Hidden|Enabled|Disabled|Checked)|queryBy\w+"
)
_SPY_PREDICATE = lazy_regex(r"called(Once|Twice)?(With(Exactly|Match)?)?|notCalled|neverCalledWith")
_OF_A_MOCK = ("call", "Call", "await")
_SHOWS_THE_VALUE = lazy_regex(
    rb"(//|#)\s*((=>\s*)?(true|false)\s*$|@ts-expect-error)", re.IGNORECASE
)
_SAYS_IT_IS_MEANT = lazy_regex(
    r"B015|pointless|not-assigned|unused-expr|type: ignore|pyright:|trigger|\bforce|side.effect"
    r"|intentional|deliberate|on purpose"
    r"|(not|n't|no|without) (\w+ )?(rais|throw|crash|fail|error|exception|warn)",
    re.IGNORECASE,
)
_RUN_IN_PLACE = ("forEach", "waitFor", "then", "step")
_ONLY_SETS_UP = lazy_regex(r"\bas \w+|patch|subTest|override|settings|freeze|_context\(")


def find(file: SourceFile) -> Iterator[Suspect | Doubt]:
    return filter(None, starmap(_dropped, file.steps_in_tests["expression"]))


def _dropped(step: Step, test: Declaration) -> Suspect | Doubt | None:
    value = step.value
    if value is None:
        return None
    inner = value.unawaited()
    if inner.shape == "call" and not _may_answer(inner.base.name):
        return None
    if value.shape in ("call", "member") and (suspect := mocks.misspelt(value)):
        return None if flow.is_expected_to_raise(step) else suspect
    needs = _verdict_needs(value)
    if needs is None or _may_be_the_act(step, test) or _is_checked_as_well(value):
        return None
    if _is_followed_by_its_effect(value):
        return Doubt(value.node, "this may be the act whose effect the next check looks at")
    if _SAYS_IT_IS_MEANT.search(intent.remarks(value)):
        return Doubt(value.node, "a comment says that evaluating this may be the point")
    if _may_exercise_an_operator(value, test) or _tours_an_interface(value):
        return Doubt(value.node, "this may be there only to run the operator or method")
    is_python = step.function.file.language == "python"
    return Suspect(
        "dropped-comparison",
        value.node,
        f"the result of `{value.brief}` is thrown away, so either answer passes",
        "Put `assert` before it, or write `=` if it is meant to assign."
        if is_python
        else "Pass it to `expect`.",
        needs=needs,
    )


@lru_cache(maxsize=4096)
def _may_answer(callee: str) -> bool:
    """It may be a mock's check or a predicate. Most statements end here."""
    return any(word in callee for word in _OF_A_MOCK) or _PREDICATE.fullmatch(callee) is not None


def _verdict_needs(value: Expr) -> Needs | None:
    """None unless the expression is evaluated for its truth alone."""
    if value.shape == "compare":
        left, right = value.parts[0], value.parts[-1]
        # The first asks only that nothing raises. The second is `expect(total) == 3`.
        if left.form == right.form or intent.is_named_as_a_check(left.method or left.name):
            return None
        return None if _is_a_stand_in(left) or _is_a_stand_in(right) else ()
    inner = value.unawaited()
    name = inner.method or inner.name
    if (inner.shape == "member" or inner.receiver) and _SPY_PREDICATE.fullmatch(name):
        # A spy's own `calledOnce` is a property. As a function, it is some library's check.
        if intent.is_fluent_check(inner) or (inner.shape == "call" and "With" not in name):
            return None
        is_python = value.step.function.file.language == "python"
        return () if not is_python or inner.shape == "member" else None
    if inner.shape != "call" or not _PREDICATE.fullmatch(name) or intent.is_fluent_check(inner):
        return None
    if name in ("all", "any", "some", "every") and not _only_compares(inner):
        return None
    known = value.known_type
    return known.needs if known and known.type in ("boolean", "nullable") else None


def _is_a_stand_in(operand: Expr) -> bool:
    """An instance of the test file's own class, made to see which operator is called."""
    made = operand.resolved()
    cls = made.base.function if operand.shape == "name" and made.shape == "call" else None
    return cls is not None and cls.kind == "class"


def _only_compares(call: Expr) -> bool:
    """`all(...)` may be there to run its items."""
    argument = next(iter(call.args), None)
    if argument and (callback := argument.function):
        result = callback.steps[0].value if len(callback.steps) == 1 else None
        return bool(result and result.shape == "compare" and not callback.checks)
    return bool(argument and argument.parts and argument.parts[0].shape == "compare")


def _may_be_the_act(step: Step, test: Declaration) -> bool:
    """Evaluating it may be what the test is about: that it raises, warns, or does neither."""
    if step.function is not test.function and flow.callback_of(step.function) not in _RUN_IN_PLACE:
        return True
    if flow.is_expected_to_raise(step) or step.is_inside("try") or _is_watched(step, test):
        return True
    is_timed = step.is_inside("loop") and step.function.file.contains(b"benchmark", b"Benchmark")
    return not step.function.checks and (is_timed or _only_has_to_finish(step, test))


def _only_has_to_finish(step: Step, test: Declaration) -> bool:
    """The title, a comment or the docstring says so."""
    comments = titles.comments_in(step.function.file, test.node)
    said = titles.words(" ".join([test.title, step.function.preamble, *comments]))
    return titles.speaks_of(said, _ABOUT_NOT_FAILING)


def _is_watched(step: Step, test: Declaration) -> bool:
    """A context manager, a fixture or a mark may be there to see it raise or warn."""
    owners = (block.owner for block in step.enclosing_blocks() if block.owner)
    managers = [step.function.file.text(h) for o in owners if o.kind == "with" for h in o.heads]
    return (
        any(not _ONLY_SETS_UP.search(manager) for manager in managers)
        or "recwarn" in step.function.parameter_names
        or any("raises=" in mark.text for mark in test.modifiers)
    )


def _is_followed_by_its_effect(value: Expr) -> bool:
    """Comparing can load a collection, call a hook or convert a value, and then the test looks."""
    function = value.step.function
    is_membership = value.operator == "in" or value.method == "includes"
    operands = [p for p in value.parts if not p.is_literal] if value.shape == "compare" else []
    names = [operand.name for operand in operands[:1] if operand.shape == "name"]
    if not (is_membership or names):
        return False
    later = next((c for c in function.checks if c.node.start_byte > value.node.start_byte), None)
    if later is None or (subject := later.subject) is None:
        return False
    if is_membership:
        is_first = later is function.checks[0]
        return is_first and subject.operator != "in" and subject.method != "includes"
    return function.file.mentions(names[0], later.node) > 0


def _may_exercise_an_operator(value: Expr, test: Declaration) -> bool:
    """Python objects may redirect with `>`, and a test of `==` may only ask that it works."""
    function = value.step.function
    if value.shape != "compare" or function.file.language != "python":
        return False
    shapes = {part.shape for part in value.parts}
    if value.operator in ("<", ">") and (shapes == {"name"} or "string" in shapes):
        return True
    is_of_objects = all(p.shape in ("name", "null") or p.method[:1].isupper() for p in value.parts)
    return is_of_objects and not function.checks and titles.says(test, "eq|compar|cmp|operator")


def _tours_an_interface(value: Expr) -> bool:
    """Its neighbours call several other methods of the same object, and drop those results too."""
    receiver, step = value.receiver, value.step
    if receiver is None or not _SPY_PREDICATE.fullmatch(value.method):
        return False
    calls = flow.statement_calls([*step.earlier[-2:], step, *step.later[:2]])
    return len({c.method for c in calls if c.receiver and c.receiver.text == receiver.text}) > 3


def _is_checked_as_well(value: Expr) -> bool:
    """A test that serves as documentation shows an expression, with its value or its check."""
    function = value.step.function
    comments = function.file.comments_beside(value.node)
    if any(_SHOWS_THE_VALUE.match(comment.text or b"") for comment in comments):
        return True
    starts, offsets, sketches = _sketched_checks(function)
    offset = offsets[bisect_right(starts, value.node.start_byte)]
    return sketches.find(function.file.sketch(*value.node.byte_range), offset) >= 0


@flow.once_a_function
def _sketched_checks(function: Function) -> tuple[list[int], list[int], bytes]:
    """Where each starts in the file, where it starts among the sketches, and these, one a line."""
    ranges = sorted(check.node.byte_range for check in function.checks)
    lines = [function.file.sketch(*each) + b"\n" for each in ranges]
    return [start for start, _ in ranges], [0, *accumulate(map(len, lines))], b"".join(lines)
