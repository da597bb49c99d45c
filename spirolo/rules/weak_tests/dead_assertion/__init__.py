"""dead-assertion: a real check never runs, or its failure is lost."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from spirolo.model.rule import Doubt, Rule, Suspect

if TYPE_CHECKING:
    from spirolo.model.source import SourceFile


def check(file: SourceFile) -> Iterator[Suspect | Doubt]:
    from spirolo.rules.weak_tests.dead_assertion import (
        after_raise,
        handlers,
        promises,
        threads,
        unreached,
    )

    for finder in (after_raise, unreached, handlers, threads, promises):
        yield from finder.find(file)


RULE = Rule(
    id="dead-assertion",
    family="weak-tests",
    languages=("python", "javascript"),
    own_severity="warn",
    summary="A real check never runs, or its failure is lost.",
    kinds=(
        "after-raise",
        "after-return",
        "never-called",
        "swallowed",
        "turned-into-skip",
        "only-in-handler",
        "in-thread",
        "dropped-promise",
        "unawaited-web-check",
    ),
    check=check,
)
