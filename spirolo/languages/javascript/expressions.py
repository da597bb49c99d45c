"""The expression view over JavaScript's and TypeScript's syntax tree."""

from __future__ import annotations

from tree_sitter import Node

from spirolo.languages.javascript.values import known_type
from spirolo.languages.trees import children, field, text
from spirolo.model.expressions import CHAINED, Expr, KnownType, Shape
from spirolo.model.patterns import lazy_regex
from spirolo.model.questions import THIS_FILE
from spirolo.model.statements import Binding, Step

FUNCTIONS = frozenset(
    {
        "arrow_function", "function_expression", "function_declaration", "method_definition",
        "generator_function", "generator_function_declaration",
    }
)  # fmt: skip
_SHAPES: dict[str, Shape] = {
    "identifier": "name",
    "shorthand_property_identifier": "name",
    "this": "name",
    "import": "name",
    "member_expression": "member",
    "subscript_expression": "index",
    "call_expression": "call",
    "new_expression": "new",
    "await_expression": "await",
    "ternary_expression": "ternary",
    "string": "string",
    "number": "number",
    "regex": "regex",
    "true": "true",
    "false": "false",
    "null": "null",
    "undefined": "undefined",
    "array": "list",
    "object": "dict",
    "spread_element": "spread",
    "assignment_expression": "assign",
    "augmented_assignment_expression": "assign",
    "update_expression": "assign",
    "variable_declarator": "assign",
    **dict.fromkeys(FUNCTIONS, "function"),
}
_WRAPPERS = frozenset(
    {
        "parenthesized_expression", "non_null_expression", "as_expression", "satisfies_expression",
        "type_assertion",
    }
)  # fmt: skip
_COMPARISONS = {
    "===": "is", "!==": "is not", "instanceof": "instance",
    **{operator: operator for operator in ("==", "!=", "<", "<=", ">", ">=", "in")},
}  # fmt: skip
PREFIXES = frozenset({"await_expression", "unary_expression"})
# With type arguments, as in `await f<T>()`, the grammar puts the prefix inside the callee.
_BURIED_PREFIX = lazy_regex(rb"(await)\s|(!)|(?:void|typeof)\s")
_BURIED_INITIALS = frozenset(b"a!vt")
_BURIED_SHAPES: dict[int | None, Shape] = {1: "await", 2: "not", None: "unary"}
_ALIAS_LIMIT = 24


def expression(node: Node, step: Step, prefix_taken: bool = False) -> Expr:
    """With `prefix_taken`, an `await` or `!` that is buried in the node is passed over."""
    kind = node.type
    shape = _SHAPES.get(kind)
    if shape is None:
        while kind in _WRAPPERS and (inner := children(node)):
            prefix_taken = prefix_taken and kind != "parenthesized_expression"
            node = inner[-1 if kind == "type_assertion" else 0]
            kind = node.type
        shape = _SHAPES.get(kind) or _shape_by_content(node, kind)
    source = step.function.file.source
    if not prefix_taken and shape in CHAINED and source[node.start_byte] in _BURIED_INITIALS:
        buried = _BURIED_PREFIX.match(source, node.start_byte)
        shape = _BURIED_SHAPES[buried.lastindex] if buried else shape
    if shape != "name" and shape != "member":
        return JavaScriptExpr(node, step, shape)
    name = node if shape == "name" else node.child(node.child_count - 1)
    return JavaScriptExpr(node, step, shape, source[name.start_byte : name.end_byte].decode())


