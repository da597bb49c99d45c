"""What one file tells the survey."""

from __future__ import annotations

from msgspec import Struct

from spirolo.model.records import Span


class Effects(Struct, frozen=True, array_like=True):
    """The outcome of a `Run`."""

    is_anchored: bool
    renders: bool
    unknown: str | None
    helpers: list[str]


class Unanchored(Struct, frozen=True, array_like=True):
    """A test that nothing in its own file anchors."""

    test: str
    span: Span
    absent: str
    waits: bool
    effects: Effects
    components: list[str]


class Facts(Struct, frozen=True, array_like=True):
    tests: list[Unanchored]
    helpers: dict[str, Effects]
