"""Shell arithmetic, as far as scripts use it to count and combine exit statuses."""

from __future__ import annotations

import ast
import operator
import re
from collections.abc import Callable
from typing import TYPE_CHECKING

from spirolo.model.commands import UNKNOWN
from spirolo.model.patterns import lazy_regex

if TYPE_CHECKING:
    from spirolo.project.shell.interpreter import Shell

_ASSIGNMENT = lazy_regex(r"\s*([A-Za-z_]\w*)\s*([-+|]?)=(?!=)(.*)", re.DOTALL)
_STEP = lazy_regex(r"\s*(\+\+|--)?([A-Za-z_]\w*)(\+\+|--)?\s*")
_VARIABLE = lazy_regex(r"\$\{?([?#]|\w+)(?:\[(\d+)\])?\}?|([A-Za-z_]\w*)")
_IN_PYTHON = {"&&": " and ", "||": " or ", "!=": "!=", "!": " not "}
_LENGTH_LIMIT = 200
_OPERATORS: dict[type, Callable[[int, int], int]] = {
    ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul, ast.BitOr: operator.or_,
    ast.BitAnd: operator.and_, ast.Eq: operator.eq, ast.NotEq: operator.ne, ast.Lt: operator.lt,
    ast.LtE: operator.le, ast.Gt: operator.gt, ast.GtE: operator.ge,
}  # fmt: skip
_WORD_SIZE = 2**63


def evaluate(text: str, shell: Shell) -> int | None:
    """None if the value is unknown."""
    if (step := _STEP.fullmatch(text)) and (sign := step[1] or step[3]):
        before = evaluate(step[2], shell)
        after = evaluate(f"{step[2]} {sign[0]}= 1", shell)
        return after if step[1] else before
    if assignment := _ASSIGNMENT.fullmatch(text):
        name, sign, right = assignment.groups()
        value = evaluate(f"{name} {sign} ({right})" if sign else right, shell)
        shell.assign(name, UNKNOWN if value is None else str(value))
        return value
    numbers = _VARIABLE.sub(lambda match: _number(match, shell), text)
    code = re.sub(r"&&|\|\||!=?", lambda match: _IN_PYTHON[match[0]], numbers).strip()
    try:
        return _value(ast.parse(code, mode="eval").body) if len(code) < _LENGTH_LIMIT else None
    except (SyntaxError, ValueError, KeyError):
        return None


def _number(match: re.Match[str], shell: Shell) -> str:
    values = shell.parameter(match[1] or match[3], match[2])
    text = UNKNOWN if values is None else "".join(values) or "0"
    return text if re.fullmatch(r"-?\d+", text) else UNKNOWN


def _value(node: ast.expr) -> int:
    match node:
        case ast.Constant(int(number)):
            return number
        case ast.BinOp(left, sign, right) | ast.Compare(left, [sign], [right]):
            result = int(_OPERATORS[type(sign)](_value(left), _value(right)))
            return result if abs(result) < _WORD_SIZE else 0
        case ast.BoolOp(kind, operands):
            return int((all if isinstance(kind, ast.And) else any)(map(_value, operands)))
        case ast.UnaryOp(ast.Not(), operand):
            return int(not _value(operand))
        case ast.UnaryOp(ast.USub(), operand):
            return -_value(operand)
    raise ValueError(node)
