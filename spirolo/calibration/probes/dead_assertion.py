"""Make the check fail: the test stays green. The same failure at the test's start turns it red.

The edits keep the code that they are about, since the rest of the test may rely on what it does.
"""

from __future__ import annotations

import re
from collections.abc import Callable

from spirolo.calibration.editing.document import (
    CannotEditError,
    Document,
    Edit,
    Piece,
    first_of,
    need,
)
from spirolo.calibration.probes.bench import MARKER, Bench, Verdict, from_runtime

# Fails after a second, as code that does slow I/O would, without keeping the process alive.
_LATE_FAILURE = (
    f'new Promise((_, reject) => setTimeout(() => reject(new Error("{MARKER}")), 1000)?.unref?.())'
)
_FAILURE = f'Promise.reject(new Error("{MARKER}"))'
_NEVER_SETTLES = "new Promise(() => {})"
_AWAITED_BY_MATCHER = re.compile(r"(expect[\w.]*)\s*\(.*\.\s*(resolves|rejects)\s*\.", re.S)
_PLAIN_CHECK = re.compile(
    r"(expect|assert|sinon\.assert|t\.assert)\b(?!.*(eject|ventually|ulfill|become))", re.S
)
_ENDS_THE_TEST = re.compile(r"\bdone\(\)")
_PLAIN_STATEMENT = re.compile(r"(?!(return|const|let|var)\b)")
_FAILS_OUTRIGHT = re.compile(
    r"(raise|throw)\b|assert (False|0)\b|([\w.]+\.)?(fail|unreachable)\("
    r"|[\w.]*(assert\w*|ok|expect)\((false|true|False)\b"
)


def probe(bench: Bench) -> Verdict:
    kind = bench.pointer.kind
    if kind == "dropped-promise" and not bench.document.is_python:
        return _probe_a_promise(bench)
    return _stays_green(bench, *_EDITS.get(kind, _fail_instead)(bench))


def _stays_green(bench: Bench, *probes: list[Edit]) -> Verdict:
    return bench.stays_green(list(probes), bench.failing_first(bench.test))


def _fail_instead(bench: Bench) -> list[list[Edit]]:
    return [bench.failing_instead()]


def _escape_the_block(bench: Bench) -> list[list[Edit]]:
    """A plain failure would satisfy a block that takes any error."""
    escape = f"raise BaseException({MARKER!r})" if bench.document.is_python else "return;"
    return [[bench.piece.statement.replaced(escape)]]


def _failing_after(check: Piece, bench: Bench) -> list[Edit]:
    """Nothing if the check is no plain statement."""
    statement, document = check.statement, bench.document
    code = document.source(statement)
    if statement.is_compound or statement.around("function") is not check.around("function"):
        return []
    if document.is_python:
        return [statement.replaced(f"{code}; {bench.failure}")]
    is_plain = _PLAIN_STATEMENT.match(code)
    return [statement.replaced(f"{{ {code}\n{bench.failure} }}")] if is_plain else []


def _fail_in_the_attempt(bench: Bench) -> list[list[Edit]]:
    """At the check, and at the end of the `try`, as the check may lie behind a call that raises."""
    at_the_check = _failing_after(bench.piece, bench) or bench.failing_instead()
    attempts = (p for p in bench.piece.outward() if p.parent and p.parent.role == "try")
    body = next((p for p in attempts if p.parent and p is p.parent.children[0]), None)
    if body is None or body.around("function") is not bench.piece.around("function"):
        return [at_the_check]
    if _ENDS_THE_TEST.search(bench.document.source(body)):
        return [at_the_check]  # A handler that calls `done` as well would call it twice.
    return [at_the_check, _handlers_see_only(bench.failure, body, bench.document)]


def _remove_the_raise(bench: Bench) -> list[list[Edit]]:
    document = bench.document
    for piece in bench.piece.outward():
        if piece.role == "try":
            attempt = piece.children[0]
            return [_handlers_see_only(_guard_of(attempt, document), attempt, document)]
        if _method(piece, document) == "catch":
            # Before any `then`, which may be what fails the test when no error comes.
            while _method(receiver := piece.children[0].children[0], document) == "then":
                piece = receiver
            name = piece.children[0].children[-1]
            return [[name.prefixed("catch(() => {}).")]]
    raise CannotEditError("the probe found no handler")


