"""A test that is made once for each row, with no rows by the time that it is collected."""

from __future__ import annotations

import re
from collections.abc import Iterator

from spirolo.model.declarations import Declaration
from spirolo.model.expressions import Expr
from spirolo.model.patterns import lazy_regex
from spirolo.model.questions import Not, RunsUnder
from spirolo.model.rule import Suspect
from spirolo.model.source import SourceFile
from spirolo.model.statements import Function, Step
from spirolo.rules import flow
from spirolo.rules.unused_tests.orphan_test import definitions

HOOKS = frozenset({"before", "beforeAll", "beforeEach", "after", "afterAll", "afterEach"})
_ITERATORS = frozenset(
    {f"builtins.{name}" for name in ("zip", "map", "filter", "iter", "enumerate", "reversed")}
    | {f"itertools.{name}" for name in ("product", "chain", "permutations", "combinations")}
)
_PATH_ITERATORS = ("rglob", "iterdir", "iglob")
_PYTHON_HOOK = lazy_regex(r"set_?up|tear_?down", re.IGNORECASE)
_STARTS_EMPTY = lazy_regex(rb"= (?:\[\]|\{\})")
_GIVEN_NO_ROWS = lazy_regex(rb"\.each\((?:\s*//.*\n)*\s*\[\],?\s*(?://.*\n\s*)?\)")
_VIEWS = ("keys", "values", "entries", "items")


def in_python(file: SourceFile) -> Iterator[Suspect]:
    if not file.contains(b"parametrize"):
        return
    drained: dict[int, Declaration] = {}
    for test in file.tests:
        for declaration in test.lineage():
            for rows in filter(None, map(_parametrized_rows, declaration.modifiers)):
                source = rows.resolved()
                if _is_empty(source):
                    yield from _without_rows(test, rows)
                elif _is_iterator(source) and not _may_be_unreached(test):
                    first = drained.setdefault(source.node.id, test)
                    if first is not test and first.name != test.name:
                        yield _spent(test, first, rows)


def _parametrized_rows(mark: Expr) -> Expr | None:
    mark = mark.resolved()
    if mark.method != "parametrize":
        return None
    args = mark.args
    rows = args[1] if args[1:] else mark.fields.get("argvalues")
    is_full = rows is None or (rows.shape == "list" and rows.node.named_child_count > 0)
    return None if is_full or mark.base.origin != "pytest.mark.parametrize" else rows


def _is_iterator(source: Expr) -> bool:
    if source.shape != "call":
        return source.shape == "generator"
    if function := source.base.function:
        return not function.decorator_nodes and definitions.is_generator(function)
    return source.method in _PATH_ITERATORS or source.base.origin in _ITERATORS


def _may_be_unreached(test: Declaration) -> bool:
    """It may not be collected, and then takes no rows."""
    return any(
        (each.step and each.step.block.owner) or not (each.is_test or each.title.startswith("Test"))
        for each in test.lineage()
        if each.suite
    )


def _spent(test: Declaration, first: Declaration, rows: Expr) -> Suspect:
    return Suspect(
        "spent-iterator",
        test.title_node,
        f"`{test.title}` never runs: `{first.title}` has used up the iterator `{rows.brief}`",
        "Make the rows a list.",
        ((first.title_node, "this takes every row"), (rows.resolved().node, "an iterator")),
        silences=test.node,
    )


def in_javascript(file: SourceFile) -> Iterator[Suspect]:
    if not (_STARTS_EMPTY.search(file.source) or _GIVEN_NO_ROWS.search(file.source)):
        return
    bodies = {suite.function for suite in file.suites} | {file.module}
    judged: set[int] = set()
    for declaration in sorted((*file.suites, *file.tests), key=lambda d: d.node.start_byte):
        for rows in _javascript_rows(declaration, bodies):
            if rows.node.id not in judged:
                judged.add(rows.node.id)
                if _is_empty(_viewed(rows)) or _starts_empty(_viewed(rows)):
                    yield from _without_rows(declaration, _viewed(rows))


def _javascript_rows(declaration: Declaration, bodies: set[Function | None]) -> Iterator[Expr]:
    callee, step = declaration.modifiers[0], declaration.step
    if callee.method in ("each", "for"):
        yield from callee.args[:1]
    if step is None:
        return
    for block in step.enclosing_blocks():
        loop = block.owner
        if loop and loop.node.type == "for_in_statement":
            yield from loop.values[:1]
    call = None if step.function in bodies else step.function.passed_to
    if call and call.method in ("forEach", "map") and (receiver := call.receiver):
        yield receiver


