"""Finds `spirolo: ignore[RULE] reason` comments, and the lines that each covers."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import takewhile
from typing import TYPE_CHECKING

from spirolo.model.acceptance import IgnoreComment
from spirolo.model.patterns import lazy_regex

if TYPE_CHECKING:
    from tree_sitter import Node

    from spirolo.model.source import SourceFile

_DIRECTIVE = lazy_regex(
    r"(?:#|//|/?\*)[ \t]*spirolo[ \t]*:[ \t]*ignore\b[ \t]*(?:\[([^\]\n]*)\])?(.*)", re.IGNORECASE
)
_HOLDS_STATEMENTS = ("module", "block", "program", "statement_block", "class_body", "switch_case")


def in_source(file: SourceFile) -> Iterator[IgnoreComment]:
    if not file.contains(b"pirolo", b"PIROLO"):
        return
    for comment in file.comments(0, len(file.source)):
        if directive := _DIRECTIVE.search(file.text(comment)):
            span = file.span(target) if (target := _target(comment, file)) else None
            lines = (span.line, span.end_line) if span else (0, 0)
            yield _comment(directive, file.line_of(comment.start_byte), *lines)


def in_text(text: str) -> Iterator[IgnoreComment]:
    """In a workflow, script or config, a line comes with those that are indented below it."""
    lines = text.split("\n") if "spirolo" in text.lower() else []
    for index, line in enumerate(lines):
        if directive := _DIRECTIVE.search(line):
            first = next((i for i in range(index, len(lines)) if not _is_remark(lines[i])), index)
            is_code = lines[first].strip() and not _is_remark(lines[first])
            covered = (first + 1, first + 1 + _block_length(lines, first)) if is_code else (0, 0)
            yield _comment(directive, index + 1, *covered)


def _comment(directive: re.Match[str], line: int, first: int, last: int) -> IgnoreComment:
    rules = tuple(re.findall(r"[^\s,]+", (directive[1] or "").lower()))
    # Another tool's directive on the same line is no reason.
    reason = re.split(r"\*/|(?:#|//)\s*(?:noqa|type:|pragma|eslint)", directive[2])[0]
    reason = reason.strip(" \t:-")
    return IgnoreComment(line, rules, reason if re.search(r"\w", reason) else "", first, last)


def _target(comment: Node, file: SourceFile) -> Node | None:
    """The statement that the comment's line starts in, or else that of the next line of code."""
    source = file.source
    start = source.rfind(b"\n", 0, comment.start_byte) + 1
    while True:
        end = source.find(b"\n", start) % (len(source) + 1)
        first = end - len(source[start:end].lstrip())
        node = file.root.descendant_for_byte_range(first, first + 1) if first < end else None
        if node is None or node.type != "comment":
            return _statement(node) if node else None
        start = source.find(b"\n", node.end_byte) + 1
        if not start:
            return None


def _statement(node: Node) -> Node:
    """A token such as `}` or `else` belongs to the statement around its block."""
    while (parent := node.parent) and not (node.is_named and parent.type in _HOLDS_STATEMENTS):
        node = parent
    return node


def _is_remark(line: str) -> bool:
    return line.lstrip().startswith(("#", "//"))


def _block_length(lines: list[str], first: int) -> int:
    depth = _indentation(lines[first])
    inner = takewhile(
        lambda line: not line.strip() or _indentation(line) > depth, lines[first + 1 :]
    )
    return sum(1 for _ in inner)


def _indentation(line: str) -> int:
    return len(line) - len(line.lstrip())
