"""Signs that code which looks vacuous is there for another purpose."""

from __future__ import annotations

from spirolo.model.checks import Check
from spirolo.model.expressions import Expr
from spirolo.model.patterns import lazy_regex

_CHECKING_WORD = lazy_regex(
    r"_*([Aa]ssert(?![a-z])|(expect|should|(expect|verify|check)_?[Tt]hat)$)|\w+Assert$"
)
_TYPE_ARGUMENTS = lazy_regex(r"[\w.]+<")


def remarks(expr: Expr) -> str:
    """The comments above the expression's statement and on its first and last lines."""
    file = expr.step.function.file
    return "\n".join(map(file.text, file.comments_beside(expr.step.node)))


def is_named_as_a_check(name: str) -> bool:
    return _CHECKING_WORD.match(name) is not None


def is_fluent_check(expr: Expr) -> bool:
    """`assert_that(path).is_file()`, `sandbox.assert.calledOnce(spy)`"""
    return any(is_named_as_a_check(link.name) for link in expr.chain())


def is_for_the_compiler(check: Check) -> bool:
    """`assert<Same<A, B>>(true)`, or a statement that is expected not to compile."""
    expr = check.expr
    if expr is None or check.step.function.file.language == "python":
        return False
    return bool(_TYPE_ARGUMENTS.match(expr.text)) or "@ts-expect-error" in remarks(expr)
