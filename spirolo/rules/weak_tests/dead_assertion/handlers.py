"""Finds the error handlers of tests, in each form that they take."""

from __future__ import annotations

from collections.abc import Iterator

from spirolo.model.rule import Doubt, Suspect
from spirolo.model.source import SourceFile
from spirolo.model.statements import Function
from spirolo.rules import flow
from spirolo.rules.weak_tests.dead_assertion import only_in_handler, swallowed


def find(file: SourceFile) -> Iterator[Suspect | Doubt]:
    return filter(None, _judged(file))


def _judged(file: SourceFile) -> Iterator[Suspect | Doubt | None]:
    for step, test in file.steps_in_tests["try"]:
        if _runs_with_the_test(step.function, test.function):
            yield swallowed.by_try(step) or only_in_handler.of_try(step, test)
    for step, test in file.steps_in_tests["with"] if file.contains(b"suppress") else ():
        if step.function is test.function:
            yield swallowed.by_suppress(step)
    for handler, test in file.functions_in_tests if file.contains(b"catch") else ():
        if flow.callback_of(handler) == "catch" and (call := handler.passed_to):
            yield swallowed.by_catch(call, handler) or only_in_handler.of_catch(call, handler, test)


def _runs_with_the_test(function: Function, body: Function | None) -> bool:
    """Other inner functions are stand-ins and workers, whose errors are part of the scene."""
    is_iterated = flow.callback_of(function) in ("forEach", "step")
    return function is body or is_iterated or flow.ends_by_callback(function)
