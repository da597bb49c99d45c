"""One assertion, whichever library it is written in."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal

from spirolo.model.entity import Entity
from spirolo.model.questions import Needs

if TYPE_CHECKING:
    from tree_sitter import Node

    from spirolo.model.expressions import Expr
    from spirolo.model.statements import Step

Claim = Literal[
    "truthy", "falsy", "defined", "not-null", "exists", "==", "is", "!=", "is not", ">=", "<=",
    ">", "<", "instance", "raises", "not-raises", "warns", "fail", "counts", "other",
]  # fmt: skip
Style = Literal[
    "statement", "unittest", "pytest", "mock", "expect", "chai", "assert", "supertest", "query",
    "wait", "web",
]  # fmt: skip
Flaw = Literal["no-matcher", "uncalled"]
TWO_SIDED = frozenset({"==", "is", "!=", "is not", ">=", "<=", ">", "<", "instance"})
_PLAIN = frozenset({"true", "false", "number", "string", "null", "undefined"})


class Check(Entity):
    """`claim` is what it asks of `subject`, with any negation already applied.

    `defined` rules out only `undefined`, `not-null` only `null` or `None`, and `exists` both.
    `fail` always fails, and `counts` sets how many checks must run.
    """

    step: Step
    expr: Expr | None  # None for Python's `assert` statement.
    style: Style
    name: str  # The matcher or method.
    claim: Claim
    subject: Expr | None = None
    expected: Expr | None = None
    message: Expr | None = None
    flaw: Flaw | None = None
    promise: Needs | None = None  # Set if it must be awaited, provided these hold.

    @property
    def node(self) -> Node:
        return self.expr.node if self.expr else self.step.node

    @property
    def fixed_result(self) -> bool | None:
        """The result of a check that looks at nothing: `assert True`, `expect(1).toBe(2)`."""
        if self.claim == "fail":
            return False
        if sides := self.comparison():
            left, operator, right = sides
            if operator in ("==", "is") and left.shape in _PLAIN and right.shape in _PLAIN:
                if left.form == right.form:
                    return True
                return False if left.shape != "number" or left.text.isdigit() else None
        elif self.claim in ("truthy", "falsy") and self.subject and self.subject.shape in _PLAIN:
            return self.subject.truth is (self.claim == "truthy")
        return None

    @property
    def is_real(self) -> bool:
        """It is complete, and can hold or fail."""
        return not self.flaw and self.claim != "counts" and self.fixed_result is None

    def comparison(self) -> tuple[Expr, str, Expr] | None:
        """The two sides and the operator, whether the condition or the matcher compares them."""
        subject = self.subject
        if subject is None:
            return None
        if self.expected is not None:
            return subject, self.claim, self.expected
        if self.claim == "truthy" and subject.shape == "compare" and (operator := subject.operator):
            left, right = subject.parts
            return left, operator, right
        return None
