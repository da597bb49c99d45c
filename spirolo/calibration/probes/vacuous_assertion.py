"""Make the checked value wrong: the test stays green.

The control puts a failure in the same place, and must turn the test red. A wrong value keeps the
type and the effects of the right one, so that nothing but the check can object to it.
"""

from __future__ import annotations

import re
from collections.abc import Callable

from spirolo.calibration.editing.document import CannotEditError, Edit, Piece, first_of, need
from spirolo.calibration.probes.bench import Bench, Verdict, from_runtime
from spirolo.calibration.probes.checks import arguments_of, mapped, operands_of

# Handled, so that only a check which looks at the promise can fail on it.
_REJECTED = '((p) => (p.catch(() => {}), p))(Promise.reject(new Error("wrong")))'
_SPOIL = f"""(value) =>
  typeof value === "function"
    ? (...args) => {{
        if (value(...args)?.then) return {_REJECTED};
        throw new Error("wrong");
      }}
  : value?.then ? (value.catch?.(() => {{}}), Promise.resolve(null))
  : typeof value?.locator === "function" ? value.locator("#no-such-element")
  : typeof value === "boolean" ? false
  : value === null || value?.nodeType || value?.props ? null
  : typeof value?.length === "number" && typeof value !== "string" ? [] : undefined"""
_WRONG = '"a wrong value"'
_WRONG_FOR_MATCHER = {
    r"assertDictEqual|toMatchObject": '{"wrong": 1}',
    r"assert(List|Sequence|Count)Equal": '["wrong"]',
    r"assertSetEqual": '{"wrong"}',
    r"assertTupleEqual": '("wrong",)',
    r"assertMultiLineEqual": _WRONG,
}
_A_COUNT = re.compile(r"^len\(|(\.\s*length!?|_count|\.\s*count\(\))$")
_HAS_EARLIER_MATCHER = re.compile(r"\.\s*(and|that|which|with|but)\s*\.")


def probe(bench: Bench) -> Verdict:
    if bench.pointer.kind == "returned-verdict":
        return bench.stays_green([_return_false(bench)], bench.failing_first(bench.test))
    return bench.stays_green([_EDITS[bench.pointer.kind](bench)], bench.failing_instead())


def _return_false(bench: Bench) -> list[Edit]:
    """On every way out. Leaving early would upset whatever counts calls or checks."""
    document, test = bench.document, bench.test
    body = document.body_of(test)
    is_promised = not document.is_python and re.search(r"\.\s*then\(", document.source(bench.piece))
    wrong = "Promise.resolve(false)" if is_promised else _false_literal(bench)
    if body.role != "block":
        values = [body]
    else:
        values = [
            piece.children[0]
            for piece in body.walk()
            if piece.children and _is_return(bench, piece) and _is_directly_in(piece, body)
        ]
    edits = [
        value.replaced(f"Promise.resolve({document.source(value)}).then(() => false)")
        if is_promised
        else _instead(bench, value, wrong)
        for value in values
    ]
    if body.role != "block" or _is_return(bench, body.children[-1]):
        return edits
    last = body.children[-1]
    separator = f"\n{document.indent_at(body.children[0].start)}" if document.is_python else ";\n"
    return [*edits, last.suffixed(f"{separator}return {wrong}")]


def _is_return(bench: Bench, piece: Piece) -> bool:
    return piece.is_statement and re.match(r"return\b", bench.document.source(piece)) is not None


def _is_directly_in(piece: Piece, body: Piece) -> bool:
    """Not in an inner function, class or method, whose results the test itself may use."""
    for outer in piece.outward():
        if outer is body:
            return True
        is_a_method = outer.role == "block" and outer.parent and not outer.parent.is_statement
        if outer.role == "function" or (is_a_method and not _is_a_clause(outer)):
            break
    return False


def _is_a_clause(block: Piece) -> bool:
    """The block of an `else`, `catch` or `finally`."""
    statement = block.parent.parent if block.parent else None
    return statement is not None and statement.is_statement


