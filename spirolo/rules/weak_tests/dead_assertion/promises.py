"""Checks in a promise or coroutine that nothing waits for."""

from __future__ import annotations

import re
from collections.abc import Iterator

from spirolo.model.checks import Check
from spirolo.model.expressions import Expr
from spirolo.model.patterns import lazy_regex
from spirolo.model.questions import Asserts, Needs, Not, SetupRequiresAssertions
from spirolo.model.rule import Doubt, Suspect
from spirolo.model.source import SourceFile
from spirolo.model.statements import Function, Step
from spirolo.rules import flow
from spirolo.rules.weak_tests.dead_assertion import timing

_KIND = "dropped-promise"
_NOT_COUNTED = Not(SetupRequiresAssertions())
_AWAIT_IT = "Put `await` before it."
_MAY_BE_A_HELPER = ("pytest", "unittest")
_RUN_IN_PLACE = ("forEach", "act", "step", "waitFor")
_LIBRARY_CALL = lazy_regex(
    r"\||builtins\.|unittest\.|@testing-library|vitest\||@jest|node:|react\|"
)
_OPENING = lazy_regex(rb"await\s|(?P<name>[\w$]+)[.(]")
_STARTS_A_TASK = ("create_task", "ensure_future")
_AWAITS_ITS_CALLBACK = lazy_regex(r"stream|cursor|observ|readable|iterat|\$$", re.IGNORECASE)
_DEFERS = ("then", "catch", "setTimeout", "setImmediate")
_MAY_ABANDON = ("forEach", "map", "flatMap", "act", "step", *_DEFERS)
_SIGNALS = lazy_regex(r"done|resolve|reject|cb|callback|next|finish|end", re.IGNORECASE)


def find(file: SourceFile) -> Iterator[Suspect | Doubt]:
    if file.language == "python" and not file.contains(b"async "):
        return
    for function, test in file.functions_in_tests:
        if function.checks and (suspect := _callback(function)):
            yield suspect
        # Other inner functions, such as a component's effects, start work that the test watches.
        steps = [s for s in function.steps if s.kind == "expression" and _may_call_a_helper(s)]
        if steps and (function is test.function or flow.callback_of(function) in _RUN_IN_PLACE):
            calls = (call for step in steps for call in _abandoned_calls(step))
            yield from filter(None, map(_helper, calls))
    for check in file.checks:
        if check.promise is not None and (suspect := _check(check, check.promise)):
            yield suspect


def _check(check: Check, needs: Needs) -> Suspect | Doubt | None:
    """A check that is itself a promise."""
    expr = check.expr
    if expr is None or check.flaw:
        return None
    if _is_settled_unseen(expr):
        return _hidden_by_all_settled(check)
    if not (flow.is_dropped(expr) or _is_returned_in_vain(expr)):
        return None
    if _only_waits(check) or timing.is_awaited_by_other_means(expr.step.function):
        return None
    if check.style == "web" and check.name == "toBeOK":
        return Doubt(expr.node, "a response's status is settled, so this may fail in time")
    if check.style == "web":
        message = f"`{check.name}` is not awaited, so any later state of the page can satisfy it"
        return Suspect("unawaited-web-check", expr.node, message, _AWAIT_IT, needs=needs)
    if check.style == "expect" and _is_left_in_flight(expr.step):
        return None
    if check.style in ("expect", "chai", "assert"):
        if flow.counts_its_checks(expr.step.function):
            return None
        if check.subject and timing.may_settle_in_time(check.subject):
            return Doubt(expr.node, timing.MAY_SETTLE_IN_TIME)
        needs = (*needs, _NOT_COUNTED)
    if check.style == "supertest":
        message = "this request is neither awaited nor ended, so it is never sent or checked"
    else:
        message = (
            f"`{check.name}` gives a promise that nothing awaits, so the test can pass without it"
        )
    return Suspect(_KIND, expr.node, message, _AWAIT_IT, needs=needs)


def _only_waits(check: Check) -> bool:
    callback = check.subject.function if check.style == "wait" and check.subject else None
    return check.name == "waitFor" and not (callback and callback.all_checks())


def _is_left_in_flight(step: Step) -> bool:
    """It is started inside `act`, to settle while the test goes on. Jest then sees its failure."""
    act = step.function.step if flow.callback_of(step.function) == "act" else None
    later = act.following() if act else ()
    return any(part.shape == "await" for s in later for part in s.expressions())


def _is_returned_in_vain(expr: Expr) -> bool:
    step, function = expr.step, expr.step.function
    if step.kind != "return" or function.is_async or flow.callback_of(function) != "forEach":
        return False
    return step.value is not None and step.value.node == expr.node


def _may_call_a_helper(step: Step) -> bool:
    """A quick look. In JavaScript, most statements open with `await` or with a library's name."""
    if step.checks:
        return all(c.style in _MAY_BE_A_HELPER and c.claim == "other" for c in step.checks)
    file = step.function.file
    opening = file.language != "python" and _OPENING.match(file.source, step.node.start_byte)
    if not opening:
        return True
    name = (opening["name"] or b"await").decode()
    binding = file.lookup(name, step)
    if binding is None:
        return name in ("require", "import")
    return binding.kind != "import" or not _LIBRARY_CALL.match(f"{binding.origin}|")


def _abandoned_calls(step: Step) -> list[Expr]:
    """The calls whose result or failure this statement throws away."""
    value = step.value
    call = value.unawaited() if value else None
    if call is None or call.shape != "call":
        return []
    method = call.method
    keeps_errors = call.fields.get("return_exceptions") if method == "gather" else None
    is_dropped = call is value
    if (keeps_errors and keeps_errors.truth) or (
        is_dropped and method in _STARTS_A_TASK and _is_asyncios(call) and _is_last(step)
    ):
        return [arg for arg in call.args if arg.shape == "call"]
    return [call] if is_dropped else []


