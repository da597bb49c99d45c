"""generator-walk: a saga test only restates the order of its effects."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from spirolo.model.expressions import SCALARS, Expr
from spirolo.model.patterns import lazy_regex
from spirolo.model.questions import Asserts, Not
from spirolo.model.rule import Rule, Suspect
from spirolo.rules import flow
from spirolo.rules.titles import says

if TYPE_CHECKING:
    from spirolo.model.checks import Check
    from spirolo.model.declarations import Declaration
    from spirolo.model.source import SourceFile
    from spirolo.model.statements import Function

_EFFECT = lazy_regex(r"(@redux-saga/core|redux-saga)(/lib)?(/effects\||\|effects\.)\w+(\.\w+)?\(\)")
_RESUMING = ("next", "throw", "return")
_PLAN = "redux-saga-test-plan|testSaga()"
_PLAN_MOVES = frozenset(
    {"", "testSaga", "next", "throw", "finish", "isDone", "save", "restore", "back", "restart"}
)
_PLAN_OUTCOMES = frozenset({"returns", "inspect", "is"})
_RUNS_A_SAGA = (b"runSaga", b"expectSaga", b"SagaTester")
_DEFINES_A_SAGA = lazy_regex(rb"\bfunction\s*\*")
_ORDER_IS_THE_POINT = r"in (the )?(\w+ )?order\b|order of|ordering|in sequence|before\b"


def check(file: SourceFile) -> Iterator[Suspect]:
    if not file.contains(b"redux-saga"):
        return
    for test in file.tests:
        body = test.function
        if body is None or says(test, _ORDER_IS_THE_POINT):
            continue
        code = file.code(*body.node.byte_range)
        if b".next(" not in code or any(word in code for word in _RUNS_A_SAGA):
            continue
        if _DEFINES_A_SAGA.search(code):  # It is a fixture, and something else is under test.
            continue
        effects = _restated_effects(body)
        if len(effects) > 1:
            yield _suspect(test, body, effects)


def _restated_effects(body: Function) -> list[str]:
    """Their names. None at all if the test checks anything else."""
    effects: list[str] = []
    for check in body.all_checks():
        if effect := _compared_effect(check):
            effects.append(effect.method)
        elif check.claim != "counts" and not _asks_if_done(check):
            return []
    for call in _statement_calls(body):
        if any(link.origin == _PLAN for link in call.chain()[-2:]):
            methods = [link.method for link in reversed(call.chain())]
            if _PLAN_OUTCOMES.intersection(methods):
                return []
            effects += (method for method in methods if method not in _PLAN_MOVES)
    return effects


def _compared_effect(check: Check) -> Expr | None:
    sides = check.comparison()
    if sides is None or sides[1] not in ("==", "is", "other"):
        return None
    for actual, expected in ((sides[0], sides[2]), (sides[2], sides[0])):
        effect = expected.resolved()
        if _is_step(actual) and "value" in effect.fields:
            effect = effect.fields["value"].resolved()
        elif _part_of_a_step(actual) != "value":
            continue
        if _EFFECT.fullmatch(effect.origin or ""):
            return effect
    return None


def _asks_if_done(check: Check) -> bool:
    """Or that nothing more is yielded."""
    subject, expected = check.subject, check.expected
    if subject is None:
        return False
    if _is_step(subject) and expected and expected.shape == "dict":
        value = expected.fields.get("value")
        return value is None or value.shape == "undefined"
    part = _part_of_a_step(subject)
    if part == "value":
        return expected.shape == "undefined" if expected else check.name == "toBeUndefined"
    return part == "done" and (expected is None or expected.shape in SCALARS)


def _part_of_a_step(expr: Expr) -> str | None:
    """The `value` of `saga.next().value`, or of a name that holds it."""
    value = _latest_value(expr)
    if value.shape == "member" and _is_step(value.base):
        return value.name
    binding = expr.binding
    if binding and binding.path and binding.value and _is_step(binding.value):
        return binding.path[-1]
    return None


def _is_step(expr: Expr) -> bool:
    return _latest_value(expr).method in _RESUMING


def _latest_value(expr: Expr) -> Expr:
    """A name that is assigned again and again has the value that it was last given."""
    binding = expr.binding
    if binding and binding.writes > 1:
        for step in reversed(expr.step.earlier):
            for value in step.values if not step.checks else ():
                if value.shape == "assign" and value.parts[0].text == expr.name:
                    return value.parts[-1]
    return expr.resolved()


def _statement_calls(body: Function) -> Iterator[Expr]:
    return flow.statement_calls(step for step in flow.steps_within(body) if not step.checks)


def _suspect(test: Declaration, body: Function, effects: list[str]) -> Suspect:
    others = (call.base.origin for call in _statement_calls(body) if call.method not in _RESUMING)
    listed = ", ".join(f"`{effect}`" for effect in effects[:4]) + ", ..." * (len(effects) > 4)
    return Suspect(
        "restated-effects",
        test.title_node,
        f"the test steps a saga by hand and only restates its effects ({listed}). None of them "
        "is carried out, so it fails on a harmless reordering and never sees what they lead to",
        "Run the saga with `runSaga` or `expectSaga`, and check the state or result that it gives.",
        needs=tuple(Not(Asserts(origin)) for origin in dict.fromkeys(others) if origin),
    )


RULE = Rule(
    id="generator-walk",
    family="weak-tests",
    languages=("javascript",),
    own_severity="info",
    summary="A saga test only restates the order of its effects.",
    kinds=("restated-effects",),
    check=check,
)
