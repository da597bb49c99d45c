"""Questions about what statements do and where their values go."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from functools import wraps
from typing import TYPE_CHECKING, TypeVar

from msgspec import Struct

from spirolo.model.patterns import lazy_regex
from spirolo.model.questions import Asserts, Needs

if TYPE_CHECKING:
    from tree_sitter import Node

    from spirolo.model.checks import Check
    from spirolo.model.expressions import Expr
    from spirolo.model.statements import Function, Step

_Derived = TypeVar("_Derived")
_LOGGERS = lazy_regex(r"_*(console|log|logger|logging|traceback|warnings|debug)", re.IGNORECASE)
_PURE_BUILTINS = frozenset(
    {"len", "str", "repr", "int", "isinstance", "type", "list", "tuple", "set", "sorted"}
)
_PURE_METHODS = frozenset({"lower", "upper", "strip", "startswith", "endswith"})
_NAMED_AS_A_CHECK = lazy_regex(r"_*(assert|expect|check|verify|validate|ensure|should)")
_IGNORES_RESULT = frozenset({"forEach", "waitFor", "act", "setTimeout", "step"})


class Checking(Struct, frozen=True):
    """A check, or a call to a helper that makes one if `needs` hold."""

    node: Node
    needs: Needs = ()


def once_a_function(derive: Callable[[Function], _Derived]) -> Callable[[Function], _Derived]:
    """Keeps the result on the function's file, as `once_a_file` does."""

    @wraps(derive)
    def kept(function: Function) -> _Derived:
        derived, key = function.file.derived, (derive, function)
        if key not in derived:
            derived[key] = derive(function)
        result: _Derived = derived[key]
        return result

    return kept


@once_a_function
def callback_of(function: Function) -> str:
    """The last name of the call that it is written as an argument of, else empty."""
    call = function.passed_to
    return call.method if call else ""


def steps_within(function: Function) -> list[Step]:
    """Its statements and those of the functions inside it."""
    return [step for inner in function.descendants() for step in inner.steps]


def calls_in(steps: Iterable[Step]) -> list[Expr]:
    return [part for step in steps for part in step.expressions() if part.shape == "call"]


def functions_in(step: Step) -> list[Function]:
    """Those that are written directly in it."""
    return _children_by_step(step.function).get(step, [])


@once_a_function
def _children_by_step(function: Function) -> dict[Step | None, list[Function]]:
    found: dict[Step | None, list[Function]] = {}
    for child in function.children:
        found.setdefault(child.step, []).append(child)
    return found


def statement_calls(steps: Iterable[Step]) -> Iterator[Expr]:
    return filter(None, map(statement_call, steps))


def statement_call(step: Step) -> Expr | None:
    """The call that is the whole statement, awaited or not."""
    value = step.value if step.kind in ("expression", "return") else None
    call = value.unawaited() if value else None
    return call if call and call.shape == "call" else None


def is_dropped(expr: Expr) -> bool:
    """It is not awaited, and is a whole statement or the value of a name that nothing reads."""
    value = _unread_value(expr.step)
    if value is None or value.shape == "await":
        return False
    gathered = value.args[0].parts if value.method == "all" and value.args else []
    return any(item.node == expr.node for item in (value, *gathered))


def _unread_value(step: Step) -> Expr | None:
    value = step.value if step.kind in ("expression", "assign") else None
    if value is None or step.kind == "expression":
        return value
    if not declares(step) and step.function.file.language != "python":
        return None
    name, *assigned = value.parts or [value]
    binding = name.binding
    if not assigned or binding is None or binding.step is not step or binding.writes != 1:
        return None
    function = step.function
    is_local = name.name in (step.block.bindings or function.body.bindings or ())
    is_unread = (
        function.kind == "function" and function.file.mentions(name.name, function.node) == 1
    )
    return assigned[-1] if is_local and is_unread else None


def is_unused(expr: Expr) -> bool:
    """Nothing reads its value, although it may be awaited."""
    step = expr.step
    value = step.value if step.kind in ("expression", "return") else None
    if value is None or value.unawaited().node != expr.node:
        return False
    if step.kind == "expression" or is_test_body(step.function):
        return True
    return callback_of(step.function) in _IGNORES_RESULT


def is_test_body(function: Function) -> bool:
    test = function.file.test_at(function.node)
    return test is not None and test.function is function


def rest_of_the_test(step: Step) -> Iterator[Step]:
    """What follows it, also outside the callbacks that it is in."""
    for each in _and_callers(step):
        yield from each.following()


def is_in_the_rest(step: Step, holds: Callable[[Step], object]) -> bool:
    """As `is_followed`, for the rest of the test."""
    return any(is_followed(each, holds) for each in _and_callers(step))


