"""What the ledger holds: pointers, labels and reasons, and none of the repositories' source."""

from __future__ import annotations

from typing import Annotated, Literal

import msgspec

Label = Literal["true", "false", "undecided"]
ProbeOutcome = Literal["confirmed", "refuted", "inconclusive", "not-run"]
_Text = Annotated[str, msgspec.Meta(min_length=1)]


class _Strict(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    pass


class Pointer(_Strict, frozen=True):
    repository: str
    commit: str
    id: str
    kind: str
    path: str
    line: int
    column: int
    end_line: int
    end_column: int
    related_lines: tuple[int, ...] = ()

    @property
    def key(self) -> str:
        """Two repositories may have a finding with the same id."""
        return f"{self.repository}:{self.id}"


class Measured(_Strict, frozen=True):
    """A repository of a round, with the ids of all its findings."""

    commit: str
    findings: tuple[str, ...] = ()


class Round(_Strict, frozen=True):
    number: int
    role: Literal["sample", "held-out"]
    commit: str
    """Of the rule's code."""
    seed: int
    claims: dict[str, str]
    draw: tuple[Pointer, ...]
    repositories: dict[str, Measured]
    retired: str | None = None
    """The reason."""


class Reading(_Strict, frozen=True):
    finding: str
    label: Label
    reason: _Text
    looked_at: _Text
    reader: str = ""
    by: Literal["model", "person", ""] = ""


class Attempt(_Strict, frozen=True):
    """One try at a probe."""

    finding: str
    outcome: ProbeOutcome
    detail: _Text


class Plant(_Strict, frozen=True):
    repository: str
    commit: str
    path: str
    line: int
    kind: str
    caught: bool


class Review(_Strict, frozen=True):
    verdict: Literal["DROPPED", "SKIPPED"]
    reason: _Text
