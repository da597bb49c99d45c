"""The expression view over Python's syntax tree."""

from __future__ import annotations

import builtins

from tree_sitter import Node

from spirolo.languages.python.values import known_type
from spirolo.languages.trees import children, field, text
from spirolo.model.expressions import CHAINED, COLLECTIONS, Expr, KnownType, Shape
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
_INFIX = frozenset({"compare", "binary", "or", "and"})
_BRACE = ord("{")
_BUILTINS = frozenset(dir(builtins))
_ALIAS_LIMIT = 16


def expression(node: Node, step: Step) -> Expr:
    kind = node.type
    shape = _SHAPES.get(kind)
    source = step.function.file.source
    if shape is None:
        while kind in _WRAPPERS and (inner := children(node)):
            node = inner[0]
            kind = node.type
        shape = _SHAPES.get(kind) or _shape_by_content(node, kind, source)
    if shape != "name" and shape != "member":
        return PythonExpr(node, step, shape)
    name = node if shape == "name" else node.child(node.child_count - 1)
    return PythonExpr(node, step, shape, source[name.start_byte : name.end_byte].decode())


class PythonExpr(Expr):
    def _find_base(self) -> Expr:
        node = self.node
        return expression(node.child(0) if self.shape in CHAINED else node.children[-1], self.step)

    def _find_args(self) -> list[Expr]:
        args = []
        for node in self._arguments():
            if node.type != "keyword_argument":
                args.append(expression(node, self.step))
        return args

    def _find_parts(self) -> list[Expr]:
        if self.shape == "call":
            return [self.base, *self.args, *self.fields.values()]
        nodes = children(self.node)
        if self.shape == "dict":
            nodes = [
                n for item in nodes for n in (children(item) if item.type == "pair" else [item])
            ]
        return [expression(node, self.step) for node in nodes]

    @property
    def fields(self) -> dict[str, Expr]:
        return {
            text(field(node, "name")): expression(field(node, "value"), self.step)
            for node in self._arguments()
            if node.type == "keyword_argument"
        }

    @property
    def operator(self) -> str:
        node = self.node
        if node.has_error:
            return ""
        if self.shape in _INFIX and node.child_count == 3:
            return node.child(1).type
        name = "operators" if self.shape == "compare" else "operator"
        operators = node.children_by_field_name(name)
        return operators[0].type if len(operators) == 1 else ""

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
        arguments = self.node.child(self.node.child_count - 1)
        return [arguments] if arguments.type == "generator_expression" else children(arguments)


def own_origin(function: Function) -> str | None:
    """The origin of a function or class that is defined outside any function."""
    scopes = [scope for scope in function.ancestors() if scope.kind != "module"]
    if any(scope.kind == "function" for scope in scopes[1:]):
        return None
    return ".".join([THIS_FILE, *(scope.name for scope in reversed(scopes))])


def _origin_of(binding: Binding) -> str | None:
    return own_origin(binding.function) if binding.function else binding.origin


def _shape_by_content(node: Node, kind: str, source: bytes) -> Shape:
    if kind == "boolean_operator":
        return "or" if field(node, "operator").type == "or" else "and"
    if kind not in ("string", "concatenated_string"):
        return "other"
    if _BRACE in source[node.start_byte : node.end_byte] and any(
        piece.type == "interpolation" for literal in _literals(node) for piece in literal.children
    ):
        return "template"
    return "string"


def _literals(node: Node) -> list[Node]:
    return children(node) if node.type == "concatenated_string" else [node]
