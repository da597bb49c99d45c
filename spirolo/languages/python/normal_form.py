"""Python's part of the normal form."""

from __future__ import annotations

from tree_sitter import Node

from spirolo.languages.trees import children, structure, without_quote_escapes

_PUNCTUATION = frozenset({"(", ")", ",", ";"})
_TUPLES = frozenset({"tuple", "expression_list", "tuple_pattern", "pattern_list"})


def expand(node: Node) -> list[Node | bytes]:
    kind = node.type
    if kind == "string":
        return _string(node)
    if kind == "parenthesized_expression":
        return list(children(node))
    if kind in ("block", "module"):
        code = [child for child in children(node) if not _is_docstring(child)]
        return [b"\x02block", *code, b"\x03"]
    if kind == "subscript":
        # The comma makes `a[1,]` index by a tuple.
        return structure(node, kind, frozenset({","} if node.named_child_count > 2 else ()))
    return structure(node, "tuple" if kind in _TUPLES else kind, _PUNCTUATION)


def _is_docstring(statement: Node) -> bool:
    """Any statement that is only a plain string: wherever it stands, it does nothing."""
    if statement.type != "expression_statement" or statement.child_count != 1:
        return False
    value = statement.children[0]
    return value.type == "string" and all(part.type != "interpolation" for part in value.children)


def _string(node: Node) -> list[Node | bytes]:
    opening, *pieces = children(node)
    prefix = (opening.text or b"").rstrip(b"'\"").lower().replace(b"u", b"")
    tokens: list[Node | bytes] = [b"\x02string" + prefix]
    for piece in pieces:
        if piece.type == "string_content":
            content = piece.text or b""
            tokens.append(content if b"r" in prefix else without_quote_escapes(content))
        elif piece.type != "string_end":
            tokens.append(piece)
    return [*tokens, b"\x03"]
