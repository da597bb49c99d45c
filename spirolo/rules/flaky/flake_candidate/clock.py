"""Two reads of the real clock that are held equal, or within a tight bound."""

from __future__ import annotations

from collections.abc import Iterator

from msgspec import Struct

from spirolo.model.checks import Check
from spirolo.model.expressions import Expr
from spirolo.model.patterns import lazy_regex
from spirolo.model.source import SourceFile
from spirolo.rules.flaky.flake_candidate.facts import MEASURES_SPEED, Suspicion, Terms
from spirolo.rules.flaky.flake_candidate.sleeps import seconds_slept
from spirolo.rules.flaky.flake_candidate.tracing import (
    assignment,
    bodies_with,
    called,
    mentions,
    number,
    plain_checks,
    steps_between,
    traced,
)
from spirolo.rules.titles import says, speaks_of, words

_PROMISES_SPEED = (
    rf"{MEASURES_SPEED}|efficien|fast(?:er)?\b(?! api)|quick|speed|optimi[sz]|scal(?:es|ab)"
    r"|(?:response|execution|reasonable|acceptable|linear|constant) time|sla\b|sub milli"
    r"|(?:within|under|than|in) \d+ (?:ms|milli)"
)
_TIGHT_SECONDS = 0.1
_SITES = {
    "python": (b"time()", b"time_ns(", b"monotonic", b"perf_counter", b"now(", b"default_timer"),
    "javascript": (b".now(", b"new Date()"),
}
# The seconds in one unit of what each gives.
_CLOCKS = {
    **dict.fromkeys(("time.time", "time.monotonic", "time.perf_counter"), 1.0),
    **dict.fromkeys(("time.time_ns", "time.monotonic_ns", "time.perf_counter_ns"), 1e-9),
    **dict.fromkeys(("datetime.datetime.now", "datetime.datetime.utcnow"), 1.0),
    **dict.fromkeys(("django.utils.timezone.now", "timeit.default_timer"), 1.0),
    **dict.fromkeys(("Date", "Date.now", "performance.now", "perf_hooks.performance.now"), 1e-3),
}
_SAME_MOMENT = frozenset(
    {
        "timestamp", "total_seconds", "isoformat", "astimezone", "getTime", "valueOf",
        "toISOString", "toJSON", "toUTCString", "toString",
    }
)  # fmt: skip
_CONVERSIONS = frozenset(
    {"int", "float", "str", "round", "abs", "Math.floor", "Math.round", "Math.abs", "Date"}
)
_SHOWS_SECONDS = lazy_regex(r"%[STXcsf]")
_DURATIONS = {"seconds": 1.0, "milliseconds": 1e-3, "microseconds": 1e-6}
_DEPTH_LIMIT = 10
_CONTROLLED = {
    "python": Terms(
        r"(?i:freez|frozen|time_?machine|travel|fake_?(?:time|clock)|mock_?(?:time|clock|now)"
        r"""|autojump)|["'.](?:time|datetime|timezone|now|utcnow|monotonic|perf_counter)["']\s*[,)]"""
    ),
    "javascript": Terms(
        r"(?i:fake-?timers|SystemTime|mock-?date|timekeeper|mockClock|timers\.enable|advanceTimers)"
        r"""|["'](?:now|Date|performance)["']\s*[,)]|\b(?:Date|now)\s*=\s*(?:jest|vi|class|\()""",
        ("fakeTimers.enableGlobally", "timers"),
    ),
}


class _Time(Struct, frozen=True):
    """A value that is made of clock reads and constants alone."""

    reads: tuple[Expr, ...]
    unit: float
    names: tuple[Expr, ...] = ()
    """The variables that it went through."""


def suspicions(file: SourceFile) -> Iterator[Suspicion]:
    for body in bodies_with(file, *_SITES[file.language]):
        for suspicion in filter(None, map(_judge, plain_checks(body))):
            test = file.test_at(body.node)
            is_a_budget = suspicion.kind == "tight-bound" and (
                says(test, _PROMISES_SPEED, with_suites=True)
                or speaks_of(words(body.preamble), _PROMISES_SPEED)
            )
            if not is_a_budget:
                yield suspicion


