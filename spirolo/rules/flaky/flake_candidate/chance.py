"""Checks whose result an unseeded random draw decides. Each outcome is tried."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Iterator, Sequence
from itertools import permutations, product
from typing import Any

from spirolo.model.checks import Check
from spirolo.model.expressions import Expr
from spirolo.model.source import SourceFile
from spirolo.rules.flaky.flake_candidate.facts import Suspicion, Terms
from spirolo.rules.flaky.flake_candidate.tracing import (
    bodies_with,
    called,
    mentions,
    number,
    plain_checks,
    steps_between,
    traced,
)
from spirolo.rules.flow import statement_call

_Outcome = dict[int, Any]
"""The value of each draw, by the id of its node."""
_Formula = Callable[[_Outcome], Any]

_OPERATORS: dict[str, Callable[[Any, Any], Any]] = {
    "==": operator.eq, "is": operator.eq, "!=": operator.ne, "is not": operator.ne,
    "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge,
    "+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv,
    "//": operator.floordiv, "%": operator.mod,
}  # fmt: skip
_FUNCTIONS: dict[str, Callable[[Any], Any]] = {
    "int": int, "abs": abs, "round": round, "Math.abs": abs, "Math.floor": math.floor,
    "Math.ceil": math.ceil, "Math.round": lambda value: math.floor(value + 0.5),
}  # fmt: skip
_SEEDED = Terms(r"""(?i:seed)|["'.](?:random|randint|randrange|choice|shuffle|uniform)["']|"""
                r"Math\.random\s*=|setstate|mockRandom")  # fmt: skip
_POINTS = 200
_LONGEST_SHUFFLE = 6
_DEPTH_LIMIT = 10


def suspicions(file: SourceFile) -> Iterator[Suspicion]:
    if file.language == "python" and file.contains(b"import random", b"from random "):
        words = (b"random", b"randint", b"randrange", b"choice(", b"uniform(", b"shuffle(")
        bodies = bodies_with(file, *words)
    else:
        bodies = bodies_with(file, b"Math.random(") if file.language != "python" else []
    for body in bodies:
        yield from filter(None, map(_judge, plain_checks(body)))


def _judge(check: Check) -> Suspicion | None:
    sides = check.comparison()
    if sides is None or sides[1] not in _OPERATORS or check.name == "assertCountEqual":
        return None
    left, relation, right = sides
    draws = _Draws()
    first, second = draws.formula(left), draws.formula(right)
    if not draws.values or "Almost" in check.name:
        return None
    if first and second:
        holds = draws.results(lambda o: _OPERATORS[relation](first(o), second(o)))
        is_chance = holds == {True, False}
    else:
        # The other side cannot know a draw that is made for this check alone.
        drawn = first or second
        is_private = drawn is not None and not draws.is_shared and relation in ("==", "is")
        is_chance = drawn is not None and is_private and len(draws.results(drawn)) > 1
    if not is_chance:
        return None
    calls = [call for call, _ in draws.values.values()]
    return Suspicion(
        "unseeded-random",
        left,
        f"this check fails for some values of `{calls[0].brief}`, and nothing seeds it",
        "Seed or replace the generator, or check something that holds for every value.",
        _SEEDED,
        tuple((call, "drawn here") for call in calls),
    )


class _Draws:
    """The draws that the formulas of one check depend on."""

    def __init__(self) -> None:
        self.values: dict[int, tuple[Expr, Sequence[Any]]] = {}
        self.is_shared = False
        """A draw is kept in a variable, through which other code may get it."""

    def results(self, formula: _Formula) -> set[str | bool]:
        domains = [domain for _, domain in self.values.values()]
        if math.prod(map(len, domains)) > _POINTS**2:
            return set()
        found: set[str | bool] = set()
        try:
            for values in product(*domains):
                result = formula(dict(zip(self.values, values, strict=True)))
                found.add(result if isinstance(result, bool) else repr(result))
                if len(found) > 1:
                    break
        except (TypeError, ValueError, ArithmeticError):
            return set()
        return found

    def formula(self, written: Expr, depth: int = 0) -> _Formula | None:
        expr = traced(written)
        if depth > _DEPTH_LIMIT:
            return None
        if written.shape == "name" and (items := _items(expr)) is not None:
            return self._sequence(written, expr, items)
        if (constant := _constant(expr)) is not None:
            return lambda _: constant
        if domain := _domain(expr, len(self.values)):
            self.is_shared |= expr.step is not written.step
            return self._draw(expr, domain)
        self.is_shared |= written.shape == "name" and expr.shape in ("binary", "call")
        if expr.shape == "binary" and (apply := _OPERATORS.get(expr.operator)):
            left, right = (self.formula(part, depth + 1) for part in expr.parts)
            return (lambda o: apply(left(o), right(o))) if left and right else None
        if (function := _FUNCTIONS.get(called(expr))) and len(expr.args) == 1:
            inner = self.formula(expr.args[0], depth + 1)
            return (lambda o: function(inner(o))) if inner else None
        return None

    def _draw(self, call: Expr, domain: Sequence[Any]) -> _Formula:
        key = call.node.id
        self.values.setdefault(key, (call, domain))
        return lambda outcome: outcome[key]

    def _sequence(self, name: Expr, made: Expr, items: tuple[Any, ...]) -> _Formula | None:
        """A literal list that is untouched, or shuffled once."""
        between = steps_between(made.step, name.step)
        uses = [step for step in between if mentions(step, name.name) and not step.checks]
        if not uses:
            return lambda _: items
        call = statement_call(uses[0]) if len(uses) == 1 else None
        if call is None or called(call) != "random.shuffle" or len(items) > _LONGEST_SHUFFLE:
            return None
        self.is_shared = True
        return self._draw(call, list(permutations(items)))


def _constant(expr: Expr) -> object:
    value = number(expr)
    return value if value is not None else expr.string or _items(expr)


def _items(expr: Expr) -> tuple[Any, ...] | None:
    if expr.shape not in ("list", "tuple") or not expr.is_literal:
        return None
    items = tuple(map(_constant, expr.parts))
    return None if None in items else items


def _domain(call: Expr, rank: int) -> Sequence[Any] | None:
    """Every value of a small range. Of a large one a spread, which differs for each draw."""
    name, args = called(call), call.args
    if not name.startswith(("random.", "Math.random")) or call.fields:
        return None
    if name == "random.choice" and args:
        return args[0].string or _items(args[0])
    bounds = [bound for arg in args if (bound := number(arg)) is not None and abs(bound) < 2**53]
    if len(bounds) != len(args):
        return None
    spread = [(point + 1 / (rank + 2)) / _POINTS for point in range(_POINTS)]
    match name, bounds:
        case (("random.random" | "Math.random"), []):
            return spread
        case "random.uniform", [low, high]:
            return [low + (high - low) * share for share in spread]
        case "random.randint", [low, high]:
            whole = range(int(low), int(high) + 1)
        case "random.randrange", [_] | [_, _]:
            whole = range(*map(int, bounds))
        case _:
            return None
    return whole if len(whole) <= _POINTS else [whole[int(len(whole) * s)] for s in spread]
