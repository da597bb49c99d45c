"""Packs for readers: the claims, the findings and their source, and nobody's label."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from msgspec import structs

from spirolo.calibration.entries import Pointer, Reading, Round
from spirolo.calibration.labels import Labels
from spirolo.calibration.ledger import RowLedger, read_lines
from spirolo.calibration.runs import Record
from spirolo.engine.git_tree import GitTreeSource
from spirolo.model.analysis import Finding
from spirolo.model.errors import UsageError

_BEFORE, _AFTER, _WIDTH = 14, 14, 160
_INSTRUCTIONS = """\
# Findings to read

Label each finding from its kind's claim and the repository alone. The excerpt is only a start: read
the rest of the test, its helpers and its configuration wherever the label depends on them.

- `true`: the claim holds, and this is none of the kind's deliberate uses ("Not reported").
- `false`: the claim does not hold, or it is a deliberate use, or the test is a sample used as data.
- `undecided`: the repository does not settle it.

Write one JSON object a line. Give the reason in your own words, and quote no code:

    {"finding": "KEY", "label": "true", "reason": "...", "looked_at": "path:lines, path:lines"}
"""


class Wanted(NamedTuple):
    ledger: RowLedger
    round: Round
    pointer: Pointer


def wanting_a_reading(ledger: RowLedger, reader: str) -> Iterator[Wanted]:
    """The counted findings that are not adjudicated, and that this reader has not read."""
    labels = Labels(ledger)
    for round_ in ledger.live_rounds():
        for item in labels.counted(round_):
            if not item.is_adjudicated and reader not in labels.readers[item.pointer.key]:
                yield Wanted(ledger, round_, item.pointer)


def render(wanted: list[Wanted], records: dict[str, Record], clones: dict[str, Path]) -> str:
    parts = [_INSTRUCTIONS]
    for (rule, language), group in groupby(wanted, lambda w: (w.ledger.rule, w.ledger.language)):
        items = sorted(group, key=lambda w: (w.pointer.repository, w.pointer.path, w.pointer.line))
        kinds = {"*", *(item.pointer.kind for item in items)}
        claims = {k: text for item in items for k, text in item.round.claims.items() if k in kinds}
        parts.append(f"## {rule}, {language}\n")
        parts += [f"{'' if k == '*' else f'Kind `{k}`: '}{text}\n" for k, text in claims.items()]
        for name, own in groupby((item.pointer for item in items), lambda p: p.repository):
            pointers = list(own)
            known = {f.id: f for f in records[name].findings} if name in records else {}
            parts.append(f"### {name}\n\nCommit {pointers[0].commit} in {clones[name]}\n")
            with GitTreeSource(clones[name], pointers[0].commit) as source:
                parts += [_entry(p, known.get(p.id), source.read(p.path)) for p in pointers]
    return "\n".join(parts)


def record(file: Path, ledgers: list[RowLedger], reader: str, is_person: bool) -> int:
    """Nothing is recorded unless the whole file is sound. Gives how many readings are new."""
    homes = {p.key: ledger for ledger in ledgers for r in ledger.rounds() for p in r.draw}
    known = {r.finding: r for ledger in ledgers for r in ledger.readings() if r.reader == reader}
    new = []
    for given in read_lines(file, Reading):
        if given.finding not in homes:
            raise UsageError(f"{file}: {given.finding} is in no round's draw")
        reading = structs.replace(given, reader=reader, by="person" if is_person else "model")
        earlier = known.setdefault(reading.finding, reading)
        if earlier.label != reading.label:
            raise UsageError(
                f"{file}: {reader} has already labelled {reading.finding} {earlier.label}"
            )
        if earlier is reading:
            new.append(reading)
    for reading in new:
        homes[reading.finding].append(reading)
    return len(new)


def _entry(pointer: Pointer, finding: Finding | None, source: bytes) -> str:
    lines = [line.decode(errors="replace") for line in source.splitlines()]
    anchors = (pointer.line, *pointer.related_lines)
    shown = {n for anchor in anchors for n in range(anchor - _BEFORE, anchor + _AFTER + 1)}
    numbers = [n for n in sorted(shown) if 0 < n <= len(lines) and lines[n - 1].strip()]
    heading = f"#### {pointer.key}\n\n`{pointer.kind}` at {pointer.path}:{pointer.line}"
    if finding:
        said = [finding.message, *(f"line {r.line}: {r.label}" for r in finding.related)]
        heading += f": {'; '.join(said)}".rstrip(": ")
    excerpt = (
        f"    {n}{'>' if n == pointer.line else ' '}{lines[n - 1][:_WIDTH]}" for n in numbers
    )
    return "\n".join([heading, "", *excerpt, ""])