def is_followed(step: Step, holds: Callable[[Step], object]) -> bool:
    """By a step that it holds for. Answers are kept by `holds`, so give no lambda."""
    known: dict[Step, bool] = step.function.file.derived.setdefault((is_followed, holds), {})
    passed = []
    while (answer := known.get(step)) is None:
        passed.append(step)
        block = step.block
        if step is not block.steps[-1]:
            step = block.steps[step.position + 1]
            if answer := any(map(holds, step.walk())):
                break
        elif block.owner:
            step = block.owner
        else:
            break
    known.update(dict.fromkeys(passed, bool(answer)))
    return bool(answer)


def _and_callers(step: Step) -> Iterator[Step]:
    yield step
    function = step.function
    is_a_callback = function.passed_to_node and not is_test_body(function)
    if function.step and is_a_callback and function.file.test_at(function.node):
        yield from _and_callers(function.step)


def is_expected_to_raise(step: Step) -> bool:
    """It stands under `with raises(...)` or another check that watches it run."""
    return any(block.owner and block.owner.checks for block in step.enclosing_blocks())


def is_logging(step: Step) -> bool:
    call = statement_call(step)
    if call is None:
        return False
    receiver = call.receiver
    return _LOGGERS.fullmatch(receiver.name) is not None if receiver else call.method == "print"


def calls_code(expr: Expr) -> bool:
    """It has an effect, or calls something other than a plain builtin such as `len`."""
    return any(
        part.method not in (_PURE_METHODS if part.receiver else _PURE_BUILTINS)
        for part in expr.walk()
        if part.shape in ("call", "new", "await", "assign")
    )


def imported_name(call: Expr) -> str:
    """The callee's name where it is defined, if it is imported under another."""
    callee = call.base if call.shape == "call" else call
    origin = callee.origin if callee.shape == "name" else None
    return re.split(r"[.|]", origin)[-1] if origin else callee.name


def can_fail_the_test(step: Step) -> bool:
    """It raises, or holds a check that is not bound to pass."""
    return step.kind == "raise" or any(
        check.fixed_result is not True and not check.flaw for check in step.checks
    )


def first_real(checks: Iterable[Check]) -> Check | None:
    return next((check for check in checks if check.is_real), None)


def first_checking(steps: Iterable[Step]) -> Checking | None:
    """The first real check among the steps. With none, the first helper named as one."""
    helper_call = None
    for step in steps:
        if check := first_real(step.checks):
            return Checking(check.node)
        call = None if step.checks or helper_call else statement_call(step)
        if call is None or not _NAMED_AS_A_CHECK.match(imported_name(call)):
            continue
        if helper := call.base.function:
            helper_call = Checking(call.node) if first_real(helper.checks) else None
        elif origin := call.base.origin:
            helper_call = Checking(call.node, (Asserts(origin),))
    return helper_call


def ends_by_callback(function: Function) -> bool:
    """It runs in a JavaScript test that takes `done`, or in the executor of a promise."""
    return function.file.language != "python" and any(map(_is_given_an_end, function.ancestors()))


@once_a_function
def _is_given_an_end(function: Function) -> bool:
    return _is_executor(function) or _takes_done(function)


def _is_executor(function: Function) -> bool:
    arguments = None if function.passed_to_node or not function.parameters else function.node.parent
    holder = arguments.parent if arguments else None
    return holder is not None and holder.type == "new_expression"


def _takes_done(function: Function) -> bool:
    """Other parameters are rows, fixtures or a context. Only a callback is called or handed on."""
    file = function.file
    name = "".join(function.parameter_names[-1:])
    if not name or not is_test_body(function):
        return False
    if name in ("done", "cb", "callback"):
        return True
    body = function.body.node
    used = rb"(?<![\w$.])%s\s*[(,)]" % re.escape(name.encode())
    is_row = any(table.target.function is function for table in file.tables)
    is_context = is_row or name in ("t", "ctx", "context", "testInfo")
    return not is_context and re.search(used, file.code(*body.byte_range)) is not None


@once_a_function
def counts_its_checks(function: Function) -> bool:
    """`expect.assertions` in the test, in a hook of a suite around it, or in a helper."""
    if not function.file.contains(b"ssertions", b".plan("):
        return False
    around = set(function.ancestors())
    holders = (check.step.function for check in function.file.checks if check.claim == "counts")
    return any(f in around or (f.parent in around and not is_test_body(f)) for f in holders)


def declares(step: Step) -> bool:
    """It is JavaScript's `const`, `let` or `var`."""
    return bool(step.heads) and step.heads[0].type == "variable_declarator"
