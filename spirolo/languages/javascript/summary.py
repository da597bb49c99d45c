"""What other files need to know about a JavaScript module.

The members of a function are the tests that it declares.
"""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterator

from spirolo.languages.fed_tests import fed_to_runner
from spirolo.languages.javascript.declarers import GLOBALS, declarer_of, forwarded_by
from spirolo.languages.javascript.statements import Chain
from spirolo.languages.javascript.values import gives_promise
from spirolo.languages.trees import children, field, text
from spirolo.model.expressions import Expr
from spirolo.model.patterns import lazy_regex
from spirolo.model.questions import THIS_FILE
from spirolo.model.records import Definition, SuiteCall, Summary
from spirolo.model.runners import RUNNER_MODULES
from spirolo.model.source import SourceFile
from spirolo.model.statements import Function, Step

_VALUE = Definition("value")
_RUNNER_GLOBALS = {
    "cy": "cypress",
    "Cypress": "cypress",
    "Deno": "deno",
    "QUnit": "qunit",
    "vi": "vitest",
    "jest": "jest",
    "jasmine": "jasmine",
    "before": "mocha",
    "after": "mocha",
}
_COMMONJS_EXPORT = lazy_regex(r"(?:module\.)?exports(?:\.(\w+))?")


def summarize(file: SourceFile, chains: list[Chain]) -> Summary:
    names: dict[str, Definition] = {}
    stars: list[str] = []
    for name, binding in (file.module.body.bindings or {}).items():
        if binding.origin is not None:
            names[name] = Definition("alias", target=f"{binding.origin}|{'.'.join(binding.path)}")
        elif binding.function:
            names[name] = _defined(binding.function)
        else:
            value = binding.value if binding.writes == 1 else None
            names[name] = _valued(value, binding.path) if value else _VALUE
    for step in file.module.body.steps:
        for name, definition in _exports(step):
            if name == "*":
                stars.append(definition.target.rpartition("|")[0])
            elif definition.target != f"{THIS_FILE}|{name}":
                names[name] = definition
    hints = _runner_hints(file, chains, names)
    return Summary(
        names,
        tuple(stars),
        hints,
        fed_to_runner(file),
        tuple(_suite_calls(file, chains)),
    )


def _suite_calls(file: SourceFile, chains: list[Chain]) -> Iterator[SuiteCall]:
    suites = {suite.function: suite for suite in (file.root_suite, *file.suites)}
    known = file.module.body.bindings or {}
    for chain in chains:
        if chain.root not in known or chain.root in GLOBALS or chain.step.function not in suites:
            continue
        suite = suites[chain.step.function]
        call = file.expression(chain.node, chain.step).unawaited()
        origin = call.base.origin if call.shape == "call" else None
        if not origin or "()" in origin or origin.rpartition("|")[0] in RUNNER_MODULES:
            continue
        if not _is_in_a_shared_suite(chain.step.function):
            yield SuiteCall(suite.name, file.line_of(chain.node.start_byte), origin)


def _is_in_a_shared_suite(function: Function) -> bool:
    """It runs only when something calls the module-level function around it."""
    around = list(function.ancestors())
    return len(around) > 1 and around[-2].passed_to_node is None


def _tests_in(function: Function) -> dict[str, Definition] | None:
    file, node = function.file, function.node
    first = bisect_left(file.tests, node.start_byte, key=lambda test: test.node.start_byte)
    last = bisect_left(file.tests, node.end_byte, key=lambda test: test.node.start_byte)
    lines = (file.line_of(test.node.start_byte) for test in file.tests[first:last])
    # Titles may repeat, so the lines tell the tests apart.
    return {str(line): Definition("test", line) for line in lines} or None


def _runner_hints(
    file: SourceFile, chains: list[Chain], names: dict[str, Definition]
) -> tuple[str, ...]:
    modules = [definition.target.rpartition("|")[0] for definition in names.values()]
    hints = [RUNNER_MODULES[m] for m in modules if m in RUNNER_MODULES]
    used = {
        chain.root
        for chain in chains
        if chain.root in _RUNNER_GLOBALS and not file.lookup(chain.root, chain.step)
    }
    hints += [runner for name, runner in _RUNNER_GLOBALS.items() if name in used]
    if "chai" in modules:
        hints.append("mocha")
    return tuple(dict.fromkeys(hints))


def _valued(value: Expr, path: tuple[str, ...] = ()) -> Definition:
    if not path and (function := value.function):
        return _defined(function)
    if value.method == "mergeTests" and value.args:
        value = value.args[0]
    declarer = declarer_of(value) if value.shape == "ternary" else None
    origin = declarer.origin if declarer else value.origin
    if origin is None:
        return _VALUE
    target = ".".join([origin, *path]).replace("|.", "|")
    return Definition("alias", target=target)


def _defined(function: Function) -> Definition:
    if function.kind == "class":
        members = {child.name: _defined(child) for child in function.children if child.name}
        return Definition("class", members=members)
    if declarer := forwarded_by(function):
        return Definition("alias", target=declarer.origin)
    asserts = any(check.is_real and check.style != "wait" for check in function.all_checks())
    origins = () if asserts else function.called_origins()
    return Definition(
        "function",
        is_async=gives_promise(function),
        asserts=asserts,
        calls=tuple(origin for origin in origins if not origin.startswith("|")),
        members=_tests_in(function),
    )


def _exports(step: Step) -> Iterator[tuple[str, Definition]]:
    """Exports under a name that no declaration has. `*` stands for a whole module."""
    if step.node.type == "export_statement":
        yield from _module_exports(step)
    elif step.kind == "assign" and step.heads[0].type == "assignment_expression":
        # In broken code, an error may stand between the two sides.
        target, *_, value = step.values[0].parts
        match = _COMMONJS_EXPORT.fullmatch(target.text)
        if match and value.shape == "dict" and not match[1]:
            yield from ((name, _valued(item)) for name, item in value.fields.items())
        elif match:
            definition = _valued(value)
            yield match[1] or ("*" if definition.target.endswith("|") else "default"), definition


def _module_exports(step: Step) -> Iterator[tuple[str, Definition]]:
    node = step.node
    source = node.child_by_field_name("source")
    module = text(source)[1:-1] if source else THIS_FILE
    kinds = {child.type: child for child in node.children}
    if "default" in kinds:
        declared = next((c for c in step.function.children if c.step is step), None)
        if value := step.value:
            yield "default", _valued(value)
        else:
            yield "default", _defined(declared) if declared else _VALUE
    elif clause := kinds.get("export_clause"):
        for specifier in children(clause):
            original = field(specifier, "name")
            name = text(specifier.child_by_field_name("alias") or original)
            yield name, Definition("alias", target=f"{module}|{text(original)}")
    elif source:
        namespace = kinds.get("namespace_export")
        name = text(namespace.children[-1]) if namespace else "*"
        yield name, Definition("alias", target=f"{module}|")
