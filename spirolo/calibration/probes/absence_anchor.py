"""Render nothing: the test stays green.

Each piece of JSX in the file turns into an empty fragment, a mounted component into one that
renders nothing, and a visited address into a blank page. The control is a failure as the test's
first statement. A test that renders only through another file's helper cannot be settled.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from spirolo.calibration.editing.document import Piece
from spirolo.calibration.probes.bench import Bench, UnsettledError, Verdict

_JSX = re.compile(r"<.*(/>|</[\w.:-]*>)", re.DOTALL)
_MODULE_MOCK = re.compile(r"(jest|vi)\s*\.(mock|doMock|hoisted)\b")
_EMPTY_COMPONENT = "{ render: () => null }"
_NOT_EMPTY = "the page was not emptied"
# A `TypeError` counts as a fault of the edit. The words are split, since runners quote code.
_GUARD = (
    "if (!globalThis.spiroloEmptied || globalThis.document?.body?.textContent.trim()) "
    '{ throw new TypeError("the page was" + " not emptied"); }'
)
_ANCHORED = re.compile(
    r"Unable to (find|fire|get)|AssertionError|expect\((received|element|locator|jest\.fn\(\))\)"
    r"|received value must be|on an empty \w+Wrapper"
)


def probe(bench: Bench) -> Verdict:
    emptied = [
        piece.replaced(f"(globalThis.spiroloEmptied = true, {nothing})")
        for piece, nothing in _rendered(bench, bench.document.root)
    ]
    if not emptied:
        raise UnsettledError("inconclusive", "the file does not show what it renders")
    guard = bench.document.before(bench.piece.statement, _GUARD)
    verdict = bench.stays_green([[*emptied, *guard]], bench.failing_first(bench.test))
    output = bench.last_output
    if verdict.outcome == "refuted" and (_NOT_EMPTY in output or not _ANCHORED.search(output)):
        raise UnsettledError("inconclusive", "the test failed, but on no check or query")
    return verdict


def _rendered(bench: Bench, scope: Piece) -> Iterator[tuple[Piece, str]]:
    """Each thing that is rendered, with its empty stand-in."""
    for piece in scope.children:
        code = bench.document.source(piece)
        if _JSX.fullmatch(code):
            yield piece, "<></>"
        elif (
            scope.role == "call"
            and piece in scope.children[1:2]
            and (blank := _blank(bench, scope))
        ):
            yield piece, blank
        elif not _MODULE_MOCK.match(code):
            yield from _rendered(bench, piece)


def _blank(bench: Bench, call: Piece) -> str | None:
    """What stands in for a first argument that is no JSX."""
    text, callee = bench.document.text, bench.document.callee_of(call)
    if callee.endswith("page.goto"):
        return '"about:blank"'
    is_imported = not re.search(rf"\b(function|const|let) {re.escape(callee)}\b", text)
    if callee not in ("render", "mount", "shallowMount", "mountSuspended") or not is_imported:
        return None
    if re.search(r"""[@/.'"]vue\b""", text):
        return _EMPTY_COMPONENT
    return "null" if "@testing-library/react" in text else None
