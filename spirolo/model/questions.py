"""What a rule may ask about other files. The linker answers yes, no or unknown.

An *origin* names where a value comes from. In Python it is a dotted import path
(`unittest.mock.patch`, `.base.Case`); in JavaScript it is `module|path` (`vitest|expect`), with an
empty module for a global. The module `@` is the asking file, and `()` marks a call's result.
"""

from __future__ import annotations

from msgspec import Struct

THIS_FILE = "@"


class _Question(Struct, frozen=True, tag=True, array_like=True):
    pass


class IsAsync(_Question, frozen=True):
    """Calling this gives a coroutine or promise."""

    origin: str


class IsFunction(_Question, frozen=True):
    origin: str


class Asserts(_Question, frozen=True):
    """This is a test helper that makes a check, itself or through another helper."""

    origin: str


class IsProjectCode(_Question, frozen=True):
    """The project defines this itself, so a library's meaning for the name does not apply."""

    origin: str


class ComesFrom(_Question, frozen=True):
    """Followed through re-exports, this ends in a package that starts with one of the prefixes."""

    origin: str
    prefixes: tuple[str, ...]


class MemberIsDefined(_Question, frozen=True):
    """A class that this file imports, or one in a `conftest.py` above it, has this member."""

    name: str


class IsInherited(_Question, frozen=True):
    """A base of this class also defines the member."""

    owner: str
    name: str


class RunsUnder(_Question, frozen=True):
    runners: tuple[str, ...]


class AllowsVersionBelow(_Question, frozen=True):
    """The project's manifest permits a version of `python` or of a package below this one."""

    package: str
    version: tuple[int, ...]


class ToolingMentions(_Question, frozen=True):
    """A CI workflow, a Makefile or a package script holds this text."""

    text: str


class SetupRequiresAssertions(_Question, frozen=True):
    """The runner's set-up fails every test that makes no check."""


class IsInTestPaths(_Question, frozen=True):
    """A plain `pytest` reaches this file."""


class XfailIsStrict(_Question, frozen=True):
    pass


class WarningIsError(_Question, frozen=True):
    """The pytest configuration turns this warning into a failure."""

    category: str


class SameSnapshots(_Question, frozen=True):
    """Two tests of this file, given by name, have equal stored snapshots."""

    first: str
    second: str


class Not(_Question, frozen=True):
    question: Question


class AnyOf(_Question, frozen=True):
    questions: tuple[Question, ...]


Question = (
    IsAsync
    | IsFunction
    | Asserts
    | ToolingMentions
    | IsProjectCode
    | ComesFrom
    | MemberIsDefined
    | IsInherited
    | RunsUnder
    | AllowsVersionBelow
    | SetupRequiresAssertions
    | IsInTestPaths
    | XfailIsStrict
    | WarningIsError
    | SameSnapshots
    | Not
    | AnyOf
)
Needs = tuple[Question, ...]
"""Questions that must all be answered yes."""