def _false_literal(bench: Bench) -> str:
    return "False" if bench.document.is_python else "false"


def _instead(bench: Bench, piece: Piece, value: str) -> Edit:
    """Still evaluated, for its effects. A leading bracket could join the line above."""
    code = bench.document.source(piece)
    return piece.replaced(
        f"[({code}), {value}][1]" if bench.document.is_python else f"Array.of(({code}), {value})[1]"
    )


def _false(bench: Bench, piece: Piece) -> Edit:
    return _instead(bench, piece, _false_literal(bench))


def _spoiled(bench: Bench, piece: Piece) -> Edit:
    """A wrong value of the same type, whatever that turns out to be at run time."""
    in_python = (
        "lambda v: False if v is True or v is False else dict.fromkeys(v) if type(v) is dict "
        f"else {from_runtime('spoil')}(v)"
    )
    return mapped(bench, piece, in_python if bench.document.is_python else _SPOIL)


def _is_the_whole_check(bench: Bench) -> bool:
    """As against its subject, which stands in a call, before `.should` or after `assert`."""
    piece = bench.piece
    parent = piece.parent
    if piece.is_statement or parent is None:
        return True
    if bench.document.is_python:
        return parent.is_statement and not re.match(r"assert\b", bench.document.source(parent))
    holder = next(p for p in parent.outward() if p.is_statement or p.role != "other")
    return holder.is_statement or holder.role == "function"


def _spoil_the_subject(bench: Bench) -> list[Edit]:
    """A constant has no value to make wrong: that it passes as it stands is the whole claim."""
    piece, document = bench.piece, bench.document
    subjects = operands_of(bench, piece)[:1] if _is_the_whole_check(bench) else [piece]
    return [
        _spoiled(bench, subject)
        for subject in subjects
        if subject.role != "literal" and (document.is_python or document.text[subject.start] != "{")
    ]


def _alternatives(condition: Piece) -> list[Piece]:
    if condition.role != "or":
        return [condition]
    return [operand for child in condition.children for operand in _alternatives(child)]


def _falsified(bench: Bench, condition: Piece, kept: list[Piece]) -> list[Edit]:
    """Only the first alternative is sure to be evaluated: it may guard the others."""
    first, *rest = _alternatives(condition)
    edits = [piece.replaced(_false_literal(bench)) for piece in rest if piece not in kept]
    return edits if first in kept else [_false(bench, first), *edits]


def _falsify_the_other_operands(bench: Bench) -> list[Edit]:
    condition = need(bench.piece.parent, "condition")
    while condition.parent and condition.parent.role == condition.role:
        condition = condition.parent
    # In an `and`, a value without the literal is already a wrong one.
    return _falsified(bench, condition, [bench.piece]) if condition.role == "or" else []


def _take_the_worst_values(bench: Bench) -> list[Edit]:
    """No items for a count, and for anything else a value that is both false and negative."""
    piece = bench.piece
    operands = [operand for operand in operands_of(bench, piece) if operand.role != "literal"]
    counts = [operand for operand in operands if _is_a_count(bench, operand)]
    if piece.role != "or":
        subject = first_of(counts or operands, "subject")
        return [_instead(bench, subject, "0" if counts else "-1")]
    if not counts:
        empty = "str()" if bench.document.is_python else '""'  # Python warns of `"" is None`.
        return [operand.replaced(empty) for operand in operands]
    kept = [other for other in _alternatives(piece) if any(c in other.walk() for c in counts)]
    return [*_falsified(bench, piece, kept), *(count.replaced("0") for count in counts)]


def _is_a_count(bench: Bench, operand: Piece) -> bool:
    """Itself, or by the last assignment to its name."""
    document = bench.document
    code = document.source(operand)
    if operand.role == "name":
        assigned = [
            p.children[-1]
            for p in document.root.walk()
            if p.end <= operand.start
            and p.children
            and re.match(rf"{re.escape(code)}\s*(:[^=\n]+)?=[^=]", document.text[p.start : p.end])
        ]
        code = document.source(assigned[-1]) if assigned else code
    return _A_COUNT.search(code) is not None


