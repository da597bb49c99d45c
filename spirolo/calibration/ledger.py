"""The ledger: a folder for each rule and language, with its rounds, labels and planted defects.

It holds pointers, labels and reasons, and none of the repositories' source.
"""

from __future__ import annotations

import json
from pathlib import Path
from typing import Annotated, Literal, TypeVar

import msgspec

from spirolo.model.errors import UsageError
from spirolo.model.records import Language

Label = Literal["true", "false", "undecided"]
ProbeOutcome = Literal["confirmed", "refuted", "inconclusive", "not-run"]
_Text = Annotated[str, msgspec.Meta(min_length=1)]
_Entry = TypeVar("_Entry")


class _Strict(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    pass


class Pointer(_Strict, frozen=True):
    repository: str
    commit: str
    id: str
    kind: str
    path: str
    line: int
    column: int
    end_line: int
    end_column: int
    related_lines: tuple[int, ...] = ()

    @property
    def key(self) -> str:
        """Two repositories may have a finding with the same id."""
        return f"{self.repository}:{self.id}"


class Measured(_Strict, frozen=True):
    """A repository of a round, with the ids of all its findings."""

    commit: str
    findings: tuple[str, ...] = ()


class Round(_Strict, frozen=True):
    number: int
    role: Literal["sample", "held-out"]
    commit: str
    """Of the rule's code."""
    seed: int
    claims: dict[str, str]
    draw: tuple[Pointer, ...]
    repositories: dict[str, Measured]
    retired: str | None = None
    """The reason."""


class Reading(_Strict, frozen=True):
    finding: str
    label: Label
    reason: _Text
    looked_at: _Text
    reader: str = ""
    by: Literal["model", "person", ""] = ""


class Attempt(_Strict, frozen=True):
    """One try at a probe."""

    finding: str
    outcome: ProbeOutcome
    detail: _Text


class Plant(_Strict, frozen=True):
    repository: str
    commit: str
    path: str
    line: int
    kind: str
    caught: bool


class Review(_Strict, frozen=True):
    verdict: Literal["DROPPED", "SKIPPED"]
    reason: _Text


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
        return next(iter(read_lines(self._folder / "reviews.jsonl", Review)[-1:]), None)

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
        self._replace(f"round-{round_.number}.json", "{\n" + ",\n".join(fields) + "\n}\n")

    def save_plants(self, plants: list[Plant]) -> None:
        self._replace("planted.jsonl", "".join(map(_line, plants)))

    def append(self, entry: Reading | Attempt | Review) -> None:
        """One appending write, so that several people can record at once."""
        name = {Reading: "readings", Attempt: "probes", Review: "reviews"}[type(entry)]
        self._folder.mkdir(parents=True, exist_ok=True)
        with (self._folder / f"{name}.jsonl").open("ab", buffering=0) as stream:
            stream.write(_line(entry).encode())

    def _replace(self, name: str, text: str) -> None:
        self._folder.mkdir(parents=True, exist_ok=True)
        draft = self._folder / f".{name}.draft"
        draft.write_bytes(text.encode())
        draft.replace(self._folder / name)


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


def _line(entry: msgspec.Struct) -> str:
    return json.dumps(msgspec.to_builtins(entry)) + "\n"
