"""Constants such as `assert True`, which may only mark that a place was reached."""

from __future__ import annotations

import re

from spirolo.model.checks import Check
from spirolo.model.declarations import Declaration
from spirolo.model.rule import Suspect
from spirolo.model.source import SourceFile
from spirolo.rules import flow, titles
from spirolo.rules.weak_tests.vacuous_assertion import intent

_ABOUT_LOADING = (
    r"fixture|set ?up|import|compil|type ?check|types?\b|load|smoke|sanity"
    r"|(runs?|executes?) (a )?tests?$"
)
_ABOUT_SET_UP = (
    r"(without|no|not|doesn't) (\w+ )?(crash|throw|rais|error|fail|exception)"
    r"|init|instantia|creat|mount|render|boot|start|connect"
)


def judge(check: Check) -> Suspect | None:
    """`assert True` may mark that nothing raised. It is reported where it cannot mean that."""
    step = check.step
    file = step.function.file
    test = file.test_at(step.node)
    if test is None or test.function is not step.function or check is not step.function.checks[0]:
        return None
    steps = flow.steps_within(step.function)
    if any(map(flow.can_fail_the_test, steps)) or _is_for_the_type_checker(check):
        return None
    if step.block.role in ("branch", "handler"):
        closes_an_act = not all(s.checks or flow.is_logging(s) for s in step.earlier)
        if closes_an_act or flow.first_checking(steps) or flow.ends_by_callback(step.function):
            return None
        message = "this branch only asserts a constant, and no other path fails the test"
        remedy = "Assert the condition itself, or require the error."
    elif all(s.checks or s.kind == "pass" or flow.is_logging(s) for s in steps):
        is_a_filler = any(d.step and d.step.is_inside("if") for d in test.lineage())
        has_fixtures = file.language == "python" and set(step.function.parameter_names) - {"self"}
        if is_a_filler or has_fixtures or _leaves_the_work_to_others(test, check):
            return None
        message = f"`{test.title}` runs no code, and asserts a constant"
        remedy = "Write the test, or mark it as still to do."
    else:
        return None
    return Suspect("constant-condition", check.node, message, remedy)


def _is_for_the_type_checker(check: Check) -> bool:
    """Types are written in the test, and the constant only gives it something to run."""
    function = check.step.function
    if function.file.language == "python":
        return False
    code = function.file.code(*function.node.byte_range)
    has_types = re.search(rb"\w<|\b(true|false) (as|satisfies) |\btype \w+ *[=<]", code)
    return has_types is not None or intent.is_for_the_compiler(check)


def _leaves_the_work_to_others(test: Declaration, check: Check) -> bool:
    """Loading the file, or a hook, is the act. Or the test is switched off."""
    file = check.step.function.file
    if titles.says(test, _ABOUT_LOADING) or titles.says(test.suite, r"(imports?|types?)$"):
        return True
    if _has_a_hook_to_itself(test, file) or _has_checks_of_types(file):
        return True
    has_hooks = file.contains(b"beforeEach(", b"beforeAll(", b"before(", b"def setUp", b"def setup")
    return (has_hooks and titles.says(test, _ABOUT_SET_UP)) or any(
        skip.kind == "skip" and skip.target is test and not skip.condition for skip in file.skips
    )


def _has_a_hook_to_itself(test: Declaration, file: SourceFile) -> bool:
    suite = test.suite
    if suite is None or suite.function is None or suite is file.root_suite:
        return False
    calls = flow.statement_calls(suite.function.body.steps)
    has_hook = any(call.method.startswith("before") for call in calls)
    return has_hook and sum(other.suite is suite for other in file.tests) == 1


def _has_checks_of_types(file: SourceFile) -> bool:
    """They stand outside any test, and a runner refuses a file that has none."""
    return (
        len(file.tests) == 1
        and re.search(rb"(?m)^(export )?type \w+ = \w+<", file.source) is not None
    )
