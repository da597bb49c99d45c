"""URLs with unknown parts, and how two of them compare."""

from __future__ import annotations

import re
from functools import lru_cache

from msgspec import Struct

from spirolo.model.patterns import lazy_regex

ANY = "\0"
"""Unknown text, which may hold slashes."""
ONE = "\1"
"""Unknown text within one segment."""
IMPORTED = lazy_regex("\2([^\2\3]*)\3")
"""Stands in a spelling for a constant of another file, and holds its origin."""

_PARAMETER = lazy_regex(r"\$?\{[^{}]*\}|<[^<>]*>|%[sd]|(?<=/):[A-Za-z_]\w*")
_PREFIX = lazy_regex(r"api|rest|v\d[\w.]*|\d+\.\d+")
_SCHEME = lazy_regex(rf"^([a-z{ANY}{ONE}]+:)?//")


class Url(Struct, frozen=True):
    """Without scheme, port, query, case and closing slash, so that these never make a finding."""

    segments: tuple[str, ...]
    """The host is the first. `ANY` stands alone, for any number of them."""

    @property
    def host(self) -> str | None:
        return self.segments[0] if _is_known(self.segments[0]) else None

    @property
    def words(self) -> list[str]:
        """The known segments of the path."""
        return [segment for segment in self.segments[1:] if _is_known(segment)]

    @property
    def stems(self) -> set[str]:
        """What is known of each segment of the path."""
        return {segment.strip(ANY + ONE) for segment in self.segments[1:]} - {""}

    @property
    def endpoint(self) -> tuple[str, ...]:
        """The path after a prefix such as `/api/v2`."""
        path = self.segments[1:]
        start = max((i + 1 for i, part in enumerate(path) if _PREFIX.fullmatch(part)), default=0)
        return path[start:]

    def may_equal(self, other: Url) -> bool:
        return _overlap(self.segments, other.segments)

    def may_hold(self, fragment: str) -> bool:
        """The text of a string may be a piece of this URL."""
        inner = parse(ANY + "/" + _SCHEME.sub("", fragment)).segments[1:]
        path = tuple(segment for segment in self.segments if segment != ANY)
        if self.host is None and _SCHEME.match(fragment):
            inner = inner[1:]
        is_open = self.segments[0] == ANY
        tails = [inner[start:] for start in range(len(inner) if is_open else 1)]
        return any(_overlap(path, (ANY, *tail, ANY)) for tail in tails)

    def __str__(self) -> str:
        text = "/".join(self.segments).removeprefix(ONE)
        return text.replace(ONE + "/" + ANY, "*").replace(ANY, "*").replace(ONE, "*")


def with_parameters(text: str) -> str:
    """Reads `{id}`, `${id}`, `<id>`, `%s` and `:id` as unknown."""
    return _PARAMETER.sub(lambda match: ONE if match.start() else ANY, text)


def parse(text: str) -> Url:
    text = re.split(r"[?#]", text.lower(), maxsplit=1)[0]
    if _SCHEME.match(text):
        text = re.sub(r"^([^/:]*):[^/]*", r"\1", _SCHEME.sub("", text))
    elif text.startswith("/"):
        text = ONE + text
    else:
        text = f"{ANY}/{text}"
    segments: list[str] = []
    for segment in filter(None, text.split("/")):
        first, *later = segment.split(ANY)
        if not later:
            parts = [first]
        elif first:
            parts = [first + ONE, ANY]
        else:
            parts = [ANY, ONE + later[-1]] if later[-1] else [ANY]
        for part in parts:
            if part != ANY or segments[-1:] != [ANY]:
                segments.append(part)
    return Url(tuple(segments) or (ANY,))


def _is_known(segment: str) -> bool:
    return ANY not in segment and ONE not in segment


def shared_word(stub: Url, request: Url) -> str | None:
    """If both have the same endpoint: the last of its segments that both spell out."""
    ours, theirs = stub.endpoint, request.endpoint
    if theirs[-1:] == (ANY,) and theirs[-2:-1] != (ONE,):  # Most likely a query.
        theirs = (*theirs[:-2], *(part.rstrip(ONE) for part in theirs[-2:-1]))
    if len(ours) != len(theirs) or ANY in ours or ANY in theirs or not _overlap(ours, theirs):
        return None
    pairs = list(zip(ours, theirs, strict=True))
    if not pairs or pairs[0][0] != pairs[0][1]:
        return None
    return next((a for a, b in reversed(pairs) if a == b and _is_known(a)), None)


@lru_cache(maxsize=4096)
def _overlap(left: tuple[str, ...], right: tuple[str, ...]) -> bool:
    if right[:1] == (ANY,):
        left, right = right, left
    if left[:1] == (ANY,):
        return _overlap(left[1:], right) or (bool(right) and _overlap(left, right[1:]))
    if not left or not right:
        return left == right
    return _segments_overlap(left[0], right[0]) and _overlap(left[1:], right[1:])


def _segments_overlap(left: str, right: str) -> bool:
    if ONE not in left and ONE not in right:
        return left == right
    ours, theirs = left.split(ONE), right.split(ONE)
    starts = ours[0].startswith(theirs[0]) or theirs[0].startswith(ours[0])
    return starts and (ours[-1].endswith(theirs[-1]) or theirs[-1].endswith(ours[-1]))
