"""dead-assertion: a real check never runs, or its failure is lost."""

from __future__ import annotations

from collections.abc import Iterator

from spirolo.model.rule import Doubt, Rule, Suspect
from spirolo.model.source import SourceFile
from spirolo.rules.weak_tests.dead_assertion import (
    after_raise,
    handlers,
    promises,
    threads,
    unreached,
)


def check(file: SourceFile) -> Iterator[Suspect | Doubt]:
    yield from after_raise.find(file)
    yield from unreached.find(file)
    yield from handlers.find(file)
    yield from threads.find(file)
    yield from promises.find(file)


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
