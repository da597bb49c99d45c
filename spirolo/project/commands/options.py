"""Splits a command line into its options and the rest."""

from __future__ import annotations

import re
import shlex
from collections.abc import Sequence
from functools import lru_cache

from msgspec import Struct

from spirolo.model.patterns import lazy_regex

_ASSIGNMENT = lazy_regex(r"\w+=(?!=)")
_PROGRAM_SUFFIX = lazy_regex(r"(?<=\w)(@|==).*|\.(exe|cmd)$")


class Options(Struct, frozen=True):
    given: dict[str, list[str]]
    rest: list[str]
    passed_on: list[str]
    """What follows `--`."""

    def has(self, *names: str) -> bool:
        return any(name in self.given for name in names)

    def values(self, *names: str) -> list[str]:
        return [value for name in names for value in self.given.get(name, ())]

    def last(self, *names: str) -> str:
        return "".join(self.values(*names)[-1:])


def split(words: Sequence[str], valued: str = "", *, anywhere: bool = False) -> Options:
    """`valued` lists the options that take a value. Options end at the first other word."""
    takes_value = valued.split()
    options = Options({}, [], [])
    pending = list(words)
    while pending:
        word = pending.pop(0)
        if word == "--":
            options.passed_on.extend(pending)
            break
        if not word.startswith("-") or word == "-":
            options.rest.append(word)
            if not anywhere:
                options.rest.extend(pending)
                break
        elif word[1] != "-" and word[2:] and word[:2] in takes_value and word not in takes_value:
            options.given.setdefault(word[:2], []).append(word[2:].removeprefix("="))
        else:
            name, sign, value = word.partition("=")
            value = pending.pop(0) if not sign and name in takes_value and pending else value
            options.given.setdefault(name, []).append(value)
    return options


def assignments(words: Sequence[str]) -> tuple[dict[str, str], list[str]]:
    """The leading `NAME=value` words, and the others."""
    count = next((i for i, word in enumerate(words) if not _ASSIGNMENT.match(word)), len(words))
    pairs = (word.partition("=") for word in words[:count])
    return {name: value for name, _, value in pairs}, list(words[count:])


@lru_cache(maxsize=4096)
def program_name(word: str) -> str:
    """Without its folder, its version and the suffix that Windows gives it."""
    return _PROGRAM_SUFFIX.sub("", re.split(r"[/\\\ufffc](?=.)", word)[-1])


@lru_cache(maxsize=4096)
def words_of(line: str) -> tuple[str, ...]:
    """For tools that split a line themselves, with no shell."""
    try:
        return tuple(shlex.split(line, comments=True))
    except ValueError:
        return tuple(line.split())
