"""Reads source code line by line, without parsing it."""

from __future__ import annotations

import re
from collections.abc import Iterator

from spirolo.model.patterns import lazy_regex

COMMENT = lazy_regex(r"\s*(#|//|/?\*)")
_MEMBER_OF_A_TYPE = lazy_regex(r"""\s*\w+\??: ["'][^"']*["'];\s*(?://.*)?$""")
_OPENS_A_SCOPE = lazy_regex(r"(\s*)(?:async )?(def|class) \w+[(:\[]")
_IMPORT = lazy_regex(
    r"^[ \t]*(?:from \S+ import (?:\([^)]*\)|.*)|(?:import|export) [^;()=]*? from .*|import .*)",
    re.MULTILINE,
)


def function_around(number: int, text: str) -> range | None:
    """The lines of the Python function to which a name that is set on this line is local."""
    if "global " in text or "nonlocal " in text:
        return None
    lines = text.split("\n")
    depth = len(lines[number - 1]) - len(lines[number - 1].lstrip())
    heads = [(n, head) for n, line in enumerate(lines, 1) if (head := _OPENS_A_SCOPE.match(line))]
    around = [(n, head) for n, head in heads if n < number and len(head[1]) < depth]
    if not around or around[-1][1][2] != "def":
        return None
    first, own = around[-1]
    between = (line for line in lines[first : number - 1] if line.strip()[:1] not in ("", ")", "#"))
    if not all(line.startswith(f"{own[1]} ") for line in between):  # The function has ended.
        return None
    later = (n for n, head in heads if n > number and len(head[1]) <= len(own[1]))
    return range(first, next(later, len(lines) + 1))


def matching(pattern: re.Pattern[str], texts: dict[str, str]) -> Iterator[tuple[str, int, str]]:
    """But for comments, imports and types."""
    for path, text in texts.items():
        if pattern.search(text):
            code = _IMPORT.sub(lambda match: "\n" * match[0].count("\n"), text)
            for number, line in enumerate(code.split("\n"), 1):
                if pattern.search(line) and not (
                    COMMENT.match(line) or _MEMBER_OF_A_TYPE.match(line)
                ):
                    yield path, number, line
