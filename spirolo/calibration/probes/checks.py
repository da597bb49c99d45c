"""Finds the checks of a test and the values that they are given."""

from __future__ import annotations

import re

from spirolo.calibration.editing.document import Edit, Piece
from spirolo.calibration.probes.bench import Bench

_CONDITIONS = ("or", "and", "not", "compare")
_A_CHECK = re.compile(
    r"(await |return )?(assert\b|self\.assert|expect(\.soft)?\(|[\w.]+\.should\.)"
)


def is_a_check(bench: Bench, piece: Piece) -> bool:
    return _A_CHECK.match(bench.document.text, piece.start, piece.end) is not None


def checks_in(bench: Bench, scope: Piece) -> list[Piece]:
    """The statements that check, and arrow functions' expressions that do."""
    return [
        piece
        for piece in scope.walk()
        if (piece.is_statement or (piece.parent and piece.parent.role == "function"))
        and piece.children
        and is_a_check(bench, piece)
    ]


def mapped(bench: Bench, piece: Piece, function: str) -> Edit:
    code = bench.document.source(piece)
    return piece.replaced(
        f"({function})(({code}))"
        if bench.document.is_python
        else f"Array.of(({code})).map({function})[0]"
    )


def arguments_of(bench: Bench, check: Piece) -> list[Piece]:
    """What a check is given, the subject first."""
    if check.is_statement:
        inner = check.children[0]
        is_assert = bench.document.is_python and inner.start > check.start
        return [inner] if is_assert else arguments_of(bench, inner)
    found: list[Piece] = []
    while check.role in ("call", "member"):
        base, *rest = check.children
        if check.role == "member" and bench.document.source(rest[-1]) == "should":
            return [base, *found]
        if check.role == "call" and bench.document.source(base) != "require":
            found = [*rest, *found]
        check = base
    return found


def operands_of(bench: Bench, piece: Piece) -> list[Piece]:
    """What a check or a condition compares."""
    conditions = [piece] if piece.role in _CONDITIONS else arguments_of(bench, piece)
    return [operand for condition in conditions for operand in _leaves(condition)]


def _leaves(piece: Piece) -> list[Piece]:
    if piece.role not in _CONDITIONS:
        return [piece]
    return [leaf for child in piece.children for leaf in _leaves(child)]
