"""Reads the fixtures that a file defines, and the parameters that request them."""

from __future__ import annotations

import re
from collections.abc import Iterator

from spirolo.model.expressions import Expr
from spirolo.model.patterns import lazy_regex
from spirolo.model.source import SourceFile
from spirolo.model.statements import Function
from spirolo.rules import flow
from spirolo.rules.unused_tests.unused_fixture import by_string
from spirolo.rules.unused_tests.unused_fixture.facts import Facts, Fixture, Requests
from spirolo.rules.unused_tests.unused_fixture.scoping import identifiers, owner_of, step_in_scope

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
        may_be_one = may_define and function.decorator_nodes and not is_test
        if may_be_one and (found := _fixture(function)):
            fixtures[function] = found
        elif not (names := _parameters(function)):
            continue
        elif is_test:
            _read_test(function, names, facts)
        else:
            _holder(function, facts).possible |= names
    by_string.read(file, facts, fixtures)
    if fixtures:
        _note_redefinitions(fixtures)
        _look_closer(fixtures, facts)
    facts.fixtures = list(fixtures.values())
    return None if facts == Facts() else facts


def _note_redefinitions(fixtures: dict[Function, Fixture]) -> None:
    last_aliased: dict[Function, int] = {}
    for function, fixture in fixtures.items():
        file, step = function.file, function.step
        binding = file.lookup(function.name, step) if step else None
        if binding is None or binding.writes <= 1 or (later := binding.function) is function:
            continue
        fixture.is_conditional = True
        if later and later.step and not later.step.block.owner:
            if later not in last_aliased:
                last_aliased[later] = max(_assignments_from(function.name, later), default=-1)
            if step and last_aliased[later] < step.node.end_byte:
                fixture.replaced_at = file.line_of(later.node.start_byte)


def _assignments_from(name: str, before: Function) -> Iterator[int]:
    """Where code such as `kept = name` saves an earlier definition."""
    file = before.file
    for match in re.finditer(rb"=\s*%s\b" % name.encode(), file.source[: before.node.start_byte]):
        node = file.root.descendant_for_byte_range(match.start(), match.start() + 1)
        if not (node and node.type == "comment"):
            yield match.start()


def _look_closer(fixtures: dict[Function, Fixture], facts: Facts) -> None:
    """At those that the file's own tests do not request."""
    requested = set[str]().union(*(requests.names for requests in facts.by_owner.values()))
    namesakes: dict[str, list[Function]] = {}
    for function, fixture in fixtures.items():
        if fixture.replaced_at or not (fixture.is_autouse or fixture.name in requested):
            fixture.doubt = fixture.doubt or _doubt(function)
            if not fixture.replaced_at:
                namesakes.setdefault(function.name, []).append(function)
    for functions in namesakes.values():
        for function in _referenced(functions):
            fixtures[function].is_referenced = True


def _parameters(function: Function) -> set[str]:
    written = function.file.text(function.parameters) if function.parameters else "()"
    if written in ("(self)", "()"):
        return set()
    is_flat = not _NESTS_OR_DEFAULTS.search(written, 1)
    names = _PARAMETER.findall(written) if is_flat else function.parameter_names
    return set(names) - {"self", "cls"}


def _holder(function: Function, facts: Facts) -> Requests:
    """A function that is no test may become one: by assignment, as a wrapper, a step or a case."""
    owner = owner_of(function)
    if owner and not function.name.startswith("case_") and not function.file.contains(b"_cases"):
        return facts.by_owner.setdefault(owner, Requests())
    return facts.loose


def _read_test(test: Function, names: set[str], facts: Facts) -> None:
    owner = owner_of(test) or ""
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
    owner, step = owner_of(function), function.step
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


def _referenced(namesakes: list[Function]) -> list[Function]:
    """Those that are used as a value: in an alias, by `__wrapped__`, in a row of pytest-cases."""
    file, name = namesakes[0].file, namesakes[0].name
    named: set[Function | None] = set()
    is_an_attribute = False
    for node in identifiers(file, name.encode()):
        parent = node.parent
        if not parent or "parameter" in parent.type or node == parent.child_by_field_name("name"):
            continue
        if node == parent.child_by_field_name("attribute"):
            is_an_attribute = True
        elif (step := step_in_scope(file, node)) and (binding := file.lookup(name, step)):
            named.add(binding.function)
    return [f for f in namesakes if f in named or (is_an_attribute and f.parent is not file.module)]
