"""What a test sees under the names that it does not set itself."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from spirolo.model.expressions import Expr
from spirolo.model.patterns import lazy_regex
from spirolo.model.source import SourceFile
from spirolo.model.statements import Binding
from spirolo.rules import mocking, places
from spirolo.rules.weak_tests.mock_echo import expressions, library, patches
from spirolo.rules.weak_tests.mock_echo.values import NotAnEchoError, Value

if TYPE_CHECKING:
    from spirolo.rules.weak_tests.mock_echo.trace import Trace

_RESET = lazy_regex(rb"[\w.]*\.mock(Clear|Reset)\(")
_REPROGRAMMED = rb"\b%s\b[^\n;]{0,60}\s*\.mock(Impl|Return|Resolved|Rejected)"


def named(trace: Trace, name: Expr, binding: Binding | None) -> Value:
    if binding is None:
        if library.CONSTANTS.fullmatch(name.origin or ""):
            return Value("scalar", name)
        return expressions.member(trace, trace.modules, f"<{name.name}>")
    if binding.kind == "import" and binding.origin and binding.writes == 1:
        return _imported(trace, name, binding, binding.origin)
    value = binding.value
    if value is None or binding.writes != 1 or trace.is_local(binding):
        return Value("foreign", name)
    trace.names[binding] = Value("foreign", name)  # What a value that names itself gets.
    found = _made_outside(trace, value)
    for key in binding.path:
        found = expressions.member(trace, found, key)
    if found.kind == "foreign":
        return found
    if found.kind == "function" or (found.kind != "scalar" and _is_shared(binding, trace.file)):
        return Value("foreign", name)
    trace.uses_outer_values = True
    patches.expose(trace, found)
    return found


def module(trace: Trace, specifier: str) -> Value:
    """A JavaScript module, with the mocks that a factory plainly puts in it."""
    key = f"|{specifier}"
    if key not in trace.modules.members:
        exports = trace.modules.members[key] = Value("foreign")
        exports.members.update(_mocked_exports(trace, specifier))
    return trace.modules.members[key]


def _imported(trace: Trace, name: Expr, binding: Binding, origin: str) -> Value:
    if library.CONSTANTS.fullmatch(origin):
        return Value("scalar", name)
    # A Python import took its value before any patch of the test.
    value = trace.modules if trace.is_python else module(trace, origin)
    for key in origin.split(".") if trace.is_python else binding.path:
        value = value.members.setdefault(key, Value("foreign", name))
    return value


def _made_outside(trace: Trace, expr: Expr, *, is_factory: bool = False) -> Value:
    was_outside, trace.is_outside = trace.is_outside, True
    was_checking, trace.is_checking = trace.is_checking, False
    try:
        value = trace.value(expr)
        return trace.call(value, []) if is_factory else value
    except NotAnEchoError:
        return Value("foreign", expr)
    finally:
        trace.is_outside, trace.is_checking = was_outside, was_checking


def _is_shared(binding: Binding, file: SourceFile) -> bool:
    """A hook, a helper or a factory mentions it, and may hand it to the project."""
    name, source = binding.name.encode(), file.source
    mentions = 0
    for offset in places.word_offsets(source, name, 0, len(source)):
        node = file.root.descendant_for_byte_range(offset, offset + 1)
        step = places.step_at(file, offset)
        if node is None or step is None or file.test_at(node) or _RESET.match(source, offset):
            continue
        is_bare_declaration = step.kind == "assign" and b"=" not in (step.node.text or b"")
        if node.type.endswith("identifier") and not is_bare_declaration:
            mentions += file.lookup(binding.name, step) is binding
    return mentions > 1


def _mocked_exports(trace: Trace, specifier: str) -> dict[str, Value]:
    file = trace.file
    if not file.contains(b".mock(") or file.contains(b"nmock(", b"doMock("):
        return {}
    factories = [
        mock.replacement
        for mock in mocking.mocks_in(file)
        if mock.kind == "module" and mock.target == specifier
    ]
    if len(factories) != 1 or factories[0] is None:
        return {}
    made = _made_outside(trace, factories[0], is_factory=True)
    exports = made.members if made.kind == "record" else {}
    for holder in list(made.contents()):
        for key, value in list(holder.members.items()):
            if value.kind == "function" or (value.kind == "mock" and _is_reprogrammed(key, file)):
                holder.members[key] = Value("foreign", value.source)
            holder.members[key].stands_in = True
    patches.expose(trace, made)
    trace.uses_outer_values = True
    return exports


def _is_reprogrammed(name: str, file: SourceFile) -> bool:
    """Set-up elsewhere in the file may point the mock at the real code."""
    return re.search(_REPROGRAMMED % re.escape(name.encode()), file.source) is not None
