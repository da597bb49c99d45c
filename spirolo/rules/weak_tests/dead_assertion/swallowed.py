"""Checks whose failure a handler catches and drops."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from spirolo.model.checks import Check
from spirolo.model.expressions import Expr
from spirolo.model.patterns import lazy_regex
from spirolo.model.questions import Needs, Not, WarningIsError
from spirolo.model.rule import Suspect
from spirolo.model.statements import Block, Function, Step
from spirolo.rules import flow

if TYPE_CHECKING:
    from tree_sitter import Node

_CATCHES_ASSERTIONS = frozenset(
    {"Exception", "BaseException", "AssertionError", "failureException"}
)
ANY_ERROR = frozenset({"Error", "Exception", "BaseException"})
_SKIPS = frozenset({"skip", "skipTest", "SkipTest", "xfail"})
_IS_IT_THERE = lazy_regex(r"(\b|_|is)(ready|available|alive|ping|reachable)\b", re.IGNORECASE)
_A_GUARD = lazy_regex(r"should|expected|must|did ?n|not reach|unreachable|never", re.IGNORECASE)


def by_try(step: Step) -> Suspect | None:
    body, *rest = step.blocks
    handler = next((block for block in rest if _catches_assertions(block)), None)
    if handler is None or (effect := _effect(handler)) is None:
        return None
    steps = [inner for inner in body.walk() if not _has_own_handler(inner, step)]
    caught = [inner for inner in steps if _is_caught_by(inner, handler)]
    checking = flow.first_checking(caught)
    guard = next((inner for inner in caught[-1:] if _is_guard(inner)), None)
    if not (checking or guard) or _is_deliberate(step, handler):
        return None
    if checking:
        if not any(inner.checks for inner in caught) and any(s.checks for s in step.following()):
            return None  # The helper is only the act, and the test checks what it leaves behind.
        needs = (*checking.needs, *_stays_harmless(handler))
        return _lost(checking.node, handler.node, effect)._replace(needs=needs)
    if guard is None or any(block.role == "finally" and block.all_checks() for block in rest):
        return None
    message = "this failure is caught by its own handler, so no error is required"
    remedy = "Use the runner's check for an error, and name the error."
    return Suspect("swallowed", guard.node, message, remedy, ((handler.node, "caught here"),))


def _stays_harmless(handler: Block) -> Needs:
    """A warning passes the failure on where warnings are errors."""
    calls = flow.statement_calls(handler.walk())
    warns = any(call.base.origin == "warnings.warn" for call in calls)
    return (Not(WarningIsError("UserWarning")),) if warns else ()


def by_suppress(step: Step) -> Suspect | None:
    for manager in step.values:
        if manager.method == "suppress" and manager.base.origin == "contextlib.suppress":
            names = {arg.name for arg in manager.args}
            check = flow.first_real(step.blocks[0].all_checks())
            if check and not names.isdisjoint(_CATCHES_ASSERTIONS) and not step.is_inside("loop"):
                return _lost(check.node, manager.node, "drops")
    return None


def by_catch(call: Expr, handler: Function) -> Suspect | None:
    """`promise.then(checks).catch(() => {})`"""
    if not flow.is_unused(call) or _effect(handler.body) != "drops":
        return None
    if any(
        step.kind == "return" and step.heads and not flow.is_logging(step) for step in handler.steps
    ):
        return None
    callbacks = (
        arg.function for link in call.chain() if link.method == "then" for arg in link.args
    )
    if flow.ends_by_callback(call.step.function):
        return None
    check = flow.first_real(check for then in callbacks if then for check in then.checks)
    return _lost(check.node, handler.node, "drops") if check else None


def accepts_any_error(check: Check, error: str | None) -> bool:
    """It holds for a failed assertion as for any other error."""
    if check.fixed_result:
        return True
    subject, expected, claim = check.subject, check.expected, str(check.claim)
    if subject and subject.method == "isinstance" and claim == "truthy" and len(subject.args) == 2:
        (subject, expected), claim = subject.args, "instance"
    elif sides := check.comparison():
        subject, claim, expected = sides
    if subject is None or subject.text not in (error, f"{error}.message", f"str({error})"):
        return False
    if claim == "instance":
        return expected is not None and expected.name in ANY_ERROR
    if claim == "is not":
        return expected is not None and expected.shape in ("null", "undefined")
    return claim in ("truthy", "defined", "not-null", "exists")


def _lost(check: Node, handler: Node, effect: str) -> Suspect:
    related = ((handler, "caught here"),)
    if effect == "skips":
        message = "when this check fails, the handler reports a skip instead"
        return Suspect(
            "turned-into-skip", check, message, "Move the check out of the `try`.", related
        )
    message = "when this check fails, the handler catches it and the test passes"
    remedy = "Move the check out of the handler's reach, or let the error go on."
    return Suspect("swallowed", check, message, remedy, related)


def _catches_assertions(block: Block) -> bool:
    names = block.caught
    return block.role == "handler" and (not names or not _CATCHES_ASSERTIONS.isdisjoint(names))


def _effect(handler: Block) -> str | None:
    """`drops` or `skips`. None if the handler may pass the failure on, or record it."""
    effect = "drops"
    for step in handler.walk():
        call = flow.statement_call(step) or (step.value if step.kind == "raise" else None)
        if call and flow.imported_name(call) in _SKIPS:
            effect = "skips"
        elif call and _ends_the_test_well(call):
            continue
        elif step.checks:
            if not all(accepts_any_error(check, handler.caught_as) for check in step.checks):
                return None
        elif step.kind == "return":
            if call and not flow.is_logging(step):
                return None
        elif step.kind not in ("pass", "if", "import", "jump") and not flow.is_logging(step):
            return None
    return effect


def _ends_the_test_well(call: Expr) -> bool:
    return call.method == "done" and not call.args and not call.receiver


def _is_deliberate(step: Step, handler: Block) -> bool:
    """A retry, a clean-up, a look at the page, or an expected failure that the test requires."""
    if any(block.role == "finally" for block in step.enclosing_blocks()):
        return True
    body = step.blocks[0]
    if [check.style for check in body.all_checks()] == ["web"] and body.steps[0].checks:
        return True
    retries = any(inner.kind in ("jump", "return") for inner in body.walk())
    if step.is_inside("loop") and retries:
        return True
    if any(block.role == "else" and block.steps for block in step.blocks):
        return True
    # What the body does after its checks may be seen later: a flag, or a way out.
    leaves = any(inner.kind == "return" for inner in step.walk())
    if leaves and flow.is_followed(step, _is_a_live_guard):
        return True
    skips_the_rest = _effect(handler) == "skips" and flow.is_followed(step, flow.can_fail_the_test)
    if skips_the_rest and _is_a_precondition(step, handler):
        return True
    if _leaves_a_trace(step) or flow.counts_its_checks(step.function):
        return True
    calls = flow.statement_calls(handler.steps)
    return flow.ends_by_callback(step.function) and not any(map(_ends_the_test_well, calls))


def _is_a_live_guard(step: Step) -> bool:
    return flow.can_fail_the_test(step) and _is_guard(step)


def _is_a_precondition(step: Step, handler: Block) -> bool:
    """The handler names a failed check, or the check only asks whether a service is there."""
    file, checks = step.function.file, step.blocks[0].all_checks()
    asks = len(checks) == 1 and _IS_IT_THERE.search(file.text(checks[0].node)) is not None
    return asks or "AssertionError" in handler.caught


def _leaves_a_trace(step: Step) -> bool:
    """What the body writes after its first check is read later, so a failure may show there."""
    file, body = step.function.file, list(step.blocks[0].walk())
    first = next((index for index, inner in enumerate(body) if inner.checks), 0)
    written = {name for inner in body[first + 1 :] if (name := _written_name(inner))}
    if not written:
        return False
    closing = [s for block in step.blocks if block.role == "finally" for s in block.walk()]
    later = [*closing, *flow.rest_of_the_test(step)]
    while later and not flow.can_fail_the_test(later[-1]):
        later.pop()
    for name in written:
        readers = [inner for inner in later if file.mentions(name, inner.node)]
        if readers and (_written_name(readers[0]) != name or readers[0].kind != "assign"):
            return True
    return False


def _written_name(step: Step) -> str:
    value = step.value
    if value and step.kind == "assign":
        return value.parts[0].chain()[-1].name if value.parts else ""
    is_collecting = value and value.method.startswith(("append", "push", "add", "set", "extend"))
    return value.chain()[-1].name if value and is_collecting else ""


def _has_own_handler(inner: Step, outer: Step) -> bool:
    for block in inner.enclosing_blocks():
        owner = block.owner
        if owner is None or owner is outer:
            break
        if owner.checks or (owner.kind == "try" and block.role == "body" and len(owner.blocks) > 1):
            return True
        if any("subTest" in value.text for value in owner.values):
            return True
    return False


def _is_caught_by(step: Step, handler: Block) -> bool:
    """Soft checks and Jest's snapshots throw nothing. pytest's failures are `BaseException`s."""
    if any(check.style == "expect" and "Snapshot" in check.name for check in step.checks):
        return False
    if any(
        check.expr and "soft" in (link.name for link in check.expr.chain()) for check in step.checks
    ):
        return False
    if any(check.style == "pytest" and check.claim != "other" for check in step.checks):
        return not handler.caught or "BaseException" in handler.caught
    return not any(check.style in ("query", "wait") for check in step.checks)


def _is_guard(step: Step) -> bool:
    """It fails the test for having got this far."""
    if step.kind == "raise" and not step.checks:
        return _A_GUARD.search(step.function.file.text(step.node)) is not None
    return any(check.fixed_result is False for check in step.checks)
