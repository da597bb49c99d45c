"""How many snapshots each test of a JavaScript file can take, as far as the file shows."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from typing import TYPE_CHECKING

from spirolo.model.patterns import lazy_regex
from spirolo.rules import flow
from spirolo.rules.unused_tests.stale_snapshot.facts import MANY, runs_once

if TYPE_CHECKING:
    from tree_sitter import Node

    from spirolo.model.checks import Check
    from spirolo.model.declarations import Declaration
    from spirolo.model.source import SourceFile
    from spirolo.model.statements import Function

_STORING = frozenset({"toMatchSnapshot", "toThrowErrorMatchingSnapshot", "matchSnapshot"})
# These store nothing under their number, but use it up.
_INLINE = frozenset({"toMatchInlineSnapshot", "toThrowErrorMatchingInlineSnapshot"})
_MENTION = lazy_regex(rb"(?:[mM]atch|[mM]atching)\w*Snapshot")
_PLAIN_MATCHER = lazy_regex(
    r"to(?:Be|Have|Equal|StrictEqual|Contain|Return|Satisfy)(?!.*Snap).*"
    r"|toThrow(?:Error)?|toMatch(?:Object|TypeOf)?|(?!to[A-Z]).*"
)
_RUNS_AGAIN = lazy_regex(r"\b(?:retry|repeats)\b")
_RUNS_LATER = frozenset({"then", "catch", "finally", "setTimeout", "setImmediate", "nextTick"})
_AROUND_EACH = frozenset({"beforeEach", "afterEach"})


class Counts:
    def __init__(self, file: SourceFile) -> None:
        self._file = file
        self._checks: dict[Declaration, list[Check]] = {}
        self._unknown: set[Declaration] = set()
        self.has_keys_of_its_own = file.contains(b"currentTestName", b"snapshotState")
        self._is_unknown = file.contains(b".concurrent")
        counted = [check for check in file.checks if _may_take_one(check.name)]
        for check in counted:
            self._note(check)
        if file.contains(b"Snapshot"):
            for node in self._other_mentions(counted):
                self._give_up_at(node)

    def of(self, test: Declaration) -> dict[str, int] | None:
        if self._is_unknown or test.function is None or test in self._unknown:
            return None
        checks = self._checks.get(test)
        if not checks:
            return {}
        is_rerun = any(_RUNS_AGAIN.search(option.text) for option in test.modifiers)
        takes: Counter[str] = Counter()
        inline = 0
        for check in checks:
            amount = 1 if runs_once(check.step, test) and not is_rerun else MANY
            if check.name in _INLINE:
                inline += amount
            elif (hint := _hint(check)) is not None:
                takes[hint] += amount
            else:
                return None
        return {hint: min(amount + inline, MANY) for hint, amount in takes.items()}

    def _note(self, check: Check) -> None:
        test = self._file.test_at(check.node)
        if test is None:
            self._note_outside_tests(check)
            return
        self._checks.setdefault(test, []).append(check)
        if check.name not in _INLINE and _may_outlive_its_test(check):
            self._is_unknown = True

    def _note_outside_tests(self, check: Check) -> None:
        suites = {suite.function for suite in (self._file.root_suite, *self._file.suites)}
        around: list[Function] = []
        for function in check.step.function.ancestors():
            if function in suites:
                break
            around.append(function)
        call = around[-1].passed_to if around else None
        if around and call is None and _is_known_by_name(around[-1]):
            self._give_up_on_callers(around[-1])
        elif around and (call is None or call.method in _AROUND_EACH or call.receiver):
            self._is_unknown = True
        elif check.name in _STORING:
            self.has_keys_of_its_own = True

    def _give_up_on_callers(self, helper: Function) -> None:
        name = re.compile(re.escape(helper.name.encode()) + rb"\b")
        definition = (helper.step or helper).node
        for node in self._nodes_matching(name):
            if not definition.start_byte <= node.start_byte < definition.end_byte:
                self._give_up_at(node)

    def _give_up_at(self, node: Node) -> None:
        if test := self._file.test_at(node):
            self._unknown.add(test)
        else:
            self._is_unknown = True

    def _other_mentions(self, checks: list[Check]) -> Iterator[Node]:
        """Snapshot matchers that are used in some other way than `expect(a).matcher()`."""
        ends = {
            check.expr.base.node.end_byte for check in checks if _is_called(check) and check.expr
        }
        return (node for node in self._nodes_matching(_MENTION) if node.end_byte not in ends)

    def _nodes_matching(self, pattern: re.Pattern[bytes]) -> Iterator[Node]:
        for match in pattern.finditer(self._file.source):
            node = self._file.root.descendant_for_byte_range(*match.span())
            if node and "identifier" in node.type:
                yield node


@lru_cache(1024)
def _may_take_one(matcher: str) -> bool:
    return matcher in _STORING or not _PLAIN_MATCHER.fullmatch(matcher)


def _is_known_by_name(function: Function) -> bool:
    """Unlike a member of an object, it cannot be called without being named."""
    binding = function.file.lookup(function.name, function.step) if function.step else None
    return binding is not None and binding.function is function


def _is_called(check: Check) -> bool:
    return check.expr is not None and check.expr.method == check.name


def _hint(check: Check) -> str | None:
    """Empty if there is none. None if it is unknown, as it is with a custom matcher."""
    if check.name not in _STORING or check.expr is None or not _is_called(check):
        return None
    args = check.expr.args
    last = args[-1].resolved() if args else None
    if last is None or last.shape == "dict":
        return ""
    hint = last.string
    return hint if hint is not None and hint.isprintable() and "\\" not in hint else None


def _may_outlive_its_test(check: Check) -> bool:
    """A snapshot that is taken late is stored under the name of the test that runs then."""
    if check.promise is not None and check.expr and flow.is_dropped(check.expr):
        return True
    for function in check.step.function.ancestors():
        call, step = function.passed_to, function.step
        if call and step and (value := step.value) and value.shape == "call":
            is_late = call.method in _RUNS_LATER or (function.is_async and call.method == "forEach")
            if is_late and step.kind == "expression" and not flow.ends_by_callback(step.function):
                return True
    return False
