"""Reads from a title whether the test is about what a result is."""

from __future__ import annotations

from spirolo.model.declarations import Declaration
from spirolo.model.patterns import lazy_regex
from spirolo.rules import titles

_MAKES_A_VALUE = (
    "calculate|compute|convert|format|sort|merge|normali[sz]e|transform|map|extract|quote|escape"
    "|encode|decode|truncate|trim|strip|upper ?case|lower ?case|capitali[sz]e|round|sum|count"
    "|filter|replace|redact|mask|saniti[sz]e|deduplicate|split|join|group|aggregate|highlight"
    "|derive|prefer|prioriti[sz]e|override|expand|interpolate|substitute|prepend|append|use"
    "|include|contain|preserve|set|respect|appl(?:y|ie)|return"
)
# As a bare word, most of these only name the function under test.
_A_VALUE = lazy_regex(
    rf"\b(should|must|correctly) (correctly )?({_MAKES_A_VALUE})s?\b|\b({_MAKES_A_VALUE})s \w"
    r"|^(test )?(calculate|compute|convert) |\bdefaults? to\b"
    r"|(?<!^test) correct \w"  # At the start, it may describe the input.
)
_CONDITION = lazy_regex(r" (when|if|for|with|without|after|on|in|and) .*")
_ONLY_THAT_IT_WORKS = (
    r"(not|no|\w+n't|never|without) (\w+ )?(throw|rais|crash|error|fail|exception|none|null|empty)"
    r"|non (null|none|empty)|exist|defined|truthy|true\b|something|smoke|graceful|success|succeed"
    r"|accept|allow|support|valid|works?\b|can\b|able\b|instan|import|compil|types?\b|available"
    r"|returns? (the )?\w+( (when|if|for|on|with|without|after|from|by|even)\b|$)|returns? an?\b"
    r"|methods? that|creat"
)
_SMOKE_IN_PROSE = lazy_regex(r"(?i)\b(can be|smoke|(not|n't|without) (rais|crash|error|fail))")


def is_a_smoke_test(test: Declaration) -> bool:
    if titles.says(test, _ONLY_THAT_IT_WORKS):
        return True
    body = test.function
    if body is None or body.file.language != "python":
        return False
    return _SMOKE_IN_PROSE.search(body.preamble) is not None


def is_about_the_value(test: Declaration, callee: str) -> bool:
    title = titles.words(test.title)
    if " " in (named := titles.words(callee)) and not named.startswith(("calculate", "compute")):
        title = title.replace(named, "it")
    return _A_VALUE.search(_CONDITION.sub(" so", title)) is not None
