"""Two tests, or two rows of a table, do exactly the same."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from spirolo.model.rule import Doubt, Rule, Suspect

if TYPE_CHECKING:
    from spirolo.model.source import SourceFile


def _check(file: SourceFile) -> Iterator[Suspect | Doubt]:
    from spirolo.rules.unused_tests.copies import check

    return check(file)


RULE = Rule(
    id="duplicate-test",
    family="unused-tests",
    languages=("python", "javascript"),
    own_severity="info",
    summary="Two tests, or two rows of a table, do exactly the same.",
    kinds=("same-body", "repeated-row"),
    mutual_kinds=("same-body",),
    check=_check,
)
