"""The value of an expression in a test that is being followed."""

from __future__ import annotations

from typing import TYPE_CHECKING

from spirolo.model.expressions import SCALARS, Expr
from spirolo.model.statements import Binding, Step
from spirolo.rules import mocking
from spirolo.rules.weak_tests.mock_echo import (
    calls,
    environment,
    library,
    opaque,
    outer,
    patches,
    readings,
)
from spirolo.rules.weak_tests.mock_echo.values import (
    NotAnEchoError,
    Value,
    collection,
    computed_from,
    listed,
)

if TYPE_CHECKING:
    from spirolo.rules.weak_tests.mock_echo.trace import Trace

_OUTCOMES = ("return_value", "side_effect")


def evaluate(trace: Trace, expr: Expr) -> Value:
    shape = expr.shape
    if environment.is_holder(expr):
        return trace.environment
    if shape == "name":
        return _named(trace, expr)
    if shape in SCALARS:
        return Value("scalar", expr, text=expr.string if shape == "string" else expr.text)
    if shape in ("call", "member") and (check := trace.checks.get(expr.node.id)):
        readings.judge(trace, check)
        return Value("scalar")
    match shape:
        case "call" | "new":
            return calls.evaluate(trace, expr)
        case "member" | "index":
            return member(trace, trace.value(expr.base), _key(trace, expr))
        case "await":
            awaited = trace.value(expr.base)
            if awaited.kind == "foreign" and expr.base.shape != "call":
                raise NotAnEchoError
            return awaited
        case "assign":
            return _assign(trace, expr)
        case "function":
            return Value("function", expr)
        case "list" | "tuple" | "set":
            return listed(map(trace.value, expr.parts), expr)
        case "dict":
            return _record(trace, expr)
        case "compare" | "not" | "and" | "or" if trace.is_checking:
            return readings.condition(trace, expr)
        case "unary" if expr.operator == "typeof" or expr.base.shape == "number":
            return readings.fact_about([trace.value(expr.base)], is_shallow=True)
        case "binary" | "template":
            return opaque.operation(trace, expr, list(map(trace.value, _operands(trace, expr))))
        case "compare" | "not" | "and" | "or" | "ternary":
            return computed_from([trace.value(part) for part in _operands(trace, expr)])
    if expr.node.type.endswith(("_comprehension", "generator_expression")):
        return opaque.run(trace, expr, opaque.named_in(trace, expr))
    raise NotAnEchoError


def member(trace: Trace, owner: Value, key: str) -> Value:
    cls = owner.maker if trace.is_python else owner.maker and owner.maker.members.get("prototype")
    if (
        known := owner.replaced.get(key)
        or (cls and cls.replaced.get(key))
        or owner.members.get(key)
    ):
        return known
    is_record = key in library.CALL_COUNTS or key in library.CALL_RECORDS
    if owner.calls and is_record:
        return readings.call_record(owner, key)
    if owner.kind in ("foreign", "mock"):
        is_made_up = owner.kind == "mock" and trace.is_python and key != "__class__"
        made = Value("mock" if is_made_up and not is_record else "foreign", owner.source)
        made.is_exposed = owner.is_exposed
        return made if is_record else owner.members.setdefault(key, made)
    if key == "length" and owner.kind in ("list", "scalar"):
        return Value("scalar", text=str(len(owner.members)) if owner.is_data else None)
    if owner.kind == "record" and not trace.is_python and key not in ("constructor", "__proto__"):
        return Value("scalar", text="undefined")
    return Value("foreign")


def result_of_lambda(trace: Trace, source: Expr) -> Value:
    body = source.node.child_by_field_name("body")
    result = trace.file.expression(body, source.step) if body else None
    if result is None or (source.node.child_by_field_name("parameters") and not result.is_literal):
        raise NotAnEchoError
    return trace.value(result)


def import_now(trace: Trace, step: Step) -> None:
    """An import inside a Python test sees the patches that are active."""
    trace.set_up.append(trace.file.expression(step.node, step))
    for word in trace.file.text(step.node).replace(",", " ").replace(".", " ").split():
        binding = trace.file.lookup(word.strip("()"), step)
        if binding and binding.kind == "import" and binding.origin and binding.writes == 1:
            trace.names.setdefault(binding, patches.at_path(trace, binding.origin))


