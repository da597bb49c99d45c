"""A JavaScript test whose declaration comes too late, or is never reached."""

from __future__ import annotations

import re
from collections.abc import Iterator

from spirolo.model.declarations import Declaration
from spirolo.model.expressions import Expr
from spirolo.model.patterns import lazy_regex
from spirolo.model.questions import RunsUnder
from spirolo.model.rule import Suspect
from spirolo.model.source import SourceFile
from spirolo.model.statements import Function, Step
from spirolo.rules import flow
from spirolo.rules.unused_tests.orphan_test.rows import HOOKS

_RUNNER_ORIGINS = frozenset(f"{m}|{n}" for m in ("", "mocha") for n in ("it", "test"))
_TITLED_CALL = lazy_regex(rb"""(?:it|test)\(\s*['"`/]""")
_FACTORY = lazy_regex(rb"\.(?:each|for|skipIf|runIf)\b")
_DECLARERS = ("it", "test", "describe")
_SET_ASIDE = lazy_regex(r"^_|skip|disabled|unused|todo", re.IGNORECASE)


def find(file: SourceFile) -> Iterator[Suspect]:
    holders: dict[Function, Declaration] = {}
    for declaration in (*file.tests, *file.suites):
        if declaration.step and not declaration.is_presumed:
            holders.setdefault(declaration.step.function, declaration)
    for function, first in holders.items():
        if function.passed_to_node:
            yield from _in_hook(function, first)
        elif function.step:
            yield from _in_unused_function(function, function.step, first)
        yield from _after_return(function)
    yield from _nested(file)
    yield from _unfinished(file)


def _nested(file: SourceFile) -> Iterator[Suspect]:
    """Jest, Vitest and Playwright fail the outer test, and `node:test` runs the inner one."""
    for test in file.tests:
        body = test.function
        if body is None or not body.children or test.is_presumed:
            continue
        if not _TITLED_CALL.search(file.source, body.node.start_byte, body.node.end_byte):
            continue
        for call in (call for function in _running_with(body) for call in _test_calls(function)):
            yield Suspect(
                "nested",
                call.args[0].node,
                f"{call.args[0].brief} never runs: it is declared inside the test `{test.title}`",
                "Move it out of that test, or make the outer one a `describe`.",
                ((test.title_node, "by the time this runs, all tests are already listed"),),
                (RunsUnder(("mocha",)),),
                call.node,
            )


def _running_with(body: Function) -> Iterator[Function]:
    """The body, and the callbacks of its loops and promises."""
    yield body
    for child in body.children:
        if (call := child.passed_to) and call.method in ("forEach", "map", "then"):
            yield from _running_with(child)


def _test_calls(function: Function) -> Iterator[Expr]:
    for step in function.steps:
        call = None if step.checks else flow.statement_call(step)
        if call and call.method in ("it", "test") and call.base.origin in _RUNNER_ORIGINS:
            shapes = [arg.shape for arg in call.args]
            is_watched = step.is_inside("try")
            if "function" in shapes and shapes[0] in ("string", "template") and not is_watched:
                yield call


def _in_hook(function: Function, first: Declaration) -> Iterator[Suspect]:
    """Mocha still runs a suite that a hook declares, and a test from a hook outside any suite."""
    file = function.file
    if first.suite is None or first.suite is file.root_suite or first.suite.function is function:
        return
    hook = function.passed_to
    if hook is None or hook.method not in HOOKS or hook.base.shape != "name":
        return
    for test in file.tests:
        if test.step and test.step.function is function:
            yield Suspect(
                "stranded",
                test.title_node,
                f"`{test.title}` never runs: it is declared inside the `{hook.method}` hook",
                "Move it out of the hook, into the `describe`.",
                ((hook.base.node, "by the time this runs, all tests are already listed"),),
                (RunsUnder(("mocha",)),),
                test.node,
            )


def _in_unused_function(function: Function, step: Step, first: Declaration) -> Iterator[Suspect]:
    file, name = function.file, _local_name(function, step)
    if not name or _SET_ASIDE.search(name) or file.mentions(name, file.root) > 1:
        return
    # A file with no test of its own may be a script that puts helpers in the global scope.
    if any(not _contains(function, test) for test in file.tests) and not _is_skipped(first):
        yield Suspect(
            "stranded",
            first.title_node,
            f"`{first.title}` never runs: it is declared in `{name}`, which is never called",
            f"Call `{name}` from a suite, or delete it.",
            ((step.node, "nothing uses this"),),
            silences=step.node,
        )


def _local_name(function: Function, step: Step) -> str:
    if step.node.type == "export_statement" or function.kind != "function":
        return ""
    if step.kind == "define":
        return function.name
    value = step.value if flow.declares(step) else None
    parts = value.parts if value else []
    return parts[0].name if parts and parts[-1].node == function.node else ""


def _contains(function: Function, test: Declaration) -> bool:
    return function.node.start_byte <= test.node.start_byte < function.node.end_byte


def _is_skipped(declaration: Declaration) -> bool:
    around = set(declaration.lineage())
    skips = declaration.step.function.file.skips if declaration.step else ()
    return any(skip.kind == "skip" and skip.target in around for skip in skips)


def _after_return(function: Function) -> Iterator[Suspect]:
    steps = function.body.steps
    leaving = next((step for step in steps[:-1] if step.kind == "return"), None)
    if leaving is None:
        return
    for step in leaving.later:
        lost = function.file.declared_at.get(step)
        if lost and not _is_skipped(lost):
            yield Suspect(
                "stranded",
                lost.title_node,
                f"`{lost.title}` never runs: a `return` comes before its declaration",
                "Remove the `return`.",
                ((leaving.node, "the suite ends here"),),
                silences=lost.node,
            )


def _unfinished(file: SourceFile) -> Iterator[Suspect]:
    """`it.each(rows, title, body)` gives back a function, and declares nothing."""
    if not _FACTORY.search(file.source):
        return
    for suite in (file.root_suite, *file.suites):
        for step in suite.function.steps if suite.function else ():
            if step.kind != "expression" or step in file.declared_at:
                continue
            call = flow.statement_call(step)
            if call is None or not _FACTORY.fullmatch(f".{call.method}".encode()):
                continue
            origin = (call.chain()[-1].origin or "").rpartition("|")[2]
            if origin in _DECLARERS and any(arg.shape == "function" for arg in call.args[1:]):
                yield Suspect(
                    "unfinished-declaration",
                    call.base.node,
                    f"this body never runs: `{call.base.brief}(...)` only gives back a function",
                    f"Make a second call: `{call.base.brief}(...)(title, body)`.",
                    silences=call.node,
                )
