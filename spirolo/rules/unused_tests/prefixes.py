"""redundant-test: finds the tests whose statements open a longer one."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator
from functools import cached_property
from itertools import pairwise

from spirolo.model.declarations import Declaration
from spirolo.model.patterns import lazy_regex
from spirolo.model.rule import Doubt, Suspect
from spirolo.model.source import SourceFile
from spirolo.model.statements import Function, Step
from spirolo.rules import flow, titles
from spirolo.rules.unused_tests import context, lookalikes, repeats, shared_state
from spirolo.rules.unused_tests.written_tests import WrittenTest, statement_keys, tests_in

_TEAR_DOWN = lazy_regex(r"tearDown$|asyncTearDown$|teardown(_method|_function)?$")
# They act on the whole test, wherever they stand.
_REACHES_BACK = lazy_regex(
    rb"\b(jest|vi)\.(un)?mock\(|\b(test|it)\.(fail|fixme)\b|\bxfail\b|add_marker|\byield\b"
)
_MODULE_MARKS = lazy_regex(rb"pytestmark\b[^=\n]*=\s*(\[[^\]]*|.*)")
_RECORDED = lazy_regex(
    r"mark\.\w*(online|network|internet|remote|live|record)|replay|playback|betamax|recorded|golden"
)
_UNDONE = (
    r"removal|restor|revert|undo|reset|no longer|unaffected|not (be )?affect|above|outside"
    r"|scope|back to|after"
)
_CHECKS_LATER = lazy_regex(
    rb"(addCleanup|addfinalizer|onTestFinished)\([^\n]*(assert|expect)|\.assertions\(|\.plan\("
)


def check(file: SourceFile) -> Iterator[Suspect | Doubt]:
    if candidates := [test for group in _same_opening(file) for test in _nested(group)]:
        yield from _Siblings(file).judge(candidates)


def _same_opening(file: SourceFile) -> Iterator[list[WrittenTest]]:
    groups: dict[bytes, list[WrittenTest]] = defaultdict(list)
    for test in tests_in(file):
        groups[file.sketch(*test.steps[0].node.byte_range)].append(test)
    shared = (group for group in groups.values() if len(group) > 1)
    return (group for group in shared if len({len(test.steps) for test in group}) > 1)


def _nested(group: list[WrittenTest]) -> list[WrittenTest]:
    """Those whose sketch starts another's, or starts with one. Sorting makes them neighbours."""
    by_sketch: dict[bytes, list[WrittenTest]] = defaultdict(list)
    for test in group:
        by_sketch[test.sketch()].append(test)
    found: set[bytes] = set()
    shortest = None
    for sketch, following in pairwise(sorted(by_sketch)):
        if shortest is None or not sketch.startswith(shortest):
            shortest = sketch
        if following.startswith(shortest):
            found.update((shortest, following))
    return [test for sketch, alike in by_sketch.items() if sketch in found for test in alike]


