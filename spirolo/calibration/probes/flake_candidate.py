"""Vary the order, the clock, the draw or the delay: the result flips. Unvaried, the test is green.

For a leak, see `leaks.py`. The command must run the tests of `{file}` in their written order, in
one process, without retries, and must not set `PYTHONHASHSEED` unless the project does.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable

from spirolo.calibration.editing.document import CannotEditError, Edit, Piece
from spirolo.calibration.probes import leaks
from spirolo.calibration.probes.bench import (
    MARKER,
    SPLIT_MARKER,
    Bench,
    UnsettledError,
    Verdict,
    from_runtime,
)

# A set of two keeps one order under all of them once in 4096 times.
_HASH_SEEDS = range(1, 13)
_CHECK = re.compile(r"(await |self\.)?(assert|expect)|[^\n{]*\.should\b")
_LISTING = r"(.*\.)?(listdir|scandir|[ri]?glob|iterdir|globSync|globby\w*|fg|fastGlob|sync)"
_FAKE_LISTING = r"(patch|mock|spyOn|setattr)\b.*(listdir|scandir|glob|iterdir)|fakefs|memfs"
_CLOCK = (
    r"(.*\.)?(time|monotonic|perf_counter|now|utcnow|hrtime|bigint|default_timer)(_ns)?\(.*"
    r"|new Date(\(\))?"
)
_DRAW = r"random\.(?!seed|Random|SystemRandom)\w+|Math\.random"
_CONFIRMED = Verdict("confirmed", "the check passes, and fails when its hazard is varied")


def probe(bench: Bench) -> Verdict:
    kind = bench.pointer.kind
    return leaks.probe(bench) if kind.startswith("leaked-") else _PROBES[kind](_Test(bench))


class _Test:
    """The finding's test, alone, with a marker on the failure of the check in question."""

    def __init__(self, bench: Bench) -> None:
        self.bench = bench
        self.document = bench.document
        self._setting = bench.alone(bench.test)
        own = bench.piece.statement
        later = [p for p in bench.test.statements() if p.start >= own.start]
        checks = [p for p in later if _CHECK.match(self.document.source(p))]
        for check in [own] if own in checks else checks:
            self._setting += self._marked(check)

    def _marked(self, check: Piece) -> list[Edit]:
        if not self.document.is_python:
            return check.wrapped("try { ", f" }} catch {{ throw new Error({SPLIT_MARKER}); }}")
        indent = self.document.indent_at(check.start)
        return check.wrapped("try: ", f"\n{indent}except AssertionError: assert 0, {SPLIT_MARKER}")

    def pieces(self, pattern: str) -> list[Piece]:
        """The innermost of those in the test whose whole text matches."""
        source, body = self.document.source, self.document.body_of(self.bench.test)
        found = [p for p in body.walk() if not p.is_statement and re.fullmatch(pattern, source(p))]
        return [p for p in found if not any(i in found for i in p.walk() if i is not p)]

    def calls(self, callee: str) -> list[Piece]:
        calls = self.document.body_of(self.bench.test).every("call")
        return [c for c in calls if re.fullmatch(callee, self.document.callee_of(c))]

    def passes(self, edits: Iterable[Edit] = (), prefix: str = "") -> bool:
        result = self.bench.run([*self._setting, *edits], prefix)
        if not result.is_green and MARKER not in result.output:
            raise UnsettledError("inconclusive", "the test failed, but not at the check")
        return result.is_green

    def need_green(self) -> None:
        self.bench.need_green(self._setting)

    def unmoved(self, outcomes: set[bool], varied: str) -> Verdict:
        """Green under every variation refutes, provided that the test runs at all."""
        bench = self.bench
        if outcomes != {True} or bench.run([*self._setting, *bench.failing_instead()]).is_green:
            return Verdict("inconclusive", "the check never passes, or is never reached")
        return Verdict("refuted", f"the check passes whatever the {varied}")


def _until_both(results: Iterable[bool]) -> set[bool]:
    seen: set[bool] = set()
    for result in results:
        seen.add(result)
        if len(seen) == 2:
            break
    return seen


