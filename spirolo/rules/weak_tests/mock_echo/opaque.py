"""Set-up that is not followed. Like project code, it may change all that it can reach."""

from __future__ import annotations

from typing import TYPE_CHECKING

from spirolo.model.expressions import Expr
from spirolo.model.patterns import lazy_regex
from spirolo.rules.weak_tests.mock_echo.values import NotAnEchoError, Value, computed_from

if TYPE_CHECKING:
    from spirolo.rules.weak_tests.mock_echo.trace import Trace

_NAME = lazy_regex(r"(?<![\w$])(?<![^.]\.)[A-Za-z_$][\w$]*")
_MAY_FAIL_THE_TEST = lazy_regex(
    r"(?i)raise|throw|reject|fail|assert|expect|check|verify|validate|\bdone\b|nonlocal|:="
)


def operation(trace: Trace, expr: Expr, operands: list[Value]) -> Value:
    """An operator or a builtin, which runs the methods of a foreign operand."""
    is_foreign = any(operand.is_foreign for operand in operands)
    return run(trace, expr, operands) if is_foreign else computed_from(operands)


def run(trace: Trace, expr: Expr, given: list[Value]) -> Value:
    if trace.is_outside:
        raise NotAnEchoError
    trace.run_project_code(expr, given)
    trace.operations.append(expr)
    return Value("foreign", expr)


def release_callbacks(trace: Trace, given: Value) -> None:
    """Whoever gets a function gets all that the function names."""
    for part in list(given.contents(of_mocks=True)):
        source = part.source
        if part.kind == "function" and source and source.shape == "function":
            part.kind = "foreign"
            for value in named_in(trace, source):
                value.hand_over()


def named_in(trace: Trace, expr: Expr) -> list[Value]:
    """The values of the variables that the code mentions."""
    if _MAY_FAIL_THE_TEST.search(expr.text):
        raise NotAnEchoError
    values = []
    for name in dict.fromkeys(_NAME.findall(expr.text)):
        binding = trace.file.lookup(name, expr.step)
        if binding is None or binding.kind == "import":
            continue
        is_pending = trace.is_local(binding) and binding.kind != "parameter"
        if binding.writes > 1 or binding.function or (is_pending and binding not in trace.names):
            raise NotAnEchoError
        values.append(trace.names.setdefault(binding, Value("foreign")))
    return values