class _Siblings:
    def __init__(self, file: SourceFile) -> None:
        self._file = file
        self._context_of = context.reader()
        self._order = shared_state.order_in(file)

    def judge(self, tests: list[WrittenTest]) -> Iterator[Suspect | Doubt]:
        """Each opening gets a number, and the longest test that goes on from it."""
        keys = statement_keys(tests, self._file)
        numbers: dict[tuple[Hashable, Hashable], int] = {}
        goes_on: dict[Hashable, WrittenTest] = {}
        for test in sorted(tests, key=lambda test: -len(test.steps)):
            opening = self._setting(test)
            stands_in = self._can_stand_in(test)
            for step in test.steps:
                if stands_in:
                    goes_on.setdefault(opening, test)
                opening = numbers.setdefault((opening, keys[step]), len(numbers))
            if (longer := goes_on.get(opening)) and (found := self._verdict(test, longer)):
                yield found

    def _setting(self, test: WrittenTest) -> Hashable:
        declaration = test.declaration
        suite = declaration.suite
        # A runner may pass over a class of another name, or take it only through subclasses.
        is_apart = self._file.language == "python" and suite and suite.title[:4] not in ("", "Test")
        return (
            self._context_of(declaration),
            test.body.is_async,
            suite if is_apart else None,
            _chained_options(test),
        )

    def _can_stand_in(self, test: WrittenTest) -> bool:
        """It runs wherever its siblings do, and nothing in it changes how it began."""
        code = self._file.code(*test.body.body.node.byte_range)
        return self._runs(test.declaration) and not _REACHES_BACK.search(code)

    def _runs(self, test: Declaration) -> bool:
        if test in self._skipped:
            return False
        return self._file.language != "python" or not self._may_be_replaced(test)

    def _may_be_replaced(self, test: Declaration) -> bool:
        binding = self._file.lookup(test.title, test.step) if test.step else None
        if binding is None or binding.writes > 1:
            return True
        is_a_base = test.suite is not None and test.suite.title in self._bases
        return is_a_base and self._words[test.title] > 1

    def _verdict(self, short: WrittenTest, longer: WrittenTest) -> Suspect | Doubt | None:
        test, sibling = short.declaration, longer.declaration
        checking = flow.first_checking(flow.steps_within(short.body))
        if checking is None or not self._ends_plainly(short) or _rebinds(short, longer):
            return None
        earlier, later = sorted((test, sibling), key=lambda each: each.node.start_byte)
        start = later.node.start_byte
        if self._order.independent_until(earlier, start, shared_state.renewed_for(earlier)) < start:
            return None
        is_kept_in_a_variable = test.step is not None and test.step.kind == "assign"
        if is_kept_in_a_variable or repeats.may_use_own_name(test, short.body):
            return None
        if later is test and (repeats.is_meant(test, sibling) or _checks_an_undoing(test, sibling)):
            return None
        if reason := self._doubt(short, longer):
            return Doubt(test.title_node, reason)
        return Suspect(
            "prefix",
            test.title_node,
            f"`{test.title}` is only the start of `{sibling.title}`, so it cannot fail alone",
            "Delete it, or drop the repeated checks from the longer test.",
            ((sibling.title_node, "does the same, and goes on"),),
            checking.needs,
        )

    def _ends_plainly(self, test: WrittenTest) -> bool:
        if not self._runs(test.declaration) or flow.ends_by_callback(test.body):
            return False
        return test.steps[-1].kind not in ("return", "raise")

    def _doubt(self, short: WrittenTest, longer: WrittenTest) -> str | None:
        test, file = short.declaration, self._file
        if repeats.reads_the_name(file):
            return repeats.NAME_IS_READ
        if repeats.uses_snapshots(test, short.body):
            return "its snapshots are stored under its own name"
        if file.language == "python" and self._may_replay(test):
            return "it may replay a recording that is stored under its own name"
        if all(self._reads_lasting_state(step, test) for step in short.steps):
            return "it only reads state that other tests may change"
        is_checked_later = (
            any(map(_checks_afterwards, shared_state.scopes_around(test)))
            or not self._checking_fixtures.isdisjoint(short.body.parameter_names)
            or _CHECKS_LATER.search(file.code(*short.body.node.byte_range))
        )
        if is_checked_later and not all(map(_only_looks, longer.steps[len(short.steps) :])):
            return "a later check sees the state that each test ends in"
        if file.language == "python":
            return lookalikes.doubt_about_group(test, short.body, 2)
        return None

    def _may_replay(self, test: Declaration) -> bool:
        """A mark or a fixture speaks of the network, which suites record for each test."""
        marks = [mark.text for around in test.lineage() for mark in around.modifiers]
        fixtures = test.function.parameter_names if test.function else ()
        module_marks = map(bytes.decode, _MODULE_MARKS.findall(self._file.source))
        return _RECORDED.search(" ".join([*marks, *fixtures, *module_marks])) is not None

    def _reads_lasting_state(self, step: Step, test: Declaration) -> bool:
        """It checks a value from outside the test, and calls nothing to get it."""
        subject = step.checks[0].subject if _only_looks(step) else None
        if subject is None or flow.calls_code(subject):
            return False
        renewed = shared_state.renewed_for(test)
        return not any(
            part.name in renewed or part.text == "this" or (bound and bound.kind == "parameter")
            for part in subject.walk()
            for bound in [part.binding]
        )

    @cached_property
    def _skipped(self) -> set[Declaration]:
        """But for a real condition in a mark, which siblings share."""
        skips = self._file.skips
        return {skip.target for skip in skips if skip.kind != "focus" and not skip.condition}

    @cached_property
    def _checking_fixtures(self) -> set[str]:
        return {f.name for f in self._file.functions if _checks_after_yield(f)}

    @cached_property
    def _bases(self) -> set[str]:
        classes = (suite.function.node for suite in self._file.suites if suite.function)
        written = filter(None, (node.child_by_field_name("superclasses") for node in classes))
        return set(re.findall(r"\w+", " ".join(map(self._file.text, written))))

    @cached_property
    def _words(self) -> Counter[str]:
        return Counter(re.findall(r"\w+", self._file.source.decode()))


def _checks_an_undoing(later: Declaration, earlier: Declaration) -> bool:
    """From a suite of its own, it shows that what the suites before it changed is gone."""
    apart = set(later.lineage()) - set(earlier.lineage())
    return later.suite is not earlier.suite and any(titles.says(d, _UNDONE) for d in apart)


def _chained_options(test: WrittenTest) -> bytes:
    """Such as the `.timeout(50)` that follows a declaration."""
    file, step = test.body.file, test.declaration.step
    rest = file.code(test.body.node.end_byte, step.node.end_byte) if step else b""
    return b"".join(rest.partition(b".")[2].split()).rstrip(b";")


def _rebinds(short: WrittenTest, longer: WrittenTest) -> bool:
    """What follows declares a name that the opening reads, and so changes its meaning there."""
    file, end = short.body.file, longer.steps[len(short.steps) - 1]
    code = file.code(short.steps[0].node.start_byte, short.steps[-1].node.end_byte).decode()
    for name in set(re.findall(r"(?<![\w$.'\"])[\w$]+(?![\w$]|=[^=>]|:)", code)):
        there = file.lookup(name, end)
        if there and there.step and there.step.function is longer.body:
            here = file.lookup(name, short.steps[-1])
            if here is None or (here.step and here.step.function is not short.body):
                return True
    return False


def _only_looks(step: Step) -> bool:
    return bool(step.checks) and not step.blocks


@flow.once_a_function
def _checks_afterwards(scope: Function) -> bool:
    return any(map(_checks_after_each_test, scope.children))


def _checks_after_each_test(function: Function) -> bool:
    is_a_hook = _TEAR_DOWN.match(function.name) or flow.callback_of(function) == "afterEach"
    if is_a_hook and flow.first_checking(function.steps):
        return True
    return _checks_after_yield(function) and any("autouse" in d.text for d in function.decorators)


def _checks_after_yield(function: Function) -> bool:
    if not (function.decorator_nodes and function.checks):
        return False
    return b"yield" in function.file.code(
        function.node.start_byte, function.checks[-1].node.start_byte
    )