def _set_order(test: _Test) -> Verdict:
    seen = _until_both(test.passes(prefix=f"export PYTHONHASHSEED={n}; ") for n in _HASH_SEEDS)
    return _CONFIRMED if len(seen) == 2 else test.unmoved(seen, "hash seed")


def _directory_order(test: _Test) -> Verdict:
    listings = test.calls(_LISTING)
    if not listings or re.search(_FAKE_LISTING, test.document.text):
        raise CannotEditError("the test itself lists no real folder")

    def ordered(is_reversed: bool) -> list[Edit]:
        if test.document.is_python:
            order = f"{from_runtime('ordered', leaks.RUNTIME)}({is_reversed}, "
        else:
            sort = "[...all].sort()" + ".reverse()" * is_reversed
            order = f"[(all) => {sort}].map((f) => (v) => v.then ? v.then(f) : f(v))[0]("
        return [edit for call in listings for edit in call.wrapped(order, ")")]

    seen = _until_both(test.passes(ordered(is_reversed)) for is_reversed in (False, True))
    if seen == {True} and len(listings) > 1:
        return Verdict("inconclusive", "the listings were varied only together")
    return _CONFIRMED if len(seen) == 2 else test.unmoved(seen, "order of the listing")


def _paused(seconds: float, reads_needed: int) -> Callable[[_Test], Verdict]:
    """A real pause on each side of every read, which a fake clock does not notice."""

    def vary(test: _Test) -> Verdict:
        source = test.document.source
        reads = [p for p in test.pieces(_CLOCK) if p.role == "call" or source(p).startswith("new ")]
        if len(reads) < reads_needed:
            raise CannotEditError("the probe found too few reads of the clock")
        if test.document.is_python:
            pause = f"__import__('select').select([], [], [], {seconds})"
            opening, closing = f"({pause}, ", f", {pause})[1]"
        else:
            cell = "new Int32Array(new SharedArrayBuffer(4))"
            pause = f"Atomics.wait({cell}, 0, 0, {seconds * 1000:.0f})"
            opening, closing = f"[{pause}, ", f", {pause}][1]"
        test.need_green()
        if test.passes(edit for read in reads for edit in read.wrapped(opening, closing)):
            return test.unmoved({True}, "pause between reads of the clock")
        return _CONFIRMED

    return vary


def _unseeded_random(test: _Test) -> Verdict:
    draws = [call.children[0] for call in test.calls(_DRAW)]
    if not draws:
        raise CannotEditError("the probe found no draw")
    is_python = test.document.is_python
    show = (
        "raise AssertionError(f'drew {random.random()}')"
        if is_python
        else "if (Date) throw new Error(`drew ${Math.random()}`);"
    )
    showing = [*test.bench.alone(test.bench.test), draws[0].statement.replaced(show)]
    outputs = (test.bench.run(showing).output for _ in range(2))
    first, second = (set(re.findall(r"drew (\d[\d.]*)", output)) for output in outputs)
    if not first or not second:
        return Verdict("inconclusive", "the draw was not reached")
    if first == second:
        return Verdict("refuted", "two runs draw the same value")

    def fixed(share: float) -> list[Edit]:
        if is_python:
            generator = f"{from_runtime('always_drawing', leaks.RUNTIME)}({share})"
            return [draw.children[0].replaced(generator) for draw in draws]
        return [draw.replaced(f"[() => {share}][0]") for draw in draws]

    seen = _until_both(map(test.passes, (fixed(0), fixed(0.5), fixed(0.999999), [], [])))
    return (
        _CONFIRMED if len(seen) == 2 else Verdict("inconclusive", "no draw that was tried flips it")
    )


def _fixed_sleep(test: _Test) -> Verdict:
    test.need_green()
    nothing = "pass" if test.document.is_python else ";"
    if test.passes([test.bench.piece.statement.replaced(nothing)]):
        return Verdict("inconclusive", "without the sleep the work was still done in time")
    return _CONFIRMED


_PROBES: dict[str, Callable[[_Test], Verdict]] = {
    "set-order": _set_order,
    "directory-order": _directory_order,
    "clock-equality": _paused(1.05, reads_needed=1),
    "tight-bound": _paused(0.055, reads_needed=2),
    "unseeded-random": _unseeded_random,
    "fixed-sleep": _fixed_sleep,
}
