"""What a probe works with: the finding's file, and a way to run it edited."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

from spirolo.calibration.editing.document import Document, Edit, Piece, need
from spirolo.calibration.ledger import Pointer, ProbeOutcome
from spirolo.calibration.probes.sandbox import Result

MARKER = "spirolo-probe"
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
        self, document: Document, pointer: Pointer, execute: Callable[[str], Result], scratch: Path
    ) -> None:
        self.document = document
        self.pointer = pointer
        self.scratch = scratch
        self.start = document.offset(pointer.line, pointer.column)
        self.piece = document.inside(
            self.start, document.offset(pointer.end_line, pointer.end_column)
        )
        self.failure = document.failure(MARKER)
        self._execute = execute

    @property
    def test(self) -> Piece:
        return need(self.piece.around("test"), "a test around the finding")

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
                is_compound = any(child.role == "block" for child in piece.children)
                return (
                    self.document.before(piece, self.failure)
                    if is_compound
                    else [piece.replaced(self.failure)]
                )
            if piece.parent and piece.parent.role == "function" and not self.document.is_python:
                return [piece.replaced(f"(() => {{ {self.failure} }})()")]
        return []

    def run(self, edits: Iterable[Edit]) -> Result:
        result = self._execute(self.document.edited(edits))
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
        if not self.run(setting).is_green:
            raise UnsettledError("not-run", "the test is not green with the others switched off")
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


def from_runtime(name: str) -> str:
    """Python code that gives this function of `runtime.py`, inside the project under test."""
    runtime = str(Path(__file__).with_name("runtime.py"))
    return f"__import__('runpy').run_path({runtime!r})[{name!r}]"


def _errors(output: str) -> str:
    """The lines that report an error, as against those that only show code."""
    return "\n".join(re.findall(r"\w*Error: .*", output))
