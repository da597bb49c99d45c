"""Make the check fail: the test stays green. The same failure at the test's start turns it red."""

from __future__ import annotations

import re
from collections.abc import Callable

from spirolo.calibration.editing.document import CannotEditError, Document, Edit, Piece, need
from spirolo.calibration.probes.bench import MARKER, Bench, Verdict

# Fails after a second, as code that does slow I/O would, without keeping the process alive.
LATE_FAILURE = (
    f'new Promise((_, reject) => setTimeout(() => reject(new Error("{MARKER}")), 1000)?.unref?.())'
)
_AWAITED_BY_MATCHER = re.compile(r"\.\s*(resolves|rejects)\s*\.")
_LEAVES = re.compile(r"\b(return|break|continue)\b")
_PLAIN_CHECK = re.compile(
    r"(expect|assert|sinon\.assert|t\.assert)\b(?!.*(eject|ventually|ulfill))", re.S
)


def probe(bench: Bench) -> Verdict:
    edit = _EDITS.get(bench.pointer.kind, Bench.failing_instead)
    return bench.stays_green([edit(bench)], bench.failing_first(bench.test))


def _fail_in_the_attempt(bench: Bench) -> list[Edit]:
    """In the `try`, but not at the check, which may lie behind a call that raises."""
    attempts = (p for p in bench.piece.outward() if p.parent and p.parent.role == "try")
    body = next((p for p in attempts if p.parent and p is p.parent.children[0]), None)
    if body is None or body.around("function") is not bench.piece.around("function"):
        return bench.failing_instead()
    if _LEAVES.search(bench.document.source(body)):
        return bench.document.at_start(body, bench.failure)
    return _handlers_see_only(bench.failure, body, bench.document)


def _remove_the_raise(bench: Bench) -> list[Edit]:
    for piece in bench.piece.outward():
        if piece.role == "try":
            nothing = "pass" if bench.document.is_python else ""
            return _handlers_see_only(nothing, piece.children[0], bench.document)
        if piece.role == "call" and bench.document.source(piece.children[0]).endswith(".catch"):
            return [piece.children[0].children[0].replaced("Promise.resolve()")]
    raise CannotEditError("the probe found no handler")


def _handlers_see_only(code: str, attempt: Piece, document: Document) -> list[Edit]:
    """The attempt still runs, since the rest of the test may rely on what it does."""
    if document.is_python:
        indent = document.indent_at(need(attempt.parent, "a try").start)
        split = f"\n{indent}except BaseException: pass\n{indent}try: {code}"
    else:
        split = f" catch {{}} try {{ {code} }}"
    return [Edit(attempt.end, attempt.end, split)]


def _fail_in_the_worker(bench: Bench) -> list[Edit]:
    """The finding is on the check, or on the thread with the check as its related place."""
    document = bench.document
    if bench.piece.around("function"):
        return bench.failing_instead()
    line = next(iter(bench.pointer.related_lines), 0)
    on_line = (
        p for p in document.root.walk() if p.is_statement and document.line_of(p.start) == line
    )
    return [need(next(on_line, None), "a check in the worker").replaced(bench.failure)]


def _fail_late(bench: Bench) -> list[Edit]:
    """The claim is that nothing waits, so the failure must take time to come."""
    piece, document = bench.piece, bench.document
    if document.is_python:
        failing = "__import__('asyncio').wait_for(__import__('asyncio').Event().wait(), 1)"
        return [piece.replaced(failing)]
    code = document.source(piece)
    if code.startswith("expect") and _AWAITED_BY_MATCHER.search(code):
        return [piece.replaced(f"expect({LATE_FAILURE}).resolves.toBe(0)")]
    if _PLAIN_CHECK.match(code) and _is_a_statement(piece):
        return [piece.statement.replaced(f"return {LATE_FAILURE};")]
    return [piece.replaced(LATE_FAILURE)]


def _is_a_statement(piece: Piece) -> bool:
    return piece.parent is not None and piece.parent.is_statement


def _never_satisfied(bench: Bench) -> list[Edit]:
    subject = next(
        p for p in bench.piece.walk() if p.role == "call" and p.children[0].role == "name"
    )
    locator = bench.document.source(subject.children[1])
    return [bench.piece.replaced(f'expect({locator}.locator("#{MARKER}")).toBeVisible()')]


_EDITS: dict[str, Callable[[Bench], list[Edit]]] = {
    "swallowed": _fail_in_the_attempt,
    "turned-into-skip": _fail_in_the_attempt,
    "only-in-handler": _remove_the_raise,
    "in-thread": _fail_in_the_worker,
    "dropped-promise": _fail_late,
    "unawaited-web-check": _never_satisfied,
}
