"""Parses JavaScript and TypeScript, working around what the grammars cannot read."""

from __future__ import annotations

import io

import tree_sitter_typescript
from tree_sitter import Language, Node, Parser

from spirolo.languages import trees
from spirolo.model.errors import UnreadableError
from spirolo.model.patterns import lazy_regex

_TYPESCRIPT = Parser(Language(tree_sitter_typescript.language_typescript()))
_TSX = Parser(Language(tree_sitter_typescript.language_tsx()))
_TYPE_ARGUMENTS_START = lazy_regex(rb"(?<=[\w)])<")
_ANGLE = lazy_regex(rb"=>|[<>`]")
_TYPE_ARGUMENTS_REACH = 4000
_TAGGED_WITH_TYPES = lazy_regex(rb"\.(?:each|for)<")
_NOT_NEWLINE = lazy_regex(rb"[^\n]")
_WORTH_BLANKING = lazy_regex(rb">[`(]")
_IMPORT_CALL = rb"""import\(\s*['"][^'"\n]+['"]\s*\)"""
_IMPORT_TYPE = lazy_regex(rb"\b%s(?=\.[A-Z]\w*(?:\[\]|<))|(?<=keyof )%s" % ((_IMPORT_CALL,) * 2))
_STRAY_TO_SPACE = bytes.maketrans(b"&\\.", b"   ")
_EXPORT_TYPE_STAR = lazy_regex(rb"\bexport type \*")


def parse(raw: bytes, path: str) -> tuple[bytes, Node]:
    """The source as UTF-8 with plain line ends, and its tree."""
    source = _decode(raw)
    parser = _TYPESCRIPT if path.lower().endswith((".ts", ".mts", ".cts")) else _TSX
    # `it.each<T>` before a template parses, with no error, as two comparisons.
    readable = _blank_type_arguments(source) if _TAGGED_WITH_TYPES.search(source) else source
    root = trees.parse(parser, readable, _repair)
    if root.has_error and (calmed := _without_stray_characters(root, _repair(readable))):
        second = parser.parse(calmed).root_node
        root = root if second.has_error else second
    return source, root


def _decode(raw: bytes) -> bytes:
    """Node reads a stray Latin-1 byte as U+FFFD. With a NUL too, it is no text: `.ts` is video."""
    errors = "strict" if b"\0" in raw else "replace"
    try:
        return io.TextIOWrapper(io.BytesIO(raw), "utf-8-sig", errors).read().encode()
    except UnicodeDecodeError as error:
        raise UnreadableError(f"not UTF-8 text: {error}") from error


def _without_stray_characters(root: Node, source: bytes) -> bytes | None:
    """Blank what is only known to be harmless by where the parser stumbled.

    That is a bare `&` in JSX, a `\\u` that is no escape in a tagged template, and Flow's `...`.
    """
    blanked = bytearray(source)
    for node in trees.errors(root):
        start, end = node.start_byte, node.end_byte
        if source.startswith((b"&", b"\\"), start) or source[start:end] == b"...":
            blanked[start:end] = source[start:end].translate(_STRAY_TO_SPACE)
    return bytes(blanked) if blanked != source else None


def _repair(source: bytes) -> bytes:
    source = _blank_type_arguments(source.replace(b"\0", b" "))
    source = _EXPORT_TYPE_STAR.sub(b"export      *", source)
    return _IMPORT_TYPE.sub(lambda match: b"_" * len(match[0]), source)


def _blank_type_arguments(source: bytes) -> bytes:
    """Blank those that hold an `import(...)` type or stand before a template."""
    blanked = bytearray(source)
    for opening in _TYPE_ARGUMENTS_START.finditer(source):
        start = opening.start()
        if not _WORTH_BLANKING.search(source, start, start + _TYPE_ARGUMENTS_REACH + 1):
            continue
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
