"""What the scan notes about a test file, and the patterns that stand for its names."""

from __future__ import annotations

from typing import TYPE_CHECKING

from msgspec import Struct

from spirolo.rules.titles import fills

if TYPE_CHECKING:
    from spirolo.model.declarations import Declaration
    from spirolo.model.statements import Step

RULE_ID = "stale-snapshot"
HOLE = "\0"
"""In a pattern: any text, which is known only at run time."""
JOINT = "\x1f"
"""In a pattern: what the runner puts between a suite's title and the next."""
MANY = 1_000_000
"""The count of a snapshot that is taken over and over."""


class Owner(Struct, array_like=True, omit_defaults=True, gc=False):
    """A test, or the tests that one declaration makes."""

    name: str
    line: int
    takes: dict[str, int] | None = None
    """By hint, the highest number that it can reach. None if that is unknown."""
    may_be_skipped: bool = False
    tables: tuple[tuple[str, ...], ...] = ()
    """Python: for each `parametrize` whose rows are written out, their ids as patterns."""


class Call(Struct, array_like=True, gc=False):
    """A call outside any test, of a function that is not this file's. It may declare tests."""

    suite: str
    origin: str
    hands_over_checks: bool


class Facts(Struct, array_like=True, omit_defaults=True, gc=False):
    owners: list[Owner]
    calls: list[Call] = []


def fits(pattern: str, text: str) -> bool:
    return fills(pattern.split(HOLE), text)


def runs_once(step: Step, test: Declaration) -> bool:
    """At most once in a run of the test."""
    return step.function is test.function and not step.is_inside("loop")
