"""The small records that leave the scan of one file, cross processes and are cached."""

from __future__ import annotations

from typing import Literal

from msgspec import Struct

from spirolo.model.acceptance import IgnoreComment
from spirolo.model.questions import Needs

Language = Literal["python", "javascript", "ci"]


class _Record(Struct, frozen=True, array_like=True, omit_defaults=True, gc=False):
    pass


class ScanOptions(_Record, frozen=True):
    """All that a scan depends on besides the file's path and content."""

    is_test_file: bool
    is_test_support: bool = False
    """Its functions may be helpers that make checks."""
    test_functions: tuple[str, ...] = ()
    """pytest's `python_functions`: prefixes or globs."""


class Span(_Record, frozen=True):
    """Lines and columns count from 1, in characters. The end column is exclusive."""

    line: int
    column: int
    end_line: int
    end_column: int


class DeclaredTest(_Record, frozen=True):
    name: str
    line: int
    declarer: str = ""
    """JavaScript: the origin of the function that declares it."""
    is_presumed: bool = False
    """It is a test only if that function turns out to be a runner's."""


class Definition(_Record, frozen=True):
    """What a module-level name or a class member is, as far as other files need to know."""

    kind: Literal["function", "class", "alias", "value", "test", "false"]
    line: int = 0
    target: str = ""
    """The origin that an alias stands for."""
    is_async: bool | None = False
    """None when a decorator may have changed it."""
    asserts: bool = False
    calls: tuple[str, ...] = ()
    """Origins of the functions that it calls, and that may assert for it."""
    bases: tuple[str, ...] = ()
    members: dict[str, Definition] | None = None


class SuiteCall(_Record, frozen=True):
    """A call in the body of a JavaScript suite. If the function declares tests, they join it."""

    suite: str
    line: int
    origin: str


class Summary(_Record, frozen=True):
    names: dict[str, Definition] = {}
    stars: tuple[str, ...] = ()
    """Modules whose every name is imported or re-exported."""
    runner_hints: tuple[str, ...] = ()
    """Runners that the file's own imports and globals point to, the surest first."""
    fed_to_runner: tuple[str, ...] = ()
    """If the file drives a test runner itself: its strings that look like paths or modules."""
    suite_calls: tuple[SuiteCall, ...] = ()


class Candidate(_Record, frozen=True):
    """A finding, provided that its questions are all answered yes."""

    rule: str
    kind: str
    span: Span
    test: str | None
    fingerprint: str
    message: str
    help: str
    related: tuple[tuple[int, str], ...] = ()
    needs: Needs = ()
    silences: tuple[int, int] | None = None
    """The lines of the code that this finding says never runs."""


class OpenCase(_Record, frozen=True):
    """Something that a rule, or with no rule every rule, could not judge."""

    rule: str | None
    line: int
    test: str | None
    reason: str
    crashed: bool = False


class Sightings(_Record, frozen=True):
    """What a search of a Python file's text shows."""

    async_names: tuple[bytes, ...] = ()
    has_tests: bool = False
    has_collection_hook: bool = False


class FileScan(_Record, frozen=True):
    unread: str | None = None
    is_generated: bool = False
    summary: Summary = Summary()
    tests: tuple[DeclaredTest, ...] = ()
    candidates: tuple[Candidate, ...] = ()
    open_cases: tuple[OpenCase, ...] = ()
    facts: dict[str, bytes] = {}
    """By rule, what its `gather` gave. It is decoded only when the rule asks."""
    comments: tuple[IgnoreComment, ...] = ()
    sightings: Sightings | None = None
