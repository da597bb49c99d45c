"""dead-skip: a test is switched off for good, with nothing tracking it."""

from __future__ import annotations

from collections.abc import Iterator

from spirolo.model.declarations import Declaration, Skip
from spirolo.model.expressions import Expr
from spirolo.model.patterns import lazy_regex
from spirolo.model.questions import (
    AllowsVersionBelow,
    AnyOf,
    IsFunction,
    IsInherited,
    Needs,
    Not,
    RunsUnder,
    ToolingMentions,
    XfailIsStrict,
)
from spirolo.model.rule import Doubt, Rule, Suspect
from spirolo.model.source import SourceFile, once_a_file
from spirolo.model.statements import Block, Step
from spirolo.rules import flow, titles
from spirolo.rules.merge_gate import skip_intent, skip_tracking

_FILLED_IN_LATER = lazy_regex(r"@\w+@|__\w+__|%\w+%|\{\{.*\}\}|\$\{?\w+\}?|<%.*%>")
_TITLE_TAG = lazy_regex(r"\[([A-Z][A-Z_-]{3,})\]")


def check(file: SourceFile) -> Iterator[Suspect | Doubt]:
    for skip in file.skips:
        if _is_under_a_condition(skip.target):
            continue
        if skip.kind == "focus":
            yield _focus(skip, file)
        elif suspect := _switched_off(skip, file):
            reason = _doubt(skip, file)
            yield Doubt(suspect.node, reason) if reason else suspect


def _focus(skip: Skip, file: SourceFile) -> Suspect | Doubt:
    if file.contains(b"node:test"):
        return Doubt(skip.expr.node, "whether Node heeds a focus depends on how it is started")
    # In Jest and Vitest, a focus does not reach past its file.
    needs = () if _has_an_unfocused_test(file) else (Not(RunsUnder(("jest", "vitest"))),)
    message = f"`{skip.target.title}` is focused, so the tests around it do not run"
    return Suspect("focus", skip.expr.node, message, "Remove the focus.", needs=needs)


@once_a_file
def _has_an_unfocused_test(file: SourceFile) -> bool:
    focused = {skip.target for skip in file.skips if skip.kind == "focus"}
    return any(focused.isdisjoint(test.lineage()) for test in file.tests)


def _doubt(skip: Skip, file: SourceFile) -> str | None:
    if _lets_the_test_run(skip, file):
        return "the test's code runs, and may fail, in spite of the skip"
    condition = skip.condition.resolved() if skip.condition else None
    if condition and _FILLED_IN_LATER.fullmatch(condition.string or ""):
        return "a build step may fill in the condition"
    return skip_tracking.doubt(skip, file) or skip_intent.doubt(skip, skip_tracking.header_of(file))


def _lets_the_test_run(skip: Skip, file: SourceFile) -> bool:
    """It is a call that comes last, or Node's `t.skip()`, which does not end the test."""
    step = skip.expr.step
    if not skip.target.is_test or step.function is not skip.target.function:
        return False
    following = step.later[:1]
    returns = any(s.kind == "return" for s in (step, *following))
    return not following or (not returns and file.contains(b"node:test"))


def _switched_off(skip: Skip, file: SourceFile) -> Suspect | None:
    target, condition = skip.target, skip.condition
    needs = () if condition is None else _always(condition, skip.applies_when)
    if needs is None or skip.strict or not _holds_a_test(skip, file):
        return None
    if skip.kind == "xfail" and _is_also_skipped(target, file):
        return None
    notes = skip_tracking.notes_on(skip, file)
    if skip_tracking.names_an_issue(notes) or skip_intent.is_deliberate(skip, notes, file):
        return None
    if _may_be_overridden(skip, file):
        return None
    # A job may rewrite the skips that carry a tag, and run those tests.
    needs += tuple(Not(ToolingMentions(tag)) for tag in _TITLE_TAG.findall(target.title))
    if file.language == "python":
        needs += _has_a_test_of_its_own(target, file)
    subject = f"`{target.title}`" if target.title else "every test in this file"
    node = skip.expr.node
    if skip.kind == "xfail":
        kind, message = "lax-xfail", f"{subject} may pass or fail, and no issue tracks that"
        remedy = "Add `strict=True`, or name the issue that tracks it in the reason."
        needs += (Not(XfailIsStrict()),) if skip.strict is None else ()
    elif condition is None or condition.truth is not None:
        kind = "unconditional-skip"
        message = f"{subject} is always skipped, and no issue tracks that"
        remedy = "Mend or delete the test, or name the issue that tracks it in the reason."
    else:
        answer = "true" if skip.applies_when else "false"
        kind, node = "constant-condition", condition.node
        message = f"`{condition.brief}` is always {answer}, so {subject} never runs"
        remedy = "Correct the condition, or delete the test."
    return Suspect(kind, node, message, remedy, needs=needs, silences=target.node)


def _is_also_skipped(target: Declaration, file: SourceFile) -> bool:
    skips = skip_tracking.skips_by_target(file)[target]
    return any(skip.kind == "skip" and not skip.condition for skip in skips)


def _tests_of(target: Declaration, file: SourceFile) -> list[Declaration]:
    """A test itself, or those at any depth in a suite."""
    return [target] if target.is_test else _tests_by_suite(file).get(target, [])


