"""Starts a round: freezes its repositories and claims, and draws its sample."""

from __future__ import annotations

from collections import Counter
from hashlib import sha256
from pathlib import Path
from typing import Literal

import git

import spirolo
from spirolo.calibration.entries import Measured, Pointer, Round
from spirolo.calibration.ledger import RowLedger
from spirolo.calibration.manifest import Repository
from spirolo.calibration.runs import Record
from spirolo.model.analysis import Finding
from spirolo.model.errors import UsageError
from spirolo.trust.pages import claims

SEED = 1
_PER_REPOSITORY = 5
_SIZES = {"sample": 85, "held-out": 30}


def used_repositories(ledger: RowLedger) -> set[str]:
    """A repository serves a row once. After a retired round it counts as tuning."""
    return {name for round_ in ledger.rounds() for name in round_.repositories}


def by_lot(repositories: list[Repository], most: int | None) -> list[Repository]:
    """A seeded choice by name alone, which leaves the others for a later round."""
    order = sorted(repositories, key=lambda r: _lot(SEED, r.name))
    chosen = {repository.name for repository in order[:most]}
    return [repository for repository in repositories if repository.name in chosen]


def start(
    ledger: RowLedger, role: Literal["sample", "held-out"], records: list[Record], commit: str
) -> Round:
    used = used_repositories(ledger)
    fresh = [record for record in records if record.repository not in used]
    found = {record.repository: of_row(record, ledger) for record in fresh}
    pointers = [_pointer(record, f) for record in fresh for f in found[record.repository]]
    round_ = Round(
        len(ledger.rounds()) + 1,
        role,
        commit,
        SEED,
        claims(ledger.rule),
        tuple(draw(pointers, SEED)[: _SIZES[role]]),
        {r.repository: Measured(r.commit, tuple(f.id for f in found[r.repository])) for r in fresh},
    )
    ledger.save_round(round_)
    return round_


def of_row(record: Record, ledger: RowLedger) -> list[Finding]:
    return [f for f in record.findings if (f.rule, f.language) == (ledger.rule, ledger.language)]


def draw(pointers: list[Pointer], seed: int) -> list[Pointer]:
    """A seeded order that no other finding changes, with at most five of a repository."""
    taken: Counter[str] = Counter()
    drawn = []
    for pointer in sorted(pointers, key=lambda p: _lot(seed, p.key)):
        taken[pointer.repository] += 1
        if taken[pointer.repository] <= _PER_REPOSITORY:
            drawn.append(pointer)
    return drawn


def code_commit() -> str:
    """The commit that the running rules are. An installed copy has only its version."""
    package = Path(spirolo.__file__).parent
    if not (package.parent / ".git").exists():
        return f"v{spirolo.__version__}"
    with git.Repo(package.parent) as repo:
        if repo.git.status("--porcelain", "--", "spirolo", "rules"):
            raise UsageError("a round freezes the rules: commit your changes to them first")
        return repo.head.commit.hexsha


def _lot(seed: int, name: str) -> bytes:
    return sha256(f"{seed} {name}".encode()).digest()


def _pointer(record: Record, finding: Finding) -> Pointer:
    span = finding.span
    return Pointer(
        record.repository,
        record.commit,
        finding.id,
        finding.kind,
        finding.path,
        span.line,
        span.column,
        span.end_line,
        span.end_column,
        tuple(place.line for place in finding.related),
    )
