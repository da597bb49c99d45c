"""Checks of an error that nothing requires to be raised."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from spirolo.model.checks import Check
from spirolo.model.declarations import Declaration
from spirolo.model.expressions import Expr
from spirolo.model.questions import Needs, Not, SetupRequiresAssertions
from spirolo.model.rule import Suspect
from spirolo.model.statements import Block, Function, Step
from spirolo.rules import flow, titles
from spirolo.rules.weak_tests.dead_assertion.swallowed import accepts_any_error

if TYPE_CHECKING:
    from tree_sitter import Node

_TOLERATES_BOTH = r"graceful|either|may\b|might|if present|crash|(no|not|never|without|\w+n't) (rais|throw|error|except|fail)"
_ENDS_THE_ATTEMPT = re.compile(r"fail|unreach|never|should|assert|expect|reject", re.IGNORECASE)
_DENIES = re.compile(r"\bnot\b|Not[A-Z]|!=|assertFalse|doesNot")


def of_try(step: Step, test: Declaration) -> Suspect | None:
    body, *rest = step.blocks
    handlers = [block for block in rest if block.role == "handler"]
    if not handlers or any(block.role == "else" for block in rest):
        return None
    attempt = list(body.walk())
    inner = (f for f in step.function.children if f.step in attempt)
    if any(map(flow.can_fail_the_test, attempt)) or any(f.all_checks() for f in inner):
        return None
    last = flow.statement_call(attempt[-1]) if len(attempt) > 1 else None
    if not attempt or (last and _ENDS_THE_ATTEMPT.search(last.method)):
        return None
    if any(block.role == "finally" and block.all_checks() for block in rest):
        return None
    check = _check_of_the_error(handlers[0], handlers[0].caught_as)
    return _unless_guarded(check, step, test, body.steps[0].node) if check else None


def of_catch(call: Expr, handler: Function, test: Declaration) -> Suspect | None:
    """`await promise.catch((error) => { expect(error)... })`"""
    step = call.step
    if step.function is not test.function or not flow.is_unused(call) or flow.is_dropped(call):
        return None
    if any(link.method in ("then", "reject") for link in call.chain()) or step.checks:
        return None
    check = _check_of_the_error(handler.body, next(iter(handler.parameter_names), None))
    return _unless_guarded(check, step, test, call.base.base.node) if check else None


def _check_of_the_error(handler: Block, error: str | None) -> Check | None:
    """A check that says what the error is. One that says what it is not tolerates success."""
    if error is None or any(step.kind == "raise" for step in handler.walk()):
        return None
    file = handler.function.file
    checks = [check for step in handler.steps for check in step.checks if check.is_real]
    if not any(
        file.mentions(error, step.node) for step in handler.steps if not flow.is_logging(step)
    ):
        return None
    for check in checks:
        if not _DENIES.search(file.text(check.node)) and not accepts_any_error(check, error):
            return check
    return None


def _unless_guarded(check: Check, step: Step, test: Declaration, attempt: Node) -> Suspect | None:
    file = step.function.file
    if titles.says(test, _TOLERATES_BOTH) or step.is_inside("if", "try"):
        return None
    if any(flow.has_callback_parameter(function) for function in step.function.ancestors()):
        return None
    if any(other.claim == "counts" and _applies_to(other, test) for other in file.checks):
        return None
    for later in step.following():
        is_in_handler = any(block.role == "handler" for block in later.enclosing_blocks())
        if not is_in_handler and (flow.can_fail_the_test(later) or flow.first_checking([later])):
            return None
    needs: Needs = () if file.language == "python" else (Not(SetupRequiresAssertions()),)
    return Suspect(
        "only-in-handler",
        check.node,
        "this check runs only if an error comes, and nothing fails the test when none does",
        "Use the runner's check for an error: `raises`, `toThrow` or `rejects`.",
        ((attempt, "the test also passes when this succeeds"),),
        needs,
    )


def _applies_to(count: Check, test: Declaration) -> bool:
    """A count in the test itself, or in a hook or helper outside every test."""
    return count.step.function.file.test_at(count.node) in (test, None)
