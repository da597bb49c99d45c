"""What a JavaScript module mock names, and what its factory does."""

from __future__ import annotations

from spirolo.model.statements import Function, Step
from spirolo.rules import flow
from spirolo.rules.mocking import Mock
from spirolo.rules.unused_tests.unused_mock.facts import ModuleMock, Open, site_of


def module_mock(mock: Mock) -> ModuleMock | Open:
    specifier = mock.target
    if not specifier:
        return Open(site_of(mock.call, mock.maker), "the mocked module's name is computed")
    step = mock.call.step
    factory = mock.replacement
    function = factory.function if factory else None
    is_lasting = mock.maker == "mock" and step.block is step.function.file.module.body
    hides_original = (
        is_lasting
        and function is not None
        and not function.parameter_names
        and not step.function.file.contains(b".unmock(", b".doUnmock(", b".dontMock(", b".doMock(")
    )
    is_virtual = any("virtual" in options.fields for options in mock.call.args[2:])
    is_a_guard = function is not None and _throws_or_counts(function)
    site = site_of(mock.call, specifier)
    written = function or factory
    place = written.node.byte_range if written else (0, 0)
    return ModuleMock(site, specifier, is_virtual, hides_original, is_a_guard, place)


def _throws_or_counts(factory: Function) -> bool:
    return any(step.kind == "raise" or _acts_outside(step) for step in factory.steps)


def _acts_outside(step: Step) -> bool:
    """It changes or calls something that its function does not declare."""
    value = step.value if step.kind in ("assign", "expression") else None
    if value is None or flow.declares(step):
        return False
    target = value.parts[0] if value.shape == "assign" else value
    binding = target.chain()[-1].binding
    return not (binding and binding.step and binding.step.function is step.function)
