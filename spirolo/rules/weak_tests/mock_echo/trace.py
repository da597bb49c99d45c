"""Follows a test's statements in thought, until one leaves the test's own values."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager

from msgspec import Struct

from spirolo.model.checks import Check
from spirolo.model.expressions import Expr
from spirolo.model.patterns import lazy_regex
from spirolo.model.questions import Question
from spirolo.model.statements import Binding, Block, Function, Step
from spirolo.rules import mocking
from spirolo.rules.weak_tests.mock_echo import expressions, opaque, patches, readings
from spirolo.rules.weak_tests.mock_echo.values import NotAnEchoError, Value

_INERT_DECORATOR = lazy_regex(r"(pytest\.)?mark\.|(unittest\.)?skip")
_MAKES_MOCKS = (b".fn(", b".fn<", b"ock(", b"ockModule(", b"spyOn(", b"patch", b"autospec")
_IMPORTED = lazy_regex(r"[^|]{2,}\|[^(]*")
_STEP_LIMIT = 400
_DEPTH_LIMIT = 4


class MockCall(Struct, frozen=True):
    expr: Expr
    is_by_real_name: bool
    mock: Value


class Trace:
    """Raises `NotAnEchoError` where project code may come between a value and its check."""

    def __init__(self, test: Function, checks: list[Check]) -> None:
        self.test = test
        self.file = test.file
        self.is_python = test.file.language == "python"
        self.checks = {check.node.id: check for check in checks}
        self.unjudged = set(self.checks)
        self.names: dict[Binding, Value] = {}
        self.modules = Value("foreign")
        self.environment = Value("foreign")
        self.exposed: list[Value] = []
        self.mock_calls: list[MockCall] = []
        self.set_up: list[Expr] = []  # Where project code runs before anything is read back.
        self.acts: list[Expr] = []  # The calls of the set-up whose results are unused.
        self.operations: list[Expr] = []  # The operators and builtins among the set-up.
        self.thrown: Value | None = None
        self.needs: list[Question] = []
        self.doubt: str | None = None
        self.uses_outer_values = False
        self.is_outside = False
        self.is_checking = False
        self.is_conditional = False
        self._steps = 0
        self._depth = 0

    def follow(self) -> None:
        for decorator in self.test.decorators:
            mock = mocking.mock_made_by(decorator)
            if mock and mock.kind == "patch":
                stand_in = patches.apply(self, mock)
                if mock.parameter:
                    self.bind(mock.parameter, self.test.steps[0], stand_in)
            elif not _INERT_DECORATOR.match(decorator.text):
                raise NotAnEchoError
        self._run_block(self.test.body)
        if self.unjudged:
            raise NotAnEchoError

    def value(self, expr: Expr) -> Value:
        return expressions.evaluate(self, expr)

    def bind(self, name: str, step: Step, value: Value) -> None:
        binding = self.file.lookup(name, step)
        if binding is None:
            raise NotAnEchoError
        self.names[binding] = self._merged(self.names.get(binding), value)

    def _merged(self, old: Value | None, new: Value) -> Value:
        """What a place holds after a write that may not happen."""
        if old is None or not self.is_conditional:
            return new
        if {old.kind, new.kind} <= {"scalar", "computed"}:
            return Value("computed")
        raise NotAnEchoError

    def is_local(self, binding: Binding) -> bool:
        step = binding.step
        return step is not None and self.test in step.function.ancestors()

    def note_mock_call(self, call: Expr, mock: Value) -> None:
        if mock.kind == "foreign" and not self.file.contains(*_MAKES_MOCKS):
            self.doubt = f"`{call.base.brief}` is made in another file, and may be what is tested"
        is_by_real_name = not self.is_conditional and _is_by_real_name(call, mock)
        self.mock_calls.append(MockCall(call, is_by_real_name, mock))

    def run_project_code(self, expr: Expr, given: list[Value]) -> None:
        """Allowed only while the test is still being set up."""
        for value in given:
            if not self.is_outside:
                opaque.release_callbacks(self, value)
            value.hand_over()
        if self.is_outside:
            return
        if self.mock_calls or len(self.unjudged) < len(self.checks):
            raise NotAnEchoError
        self.set_up.append(expr)
        self.environment.replaced.clear()
        for mock in self.exposed:
            for part in list(mock.contents(of_mocks=True)):
                part.is_exposed = True
                if part.is_data or part.kind == "function":
                    part.hand_over()

    def call(self, callee: Value, args: list[Value]) -> Value:
        """Run a function that is written in the test file."""
        source = callee.source
        if callee.kind != "function" or source is None or self._depth >= _DEPTH_LIMIT:
            raise NotAnEchoError
        function = source.function
        if function is None:
            return expressions.result_of_lambda(self, source)
        if function.kind != "function" or function.decorator_nodes:
            raise NotAnEchoError
        self._pass(function, args)
        was_checking, self.is_checking = self.is_checking, False
        self._depth += 1
        result = self._run_block(function.body)
        self._depth -= 1
        self.is_checking = was_checking
        return result or Value("scalar")

    def _pass(self, function: Function, args: list[Value]) -> None:
        for position, name in enumerate(function.parameter_names if function.steps else ()):
            if binding := self.file.lookup(name, function.steps[0]):
                self.names[binding] = args[position] if position < len(args) else Value("foreign")
        if function.parameters and re.search(rb"\*|\.\.\.", function.parameters.text or b""):
            for value in args:
                value.hand_over()
            for parameter in (function.body.bindings or {}).values():
                self.names.pop(parameter, None)

    def _run_block(self, block: Block) -> Value | None:
        """Gives what the block returns, if it may."""
        result = None
        for step in block.steps:
            self._steps += 1
            if self._steps > _STEP_LIMIT:
                raise NotAnEchoError
            if returned := self._run(step):
                result = _either(result, returned)
        return result

    def _run(self, step: Step) -> Value | None:
        kind = step.kind
        if kind == "assert":
            readings.judge(self, step.checks[0])
        elif kind == "assign":
            for value in step.values:
                self.value(value)
        elif kind in ("expression", "return"):
            return self._run_expression(step)
        elif kind == "raise" and (error := step.value) and self._depth:
            self.thrown = self.value(error)
        elif kind == "with":
            return self._run_with(step)
        elif kind in ("if", "try"):
            return self._run_branches(step)
        elif kind == "loop":
            self._run_loop(step)
        elif kind == "import":
            expressions.import_now(self, step)
        elif kind not in ("pass", "define") or step.heads:
            raise NotAnEchoError
        return None

    def _run_expression(self, step: Step) -> Value | None:
        expr, before = step.value, len(self.set_up)
        value = self.value(expr) if expr else Value("scalar")
        if expr and value.kind == "foreign":
            last = expr.unawaited()
            if last.shape != "call":
                raise NotAnEchoError
            if any(e.node == last.node for e in self.set_up[before:]):
                # With its result unused, project code may be the act or a checking helper.
                if not _is_plain(step, self.test) or step.kind == "return" or self.exposed:
                    raise NotAnEchoError
                self.acts.append(last)
        return value if step.kind == "return" else None

    def _run_with(self, step: Step) -> Value | None:
        raising = []
        with patches.undone_afterwards() as applied:
            for head, expr in zip(step.heads, step.values, strict=True):
                mock = mocking.mock_made_by(expr)
                if check := self.checks.get(expr.node.id):
                    entered, self.thrown = Value("record"), None
                    raising.append((check, entered))
                elif mock and mock.needs_starting:
                    entered = patches.apply(self, mock, applied)
                else:
                    entered = self._enter(expr)
                if alias := head.child_by_field_name("alias"):
                    self.bind(self.file.text(alias), step, entered)
            result = self._run_block(step.blocks[0])
        for check, caught in raising:
            readings.judge(self, check)
            caught.members = dict.fromkeys(("value", "exception"), self.thrown or Value("foreign"))
        return result

    def _enter(self, expr: Expr) -> Value:
        manager = self.value(expr)
        if expr.shape == "call" and expr.base.origin == "builtins.open":
            return manager
        if manager.kind != "mock":
            raise NotAnEchoError
        name = "__aenter__" if expr.step.node.children[0].type == "async" else "__enter__"
        enter = expressions.member(self, manager, name)
        if "side_effect" in enter.members or enter.kind != "mock":
            raise NotAnEchoError
        return expressions.member(self, enter, "return_value")

    def _run_branches(self, step: Step) -> Value | None:
        if any(self.value(condition).is_foreign for condition in step.values):
            raise NotAnEchoError
        result = None
        for block in step.blocks:
            if block.caught_as and block.steps:
                self.bind(block.caught_as, block.steps[0], self.thrown or Value("foreign"))
            with self._maybe(block.role != "body"):
                returned = self._run_block(block)
            result = _either(result, returned) if returned else result
        return result

    def _run_loop(self, step: Step) -> None:
        target, values, body = step.node.child_by_field_name("left"), step.values, step.blocks[0]
        items = self.value(values[0]) if target and len(values) == 1 else None
        if not (target and items and items.kind == "list" and body.steps) or step.blocks[1:]:
            raise NotAnEchoError
        for item in list(items.members.values()):
            self.bind(self.file.text(target), body.steps[0], item)
            self._run_block(body)

    @contextmanager
    def _maybe(self, is_conditional: bool) -> Iterator[None]:
        before = self.is_conditional
        self.is_conditional = before or is_conditional
        yield
        self.is_conditional = before


def _is_plain(step: Step, test: Function) -> bool:
    """It stands in the test's own body, or in a block that only holds a file open."""
    owner = step.block.owner
    if owner and owner.kind == "with" and all(v.method == "open" for v in owner.values):
        return _is_plain(owner, test)
    return step.block is test.body


def _is_by_real_name(call: Expr, mock: Value) -> bool:
    """And not through the variable that holds the mock."""
    root = call.chain()[-1]
    if "mock" not in root.name.lower() and _IMPORTED.fullmatch(root.origin or ""):
        return True
    is_imported = root.binding is not None and root.binding.kind == "import"
    return mock.stands_in and (is_imported or call.base.shape != "name")


def _either(one: Value | None, other: Value) -> Value:
    if one is None:
        return other
    if one.is_foreign or other.is_foreign:
        raise NotAnEchoError
    return Value("computed")
