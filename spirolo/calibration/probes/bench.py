"""What a probe works with: the finding, its checkout, and a way to run it edited."""

from __future__ import annotations

import os
import re
import shlex
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from spirolo.calibration.editing.document import Document, Edit, Piece, need, open_document
from spirolo.calibration.entries import Pointer, ProbeOutcome
from spirolo.calibration.probes import sandbox
from spirolo.calibration.probes.sandbox import Result

HERE = Path(__file__).parent
MARKER = "spirolo-probe"
SPLIT_MARKER = f'"{MARKER[:3]}" + "{MARKER[3:]}"'
"""Code that gives the marker, so that a real error shows it and a quoted line does not."""
_EDIT_BROKE_IT = re.compile(
    r"SyntaxError|IndentationError|NameError|UnboundLocalError|ReferenceError|TypeError|error TS\d"
)


class Verdict(NamedTuple):
    outcome: ProbeOutcome
    detail: str


class UnsettledError(Exception):
    """The probe cannot come out either way."""

    def __init__(self, outcome: ProbeOutcome, detail: str) -> None:
        self.verdict = Verdict(outcome, detail)


class Bench:
    def __init__(
        self, pointer: Pointer, checkout: Path, command: str, seconds: float, scratch: Path
    ) -> None:
        self.pointer = pointer
        self.checkout = checkout
        self.command = command
        self.scratch = scratch
        self.last_output = ""
        self._seconds = seconds

    def text(self, path: str) -> str:
        return (self.checkout / path).read_text(encoding="utf-8-sig")

    def paths(self, leaving_out: str, below: str = "") -> Iterator[str]:
        """The checkout's files, folder by folder. `leaving_out` is a pattern for folders' names."""
        for folder, inner, names in os.walk(self.checkout / below):
            inner[:] = sorted(name for name in inner if not re.fullmatch(leaving_out, name))
            yield from (os.path.relpath(f"{folder}/{n}", self.checkout) for n in sorted(names))

    @cached_property
    def document(self) -> Document:
        """The finding's file, for one that is Python or JavaScript."""
        return open_document(self.pointer.path, self.text(self.pointer.path))

    @cached_property
    def start(self) -> int:
        return self.document.offset(self.pointer.line, self.pointer.column)

    @cached_property
    def piece(self) -> Piece:
        end = self.document.offset(self.pointer.end_line, self.pointer.end_column)
        return self.document.inside(self.start, end)

    @property
    def failure(self) -> str:
        return self.document.failure(MARKER)

    @property
    def test(self) -> Piece:
        return need(self.piece.around("test"), "test around the finding")

    def alone(self, *tests: Piece) -> list[Edit]:
        """Switch the other tests off, so that neither their failures nor their time count."""
        kept = [piece for test in tests for piece in (*test.outward(), *test.walk())]
        return [
            self.document.switched_off(test) for test in self.document.tests if test not in kept
        ]

    def failing_first(self, test: Piece) -> list[Edit]:
        return self.document.at_start(self.document.body_of(test), self.failure)

    def failing_instead(self) -> list[Edit]:
        """A failure in place of the check that the finding is about."""
        for piece in self.piece.outward():
            if piece.is_statement:
                if piece.is_compound:
                    return self.document.before(piece, self.failure)
                return [piece.replaced(self.failure)]
            if piece.parent and piece.parent.role == "function" and not self.document.is_python:
                return [piece.replaced(f"(() => {{ {self.failure} }})()")]
        return []

    def failing_on_load(self) -> list[Edit]:
        return self.document.at_start(self.document.root, self.failure)

    def run(self, edits: Iterable[Edit], prefix: str = "") -> Result:
        return self.run_files({self.pointer.path: self.document.edited(edits)}, prefix=prefix)

    def need_green(self, edits: Iterable[Edit]) -> None:
        if not self.run(edits).is_green:
            raise UnsettledError("not-run", "the test is not green with the others switched off")

    def run_files(self, files: Mapping[str, str], *targets: str, prefix: str = "") -> Result:
        """`prefix` is shell code that runs first."""
        return self.execute(prefix + self.command_for(*targets), files)

    def command_for(self, *targets: str) -> str:
        """`{file}` in the command becomes the targets, or else the finding's file."""
        return self.command.replace("{file}", shlex.join(targets or [self.pointer.path]))

    def execute(self, command: str, files: Mapping[str, str]) -> Result:
        result = sandbox.run(self.checkout, command, files, self._seconds)
        self.last_output = result.output
        if result.timed_out:
            raise UnsettledError("inconclusive", "a run timed out")
        return result

    def stays_green(
        self, probes: list[list[Edit]], control: list[Edit], running: list[Piece] | None = None
    ) -> Verdict:
        """The finding is true if each probe leaves the tests green, and the control does not.

        Only the finding's test runs, unless `running` names others.
        """
        own = self.piece.around("test")
        running = running or ([own] if own else self.document.tests)
        setting = self.alone(*running)
        self.need_green(setting)
        checked = self.run([*setting, *control])
        if checked.is_green:
            raise UnsettledError("inconclusive", "the control stayed green")
        if MARKER not in checked.output:
            raise UnsettledError("inconclusive", "the control failed for another reason")
        for edits in filter(None, probes):
            result = self.run([*setting, *edits])
            if result.is_green:
                continue
            if _EDIT_BROKE_IT.search(result.output) and MARKER not in _errors(result.output):
                raise UnsettledError("inconclusive", "the edit itself broke the test")
            return Verdict("refuted", "the probe turned the test red")
        return Verdict("confirmed", "the probe left the test green, and the control turned it red")


def from_runtime(name: str, file: str = "runtime.py") -> str:
    """Python code that gives this function of that file, inside the project under test."""
    return f"__import__('runpy').run_path({str(HERE / file)!r})[{name!r}]"


def script(file: str) -> str:
    """The text of a file of this package that runs inside the sandbox."""
    return (HERE / file).read_text(encoding="utf-8")


def _errors(output: str) -> str:
    """The lines that report an error, as against those that only show code."""
    return "\n".join(re.findall(r"\w*Error: .*", output))
