"""Checks that follow the raising call inside `raises` or a `toThrow` callback."""

from __future__ import annotations

import re
from collections.abc import Iterator

from spirolo.model.checks import Check
from spirolo.model.expressions import Expr
from spirolo.model.patterns import lazy_regex
from spirolo.model.rule import Doubt, Suspect
from spirolo.model.source import SourceFile
from spirolo.model.statements import Block, Step
from spirolo.rules import flow
from spirolo.rules.weak_tests.dead_assertion.swallowed import ANY_ERROR

_RAISED_BY_READING = lazy_regex(
    r"(Attribute|Key|Index|Lookup|Type|NotImplemented)Error|DoesNotExist"
)
_A_FAILED_CHECK = lazy_regex(r"^.?expect|Assertion", re.IGNORECASE)
_FORCES_THE_ERROR = lazy_regex(
    r"\b(forc|trigger|lazy|lazily|(should|will|must) (rais|throw))", re.I
)
_COMMON_MATCHER = lazy_regex(
    r"to(Be(Null|Defined|Undefined|Truthy|Falsy|InstanceOf)?|(Strict)?Equal|Contain|Match(Object)?"
    r"|Have(Length|Property|Been\w+)|BeCalled\w*)"
)
_CONSUMES = ("list", "tuple", "set", "sorted", "int")
_ALIAS = lazy_regex(r"\bas\s+(\w+)\s*\)?$")


def find(file: SourceFile) -> Iterator[Suspect | Doubt]:
    for raises in file.checks:
        block = _guarded_block(raises) if raises.claim == "raises" else None
        if block and len(block.steps) > 1 and (verdict := _judge(raises, block)):
            yield verdict


def _guarded_block(raises: Check) -> Block | None:
    step, subject = raises.step, raises.subject
    if step.kind != "with":
        callback = subject.function if subject and raises.style != "pytest" else None
        if callback is None or callback.kind != "function":
            return None
        links = raises.expr.chain() if raises.expr else []
        wanted = (arg.text for link in links for arg in link.args if arg.shape != "function")
        return None if any(map(_A_FAILED_CHECK.search, wanted)) else callback.body
    if subject is None or not any(inner.checks for inner in step.blocks[0].walk()):
        return None
    if "Assertion" in subject.text or "fail" in subject.text:
        return None
    # A manager inside `raises` may be what raises, as it exits. A patch does not.
    inner = [value for value in step.values if value.node.start_byte > raises.node.start_byte]
    block = step.blocks[0]
    while block.steps and block.steps[-1].kind == "with" and not block.steps[-1].checks:
        inner += block.steps[-1].values
        block = block.steps[-1].blocks[0]
    return block if all("patch" in manager.text for manager in inner) else None


def _judge(raises: Check, block: Block) -> Suspect | Doubt | None:
    trailing: list[Step] = []
    for step in reversed(block.steps):
        if not step.checks or step.blocks:
            break
        trailing.insert(0, step)
    if not trailing or len(trailing) == len(block.steps):
        return None
    act = trailing[0].earlier[-1]
    checks = [check for step in trailing for check in step.checks]
    if not all(check.is_real for check in checks) or not _may_raise(act):
        return None
    if not _reads_the_error(raises, trailing[0]):
        if any(map(_runs_code, checks)):
            return None
        if any(_may_raise_by_reading(check, raises, act) for check in checks):
            return Doubt(checks[0].node, "reading the checked value may be what is meant to raise")
        if _is_said_to_raise(checks[0]):
            return Doubt(checks[0].node, "a comment says that the check itself brings the error")
        if _may_fail_on_purpose(checks[0], raises, act):
            return Doubt(checks[0].node, "the check's own failure may be the error that comes")
    return Suspect(
        "after-raise",
        checks[0].node,
        "this check never runs: the error that the test requires is raised before it",
        "Move it after the block that requires the error.",
        ((act.node, "the error leaves the block here or earlier"),),
    )


def _may_raise(act: Step) -> bool:
    if act.kind == "raise" or flow.is_logging(act):
        return False
    if act.kind == "assign" and act.values[0].parts[-1].chain()[-1].shape in ("string", "template"):
        return False  # Formatting a string.
    return any(flow.calls_code(value) for step in act.walk() for value in step.values)


def _reads_the_error(raises: Check, step: Step) -> bool:
    """It uses the `as` name, which has no value until the block has ended."""
    file = step.function.file
    aliases = (_ALIAS.search(file.text(head)) for head in raises.step.heads)
    return any(file.mentions(alias[1], step.node) for alias in aliases if alias)


def _is_said_to_raise(check: Check) -> bool:
    file = check.step.function.file
    return any(_FORCES_THE_ERROR.search(file.text(c)) for c in file.comments_beside(check.node))


def _may_fail_on_purpose(check: Check, raises: Check, act: Step) -> bool:
    """A matcher of the project is under test, or the act only makes the value to check."""
    if raises.step.kind == "with":
        takes_any_error = raises.subject is not None and raises.subject.name in ANY_ERROR
        return takes_any_error and act.kind == "assign"
    is_custom = check.style == "expect" and not _COMMON_MATCHER.fullmatch(check.name)
    return is_custom or act.kind == "assign"


def _operands(check: Check) -> list[Expr]:
    if check.style == "mock":
        return []
    if check.expr is None:
        return [check.subject] if check.subject else []
    return [arg for link in check.expr.chain() for arg in link.args]


def _runs_code(check: Check) -> bool:
    is_helper = check.style in ("pytest", "wait", "query", "supertest", "web")
    return is_helper or any(flow.calls_code(operand) for operand in _operands(check))


def _may_raise_by_reading(check: Check, raises: Check, act: Step) -> bool:
    error = raises.subject.text if raises.step.kind == "with" and raises.subject else ""
    parts = [part for operand in _operands(check) for part in operand.walk()]
    reads = any(part.shape in ("member", "index", "call", "binary") for part in parts)
    reads = reads or (check.claim == "truthy" and len(parts) == 1)  # `__bool__` may raise.
    if _RAISED_BY_READING.search(error):
        return reads or act.kind == "assign"
    if any(part.method in _CONSUMES for part in parts):
        return True
    # A lazy result, such as a response or a query, may only fail once it is read.
    return reads and act.kind != "expression"
