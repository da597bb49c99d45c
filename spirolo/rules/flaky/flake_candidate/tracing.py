"""Finds the tests that use something, and follows their values back."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from operator import attrgetter

from spirolo.model.checks import Check
from spirolo.model.expressions import Expr
from spirolo.model.patterns import lazy_regex
from spirolo.model.source import SourceFile
from spirolo.model.statements import Function, Step
from spirolo.rules.flow import is_expected_to_raise, is_test_body
from spirolo.rules.places import step_at

_GLOBAL_OBJECT = lazy_regex(r"^(?:globalThis|global|window)\.(?=.)")
_HOP_LIMIT = 8


def steps_with(file: SourceFile, *words: bytes) -> list[Step]:
    """The innermost statements that hold one of the words, in source order."""
    found: dict[Step, None] = {}
    for word in filter(file.contains, words):
        offset = file.source.find(word)
        while offset >= 0:
            if step := step_at(file, offset):
                found[step] = None
            offset = file.source.find(word, offset + len(word))
    return sorted(found, key=lambda step: step.node.start_byte)


def steps_matching(file: SourceFile, *patterns: re.Pattern[bytes]) -> list[Step]:
    offsets = sorted(match.start() for each in patterns for match in each.finditer(file.source))
    return list({step: None for offset in offsets if (step := step_at(file, offset))})


def bodies_with(file: SourceFile, *words: bytes) -> list[Function]:
    """The tests whose own statements hold one of the words."""
    functions = dict.fromkeys(step.function for step in steps_with(file, *words))
    return list(filter(is_test_body, functions))


def plain_checks(body: Function) -> Iterator[Check]:
    """Those that stand under no condition and whose failure fails the test."""
    for check in body.checks:
        step = check.step
        if check.is_real and is_unconditional(step) and not is_expected_to_raise(step):
            yield check


def is_unconditional(step: Step) -> bool:
    for block in step.enclosing_blocks():
        owner = block.owner
        if owner and (owner.kind in ("if", "loop", "switch") or block.role != "body"):
            return False
        if owner and any(other.role == "handler" for other in owner.blocks):
            return False
    return True


def api(expr: Expr) -> str:
    """The dotted name of what an expression names, the same however it is imported."""
    origin = expr.origin or ""
    if "|" not in origin:
        return origin.removeprefix("builtins.")
    module, _, path = origin.rpartition("|")
    names = [module.removeprefix("node:"), *path.split(".")]
    return _GLOBAL_OBJECT.sub("", ".".join(name for name in names if name not in ("", "default")))


def called(expr: Expr) -> str:
    return api(expr.base) if expr.shape in ("call", "new") else ""


def assignment(step: Step) -> tuple[Expr, Expr] | None:
    """The target and value of a statement that is one plain `a = b`."""
    value = step.value if step.kind == "assign" and len(step.heads) == 1 else None
    if value is None or value.shape != "assign" or value.operator:
        return None
    parts = value.parts
    return (parts[0], parts[-1]) if len(parts) > 1 else None


def traced(expr: Expr) -> Expr:
    """The value that a name was last given in its function, where that is certain."""
    for _ in range(_HOP_LIMIT):
        expr = expr.unawaited()
        value = _last_value(expr) if expr.shape == "name" else None
        if value is None:
            break
        expr = value
    return expr


def number(expr: Expr | None) -> float | None:
    """The value of a constant, such as `0.5`, `LIMIT` or `5 * 1000`."""
    expr = traced(expr).resolved() if expr else None
    if expr is None:
        return None
    if expr.shape == "number":
        try:
            return float(expr.text)
        except ValueError:
            return None
    if expr.shape == "unary" and expr.operator == "-" and expr.base.shape == "number":
        return -(number(expr.base) or 0)
    if expr.shape == "binary" and expr.operator == "*":
        factors = [number(part) for part in expr.parts if part.shape == "number"]
        return (factors[0] or 0) * (factors[1] or 0) if len(factors) == 2 else None
    return None


def steps_between(first: Step, last: Step) -> list[Step]:
    steps, start = last.function.steps, attrgetter("node.start_byte")
    return steps[
        bisect_right(steps, start(first), key=start) : bisect_left(steps, start(last), key=start)
    ]


def mentions(step: Step, name: str) -> bool:
    """In the statement itself, with the functions in it but without its blocks."""
    nodes = step.heads if step.blocks else [step.node]
    return any(step.function.file.mentions(name, node) for node in nodes)


def _last_value(name: Expr) -> Expr | None:
    binding, use = name.binding, name.step
    if binding is None or binding.kind != "value" or binding.path:
        return None
    if binding.writes == 1:
        is_local = binding.step is not None and binding.step.function is use.function
        return binding.value if is_local and binding.step is not use else None
    for step in reversed(use.function.steps[: use.function.steps.index(use)]):
        if step.checks or not mentions(step, name.name):
            continue
        sides = assignment(step)
        if sides and sides[0].text == name.name:
            return sides[1] if step.block in use.enclosing_blocks() else None
        if not sides or step.function.file.mentions(name.name, sides[0].node):
            return None
    return None
