"""Finds what a test file wholly replaces, and which of its tests are marked as integration."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from spirolo.model.declarations import Declaration
from spirolo.model.expressions import Expr
from spirolo.model.patterns import lazy_regex
from spirolo.model.source import SourceFile
from spirolo.model.statements import Function
from spirolo.rules import flow
from spirolo.rules.mocking import Mock, mock_made_by, mocks_in, unconfigured
from spirolo.rules.weak_tests.data_layer_mock.facts import Facts, Lines, Replacement, StandIn

if TYPE_CHECKING:
    from tree_sitter import Node

_MARK = lazy_regex(r"\b(mark\.integration(_tests?)?\b|tag\(.*['\"]integration['\"])")
_PYTESTMARK = lazy_regex(r"pytestmark\b")
_TITLE = lazy_regex(
    r"[\[(@]integration\b|\bintegration[ -]?tests?\b|^(Test)?integration($|\s*[:-])", re.IGNORECASE
)
_REAL_STAND_IN = (b":memory:", b"pg-mem", b"pglite", b"memory-server", b"estcontainers")
# Each pattern opens with a literal, which makes the search fast.
_OTHER_PURPOSES = (
    lazy_regex(
        rb"side_effect\s*=\s*\[?\s*[\w.]*(?:Error|Exception|Timeout|error|exc|raise|fail|boom)"
    ),
    lazy_regex(rb"wraps\s*="),
    lazy_regex(rb"raises\((?<!\wraises\()"),
    lazy_regex(rb"assert(?:Raises|_not_(?:called|awaited))"),
)
_PASSES_THROUGH = lazy_regex(r"Actual|[oO]riginal|\bspy: true|\b(require|import)\(")
_FAILS = lazy_regex(rb"mockRejected|\bthrow\b|\.reject\(")
_ANSWERS = lazy_regex(rb"mockRe(?:solved|turn)|\brows\b|\.resolve\(")
_ANSWERS_A_QUERY = lazy_regex(
    rb"\brows:|(?:[qQ]uery|[eE]xecute|[fF]ind\w*|create|update|insert\w*|prepare)\W.*mockRe[st]"
)
_SET_UP = lazy_regex(r"(async)?set_?up(_?(class|method|module|function))?", re.IGNORECASE)


def facts_of(file: SourceFile) -> Facts | None:
    if not file.tests or (file.language == "javascript" and not file.contains(b"ock(")):
        return None
    kind = "patch" if file.language == "python" else "module"
    mocks = [mock for mock in mocks_in(file) if mock.kind == kind]
    if not mocks or file.contains(*_REAL_STAND_IN):
        return None
    replacements = [found for mock in mocks if (found := _replacement(mock, file))]
    return Facts(replacements, list(_marked(file))) if replacements else None


def _replacement(mock: Mock, file: SourceFile) -> Replacement | None:
    if mock.maker in ("patch.dict", "patch.multiple", "delattr"):
        return None
    holder, node = mock.decorated or mock.call.step.function, mock.call.node
    stand_in = _module_stand_in(mock, holder) if mock.kind == "module" else _patched(mock, holder)
    if stand_in is None or not (target := mock.target):
        return None
    test = file.test_at(node)
    reach = (_lines(file, test.node),) if test else _reach(holder)
    is_automatic = mock.kind == "module" and mock.replacement is None
    return Replacement(
        target, file.span(node), test.name if test else None, reach, stand_in, is_automatic
    )


def _patched(mock: Mock, holder: Function) -> StandIn | None:
    if _has_another_purpose(holder):
        return None
    source, (start, end) = holder.file.source, (holder.step or holder).node.byte_range
    given = mock.replacement or mock.call.fields.get("return_value")
    if given and not (_is_bare_mock(given) or given.resolved().is_literal):
        return "unknown"
    if source.find(b"side_effect", start, end) >= 0 or _is_given_a_connection(mock, holder):
        return "unknown"
    if _ends_before_the_test(mock, holder):
        return "unknown"
    if given:
        return "canned"
    answer = f"{mock.handle or mock.parameter}.return_value".encode()
    return "canned" if source.find(answer, start, end) >= 0 else "blank"


@flow.once_a_function
def _has_another_purpose(holder: Function) -> bool:
    """Error injection, a spy, or a guard that the client stays untouched."""
    place = (holder.step or holder).node.byte_range
    return any(purpose.search(holder.file.source, *place) for purpose in _OTHER_PURPOSES)


def _ends_before_the_test(mock: Mock, holder: Function) -> bool:
    """A fixture or set-up method leaves it on returning. What it built may still hold the mock."""
    file, node = holder.file, holder.node
    if holder.kind != "function" or file.test_at(mock.call.node):
        return False
    waits = file.source.find(b"yield", *node.byte_range) >= 0
    return mock.decorated is not None or (mock.call.step.kind == "with" and not waits)


def _is_given_a_connection(mock: Mock, holder: Function) -> bool:
    """As in `connect.return_value = connection`, where that is no mock."""
    source = holder.file.source
    if source.find(b".return_value = ", *holder.node.byte_range) < 0:
        return False
    name = mock.handle or mock.parameter
    starts = tuple(
        f"{name}.return_value{entered} = ".encode()
        for entered in ("", ".__enter__.return_value", ".__aenter__.return_value")
    )
    return any(
        step.kind == "assign"
        and source.startswith(starts, step.node.start_byte)
        and not _is_bare_mock(step.values[0].parts[-1])
        for step in holder.steps
    )


def _is_bare_mock(expr: Expr) -> bool:
    call = unconfigured(expr.resolved())
    returned = call.fields.get("return_value")
    return mock_made_by(call) is not None and (returned is None or _is_bare_mock(returned))


def _module_stand_in(mock: Mock, holder: Function) -> StandIn | None:
    factory = mock.replacement
    code = factory.text if factory else ""
    if _PASSES_THROUGH.search(code):
        return None
    if factory and (factory.shape != "function" or not re.search(r"\bfn\b|[mM]ock", code)):
        return "unknown"
    if factory and (made := factory.function) and made.parameter_names:
        return None  # Vitest passes the loader of the original.
    stand_in = _answers_in(holder)
    return "canned" if stand_in and _ANSWERS.search(code.encode()) else stand_in


@flow.once_a_function
def _answers_in(holder: Function) -> StandIn | None:
    """What the code around a module mock makes of it. None if it only injects errors."""
    source, place = holder.file.source, holder.node.byte_range
    if _FAILS.search(source, *place) and not _ANSWERS.search(source, *place):
        return None
    return "canned" if _ANSWERS_A_QUERY.search(source, *place) else "blank"


@flow.once_a_function
def _reach(holder: Function) -> tuple[Lines, ...]:
    """For a mock outside any test: in a module, a class, a hook or a fixture."""
    file, around = holder.file, holder.parent
    if around is None or holder.kind == "class":
        return (_lines(file, holder.node),)
    if file.language == "javascript":
        is_hook = flow.callback_of(holder) in ("beforeEach", "beforeAll")
        return (_lines(file, (around if is_hook else holder).node),)
    decorators = " ".join(decorator.text for decorator in holder.decorators)
    if "autouse=True" in decorators or _SET_UP.fullmatch(holder.name):
        return (_lines(file, around.node),)
    name = holder.name.encode()
    return tuple(
        _lines(file, test.node)
        for test in (file.tests if "fixture" in decorators else ())
        if (body := test.function)
        and body.parameters
        and file.source.find(name, *body.parameters.byte_range) >= 0
        and around in body.ancestors()
        and holder.name in body.parameter_names
    )


def _marked(file: SourceFile) -> Iterator[Lines]:
    if file.contains(b"ntegration"):
        for declaration in (file.root_suite, *file.suites, *file.tests):
            if _is_marked(declaration):
                yield _lines(file, declaration.node)


def _is_marked(declaration: Declaration) -> bool:
    marks = [modifier.text for modifier in declaration.modifiers]
    if not declaration.is_test and (scope := declaration.function):
        assigned = (scope.file.text(s.node) for s in scope.body.steps if s.kind == "assign")
        marks += filter(_PYTESTMARK.match, assigned)
    # Among the groups of a suite, the bare word may name a feature.
    may_be_a_feature = declaration.suite is not None and declaration.title == "integration"
    is_titled = not may_be_a_feature and _TITLE.search(declaration.title) is not None
    return is_titled or any(map(_MARK.search, marks))


def _lines(file: SourceFile, node: Node) -> Lines:
    return file.line_of(node.start_byte), file.line_of(max(node.end_byte - 1, 0))
