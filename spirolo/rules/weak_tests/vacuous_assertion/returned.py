"""Verdicts that a test returns to a runner which ignores them."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import starmap

from spirolo.model.declarations import Declaration
from spirolo.model.expressions import Expr
from spirolo.model.patterns import lazy_regex
from spirolo.model.questions import IsInTestPaths, Needs, Not, RunsUnder, WarningIsError
from spirolo.model.rule import Doubt, Suspect
from spirolo.model.source import SourceFile
from spirolo.model.statements import Function

_PROPERTY_RUNNERS = (b"@fast-check/", b"-fast-check", b"jasmine-check", b"testcheck")
_KEEPS_RESULT = lazy_regex(r"pytest\.mark\.|(unittest\.)?mock\.|unittest\.")


def find(file: SourceFile) -> Iterator[Suspect | Doubt]:
    returns = file.steps_in_tests["return"]
    bodies = {test: step.function for step, test in returns if step.function is test.function}
    return filter(None, starmap(_returned, bodies.items()))


def _returned(test: Declaration, body: Function) -> Suspect | Doubt | None:
    is_python = body.file.language == "python"
    if not is_python and body.parameter_names and body.file.contains(*_PROPERTY_RUNNERS):
        return None  # A property test's verdict is what it returns.
    for step in body.steps:
        value = step.value if step.kind == "return" and not step.checks else None
        if value is None or not (_is_verdict(value, is_python) or _promises_a_verdict(value)):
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
        if is_python and body.file.mentions(body.name, body.file.root) > 1:
            if set(body.parameter_names) - {"self"} or (body.is_async and not body.decorators):
                return Doubt(step.node, "the file calls this itself, and pytest may be unable to")
            needs += (IsInTestPaths(),)  # Elsewhere it is a script, which reads the result itself.
        if not is_python:
            needs = () if body.is_async or value.method == "then" else (Not(RunsUnder(("jest",))),)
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


def _promises_a_verdict(value: Expr) -> bool:
    """`return load().then((rate) => rate === 0.2)`"""
    callback = value.args[0].function if value.method == "then" and len(value.args) == 1 else None
    result = callback.steps[0].value if callback and len(callback.steps) == 1 else None
    return result is not None and result.shape == "compare" and result.step.kind == "return"