def _judge(check: Check) -> Suspicion | None:
    if near := _nearness(check):
        return _held_near(*near)
    sides = check.comparison()
    if sides is None:
        return _below(check)
    left, operator, right = sides
    if operator in ("==", "is"):
        return _held_near(left, right, 0)
    if operator in ("<", "<="):
        return _bounded(left, right)
    return _bounded(right, left) if operator in (">", ">=") else None


def _nearness(check: Check) -> tuple[Expr, Expr, float | None] | None:
    """The sides and the tolerance of a check for near equality."""
    call, subject = check.expr, check.subject
    args = call.args if call else []
    if call and check.name == "assertAlmostEqual" and len(args) > 1:
        if delta := call.fields.get("delta"):
            return args[0], args[1], _amount(delta)
        places = args[2] if len(args) > 2 else call.fields.get("places")
        return args[0], args[1], _half_digit(number(places) if places else 7)
    if call and subject and args and not _is_negated(call):
        if check.name == "toBeCloseTo":
            return subject, args[0], _half_digit(number(args[1]) if len(args) > 1 else 2)
        if check.name in ("closeTo", "approximately") and len(args) > 1:
            return subject, args[-2], number(args[-1])
    sides = check.comparison()
    if sides and sides[1] == "==" and sides[2].method == "approx" and sides[2].args:
        fields = sides[2].fields
        tolerance = None if "rel" in fields else number(fields.get("abs"))
        return sides[0], sides[2].args[0], tolerance
    return None


def _half_digit(places: float | None) -> float | None:
    return None if places is None or abs(places) > 20 else 10**-places / 2


def _is_negated(call: Expr) -> bool:
    return any(link.name == "not" for link in call.chain())


def _below(check: Check) -> Suspicion | None:
    call = check.expr
    is_upper = check.name in ("below", "lessThan", "lt", "most", "lte", "isBelow", "isAtMost")
    if not (is_upper and call and check.subject and call.args) or _is_negated(call):
        return None
    return _bounded(check.subject, call.args[1 if check.style == "assert" else 0])


def _held_near(left: Expr, right: Expr, tolerance: float | None) -> Suspicion | None:
    if tolerance is None:
        return None
    for written, other in ((right, left), (left, right)):
        time = _time(written)
        if time is None or tolerance * time.unit > _TIGHT_SECONDS:
            continue
        is_elapsed = len(time.reads) == 2 and number(other) is not None
        if is_elapsed and tolerance:
            return _tight(written, time, tolerance * time.unit)
        if len(time.reads) == 1 and _is_another_read(other, time):
            if tolerance:
                return _tight(written, time, tolerance * time.unit)
            return _suspicion(
                "clock-equality",
                written,
                time,
                f"`{other.brief}` must equal a separate read of the real clock, "
                f"`{time.reads[0].brief}`, so the check fails when the clock ticks between them",
            )
    return None


def _bounded(written: Expr, bound: Expr) -> Suspicion | None:
    limit = _amount(bound)
    if limit is None or limit <= 0:
        return None
    elapsed = _time(written)
    time = elapsed or _distance(written)
    if time is None or (elapsed and len(elapsed.reads) != 2):
        return None
    room = limit * time.unit
    if len(time.reads) == 2:
        first, last = sorted((read.step for read in time.reads), key=lambda s: s.node.start_byte)
        room -= sum(seconds_slept(step) or 0 for step in steps_between(first, last))
    return _tight(written, time, room) if 0 < round(room, 9) <= _TIGHT_SECONDS else None


def _distance(written: Expr) -> _Time | None:
    """The clock's side of `now - stamp` or `abs(stamp - now)`."""
    expr, is_absolute = traced(written), False
    for _ in range(_DEPTH_LIMIT):
        if called(expr) in ("abs", "Math.abs") and expr.args:
            expr, is_absolute = traced(expr.args[0]), True
        elif expr.method == "total_seconds" and expr.receiver:
            expr = traced(expr.receiver)
    if expr.shape != "binary" or expr.operator != "-":
        return None
    left, right = expr.parts
    for side, other in ((left, right), (right, left))[: 2 if is_absolute else 1]:
        time = _time(side)
        if time and len(time.reads) == 1 and _is_another_read(other, time):
            return time
    return None


