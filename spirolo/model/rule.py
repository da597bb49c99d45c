"""What a rule is, and what it gives back."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Literal, NamedTuple

from spirolo.model.questions import Needs
from spirolo.model.records import Language

if TYPE_CHECKING:
    from tree_sitter import Node

    from spirolo.model.source import SourceFile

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


class Rule(NamedTuple):
    id: str
    family: Family
    languages: tuple[Language, ...]
    own_severity: Severity
    summary: str
    kinds: tuple[str, ...]
    check: Callable[[SourceFile], Iterable[Suspect | Doubt]]
