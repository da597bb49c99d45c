"""Python patches that are undone before any code can meet them."""

from __future__ import annotations

from spirolo.model.statements import Function, Step
from spirolo.rules.mocking import Mock
from spirolo.rules.places import word_offsets
from spirolo.rules.unused_tests.unused_mock.facts import Idle, Open, site_of
from spirolo.rules.unused_tests.unused_mock.handles import (
    may_be_meant_to_raise,
    uses,
    uses_of_handle,
)
from spirolo.rules.unused_tests.unused_mock.inert import are_inert

_SET_UPS = frozenset(
    {"setUp", "asyncSetUp", "setUpClass", "setUpModule", "setup_method", "setup_class"}
    | {"setup_function", "setup_module"}
)


def undone_early(mock: Mock) -> Idle | Open | None:
    step = mock.call.step
    if not mock.needs_starting:
        return None
    if step.kind == "with":
        return _empty_block(mock)
    return _on_set_up(mock) if step.kind == "define" else None


def _empty_block(mock: Mock) -> Idle | Open | None:
    step = mock.call.step
    if not are_inert([step], mock) or mock.call.node not in (item.node for item in step.values):
        return None
    if may_be_meant_to_raise(step):
        return None
    # An empty block in a test checks that the name can be patched, or that it is put back.
    is_empty = all(inner.kind == "pass" for inner in step.blocks[0].steps)
    if is_empty and not _is_set_up(step.function):
        return None
    why = "its `with` block ends before any other code runs"
    remedy = "Run the code inside the block. In a fixture, `yield` there instead of returning."
    return _unless_handed_on(mock, mock.handle, step.function, why, remedy)


def _on_set_up(mock: Mock) -> Idle | Open | None:
    decorated = mock.call.step.node
    source = mock.call.step.function.file.source
    header = source[decorated.start_byte : mock.call.step.heads[-1].end_byte + 40]
    function = mock.decorated if b"fixture" in header or b"def set" in header else None
    if function is None or not _is_set_up(function):
        return None
    remedy = "Start the patch in the body, and stop it after the test."
    if any(_is_yield(step) for step in function.body.steps):
        message = f"`{mock.call.brief}` is undone before the generator `{function.name}` starts"
        return Idle(site_of(mock.call, mock.target or mock.maker), "undone-early", message, remedy)
    if not are_inert(function.body.steps, mock):
        return None
    why = f"it lasts only for `{function.name}`, which runs no other code"
    return _unless_handed_on(mock, mock.parameter, function, why, remedy)


def _unless_handed_on(
    mock: Mock, handle: str | None, function: Function, why: str, remedy: str
) -> Idle | Open | None:
    """The mock itself may still serve as an argument after its patch is undone."""
    replacement = mock.replacement or mock.call.fields.get("return_value")
    if replacement and replacement.shape == "name" and _is_returned(replacement.name, function):
        handle = replacement.name
    if handle is None:
        return undone(mock, why, remedy)
    is_bound_by_with = mock.call.step.kind == "with" and handle == mock.handle
    found = uses_of_handle(mock, handle) if is_bound_by_with else uses(handle, function)
    if "other" not in found or (
        _is_set_up(function) and _is_returned(handle, function) and _is_only_set_up(function)
    ):
        return undone(mock, why, remedy)
    site = site_of(mock.call, mock.target or mock.maker)
    return Open(site, "the patch is undone early, but its mock may be used by itself")


def _is_only_set_up(fixture: Function) -> bool:
    """The tests that request it do not pass its value on."""
    file = fixture.file
    if not file.tests or any("name" in decorator.fields for decorator in fixture.decorators):
        return False
    takers = (f for f in file.functions if fixture.name in f.parameter_names)
    return all("other" not in uses(fixture.name, taker) for taker in takers)


def undone(mock: Mock, why: str, remedy: str) -> Idle:
    message = f"`{mock.call.brief}` replaces nothing for the test: {why}"
    return Idle(site_of(mock.call, mock.target or mock.maker), "undone-early", message, remedy)


def _is_set_up(function: Function) -> bool:
    decorators = function.decorators
    first = decorators[0] if decorators else None
    return function.name in _SET_UPS or (
        first is not None and "fixture" in (first.method, first.name)
    )


def _is_returned(name: str, function: Function) -> bool:
    source, word = function.file.source, name.encode()
    returns = (step.node for step in function.steps if step.kind == "return")
    return any(any(word_offsets(source, word, n.start_byte, n.end_byte)) for n in returns)


def _is_yield(step: Step) -> bool:
    return step.function.file.source.startswith((b"yield ", b"yield\n"), step.node.start_byte)
