"""What other files need to know about a Python module."""

from __future__ import annotations

from spirolo.languages.fed_tests import fed_to_runner
from spirolo.languages.python import scopes
from spirolo.languages.python.values import is_async
from spirolo.languages.trees import children
from spirolo.model.records import Definition, Summary
from spirolo.model.source import SourceFile
from spirolo.model.statements import Binding, Function

_VALUE = Definition("value")


def summarize(file: SourceFile) -> Summary:
    tests = {test.function for test in file.tests}
    names = _members(file.module, tests)
    stars = tuple(name[1:] for name in names if name.startswith(scopes.STAR))
    imported = {d.target.partition(".")[0] for d in names.values() if d.kind == "alias"}
    hints = ("pytest",) if "pytest" in imported else ()
    return Summary(names, stars, hints, fed_to_runner(file) if file.tests else ())


def _members(scope: Function, tests: set[Function | None]) -> dict[str, Definition]:
    return {name: _definition(binding, tests) for name, binding in scopes.bindings(scope).items()}


def _definition(binding: Binding, tests: set[Function | None]) -> Definition:
    function = binding.function
    if function is None:
        return _alias(binding)
    line = function.file.line_of(function.node.start_byte)
    if function in tests:
        return Definition("test", line)
    if function.kind == "class":
        return Definition("class", line, bases=_bases(function), members=_members(function, tests))
    if not function.steps or function.name.startswith(("setUp", "tearDown", "__")):
        return Definition("function", line, is_async=is_async(function))
    asserts = any(check.is_real or check.fixed_result is False for check in function.checks)
    origins = () if asserts else function.called_origins()
    calls = tuple(origin for origin in origins if not origin.startswith("builtins"))
    return Definition("function", line, is_async=is_async(function), asserts=asserts, calls=calls)


def _alias(binding: Binding) -> Definition:
    if binding.kind == "import" and binding.origin:
        return Definition("alias", target=binding.origin)
    if binding.name.startswith(("test", "Test", "_")) or not binding.name.isupper():
        value = binding.value
        if value and value.shape == "false":
            return Definition("false")
        if value and value.shape in ("name", "member") and (origin := value.origin):
            line = value.step.function.file.line_of(value.node.start_byte)
            return Definition("alias", line, origin)
    return _VALUE


def _bases(cls: Function) -> tuple[str, ...]:
    arguments = cls.node.child_by_field_name("superclasses")
    if arguments is None or cls.step is None:
        return ()
    written = [node for node in children(arguments) if node.type != "keyword_argument"]
    bases = [cls.file.expression(node, cls.step) for node in written]
    # `Base[T]` is `Base`. A base with no origin keeps its text, and resolves to nothing.
    return tuple((b.base if b.shape == "index" else b).origin or f"?{b.brief}" for b in bases)
