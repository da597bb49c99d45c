"""Reads the Python syntax that the fixes turn on. Parentheses are nodes of their own."""

from __future__ import annotations

import ast
import warnings
from collections.abc import Iterator

from msgspec import Struct
from tree_sitter import Node

from spirolo.languages.trees import children, field, text


class TruthCheck(Struct, frozen=True):
    """An `assert`, or a call of `assertTrue`. The condition and message have their parentheses."""

    node: Node
    condition: Node
    message: Node | None

    @property
    def is_call(self) -> bool:
        return self.node.type == "call"


def truth_check_of(operand: Node) -> TruthCheck | None:
    """The one that has this for its condition or its message, and not by a keyword."""
    holder = with_parentheses(operand).parent
    if holder and holder.type == "assert_statement":
        condition, *others = children(holder)
        return TruthCheck(holder, condition, next(iter(others), None))
    call = holder.parent if holder and holder.type == "argument_list" else None
    name = member_name(call) if call and call.type == "call" else None
    if not (call and name and text(name) == "assertTrue"):
        return None
    condition, *others = given = arguments(call)
    if len(given) > 2 or any(map(is_spread, given)):
        return None
    message = next(iter(others), None)
    if message and message.type == "keyword_argument":
        message = field(message, "value")
    return TruthCheck(call, condition, message)


def with_parentheses(node: Node) -> Node:
    while (outer := node.parent) and outer.type == "parenthesized_expression":
        node = outer
    return node


def without_parentheses(node: Node) -> Node:
    while node.type == "parenthesized_expression":
        node = children(node)[0]
    return node


def is_statement(node: Node) -> bool:
    """It is all that its statement holds: `a == 1, b` has no node for the tuple."""
    holder = with_parentheses(node).parent
    return holder is not None and holder.type == "expression_statement" and not commas(holder)


def is_spread(item: Node) -> bool:
    """By its text, because the grammar may bind the star of `*a.b` to `a`."""
    return text(item).startswith("*")


def is_assignment(value: Node) -> bool:
    """It starts `name :=`. The grammar takes `a := b if c else d` for a conditional."""
    while value.type != "named_expression" and value.child_count:
        value = value.children[0]
    return value.type == "named_expression"


def is_comparison(value: Node) -> bool:
    return without_parentheses(value).type == "comparison_operator"


def is_text(value: Node) -> bool:
    """A string, or one that is being filled in."""
    while value.type in ("binary_operator", "call", "attribute", "parenthesized_expression"):
        value = children(value)[0]
    return value.type in ("string", "concatenated_string")


def member_name(node: Node) -> Node | None:
    """The `b` of `a.b` and of `a.b()`."""
    member = without_parentheses(field(node, "function")) if node.type == "call" else node
    return field(member, "attribute") if member.type == "attribute" else None


def arguments(call: Node) -> list[Node]:
    given = field(call, "arguments")
    return children(given) if given.type == "argument_list" else [given]


def commas(node: Node) -> list[Node]:
    return [child for child in node.children if child.type == ","]


def strings_in(root: Node) -> Iterator[Node]:
    pending = [root]
    while pending:
        node = pending.pop()
        if node.type == "string":
            yield node
        else:
            pending += node.named_children


def is_valid(source: str) -> bool:
    """The grammar lets through much that Python refuses, such as a stray indent."""
    try:
        with warnings.catch_warnings(action="ignore"):
            ast.parse(source)
    except (SyntaxError, ValueError, MemoryError, RecursionError):
        return False
    return True
