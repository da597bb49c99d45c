"""A test that is added after the finding's sees the state as that one left it.

The state is read before the change, after it, at the test's end, and in the added test. The first
reading is the control: it shows what the added test would see if the state were put back.
"""

from __future__ import annotations

import re

from spirolo.calibration.editing.document import (
    CannotEditError,
    Document,
    Edit,
    Piece,
    first_of,
    need,
)
from spirolo.calibration.probes.bench import Bench, Verdict, from_runtime

RUNTIME = "flake_runtime.py"

_KEY = re.compile(r"""env(?:iron)?(?:\.(\w+)|\[\s*["'](\w+))|stubEnv\(\s*["'](\w+)""")
_PYTHON_WATCH = "__import__('sys').spirolo_watch"
_JAVASCRIPT_WATCH = """globalThis.spiroloWatch = globalThis.spiroloWatch || ((read) => {
  const same = (a, b) => a.every((each, at) => Object.is(each, b[at]));
  const before = read(), during = [];
  let ended = false;
  return {
    note(isLast) { during.push(read()); ended = ended || isLast; },
    outcome() {
      if (!ended || during.every((state) => same(state, before))) return "unchanged";
      if (same(read(), before)) return "restored";
      return during.some((state) => same(state, read())) ? "left" : "replaced";
    },
  };
})(() => [%s]);"""


def probe(bench: Bench) -> Verdict:
    document, change = bench.document, bench.piece.statement
    owner = need(bench.piece.around("test") or bench.piece.around("function"), "test")
    test = owner if owner.role == "test" else _first_test_beside(owner)
    setting = [*bench.alone(test), *_watching(bench, change, document.body_of(owner))]
    told = bench.run([*setting, _heir(document, test, test is owner, is_telling=True)])
    outcomes = set(re.findall(r"state was (left|restored|replaced|unchanged)", told.output))
    bench.need_green([*setting, _heir(document, test, test is owner, is_telling=False)])
    if outcomes == {"left"}:
        return Verdict("confirmed", "the next test sees the state as the test left it")
    if outcomes == {"restored"}:
        return Verdict("refuted", "the next test sees the state as it was before the change")
    return Verdict("inconclusive", f"the state was {' and '.join(sorted(outcomes)) or 'not seen'}")


def _first_test_beside(set_up: Piece) -> Piece:
    members = need(set_up.parent, "class").children
    return first_of((each for each in members if each.role == "test"), "test")


def _watching(bench: Bench, change: Piece, body: Piece) -> list[Edit]:
    document, state = bench.document, _state(bench)
    if document.is_python:
        made = f"{from_runtime('Watch', RUNTIME)}(lambda: [{state}])"
        start = f"vars(__import__('sys')).setdefault('spirolo_watch', {made})"
        note, closing = f"; {_PYTHON_WATCH}.note(False)", f"{_PYTHON_WATCH}.note(True)"
    else:
        start = _JAVASCRIPT_WATCH % state
        note, closing = "; spiroloWatch.note(false);", "spiroloWatch.note(true);"
    last = body.children[-1]
    ending = (
        document.before(last, closing)
        if document.source(last).startswith("return")
        else [document.after(last, closing)]
    )
    return [*document.before(change, start), change.suffixed(note), *ending]


def _heir(document: Document, test: Piece, is_sibling: bool, is_telling: bool) -> Edit:
    """What `setUp` starts is looked at from another class, since it would start it again."""
    if not document.is_python:
        tell = 'throw new Error("state was " + spiroloWatch.outcome());' * is_telling
        return test.suffixed(f', {document.declarer_of(test)}("added", () => {{ {tell} }})')
    tell = f"assert {not is_telling}, 'state was ' + {_PYTHON_WATCH}.outcome()"
    if not is_sibling:
        heading = "\nclass ZzzAdded(__import__('unittest').TestCase):\n"
        end = len(document.text)
        return Edit(end, end, f"{heading}    def test_added(self): {tell}\n")
    parameters = "self" if document.indent_at(test.start) else ""
    return document.after(test, f"def test_zzz_added({parameters}): {tell}")


def _state(bench: Bench) -> str:
    """Expressions, with commas between them, that read what the test changes."""
    is_python, kind = bench.document.is_python, bench.pointer.kind
    if kind == "leaked-directory":
        return "__import__('os').readlink('/proc/self/cwd')" if is_python else "process.cwd()"
    if kind == "leaked-clock":
        return "__import__('time').time" if is_python else "globalThis.Date, globalThis.setTimeout"
    if kind == "leaked-patch":
        return _patched(bench)
    found = _KEY.search(bench.document.source(bench.piece))
    if found is None:
        raise CannotEditError("the probe found no variable")
    key = next(filter(None, found.groups()))
    return f"__import__('os').environ.get({key!r})" if is_python else f"process.env[{key!r}]"


def _patched(bench: Bench) -> str:
    source, is_python = bench.document.source, bench.document.is_python
    target = None
    for call in bench.piece.every("call"):
        callee, *given = call.children
        method = source(callee).rpartition(".")[2].strip()
        if is_python and method == "start":
            return f"{from_runtime('patched_by', RUNTIME)}({source(callee.children[0])})"
        if method in ("spyOn", "stub", "method") and len(given) > 1:
            target = f"({source(given[0])})[{source(given[1])}]"
        elif method == "stubGlobal":
            target = f"globalThis[{source(given[0])}]"
    if target is None:
        member = first_of(bench.piece.every("member"), "target")
        if is_python:
            owner, name = map(source, member.children)
            return f"__import__('inspect').getattr_static({owner}, {name!r}, None)"
        target = f"({source(member)})"
    # A reset leaves the spy where it is, and takes its behaviour away.
    return (
        f"{target}, {target} && {target}.getMockImplementation && {target}.getMockImplementation()"
    )
