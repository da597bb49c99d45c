"""What one file tells the survey."""

from __future__ import annotations

from typing import Literal

from msgspec import Struct

from spirolo.model.records import Span

Lines = tuple[int, int]
"""The first and the last."""
StandIn = Literal["canned", "blank", "unknown"]
"""A `canned` mock is given answers. An `unknown` stand-in may be a real client."""


class Replacement(Struct, frozen=True, array_like=True):
    target: str
    span: Span
    test: str | None
    reach: tuple[Lines, ...]
    """The tests that are declared in these lines run with it."""
    stand_in: StandIn
    is_automatic: bool
    """A file in `__mocks__` would take its place."""


class Facts(Struct, frozen=True, array_like=True):
    replacements: list[Replacement]
    marked: list[Lines]