def _method(piece: Piece, document: Document) -> str:
    is_a_method = piece.role == "call" and piece.children[0].role == "member"
    return document.source(piece.children[0].children[-1]) if is_a_method else ""


def _guard_of(attempt: Piece, document: Document) -> str:
    """The statement that fails the test once the attempt is through, or one that does nothing."""
    statements = [p for p in attempt.statements() if p is not attempt]
    own = (p for p in statements[1:] if p.around("function") is attempt.around("function"))
    last = max(own, key=lambda statement: statement.start, default=None)
    is_conditional = last and any(
        re.match(r"(if|for|while)\b", document.source(p)) for p in last.outward() if p in statements
    )
    if last and not is_conditional and _FAILS_OUTRIGHT.match(document.source(last)):
        return document.source(last)
    return "pass" if document.is_python else ""


def _handlers_see_only(code: str, attempt: Piece, document: Document) -> list[Edit]:
    if document.is_python:
        indent = document.indent_at(need(attempt.parent, "try").start)
        split = f"\n{indent}except BaseException: pass\n{indent}try: {code}"
    else:
        split = f" catch {{}} try {{ {code} }}"
    return [attempt.suffixed(split)]


def _fail_in_the_worker(bench: Bench) -> list[list[Edit]]:
    """The finding is on the check, or on the thread with the check as its related place."""
    document, check = bench.document, bench.piece
    if not check.around("function"):
        line = next(iter(bench.pointer.related_lines), 0)
        on_line = (p for p in document.root.statements() if document.line_of(p.start) == line)
        check = first_of(on_line, "check in the worker")
    return [_failing_after(check, bench) or document.before(check.statement, bench.failure)]


def _fail_in_the_coroutine(bench: Bench) -> list[list[Edit]]:
    code = bench.document.source(bench.piece)
    return [[bench.piece.replaced(f"{from_runtime('failing_late')}({code}, {MARKER!r})")]]


def _probe_a_promise(bench: Bench) -> Verdict:
    """The claim is that nothing waits, so the failure must take time to come.

    A slow teardown or fake timers can bring it in all the same. That refutes nothing unless the
    test also hangs on a check that never ends.
    """
    calls = (p for p in bench.piece.outward() if p.role == "call")
    if any(_method(call, bench.document) == "allSettled" for call in calls):
        return _stays_green(bench, _ending_as(_FAILURE, bench))
    verdict = _stays_green(bench, _ending_as(_LATE_FAILURE, bench))
    if (
        verdict.outcome == "refuted"
        and _stays_green(bench, _ending_as(_NEVER_SETTLES, bench)).outcome == "confirmed"
    ):
        return Verdict("inconclusive", "nothing waits, but the run lasted until the failure came")
    return verdict


def _ending_as(promise: str, bench: Bench) -> list[Edit]:
    """The check, or the callback that holds it, settles as this promise does."""
    piece, document = bench.piece, bench.document
    code = document.source(piece)
    if matched := _AWAITED_BY_MATCHER.match(code):
        promise = f"{matched[1]}({promise}).resolves.toBe(0)"
    elif bench.pointer.related_lines or _PLAIN_CHECK.match(code):
        statement = piece.statement
        if statement is piece.parent and _PLAIN_STATEMENT.match(document.source(statement)):
            return [statement.replaced(f"{{ {code}; return {promise}; }}")]
    return _giving(promise, bench)


def _giving(promise: str, bench: Bench) -> list[Edit]:
    return [bench.piece.replaced(f"Array.of({bench.document.source(bench.piece)}, {promise})[1]")]


def _never_finish(bench: Bench) -> list[list[Edit]]:
    """Playwright does report an un-awaited check that fails. The claim is that the test goes on."""
    return [_giving(_NEVER_SETTLES, bench)]


_EDITS: dict[str, Callable[[Bench], list[list[Edit]]]] = {
    "after-raise": _escape_the_block,
    "swallowed": _fail_in_the_attempt,
    "turned-into-skip": _fail_in_the_attempt,
    "only-in-handler": _remove_the_raise,
    "in-thread": _fail_in_the_worker,
    "dropped-promise": _fail_in_the_coroutine,
    "unawaited-web-check": _never_finish,
}
