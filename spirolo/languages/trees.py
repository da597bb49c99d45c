"""Parsing, and reading syntax trees, as both front ends do it."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator

from tree_sitter import Node, Parser

from spirolo.model.patterns import lazy_regex

_ESCAPED_QUOTE = lazy_regex(rb"\\(['\"`])|(\\.)", re.DOTALL)
# The commonest tokens, which no language expands.
_OWN_TEXT = frozenset({"identifier", "property_identifier", ".", "=", ":", "{", "}"})


def parse(parser: Parser, source: bytes, repair: Callable[[bytes], bytes]) -> Node:
    """`repair` blanks out what the grammar cannot read, and must keep every byte's offset."""
    root = parser.parse(source).root_node
    if root.has_error and (repaired := repair(source)) != source:
        second = parser.parse(repaired).root_node
        if _damage(second) <= _damage(root):
            return second
    return root


def named_children(node: Node) -> list[Node]:
    """`Node.named_children` first builds every child, with the punctuation, and keeps them."""
    count = node.named_child_count
    if count == 1:
        return [node.named_child(0)]
    if count == 2:
        return [node.named_child(0), node.named_child(1)]
    return node.named_children if count else []


def children(node: Node) -> list[Node]:
    """The named children, without comments and line continuations."""
    named = named_children(node)
    for child in named:
        if child.is_extra:
            # `named_child` can mistake one inside Python's `not in` for the node's own.
            return [child for child in node.named_children if not child.is_extra or child.is_error]
    return named


def field(node: Node, name: str) -> Node:
    """A child that the grammar requires. Broken code may lack it: the last child stands in."""
    return node.child_by_field_name(name) or (node.children or [node])[-1]


def text(node: Node) -> str:
    """In a broken script, bash's grammar can end a node in the middle of a character."""
    return (node.text or b"").decode(errors="replace")


def errors(root: Node) -> Iterator[Node]:
    """The outermost nodes that could not be parsed, in source order."""
    pending = [root] if root.has_error else []
    while pending:
        node = pending.pop()
        broken = [child for child in node.children if child.has_error]
        if node.is_error or not broken:
            yield node
        else:
            pending += reversed(broken)


def is_deeper(root: Node, limit: int) -> bool:
    level = [root]
    for _ in range(limit):
        level = [child for node in level for child in node.children]
    return bool(level)


def without_quote_escapes(content: bytes) -> bytes:
    return _ESCAPED_QUOTE.sub(rb"\1\2", content) if b"\\" in content else content


def normal_form(root: Node, expand: Callable[[Node], list[Node | bytes]]) -> bytes:
    """Flatten a tree to tokens. `expand` gives what each node stands for in the normal form."""
    tokens: list[bytes] = []
    pending: list[Node | bytes] = [root]
    while pending:
        item = pending.pop()
        if isinstance(item, bytes):
            tokens.append(item)
        else:
            pending += reversed(expand(item))
    return b"\x1f".join(tokens)


def structure(node: Node, label: str, ignored: frozenset[str]) -> list[Node | bytes]:
    """A node as its label and children. The nesting keeps what ignored punctuation would say."""
    if not node.child_count:
        return [node.text or b""]
    items: list[Node | bytes] = [b"\x02" + label.encode()]
    for child in node.children:
        kind = child.type
        if kind in _OWN_TEXT and not child.child_count:
            items.append(child.text or b"")
        elif kind not in ignored and not child.is_extra:
            items.append(child)
    items.append(b"\x03")
    return items


def _damage(root: Node) -> int:
    return sum(node.end_byte - node.start_byte + 1 for node in errors(root))
