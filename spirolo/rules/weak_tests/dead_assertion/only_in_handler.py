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

_TOLERATES_SUCCESS = re.compile(
    r"\b(graceful|either\b|may\b|might|acceptable|crash|if (it|no|we get|present)\b"
    r"|(no|not|never|without|\w+n't) (rais|throw|error|except|fail))"
)
_ENDS_THE_ATTEMPT = re.compile(r"fail|unreach|never|should|assert|expect|reject", re.IGNORECASE)
_QUOTED = re.compile(r"""(["'`])(?:\\.|(?!\1).)*\1|\(/.+/\w*\)""", re.DOTALL)
_ENDS_THE_TEST = re.compile(r"skip|^(done|verify)$")
_STANDARD_LIBRARY = ("json.", "builtins.", "|JSON.")
_DENIES = re.compile(
    r"\bnot\b|Not[A-Z]|!=|\(\s*!|assertFalse|[iI]s ?None|toBe(Undefined|Null|Falsy)"
)


def of_try(step: Step, test: Declaration) -> Suspect | None:
    body, *rest = step.blocks
    handlers = [block for block in rest if block.role == "handler"]
    if not handlers or any(block.role == "else" for block in rest):
        return None
    attempt = list(body.walk())
    inner = (f for f in step.function.children if f.step in attempt)
    if any(map(flow.can_fail_the_test, attempt)) or any(f.all_checks() for f in inner):
        return None
    if not attempt or _is_bound_to_raise(attempt):
        return None
    if any(block.role == "finally" and block.all_checks() for block in rest):
        return None
    check = _check_of_the_error(handlers[0], handlers[0].caught_as)
    return _unless_guarded(check, step, test, body.steps[0].node) if check else None


def _is_bound_to_raise(attempt: list[Step]) -> bool:
    """It fails the test itself, cannot end without an error, or makes one to work with."""
    last = flow.statement_call(attempt[-1])
    if not any(flow.calls_code(value) for step in attempt for value in step.values):
        return all(part.shape != "name" for step in attempt for part in step.expressions())
    if any(step.kind == "loop" and step.value and step.value.truth for step in attempt):
        return True
    origin = (last and last.base.origin) or ""
    is_provoked = (
        origin.startswith(_STANDARD_LIBRARY) and last and all(a.is_literal for a in last.args)
    )
    if is_provoked or "Mock(" in origin:
        return True
    if last and (helper := last.base.function):
        if helper.kind == "class":
            return True  # The test's own class is no code under test.
        return any(map(flow.can_fail_the_test, helper.steps))
    return bool(last and len(attempt) > 1 and _ENDS_THE_ATTEMPT.search(last.method))


def of_catch(call: Expr, handler: Function, test: Declaration) -> Suspect | None:
    """`await promise.catch((error) => { expect(error)... })`"""
    step = call.step
    if step.function is not test.function or not flow.is_unused(call) or flow.is_dropped(call):
        return None
    if any(link.method in ("then", "reject") for link in call.chain()) or step.checks:
        return None
    if any(arg.shape == "function" for link in call.base.chain() for arg in link.args):
        return None  # A callback may keep the promise from ever resolving.
    check = _check_of_the_error(handler.body, next(iter(handler.parameter_names), None))
    return _unless_guarded(check, step, test, call.base.base.node) if check else None


def _check_of_the_error(handler: Block, error: str | None) -> Check | None:
    """A check that says what the error is. One that says what it is not tolerates success."""
    if error is None or any(step.kind in ("raise", "jump") for step in handler.walk()):
        return None
    file = handler.function.file
    names = [error]
    for step in handler.steps:
        if not any(file.mentions(name, step.node) for name in names):
            continue
        for check in step.checks:
            is_positive = check.is_real and not _DENIES.search(
                _QUOTED.sub("", file.text(check.node))
            )
            if is_positive and not accepts_any_error(check, error):
                return check
        if step.kind == "assign" and (assignment := step.value):
            names += (part.name for part in assignment.parts[0].walk() if part.name)
    return None


def _unless_guarded(check: Check, step: Step, test: Declaration, attempt: Node) -> Suspect | None:
    file = step.function.file
    if _tolerates_success(step, test) or _is_error_required(step):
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


def _tolerates_success(step: Step, test: Declaration) -> bool:
    """The title or a comment says that both outcomes are fine, or the attempt is optional."""
    file = step.function.file
    comments = (
        *file.comments_near(step.node),
        *file.comments(step.node.start_byte, step.node.end_byte),
    )
    said = titles.words(" ".join([test.title, *map(file.text, comments)]))
    return _TOLERATES_SUCCESS.search(said) is not None or step.is_inside("if", "try")


def _is_error_required(step: Step) -> bool:
    """Something else may fail the test when no error comes."""
    if flow.ends_by_callback(step.function) or any(
        c.claim == "raises" for c in step.function.checks
    ):
        return True
    if flow.counts_its_checks(step.function):
        return True
    later = [s for s in step.following() if all(b.role != "handler" for b in s.enclosing_blocks())]
    if any(
        _ENDS_THE_TEST.search(call.method) for call in filter(None, map(flow.statement_call, later))
    ):
        return True
    return any(map(flow.can_fail_the_test, later)) or flow.first_checking(later) is not None
