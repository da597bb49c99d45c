"""How far today's findings are from those that a round measured."""

from __future__ import annotations

from typing import NamedTuple

from spirolo.calibration import rounds
from spirolo.calibration.entries import Round
from spirolo.calibration.ledger import RowLedger
from spirolo.calibration.runs import Record
from spirolo.model.analysis import Finding
from spirolo.trust.pages import claims


class Drift(NamedTuple):
    added: list[tuple[str, Finding]]
    removed: list[tuple[str, str]]
    """A repository and a finding's id."""
    compared: list[str]
    needs_a_new_round: bool


def since(round_: Round, ledger: RowLedger, records: dict[str, Record]) -> Drift:
    """Over the round's repositories that the run has at the same commit."""
    added: list[tuple[str, Finding]] = []
    removed: list[tuple[str, str]] = []
    compared = [
        n for n, m in round_.repositories.items() if n in records and records[n].commit == m.commit
    ]
    for name in compared:
        then = round_.repositories[name].findings
        now = {finding.id: finding for finding in rounds.of_row(records[name], ledger)}
        added += [(name, finding) for finding in now.values() if finding.id not in then]
        removed += [(name, finding_id) for finding_id in then if finding_id not in now]
    measured = sum(len(round_.repositories[name].findings) for name in compared)
    has_new_kind = not claims(ledger.rule).keys() <= round_.claims.keys()
    has_grown = bool(added) and 10 * len(added) >= measured
    return Drift(added, removed, compared, has_new_kind or has_grown)
