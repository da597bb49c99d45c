"""The code of a file that runs with one of its tests: hooks, fixtures and helpers."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING

from spirolo.model.patterns import lazy_regex
from spirolo.rules.flow import functions_in

if TYPE_CHECKING:
    from spirolo.model.expressions import Expr
    from spirolo.model.source import SourceFile
    from spirolo.model.statements import Function, Step

RUNS_UNASKED = lazy_regex(
    r"autouse|^(?:async )?def (?:pytest_|setup|teardown|setUp|tearDown|load_tests)", re.MULTILINE
)
_WORD = lazy_regex(r"[A-Za-z_]\w+")
_DOCSTRING = lazy_regex(r'(?<=:\n)\s*""".*?"""', re.DOTALL)
_WRAPPED_REQUIRE = lazy_regex(r"require\(\s+")


def words_in(code: str) -> set[str]:
    return set(_WORD.findall(code))


def with_plain_requires(code: str) -> str:
    """The patterns for relief tell a module's name from a member's by a `require(` before it."""
    return _WRAPPED_REQUIRE.sub("require(", code)


def reached(
    words: Iterable[str], definitions: Mapping[str, list[str]], but: Iterable[str] = ()
) -> Iterator[str]:
    """The code of the definitions that the words name, and of those that they name in turn."""
    seen = set(words)
    pending = sorted(seen.difference(but) & definitions.keys())
    seen.update(but)
    while pending:
        for code in definitions[pending.pop()]:
            yield code
            fresh = words_in(code) - seen
            seen |= fresh
            pending += sorted(fresh & definitions.keys())


def wrappers_of(step: Step) -> list[str]:
    wrappers = [each for scope in step.function.ancestors() for each in scope.decorators]
    for block in step.enclosing_blocks():
        wrappers += block.owner.values if block.owner and block.owner.kind == "with" else ()
    return sorted({origin for wrapper in wrappers if (origin := wrapper.origin)})


class Context:
    def __init__(self, file: SourceFile) -> None:
        self._file = file
        self._tests = {test.step for test in file.tests}
        self._test_starts = [test.node.start_byte for test in file.tests]
        self._scopes: dict[Function, str] = {}
        self._definitions: dict[str, list[str]] = {}

    def of(self, function: Function, without: Iterable[Expr] = ()) -> str:
        """The function's code, and that which runs before or after it."""
        file = self._file
        is_python = file.language == "python"
        node = function.step.node if is_python and function.step else function.node
        cuts = sorted((expr.node.start_byte, expr.node.end_byte) for expr in without)
        edges = [node.start_byte, *(edge for cut in cuts for edge in cut), node.end_byte]
        own = " ".join(map(self._code, edges[::2], edges[1::2]))
        around = [self._scope(scope) for scope in list(function.ancestors())[1:]]
        if not is_python:
            return "\n".join([own, *around])
        if function.step not in self._tests:  # Its class holds it too.
            whole = self._code(node.start_byte, node.end_byte)
            around = [code.replace(whole, "") for code in around]
        code = "\n".join([own, *around])
        classes = {scope.name for scope in function.ancestors()}
        return "\n".join([code, *reached(words_in(code), self._definitions, but=classes)])

    def _scope(self, scope: Function) -> str:
        if scope not in self._scopes:
            is_python = self._file.language == "python"
            pieces = self._python_scope(scope) if is_python else self._javascript_scope(scope)
            self._scopes[scope] = "\n".join(pieces)
        return self._scopes[scope]

    def _python_scope(self, scope: Function) -> Iterator[str]:
        if scope.step:
            yield self._code(scope.step.node.start_byte, scope.body.node.start_byte)
        names = {child.step: child.name for child in scope.children}
        for step in scope.body.steps:
            if step in self._tests or step.kind == "import":
                continue
            if step in names and self._holds_a_test(step):
                self._definitions.setdefault(names[step], []).append(self._base(step))
                continue
            code = self._code(step.node.start_byte, step.node.end_byte)
            if scope.kind == "class" or step not in names or RUNS_UNASKED.search(code):
                yield code
            else:
                self._definitions.setdefault(names[step], []).append(code)

    def _base(self, step: Step) -> str:
        """A class with tests, as its subclasses get it."""
        return self._scope(functions_in(step)[0])

    def _javascript_scope(self, scope: Function) -> Iterator[str]:
        if wrapper := scope.passed_to:
            yield wrapper.base.text
        for step in scope.steps:
            if not step.blocks and step.kind != "import" and not self._holds_a_test(step):
                yield self._code(step.node.start_byte, step.node.end_byte)

    def _holds_a_test(self, step: Step) -> bool:
        starts = self._test_starts
        return bisect_left(starts, step.node.start_byte) < bisect_left(starts, step.node.end_byte)

    def _code(self, start: int, end: int) -> str:
        return with_plain_requires(_DOCSTRING.sub("", self._file.code(start, end).decode()))
