"""All besides its body that decides what a test does."""

from __future__ import annotations

import re
from collections.abc import Hashable

from spirolo.model.declarations import Declaration
from spirolo.model.expressions import Expr
from spirolo.model.statements import Block, Function, Step

_SERIAL = re.compile(rb"""\.serial\b|mode:\s*['"]serial""")
_CHANGES_A_LIST = ("push", "append", "pop", "shift")
_PLAIN_ASSIGNMENTS = ("assignment", "assignment_expression", "variable_declarator")


def of(test: Declaration) -> Hashable:
    """Equal for two tests with the same hooks, bindings, fixtures, decorators and options."""
    body, step = test.function, test.step
    if body is None or step is None:
        return test
    modifiers = tuple(m.form for m in test.modifiers if m.text not in ("it", "test"))
    # Through `self`, a subclass can give each class its own values.
    uses_its_class = step.function.kind == "class" and body.file.mentions("self", body.body.node)
    return step.block if uses_its_class else _setting(step), _signature(body), modifiers


def depends_on_order(first: Declaration, second: Declaration) -> bool:
    """State outlives a test here, so that the same code may meet another state the second time."""
    body = first.function
    if body is None or first.step is None:
        return False
    if _SERIAL.search(body.file.source) or keeps_state(body):
        return True
    start, end = first.node.end_byte, second.node.start_byte
    between = [step for step in first.step.block.steps if start <= step.node.start_byte < end]
    if between and body.is_async and _sets_up_only_once(first):
        return True
    return any(step.kind != "define" and step not in body.file.declared_at for step in between)


def _sets_up_only_once(test: Declaration) -> bool:
    """With `beforeAll` and no `beforeEach`, tests are often the steps of one story."""
    scopes = (suite.function for suite in test.lineage() if suite.function and not suite.is_test)
    hooks = {
        call.method for scope in scopes for child in scope.children if (call := child.passed_to)
    }
    return not hooks.isdisjoint(("before", "beforeAll")) and hooks.isdisjoint(
        ("beforeEach", "afterEach")
    )


def keeps_state(body: Function) -> bool:
    """It counts up, or adds to, something that the test did not make."""
    for function in body.descendants():
        for step in function.steps:
            if step.node.type in ("global_statement", "nonlocal_statement"):
                return True
            if any(_changes_what_is_outside(part, body) for part in step.expressions()):
                return True
    return False


def _signature(body: Function) -> Hashable:
    """Names alone choose pytest's fixtures. Defaults and patterns say more."""
    parameters, names = body.parameters, body.parameter_names
    if parameters and ("" in names or b"=" in (parameters.text or b"")):
        return body.file.normal_form(parameters)
    return tuple(name for name in names if name != "self")


def _setting(step: Step) -> Block:
    """The nearest block around the declaration that sets anything up."""
    while True:
        block, function = step.block, step.function
        if block.owner or function.step is None or not _only_groups(function, function.step):
            return block
        step = function.step


def _only_groups(scope: Function, step: Step) -> bool:
    """It is a suite with nothing in it but tests and suites."""
    declared_at = scope.file.declared_at
    suite = declared_at.get(step)
    if suite is None or suite.is_test or suite.function is not scope or scope.parameter_names:
        return False
    if scope.kind == "class":
        is_plain = not suite.modifiers and scope.node.child_by_field_name("superclasses") is None
    else:
        is_plain = [modifier.shape for modifier in suite.modifiers] == ["name"]
    return is_plain and all(inner in declared_at for inner in scope.body.steps)


def _changes_what_is_outside(expr: Expr, body: Function) -> bool:
    if expr.shape == "assign" and expr.node.type not in _PLAIN_ASSIGNMENTS:
        target = expr.parts[0]
    elif expr.method in _CHANGES_A_LIST and expr.receiver:
        target = expr.receiver
    else:
        return False
    binding = target.chain()[-1].binding
    if binding is None or binding.kind == "parameter" or binding.step is None:
        return False
    return body not in binding.step.function.ancestors()
