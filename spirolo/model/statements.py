"""The statements of a file as a tree that both languages share."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Literal

from msgspec import field

from spirolo.model.entity import Entity

if TYPE_CHECKING:
    from tree_sitter import Node

    from spirolo.model.checks import Check
    from spirolo.model.expressions import Expr
    from spirolo.model.source import SourceFile

StepKind = Literal[
    "expression", "assign", "assert", "return", "raise", "jump", "pass", "import", "define",
    "if", "loop", "try", "with", "switch", "block", "other",
]  # fmt: skip
BlockRole = Literal["body", "branch", "else", "handler", "finally"]
BindingKind = Literal["import", "definition", "value", "parameter"]


class Binding(Entity):
    """A declared name."""

    name: str
    kind: BindingKind
    step: Step | None = None
    value_node: Node | None = None
    path: tuple[str, ...] = ()  # The keys that destructuring takes from the value.
    origin: str | None = None
    function: Function | None = None
    writes: int = 1
    _value: Expr | None = None

    @property
    def value(self) -> Expr | None:
        if self.step is None or self.value_node is None:
            return None
        if self._value is None:
            self._value = self.step.function.file.expression(self.value_node, self.step)
        return self._value


class Step(Entity):
    """One statement."""

    kind: StepKind
    node: Node
    block: Block
    function: Function
    position: int  # Among the steps of its block.
    heads: Sequence[Node] = ()  # The expressions that the statement itself evaluates.
    blocks: Sequence[Block] = ()
    checks: Sequence[Check] = ()
    _value: Expr | None = None

    @property
    def value(self) -> Expr | None:
        """The expression, condition, or returned or raised value."""
        if self._value is None and self.heads:
            self._value = self.function.file.expression(self.heads[0], self)
        return self._value

    @property
    def values(self) -> list[Expr]:
        if (first := self.value) is None:
            return []
        values = [first]
        for head in self.heads[1:]:
            values.append(self.function.file.expression(head, self))
        return values

    @property
    def earlier(self) -> list[Step]:
        return self.block.steps[: self.position]

    @property
    def later(self) -> list[Step]:
        return self.block.steps[self.position + 1 :]

    def expressions(self) -> Iterator[Expr]:
        for value in self.values:
            yield from value.walk()

    def enclosing_blocks(self) -> Iterator[Block]:
        """From its own block out to the body of its function."""
        block = self.block
        yield block
        while block.owner:
            block = block.owner.block
            yield block

    def is_inside(self, *kinds: StepKind) -> bool:
        return any(block.owner and block.owner.kind in kinds for block in self.enclosing_blocks())

    def following(self) -> Iterator[Step]:
        """All that comes after it in its function, without the other branches that it is in."""
        step: Step | None = self
        while step:
            steps = step.block.steps
            for position in range(step.position + 1, len(steps)):
                yield from steps[position].walk()
            step = step.block.owner

    def walk(self) -> Iterator[Step]:
        """This statement and all inside it, short of the bodies of functions."""
        yield self
        for block in self.blocks:
            yield from block.walk()


class Block(Entity):
    role: BlockRole
    node: Node  # With its header, for a handler.
    owner: Step | None
    function: Function
    steps: list[Step] = field(default_factory=list)
    bindings: dict[str, Binding] | None = None
    caught: tuple[str, ...] = ()  # A handler's exception names; none catches everything.
    caught_as: str | None = None

    def walk(self) -> Iterator[Step]:
        for step in self.steps:
            yield step
            for block in step.blocks:
                yield from block.walk()

    def all_checks(self) -> list[Check]:
        return [check for step in self.walk() for check in step.checks]


class Function:
    """A function, or the body of a class or module."""

    __slots__ = (
        "_passed_to", "body", "checks", "children", "decorator_nodes", "file", "is_async", "kind",
        "name", "node", "parameters", "passed_to_node", "step", "steps",
    )  # fmt: skip

    def __init__(
        self,
        file: SourceFile,
        kind: Literal["module", "class", "function"],
        name: str,
        node: Node,
        step: Step | None,
    ) -> None:
        self.file = file
        self.kind = kind
        self.name = name
        self.node = node
        self.step = step  # The statement that it is written in.
        self.is_async = False
        self.parameters: Node | None = None
        self.decorator_nodes: Sequence[Node] = ()
        self.passed_to_node: Node | None = None
        self.body = Block("body", node, None, self)
        self.steps: list[Step] = []  # At every depth, in source order.
        self.checks: list[Check] = []
        self.children: list[Function] = []
        self._passed_to: Expr | None = None

    @property
    def parent(self) -> Function | None:
        return self.step.function if self.step else None

    @property
    def decorators(self) -> list[Expr]:
        if not self.decorator_nodes or (step := self.step) is None:
            return []
        return [self.file.expression(node, step) for node in self.decorator_nodes]

    @property
    def passed_to(self) -> Expr | None:
        """The call that it is written as an argument of."""
        if self._passed_to is None and self.step and self.passed_to_node:
            self._passed_to = self.file.expression(self.passed_to_node, self.step)
        return self._passed_to

    @property
    def parameter_names(self) -> list[str]:
        """In order. A destructuring pattern has the empty name."""
        return self.file.parameter_names(self)

    @property
    def preamble(self) -> str:
        """The docstring and comments before its first statement. It must have one."""
        start, end = self.body.node.start_byte, self.steps[0].node.start_byte
        return self.file.source[start:end].decode(errors="replace")

    def bare_values(self) -> Iterator[Expr]:
        """What its expression statements evaluate, and what it returns."""
        for step in self.steps:
            if step.kind in ("expression", "return") and (value := step.value):
                yield value

    def called_origins(self) -> list[str]:
        """Of what it calls as a statement or returns, which is how helpers get used. Sorted."""
        calls = (value.unawaited() for value in self.bare_values())
        origins = {call.base.origin for call in calls if call.shape == "call"}
        return sorted(origin for origin in origins if origin and "()" not in origin)

    def ancestors(self) -> Iterator[Function]:
        """This function and those around it."""
        function: Function | None = self
        while function:
            yield function
            function = function.parent

    def descendants(self) -> Iterator[Function]:
        """This function and those inside it."""
        pending = [self]
        while pending:
            function = pending.pop()
            yield function
            pending += reversed(function.children)

    def all_checks(self) -> list[Check]:
        return [check for function in self.descendants() for check in function.checks]
