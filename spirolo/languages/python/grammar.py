"""Parses Python, working around what the grammar cannot read."""

from __future__ import annotations

import re
from importlib.util import decode_source

import tree_sitter_python
from tree_sitter import Language, Node, Parser

from spirolo.languages import trees
from spirolo.model.errors import UnreadableError
from spirolo.model.patterns import lazy_regex

_PARSER = Parser(Language(tree_sitter_python.language()))
# The grammar's scanner crashes the process at about 500 levels. Python itself stops at 100.
_MAX_INDENT_LEVELS = 200
_DEEP_INDENT = lazy_regex(rb"\n[ \t\f]{%d,}" % (_MAX_INDENT_LEVELS // 2))
_TOKEN = lazy_regex(
    rb"""\#[^\n]*|[\[\](){}\n]"""
    rb"""|\"\"\"(?:[^\\]|\\.)*?\"\"\"|'''(?:[^\\]|\\.)*?'''"""
    rb"""|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|\\\n""",
    re.DOTALL,
)
_LAZY_IMPORT = lazy_regex(rb"^([ \t]*)lazy([ \t]+)(import|from)\b", re.MULTILINE)
_TYPE_PARAMETERS = lazy_regex(
    rb"\b((?:def|class|type)[ \t]+\w+)(\[(?:[^\[\]]|\[(?:[^\[\]]|\[[^\[\]]*\])*\])*\])"
)


def parse(raw: bytes) -> tuple[bytes, Node]:
    """The source as UTF-8 with plain line ends, and its tree."""
    try:
        source = decode_source(raw).encode()
    except (SyntaxError, ValueError, LookupError) as error:
        raise UnreadableError(f"not valid Python text: {error}") from error
    if len(set(_DEEP_INDENT.findall(source))) > _MAX_INDENT_LEVELS // 2:
        raise UnreadableError(f"nested more than {_MAX_INDENT_LEVELS} levels deep")
    return source, trees.parse(_PARSER, source, _repair)


def _repair(source: bytes) -> bytes:
    source = _join_bracketed_lines(source.replace(b"\0", b" "))
    source = _LAZY_IMPORT.sub(rb"\1\3\2    ", source)
    return _TYPE_PARAMETERS.sub(lambda match: match[1].ljust(len(match[0])), source)


def _join_bracketed_lines(source: bytes) -> bytes:
    """In brackets, the grammar takes a line that is indented less than its block for its end."""
    depth = 0

    def blank(match: re.Match[bytes]) -> bytes:
        nonlocal depth
        token = match[0]
        if token in b"([{":
            depth += 1
        elif token in b")]}":
            depth -= 1
        elif depth > 0 and token[:1] in b"#\n\\":
            return b" " * len(token)
        return token

    joined = _TOKEN.sub(blank, source)
    return joined if depth == 0 else source
