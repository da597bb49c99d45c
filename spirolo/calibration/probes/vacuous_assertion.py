"""Make the checked value wrong: the test stays green.

The control puts a check that rejects the wrong value in the same place, and must turn it red.
"""

from __future__ import annotations

import re
from collections.abc import Callable

from spirolo.calibration.editing.document import Edit, Piece, need
from spirolo.calibration.probes.bench import Bench, Verdict, from_runtime
from spirolo.calibration.probes.dead_assertion import LATE_FAILURE

_SPOIL = f"""((value) =>
  typeof value === "function"
    ? (...args) => {{
        if (value(...args)?.then) return {LATE_FAILURE};
        throw new Error("wrong");
      }}
  : value?.then ? (value.catch?.(() => {{}}), Promise.resolve(null))
  : typeof value?.locator === "function" ? value.locator("#no-such-element")
  : typeof value === "boolean" ? false
  : typeof value?.length === "number" && typeof value !== "string" ? []
  : value === null || value?.nodeType ? null : undefined)"""
_WRONG = '"a wrong value"'
_A_COUNT = re.compile(r"^len\(|(\.length|_count|\.count\(\))$")


def probe(bench: Bench) -> Verdict:
    if bench.pointer.kind == "returned-verdict":
        returning = bench.document.at_start(
            bench.document.body_of(bench.test), _return_false(bench)
        )
        return bench.stays_green([returning], bench.failing_first(bench.test))
    return bench.stays_green([_EDITS[bench.pointer.kind](bench)], bench.failing_instead())


def _return_false(bench: Bench) -> str:
    return "return False" if bench.document.is_python else "if (Date) return false;"


def _false(bench: Bench, piece: Piece) -> Edit:
    """Still evaluated, for its effects."""
    code = bench.document.source(piece)
    return piece.replaced(
        f"[({code}), False][1]" if bench.document.is_python else f"([({code}), false][1])"
    )


def _spoiled(bench: Bench, piece: Piece) -> Edit:
    """A wrong value of the same type, whatever that turns out to be at run time."""
    spoil = from_runtime("spoil") if bench.document.is_python else _SPOIL
    return piece.replaced(f"{spoil}(({bench.document.source(piece)}))")


def _operands(piece: Piece) -> list[Piece]:
    """What a check compares: down through conditions, and through the calls of the check itself."""
    if piece.is_statement:
        return _operands(piece.children[0])
    if piece.role in ("or", "and", "not", "compare"):
        return [operand for child in piece.children for operand in _operands_of_condition(child)]
    chain = [piece]
    while chain[-1].role in ("call", "member"):
        chain.append(chain[-1].children[0])
    arguments = (
        arg for call in reversed(chain) if call.role == "call" for arg in call.children[1:]
    )
    return [operand for argument in arguments for operand in _operands_of_condition(argument)]


def _operands_of_condition(piece: Piece) -> list[Piece]:
    return _operands(piece) if piece.role in ("or", "and", "not", "compare") else [piece]


def _spoil_the_subject(bench: Bench) -> list[Edit]:
    """A constant has no value to make wrong: that it passes as it stands is the whole claim."""
    piece = bench.piece
    is_whole_check = piece.is_statement or re.match(
        r"(self\.)?(assert|expect)", bench.document.source(piece)
    )
    subjects = _operands(piece)[:1] if is_whole_check else [piece]
    return [_spoiled(bench, subject) for subject in subjects if subject.role != "literal"]


def _falsify_the_other_operands(bench: Bench) -> list[Edit]:
    condition = need(bench.piece.parent, "a condition")
    while condition.parent and condition.parent.role == condition.role:
        condition = condition.parent
    if condition.role != "or":
        return []  # In an `and`, a value without the literal is already a wrong one.
    inside = (p for p in condition.walk() if p.parent and p.parent.role == "or" and p.role != "or")
    return [_false(bench, operand) for operand in inside if operand is not bench.piece]


def _take_the_worst_values(bench: Bench) -> list[Edit]:
    """No items for a count, and for anything else a value that is both false and negative."""
    source = bench.document.source
    operands = [
        operand
        for operand in _operands(bench.piece)[: 1 if bench.piece.role != "or" else None]
        if operand.role != "literal"
    ]
    counts = [operand for operand in operands if _A_COUNT.search(source(operand))]
    if counts:
        others = [
            child
            for child in bench.piece.children
            if bench.piece.role == "or" and not any(c in child.walk() for c in counts)
        ]
        return [
            *(_false(bench, other) for other in others),
            *(count.replaced("0") for count in counts),
        ]
    return [operand.replaced('""' if bench.piece.role == "or" else "-1") for operand in operands]


def _replace_the_value(bench: Bench) -> list[Edit]:
    """Wherever the check reads it."""
    operands = _operands(bench.piece)
    codes = ["".join(bench.document.source(operand).split()) for operand in operands]
    return [o.replaced(_WRONG) for o, code in zip(operands, codes, strict=True) if code == codes[0]]


def _disorder(bench: Bench) -> list[Edit]:
    document = bench.document
    scope = bench.piece.around("test") or document.root
    sorts = [
        p
        for p in scope.walk()
        if p.role == "member"
        and p.start < bench.piece.end
        and document.source(p.children[-1]) in ("sort", "reverse")
    ]
    items = need(next(reversed(sorts), None), "a sort").children[0]
    if document.is_python:
        return [_spoiled(bench, items)]
    return document.before(bench.piece.statement, f";{document.source(items)}.reverse();")


def _replace_the_first_argument(bench: Bench) -> list[Edit]:
    """The finding is on the second."""
    holder = need(bench.piece.parent, "a check")
    subject = holder.children[holder.children.index(bench.piece) - 1]
    wants_false = re.match(r"[\w.]*(False|[nN]otOk)", bench.document.source(holder))
    return [subject.replaced('""' if wants_false else _WRONG)]


def _unfinished(bench: Bench) -> list[Edit]:
    """A JavaScript subject turns false. A Python mock gets the calls that the check rules out."""
    document, piece = bench.document, bench.piece
    if not document.is_python:
        return (
            [_false(bench, subject) for subject in _operands(piece)[:1]]
            if "expect" in document.source(piece)
            else []
        )
    member = piece if piece.role == "member" else piece.children[0]
    mock, name = map(document.source, member.children)
    wrong = f"{from_runtime('wrong_mock')}({mock}, {name!r})"
    return [member.children[0].replaced(wrong)]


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
