"""JavaScript's part of the normal form."""

from __future__ import annotations

from tree_sitter import Node

from spirolo.languages.trees import children, structure, without_quote_escapes

_PUNCTUATION = frozenset({"(", ")", ",", ";", "empty_statement"})
_TRANSPARENT = frozenset({"parenthesized_expression", "formal_parameters"})


def expand(node: Node) -> list[Node | bytes]:
    kind = node.type
    if kind == "string" or (kind == "template_string" and b"${" not in (node.text or b"")):
        return [b"\x02string", without_quote_escapes((node.text or b"")[1:-1]), b"\x03"]
    if kind in _TRANSPARENT or (kind == "required_parameter" and node.child_count == 1):
        return list(children(node))
    if kind == "jsx_text":
        return _jsx_text(node.text or b"")
    if kind in ("array", "array_pattern"):
        return _array(node)
    return structure(node, kind, _PUNCTUATION)


def _jsx_text(content: bytes) -> list[Node | bytes]:
    """JSX drops the white space around line breaks, and keeps the rest."""
    lines = content.split(b"\n")
    if len(lines) > 1:
        lines = [lines[0].rstrip(), *map(bytes.strip, lines[1:-1]), lines[-1].lstrip()]
    joined = b" ".join(line for line in lines if line)
    return [joined] if joined else []


def _array(node: Node) -> list[Node | bytes]:
    """Only a trailing comma is layout: any other may leave a hole."""
    items = [child for child in node.children if not child.is_extra]
    if len(items) > 3 and items[-2].type == "," and items[-3].type != ",":
        del items[-2]
    return list(items)
