"""Notes the Python definitions that look like tests and that a runner may pass over."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Literal

from msgspec import Struct

from spirolo.model.declarations import Declaration
from spirolo.model.patterns import lazy_regex
from spirolo.model.records import Span
from spirolo.model.source import SourceFile
from spirolo.model.statements import Function
from spirolo.rules import flow, titles
from spirolo.rules.unused_tests.orphan_test import definitions

RULE_ID = "orphan-test"
Shape = Literal["class", "coroutine", "generator", "unprefixed"]

_SENTENCE_WORDS = 4
_MISSPELT = lazy_regex(r"(?i:tets|tset|tes|tst|est|teest|tesst|etst|ttest|test)_|Test[A-Z]")
_SAYS_IT_TESTS = lazy_regex(r"^(should|it|can|cannot|when|given)\b|\btest\b")
_HELPER = lazy_regex(
    r"(assert|check|verify|validate|ensure|expect|compare|confirm|run|do|helper|common|base|main"
    r"|(async )?(set ?up|tear ?down)|clean|pre|post|before|after|get|make|create|wait|pytest)\b"
)
_PARKED = (
    r"(?:disabled?|skip(?:ped)?|ignored?|broken|todo|fixme|manual|dont|off|obsolete|old|wip|slow"
    r"|failing|flaky|xfail|pending|parked|postponed|later|future|draft|inactive|deactivated|unused"
    r"|deprecated|te?mp|bench\w*|x+)"
)
# A name that is spoilt on purpose.
_SWITCHED_OFF = lazy_regex(
    rf"^_|^[a-z]{{1,3}}_?test|(?:^|_)(?:{_PARKED}|not?)_*test"
    rf"|^(?:{_PARKED}|time|timeit|debug|demo|example)_",
    re.IGNORECASE,
)
_CLASS_SWITCHED_OFF = lazy_regex(rf"(?:{_PARKED}|not?|do not|not a) |.* (?:disabled|skipped)$")
_SAYS_PARKED = lazy_regex(
    r"(?i)\b(todo|fixme|xxx|wip|re-?enable|renamed?|flaky|for now|temporar\w+|problem here"
    r"|(not|n't) (yet )?work\w*|test is (disabled|broken|failing))\b"
    r"|#\s*(disabled?|broken|skip\w*|fail\w*)\b"
)
FOR_SUBCLASSES = lazy_regex(
    r"^_|Mixin|Base|Abstract|Common|Shared|Template|Contract", re.IGNORECASE
)


class Lead(Struct, frozen=True, array_like=True):
    shape: Shape
    owner: str
    """The class that it is written in, as a test's name gives it. Empty at the top of a file."""
    title: str
    span: Span
    lines: tuple[int, int]

    @property
    def name(self) -> str:
        return f"{self.owner}::{self.title}" if self.owner else self.title


def gather(file: SourceFile) -> list[Lead] | None:
    if file.language != "python" or not (file.options.is_test_file and file.tests):
        return None
    return [*_classes(file), *_unstarted(file), *_unprefixed(file)] or None


def _lead(shape: Shape, function: Function, owner: Declaration | None) -> Lead:
    file = function.file
    whole = file.span(definitions.whole_of(function))
    span = file.span(definitions.title_of(function))
    return Lead(
        shape, owner.name if owner else "", function.name, span, (whole.line, whole.end_line)
    )


def _classes(file: SourceFile) -> Iterator[Lead]:
    """Those whose name or constructor may keep pytest away."""
    for suite in file.suites:
        cls = suite.function
        if cls is None or suite.suite is not file.root_suite:
            continue
        header = file.source[cls.node.start_byte : cls.body.node.start_byte].partition(b"(")[2]
        if b"TestCase" in header or b"metaclass" in header or FOR_SUBCLASSES.search(cls.name):
            continue
        if not cls.name.startswith("Test") and _CLASS_SWITCHED_OFF.match(titles.words(cls.name)):
            continue
        has_init = any(child.name in ("__init__", "__new__") for child in cls.children)
        if cls.name.startswith("Test") and not (has_init or header.strip(b"): \n")):
            continue
        tests = (child for child in cls.children if child.name.startswith("test"))
        if any(map(definitions.makes_checks, tests)) and definitions.has_inert_decorators(cls):
            yield _lead("class", cls, suite.suite)


def _unstarted(file: SourceFile) -> Iterator[Lead]:
    may_yield = file.contains(b"yield")
    for test in file.tests if may_yield or file.contains(b"async def test") else ():
        body, cls = test.function, test.suite.function if test.suite else None
        if body is None or cls is None or cls.node.child_by_field_name("superclasses") is None:
            continue
        yields = (
            may_yield and b"yield" in (body.node.text or b"") and definitions.is_generator(body)
        )
        if not (body.is_async or yields) or any(s.target in test.lineage() for s in file.skips):
            continue
        if definitions.has_inert_decorators(body) and definitions.has_inert_decorators(cls):
            yield _lead("coroutine" if body.is_async else "generator", body, test.suite)


def _unprefixed(file: SourceFile) -> Iterator[Lead]:
    tests = {test.function for test in file.tests}
    for suite in (file.root_suite, *file.suites):
        siblings = suite.function.children if suite.function else []
        for function in siblings:
            if function.checks and function not in tests and _is_evidently_a_test(function, tests):
                yield _lead("unprefixed", function, suite)


def _is_evidently_a_test(function: Function, tests: set[Function | None]) -> bool:
    name, scope = function.name, function.parent
    if function.kind != "function" or scope is None or name.startswith("test"):
        return False
    is_misspelt = _MISSPELT.match(name) is not None
    words = titles.words(name)
    if not is_misspelt and (_SWITCHED_OFF.search(name) or not words):
        return False
    marks = [decorator.origin or "" for decorator in function.decorators]
    is_marked = any(mark.startswith("pytest.mark.") for mark in marks)
    if not is_marked and _HELPER.match(words):
        return False
    parameters = set(function.parameter_names) - {"self"}
    if parameters and not (is_marked or marks):
        # Parameters are fixtures if the tests around it take them too.
        beside = (test for test in scope.children if test in tests)
        fixtures = {name for test in beside for name in test.parameter_names}
        if not parameters <= fixtures:
            return False
    is_called_a_test = is_marked or is_misspelt or _SAYS_IT_TESTS.search(words)
    return (
        bool(is_called_a_test or _stands_among(function, scope, tests))
        and definitions.has_inert_decorators(function)
        and definitions.makes_checks(function)
        and not any(step.kind == "return" and step.heads for step in function.steps)
        and not definitions.is_generator(function)
        and any(flow.calls_code(value) for step in function.steps for value in step.values)
        and definitions.is_named_once(function, function.file.module)
        and (is_misspelt or not _is_said_to_be_parked(function))
    )


def _is_said_to_be_parked(function: Function) -> bool:
    file = function.file
    above = file.comments_near(definitions.whole_of(function))
    below = file.comments(function.node.start_byte, function.steps[0].node.start_byte)
    return any(map(_SAYS_PARKED.search, (function.preamble, *map(file.text, (*above, *below)))))


def _stands_among(function: Function, scope: Function, tests: set[Function | None]) -> bool:
    """A helper mostly comes before the tests, and has a shorter name."""
    at = scope.children.index(function)
    is_a_sentence = len(titles.words(function.name).split()) >= _SENTENCE_WORDS
    return is_a_sentence and at > 0 and scope.children[at - 1] in tests
