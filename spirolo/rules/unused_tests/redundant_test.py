"""A test's actions and checks are only the start of a sibling's."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from spirolo.model.rule import Doubt, Rule, Suspect

if TYPE_CHECKING:
    from spirolo.model.source import SourceFile


def _check(file: SourceFile) -> Iterator[Suspect | Doubt]:
    from spirolo.rules.unused_tests.prefixes import check

    return check(file)


RULE = Rule(
    id="redundant-test",
    family="unused-tests",
    languages=("python", "javascript"),
    own_severity="info",
    summary="A test's actions and checks are only the start of a sibling's.",
    kinds=("prefix",),
    check=_check,
)