def _is_another_read(other: Expr, time: _Time) -> bool:
    """The other side cannot have been given the value of this read."""
    if second := _time(other):
        return len(second.reads) == 1 and second.reads[0].node != time.reads[0].node
    if traced(other).is_literal:
        return False
    own = {name.step for name in time.names} | {traced(name).step for name in time.names}
    stored = assignment(time.reads[0].step)
    if time.names and stored and (stored[1].shape == "assign" or stored[0].shape != "name"):
        return False  # `clock.now = stamp = now()`
    body = other.step.function
    return not any(
        body.file.mentions(name.name, other.node)
        or any(mentions(step, name.name) for step in body.steps if step not in own)
        for name in time.names
    )


def _amount(written: Expr) -> float | None:
    expr = traced(written)
    if expr.method != "timedelta" or expr.args or len(expr.fields) != 1:
        return number(expr)
    ((key, value),) = expr.fields.items()
    amount = number(value)
    return amount * _DURATIONS[key] if amount is not None and key in _DURATIONS else None


def _time(written: Expr, depth: int = 0) -> _Time | None:
    expr = traced(written)
    time = _time_of(expr, depth + 1) if depth < _DEPTH_LIMIT else None
    if time and written.shape == "name":
        return _Time(time.reads, time.unit, (*time.names, written))
    return time


def _time_of(expr: Expr, depth: int) -> _Time | None:
    if expr.shape == "binary":
        return _arithmetic(expr, depth)
    if expr.shape not in ("call", "new"):
        return None
    name, args = called(expr), expr.args
    if name in _CLOCKS and not (name == "Date" and args):
        return _Time((expr,), _CLOCKS[name])
    if name in _CONVERSIONS and args:
        return _time(args[0], depth)
    keeps_seconds = (
        (expr.method in _SAME_MOMENT and "timespec" not in expr.fields)
        or (expr.method == "replace" and not args and set(expr.fields) <= {"microsecond", "tzinfo"})
        or (expr.method == "strftime" and args and _SHOWS_SECONDS.search(args[0].string or ""))
    )
    return _time(expr.receiver, depth) if keeps_seconds and expr.receiver else None


def _arithmetic(expr: Expr, depth: int) -> _Time | None:
    left, right = expr.parts[0], expr.parts[-1]
    time, operator = _time(left, depth), expr.operator
    if time is None:
        return None
    if operator == "-" and (earlier := _time(right, depth)):
        reads = (*time.reads, *earlier.reads)
        is_elapsed = len(reads) == 2 and reads[0].node != reads[1].node
        return _Time(reads, time.unit) if is_elapsed else None
    if operator in ("+", "-"):
        is_constant = number(right) is not None or traced(right).method == "timedelta"
        return time if is_constant and len(time.reads) == 1 else None
    factor = number(right)
    if factor not in (1e3, 1e6, 1e9) or factor is None or operator not in ("*", "/", "//"):
        return None
    unit = time.unit / factor if operator == "*" else time.unit * factor
    return _Time(time.reads, unit, time.names) if round(unit, 9) <= 1 else None


def _tight(written: Expr, time: _Time, room: float) -> Suspicion:
    message = (
        f"this check leaves {room * 1000:.3g} ms of room between two reads of the real clock, "
        "so a pause of a busy machine fails it"
    )
    return _suspicion("tight-bound", written, time, message)


def _suspicion(kind: str, written: Expr, time: _Time, message: str) -> Suspicion:
    return Suspicion(
        kind,
        written,
        message,
        "Use a fake clock, or check that the time lies between a read before and a read after."
        if len(time.reads) == 1
        else "Use a fake clock, check the cause instead of the time, or allow much more time.",
        _CONTROLLED[written.step.function.file.language],
        tuple((read, "the real clock is read here") for read in time.reads),
    )
