"""A lazy, language-neutral view of an expression."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Literal

from msgspec import Struct

from spirolo.model.entity import Entity
from spirolo.model.questions import Needs

if TYPE_CHECKING:
    from tree_sitter import Node

    from spirolo.model.statements import Binding, Function, Step

Shape = Literal[
    "name", "member", "index", "call", "new", "await", "not", "unary", "or", "and", "compare",
    "binary", "ternary", "string", "template", "number", "true", "false", "null", "undefined",
    "regex", "list", "tuple", "set", "dict", "comprehension", "generator", "function", "spread",
    "assign", "other",
]  # fmt: skip
ValueType = Literal[
    "promise", "locator", "array", "nullable", "boolean", "size", "function", "generator"
]

SCALARS: frozenset[Shape] = frozenset(
    {"string", "number", "true", "false", "null", "undefined", "regex"}
)
COLLECTIONS: frozenset[Shape] = frozenset({"list", "tuple", "set", "dict"})
CHAINED: frozenset[Shape] = frozenset({"member", "index", "call"})
_WITHOUT_PARTS: frozenset[Shape] = SCALARS | {"name", "function"}
_ALIAS_LIMIT = 8
_BRIEF_LENGTH = 60


class KnownType(Struct, frozen=True):
    """What an expression gives whatever the code under test does, provided `needs` hold."""

    type: ValueType
    needs: Needs = ()


class Expr(Entity):
    """Parentheses and type casts are already looked through. Each front end fills in the rest."""

    node: Node
    step: Step
    shape: Shape
    name: str = ""  # A name's identifier or a member's attribute.
    _base: Expr | None = None
    _args: list[Expr] | None = None
    _parts: list[Expr] | None = None

    @property
    def base(self) -> Expr:
        """The object of a member or index, the callee of a call, the operand of a prefix."""
        if (base := self._base) is None:
            base = self._base = self._find_base()
        return base

    @property
    def args(self) -> list[Expr]:
        """A call's positional arguments."""
        if (args := self._args) is None:
            args = self._args = self._find_args()
        return args.copy()

    @property
    def parts(self) -> list[Expr]:
        """The expressions directly inside this one. A function has none."""
        if self.shape in _WITHOUT_PARTS:
            return []
        if self.shape == "member":
            return [self.base]
        if (parts := self._parts) is None:
            parts = self._parts = self._find_parts()
        return parts.copy()

    def _find_base(self) -> Expr:
        raise NotImplementedError

    def _find_args(self) -> list[Expr]:
        raise NotImplementedError

    def _find_parts(self) -> list[Expr]:
        raise NotImplementedError

    @property
    def fields(self) -> dict[str, Expr]:
        """A call's keyword arguments, or the plain keys of an object literal."""
        raise NotImplementedError

    @property
    def operator(self) -> str:
        """In Python's spelling where there is one. A chained comparison has none."""
        raise NotImplementedError

    @property
    def string(self) -> str | None:
        """The text of a string literal."""
        raise NotImplementedError

    @property
    def origin(self) -> str | None:
        """Where the value comes from, through imports and aliases. See `questions`."""
        raise NotImplementedError

    @property
    def truth(self) -> bool | None:
        """How a literal counts as a condition. None for anything else."""
        raise NotImplementedError

    @property
    def known_type(self) -> KnownType | None:
        raise NotImplementedError

    @property
    def text(self) -> str:
        return (self.node.text or b"").decode()

    @property
    def brief(self) -> str:
        """The code on one short line, for a message."""
        return brief(self.text)

    @property
    def form(self) -> bytes:
        return self.step.function.file.normal_form(self.node)

    @property
    def method(self) -> str:
        """The last name of a call's callee, else empty."""
        return (self._base or self.base).name if self.shape == "call" else ""

    @property
    def receiver(self) -> Expr | None:
        """The `a` of `a.b()`."""
        if self.shape == "call" and (callee := self._base or self.base).shape == "member":
            return callee._base or callee.base
        return None

    @property
    def binding(self) -> Binding | None:
        if self.shape != "name":
            return None
        return self.step.function.file.lookup(self.name, self.step)

    @property
    def function(self) -> Function | None:
        """The function of this file that the expression is or names."""
        expr = self.resolved()
        if expr.shape == "function":
            return self.step.function.file.function_at(expr.node)
        binding = expr.binding
        return binding.function if binding and binding.writes == 1 else None

    @property
    def is_literal(self) -> bool:
        """A scalar, or a collection of nothing but literals."""
        return all(
            part.shape in SCALARS
            or part.shape in COLLECTIONS
            or (part.shape == "unary" and part.operator in ("-", "+"))
            for part in self.walk()
        )

    def resolved(self) -> Expr:
        """Follow names that are assigned exactly once to the value that they were given."""
        if self.shape != "name":
            return self
        expr = self
        for _ in range(_ALIAS_LIMIT):
            binding = expr.binding
            if not binding or binding.writes != 1 or binding.path or not (value := binding.value):
                break
            expr = value
        return expr

    def unawaited(self) -> Expr:
        return self.base if self.shape == "await" else self

    def chain(self) -> list[Expr]:
        """For `a.b().c`: that, then `a.b()`, `a.b` and `a`."""
        link, links = self, [self]
        while link.shape in CHAINED:
            links.append(link := link._base or link.base)
        return links

    def operands(self, shape: Shape) -> list[Expr]:
        """The operands of a run of `or` or of `and`, from left to right."""
        found, pending = [], [self]
        while pending:
            expr = pending.pop()
            if expr.shape == shape:
                pending += reversed(expr.parts)
            else:
                found.append(expr)
        return found

    def walk(self) -> Iterator[Expr]:
        """This expression and all inside it, short of the bodies of functions."""
        pending = [self]
        while pending:
            expr = pending.pop()
            yield expr
            pending += expr.parts


def brief(code: str) -> str:
    line = " ".join(code[: _BRIEF_LENGTH * 20].split())
    if "\n" in code:
        for spaced in ("( ", " )", "[ ", " ]", " ."):
            line = line.replace(spaced, spaced.strip())
    return line if len(line) <= _BRIEF_LENGTH else line[: _BRIEF_LENGTH - 3] + "..."