def _replace_the_value(bench: Bench) -> list[Edit]:
    """Wherever the check reads it, by a value of a type that the matcher takes."""
    source = bench.document.source
    check = source(bench.piece)
    a_number = 'int("73")' if bench.document.is_python else "Number(73)"
    wrong = next((v for name, v in _WRONG_FOR_MATCHER.items() if re.search(name, check)), a_number)
    operands = operands_of(bench, bench.piece)
    codes = [re.sub(r"""\sas\s.*|[\s'"`()!]""", "", source(operand)) for operand in operands]
    return [o.replaced(wrong) for o, code in zip(operands, codes, strict=True) if code == codes[0]]


def _disorder(bench: Bench) -> list[Edit]:
    document = bench.document
    scope = bench.piece.around("test") or document.root
    earlier = (member for member in scope.every("member") if member.start < bench.piece.end)
    sorts = [p for p in earlier if document.source(p.children[-1]) in ("sort", "reverse")]
    items = first_of(reversed(sorts), "sort").children[0]
    if document.is_python:
        # No items, since a sort key may fail on wrong ones.
        emptied = f"lambda v: [] if isinstance(v, list) else {from_runtime('spoil')}(v)"
        return [mapped(bench, items, emptied)]
    return document.before(bench.piece.statement, f";{document.source(items)}.reverse();")


def _replace_the_first_argument(bench: Bench) -> list[Edit]:
    """The finding is on the second."""
    holder = need(bench.piece.parent, "check")
    subject = holder.children[holder.children.index(bench.piece) - 1]
    wants_false = re.match(r"[\w.]*(False|[nN]otOk|failIf)", bench.document.source(holder))
    return [_instead(bench, subject, '""' if wants_false else _WRONG)]


def _unfinished(bench: Bench) -> list[Edit]:
    """A JavaScript subject turns false. A Python mock gets the calls that the check rules out."""
    document, piece = bench.document, bench.piece
    if document.is_python:
        member = piece if piece.role == "member" else piece.children[0]
        mock, name = map(document.source, member.children)
        wrong = f"{from_runtime('wrong_mock')}({mock}, {name!r})"
        return [member.children[0].replaced(wrong)]
    # A spy's uncalled method has no value to make wrong.
    subjects = arguments_of(bench, piece)[:1] if _is_the_whole_check(bench) else []
    if not subjects:
        return []
    matchers = document.text[subjects[0].end : piece.end]
    if _HAS_EARLIER_MATCHER.search(matchers):
        raise CannotEditError("an earlier matcher of the chain would reject any wrong value")
    if re.search(r"\.\s*(resolves|rejects)\b", matchers):
        promise = _REJECTED if "resolves" in matchers else "Promise.resolve()"
        return [_instead(bench, subjects[0], promise)]
    return [_false(bench, subjects[0])]


def _falsify_the_result(bench: Bench) -> list[Edit]:
    return [_false(bench, bench.piece)]


_EDITS: dict[str, Callable[[Bench], list[Edit]]] = {
    "constant-condition": _spoil_the_subject,
    "literal-operand": _falsify_the_other_operands,
    "tautology": _take_the_worst_values,
    "self-comparison": _replace_the_value,
    "sort-result": _disorder,
    "expected-as-message": _replace_the_first_argument,
    "dropped-comparison": _falsify_the_result,
    "misspelt-mock-check": _unfinished,
    "raises-not-entered": lambda bench: [],  # Nothing raises as it stands.
    "no-matcher": _unfinished,
    "uncalled-check": _unfinished,
    "settled-by-type": _spoil_the_subject,
    "wait-returns-boolean": _falsify_the_result,
}
