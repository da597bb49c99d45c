"""Reads the fixtures that a file defines, and the parameters that request them."""

from __future__ import annotations

import re

from spirolo.model.expressions import Expr
from spirolo.model.patterns import lazy_regex
from spirolo.model.source import SourceFile
from spirolo.model.statements import Function
from spirolo.rules import flow
from spirolo.rules.unused_tests.unused_fixture import by_string
from spirolo.rules.unused_tests.unused_fixture.facts import Facts, Fixture, Requests

_SIGNS = (b"ixture", b"pytest", b"def test", b"def case_")
_PARAMETER = lazy_regex(r"[(,]\s*(\w+)")
_NESTS_OR_DEFAULTS = lazy_regex(r"[=*#(\[\\]")
_DECORATORS = lazy_regex(r"(pytest|_pytest\.fixtures|pytest_asyncio)\.(yield_)?fixture(\(\))?")
_HARMLESS = lazy_regex(r"pytest\.mark\.|builtins\.|(unittest\.)?mock\.|freezegun\.|typing")
_SAYS_OVERRIDE = lazy_regex(
    rb"plugin|\bpytest[-_](?!asyncio|mock)[a-z]|(used|read|required|needed) by pytest", re.I
)
_SAYS_BY_HAND = lazy_regex(
    rb"debugging|\b(to|for) debug|troubleshoot|by hand|manual (use|inspection)", re.I
)
_NAMED_AS_AN_AID = lazy_regex(r"(^|_)(debug(ger|ging)?|i?pdb|breakpoint|profiler)(_|$)|^p?print_")
_DEBUGS = lazy_regex(rb"\b(breakpoint|set_trace|post_mortem|page\.pause)\(")
_GIVES = lazy_regex(rb"(return|yield) +\S")
_SHOWS = lazy_regex(rb"(\w+\.)?(p?print\w*|pp)\(")


def gather(file: SourceFile) -> Facts | None:
    if not (file.options.is_test_file or file.contains(*_SIGNS)):
        return None
    facts = Facts()
    tests = {test.function for test in file.tests}
    fixtures: dict[Function, Fixture] = {}
    may_define = file.contains(b"fixture")
    for function in file.functions:
        is_test = function in tests
        if (
            may_define
            and not is_test
            and function.decorator_nodes
            and (found := _fixture(function))
        ):
            fixtures[function] = found
        elif not (names := _parameters(function)):
            continue
        elif is_test:
            _read_test(function, names, facts)
        else:
            _holder(function, facts).possible |= names
    by_string.read(file, facts, fixtures)
    _look_closer(fixtures, facts)
    facts.fixtures = list(fixtures.values())
    return None if facts == Facts() else facts


def _look_closer(fixtures: dict[Function, Fixture], facts: Facts) -> None:
    """At those that the file's own tests do not request."""
    requested = set[str]().union(*(requests.names for requests in facts.by_owner.values()))
    for function, fixture in fixtures.items():
        if fixture.replaced_at or not (fixture.is_autouse or fixture.name in requested):
            fixture.is_referenced = not fixture.replaced_at and _is_referenced(function)
            fixture.doubt = fixture.doubt or _doubt(function)


def _parameters(function: Function) -> set[str]:
    written = function.file.text(function.parameters) if function.parameters else "()"
    if written in ("(self)", "()"):
        return set()
    is_flat = not _NESTS_OR_DEFAULTS.search(written, 1)
    return set(_PARAMETER.findall(written) if is_flat else function.parameter_names) - {
        "self",
        "cls",
    }


def _holder(function: Function, facts: Facts) -> Requests:
    """A function that is no test may become one: by assignment, as a wrapper, a step or a case."""
    owner = by_string.owner_of(function)
    if owner and not function.name.startswith("case_") and not function.file.contains(b"_cases"):
        return facts.by_owner.setdefault(owner, Requests())
    return facts.loose


