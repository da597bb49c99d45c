"""No project code lies between what the test wrote and its checks.

From the call of the mock on (for `own-literal`, from the test's start) no function of the project
runs, while one that is planted in the checkout is seen to. Then each plain value that the test
reads from an import, a fixture or a real object is made wrong, and so is any data that its module
or a suite around it binds. The test stays green.

The project's code must run from the checkout, not from a copy that is installed elsewhere, and
the runner must not collect coverage. JavaScript tests must run in Node.
"""

from __future__ import annotations

import json
import re
from collections.abc import Iterator

from spirolo.calibration.editing.document import Edit, Piece, first_of
from spirolo.calibration.editing.javascript import JavaScriptDocument
from spirolo.calibration.editing.python import PythonDocument
from spirolo.calibration.probes.bench import Bench, UnsettledError, Verdict, from_runtime, script
from spirolo.calibration.probes.checks import is_a_check, mapped

_CONTROL = "spirolo_control"
_NOT_THE_PROJECT = re.compile(
    r"(^|/)(site-packages|node_modules|tests?|__tests__|__mocks__|conftest\.py)(/|$)"
)
# Undoing a patch and collecting garbage call these.
_HOUSEKEEPING = frozenset({"__setattr__", "__delattr__", "__del__"})
_IMPORTS = re.compile(r"(import|from)\b|(const|let|var) [^=]+= (await import|require)\(")
_BUILDS = re.compile(r"(?:const |let )?(\w+) = (?:new )?(?:\w+\.)*(?!\w*Mock)[A-Z]\w*\(")
_SETS = re.compile(r"(?:const |let |var )?(\w+)\s*(?::[^=\n]+)?=[^=]")
_OF_A_MOCK = re.compile(r"\.(mock|call_\w+|called\w*|callCount|await_\w+|return_value)\b")
_ANOTHER_IN_PYTHON = (
    "lambda v: (not v) if v is True or v is False else v + 1 if isinstance(v, (int, float)) "
    "else v + '~' if isinstance(v, str) else v"
)
_ANOTHER_IN_JAVASCRIPT = (
    '(v) => typeof v === "boolean" ? !v : ["number", "string"].includes(typeof v) ? v + 1 : v'
)
# Also a collection or a missing value, which turns from true to false or back. An object with
# methods of its own may be a double, and stays.
_OTHER_DATA_IN_PYTHON = (
    "lambda v: (not v) if v is None or isinstance(v, (bytes, dict, frozenset, list, set, tuple)) "
    f"else ({_ANOTHER_IN_PYTHON})(v)"
)
_OTHER_DATA_IN_JAVASCRIPT = f"""(v) =>
  v == null || (["Array", "Map", "Object", "Set"].includes(v.constructor?.name)
    && Object.values(Object.getOwnPropertyDescriptors(v))
      .every((d) => typeof d.value != "function"))
  ? !v : ({_ANOTHER_IN_JAVASCRIPT})(v)"""


def probe(bench: Bench) -> Verdict:
    opening = _opening(bench)
    if ran := _project_functions(bench, opening):
        if called := ran & _callees(bench, opening):
            return Verdict("refuted", f"the test calls the project's real `{min(called)}`")
        raise UnsettledError("inconclusive", f"the project's `{min(ran)}` ran, maybe as set-up")
    verdict = bench.stays_green([list(_wrong_values(bench))], bench.failing_instead())
    if verdict.outcome == "refuted":
        raise UnsettledError("inconclusive", "the test needs a value that it did not write")
    return Verdict("confirmed", "no project code ran, and wrong outside values left it green")


def _opening(bench: Bench) -> Piece:
    """The statement that calls the mock, or else the test's body."""
    document = bench.document
    body = document.body_of(bench.test)
    if bench.pointer.kind == "own-literal" or body.role != "block":
        return body
    lines = bench.pointer.related_lines[:1]
    calls = (p for p in body.every("call") if document.line_of(p.start) in lines)
    return first_of(calls, "call of the mock in the test").statement


def _project_functions(bench: Bench, opening: Piece) -> set[str]:
    output, root = bench.scratch / "watch", bench.checkout.resolve()
    output.write_text("")
    edits = _watching(bench, opening, str(output), str(root / _CONTROL))
    bench.need_green([*bench.alone(bench.test), *edits])
    rows = (line.partition("\t") for line in output.read_text().splitlines())
    seen = {
        (path.removeprefix(f"{root}/"), name.rpartition(".")[2])
        for path, _, name in rows
        if path.startswith(f"{root}/")
    }
    if (_CONTROL, "control") not in seen:
        raise UnsettledError("inconclusive", "the control was not seen to run")
    return {
        name
        for path, name in seen
        if path not in (_CONTROL, bench.pointer.path) and not _NOT_THE_PROJECT.search(path)
    } - _HOUSEKEEPING


