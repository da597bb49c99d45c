"""A lazy, language-neutral view of an expression."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Literal, NamedTuple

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
_CHAINED: frozenset[Shape] = frozenset({"member", "index", "call"})
_ALIAS_LIMIT = 8
_BRIEF_LENGTH = 60


class KnownType(NamedTuple):
    """What an expression gives whatever the code under test does, provided `needs` hold."""

    type: ValueType
    needs: Needs = ()


class Expr:
    """Parentheses and type casts are already looked through. Each front end fills in the rest."""

    __slots__ = ("_base", "node", "shape", "step")
    node: Node
    shape: Shape
    step: Step
    _base: Expr | None

    @property
    def name(self) -> str:
        """A name's identifier or a member's attribute, else empty."""
        node, shape = self.node, self.shape
        if shape == "member":
            node = node.child(node.child_count - 1) or node
        elif shape != "name":
            return ""
        return self.step.function.file.source[node.start_byte : node.end_byte].decode()

    @property
    def base(self) -> Expr:
        """The object of a member or index, the callee of a call, the operand of a prefix."""
        if (base := self._base) is None:
            base = self._base = self._find_base()
        return base

    def _find_base(self) -> Expr:
        raise NotImplementedError

    @property
    def args(self) -> list[Expr]:
        """A call's positional arguments."""
        raise NotImplementedError

    @property
    def fields(self) -> dict[str, Expr]:
        """A call's keyword arguments, or the plain keys of an object literal."""
        raise NotImplementedError

    @property
    def parts(self) -> list[Expr]:
        """The expressions directly inside this one. A function has none."""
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
        return self.base.name if self.shape == "call" else ""

    @property
    def receiver(self) -> Expr | None:
        """The `a` of `a.b()`."""
        if self.shape == "call" and (callee := self.base).shape == "member":
            return callee.base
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
        expr = self
        for _ in range(_ALIAS_LIMIT):
            binding = expr.binding
            if not binding or binding.writes != 1 or binding.path or binding.value is None:
                break
            expr = binding.value
        return expr

    def unawaited(self) -> Expr:
        return self.base if self.shape == "await" else self

    def chain(self) -> list[Expr]:
        """For `a.b().c`: that, then `a.b()`, `a.b` and `a`."""
        links = [self]
        while links[-1].shape in _CHAINED:
            links.append(links[-1].base)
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
    for spaced in ("( ", " )", "[ ", " ]", " ."):
        line = line.replace(spaced, spaced.strip()) if "\n" in code else line
    return line if len(line) <= _BRIEF_LENGTH else line[: _BRIEF_LENGTH - 3] + "..."
