"""Questions about what statements do and where their values go."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

from spirolo.model.declarations import Declaration
from spirolo.model.expressions import Expr
from spirolo.model.questions import AnyOf, Asserts, Needs
from spirolo.model.statements import Function, Step

if TYPE_CHECKING:
    from tree_sitter import Node

_LOGGERS = re.compile(r"_*(console|log|logger|logging|traceback|warnings|debug)", re.IGNORECASE)
_PURE_BUILTINS = frozenset(
    {
        "len", "str", "repr", "int", "isinstance", "type", "list", "tuple", "set", "sorted", "any",
        "all", "lower", "upper", "strip", "startswith", "endswith",
    }
)  # fmt: skip
_IGNORES_RESULT = frozenset({"forEach", "waitFor", "act", "setTimeout", "step"})


class Checking(NamedTuple):
    """A check, or a call to a helper that makes one if `needs` hold."""

    node: Node
    step: Step
    needs: Needs = ()


def statement_call(step: Step) -> Expr | None:
    """The call that is the whole statement, awaited or not."""
    value = step.value if step.kind in ("expression", "return") else None
    call = value.unawaited() if value else None
    return call if call and call.shape == "call" else None


def is_dropped(expr: Expr) -> bool:
    """It is a whole statement, and is not awaited."""
    step = expr.step
    value = step.value if step.kind == "expression" else None
    return value is not None and value.shape != "await" and value.node == expr.node


def is_unused(expr: Expr) -> bool:
    """Nothing reads its value, although it may be awaited."""
    step = expr.step
    value = step.value if step.kind in ("expression", "return") else None
    if value is None or value.unawaited().node != expr.node:
        return False
    if step.kind == "expression" or is_test_body(step.function):
        return True
    call = step.function.passed_to
    return call is not None and call.method in _IGNORES_RESULT


def is_test_body(function: Function) -> bool:
    test = function.file.test_at(function.node)
    return test is not None and test.function is function


def is_expected_to_raise(step: Step) -> bool:
    """It stands under `with raises(...)` or another check that watches it run."""
    return any(block.owner and block.owner.checks for block in step.enclosing_blocks())


def is_logging(step: Step) -> bool:
    call = statement_call(step)
    if call is None:
        return False
    receiver = call.receiver
    return _LOGGERS.fullmatch(receiver.name) is not None if receiver else call.method == "print"


def calls_code(expr: Expr) -> bool:
    """It calls something other than a plain builtin such as `len`."""
    return any(
        part.shape in ("new", "await")
        or (part.shape == "call" and part.method not in _PURE_BUILTINS)
        for part in expr.walk()
    )


def can_fail_the_test(step: Step) -> bool:
    """It raises, or holds a check that is not bound to pass."""
    return step.kind == "raise" or any(
        check.fixed_result is not True and not check.flaw for check in step.checks
    )


def first_checking(steps: Iterable[Step]) -> Checking | None:
    """The first real check among the steps. With none, the helpers that may hold one."""
    imported: list[tuple[Expr, str]] = []
    for step in steps:
        if check := next((check for check in step.checks if check.is_real), None):
            return Checking(check.node, step)
        if step.checks or (call := statement_call(step)) is None:
            continue
        if helper := call.base.function:
            if any(check.is_real for check in helper.checks):
                return Checking(call.node, step)
        elif origin := call.base.origin:
            imported.append((call, origin))
    if not imported:
        return None
    call = imported[-1][0]
    asked = tuple(dict.fromkeys(Asserts(origin) for _, origin in imported))
    return Checking(call.node, call.step, (AnyOf(asked),))


def has_callback_parameter(function: Function) -> bool:
    """It is a JavaScript test that takes `done`, or the executor of a promise."""
    if function.file.language == "python" or function.parameters is None:
        return False
    if function.step and any(
        part.shape == "new" and any(arg.node == function.node for arg in part.args)
        for part in function.step.expressions()
    ):
        return True
    test = function.file.test_at(function.node)
    if test is None or test.function is not function:
        return False
    # Other parameters are rows, fixtures or a context. Only a callback is called or handed on.
    last = function.parameter_names[-1:]
    if not last or not last[0]:
        return False
    code = function.file.code(function.body.node.start_byte, function.body.node.end_byte)
    is_called = re.search(rb"(?<![\w$.])%s\s*\(" % re.escape(last[0].encode()), code)
    return last[0] in ("done", "cb", "callback") or (is_called is not None and not _is_tabled(test))


def _is_tabled(test: Declaration) -> bool:
    return (
        any(table.target is test for table in test.step.function.file.tables)
        if test.step
        else False
    )
