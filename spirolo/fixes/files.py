"""The fixes for the findings of one file."""

from __future__ import annotations

import contextlib
from collections.abc import Iterable, Iterator
from difflib import unified_diff
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING

from spirolo.fixes.text import Edit, Text
from spirolo.model.analysis import Finding
from spirolo.model.errors import UnreadableError
from spirolo.model.fix import Fix

if TYPE_CHECKING:
    from spirolo.fixes.editor import Editor

MECHANICAL_KINDS = {
    "vacuous-assertion": (
        "misspelt-mock-check", "uncalled-check", "expected-as-message", "constant-condition",
        "dropped-comparison", "returned-verdict", "settled-by-type",
    ),
    "dead-assertion": ("dropped-promise", "unawaited-web-check", "after-raise"),
    "dead-skip": ("focus",),
}  # fmt: skip
_NEAR_LINES = 3


def may_be_mechanical(finding: Finding) -> bool:
    return finding.kind in MECHANICAL_KINDS.get(finding.rule, ())


class FixableFile:
    def __init__(self, path: str, raw: bytes) -> None:
        self._path = path
        self._raw = raw

    def suggestion(self, finding: Finding) -> Fix | None:
        edits = self._edits_for(finding)
        if not edits:
            return None
        return Fix(tuple(map(self._text.replacement, edits)), tuple(self._diff(edits)))

    def _diff(self, edits: list[Edit]) -> Iterator[str]:
        """The lines between edits that lie far apart are left out, and are not compared."""
        text = self._text
        hunks = [edits[:1]]
        for before, edit in pairwise(edits):
            if text.line_of(edit.start) - text.line_of(before.end) > _NEAR_LINES:
                hunks.append([])
            hunks[-1].append(edit)
        for hunk in hunks:
            if hunk is not hunks[0]:
                yield " ..."
            first, last = text.line_of(hunk[0].start), text.line_of(hunk[-1].end)
            new = text.edited_lines(first, last, hunk)
            yield from list(unified_diff(text.lines[first - 1 : last], new, n=1, lineterm=""))[3:]

    def fixed(self, findings: Iterable[Finding]) -> tuple[bytes, int]:
        """The new content, and how many are fixed. Of two fixes that overlap, one has to wait."""
        taken: list[Edit] = []
        amount = 0
        for edits in sorted(filter(None, map(self._edits_for, findings))):
            if not taken or taken[-1].end < edits[0].start:
                taken += edits
                amount += 1
        return (self._text.encoded(taken) if taken else self._raw), amount

    def _edits_for(self, finding: Finding) -> list[Edit]:
        editor = self._editor if may_be_mechanical(finding) else None
        return editor.edits_for(finding) if editor else []

    @cached_property
    def _text(self) -> Text:
        return Text(self._path, self._raw)

    @cached_property
    def _editor(self) -> Editor | None:
        with contextlib.suppress(ValueError, SyntaxError, UnreadableError):
            if self._path.endswith(".py"):
                from spirolo.fixes.python import PythonEditor

                return PythonEditor(self._text)
            from spirolo.fixes.javascript import JavaScriptEditor

            return JavaScriptEditor(self._text, self._path)
        return None