def _viewed(rows: Expr) -> Expr:
    """The `a` of `Object.keys(a)`."""
    is_view = rows.method in _VIEWS and rows.base.text.startswith("Object.") and rows.args
    return rows.args[0] if is_view else rows


def _is_empty(source: Expr) -> bool:
    return source.shape in ("list", "tuple", "dict", "set") and not source.parts


def _starts_empty(rows: Expr) -> bool:
    binding = rows.binding
    value = binding.value if binding and not binding.path else None
    is_declared = binding is not None and binding.step is not None and flow.declares(binding.step)
    return is_declared and value is not None and _is_empty(value)


def _without_rows(declaration: Declaration, rows: Expr) -> Iterator[Suspect]:
    file = rows.step.function.file
    related = ((rows.node, "no rows"),)
    reason, remedy = "it has no rows", "Give it rows, or delete it."
    if rows.shape == "name":
        filling = _late_filling(rows)
        if filling is None:
            return
        related = ((filling.node, "this runs only after the tests are listed"),)
        reason = f"`{rows.name}` is still empty when the tests are listed"
        remedy = "Build the rows when the file loads, or loop over them inside one test."
    elif declaration.step and any(s.target is declaration for s in file.skips):
        return
    # `node:test` starts a `before` hook at once.
    needs = () if file.language == "python" else (Not(RunsUnder(("node:test",))),)
    yield Suspect(
        "empty-rows",
        declaration.title_node,
        f"`{declaration.title}` never runs: {reason}",
        remedy,
        related,
        needs,
        declaration.node,
    )


def _late_filling(rows: Expr) -> Step | None:
    """Where a hook or a test fills the list, provided that nothing else may.

    A list that nothing fills is left alone: it waits for the next known failure.
    """
    binding = rows.binding
    if binding is None or binding.step is None or binding.step.node.type == "export_statement":
        return None
    # A named function may be called from a hook, where Mocha still takes new suites.
    around = list(rows.step.function.ancestors())[:-1]
    is_loading = all(scope.passed_to_node or scope.kind == "class" for scope in around)
    if not is_loading or _runs_late(rows.step.function):
        return None
    word = re.compile(rb"(?<![\w$])%s(?![\w$])" % re.escape(rows.name.encode()))
    fills = re.compile(
        rb"%s(?:\.(?:push|append|extend|add|update)\(|(?:\[\s*+.*\s*\])? \+?= )" % word.pattern
    )
    filling = None
    for function in binding.step.function.descendants():
        for step in function.steps:
            if step is binding.step or not any(word.search(h.text or b"") for h in step.heads):
                continue
            uses = [e for e in step.expressions() if e.shape == "name" and e.name == rows.name]
            if uses and _runs_late(function):
                code = function.file.code(*step.node.byte_range)
                filling = filling or (step if fills.match(code) else None)
            elif not all(_only_reads(use, step) for use in uses) or _is_shorthand(rows.name, step):
                return None
    return filling


def _only_reads(use: Expr, step: Step) -> bool:
    if step.kind == "loop":
        return _viewed(step.values[0]).node == use.node
    for call in step.expressions():
        if call.method in ("forEach", "map") and call.receiver:
            read = [_viewed(call.receiver)]
        else:
            read = call.args if call.method in ("each", "for", "parametrize") else []
        if any(_viewed(each).node == use.node for each in read):
            return True
    return False


def _is_shorthand(name: str, step: Step) -> bool:
    """`{ rows }` hands the list on."""
    return any(e.shape == "dict" and name in e.fields for e in step.expressions())


def _runs_late(function: Function) -> bool:
    for scope in function.ancestors():
        if flow.is_test_body(scope) or ((call := scope.passed_to) and call.method in HOOKS):
            return True
        is_fixture = any("fixture" in (d.method, d.name) for d in scope.decorators)
        is_python = scope.file.language == "python"
        if is_python and (is_fixture or _PYTHON_HOOK.match(scope.name)):
            return definitions.is_named_once(scope, scope.file.module) or is_fixture
    return False
