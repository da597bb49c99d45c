"""A Python test that is written where no runner looks: in a function, or in the main block."""

from __future__ import annotations

from collections.abc import Iterator

from spirolo.model.expressions import Expr
from spirolo.model.patterns import lazy_regex
from spirolo.model.rule import Suspect
from spirolo.model.source import SourceFile
from spirolo.model.statements import Function, Step
from spirolo.rules import flow
from spirolo.rules.unused_tests.orphan_test import definitions

_READS_THE_SCOPE = (b"locals()", b"vars()", b"f_locals", b"getsource")
_A_STAND_IN = lazy_regex(r"test_?(f|fn|func|function|method|callback|cb|handler|hook|task)?_?\d*")
_MAIN_GUARDS = (b"__name__==__main__", b"__main__==__name__")


def find(file: SourceFile) -> Iterator[Suspect]:
    has_main = file.contains(b"__main__")
    for function in file.functions:
        if function.name.startswith("test") and function.kind == "function" and function.step:
            outer = function.step.function
            if outer.kind == "function":
                yield from _in_function(function, outer, function.step)
            elif has_main and function.step.block.owner:
                yield from _in_main_block(function, function.step)


def _in_function(function: Function, outer: Function, step: Step) -> Iterator[Suspect]:
    if not (definitions.is_named_once(function, outer) and _is_a_test(function)):
        return
    code = outer.node.text or b""
    if flow.is_expected_to_raise(step) or any(word in code for word in _READS_THE_SCOPE):
        return
    if any(scope.name.startswith("describe") for scope in outer.ancestors()):
        return  # pytest-describe collects these.
    is_in_test = flow.is_test_body(outer)
    if not is_in_test and not all(map(_keeps_a_function, outer.decorators)):
        return
    yield Suspect(
        "nested" if is_in_test else "stranded",
        definitions.title_of(function),
        f"`{function.name}` never runs: it is defined inside `{outer.name}`, and never called",
        "Move it out to the class or module. If it is a helper, call it.",
        ((definitions.title_of(outer), "runners do not look inside a function"),),
        silences=step.node,
    )


def _in_main_block(function: Function, step: Step) -> Iterator[Suspect]:
    file, guard = function.file, step.block.owner
    if guard is None or guard.kind != "if" or step.block is not guard.blocks[0]:
        return
    condition = guard.heads[0]
    if file.sketch(condition.start_byte, condition.end_byte) not in _MAIN_GUARDS:
        return
    is_unused = definitions.is_named_once(function, file.module) and not file.contains(b"globals()")
    if is_unused and _is_a_test(function):
        yield Suspect(
            "stranded",
            definitions.title_of(function),
            f"`{function.name}` never runs: it is defined in the main block, and never called",
            "Move it up to the class or module.",
            ((condition, "this is false when a runner imports the file"),),
            silences=step.node,
        )


def _is_a_test(function: Function) -> bool:
    if _A_STAND_IN.fullmatch(function.name):
        return False
    is_method = function.parameter_names[:1] == ["self"] and function.name.startswith("test_")
    return definitions.has_inert_decorators(function) and (
        definitions.makes_checks(function) or (is_method and _lies_in_a_method(function))
    )


def _lies_in_a_method(function: Function) -> bool:
    does_something = any(step.kind not in ("pass", "return", "raise") for step in function.steps)
    outer = function.parent
    return does_something and outer is not None and outer.parameter_names[:1] == ["self"]


def _keeps_a_function(decorator: Expr) -> bool:
    """Another decorator may turn the function's body into a module."""
    name = decorator.method or decorator.name
    return name in ("fixture", "classmethod", "staticmethod") or definitions.is_inert(decorator)
