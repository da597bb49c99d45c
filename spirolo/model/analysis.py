"""What a whole project's analysis found, before any tier or configuration applies."""

from __future__ import annotations

from functools import cache
from typing import TypeVar

from msgspec import Struct, structs

from spirolo.model.acceptance import Anchor, IgnoreComment
from spirolo.model.records import Language, Span

WHOLE_PROJECT = "."
"""The path of what concerns every file, such as the crash of a survey."""


class ListedTest(Struct, frozen=True, gc=False):
    path: str
    line: int
    name: str
    runner: str


class Related(Struct, frozen=True):
    path: str
    line: int
    label: str

    def relabelled(self, label: str) -> Related:
        return Related(self.path, self.line, label)


class Finding(Struct, frozen=True):
    id: str
    rule: str
    kind: str
    language: Language
    path: str
    span: Span
    test: str | None
    message: str
    help: str
    related: tuple[Related, ...] = ()
    subject: str = ""
    """What it is about, in words that survive moved lines and reformatting."""

    @property
    def place(self) -> str:
        return f"{self.path}:{self.span.line}:{self.span.column}"


class Undecided(Struct, frozen=True):
    rule: str
    language: Language
    path: str
    line: int
    test: str | None
    reason: str


class PassedOver(Struct, frozen=True):
    """A file that may hold tests and was not judged."""

    path: str
    language: Language
    reason: str


class Subjects(Struct, frozen=True):
    """How many things other than tests a rule had before it in a file."""

    rule: str
    language: Language
    path: str
    amount: int


def is_within(path: str, paths: tuple[str, ...]) -> bool:
    """It is one of these files, or lies in one of these folders. The empty path is the root."""
    return any(not other or f"{path}/".startswith(f"{other}/") for other in paths)


_Placed = TypeVar("_Placed", ListedTest, Finding, Undecided, PassedOver, Subjects)


class Analysis(Struct, frozen=True):
    tests: dict[Language, list[ListedTest]]
    findings: list[Finding] = []
    undecided: list[Undecided] = []
    unread: list[PassedOver] = []
    not_tested: list[PassedOver] = []
    """Files of a runner that is not supported."""
    samples: list[PassedOver] = []
    """Files whose tests are data: fixtures, templates, input to the project's own runner."""
    crashes: list[Undecided] = []
    subjects: list[Subjects] = []
    lacking: dict[tuple[str, Language], str] = {}
    """By rule and language, the input that is missing."""
    paths: frozenset[str] = frozenset()
    """Every file of the project."""
    comments: dict[str, tuple[IgnoreComment, ...]] = {}
    """By path."""
    anchors: dict[str, Anchor] = {}
    """By finding id. Like `declared`, they are there only if they were asked for."""
    declared: dict[str, frozenset[str]] = {}
    """By path, the names of the tests that are written there."""
    before: Analysis | None = None
    """That of an earlier state of the project, to compare with."""

    def all_tests(self) -> list[ListedTest]:
        return sorted((t for tests in self.tests.values() for t in tests), key=lambda t: t.path)

    def within(self, paths: tuple[str, ...]) -> Analysis:
        """The part about these files and folders."""
        if "" in paths:
            return self
        is_kept = cache(lambda path: path == WHOLE_PROJECT or is_within(path, paths))

        def kept(items: list[_Placed]) -> list[_Placed]:
            return [item for item in items if is_kept(item.path)]

        return structs.replace(
            self,
            tests={language: own for language, all_ in self.tests.items() if (own := kept(all_))},
            findings=kept(self.findings),
            undecided=kept(self.undecided),
            unread=kept(self.unread),
            not_tested=kept(self.not_tested),
            samples=kept(self.samples),
            crashes=kept(self.crashes),
            subjects=kept(self.subjects),
        )
