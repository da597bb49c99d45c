"""From a place in a file's text to the statement, call or scope that it stands in."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from spirolo.model.patterns import lazy_regex
from spirolo.model.source import SourceFile, once_a_file

if TYPE_CHECKING:
    from spirolo.model.expressions import Expr
    from spirolo.model.statements import Binding, Function, Step

_WORD_BYTES = frozenset(b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_$")
_ALIAS = lazy_regex(rb"\s+as\s+([\w.]+)")


def word_offsets(source: bytes, word: bytes, start: int, end: int) -> Iterator[int]:
    """Where the word stands alone, in comments and strings too."""
    while (offset := source.find(word, start, end)) >= 0:
        start = offset + len(word)
        if _WORD_BYTES.isdisjoint(source[max(offset - 1, 0) : offset] + source[start : start + 1]):
            yield offset


def step_at(file: SourceFile, offset: int) -> Step | None:
    """The innermost statement that holds this byte."""
    starts, functions = _bodies(file)
    index = bisect_right(starts, offset) - 1
    nearest = functions[index] if index >= 0 else file.module
    for function in nearest.ancestors():
        index = bisect_right(function.steps, offset, key=lambda step: step.node.start_byte) - 1
        step = function.steps[index] if index >= 0 else None
        while step and step.node.end_byte <= offset:
            step = step.block.owner
        if step:
            return step
    return None


def calls_at(file: SourceFile, brackets: Iterable[int]) -> Iterator[Expr]:
    """The calls whose arguments open at these bytes, directly behind the callee."""
    for offset in brackets:
        # The smallest node with both the callee's end and the bracket is the call.
        node = file.root.descendant_for_byte_range(offset - 1, offset + 1)
        if node and node.type.startswith("call") and (step := step_at(file, offset)):
            call = file.expression(node, step).unawaited()
            if call.shape == "call":
                yield call


def alias_of(manager: Expr) -> str | None:
    """The `name` of `with manager as name`."""
    alias = _ALIAS.match(manager.step.function.file.source, manager.node.end_byte)
    return alias[1].decode() if alias else None


def scope_of(binding: Binding, step: Step) -> Function:
    """The function that declares a name which the statement sees."""
    function = step.function
    while function.step and function.file.lookup(binding.name, function.step) is binding:
        function = function.step.function
    return function


@once_a_file
def _bodies(file: SourceFile) -> tuple[list[int], list[Function]]:
    by_start = {function.body.node.start_byte: function for function in file.functions[1:]}
    starts = sorted(by_start)
    return starts, [by_start[start] for start in starts]
