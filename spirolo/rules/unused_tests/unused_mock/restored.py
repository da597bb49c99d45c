"""JavaScript spies that are restored before any code can meet them."""

from __future__ import annotations

from collections.abc import Iterator

from spirolo.model.patterns import lazy_regex
from spirolo.model.statements import Function, Step
from spirolo.rules.flow import callback_of
from spirolo.rules.mocking import Mock, mock_made_by, mocks_in
from spirolo.rules.places import word_offsets
from spirolo.rules.unused_tests.unused_mock.facts import EarlySpy, Idle
from spirolo.rules.unused_tests.unused_mock.handles import uses_of_handle
from spirolo.rules.unused_tests.unused_mock.inert import are_inert
from spirolo.rules.unused_tests.unused_mock.undone import undone

_RESTORES_ALL = lazy_regex(r"(jest|vi)\.restoreAllMocks\(\);?")
_HOOKS = frozenset({"beforeAll", "beforeEach", "afterEach", "afterAll"})
_EARLY = "Make the spy in `beforeEach`, after mocks are restored."


def restored_early(mock: Mock) -> Idle | EarlySpy | None:
    step = mock.call.step
    if step.kind not in ("assign", "expression"):
        return None
    if step.function.file.contains(b"estore") and (idle := _restored_at_once(mock)):
        return idle
    return _restored_before_the_tests(mock) if mock.maker == "spyOn" else None


def _restored_before_the_tests(mock: Mock) -> Idle | EarlySpy | None:
    """A spy that is made once, outside any test, is gone when the first test starts."""
    step = mock.call.step
    function, file = step.function, step.function.file
    suite = function.parent if callback_of(function) == "beforeAll" else function
    suites = [each.function for each in (file.root_suite, *file.suites) if each.function]
    if suite is None or suite not in suites or not are_inert([step], mock):
        return None
    if not all(_only_declares(other, mock) for other in _before_the_tests(step, suites)):
        return None
    if (handle := mock.handle) and "other" in uses_of_handle(mock, handle):
        return None
    for hook in _hooks("beforeEach", list(suite.ancestors()))[:1]:
        if hook.steps and _restores(hook.steps[0], mock):
            return undone(mock, "`beforeEach` restores it before the first test", _EARLY)
    return EarlySpy(undone(mock, "`restoreMocks` restores it before the first test", _EARLY))


def _before_the_tests(step: Step, suites: list[Function]) -> Iterator[Step]:
    """What may run between the statement and the first test."""
    yield from step.following()
    if step.function in suites:
        after = step.node.end_byte
        yield from (s for suite in suites for s in suite.steps if s.node.start_byte >= after)
    for hook in _hooks("beforeAll", suites):
        yield from hook.steps if hook is not step.function else ()


def _only_declares(step: Step, mock: Mock) -> bool:
    if step.kind == "define":
        return step.node.type == "function_declaration"
    value = step.value if step.kind == "expression" else None
    if value and (value.method in _HOOKS or step in step.function.file.declared_at):
        is_plain = value.base.shape == "name"  # A table is worked out at once.
        return is_plain and all(arg.shape in ("string", "function", "number") for arg in value.args)
    made = mock_made_by(value) if value else None
    return (made is not None and made.kind == "module") or are_inert([step], mock)


def _hooks(name: str, suites: list[Function]) -> list[Function]:
    """In the order that they run, if the suites are given from the inside out."""
    hooks = (child for suite in reversed(suites) for child in suite.children)
    return [hook for hook in hooks if callback_of(hook) == name]


def _restored_at_once(mock: Mock) -> Idle | None:
    step = mock.call.step
    for later in step.later:
        if later.kind == "expression" and _restores(later, mock):
            if not are_inert([step], mock) or _fetches_an_earlier_spy(mock, later):
                return None
            return undone(mock, "it is restored before any other code runs", "Restore it later.")
        if later.checks or not are_inert([later], mock):
            break
    return None


def _fetches_an_earlier_spy(mock: Mock, restoring: Step) -> bool:
    """Spying again gives the spy that is in place, so that restoring it ends that one."""
    step = mock.call.step
    file = step.function.file
    is_given_settings = file.source[mock.call.node.end_byte : step.node.end_byte].strip(b"; \n")
    if is_given_settings or step.later[0] is not restoring:
        return False
    if _RESTORES_ALL.fullmatch(file.text(restoring.node)):
        return False
    later = (restoring.node.end_byte, step.function.node.end_byte)
    is_used_later = any(word_offsets(file.source, (mock.handle or "").encode(), *later))
    return not is_used_later or any(
        other.member == mock.member
        and other.call.step is not step
        and not file.test_at(other.call.node)
        for other in mocks_in(file)
    )


def _restores(step: Step, mock: Mock) -> bool:
    code = step.function.file.text(step.node)
    if mock.library in ("jest", "vi") and _RESTORES_ALL.fullmatch(code):
        return True
    return code.rstrip(";") in (f"{mock.handle}.mockRestore()", f"{mock.handle}.restore()")
