"""Whether the order of a file's tests matters, through state that they leave for each other."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Set
from functools import cache, cached_property

from spirolo.model.declarations import Declaration
from spirolo.model.expressions import Expr
from spirolo.model.patterns import lazy_regex
from spirolo.model.source import SourceFile, once_a_file
from spirolo.model.statements import Block, Function
from spirolo.rules import flow

_SERIAL = lazy_regex(rb"""\.serial\b|mode:\s*['"]serial""")
_WORD = lazy_regex(r"[\w$]+")
_CHANGES_A_LIST = {
    "python": ("push", "append", "pop"),
    "javascript": ("push", "append", "pop", "shift"),
}
_PLAIN_ASSIGNMENTS = ("assignment", "assignment_expression", "variable_declarator")


class Order:
    """Where the tests of one file may meet the state that others leave."""

    def __init__(self, file: SourceFile) -> None:
        self._file = file
        self._statements_in = cache(_statements_between_tests)

    def independent_until(
        self, first: Declaration, end: int, renewed: Set[str] = frozenset()
    ) -> int:
        """The offset, `end` at most, past which the same code may meet another state."""
        body = first.function
        if body is None or first.step is None:
            return end
        if keeps_state(body, renewed) or (
            self._file.language != "python" and self._is_a_step(first, body)
        ):
            return 0
        starts = self._statements_in(first.step.block)
        following = bisect_left(starts, first.node.end_byte)
        assigned = self._first_assignments
        words = _WORD.findall(self._file.code(*body.node.byte_range).decode()) if assigned else []
        read = (assigned[word] for word in words if word in assigned)
        return min([end, *starts[following : following + 1], *read])

    def _is_a_step(self, test: Declaration, body: Function) -> bool:
        """With nothing to reset their state, the tests of a suite are often steps."""
        if self._is_serial:
            return True
        hooks = _hooks_around(test)
        if not hooks.isdisjoint(("beforeEach", "afterEach")):
            return False
        waits = body.is_async or "done" in body.parameter_names
        is_set_up_once = waits and not hooks.isdisjoint(("before", "beforeAll"))
        return is_set_up_once or _drives_a_shared_object(body)

    @cached_property
    def _is_serial(self) -> bool:
        return self._file.contains(b"serial") and _SERIAL.search(self._file.source) is not None

    @cached_property
    def _first_assignments(self) -> dict[str, int]:
        """For each outer name that no hook resets, where a test first assigns it."""
        file = self._file
        found: dict[str, int] = {}
        for step, test in file.steps_in_tests["assign"]:
            if not flow.declares(step) and (value := step.value):
                name = "".join(part.name for part in value.parts[:1] if part.shape == "name")
                outer = file.lookup(name, test.step) if test.step else None
                if not (name and test.step) or (outer is None and file.language == "python"):
                    continue  # In JavaScript, an undeclared name is a global.
                if outer is file.lookup(name, step) and "beforeEach" not in _hooks_around(test):
                    start = step.node.start_byte
                    found[name] = min(start, found.get(name, start))
        return found


@once_a_file
def order_in(file: SourceFile) -> Order:
    return Order(file)


def renewed_for(test: Declaration) -> set[str]:
    """The names that a `beforeEach` assigns."""
    return set[str]().union(*map(_renewed_in, scopes_around(test)))


def _hooks_around(test: Declaration) -> set[str]:
    return set[str]().union(*map(_hooks_in, scopes_around(test)))


def scopes_around(test: Declaration) -> list[Function]:
    return [suite.function for suite in test.lineage() if suite.function and not suite.is_test]


@flow.once_a_function
def _renewed_in(scope: Function) -> set[str]:
    hooks = (child for child in scope.children if flow.callback_of(child) == "beforeEach")
    values = (step.value for hook in hooks for step in hook.body.steps if not flow.declares(step))
    return {value.parts[0].name for value in values if value and value.shape == "assign"}


def _statements_between_tests(block: Block) -> list[int]:
    declared_at = block.function.file.declared_at
    return [s.node.start_byte for s in block.steps if s.kind != "define" and s not in declared_at]


@flow.once_a_function
def _hooks_in(scope: Function) -> set[str]:
    return set(map(flow.callback_of, scope.children))


def _drives_a_shared_object(body: Function) -> bool:
    """It calls, for its effect, a method of an object that was made outside it."""
    calls = flow.statement_calls(step for step in body.steps if not step.checks)
    objects = (call.chain()[-1].resolved() for call in calls if call.receiver)
    return any(made.shape == "new" and made.step.function is not body for made in objects)


def keeps_state(body: Function, renewed: Set[str] = frozenset()) -> bool:
    """It counts up, adds to, or reads and then replaces something that the test did not make."""
    return any(
        step.node.type in ("global_statement", "nonlocal_statement")
        or any(_changes_what_is_outside(part, body, renewed) for part in step.expressions())
        for step in flow.steps_within(body)
    )


def _changes_what_is_outside(expr: Expr, body: Function, renewed: Set[str]) -> bool:
    if expr.shape == "assign" and (
        expr.node.type not in _PLAIN_ASSIGNMENTS or _replaces_what_it_read(expr, body)
    ):
        target = expr.parts[0]
    elif (
        expr.method in _CHANGES_A_LIST[body.file.language]
        and expr.receiver
        and expr.receiver.origin != "os.environ"
    ):
        target = expr.receiver
    else:
        return False
    binding = target.chain()[-1].binding
    if binding is None or binding.kind == "parameter" or binding.step is None:
        return False
    return binding.name not in renewed and body not in binding.step.function.ancestors()


def _replaces_what_it_read(assignment: Expr, body: Function) -> bool:
    target = assignment.parts[0]
    earlier = body.body.node.start_byte, target.node.start_byte
    return target.shape == "member" and target.text.encode() in body.file.code(*earlier)
