"""A Python test or class that a later definition of the same name replaces."""

from __future__ import annotations

import re
from collections.abc import Iterator

from spirolo.model.declarations import Declaration
from spirolo.model.expressions import Expr
from spirolo.model.patterns import lazy_regex
from spirolo.model.rule import Doubt, Suspect
from spirolo.model.source import SourceFile, once_a_file
from spirolo.model.statements import Function, Step
from spirolo.rules.unused_tests.orphan_test import definitions

_KEEPS_IT = lazy_regex(r"regist|dispatch|expand|parameterized|generate|instantiate")
_WRITES_ELSEWHERE = lazy_regex(r"globals\(|locals\(|_getframe|setattr\(|\.append\(|\] = ")
_READS_THE_SCOPE = ("globals", "locals", "vars")


def find(file: SourceFile) -> Iterator[Suspect | Doubt]:
    for declared in (file.tests, file.suites):
        last = {declaration.name: declaration for declaration in declared}
        for earlier in declared if len(last) < len(declared) else ():
            later = last[earlier.name]
            if later is not earlier and (found := _judge(earlier, later)):
                yield found


def _judge(earlier: Declaration, later: Declaration) -> Suspect | Doubt | None:
    function, step, replacing = earlier.function, earlier.step, later.step
    if not (function and step and replacing) or replacing.block not in step.enclosing_blocks():
        return None
    if not (earlier.is_test or _holds_tests(function, earlier)) or _is_used(function, step, later):
        return None
    if any(decorator.name == "overload" for decorator in function.decorators):
        return None
    if any(map(_may_keep_it, function.decorators)):
        return Doubt(
            earlier.title_node, f"a decorator may keep `{earlier.title}` under another name"
        )
    if earlier.is_test:
        message = f"`{earlier.title}` never runs: a later test of the same name replaces it"
    else:
        message = (
            f"the tests of `{earlier.title}` never run: a later class of that name replaces it"
        )
    return Suspect(
        "shadowed",
        earlier.title_node,
        message,
        "Rename one of the two, or delete the one that is not needed.",
        ((later.title_node, "this takes the name"),),
        silences=earlier.node,
    )


def _holds_tests(cls: Function, suite: Declaration) -> bool:
    header = cls.file.source[cls.node.start_byte : cls.body.node.start_byte]
    return b"Test" in header and suite in _around_tests(cls.file)


@once_a_file
def _around_tests(file: SourceFile) -> set[Declaration]:
    return {around for test in file.tests for around in test.lineage()}


@once_a_file
def _mentioned(file: SourceFile) -> set[str]:
    return set(re.findall(r"(?<!def )(?<!class )\b\w+", file.source.decode()))


def _is_used(function: Function, step: Step, later: Declaration) -> bool:
    """Something takes hold of it before it is replaced, as a subclass or an alias does."""
    file = function.file
    if _mentioned(file).isdisjoint((function.name, *_READS_THE_SCOPE)):
        return False
    names = "|".join((re.escape(function.name), *(rf"{name}\(\)" for name in _READS_THE_SCOPE)))
    # A name in a function's body is looked up only when that runs, which is after the import.
    pieces, start = [], step.node.end_byte
    for other in file.functions:
        body = other.body.node
        if other.kind == "function" and start <= body.start_byte < later.node.end_byte:
            pieces.append(file.code(start, body.start_byte))
            start = body.end_byte
    pieces.append(file.code(start, max(start, later.node.end_byte)))
    used = rf"(?<!def )(?<!class )(?<!\w)(?:{names})(?!\w)"
    return re.search(used, b" ".join(pieces).decode()) is not None


def _may_keep_it(decorator: Expr) -> bool:
    callee = decorator.base if decorator.shape == "call" else decorator
    if own := callee.function:
        return _WRITES_ELSEWHERE.search(own.file.text(own.node)) is not None
    return not definitions.is_inert(decorator) and _KEEPS_IT.search(callee.text) is not None
