"""What a rule is, and what it gives back."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Literal, NamedTuple

from spirolo.model.analysis import Related
from spirolo.model.questions import Needs
from spirolo.model.records import Language, Span

if TYPE_CHECKING:
    from msgspec import Struct
    from tree_sitter import Node

    from spirolo.model.source import SourceFile
    from spirolo.project.survey import Survey

Severity = Literal["info", "warn", "error"]
Family = Literal["weak-tests", "merge-gate", "unused-tests", "flaky", "health"]


class Suspect(NamedTuple):
    """A defect, once the linker has confirmed its needs."""

    kind: str
    node: Node
    message: str
    help: str
    related: tuple[tuple[Node, str], ...] = ()
    needs: Needs = ()
    silences: Node | None = None
    """Code that never runs, in which other findings would be noise."""


class Doubt(NamedTuple):
    """A place that the rule cannot decide. It is counted, and never a finding."""

    node: Node
    reason: str


class Defect(NamedTuple):
    """A defect that shows only in the project as a whole."""

    kind: str
    language: Language
    path: str
    span: Span
    subject: str
    """What it is about, in words that survive moved lines and reformatting. It makes the id."""
    message: str
    help: str
    related: tuple[Related, ...] = ()
    test: str | None = None
    silences: tuple[int, int] | None = None
    """The first and last line of code that never runs."""


class Unsure(NamedTuple):
    """A subject that the rule cannot decide."""

    language: Language
    path: str
    line: int
    subject: str | None
    """Its name. Each different one counts as not judged."""
    reason: str


class Seen(NamedTuple):
    """How many subjects a file has, decided or not. For rules whose subjects are not tests."""

    language: Language
    path: str
    amount: int = 1


class Lacking(NamedTuple):
    """The rule's input is missing. The reason says how to supply it."""

    language: Language
    reason: str


Surveyed = Defect | Unsure | Seen | Lacking


class Rule(NamedTuple):
    id: str
    family: Family
    languages: tuple[Language, ...]
    own_severity: Severity
    summary: str
    kinds: tuple[str, ...]
    check: Callable[[SourceFile], Iterable[Suspect | Doubt]] | None = None
    """Looks at one file that declares tests."""
    gather: Callable[[SourceFile], object] | None = None
    """Notes, in any scanned file, the small facts that `survey` needs. None if there are none."""
    survey: Callable[[Survey], Iterable[Surveyed]] | None = None
    """Looks at the whole project."""
    subject: str = "test"
    """What it judges, as a noun."""
    options: type[Struct] | None = None
    """What its object in the config takes besides `severity`. Every field has a default."""
    yields_to: tuple[str, ...] = ()
    """Rules whose finding in a test makes this one's needless."""
    silences: bool = False
    """It finds code that never runs, in which other findings are dropped."""
    kinds_by_name: tuple[str, ...] = ()
    """Those about a config key, a snapshot or a whole file. A baseline binds them to that name."""
    mutual_kinds: tuple[str, ...] = ()
    """Those that could as well stand on the related test."""
