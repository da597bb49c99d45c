"""What can be said of one stored snapshot."""

from __future__ import annotations

from typing import Literal

from msgspec import Struct


class Stale(Struct, frozen=True):
    kind: Literal["no-test", "not-taken"]
    why: str
    test_line: int | None = None


class Unknown(Struct, frozen=True):
    reason: str


Verdict = Stale | Unknown | None
"""None: a test owns it."""

BUILT_AT_RUN_TIME = Unknown("it may belong to a test whose name is built at run time")
UNCOUNTED = Unknown("its test may take snapshots in a loop, a helper or a custom matcher")
NOT_READ = Unknown("the tests of its test file could not all be read")
