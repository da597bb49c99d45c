"""Checks in a promise or coroutine that nothing waits for."""

from __future__ import annotations

import re
from collections.abc import Iterator

from spirolo.model.checks import Check
from spirolo.model.expressions import Expr
from spirolo.model.questions import Asserts, Needs
from spirolo.model.rule import Suspect
from spirolo.model.source import SourceFile
from spirolo.model.statements import Function, Step
from spirolo.rules import flow

_KIND = "dropped-promise"
_DROPS_PROMISES = frozenset({"forEach", "map", "act", "step"})
_TIMERS = frozenset({"setTimeout", "setImmediate"})
_SIGNALS = re.compile(r"done|resolve|reject|cb|callback|next|finish|end", re.IGNORECASE)


def find(file: SourceFile) -> Iterator[Suspect]:
    is_python = file.language == "python"
    if is_python and not file.contains(b"async "):
        return
    for test in file.tests:
        for function in test.function.descendants() if test.function else ():
            for step in function.steps:
                if step.kind == "expression" and not step.checks and (suspect := _helper(step)):
                    yield suspect
            if not is_python and function.checks and (suspect := _callback(function)):
                yield suspect
    for check in () if is_python else file.checks:
        if check.promise is not None and (suspect := _check(check, check.promise)):
            yield suspect


def _check(check: Check, needs: Needs) -> Suspect | None:
    expr = check.expr
    if expr is None or check.flaw or not (flow.is_dropped(expr) or _is_returned_in_vain(expr)):
        return None
    callback = check.subject.function if check.style == "wait" and check.subject else None
    if check.name == "waitFor" and not (callback and callback.all_checks()):
        return None
    if _waits_by_callback(expr.step.function):
        return None
    if check.style == "supertest":
        message = "this request is neither awaited nor ended, so it is never sent or checked"
    else:
        message = (
            f"`{check.name}` gives a promise that nothing awaits, so the test does not wait for it"
        )
    return Suspect(_KIND, expr.node, message, "Put `await` before it.", needs=needs)


def _is_returned_in_vain(expr: Expr) -> bool:
    step = expr.step
    call = step.function.passed_to
    is_returned = step.kind == "return" and step.value is not None and step.value.node == expr.node
    return is_returned and not step.function.is_async and bool(call and call.method == "forEach")


def _helper(step: Step) -> Suspect | None:
    """A call to an async helper that holds checks."""
    call = step.value
    if call is None or call.shape != "call" or _waits_by_callback(step.function):
        return None
    callee = call.base
    helper, needs = callee.function, ()
    asked: Needs = needs
    if helper:
        if not any(check.is_real for check in helper.checks) or _reports_itself(helper):
            return None
    elif origin := callee.origin:
        asked = (Asserts(origin),)
    else:
        return None
    known = call.known_type
    if known is None or known.type != "promise":
        return None
    name = "this async function" if callee.shape == "function" else f"`{callee.brief}`"
    message = f"{name} holds checks and is not awaited, so the test passes without them"
    return Suspect(
        _KIND, call.node, message, "Put `await` before it.", needs=(*asked, *known.needs)
    )


def _callback(function: Function) -> Suspect | None:
    """A callback with checks, whose promise or timer is abandoned."""
    call = function.passed_to
    check = next((check for check in function.checks if check.is_real), None)
    if call is None or check is None or _reports_itself(function):
        return None
    step = call.step
    if _waits_by_callback(step.function):
        return None
    if function.is_async and _is_settled_unseen(call):
        message = "`Promise.allSettled` hides the failure of this check, and its result is unread"
        return Suspect(
            _KIND, check.node, message, "Use `Promise.all`.", ((step.node, "settled here"),)
        )
    if function.is_async and call.method in _DROPS_PROMISES and _is_abandoned(call):
        message = f"nothing awaits the async callback of `{call.method}`, so the test passes without this check"
        remedy = (
            "Use `for...of` with `await`." if call.method in ("forEach", "map") else "Await it."
        )
    elif call.method in ("then", "catch") and _ends_unawaited(call):
        message = f"nothing awaits this `{call.method}`, so the test passes without this check"
        remedy = "Await or return the promise."
    elif call.method in _TIMERS and flow.is_dropped(call) and _is_last_in_test(step):
        message = f"the test ends before `{call.method}` runs this check"
        remedy = "Await the delay in the test, or advance fake timers."
    else:
        return None
    return Suspect(_KIND, check.node, message, remedy, ((call.node, "started here"),))


def _is_abandoned(call: Expr) -> bool:
    """`await` does not help `forEach`, which gives nothing back."""
    if call.method == "forEach":
        return flow.is_unused(call)
    return flow.is_dropped(call) or (call.method == "map" and flow.is_unused(call))


def _ends_unawaited(call: Expr) -> bool:
    whole = call.step.value
    if whole is None or not flow.is_dropped(whole):
        return False
    links = whole.chain()
    # Cypress and supertest have a `then` of their own.
    if links[-1].name == "cy" or not any(link.node == call.node for link in links):
        return False
    handlers = (arg for link in links if link.method in ("then", "catch") for arg in link.args)
    return all(arg.shape == "function" for arg in handlers)


def _is_settled_unseen(call: Expr) -> bool:
    whole = flow.statement_call(call.step)
    if whole is None or whole.method != "allSettled" or not flow.is_unused(whole):
        return False
    return any(arg.node == call.node for arg in whole.args)


def _is_last_in_test(step: Step) -> bool:
    return flow.is_test_body(step.function) and next(step.following(), None) is None


def _waits_by_callback(function: Function) -> bool:
    """The test ends only when `done` or a promise's `resolve` is called."""
    return any(flow.has_callback_parameter(outer) for outer in function.ancestors())


def _reports_itself(function: Function) -> bool:
    """It catches its failures, or signals when it is through."""
    calls = (flow.statement_call(step) for step in function.steps)
    has_handler = any(block.role == "handler" for s in function.steps for block in s.blocks)
    return has_handler or any(call and _SIGNALS.fullmatch(call.method) for call in calls)
