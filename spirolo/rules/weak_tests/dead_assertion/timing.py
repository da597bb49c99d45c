"""Whether a promise that nothing awaits can still outlast its test."""

from __future__ import annotations

import re

from spirolo.model.checks import Check
from spirolo.model.expressions import Expr
from spirolo.model.patterns import lazy_regex
from spirolo.model.statements import Function, Step
from spirolo.rules import flow

MAY_SETTLE_IN_TIME = "nothing awaits the check, but it may always be over before the test is"

_DRIVES_PROMISES = lazy_regex(
    r"flush|\$digest|\$apply|tick|run(All|OnlyPending|ToLast)|advanceTimers|respond"
)
_PAUSES = lazy_regex(
    r"flush|sleep|delay|tick|Timer|setTimeout|setImmediate|settle|\bwait\(|Promise\.resolve\(\)",
    re.IGNORECASE,
)
_TRACKS_PROMISES = ("waitForAsync", "fakeAsync", "async", "inject")
_QUEUES_COMMANDS = (b"protractor", b"element(by.", b"selenium-webdriver/testing")


@flow.once_a_function
def is_awaited_by_other_means(function: Function) -> bool:
    """Through `done`, an Angular zone, or WebDriver's queue of commands."""
    return (
        flow.ends_by_callback(function)
        or any(flow.callback_of(outer) in _TRACKS_PROMISES for outer in function.ancestors())
        or function.file.contains(*_QUEUES_COMMANDS)
    )


def is_driven_by_hand(step: Step) -> bool:
    return flow.is_in_the_rest(step, _drives_promises)


def _drives_promises(step: Step) -> bool:
    return any(_DRIVES_PROMISES.match(call.method) for call in flow.statement_calls([step]))


def runs_at_once(check: Check) -> bool:
    """It is in an async function, and no `await` comes before its end."""
    function = check.step.function
    if not function.is_async or check.promise is not None:
        return False
    is_repeated = check.step.is_inside("loop")
    end = (function.node if is_repeated else check.step.node).end_byte
    return b"await" not in function.file.code(function.node.start_byte, end)


def may_settle_in_time(promise: Expr) -> bool:
    """It is settled from the start, or the test waits for its source or lets time pass."""
    source = promise
    while source.method in ("then", "catch", "finally") and source.receiver:
        source = source.receiver
    if source.resolved().text.startswith(("Promise.resolve(", "Promise.reject(")):
        return True
    step, file = promise.step, promise.step.function.file
    if source.shape == "name" and any(
        file.mentions(source.name, waited.node)
        for waited in _waited_for_in(step.function)
        if waited.step is not step
    ):
        return True
    return flow.is_in_the_rest(step, _pauses)


def _pauses(step: Step) -> bool:
    return any(_PAUSES.search(waited.text) for waited in _waited_for(step))


@flow.once_a_function
def _waited_for_in(function: Function) -> list[Expr]:
    return [waited for step in function.steps for waited in _waited_for(step)]


def _waited_for(step: Step) -> list[Expr]:
    if step.kind == "return":
        return step.values
    return [part for part in step.expressions() if part.shape == "await"]
