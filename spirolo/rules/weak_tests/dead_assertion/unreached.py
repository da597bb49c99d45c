"""Checks that control never reaches: after a `return`, or in a function that nothing calls."""

from __future__ import annotations

from collections.abc import Iterator

from spirolo.model.rule import Suspect
from spirolo.model.source import SourceFile
from spirolo.model.statements import Function, Step, StepKind
from spirolo.rules import flow, titles

_EXITS: tuple[StepKind, ...] = ("return", "raise", "jump")
_ABOUT_TYPES = r"types?\b|typing|typescript|compil|infer"


def find(file: SourceFile) -> Iterator[Suspect]:
    exits = (item for kind in _EXITS for item in file.steps_in_tests[kind])
    found = [(_after_exit(step), test) for step, test in exits]
    found += [
        (_never_called(function), test)
        for function, test in file.functions_in_tests
        if function.checks and not function.passed_to_node and function is not test.function
    ]
    for suspect, test in found:
        if suspect and not titles.says(test, _ABOUT_TYPES, with_suites=True):
            yield suspect


def _after_exit(exit_step: Step) -> Suspect | None:
    cutting = exit_step
    while (owner := cutting.block.owner) and not cutting.later and _always_leaves(owner):
        cutting = owner
    if not cutting.later:
        return None
    # Code after a skip is dead-skip's to judge.
    steps_before = (*exit_step.earlier[-1:], exit_step)
    if any("skip" in value.text.lower() for step in steps_before for value in step.values):
        return None
    checking = flow.first_checking(inner for step in cutting.later for inner in step.walk())
    if checking is None:
        return None
    keyword = exit_step.function.file.text(exit_step.node).split(maxsplit=1)[0].strip(";")
    return Suspect(
        "after-return",
        checking.node,
        f"this check never runs: a `{keyword.partition('(')[0]}` always comes first",
        "Move the check up, or remove what cuts it off.",
        ((exit_step.node, "control leaves here"),),
        checking.needs,
    )


def _always_leaves(step: Step) -> bool:
    """A manager may swallow what is raised in it, but not a `return`."""
    if step.kind == "with":
        return not step.checks and any(
            s.kind == "return" and not s.heads for s in step.blocks[0].steps
        )
    if step.kind == "if" and step.blocks[-1].role == "else":
        return all(any(map(_always_leaves, block.steps)) for block in step.blocks)
    return step.kind in _EXITS


def _never_called(function: Function) -> Suspect | None:
    step, file = function.step, function.file
    if step is None or not _is_abandoned(function, step):
        return None
    check = flow.first_real(function.checks)
    if check is None or "@ts-expect-error" in file.text(step.node):
        return None
    if file.mentions("locals", step.function.node):
        return None
    name = f"`{function.name}`" if function.name else "the function that holds it"
    return Suspect(
        "never-called",
        check.node,
        f"this check never runs: {name} is never called",
        "Call the function, or move its checks into the test.",
        ((step.node, "defined here"),),
    )


def _is_abandoned(function: Function, step: Step) -> bool:
    outer, value = step.function, step.value
    if outer.kind != "function" or function.kind == "class" or function.decorator_nodes:
        return False
    if outer.decorator_nodes and not flow.is_test_body(outer):
        return False  # The decorator may turn its body into a module.
    name = function.name
    if step.kind in ("expression", "return"):
        return value is not None and value.node == function.node and flow.is_unused(value)
    if step.kind == "assign" and value and flow.declares(step):
        target, *assigned = value.parts
        name = target.name if assigned and assigned[0].node == function.node else ""
    elif step.kind != "define":
        return False
    # A test that is nested in another is an orphan, not a helper.
    is_helper = bool(name) and not name.startswith(("test", "_"))
    return is_helper and function.file.mentions(name, outer.node) == 1
