"""All besides its body that decides what a test does."""

from __future__ import annotations

from collections.abc import Hashable

from spirolo.model.declarations import Declaration
from spirolo.model.statements import Block, Function, Step


def of(test: Declaration) -> Hashable:
    """Equal for two tests with the same hooks, bindings, fixtures, decorators and options."""
    body, step = test.function, test.step
    if body is None or step is None:
        return test
    file = body.file
    parameters = body.parameters
    names = tuple(body.parameter_names) if file.language == "python" else ()
    signature = file.normal_form(parameters) if parameters and not names else b""
    modifiers = tuple(
        m.form for m in test.modifiers if m.shape != "name" or m.step.kind == "define"
    )
    callee = test.declarer
    return _setting(step), tuple(n for n in names if n != "self"), signature, modifiers, callee


def depends_on_order(first: Declaration, second: Declaration) -> bool:
    """State outlives a test here, so that the same code may meet another state the second time."""
    body = first.function
    if body is None or first.step is None or second.step is None:
        return False
    file = body.file
    if any("serial" in modifier.text for suite in first.lineage() for modifier in suite.modifiers):
        return True
    if any(_writes_outside(step, body) for inner in body.descendants() for step in inner.steps):
        return True
    start, end = first.node.end_byte, second.node.start_byte
    between = [s for s in first.step.block.steps if start <= s.node.start_byte < end]
    return any(
        not _declares(step, file.tests + file.suites) and step.kind != "define" for step in between
    )


def _setting(step: Step) -> Block:
    """The nearest block around the declaration that sets anything up."""
    while True:
        block, function = step.block, step.function
        if block.owner or function.step is None or not _only_groups(function):
            return block
        step = function.step


def _only_groups(scope: Function) -> bool:
    """It is a suite with nothing in it but tests and suites."""
    file = scope.file
    suite = next((suite for suite in file.suites if suite.function is scope), None)
    if suite is None or scope.parameter_names:
        return False
    if scope.kind == "class":
        is_plain = not suite.modifiers and scope.node.child_by_field_name("superclasses") is None
    else:
        is_plain = [modifier.shape for modifier in suite.modifiers] == ["name"]
    declarations = file.tests + file.suites
    return is_plain and all(_declares(step, declarations) for step in scope.body.steps)


def _declares(step: Step, declarations: list[Declaration]) -> bool:
    return any(declaration.step is step for declaration in declarations)


def _writes_outside(step: Step, body: Function) -> bool:
    """It counts up, or adds to, something that the test did not make."""
    value = step.value
    if value is None:
        return False
    if step.kind == "other":
        return step.node.type in ("global_statement", "nonlocal_statement")
    if step.kind == "assign" and value.node.type not in (
        "assignment",
        "assignment_expression",
        "variable_declarator",
    ):
        target = value.parts[0]
    elif value.method in ("push", "append", "pop", "shift") and value.receiver:
        target = value.receiver
    else:
        return False
    root = target.chain()[-1]
    binding = root.binding
    if binding is None or binding.kind == "parameter" or binding.step is None:
        return False
    return body not in binding.step.function.ancestors()
