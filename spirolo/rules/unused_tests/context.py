"""All besides its body that decides what a test does."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from functools import cache, partial

from spirolo.model.declarations import Declaration
from spirolo.model.statements import Block, Function, Step


def reader() -> Callable[[Declaration], Hashable]:
    """Gives the same for tests with the same hooks, bindings, fixtures, decorators and options."""
    return partial(_context, setting=cache(_setting))


def _context(test: Declaration, setting: Callable[[Block], Block]) -> Hashable:
    body, step = test.function, test.step
    if body is None or step is None:
        return test
    modifiers = tuple(m.form for m in test.modifiers if m.text not in ("it", "test"))
    # A subclass, or a fixture that looks at the class, can give each class its own values.
    uses_its_class = step.function.kind == "class" and (
        len(body.parameter_names) > 1 or body.file.mentions("self", body.body.node)
    )
    return step.block if uses_its_class else setting(step.block), _signature(body), modifiers


def _signature(body: Function) -> Hashable:
    """Names alone choose pytest's fixtures. Defaults and patterns say more."""
    parameters, names = body.parameters, body.parameter_names
    if parameters and ("" in names or b"=" in (parameters.text or b"")):
        return body.file.normal_form(parameters)
    return tuple(name for name in names if name != "self")


def _setting(block: Block) -> Block:
    """The nearest block around the declaration that sets anything up."""
    while True:
        function = block.function
        if block.owner or function.step is None or not _only_groups(function, function.step):
            return block
        block = function.step.block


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
