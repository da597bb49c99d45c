"""Searching by regular expressions, which are compiled on first use.

A run uses few of the hundreds that are defined, and compiling them all takes a tenth of a second.
"""

from __future__ import annotations

import re
from typing import Any, AnyStr, cast


class _Deferred:
    def __init__(self, pattern: str | bytes, flags: int) -> None:
        self.pattern = pattern
        self._flags = flags

    def __getattr__(self, name: str) -> Any:
        found = vars(self)[name] = getattr(re.compile(self.pattern, self._flags), name)
        return found


def lazy_regex(pattern: AnyStr, flags: int = 0) -> re.Pattern[AnyStr]:
    """Call its methods: the functions of `re` do not take it as a pattern."""
    return cast("re.Pattern[AnyStr]", _Deferred(pattern, flags))


_COMMENT_IN_A_CALL = lazy_regex(r"([(,])((?:\s++(?:#|//) .*)+)")


def comments_last(code: str) -> str:
    """For a search of calls: the comments between their arguments are moved to the end."""
    if comments := [comment for _, comment in _COMMENT_IN_A_CALL.findall(code)]:
        return "\n".join((_COMMENT_IN_A_CALL.sub(r"\1", code), *comments))
    return code