def _watching(bench: Bench, opening: Piece, output: str, control: str) -> list[Edit]:
    document, test = bench.document, bench.test
    body = document.body_of(test)
    settings = f"{json.dumps(output)}, {json.dumps(control)}"
    if isinstance(document, PythonDocument):
        decorator = document.decorated(test, f"{from_runtime('watched')}({settings})")
        first = body.children[0] if opening is body else opening
        return [decorator, *document.before(first, "spirolo_watch()")]
    assert isinstance(document, JavaScriptDocument)
    made = f"const spirolo = ({script('watch.js')})({settings});"
    start, end = "spirolo.start();", "} finally { spirolo.end(); }"
    if opening is body:
        return document.enclosed(body, f"{made} {start} try {{", end)
    return [*document.enclosed(body, f"{made} try {{", end), *document.before(opening, start)]


def _callees(bench: Bench, opening: Piece) -> set[str]:
    """A call inside another may only build its argument, unless that other is a check."""
    later = (call for call in bench.test.every("call") if call.start >= opening.start)
    calls = [call for call in later if not is_a_check(bench, call)]
    return {
        bench.document.callee_of(call).rpartition(".")[2]
        for call in calls
        if not any(outer in calls for outer in call.outward() if outer is not call)
    }


def _wrong_values(bench: Bench) -> Iterator[Edit]:
    document, test = bench.document, bench.test
    outside, code = _outside_names(bench), document.source(test)
    own = {match[1] for each in test.statements() if (match := _SETS.match(document.source(each)))}
    around = set(_names_around(bench, document.root)) - outside - own
    another, other_data = (
        (_ANOTHER_IN_PYTHON, _OTHER_DATA_IN_PYTHON)
        if document.is_python
        else (_ANOTHER_IN_JAVASCRIPT, _OTHER_DATA_IN_JAVASCRIPT)
    )
    for piece in document.body_of(test).walk():
        read = document.source(piece)
        if not re.fullmatch(r"[\w.]+", read) or _OF_A_MOCK.search(read):
            continue
        if re.search(rf"\b{re.escape(read)}\s*(:[^=\n]+)?=[^=]", code):
            continue
        name = read.partition(".")[0]
        if piece.role in ("name", "member"):
            if name in outside and _is_read_as_a_whole(bench, piece):
                yield mapped(bench, piece, another)
            elif name in around and (_is_read_as_a_whole(bench, piece) or _is_a_receiver(piece)):
                yield mapped(bench, piece, other_data)
        elif name in around and _is_a_shorthand(bench, piece):
            yield piece.suffixed(f": {mapped(bench, piece, other_data).text}")


def _names_around(bench: Bench, scope: Piece) -> Iterator[str]:
    """All that the module and the test's suites may bind: the names outside their functions."""
    for piece in scope.children[:1] if scope.role == "member" else scope.children:
        if not piece.children:
            yield bench.document.source(piece)
        elif piece.role not in ("function", "test") or piece in list(bench.test.outward())[1:]:
            yield from _names_around(bench, piece)


def _outside_names(bench: Bench) -> set[str]:
    """Imports, parameters, and the objects that the test builds from a class."""
    document, test = bench.document, bench.test
    statements = [*document.root.children, *test.statements()]
    imports = [s for s in statements if _IMPORTS.match(document.source(s))]
    declared = [piece for statement in imports for piece in statement.walk()]
    names = set(re.findall(r"\w+", " ".join(document.source(p) for p in declared)))
    if document.is_python:
        names |= {document.source(child) for child in test.children if child.role == "name"}
    return {*names, *_BUILDS.findall(document.source(test))} - {"self"}


def _is_read_as_a_whole(bench: Bench, piece: Piece) -> bool:
    """Not a part of a longer name, a callee, a tag or a name that is being declared."""
    document, parent = bench.document, piece.parent
    if parent is None or parent.role in ("member", "function"):
        return False
    if parent.role == "call" and parent.children[0] is piece:
        return False
    is_declared = re.search(r"(\b(new|as|for|del) |</?)$", document.text[: piece.start][-5:])
    return not is_declared and not _IMPORTS.match(document.source(piece.statement))


def _is_a_receiver(piece: Piece) -> bool:
    """As `a` is in `a.b()`."""
    _, method, call, *_ = piece.outward()
    is_called = call.role == "call" and call.children[0] is method
    return is_called and method.role == "member" and method.children[0] is piece


def _is_a_shorthand(bench: Bench, piece: Piece) -> bool:
    """As `a` is in JavaScript's `{ a }`."""
    is_in_braces = piece.parent is not None and bench.document.text[piece.parent.start] == "{"
    return is_in_braces and not piece.children and not bench.document.is_python
