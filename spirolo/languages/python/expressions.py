"""The expression view over Python's syntax tree."""

from __future__ import annotations

import builtins

from tree_sitter import Node

from spirolo.languages.python.values import known_type
from spirolo.languages.trees import children, field, text
from spirolo.model.expressions import COLLECTIONS, SCALARS, Expr, KnownType, Shape
from spirolo.model.questions import THIS_FILE
from spirolo.model.statements import Binding, Function, Step

_SHAPES: dict[str, Shape] = {
    "identifier": "name",
    "attribute": "member",
    "subscript": "index",
    "call": "call",
    "await": "await",
    "not_operator": "not",
    "unary_operator": "unary",
    "comparison_operator": "compare",
    "binary_operator": "binary",
    "conditional_expression": "ternary",
    "integer": "number",
    "float": "number",
    "true": "true",
    "false": "false",
    "none": "null",
    "list": "list",
    "tuple": "tuple",
    "expression_list": "tuple",
    "set": "set",
    "dictionary": "dict",
    "list_comprehension": "comprehension",
    "set_comprehension": "comprehension",
    "dictionary_comprehension": "comprehension",
    "generator_expression": "generator",
    "lambda": "function",
    "list_splat": "spread",
    "dictionary_splat": "spread",
    "assignment": "assign",
    "augmented_assignment": "assign",
    "named_expression": "assign",
}
_WRAPPERS = frozenset({"parenthesized_expression", "as_pattern"})
_BUILTINS = frozenset(dir(builtins))
_ALIAS_LIMIT = 16


class PythonExpr(Expr):
    __slots__ = ()

    def __init__(self, node: Node, step: Step) -> None:
        kind = node.type
        shape = _SHAPES.get(kind)
        if shape is None:
            while kind in _WRAPPERS and (inner := children(node)):
                node = inner[0]
                kind = node.type
            shape = _SHAPES.get(kind) or _shape_by_content(node, kind)
        self.node = node
        self.shape = shape
        self.step = step
        self._base = None

    def _find_base(self) -> Expr:
        node = self.node
        if self.shape in ("member", "call", "index"):
            return PythonExpr(node.child(0) or node, self.step)
        return PythonExpr(node.children[-1], self.step)

    @property
    def args(self) -> list[Expr]:
        step = self.step
        return [PythonExpr(n, step) for n in self._arguments() if n.type != "keyword_argument"]

    @property
    def fields(self) -> dict[str, Expr]:
        return {
            text(field(node, "name")): PythonExpr(field(node, "value"), self.step)
            for node in self._arguments()
            if node.type == "keyword_argument"
        }

    @property
    def parts(self) -> list[Expr]:
        shape = self.shape
        if shape == "name" or shape == "function" or shape in SCALARS:
            return []
        if shape == "member":
            return [self.base]
        if shape == "call":
            return [self.base, *self.args, *self.fields.values()]
        nodes = children(self.node)
        if shape == "dict":
            nodes = [
                n for item in nodes for n in (children(item) if item.type == "pair" else [item])
            ]
        return [PythonExpr(node, self.step) for node in nodes]

    @property
    def operator(self) -> str:
        name = "operators" if self.shape == "compare" else "operator"
        operators = self.node.children_by_field_name(name)
        return operators[0].type if len(operators) == 1 and not self.node.has_error else ""

    @property
    def string(self) -> str | None:
        if self.shape != "string":
            return None
        return "".join(
            text(piece)
            for literal in _literals(self.node)
            for piece in literal.named_children
            if piece.type == "string_content"
        )

    @property
    def origin(self) -> str | None:
        expr: Expr = self
        suffix = ""
        for _ in range(_ALIAS_LIMIT):
            if expr.shape == "member":
                suffix, expr = f".{expr.name}{suffix}", expr.base
            elif expr.shape == "call":
                suffix, expr = f"(){suffix}", expr.base
            elif expr.shape != "name":
                return None
            elif (binding := expr.binding) is None:
                module = "builtins" if expr.name in _BUILTINS else THIS_FILE
                return f"{module}.{expr.name}{suffix}"
            elif binding.writes != 1 and binding.kind != "import":
                return None
            elif (value := binding.value) is None:
                start = _origin_of(binding)
                return start and start + suffix
            else:
                expr = value
        return None

    @property
    def function(self) -> Function | None:
        if self.shape != "member":
            return super().function
        binding = self.base.binding
        if binding is None or binding.kind != "parameter" or binding.origin is None:
            return None
        cls = next(scope for scope in self.step.function.ancestors() if scope.kind == "class")
        return next((child for child in reversed(cls.children) if child.name == self.name), None)

    @property
    def truth(self) -> bool | None:
        shape = self.shape
        if shape in ("true", "false", "null"):
            return shape == "true"
        if shape == "number":
            return any(digit not in "0._xobj" for digit in self.text.lower())
        if shape == "string":
            return bool(self.string)
        if shape == "template":
            pieces = (p for literal in _literals(self.node) for p in literal.named_children)
            return any(piece.type == "string_content" for piece in pieces) or None
        if shape in COLLECTIONS:
            parts = self.parts
            return any(part.shape != "spread" for part in parts) or (None if parts else False)
        return None

    @property
    def known_type(self) -> KnownType | None:
        return known_type(self)

    def _arguments(self) -> list[Node]:
        if self.shape != "call":
            return []
        arguments = self.node.child(self.node.child_count - 1) or self.node
        return [arguments] if arguments.type == "generator_expression" else children(arguments)


def own_origin(function: Function) -> str | None:
    """The origin of a function or class that is defined outside any function."""
    scopes = [scope for scope in function.ancestors() if scope.kind != "module"]
    if any(scope.kind == "function" for scope in scopes[1:]):
        return None
    return ".".join([THIS_FILE, *(scope.name for scope in reversed(scopes))])


def _origin_of(binding: Binding) -> str | None:
    return own_origin(binding.function) if binding.function else binding.origin


def _shape_by_content(node: Node, kind: str) -> Shape:
    if kind == "boolean_operator":
        return "or" if field(node, "operator").type == "or" else "and"
    if kind not in ("string", "concatenated_string"):
        return "other"
    if b"{" in (node.text or b"") and any(
        piece.type == "interpolation" for literal in _literals(node) for piece in literal.children
    ):
        return "template"
    return "string"


def _literals(node: Node) -> list[Node]:
    return children(node) if node.type == "concatenated_string" else [node]