class JavaScriptExpr(Expr):
    def _find_base(self) -> Expr:
        node = self.node
        if self.shape in CHAINED:
            base = node.child(0)
            while base.type in PREFIXES:
                base = base.children[-1]
            return expression(base, self.step, prefix_taken=True)
        if self.shape == "new":
            return expression(field(node, "constructor"), self.step)
        if _SHAPES.get(node.type) in CHAINED:
            return expression(node, self.step, prefix_taken=True)
        return expression(node.child(node.child_count - 1), self.step)

    def _find_args(self) -> list[Expr]:
        is_call = self.shape in ("call", "new")
        arguments = self.node.child_by_field_name("arguments") if is_call else None
        args = []
        if arguments:
            for node in children(arguments) if arguments.type == "arguments" else [arguments]:
                args.append(expression(node, self.step))
        return args

    def _find_parts(self) -> list[Expr]:
        if self.shape in ("await", "not", "unary"):
            return [self.base]
        if self.shape in ("call", "new"):
            return [self.base, *self.args]
        nodes = []
        for node in children(self.node):
            if node.type == "pair":
                key = field(node, "key")
                nodes += [key] if key.type == "computed_property_name" else []
                nodes.append(field(node, "value"))
            elif node.type == "template_substitution":
                nodes += children(node)
            elif node.type not in ("type_annotation", "string_fragment", "optional_chain"):
                nodes.append(node)
        return [expression(node, self.step) for node in nodes]

    @property
    def fields(self) -> dict[str, Expr]:
        found: dict[str, Expr] = {}
        for item in children(self.node) if self.shape == "dict" else ():
            if item.type == "pair":
                key, value = field(item, "key"), field(item, "value")
            else:
                key, value = item.child_by_field_name("name") or item, item
            found[text(key).strip("'\"")] = expression(value, self.step)
        return found

    @property
    def operator(self) -> str:
        node = self.node.child_by_field_name("operator")
        return _COMPARISONS.get(node.type, node.type) if node and not self.node.has_error else ""

    @property
    def string(self) -> str | None:
        return self.text[1:-1] if self.shape == "string" else None

    @property
    def origin(self) -> str | None:
        expr: Expr = self
        path: list[str] = []
        for _ in range(_ALIAS_LIMIT):
            if expr.shape == "member":
                path.insert(0, expr.name)
            elif expr.shape in ("call", "new"):
                if (module := _required_module(expr)) is not None:
                    return _join(module, path)
                path.insert(0, "()")
            elif expr.shape == "name":
                binding = expr.binding
                if binding is None:
                    return _join("", [expr.name, *path])
                value = binding.value if binding.writes == 1 else None
                if value is None or value.shape == "function":
                    return _origin_of(binding, path)
                path[:0] = binding.path
                expr = value
                continue
            elif expr.shape != "await":
                break
            expr = expr.base
        return None

    @property
    def truth(self) -> bool | None:
        shape = self.shape
        if shape in ("true", "regex", "list", "dict", "function"):
            return True
        if shape in ("false", "null", "undefined"):
            return False
        if shape == "number":
            return any(digit not in "0._xobn" for digit in self.text.lower())
        if shape == "template":
            return any(part.type == "string_fragment" for part in self.node.children) or None
        return bool(self.string) if shape == "string" else None

    @property
    def known_type(self) -> KnownType | None:
        return known_type(self)


def _shape_by_content(node: Node, kind: str) -> Shape:
    if kind == "template_string":
        has_holes = any(part.type == "template_substitution" for part in node.named_children)
        return "template" if has_holes else "string"
    if kind == "unary_expression":
        return "not" if field(node, "operator").type == "!" else "unary"
    if kind != "binary_expression":
        return "other"
    operator = field(node, "operator").type
    if operator in _COMPARISONS:
        return "compare"
    return "or" if operator == "||" else "and" if operator == "&&" else "binary"


def _required_module(call: Expr) -> str | None:
    if call.method in ("require", "import") and call.base.shape == "name" and call.args:
        return call.args[0].string
    return None


def _origin_of(binding: Binding, path: list[str]) -> str | None:
    if binding.origin is not None:
        return _join(binding.origin, [*binding.path, *path])
    step = binding.step
    if binding.function and binding.writes == 1 and step and step.function.kind == "module":
        return _join(THIS_FILE, [binding.name, *path])
    return None


def _join(module: str, path: list[str]) -> str:
    return f"{module}|{'.'.join(path).replace('.()', '()')}"
