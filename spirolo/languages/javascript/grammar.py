"""Parses JavaScript and TypeScript, working around what the grammars cannot read."""

from __future__ import annotations

import io
import re

import tree_sitter_typescript
from tree_sitter import Language, Node, Parser

from spirolo.languages import trees
from spirolo.model.errors import UnreadableError

_TYPESCRIPT = Parser(Language(tree_sitter_typescript.language_typescript()))
_TSX = Parser(Language(tree_sitter_typescript.language_tsx()))
_TYPE_ARGUMENTS_START = re.compile(rb"(?<=[\w)])<")
_ANGLE = re.compile(rb"=>|[<>`]")
_TYPE_ARGUMENTS_REACH = 4000
_TAGGED_WITH_TYPES = re.compile(rb"\.(?:each|for)<")
_NOT_NEWLINE = re.compile(rb"[^\n]")
_IMPORT_TYPE = re.compile(rb"""\bimport\(\s*['"][^'"\n]+['"]\s*\)(?=\.[A-Z]\w*(?:\[\]|<))""")
_EXPORT_TYPE_STAR = re.compile(rb"\bexport type \*")


def parse(raw: bytes, path: str) -> tuple[bytes, Node]:
    """The source as UTF-8 with plain line ends, and its tree."""
    try:
        source = io.TextIOWrapper(io.BytesIO(raw), encoding="utf-8-sig").read().encode()
    except UnicodeDecodeError as error:
        raise UnreadableError(f"not UTF-8 text: {error}") from error
    parser = _TYPESCRIPT if path.lower().endswith((".ts", ".mts", ".cts")) else _TSX
    # `it.each<T>` before a template parses, with no error, as two comparisons.
    readable = _blank_type_arguments(source) if _TAGGED_WITH_TYPES.search(source) else source
    return source, trees.parse(parser, readable, _repair)


def _repair(source: bytes) -> bytes:
    source = _blank_type_arguments(source.replace(b"\0", b" "))
    source = _EXPORT_TYPE_STAR.sub(b"export      *", source)
    return _IMPORT_TYPE.sub(lambda match: b"_" * len(match[0]), source)


def _blank_type_arguments(source: bytes) -> bytes:
    """Blank those that hold an `import(...)` type or stand before a template."""
    blanked = bytearray(source)
    for opening in _TYPE_ARGUMENTS_START.finditer(source):
        start = opening.start()
        if source.startswith(b"/", start + 1) or (end := _closing_angle(source, start)) is None:
            continue
        after = source[end : end + 1]
        is_tag = after == b"`" and b"</" not in source[start:end]
        if is_tag or (after == b"(" and b"import(" in source[start:end]):
            blanked[start:end] = _NOT_NEWLINE.sub(b" ", source[start:end])
    return bytes(blanked)


def _closing_angle(source: bytes, start: int) -> int | None:
    depth = 0
    for token in _ANGLE.finditer(source, start, start + _TYPE_ARGUMENTS_REACH):
        if token[0] == b"`":
            break
        depth += {b"<": 1, b">": -1}.get(token[0], 0)
        if depth == 0:
            return token.end()
    return None
