"""A run over the corpus: a folder with one record a repository."""

from __future__ import annotations

import contextlib
import json
import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import msgspec

from spirolo.calibration import clones
from spirolo.calibration.manifest import Repository
from spirolo.engine import atomic, history
from spirolo.engine.analyze import analyze
from spirolo.engine.cache import code_digest
from spirolo.engine.git_tree import GitTreeSource
from spirolo.model.analysis import Finding, PassedOver, Undecided
from spirolo.model.errors import UsageError
from spirolo.model.given import Given


class Record(msgspec.Struct, frozen=True):
    repository: str
    commit: str
    code: str
    """A digest of the spirolo that made it."""
    tests: int
    test_files: int
    findings: list[Finding]
    undecided: list[Undecided]
    unread: list[PassedOver]
    crashes: list[Undecided]
    cpu_seconds: float = 0
    bytes_read: int = 0
    """Each file counts once."""


def run(repository: Repository, clone_folder: Path, output: Path, jobs: int | None) -> Record:
    """A record of the same commit by the same code is kept, so that a run can be resumed."""
    file, code = output / f"{repository.slug}.json", code_digest().hex()
    with contextlib.suppress(UsageError):
        if (kept := _read(file)).commit == repository.commit and kept.code == code:
            return kept
    clone = clones.require(repository, clone_folder)
    given = Given(churn=partial(history.churn, clone, repository.commit))
    started = sum(os.times()[:4])
    with GitTreeSource(clone, repository.commit) as source:
        analysis = analyze(source, given=given, jobs=jobs)
    tests = analysis.all_tests()
    record = Record(
        repository.name,
        repository.commit,
        code,
        len(tests),
        len({test.path for test in tests} | {unread.path for unread in analysis.unread}),
        analysis.findings,
        analysis.undecided,
        analysis.unread,
        analysis.crashes,
        sum(os.times()[:4]) - started,
        sum(source.sizes_read.values()),
    )
    atomic.write(file, json.dumps(msgspec.to_builtins(record)).encode())
    return record


def load(folder: Path) -> dict[str, Record]:
    records = {record.repository: record for record in map(_read, sorted(folder.glob("*.json")))}
    if not records:
        raise UsageError(f"{folder} holds no corpus run")
    return records


def changes(before: Record, after: Record) -> Iterator[tuple[str, Finding]]:
    """The findings that only one of two records has, marked `-` or `+`."""
    for sign, one, other in (("-", before, after), ("+", after, before)):
        known = {finding.id for finding in other.findings}
        yield from ((sign, finding) for finding in one.findings if finding.id not in known)


def _read(file: Path) -> Record:
    try:
        return msgspec.convert(json.loads(file.read_bytes()), Record)
    except (OSError, ValueError, msgspec.ValidationError) as error:
        raise UsageError(f"{file} is not a record of a corpus run: {error}") from error
