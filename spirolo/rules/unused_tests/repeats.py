"""Signs that a test repeats another's code on purpose, or that its name is part of its input."""

from __future__ import annotations

from spirolo.model.declarations import Declaration
from spirolo.model.patterns import lazy_regex
from spirolo.model.source import SourceFile
from spirolo.model.statements import Function
from spirolo.rules import titles
from spirolo.rules.unused_tests import lookalikes

NAME_IS_READ = "the file reads the running test's name"
# What the later of two tests says of itself, and what either of them or a suite may say.
_A_REPEAT = r"again|twice|second (time|run|call|test|render|request)|still|subsequent|repeat|fresh"
_ABOUT_ISOLATION = (
    r"^(test [a-z]|(test )?(\d+|one|two|first|second))$|idempot|isolat|leak|roll(ed )?back"
    r"|(between|across|previous|other|each) (\w+ )?(tests?|runs?)|persist|clean ?up|independent"
)
_A_RECHECK = r"after|undone|restored|reset|back\b"
_MAY_USE_OWN_NAME = lazy_regex(
    rb"testInfo|test\.info\(\)|\bt(ask)?\.name|__doc__|[cC]assette|\bvcr\b|toHaveScreenshot|regression"
)
# Whoever reads one of these, a hook or a helper too, can treat each test differently.
_READS_THE_NAME = (
    b"_testMethodName", b"self.id()", b"request.node", b"request.function", b"currentTest",
    b"this.test.",
)  # fmt: skip
_FINDS_THE_NAME = (
    b"PYTEST_CURRENT_TEST", b"inspect.stack(", b"_getframe(", b"currentframe(", b"extract_stack(",
    b"shortDescription", b"_testMethodDoc", b"method.__name__", b"function.__name__",
    b"method.__doc__", b"function.__doc__", b"metafunc.function", b"metafunc.definition",
)  # fmt: skip
_USES_SNAPSHOTS = lazy_regex(
    rb"[mM]atch(?!ingInline|Inline)\w*Snapshot|\.snapshot\(|== \w*snapshot\w*\b(?!\()"
    rb"|snapshot\w* ==|snapshot\w*\((?:name|exclude|matcher|extension_class)=|assert_match"
)


def is_meant(later: Declaration, earlier: Declaration) -> bool:
    around = (*earlier.lineage(), *later.lineage())
    if titles.says(later, _A_REPEAT) or any(titles.says(d, _ABOUT_ISOLATION) for d in around):
        return True
    steps = later.function.steps if later.function else ()
    if titles.says(later, _A_RECHECK) and all(step.checks for step in steps):
        return True  # It only looks, and at a state that the tests before it have touched.
    # The compiler reads these comments, so they are part of the test.
    return any(b"@ts-" in (test.node.text or b"") for test in (earlier, later))


def is_about_repeating(test: Declaration) -> bool:
    return titles.says(test, f"{_A_REPEAT}|{_ABOUT_ISOLATION}")


def may_use_own_name(test: Declaration, body: Function) -> bool:
    marks = " ".join(mark.text for around in test.lineage() for mark in around.modifiers)
    return _MAY_USE_OWN_NAME.search(_code(test, body) + marks.encode()) is not None


def uses_snapshots(test: Declaration, body: Function) -> bool:
    return _USES_SNAPSHOTS.search(_code(test, body)) is not None


def reads_the_name(file: SourceFile, *, of_a_row: bool = False) -> bool:
    finds_it = file.language == "python" and not of_a_row and file.contains(*_FINDS_THE_NAME)
    return finds_it or file.contains(*_READS_THE_NAME)


def _code(test: Declaration, body: Function) -> bytes:
    code = body.file.code(test.title_node.end_byte, test.node.end_byte)
    if body.file.language == "python":  # A docstring may speak of a regression.
        return code.replace(lookalikes.docstring(body), b"", 1)
    return code