def _read_test(test: Function, names: set[str], facts: Facts) -> None:
    owner = by_string.owner_of(test) or ""
    requests = facts.by_owner.get(owner) or facts.by_owner.setdefault(owner, Requests())
    if names <= requests.names:
        return
    is_plain = _has_no_defaults(test)
    for mark in (mark for s in test.ancestors() if s.decorator_nodes for mark in s.decorators):
        if not test.file.source.startswith(b"pytest.mark.", mark.node.start_byte):
            is_plain = False  # Such as `patch` and `given`, which supply arguments.
        elif mark.method == "parametrize":
            given = by_string.given_directly(mark)
            names.difference_update(given)
            is_plain = is_plain and bool(given)
    (requests.names if is_plain else requests.possible).update(names)


def _has_no_defaults(function: Function) -> bool:
    written = (function.parameters.text or b"") if function.parameters else b""
    return b"=" not in written and b"*" not in written


def _is_fixture_mark(decorator: Expr) -> bool:
    return _DECORATORS.fullmatch(decorator.origin or "") is not None


def _fixture(function: Function) -> Fixture | None:
    file = function.file
    decorators = [d for d in function.decorators if not d.text.startswith("pytest.mark.")]
    mark = next(filter(_is_fixture_mark, decorators), None)
    owner, step = by_string.owner_of(function), function.step
    if mark is None or owner is None or step is None or function.kind == "class":
        return None
    mark = mark.resolved()
    options = mark.fields
    title = function.node.child_by_field_name("name") or function.node
    requests = Requests()
    is_plain = len(decorators) == 1 and _has_no_defaults(function)
    (requests.names if is_plain else requests.possible).update(_parameters(function))
    name = options["name"].resolved().string if "name" in options else function.name
    fixture = Fixture(name or function.name, function.name, owner, file.span(title), requests)
    fixture.is_autouse = "autouse" in options and options["autouse"].truth is not False
    fixture.is_conditional = step.block.owner is not None
    if name is None or mark.args:
        fixture.doubt = "its name or its options are computed"
        fixture.is_conditional = True
    binding = file.lookup(function.name, step)
    if binding and binding.writes > 1:
        later = binding.function
        if later and later is not function and later.step and not later.step.block.owner:
            between = file.code(step.node.end_byte, later.node.start_byte)
            if not re.search(rb"=\s*%s\b" % function.name.encode(), between):
                fixture.replaced_at = file.line_of(later.node.start_byte)
        fixture.is_conditional |= later is not function
    return fixture


def _doubt(function: Function) -> str | None:
    others = (d for d in function.decorators if not _is_fixture_mark(d))
    if not all(_HARMLESS.match(decorator.origin or "") for decorator in others):
        return "another decorator may put it to use"
    file, steps = function.file, function.body.steps
    written = function.step.node if function.step else function.node
    above = b"".join(comment.text or b"" for comment in file.comments_near(written))
    head = file.source[function.body.node.start_byte : steps[0].node.start_byte] if steps else b""
    if _SAYS_OVERRIDE.search(above + head):
        return "it is described as meant for a plugin"
    if _SAYS_BY_HAND.search(above + head) or _is_an_aid(function):
        return "it may be kept for debugging by hand"
    return None


def _is_an_aid(fixture: Function) -> bool:
    """It is named for debugging, starts a debugger, or it or the function it gives only shows."""
    if _NAMED_AS_AN_AID.search(fixture.name) or _DEBUGS.search(fixture.node.text or b""):
        return True
    given = [step.value for step in fixture.steps if step.kind == "return" and step.value]
    worker = given[0].function if len(given) == 1 else fixture
    if worker is None or any(_GIVES.match(step.node.text or b"") for step in worker.steps):
        return False
    calls = [step for step in worker.steps if flow.statement_call(step)]
    return bool(calls) and all(
        flow.is_logging(s) or _SHOWS.match(s.node.text or b"") for s in calls
    )


def _is_referenced(function: Function) -> bool:
    """As in an alias, `__wrapped__`, or a row of pytest-cases."""
    file, name = function.file, function.name
    for node in by_string.identifiers(file, name.encode()):
        parent = node.parent
        if parent is None or "parameter" in parent.type:
            continue
        if node == parent.child_by_field_name("name"):
            continue
        if node == parent.child_by_field_name("attribute"):
            if function.parent is not file.module:
                return True
        elif step := by_string.step_at(file, node):
            binding = file.lookup(name, step)
            if binding and binding.function is function:
                return True
    return False