@once_a_file
def _tests_by_suite(file: SourceFile) -> dict[Declaration, list[Declaration]]:
    tests: dict[Declaration, list[Declaration]] = {}
    for test in file.tests:
        for suite in test.lineage():
            tests.setdefault(suite, []).append(test)
    return tests


def _has_a_test_of_its_own(target: Declaration, file: SourceFile) -> Needs:
    """A subclass may override the tests of its base only to switch them off."""
    owner = target.suite if target.is_test else target
    if owner is None or not owner.name:
        return ()
    tests = (test for test in _tests_of(target, file) if test.suite is owner)
    own = tuple(Not(IsInherited(owner.name, test.title)) for test in tests)
    return (AnyOf(own),) if own else ()


def _may_be_overridden(skip: Skip, file: SourceFile) -> bool:
    """An abstract class skips in its set-up, and its subclasses bring their own."""
    target, holder = skip.target, skip.expr.step.function
    owner = holder.parent
    is_in_set_up = owner is not None and owner.kind == "class" and owner is target.function
    return is_in_set_up and (
        file.mentions(target.title, file.root) > 1 or titles.says(target, "base|abstract|mixin")
    )


def _is_under_a_condition(target: Declaration) -> bool:
    """The declaration itself is made only sometimes, or by a helper on its caller's behalf."""
    step = target.step
    if step is None:
        return False
    if step.kind != "define" and not _is_whole_statement(target, step):
        return True
    for function in step.function.ancestors():
        is_helper = function.kind == "function" and function.passed_to_node is None
        if is_helper or step.is_inside("if", "switch", "try") or _follows_a_return(step):
            return True
        step = function.step or step
    return False


def _follows_a_return(step: Step) -> bool:
    first = _first_returns(step.function.file).get(step.block)
    return first is not None and first.node.start_byte < step.node.start_byte


@once_a_file
def _first_returns(file: SourceFile) -> dict[Block, Step]:
    """For each block, the first `return` at any depth in it."""
    first: dict[Block, Step] = {}
    steps = (step for function in file.module.descendants() for step in function.steps)
    for step in steps:
        if step.kind == "return":
            for block in step.enclosing_blocks():
                first.setdefault(block, step)
    return first


def _is_whole_statement(target: Declaration, step: Step) -> bool:
    call = flow.statement_call(step)
    return call is not None and any(link.node == target.node for link in call.chain())


def _holds_a_test(skip: Skip, file: SourceFile) -> bool:
    """An empty test is a note of work to do, and switches nothing off."""
    return any(_has_content(test, skip) for test in _tests_of(skip.target, file))


def _has_content(test: Declaration, skip: Skip) -> bool:
    if test.function is None:
        return len(test.modifiers) > 1
    steps = (s for s in test.function.body.steps if s.kind != "pass" and s is not skip.expr.step)
    return not all(map(_is_a_placeholder, steps))


def _is_a_placeholder(step: Step) -> bool:
    if step.checks and not step.blocks:
        return all(check.fixed_result is not None for check in step.checks)
    return step.kind == "raise" or (
        step.kind == "return" and all(v.is_literal for v in step.values)
    )


def _always(condition: Expr, answer: bool) -> Needs | None:
    """What must hold for the condition to give this answer every time. None if it may not."""
    value = condition.resolved()
    if value.step is not condition.step and value.step.block.owner:
        return None  # A fallback, such as for a failed import.
    if value.shape == "not":
        return _always(value.base, not answer)
    if value.shape == ("or" if answer else "and"):
        answers = (_always(operand, answer) for operand in value.operands(value.shape))
        return next((needs for needs in answers if needs is not None), None)
    if value.shape == "compare":
        return _from_python_version(value, answer)
    is_python = value.step.function.file.language == "python"
    if is_python and value.shape in ("string", "template") and _is_evaluated(condition):
        return () if answer and value.string == "True" else None
    if value.shape in ("list", "set", "dict") and condition.shape == "name":
        return None
    if (
        answer
        and value.shape in ("name", "member")
        and not value.function
        and (origin := value.origin)
    ):
        return (IsFunction(origin),)
    known = value.known_type if value.shape in ("name", "function") else None
    truth = True if known and known.type == "function" else value.truth
    return () if truth is answer else None


def _is_evaluated(condition: Expr) -> bool:
    """pytest evaluates a condition that is given as a string."""
    marks = (part for part in condition.step.expressions() if part.method in ("skipif", "xfail"))
    return any(condition.node in (item.node for item in mark.parts) for mark in marks)


def _from_python_version(comparison: Expr, answer: bool) -> Needs | None:
    if comparison.operator not in ((">=", ">") if answer else ("<", "<=")):
        return None
    left, right = comparison.parts
    numbers = [part.text for part in right.parts] if right.shape == "tuple" else []
    if left.origin != "sys.version_info" or not numbers or not all(map(str.isdecimal, numbers)):
        return None
    return (Not(AllowsVersionBelow("python", tuple(map(int, numbers)))),)


RULE = Rule(
    id="dead-skip",
    family="merge-gate",
    languages=("python", "javascript"),
    own_severity="info",
    summary="A test is switched off for good, with nothing tracking it.",
    kinds=("unconditional-skip", "constant-condition", "lax-xfail", "focus"),
    silences=True,
    check=check,
)
