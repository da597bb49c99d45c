"""The modules that a JavaScript file names, from a search of the text. Nothing is parsed."""

from __future__ import annotations

import re
from typing import NamedTuple

from spirolo.model.patterns import lazy_regex

_GAP = r"(?:\s|/\*.*?\*/|//[^\n]*\n)*+"
_STRING = r"""(?:"([^"\n]*)"|'([^'\n]*)'|`([^`$\n]*)`)"""
# Each pattern opens with a literal, which makes the search fast.
_FROM = lazy_regex(rf"from\s*{_STRING}")
_BARE_IMPORT = lazy_regex(rf"import\s*{_STRING}")
_CALLS = [
    lazy_regex(rf"{name}(?:<[^;]*?>)?\({_GAP}(?:{_STRING}{_GAP}[,)])?", re.DOTALL)
    for name in (r"import(?:Actual|Mock)?", r"require(?:Actual|Mock)?", r"MockFromModule")
]
_TYPES_ONLY = lazy_regex(r"(?:import|export)\s+type\s*(?:\{[^}]*\}|\*\s*(?:as \w+)?|\w+)\s*")
_MOCKED = lazy_regex(rf"\.(?:mock|doMock)(?:<[^;\n]*>)?\({_GAP}$")
_BY_PATTERN = ("import.meta.glob", "require.context(", "requireContext(")
_WORD_END = lazy_regex(r"[\w$]")
_OPENINGS = ("import type", "export type")
_LOOK_BEHIND = 2000
_MOCK_CALL_LENGTH = 200


class Specifiers(NamedTuple):
    loaded: list[str]
    unmocked: list[str]
    """Loaded past any mock, as by `requireActual`."""
    has_computed: bool


def specifiers_in(text: str) -> Specifiers:
    """It may give too many, from strings that hold code, but for comments and type imports."""
    loaded = [
        _string(match)
        for pattern in (_FROM, _BARE_IMPORT)
        for match in pattern.finditer(text)
        if _is_statement(text, match)
    ]
    unmocked: list[str] = []
    has_computed = any(sign in text for sign in _BY_PATTERN)
    for match in (match for pattern in _CALLS for match in pattern.finditer(text)):
        lead = _lead(text, match.start())
        is_own_word = match[0][0] == "M" or not _WORD_END.match(lead[-1:])
        if not is_own_word or _is_comment(lead):
            continue
        if _MOCKED.search(text, max(match.start() - _MOCK_CALL_LENGTH, 0), match.start()):
            continue
        if match.lastindex is None:
            has_computed = True
        else:
            is_plain = match[0].startswith(("import(", "require("))
            (loaded if is_plain else unmocked).append(_string(match))
    return Specifiers(list(dict.fromkeys(filter(None, loaded))), unmocked, has_computed)


def _is_statement(text: str, match: re.Match[str]) -> bool:
    start = match.start()
    lead = _lead(text, start)
    if _is_comment(lead):
        return False
    if match.re.pattern == _BARE_IMPORT.pattern:
        return lead.rstrip()[-1:] in ("", ";", "/", ">")
    keyword = max(text.rfind(word, max(start - _LOOK_BEHIND, 0), start) for word in _OPENINGS)
    if keyword >= 0 and _TYPES_ONLY.fullmatch(text, keyword, start):
        return False
    return "import" in lead or "export" in lead or lead.rstrip()[-1:] in ("", "}")


def _lead(text: str, offset: int) -> str:
    """What stands before the offset on its line."""
    return text[max(text.rfind("\n", 0, offset) + 1, offset - _LOOK_BEHIND) : offset]


def _is_comment(lead: str) -> bool:
    return lead.lstrip().startswith(("//", "* ", "/*")) and "*/" not in lead


def _string(match: re.Match[str]) -> str:
    return match[match.lastindex or 0]
