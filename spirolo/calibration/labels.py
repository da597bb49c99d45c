"""Settles a finding's label from its readings and probes, and says which findings count."""

from __future__ import annotations

from collections import Counter, defaultdict
from typing import NamedTuple

from spirolo.calibration.entries import Label, Pointer, Round
from spirolo.calibration.ledger import RowLedger

FIRST_LOOK = 20
_TRUE_TO_GO_ON = 18


class Settled(NamedTuple):
    pointer: Pointer
    label: Label | None
    """None while nobody has labelled it."""
    is_adjudicated: bool
    by_probe: bool


class Labels:
    def __init__(self, ledger: RowLedger) -> None:
        self.readers: dict[str, dict[str, Label]] = defaultdict(dict)
        self.outcomes: dict[str, set[str]] = defaultdict(set)
        for reading in ledger.readings():
            # A reader has one voice, and cannot take it back.
            self.readers[reading.finding].setdefault(reading.reader, reading.label)
        for attempt in ledger.attempts():
            self.outcomes[attempt.finding].add(attempt.outcome)

    def settle(self, pointer: Pointer) -> Settled:
        outcomes = self.outcomes[pointer.key]
        if "refuted" in outcomes:
            return Settled(pointer, "false", is_adjudicated=True, by_probe=True)
        voices: list[Label] = ["true"] if "confirmed" in outcomes else []
        voices += self.readers[pointer.key].values()
        if not voices:
            return Settled(pointer, None, is_adjudicated=False, by_probe=False)
        (label, agreeing), *others = Counter(voices).most_common()
        if others and others[0][1] == agreeing:
            # Until one more reading breaks the tie, the finding gets no benefit of the doubt.
            label = "false" if "false" in voices else "undecided"
            return Settled(pointer, label, is_adjudicated=False, by_probe=False)
        is_adjudicated = agreeing >= 2
        by_probe = is_adjudicated and label == "true" and "confirmed" in outcomes
        return Settled(pointer, label, is_adjudicated, by_probe)

    def counted(self, round_: Round) -> list[Settled]:
        """The first 20 of the draw; all of it if 18 of them are true, or if it is held out."""
        settled = [self.settle(pointer) for pointer in round_.draw]
        first = settled[:FIRST_LOOK]
        goes_on = sum(item.label == "true" for item in first) >= _TRUE_TO_GO_ON
        return settled if goes_on or round_.role == "held-out" else first


class Tally(NamedTuple):
    true: int
    false: int
    undecided: int

    @classmethod
    def of(cls, sample: list[Settled]) -> Tally:
        """Undecided labels beyond a tenth of the sample count as false."""
        counts = Counter(item.label for item in sample if item.label)
        allowed = min(counts["undecided"], counts.total() // 10)
        return cls(counts["true"], counts["false"] + counts["undecided"] - allowed, allowed)

    @property
    def decided(self) -> int:
        return self.true + self.false

    def reaches(self, percent: int) -> bool:
        return 100 * self.true >= percent * self.decided
