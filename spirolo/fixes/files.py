"""The fixes for the findings of one file."""

from __future__ import annotations

import contextlib
from collections.abc import Iterable
from difflib import unified_diff
from functools import cached_property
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
        text = self._text
        first, last = text.line_of(edits[0].start), text.line_of(edits[-1].end)
        new = text.edited_lines(first, last, edits)
        diff = list(unified_diff(text.lines[first - 1 : last], new, n=1, lineterm=""))[3:]
        return Fix(tuple(map(text.replacement, edits)), tuple(diff))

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
