"""Checks that only ask for a result to exist."""

from __future__ import annotations

from collections import Counter

from spirolo.model.checks import Check
from spirolo.model.declarations import Declaration
from spirolo.model.expressions import Expr
from spirolo.model.questions import IsProjectCode
from spirolo.model.rule import Doubt, Suspect
from spirolo.model.statements import Function
from spirolo.rules.weak_tests.weak_assertion import intent, subjects

_EXISTS = frozenset({"defined", "not-null", "exists"})
_NOTHING = frozenset({"null", "undefined"})


def value_asked_for(check: Check) -> Expr | None:
    """The value, if the check only asks that it exists or is truthy."""
    subject, claim = check.subject, check.claim
    if subject is None:
        return None
    if claim in _EXISTS:
        return subject
    if claim == "truthy" and subject.shape != "compare":
        return subject if subject.shape in ("name", "call", "await") else None
    if claim == "truthy" and subject.operator in ("is not", "!="):
        left, right = subject.parts
        return left if right.shape in _NOTHING else None
    expected = check.expected if claim in ("is not", "!=") else None
    return subject if expected and expected.shape in _NOTHING else None


def judge(test: Declaration, checks: list[Check]) -> Suspect | Doubt | None:
    body = test.function
    values = [value for check in checks if (value := value_asked_for(check))]
    if body is None or len(values) < len(checks):
        return None
    calls = [call for value in values if (call := _call_behind(value, body))]
    if len(calls) < len(values) or not _are_only_checked(values, body):
        return None
    if intent.is_a_smoke_test(test) or any(map(subjects.carries_the_expectation, calls)):
        return None
    first = calls[0]
    if not intent.is_about_the_value(test, first.base.name):
        return Doubt(checks[0].node, "the title does not say if more than existence is meant")
    needs = []
    for check, call in zip(checks, calls, strict=True):
        if check.claim == "truthy" and call.shape == "call" and not check.comparison():
            # A method, or a library's function, may be a predicate under any name.
            if call.receiver or (origin := call.base.origin) is None:
                return Doubt(check.node, f"`{call.base.brief}` may be a predicate")
            needs.append(IsProjectCode(origin))
    message = f"the test only asks that `{first.brief}` gives something, so a wrong value passes"
    remedy = "Assert the value, or the part of it that the title is about."
    return Suspect("exists-only", checks[0].node, message, remedy, needs=tuple(needs))


def _call_behind(value: Expr, body: Function) -> Expr | None:
    """The call in this test whose whole result the value is."""
    call = value.unawaited().resolved().unawaited()
    is_own = body in call.step.function.ancestors()
    return call if call.shape in ("call", "new") and is_own else None


def _are_only_checked(values: list[Expr], body: Function) -> bool:
    """Any other use of the result may fail on a wrong one."""
    checked = Counter(name for value in values if (name := value.unawaited().name))
    return all(body.file.mentions(name, body.body.node) == checked[name] + 1 for name in checked)
