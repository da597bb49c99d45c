"""Checks that a test makes without spelling them as assertions."""

from __future__ import annotations

from spirolo.model.expressions import Expr
from spirolo.model.patterns import lazy_regex
from spirolo.model.questions import Asserts, Needs, Not
from spirolo.model.statements import Function, Step
from spirolo.rules import flow, titles

_CHECKS_OR_WAITS = lazy_regex(
    r"\b(assert|expect|verify|check|ensure|should|must|compare|snapshot|fail|wait|until|done)\b"
    r"|\b(raises|warns|throws|rejects)\b"
    r"|^(get|find)( all)? by\b|^raise for status|^(click|fill|benchmark)$"
)
# A stub that fails when called, a warning or an exit code made fatal, or an event that must come.
_TRAP = lazy_regex(
    rb"AssertionError|filter(warnings)?\(.error|\bcheck=True|new Promise\b(?![^;]*setTimeout)"
)
_CHECKING_DECORATOR = lazy_regex(r"assert|expect|raises|warn|xfail|compare|snapshot|timeout")


def no_other_check(body: Function) -> Needs | None:
    """What must hold for the test's assertions to be its only checks. None if they are not."""
    code = body.file.code(*body.node.byte_range)
    if _TRAP.search(code) or flow.ends_by_callback(body):
        return None
    if any(_CHECKING_DECORATOR.search(mark.text.partition("(")[0]) for mark in body.decorators):
        return None
    origins: set[str] = set()
    pending, reached = [body], {body}
    while pending:
        function = pending.pop()
        for step in flow.steps_within(function):
            if _throws_a_verdict(step, body) or (step.checks and function is not body):
                return None
            for call in _calls(step):
                if _is_named_as_a_check(call, body):
                    return None
                if helper := call.base.function:
                    is_new = helper not in reached and body not in helper.ancestors()
                    pending += [helper] if is_new and helper.kind == "function" else []
                    reached.add(helper)
                elif origin := call.base.origin:
                    origins.add(origin)
    outside = ("builtins.", "|")
    return tuple(Not(Asserts(o)) for o in sorted(origins) if not o.startswith(outside))


def _throws_a_verdict(step: Step, body: Function) -> bool:
    return step.kind == "raise" and (step.function is body or step.block.owner is not None)


def _calls(step: Step) -> list[Expr]:
    own = {link.node for check in step.checks if check.expr for link in check.expr.chain()}
    return [call for call in flow.calls_in([step]) if call.node not in own]


def _is_named_as_a_check(call: Expr, body: Function) -> bool:
    """Under a check that expects an error, such a call is the act."""
    if _CHECKS_OR_WAITS.search(titles.words(flow.imported_name(call))) is None:
        return False
    return not any(
        check.claim == "raises"
        and check.step.node.start_byte <= call.node.start_byte < check.step.node.end_byte
        for check in body.checks
    )
