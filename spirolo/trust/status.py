"""The status table: one measured row for each rule and language."""

from __future__ import annotations

from importlib import resources
from typing import Literal

import msgspec
from msgspec import Struct

from spirolo.model.records import Language

Verdict = Literal[
    "PASS", "UNADJUDICATED", "INSUFFICIENT", "SKIPPED", "UNMEASURED", "FAIL", "DROPPED"
]
Tier = Literal["proven", "advisory", "experimental", "hidden"]

ADVISORY_PERCENT = 80
PROVEN_PERCENT = 90
_ADVISORY_DECIDED = 15
_PLANTED = 100
_CAUGHT_PERCENT = 90


class HeldOut(Struct, frozen=True):
    true: int = 0
    false: int = 0


class Cases(Struct, frozen=True):
    clean: int = 0
    clean_passed: int = 0
    defects: int = 0
    caught: int = 0


class Injected(Struct, frozen=True):
    planted: int = 0
    caught: int = 0


class Retired(Struct, frozen=True):
    """A round that was given over to tuning, and no longer counts."""

    round: int
    true: int
    false: int
    reason: str


class Row(Struct, frozen=True):
    rule: str
    language: Language
    verdict: Verdict = "UNMEASURED"
    true: int = 0
    false: int = 0
    undecided: int = 0
    executed: int = 0
    repos: int = 0
    interval: tuple[float, float] | None = None
    held_out: HeldOut = HeldOut()
    cases: Cases = Cases()
    injected: Injected = Injected()
    retired: tuple[Retired, ...] = ()
    reason: str | None = None
    """Why the verdict is not PASS."""
    family: str = ""

    @property
    def decided(self) -> int:
        return self.true + self.false

    @property
    def tier(self) -> Tier:
        if self.verdict in ("FAIL", "DROPPED"):
            return "hidden"
        if self.verdict == "PASS":
            return "proven"
        is_precise = 100 * self.true >= ADVISORY_PERCENT * self.decided
        return "advisory" if self.decided >= _ADVISORY_DECIDED and is_precise else "experimental"

    @property
    def is_validated(self) -> bool:
        """It is quiet on clean cases, and catches both written and planted defects."""
        cases, injected = self.cases, self.injected
        return (
            0 < cases.clean == cases.clean_passed
            and 0 < cases.defects == cases.caught
            and injected.planted >= _PLANTED
            and 100 * injected.caught >= _CAUGHT_PERCENT * injected.planted
        )


class StatusTable(Struct, frozen=True):
    """It has a row for every rule and language, so that showing it need not import the rules."""

    rows: tuple[Row, ...] = ()
    schema: int = 1

    def row(self, rule: str, language: Language) -> Row:
        own = (row for row in self.rows if (row.rule, row.language) == (rule, language))
        return next(own, None) or Row(rule, language)

    @property
    def rules(self) -> list[str]:
        return list(dict.fromkeys(row.rule for row in self.rows))

    @property
    def digest(self) -> str:
        from hashlib import sha256

        return sha256(msgspec.json.encode(self)).hexdigest()[:16]


def built_in() -> StatusTable:
    content = resources.files("spirolo_status").joinpath("rule-status.json").read_bytes()
    return msgspec.json.decode(content, type=StatusTable)
