"""A mechanical fix."""

from __future__ import annotations

from typing import NamedTuple

from spirolo.model.records import Span


class Replacement(NamedTuple):
    span: Span
    text: str


class Fix(NamedTuple):
    replacements: tuple[Replacement, ...]
    """In order, and apart from each other."""
    diff: tuple[str, ...]
    """The lines that change, each behind `-`, `+` or a space."""
