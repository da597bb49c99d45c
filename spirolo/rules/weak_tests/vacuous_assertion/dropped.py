"""Verdicts that a test works out and then gives to nobody."""

from __future__ import annotations

import re
from collections.abc import Iterator

from spirolo.model.declarations import Declaration
from spirolo.model.expressions import Expr
from spirolo.model.questions import Needs, Not, RunsUnder, WarningIsError
from spirolo.model.rule import Doubt, Suspect
from spirolo.model.source import SourceFile
from spirolo.model.statements import Function, Step
from spirolo.rules import flow, titles
from spirolo.rules.weak_tests.vacuous_assertion import mocks

_ABOUT_NOT_FAILING = r"rais|throw|crash|error|exception|bench|perf|recurs|warn|leak|segfault|type"
# Predicates that are also called for their effect are left out: `hasattr`, `bool`, `test`.
_PREDICATE = re.compile(
    r"isinstance|issubclass|startswith|endswith|issubset|issuperset|isfile|isdir|is_file|is_dir"
    r"|exists|allclose|isclose|array_equal|equal|all|any|includes|startsWith|endsWith|existsSync"
    r"|some|every|is(Visible|Hidden|Enabled|Disabled|Checked)|queryBy\w+"
)
_SPY_PREDICATE = re.compile(r"called(Once|Twice)?(With(Exactly|Match)?)?|notCalled|neverCalledWith")
_KEEPS_RESULT = re.compile(r"pytest\.mark\.|(unittest\.)?mock\.|unittest\.")


def find(file: SourceFile) -> Iterator[Suspect | Doubt]:
    for test in file.tests:
        if (body := test.function) is None:
            continue
        for function in body.descendants() if body.children else (body,):
            plain = (s for s in function.steps if s.kind == "expression" and not s.checks)
            yield from filter(None, (_dropped(step, test) for step in plain))
        if suspect := _returned(test, body):
            yield suspect


def _dropped(step: Step, test: Declaration) -> Suspect | Doubt | None:
    value = step.value
    if value is None:
        return None
    if value.shape in ("call", "member") and (suspect := mocks.misspelt(value)):
        return suspect
    needs = _verdict_needs(value)
    if needs is None or _may_be_the_act(step, test) or _is_checked_as_well(value):
        return None
    is_python = step.function.file.language == "python"
    return Suspect(
        "dropped-comparison",
        value.node,
        f"the result of `{value.brief}` is thrown away, so either answer passes",
        "Put `assert` before it, or write `=` if it is meant to assign."
        if is_python
        else "Pass it to `expect`.",
        needs=needs,
    )


def _verdict_needs(value: Expr) -> Needs | None:
    """None unless the expression is evaluated for its truth alone."""
    if value.shape == "compare":
        return ()
    inner = value.unawaited()
    name = inner.method or inner.name
    if (inner.shape == "member" or inner.receiver) and _SPY_PREDICATE.fullmatch(name):
        is_python = value.step.function.file.language == "python"
        return () if not is_python or inner.shape == "member" else None
    if inner.shape != "call" or not _PREDICATE.fullmatch(name):
        return None
    if name in ("all", "any", "some", "every") and not _only_compares(inner):
        return None
    known = value.known_type
    return known.needs if known and known.type in ("boolean", "nullable") else None


def _only_compares(call: Expr) -> bool:
    """`all(...)` may be there to run its items."""
    argument = next(iter(call.args), None)
    if argument and (callback := argument.function):
        result = callback.steps[0].value if len(callback.steps) == 1 else None
        return bool(result and result.shape == "compare" and not callback.checks)
    return bool(argument and argument.parts and argument.parts[0].shape == "compare")


def _may_be_the_act(step: Step, test: Declaration) -> bool:
    """Evaluating it may be what the test is about: that it raises, warns, or does neither."""
    if step.function is not test.function:
        call = step.function.passed_to
        if call is None or call.method not in ("forEach", "waitFor", "then", "step"):
            return True
    if flow.is_expected_to_raise(step) or step.is_inside("try"):
        return True
    is_timed = step.is_inside("loop") and step.function.file.contains(b"benchmark", b"Benchmark")
    return not step.function.checks and (is_timed or titles.says(test, _ABOUT_NOT_FAILING))


def _is_checked_as_well(value: Expr) -> bool:
    """A test that serves as documentation shows an expression, and then asserts it."""
    function = value.step.function
    sketch = function.file.sketch
    shown = sketch(value.node.start_byte, value.node.end_byte)
    after = (c.node for c in function.checks if c.node.start_byte > value.node.start_byte)
    return any(shown in sketch(node.start_byte, node.end_byte) for node in after)


def _returned(test: Declaration, body: Function) -> Suspect | None:
    is_python = body.file.language == "python"
    for step in body.steps:
        value = step.value if step.kind == "return" and not step.checks else None
        if value is None or not _is_verdict(value, is_python):
            continue
        if any(check.fixed_result is False for s in step.earlier for check in s.checks):
            continue
        # A swallowed check is the deeper defect, and dead-assertion reports it.
        attempt = step.block.owner if step.block.role == "handler" else None
        if attempt and attempt.blocks[0].all_checks():
            continue
        if not all(_KEEPS_RESULT.match(d.origin or "") for d in body.decorators):
            return None
        needs: Needs = (Not(WarningIsError("PytestReturnNotNoneWarning")),)
        if not is_python:
            needs = () if body.is_async else (Not(RunsUnder(("jest",))),)
        return Suspect(
            "returned-verdict",
            step.node,
            f"`{test.title}` returns `{value.brief}`, but a test passes whatever it returns",
            "Assert the verdict instead of returning it.",
            needs=needs,
        )
    return None


def _is_verdict(value: Expr, is_python: bool) -> bool:
    if value.shape == "false":
        return is_python
    known = value.known_type
    return known is not None and known.type == "boolean" and not known.needs
