"""Spells out the URL that an expression gives, as far as its own file tells."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from spirolo.model.expressions import Expr
from spirolo.model.patterns import lazy_regex
from spirolo.rules.places import word_offsets
from spirolo.rules.weak_tests.handler_drift.urls import ANY, ONE, with_parameters

if TYPE_CHECKING:
    from tree_sitter import Node

_DEPTH_LIMIT = 12
_MAY_HOLD_SLASHES = lazy_regex(
    r"path|ur[li]|endpoint|route|prefix|suffix|base|resource|root|api|host", re.IGNORECASE
)
_FUNCTIONS = frozenset(
    {
        "function_definition", "lambda", "arrow_function", "function_expression",
        "function_declaration", "method_definition", "generator_function",
        "generator_function_declaration",
    }
)  # fmt: skip
_ASSIGNMENTS = frozenset({"assignment", "variable_declarator"})
_BINDERS = lazy_regex(r"parameter|pattern|assignment|for_|arrow_function|named_expression")
_MAKES_A_CLIENT = lazy_regex(r"axios\|(default\.)?create\(\)|httpx\.(Async)?Client\(\)")


def spelt(expr: Expr, depth: int = 0) -> str:
    if depth > _DEPTH_LIMIT:
        return ANY
    if expr.shape == "string":
        return expr.string or ""
    if expr.shape == "template":
        return _template(expr.node, expr, depth)
    if expr.shape == "binary" and expr.operator == "+":
        left, right = expr.parts
        return _joined(spelt(left, depth + 1), right, depth)
    if expr.shape == "binary" and expr.operator == "%":
        return with_parameters(spelt(expr.parts[0], depth + 1)).replace(ONE, ANY)
    if expr.method == "format" and (receiver := expr.receiver):
        return with_parameters(spelt(receiver, depth + 1)).replace(ONE, ANY)
    if expr.method == "urljoin" and len(expr.args) == 2:  # It may drop any of the base.
        tail = spelt(expr.args[1], depth + 1)
        return tail if "//" in tail else ANY if "./" in tail else f"{ANY}/{tail}"
    if expr.shape != "name":
        return _imported(expr) if expr.shape == "member" else ANY
    value = value_of(expr)
    if value is None:
        return ANY
    return _imported(expr) if value is expr else spelt(value, depth + 1)


def base_of(client: Expr) -> str:
    """What a client puts before a relative URL."""
    made = value_of(client) if client.shape == "name" else client
    if made is None:
        return ANY
    if made.shape != "call":
        return _imported(made)
    if not _MAKES_A_CLIENT.fullmatch(made.origin or ""):
        return ANY
    settings = made.args[0].fields if made.args else made.fields
    base = settings.get("baseURL") or settings.get("base_url")
    return spelt(base) if base else ANY


def value_of(name: Expr) -> Expr | None:
    """The one value that a name is given, the name itself if it is imported, or None.

    The code under test is read in outline, so its local names are looked up in the syntax tree.
    """
    file, scope = name.step.function.file, name.node.parent
    while scope:
        if scope.type in _FUNCTIONS and (binders := _binders(name, scope)):
            only = binders[0] if len(binders) == 1 and binders[0].type in _ASSIGNMENTS else None
            value = only and (
                only.child_by_field_name("value") or only.child_by_field_name("right")
            )
            return file.expression(value, name.step) if value else None
        scope = scope.parent
    binding = name.binding
    if binding and binding.kind == "import":
        return name
    if binding is None or binding.writes != 1:
        return None
    return name if binding.path else binding.value


def _binders(name: Expr, scope: Node) -> list[Node]:
    source, word = name.step.function.file.source, name.name.encode()
    found = []
    for offset in word_offsets(source, word, scope.start_byte, scope.end_byte):
        node = scope.descendant_for_byte_range(offset, offset + len(word))
        parent = node and node.parent
        if node and parent and _BINDERS.search(parent.type) and "identifier" in node.type:
            given = (parent.child_by_field_name(side) for side in ("right", "value", "body"))
            if parent.type == "pair_pattern" or node not in given:
                found.append(parent)
        elif parent and parent.type == "variable_declarator" and parent.child(0) == node:
            found.append(parent)
    return found


def _imported(expr: Expr) -> str:
    origin = expr.origin
    return f"\2{origin}\3" if origin and "(" not in origin and origin[0] != "|" else ANY


def _template(node: Node, whole: Expr, depth: int) -> str:
    file, text = whole.step.function.file, ""
    for piece in node.named_children:
        if piece.type in ("string_content", "string_fragment", "escape_sequence"):
            text += file.text(piece)
        elif piece.type == "string":
            text += _template(piece, whole, depth)
        elif piece.type in ("interpolation", "template_substitution"):
            text = _joined(text, file.expression(piece.named_children[0], whole.step), depth)
    return text


def _joined(text: str, hole: Expr, depth: int) -> str:
    """An unknown value after a slash is one segment, unless it is named like a path."""
    filling = spelt(hole, depth + 1)
    is_segment = text.endswith("/") and not _MAY_HOLD_SLASHES.search(hole.text)
    return text + (ONE if filling == ANY and is_segment else filling)
