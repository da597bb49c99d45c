"""What collecting the tests of one file gives."""

from __future__ import annotations

from collections import defaultdict

from spirolo.model.analysis import ListedTest
from spirolo.model.records import OpenCase


class Collected:
    def __init__(self) -> None:
        self.tests: list[ListedTest] = []
        self.declarations: dict[str, set[str]] = defaultdict(set)
        """Their declared names, by path. An inherited test may be declared in another file."""
        self.open_cases: list[OpenCase] = []
        self.foreign_runner: str | None = None
