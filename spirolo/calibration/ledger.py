"""Reads and writes the ledger, which has a folder for each rule and language."""

from __future__ import annotations

import json
from pathlib import Path
from typing import TypeVar

import msgspec

from spirolo.calibration.entries import Attempt, Plant, Reading, Review, Round
from spirolo.engine import atomic
from spirolo.model.errors import UsageError
from spirolo.model.records import Language

_Entry = TypeVar("_Entry")


class RowLedger:
    def __init__(self, ledger: Path, rule: str, language: Language) -> None:
        self.rule = rule
        self.language = language
        self._folder = ledger / rule / language

    def rounds(self) -> list[Round]:
        found = (_decode(f.read_bytes(), Round, str(f)) for f in self._folder.glob("round-*.json"))
        return sorted(found, key=lambda round_: round_.number)

    def live_rounds(self) -> list[Round]:
        return [round_ for round_ in self.rounds() if not round_.retired]

    def readings(self) -> list[Reading]:
        return read_lines(self._folder / "readings.jsonl", Reading)

    def attempts(self) -> list[Attempt]:
        return read_lines(self._folder / "probes.jsonl", Attempt)

    def plants(self) -> list[Plant]:
        return read_lines(self._folder / "planted.jsonl", Plant)

    def review(self) -> Review | None:
        """The latest."""
        return next(reversed(read_lines(self._folder / "reviews.jsonl", Review)), None)

    def save_round(self, round_: Round) -> None:
        """A line for each pointer and repository, so that a diff can be read."""
        fields = []
        for name, value in msgspec.to_builtins(round_).items():
            if isinstance(value, dict):
                items = (f"{json.dumps(key)}: {json.dumps(item)}" for key, item in value.items())
                text = "{\n" + ",\n".join(items) + "\n}"
            elif isinstance(value, list | tuple):
                text = "[\n" + ",\n".join(map(json.dumps, value)) + "\n]"
            else:
                text = json.dumps(value)
            fields.append(f"{json.dumps(name)}: {text}")
        whole = "{\n" + ",\n".join(fields) + "\n}\n"
        atomic.write(self._folder / f"round-{round_.number}.json", whole.encode())

    def save_plants(self, plants: list[Plant]) -> None:
        atomic.write(self._folder / "planted.jsonl", b"".join(map(_line, plants)))

    def append(self, entry: Reading | Attempt | Review) -> None:
        """One appending write, so that several people can record at once."""
        name = {Reading: "readings", Attempt: "probes", Review: "reviews"}[type(entry)]
        self._folder.mkdir(parents=True, exist_ok=True)
        with (self._folder / f"{name}.jsonl").open("ab", buffering=0) as stream:
            stream.write(_line(entry))


def read_lines(file: Path, kind: type[_Entry]) -> list[_Entry]:
    """A file with one JSON object a line. One that is missing is empty."""
    content = file.read_bytes().removeprefix(b"\xef\xbb\xbf") if file.exists() else b""
    lines = enumerate(content.splitlines(), 1)
    return [_decode(line, kind, f"{file}:{number}") for number, line in lines if line.strip()]


def _decode(content: bytes, kind: type[_Entry], place: str) -> _Entry:
    try:
        return msgspec.convert(json.loads(content), kind)
    except (ValueError, msgspec.ValidationError) as error:
        raise UsageError(f"{place}: {error}") from error


def _line(entry: msgspec.Struct) -> bytes:
    return json.dumps(msgspec.to_builtins(entry)).encode() + b"\n"
