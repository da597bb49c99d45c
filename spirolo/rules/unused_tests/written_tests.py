"""Tests as lists of statements, and how those are compared."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterable

from msgspec import Struct

from spirolo.model.declarations import Declaration
from spirolo.model.source import SourceFile, once_a_file
from spirolo.model.statements import Function, Step


class WrittenTest(Struct, eq=False):
    declaration: Declaration
    body: Function
    steps: list[Step]
    """Those directly in the body. There is at least one."""
    _sketch: bytes | None = None

    def sketch(self) -> bytes:
        if self._sketch is None:
            first, last = self.steps[0].node, self.steps[-1].node
            self._sketch = self.body.file.sketch(first.start_byte, last.end_byte)
        return self._sketch


@once_a_file
def tests_in(file: SourceFile) -> list[WrittenTest]:
    return [
        WrittenTest(test, body, body.body.steps)
        for test in file.tests
        if (body := test.function) and body.body.steps
    ]


def statement_keys(tests: Iterable[WrittenTest], file: SourceFile) -> dict[Step, Hashable]:
    """Equal where the normal forms are. Only lookalikes that are spelt differently need one."""
    by_text: dict[bytes, list[Step]] = defaultdict(list)
    for test in tests:
        for step in test.steps:
            by_text[file.source[step.node.start_byte : step.node.end_byte]].append(step)
    by_sketch: dict[bytes, list[list[Step]]] = defaultdict(list)
    for same in by_text.values():
        by_sketch[file.sketch(*same[0].node.byte_range)].append(same)
    keys: dict[Step, Hashable] = {}
    for sketch, spellings in by_sketch.items():
        for same in spellings:
            form = file.normal_form(same[0].node) if len(spellings) > 1 else b""
            keys.update(dict.fromkeys(same, (sketch, form)))
    return keys