def _named(trace: Trace, expr: Expr) -> Value:
    binding = expr.binding
    if binding and (known := trace.names.get(binding)):
        return known
    if binding and binding.function and trace.is_local(binding):
        if binding.function.kind == "class":
            raise NotAnEchoError
        return Value("function", expr)
    value = outer.named(trace, expr, binding)
    if binding:
        trace.names[binding] = value
    return value


def _operands(trace: Trace, expr: Expr) -> list[Expr]:
    if expr.shape != "template" or not trace.is_python:
        return [part for part in expr.parts if part.node.type != "escape_sequence"]
    holes = [part for part in expr.parts if part.node.type in ("interpolation", "string")]
    return [hole.parts[0] if hole.shape == "other" else hole for hole in holes]


def _key(trace: Trace, access: Expr) -> str:
    if access.shape == "member":
        return access.name
    parts = access.parts
    key = trace.value(parts[1]).text if len(parts) == 2 else None
    if key is None:
        raise NotAnEchoError
    return key


def _record(trace: Trace, expr: Expr) -> Value:
    items: list[tuple[str, Value]] = []
    for node in expr.node.named_children:
        if node.type == "comment":
            continue
        item = trace.file.expression(node, expr.step)
        key, value = node.child_by_field_name("key"), node.child_by_field_name("value")
        if item.shape == "name":
            items.append((item.name, trace.value(item)))
        elif item.shape == "spread" and (spread := trace.value(item.base)).kind == "record":
            items += spread.members.items()
        elif item.shape == "function" and (name := node.child_by_field_name("name")):
            if name.start_byte != node.start_byte and node.children[0].type != "async":
                raise NotAnEchoError  # An accessor or a generator.
            items.append((trace.file.text(name), trace.value(item)))
        elif key and value:
            named = trace.file.expression(key, expr.step)
            text = named.text if key.type == "property_identifier" else trace.value(named).text
            if text is None:
                return opaque.run(trace, expr, opaque.named_in(trace, expr))
            items.append((text, trace.value(trace.file.expression(value, expr.step))))
        else:
            raise NotAnEchoError
    return collection("record", expr, items)


def _assign(trace: Trace, expr: Expr) -> Value:
    target, *rest = expr.parts
    if expr.operator:
        value = computed_from([trace.value(part) for part in expr.parts])
    else:
        value = trace.value(rest[-1]) if rest else Value("scalar")
    if target.shape in ("member", "index"):
        _set_member(trace, target, value, rest[-1] if rest else target)
    elif target.shape == "name":
        _set_name(trace, target, value)
    elif trace.is_python and all(part.shape == "name" for part in target.parts):
        for position, part in enumerate(target.parts):
            _set_name(trace, part, member(trace, value, str(position)))
    elif trace.is_python or expr.node.type != "variable_declarator" or expr.step.heads[1:]:
        raise NotAnEchoError
    else:
        for binding in (expr.step.block.bindings or {}).values():
            if binding.step is expr.step:
                trace.names[binding] = _destructured(trace, binding, value)
    return value


def _destructured(trace: Trace, binding: Binding, value: Value) -> Value:
    if binding.value_node is None:
        if value.kind != "foreign":
            raise NotAnEchoError
        return Value("foreign")
    for key in binding.path:
        value = member(trace, value, key)
    return value


def _set_name(trace: Trace, target: Expr, value: Value) -> None:
    binding = target.binding
    if (
        binding
        and not trace.is_python
        and binding is trace.file.lookup(target.name, _around(trace))
    ):
        # Hooks and module mocks see a variable of the suite.
        patches.expose(trace, value)
    trace.bind(target.name, target.step, value)


def _around(trace: Trace) -> Step:
    if trace.test.step is None:
        raise NotAnEchoError
    return trace.test.step


def _set_member(trace: Trace, target: Expr, value: Value, written: Expr) -> None:
    owner, key = trace.value(target.base), _key(trace, target)
    if owner is trace.environment:
        environment.write(trace, key, value)
    elif owner.kind != "foreign" or (trace.is_python and key in _OUTCOMES):
        if owner.kind in ("scalar", "computed", "function") or trace.is_conditional:
            raise NotAnEchoError
        owner.store(key, value)
        if owner.kind == "foreign":
            patches.expose(trace, owner)
    elif value.kind == "mock":
        if not mocking.mock_made_by(mocking.unconfigured(written)):
            trace.doubt = f"a setter may stand between `{target.brief}` and the mock assigned to it"
        patches.install(trace, owner, key, value)
    else:
        trace.run_project_code(target, [value])
        owner.members.pop(key, None)
        owner.replaced.pop(key, None)