def _is_last(step: Step) -> bool:
    return next(step.following(), None) is None


def _is_asyncios(call: Expr) -> bool:
    """A task group has a `create_task` too, and does wait."""
    return (call.base.origin or "").startswith("asyncio.")


def _helper(call: Expr) -> Suspect | Doubt | None:
    """A call to an async helper that holds checks."""
    step, callee = call.step, call.base
    needs: Needs = ()
    if helper := callee.function:
        checks = [check for check in helper.checks if check.is_real and not _only_waits(check)]
        if not checks or _reports_itself(helper):
            return None
    elif (origin := callee.origin) and not _LIBRARY_CALL.match(origin):
        needs = (Asserts(origin),)
    else:
        return None
    known = call.known_type
    if known is None or known.type != "promise" or timing.is_awaited_by_other_means(step.function):
        return None
    if step.function.file.language != "python":
        if flow.counts_its_checks(step.function):
            return None
        if helper and (all(map(timing.runs_at_once, checks)) or timing.may_settle_in_time(call)):
            return Doubt(call.node, timing.MAY_SETTLE_IN_TIME)
    name = "this async function" if callee.shape == "function" else f"`{callee.brief}`"
    message = f"{name} holds checks whose result nothing awaits, so the test can pass without them"
    return Suspect(_KIND, call.node, message, _AWAIT_IT, needs=(*needs, *known.needs))


def _callback(function: Function) -> Suspect | Doubt | None:
    """A callback with checks, whose promise or timer is abandoned."""
    call = function.passed_to if flow.callback_of(function) in _MAY_ABANDON else None
    if call is None or (check := flow.first_real(function.checks)) is None:
        return None
    if function.is_async and _is_settled_unseen(call):
        return _hidden_by_all_settled(check)
    remedy = _remedy_if_abandoned(call, function)
    if remedy is None or timing.is_awaited_by_other_means(call.step.function):
        return None
    if flow.counts_its_checks(function) or _is_seen_to_finish(check, call):
        return None
    if any(map(_reports_itself, flow.functions_in(call.step))):
        return None
    if call.method not in _DEFERS:
        check = flow.first_real(c for c in function.checks if not timing.runs_at_once(c))
    if check is None or timing.may_settle_in_time(call):
        return Doubt(call.node, timing.MAY_SETTLE_IN_TIME)
    message = f"nothing waits for `{call.method}`'s callback, so the test can pass without it"
    related = ((call.node, "started here"),)
    return Suspect(_KIND, check.node, message, remedy, related, (_NOT_COUNTED,))


def _is_seen_to_finish(check: Check, call: Expr) -> bool:
    """The callback leaves a sign after its checks, or the test drives its promises by hand."""
    after = [
        s
        for s in check.step.following()
        if not (s.checks or flow.declares(s) or flow.is_logging(s))
    ]
    if call.method not in ("then", "catch"):
        return any(step.kind == "assign" for step in after)
    is_driven = timing.is_driven_by_hand(call.step)
    return is_driven or any(step.kind in ("assign", "expression", "return") for step in after)


def _remedy_if_abandoned(call: Expr, callback: Function) -> str | None:
    method, step = call.method, call.step
    # `await` does not help these two: one gives nothing back, the other an array.
    if method in ("forEach", "map") and callback.is_async and flow.is_unused(call):
        is_own = call.receiver is not None and _AWAITS_ITS_CALLBACK.search(call.receiver.brief)
        return None if is_own else "Use `for...of` with `await`."
    if method in ("act", "step") and callback.is_async and flow.is_dropped(call):
        return _AWAIT_IT
    if method in ("then", "catch") and _ends_unawaited(call):
        return "Await or return the promise."
    if method in ("setTimeout", "setImmediate") and flow.is_dropped(call):
        is_last = flow.is_test_body(step.function) and _is_last(step)
        return "Await the delay in the test, or advance fake timers." if is_last else None
    return None


def _ends_unawaited(call: Expr) -> bool:
    whole = call.step.value
    if whole is None or not flow.is_dropped(whole):
        return False
    links = whole.chain()
    # Cypress has a `then` of its own.
    if links[-1].name == "cy" or not any(link.node == call.node for link in links):
        return False
    handlers = (arg for link in links if link.method in ("then", "catch") for arg in link.args)
    return all(arg.shape == "function" for arg in handlers)


def _is_settled_unseen(promises: Expr) -> bool:
    """It is given to a `Promise.allSettled` whose result nothing reads."""
    step = promises.step
    whole = flow.statement_call(step) if step.function.file.contains(b"allSettled") else None
    if whole is None or whole.method != "allSettled" or not flow.is_unused(whole):
        return False
    given = (item for arg in whole.args for item in (arg.parts if arg.shape == "list" else [arg]))
    return any(item.node == promises.node for item in given)


def _hidden_by_all_settled(check: Check) -> Suspect:
    message = "`Promise.allSettled` keeps this check's failure in a result that nothing reads"
    return Suspect(_KIND, check.node, message, "Use `Promise.all`.", needs=check.promise or ())


def _reports_itself(function: Function) -> bool:
    """It catches its failures, or signals when it is through."""
    calls = flow.statement_calls(function.steps)
    has_handler = any(block.role == "handler" for s in function.steps for block in s.blocks)
    return has_handler or any(_SIGNALS.fullmatch(call.method) for call in calls)
