"""What it takes to accept a finding: what it is bound to, and the comments that ignore one."""

from __future__ import annotations

from msgspec import Struct


class Anchor(Struct, frozen=True, array_like=True, gc=False):
    """What a finding is bound to, apart from its file. Baselines store these digests."""

    name: str
    """Of the test or suite that it stands in, if any."""
    code: str
    """A digest of its subject, and of the normal form of its test, statement or CI step."""
    file: str = ""
    """Outside a test: a digest of the whole file, by which a renamed one is known."""


class IgnoreComment(Struct, frozen=True, array_like=True, gc=False):
    line: int
    rules: tuple[str, ...]
    reason: str
    first_line: int
    last_line: int
    """It covers these lines. Zero for both if nothing stands directly below it."""
