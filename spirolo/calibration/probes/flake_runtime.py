"""Varies and watches state inside the project under test: the standard library only."""

from __future__ import annotations

import inspect
import os
import random
from collections.abc import Callable, Iterable
from typing import Any


def ordered(is_reversed: bool, listing: Iterable[Any]) -> Iterable[Any]:
    entries = sorted(listing, key=os.fspath, reverse=is_reversed)
    return entries if isinstance(listing, list) else iter(entries)


def always_drawing(share: float) -> random.Random:
    """A generator whose every draw lies at this share of its range."""

    class Fixed(random.Random):
        def random(self) -> float:
            return share

        def _randbelow(self, limit: int) -> int:
            return int(share * limit)

    return Fixed()


def patched_by(patcher: Any) -> Any:
    if hasattr(patcher, "in_dict"):
        held = os.environ if patcher.in_dict == "os.environ" else patcher.in_dict
        return repr([held.get(key) for key in patcher.values])
    return inspect.getattr_static(patcher.getter(), patcher.attribute, None)


class Watch:
    def __init__(self, read: Callable[[], list[Any]]) -> None:
        self._read = read
        self._before = read()
        self._during: list[list[Any]] = []
        self._ended = False

    def note(self, is_last: bool) -> None:
        self._during.append(self._read())
        self._ended = self._ended or is_last

    def outcome(self) -> str:
        now = self._read()
        if not self._ended or all(_same(state, self._before) for state in self._during):
            return "unchanged"
        if _same(now, self._before):
            return "restored"
        return "left" if any(_same(now, state) for state in self._during) else "replaced"


def _same(one: list[Any], other: list[Any]) -> bool:
    return all(a is other[at] or (type(a) is str and a == other[at]) for at, a in enumerate(one))
