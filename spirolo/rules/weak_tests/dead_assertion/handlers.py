"""Finds the error handlers of tests, in each form that they take."""

from __future__ import annotations

from collections.abc import Iterator

from spirolo.model.declarations import Declaration
from spirolo.model.rule import Suspect
from spirolo.model.source import SourceFile
from spirolo.model.statements import Function
from spirolo.rules import flow
from spirolo.rules.weak_tests.dead_assertion import only_in_handler, swallowed


def find(file: SourceFile) -> Iterator[Suspect]:
    if not file.contains(b"except", b"catch", b"suppress"):
        return
    for test in file.tests:
        for function in test.function.descendants() if test.function else ():
            yield from filter(None, _in_function(function, test))


def _in_function(function: Function, test: Declaration) -> Iterator[Suspect | None]:
    guarding = [step for step in function.steps if step.kind in ("try", "with")]
    for step in guarding if guarding and _runs_with_the_test(function, test.function) else ():
        if step.kind == "try":
            yield swallowed.by_try(step) or only_in_handler.of_try(step, test)
        elif step.kind == "with" and not step.checks:
            yield swallowed.by_suppress(step)
    call = function.passed_to
    if call and call.method == "catch":
        yield swallowed.by_catch(call, function) or only_in_handler.of_catch(call, function, test)


def _runs_with_the_test(function: Function, body: Function | None) -> bool:
    """Other inner functions are stand-ins and workers, whose errors are part of the scene."""
    call = function.passed_to
    is_iterated = call is not None and call.method in ("forEach", "step")
    return function is body or is_iterated or flow.ends_by_callback(function)
