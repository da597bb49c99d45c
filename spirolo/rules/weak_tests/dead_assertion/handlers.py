"""Finds the error handlers of tests, in each form that they take."""

from __future__ import annotations

from collections.abc import Iterator

from spirolo.model.rule import Suspect
from spirolo.model.source import SourceFile
from spirolo.model.statements import Function
from spirolo.rules.weak_tests.dead_assertion import only_in_handler, swallowed


def find(file: SourceFile) -> Iterator[Suspect]:
    if not file.contains(b"except", b"catch", b"suppress"):
        return
    for test in file.tests:
        for function in test.function.descendants() if test.function else ():
            if _runs_with_the_test(function, test.function):
                for step in function.steps:
                    if step.kind == "try":
                        suspect = swallowed.by_try(step) or only_in_handler.of_try(step, test)
                    else:
                        suspect = swallowed.by_suppress(step) if step.kind == "with" else None
                    if suspect:
                        yield suspect
            call = function.passed_to
            if call and call.method == "catch":
                if suspect := swallowed.by_catch(call, function) or only_in_handler.of_catch(
                    call, function, test
                ):
                    yield suspect


def _runs_with_the_test(function: Function, body: Function | None) -> bool:
    """Other inner functions are stand-ins and workers, whose errors are part of the scene."""
    call = function.passed_to
    return function is body or (call is not None and call.method in ("forEach", "step"))
