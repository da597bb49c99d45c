"""Checks of an error that nothing requires to be raised."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from spirolo.model.checks import Check
from spirolo.model.declarations import Declaration
from spirolo.model.expressions import Expr
from spirolo.model.patterns import lazy_regex
from spirolo.model.questions import Needs, Not, SetupRequiresAssertions
from spirolo.model.rule import Doubt, Suspect
from spirolo.model.statements import Block, Function, Step
from spirolo.rules import flow, titles
from spirolo.rules.weak_tests.dead_assertion.swallowed import accepts_any_error

if TYPE_CHECKING:
    from tree_sitter import Node

_TOLERATES_SUCCESS = lazy_regex(
    r"\b(graceful|either\b|may\b|might|acceptable|crash|if (it|no|we get|present)\b"
    r"|(no|not|never|without|\w+n't) (rais|throw|error|except|fail))"
)
_EXCUSES_THE_ERROR = lazy_regex(
    r"\b(if|unless|in case|could|can (fail|rais|throw)|ok|okay|fine|tolerat|depend|possibl"
    r"|sometimes|expected (in|on|without|due))"
    r"(?:ed?|s|ing|y)?\b"
)
_SPEAKS_OF_FAILURE = lazy_regex(
    r"\b(rais|thr[oe]w|reject|refus|err|exce|fail|invalid|illegal|bad|wrong|broken|malformed|miss"
    r"|unknown|un(support|author|expect|defin|avail)|not?\b|non|cannot|without|\w+n't|den[iy]|forbid"
    r"|prevent|disallow|requir|validat|time ?out|exit|abort|cancel|negative|too\b|empty|duplicat"
    r"|conflict|side effect|[45]\d\d\b)"
)
_FROM_OUTSIDE = lazy_regex(r"(Base)?Exception$|(OS|IO|Import|Runtime)Error|Connect|Timeout|Module")
_GENERATES_INPUT = lazy_regex(r"\b(given|fuzz|hypothesis)|\.prop\b")
_CHECKS_AN_ERROR = lazy_regex(r"(assert_?|expect_?)?(exception|raises|throws|rejects)", re.I)
_ENDS_THE_ATTEMPT = lazy_regex(r"fail|unreach|never|should|assert|expect|reject", re.IGNORECASE)
_THROWS_EITHER_WAY = lazy_regex(
    r"(should|expect|must|assert|ensure)_?(to_?)?(throw|reject|fail|raise)\w*|throws?|raises?", re.I
)
_QUOTED = lazy_regex(r"""(["'`])(?:\\.|(?!\1).)*+\1|\(/.+/\w*\)""", re.DOTALL)
_ENDS_THE_TEST = lazy_regex(r"skip|^(done|verify)$")
_STANDARD_LIBRARY = ("json.", "builtins.", "|JSON.")
_DENIES = lazy_regex(
    r"\bnot\b|Not[A-Z]|!=|\(\s*!|assertFalse|[iI]s ?None|toBe(Undefined|Null|Falsy)"
)


def of_try(step: Step, test: Declaration) -> Suspect | Doubt | None:
    body, *rest = step.blocks
    handlers = [block for block in rest if block.role == "handler"]
    if not handlers or any(block.role == "else" for block in rest):
        return None
    attempt = list(body.walk())
    inner = (f for f in step.function.children if f.step in attempt)
    if any(map(flow.can_fail_the_test, attempt)) or any(f.all_checks() for f in inner):
        return None
    if any(block.role == "finally" and block.all_checks() for block in rest):
        return None
    check = _check_of_the_error(handlers[0], handlers[0].caught_as)
    if check is None or not attempt or _is_bound_to_raise(attempt):
        return None
    verdict = _unless_guarded(check, step, test, body.steps[0].node)
    if isinstance(verdict, Suspect) and (helper := flow.first_checking(attempt)):
        # A helper that checks may be what fails the test.
        needs = (*verdict.needs, *map(Not, helper.needs))
        return verdict._replace(needs=needs) if helper.needs else None
    return verdict


def _is_bound_to_raise(attempt: list[Step]) -> bool:
    """It fails the test itself, cannot end without an error, or makes one to work with."""
    last = flow.statement_call(attempt[-1])
    if not any(flow.calls_code(value) for step in attempt for value in step.values):
        return all(part.shape != "name" for step in attempt for part in step.expressions())
    if any(step.kind == "loop" and step.value and step.value.truth for step in attempt):
        return True
    callees = (call.base for call in flow.calls_in(attempt))
    if any(c.shape == "name" and _THROWS_EITHER_WAY.fullmatch(c.name) for c in callees):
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
        return _can_fail(helper)
    return bool(last and len(attempt) > 1 and _ENDS_THE_ATTEMPT.search(last.method))


def _can_fail(helper: Function, depth: int = 2) -> bool:
    """It raises or checks, itself or through another function of the file."""
    steps = flow.steps_within(helper)
    called = (call.base.function for call in flow.statement_calls(steps) if depth)
    return any(map(flow.can_fail_the_test, steps)) or any(
        _can_fail(function, depth - 1) for function in called if function
    )


def of_catch(call: Expr, handler: Function, test: Declaration) -> Suspect | Doubt | None:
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
            if is_positive and not accepts_any_error(check, error) and not _wants_nothing(check):
                return check
        if step.kind == "assign" and (assignment := step.value):
            names += (part.name for part in assignment.parts[0].walk() if part.name)
    return None


def _wants_nothing(check: Check) -> bool:
    """It holds the list of errors equal to an empty one, so it is there to fail."""
    sides = check.comparison()
    expected = sides[2] if sides and sides[1] == "==" else None
    if expected and expected.method in ("sorted", "set", "list") and expected.args:
        expected = expected.args[0]
    return expected is not None and expected.resolved().text == "[]"


def _unless_guarded(
    check: Check, step: Step, test: Declaration, attempt: Node
) -> Suspect | Doubt | None:
    file = step.function.file
    if _tolerates_success(step, test) or _is_error_required(step, test):
        return None
    if _offers_alternatives(check) or _is_a_trial_run(step, test):
        return Doubt(check.node, "the test may only tolerate this error, and not expect it")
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
    above = map(file.text, file.comments_near(step.node))
    remarks = titles.words(" ".join([*above, *titles.comments_in(file, step.node)]))
    said = f"{titles.words(test.title)} {titles.words(step.function.preamble)} {remarks}"
    if _TOLERATES_SUCCESS.search(said) or _EXCUSES_THE_ERROR.search(remarks):
        return True
    is_generated = any(_GENERATES_INPUT.search(mark.text) for mark in test.modifiers)
    leaves_early = any(s.kind == "return" for block in step.blocks[1:] for s in block.steps)
    if leaves_early and any(flow.calls_code(value) for s in step.later for value in s.values):
        return True  # The rest of the test is for when no error comes.
    return is_generated or step.is_inside("if", "try")


def _offers_alternatives(check: Check) -> bool:
    """A test that provokes an error knows which; one that puts up with errors lists several."""
    subject = check.subject
    return subject is not None and (subject.shape == "or" or subject.method in ("any", "some"))


def _depends_on_the_environment(attempt: Block, handler: Block) -> bool:
    """Python's handler names its errors. In JavaScript, `await` is the sign of I/O."""
    file = attempt.function.file
    if file.language == "python":
        return any(map(_FROM_OUTSIDE.match, handler.caught))
    return file.mentions("await", attempt.node) > 0


def _is_a_trial_run(step: Step, test: Declaration) -> bool:
    """It checks nothing else, and outside the handler no word of it is about a failure."""
    function, file = step.function, step.function.file
    handlers = [block for block in step.blocks if block.role == "handler"]
    if not all(_is_in_a_handler(check.step) for check in function.checks):
        return False
    if handlers and not _depends_on_the_environment(step.blocks[0], handlers[0]):
        return False
    if handlers:
        start, end = function.node.start_byte, handlers[0].node.start_byte
        code = file.source[start:end].decode(errors="replace")
    else:
        code = file.text(function.node).partition(".catch")[0]
    remarks = titles.comments_in(file, step.node)
    return not _SPEAKS_OF_FAILURE.search(titles.words(" ".join([test.name, code, *remarks])))


def _is_error_required(step: Step, test: Declaration) -> bool:
    """Something else may fail the test when no error comes."""
    if flow.ends_by_callback(step.function) or flow.counts_its_checks(step.function):
        return True
    return _checks_an_error(test.function or step.function) or flow.is_in_the_rest(
        step, _may_object
    )


@flow.once_a_function
def _checks_an_error(function: Function) -> bool:
    checks = function.all_checks()
    return any(c.claim == "raises" or _CHECKS_AN_ERROR.fullmatch(c.name) for c in checks)


def _may_object(step: Step) -> bool:
    """It may fail or end a test in which no error has come."""
    if _is_in_a_handler(step):
        return False
    callbacks = flow.functions_in(step)
    if any(f.all_checks() for f in callbacks if flow.callback_of(f) != "catch"):
        return True
    if any(_ENDS_THE_TEST.search(call.method) for call in flow.statement_calls([step])):
        return True
    return flow.can_fail_the_test(step) or flow.first_checking([step]) is not None


def _is_in_a_handler(step: Step) -> bool:
    return any(block.role == "handler" for block in step.enclosing_blocks())
