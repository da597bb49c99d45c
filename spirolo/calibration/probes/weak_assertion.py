"""Make the checked value wrong, or the error an unrelated one: the test stays green.

The control repairs the check, which must then turn red on the same value. A closing constant has
no value: there each other check of the test and its helpers is made to fail, and none may run.
"""

from __future__ import annotations

import json
import re

from spirolo.calibration.editing.document import CannotEditError, Edit, Piece, first_of
from spirolo.calibration.probes.bench import MARKER, Bench, UnsettledError, Verdict, from_runtime
from spirolo.calibration.probes.checks import arguments_of, checks_in, mapped, operands_of

# A wrong answer of a predicate is `false`.
_WRONG_IN_PYTHON = "lambda v: False if v is True else 'a wrong value'"
_WRONG_IN_JAVASCRIPT = """function wrong(v) {
  return v instanceof Promise ? v.then(wrong) : v === true ? false : "a wrong value";
}"""
_CRASH = f"() => {{ throw new EvalError({json.dumps(MARKER)}); }}"
_CRASHING = f"""(act) => {{
  const crash = {_CRASH};
  if (typeof act !== "function") return Promise.resolve(act).catch(crash);
  return (...args) => {{
    let result;
    try {{ result = act(...args); }} catch {{ crash(); }}
    return result?.then ? Promise.resolve(result).catch(crash) : result;
  }};
}}"""
_RAISES = re.compile(r"(\w+\.)?(raises|assertRaises\w*)")
_THROWS = re.compile(r"\.\s*(toThrow|throw|reject)")
_FROM_TEST_CODE = re.compile(r"(?<![a-z])(tests?|helpers?|conftest|support)(?![a-z])", re.I)


def probe(bench: Bench) -> Verdict:
    if bench.pointer.kind == "exists-only":
        return _exists_only(bench)
    if bench.pointer.kind == "closing-constant":
        return _closing_constant(bench)
    return _any_exception(bench) if bench.document.is_python else _any_throw(bench)


def _exists_only(bench: Bench) -> Verdict:
    is_python = bench.document.is_python
    wrong = _WRONG_IN_PYTHON if is_python else _WRONG_IN_JAVASCRIPT
    subjects = [s for check in checks_in(bench, bench.test) for s in _checked(bench, check)]
    results = list(dict.fromkeys(_made_at(bench, subject) for subject in subjects))
    first = first_of(results, "checked value")
    repaired = (
        f"lambda v: ({wrong})(v) == v or exec({bench.failure!r})"
        if is_python
        else f"(v) => {{ if (({wrong})(v) !== v) {{ {bench.failure} }} return v; }}"
    )
    edits = [mapped(bench, result, wrong) for result in results]
    return bench.stays_green([edits], [mapped(bench, first, repaired)])


def _call_of(bench: Bench, check: Piece) -> Piece:
    """Past `await` and `return`."""
    return (
        check
        if bench.document.is_python
        else next((piece for piece in check.walk() if piece.role in ("call", "member")), check)
    )


def _checked(bench: Bench, check: Piece) -> list[Piece]:
    return [o for o in operands_of(bench, _call_of(bench, check)) if o.role != "literal"][:1]


def _made_at(bench: Bench, subject: Piece) -> Piece:
    """Where a name was last assigned, so that every use of it gets the wrong value."""
    document = bench.document
    assigning = re.compile(rf"{re.escape(document.source(subject))}\s*(:[^=\n]+)?=[^=>]")
    assigned = [
        piece.children[-1]
        for piece in document.body_of(bench.test).walk()
        if piece.end <= subject.start
        and len(piece.children) > 1
        and piece.role == "other"
        and assigning.match(document.text, piece.start, piece.end)
    ]
    return assigned[-1] if assigned and subject.role == "name" else subject


def _any_exception(bench: Bench) -> Verdict:
    calls = bench.test.every("call")
    checks = [call for call in calls if _RAISES.fullmatch(bench.document.callee_of(call))]
    first = first_of(checks, "check for an error")
    crashes = [_crash_under(bench, check) for check in checks]
    repaired = first.children[1].replaced("type('IntendedError', (Exception,), {})")
    return bench.stays_green([crashes], [*crashes, repaired])


def _crash_under(bench: Bench, check: Piece) -> Edit:
    document = bench.document
    crashing = f"{from_runtime('crashing')}({MARKER!r})"
    if not re.match(r"(async )?with\b", document.source(check.statement)):
        if len(check.children) < 3:
            raise CannotEditError("the check is given nothing to call")
        return mapped(bench, check.children[2], crashing)
    alias = re.compile(r"\s+as\s+[\w.]+").match(document.text, check.end)
    end = alias.end() if alias else check.end
    return Edit(end, end, f", {crashing}")


def _any_throw(bench: Bench) -> Verdict:
    source = bench.document.source
    checks = [_call_of(bench, c) for c in checks_in(bench, bench.test) if _THROWS.search(source(c))]
    first = first_of(checks, "check for an error")
    acts = [act for check in checks for act in arguments_of(bench, check)[:1]]
    crashes = [mapped(bench, act, _CRASHING) for act in acts]
    if first.role != "call" or not acts:
        return bench.stays_green([crashes], bench.failing_instead())
    # Whatever the check is given after the act gives way to a message.
    is_last = acts[0].parent is first
    start = acts[0].end if is_last else first.children[0].end
    repaired = Edit(start, first.end, f"{',' if is_last else '('} /the intended error/)")
    return bench.stays_green([crashes], [*crashes, repaired])


def _closing_constant(bench: Bench) -> Verdict:
    document = bench.document
    scopes = [bench.test]
    for scope in scopes:
        called = _called_names(bench, scope)
        scopes += [f for name in called for f in _functions(bench, name) if f not in scopes]
        if helper := next((name for name in called if _is_test_code(bench, name)), None):
            raise UnsettledError("inconclusive", f"`{helper}` may check, in another file")
    others = {
        check.statement
        for scope in scopes
        for check in checks_in(bench, scope)
        if any(operand.role != "literal" for operand in operands_of(bench, _call_of(bench, check)))
    } - {bench.piece.statement}
    edits = [edit for check in others for edit in document.before(check, bench.failure)]
    return bench.stays_green([edits], bench.failing_instead())


def _called_names(bench: Bench, scope: Piece) -> list[str]:
    callees = map(bench.document.callee_of, scope.every("call"))
    return sorted({name for c in callees if (name := c.removeprefix("self.")).isidentifier()})


def _functions(bench: Bench, name: str) -> list[Piece]:
    """Those that the file defines under this name."""
    defining = re.compile(rf"(async )?(def|function) {name}\b|(const|let) {name} = (async )?[(f]")
    text = bench.document.text
    return [p for p in bench.document.root.statements() if defining.match(text, p.start)]


def _is_test_code(bench: Bench, name: str) -> bool:
    """It is imported from a module of helpers for tests."""
    imports = (bench.document.source(piece) for piece in bench.document.root.children)
    return name != "expect" and any(
        code.startswith(("import", "from"))
        and re.search(rf"\b{name}\b", code)
        and _FROM_TEST_CODE.search(code.partition("from")[2].partition(" import")[0])
        for code in imports
    )
