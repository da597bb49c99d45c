"""Computes a row of the status table from its ledger and its cases."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from fractions import Fraction
from typing import NamedTuple

from msgspec import structs
from scipy.stats import binomtest

from spirolo.calibration.entries import Round
from spirolo.calibration.labels import Labels, Settled, Tally
from spirolo.calibration.ledger import RowLedger
from spirolo.trust.status import (
    ADVISORY_PERCENT,
    PROVEN_PERCENT,
    Cases,
    HeldOut,
    Injected,
    Retired,
    Row,
    Verdict,
)

_DECIDED = 20
_DECIDED_FROM_THIRD_ROUND = 69
_REPOSITORIES = 8
_PROBED = 20
_LABELS_OF_A_KIND = 5
_HELD_OUT = 20


class Standing(NamedTuple):
    row: Row
    is_ready_for_held_out: bool
    """The pooled sample has cleared the bar, and no held-out check is under way or passed."""


class _Evidence(NamedTuple):
    pool: list[Settled]
    held_out: list[Settled]
    rounds: list[Round]


def standing(ledger: RowLedger, cases: Cases) -> Standing | None:
    """None if the ledger has nothing to say about the row."""
    rounds, review, plants = ledger.rounds(), ledger.review(), ledger.plants()
    if not rounds and not review:
        return None
    labels = Labels(ledger)
    evidence = _gather(rounds, labels)
    tally, held_out = Tally.of(evidence.pool), Tally.of(evidence.held_out)
    labelled = [item for item in evidence.pool if item.label]
    retired = ((r, Tally.of(labels.counted(r))) for r in rounds if r.retired)
    row = Row(
        ledger.rule,
        ledger.language,
        "INSUFFICIENT",
        *tally,
        executed=sum(item.by_probe for item in labelled),
        repos=len({item.pointer.repository for item in labelled}),
        interval=wilson(tally.true, tally.decided),
        held_out=HeldOut(held_out.true, held_out.false),
        cases=cases,
        injected=Injected(len(plants), sum(plant.caught for plant in plants)),
        retired=tuple(Retired(r.number, t.true, t.false, r.retired or "") for r, t in retired),
    )
    if review:
        return Standing(structs.replace(row, verdict=review.verdict, reason=review.reason), False)
    verdict, shortfall = _on_the_pool(row, evidence)
    is_ready = (
        verdict == "PASS"
        and held_out.decided < _HELD_OUT
        and all(item.is_adjudicated for item in evidence.held_out)
    )
    if verdict == "PASS":
        verdict, shortfall = _on_the_held_out(evidence.held_out)
    return Standing(structs.replace(row, verdict=verdict, reason=shortfall), is_ready)


def wilson(true: int, decided: int) -> tuple[float, float] | None:
    if not decided:
        return None
    interval = binomtest(true, decided).proportion_ci(0.95, method="wilson")
    # Ten places are the same on every platform, and far finer than any threshold needs.
    return round(float(interval.low), 10), round(float(interval.high), 10)


def _gather(rounds: list[Round], labels: Labels) -> _Evidence:
    """A held-out check that failed joins the pool, and the next one starts from nothing."""
    pool: list[Settled] = []
    held_out: list[Settled] = []
    for round_ in (r for r in rounds if not r.retired):
        (pool if round_.role == "sample" else held_out).extend(labels.counted(round_))
        is_done = all(item.is_adjudicated for item in held_out)
        if is_done and not Tally.of(held_out).reaches(PROVEN_PERCENT):
            pool, held_out = [*pool, *held_out], []
    return _Evidence(pool, held_out, rounds)


def _on_the_pool(row: Row, evidence: _Evidence) -> tuple[Verdict, str | None]:
    if row.decided < _DECIDED or row.interval is None:
        return "INSUFFICIENT", f"under {_DECIDED} labels are decided"
    if waiting := sum(not item.is_adjudicated for item in evidence.pool):
        return "UNADJUDICATED", f"labels that are not adjudicated: {waiting}"
    low, high = row.interval
    if 100 * high < PROVEN_PERCENT and 100 * row.true < ADVISORY_PERCENT * row.decided:
        return "FAIL", f"under {ADVISORY_PERCENT}% are true"
    is_late = sum(round_.role == "sample" for round_ in evidence.rounds) >= 3
    shortfalls = {
        f"the lower bound is under {PROVEN_PERCENT / 100}": 100 * low < PROVEN_PERCENT,
        f"a third round needs {_DECIDED_FROM_THIRD_ROUND} decided labels": (
            is_late and row.decided < _DECIDED_FROM_THIRD_ROUND
        ),
        f"under {_REPOSITORIES} repositories": row.repos < _REPOSITORIES,
        f"under {_PROBED} labels are settled by a probe": row.executed < _PROBED,
        **{f"under {ADVISORY_PERCENT}% of {kind} are true": True for kind in _weak_kinds(evidence)},
        f"under {ADVISORY_PERCENT}% are true when weighted by repository": (
            100 * _weighted_precision(evidence) < ADVISORY_PERCENT
        ),
        "it is not validated both ways": not row.is_validated,
    }
    missed = "; ".join(text for text, applies in shortfalls.items() if applies)
    return ("INSUFFICIENT", missed) if missed else ("PASS", None)


def _on_the_held_out(sample: list[Settled]) -> tuple[Verdict, str | None]:
    if waiting := sum(not item.is_adjudicated for item in sample):
        return "UNADJUDICATED", f"held-out labels that are not adjudicated: {waiting}"
    if Tally.of(sample).decided < _HELD_OUT:
        return "INSUFFICIENT", f"under {_HELD_OUT} held-out labels are decided"
    return "PASS", None


def _weak_kinds(evidence: _Evidence) -> list[str]:
    by_kind = _tallies(evidence.pool, lambda item: item.pointer.kind)
    return [
        kind
        for kind, tally in sorted(by_kind.items())
        if sum(tally) >= _LABELS_OF_A_KIND and not tally.reaches(ADVISORY_PERCENT)
    ]


def _weighted_precision(evidence: _Evidence) -> Fraction:
    """The sample keeps five findings of a repository. This gives each its full count."""
    live = (round_ for round_ in evidence.rounds if not round_.retired)
    counts = {name: len(m.findings) for round_ in live for name, m in round_.repositories.items()}
    tallies = _tallies(evidence.pool, lambda item: item.pointer.repository)
    shares = {name: Fraction(t.true, t.decided) for name, t in tallies.items() if t.decided}
    total = sum(counts[name] for name in shares)
    return sum((share * counts[name] for name, share in shares.items()), Fraction()) / total


def _tallies(sample: list[Settled], key: Callable[[Settled], str]) -> dict[str, Tally]:
    groups: dict[str, list[Settled]] = defaultdict(list)
    for item in sample:
        groups[key(item)].append(item)
    return {name: Tally.of(group) for name, group in groups.items()}
