"""What the scan of one file leaves for the survey."""

from __future__ import annotations

from typing import TYPE_CHECKING

from msgspec import Struct

from spirolo.model.analysis import Related
from spirolo.model.records import Language, Span
from spirolo.model.rule import Defect, Unsure

if TYPE_CHECKING:
    from spirolo.model.expressions import Expr


class _Fact(Struct, frozen=True, array_like=True, tag=True, gc=False):
    pass


class Site(_Fact, frozen=True):
    span: Span
    test: str | None
    subject: str

    def defect(self, path: str, kind: str, message: str, help: str, *related: Related) -> Defect:
        language = language_of(path)
        return Defect(
            kind, language, path, self.span, self.subject, message, help, related, self.test
        )

    def unsure(self, path: str, reason: str) -> Unsure:
        return Unsure(language_of(path), path, self.span.line, self.subject, reason)


class Idle(_Fact, frozen=True):
    """A mock that has no effect, as far as its own file shows."""

    site: Site
    kind: str
    message: str
    help: str
    member: tuple[str, str] | None = None
    """The class and the attribute that hold it. Bases and subclasses may use that."""

    def defect(self, path: str) -> Defect:
        return self.site.defect(path, self.kind, self.message, self.help)


class Open(_Fact, frozen=True):
    site: Site
    reason: str


class NamePatch(_Fact, frozen=True):
    site: Site
    target: str
    may_be_meant: bool
    """The test may be there to show that the code does not depend on the name."""


class EarlySpy(_Fact, frozen=True):
    """It has no effect if the runner restores mocks before each test."""

    idle: Idle

    @property
    def site(self) -> Site:
        return self.idle.site


class ModuleMock(_Fact, frozen=True):
    site: Site
    specifier: str
    is_virtual: bool
    hides_original: bool
    """The real module never runs, so neither do its imports."""
    is_a_guard: bool
    """Its factory throws or counts, to show that the module is not loaded."""
    factory: tuple[int, int]
    """The bytes that it spans. With no factory, none."""


Lead = Idle | Open | NamePatch | EarlySpy | ModuleMock


class Facts(_Fact, frozen=True):
    count: int
    leads: list[Lead]


def site_of(call: Expr, subject: str) -> Site:
    file = call.step.function.file
    test = file.test_at(call.node)
    return Site(file.span(call.node), test.name if test else None, subject)


def language_of(path: str) -> Language:
    return "python" if path.endswith(".py") else "javascript"
