"""duplicate-test: finds the tests and rows that repeat an earlier one."""

from __future__ import annotations

import re
from collections.abc import Callable, Hashable, Iterator
from typing import TypeVar

from spirolo.model.declarations import Declaration, Row, Table
from spirolo.model.expressions import Expr
from spirolo.model.patterns import lazy_regex
from spirolo.model.questions import Needs, SameSnapshots
from spirolo.model.rule import Doubt, Suspect
from spirolo.model.source import SourceFile
from spirolo.model.statements import Function, Step
from spirolo.rules import flow
from spirolo.rules.unused_tests import context, lookalikes, repeats, shared_state
from spirolo.rules.unused_tests.written_tests import WrittenTest, statement_keys, tests_in

_Item = TypeVar("_Item")
_DIFFERS_EACH_TIME = lazy_regex(
    r"rand|uuid|fake|now|time|next|create|make|build|gen", re.IGNORECASE
)
_MAKES_A_NEW_VALUE = lazy_regex(r"random|rng|secrets|tempfile|fake|factory|mock|baker", re.I)


def check(file: SourceFile) -> Iterator[Suspect | Doubt]:
    for found in _duplicates(file):
        if isinstance(found, Suspect) and repeats.reads_the_name(
            file, of_a_row=found.kind == "repeated-row"
        ):
            yield Doubt(found.node, repeats.NAME_IS_READ)
        else:
            yield found


def _duplicates(file: SourceFile) -> Iterator[Suspect | Doubt]:
    for original, *copies in _same_tests(file):
        if _does_something(original.body):
            yield from _copies([copy.declaration for copy in copies], original)
    for table in file.tables:
        yield from _repeated_rows(table, file)


def _same_tests(file: SourceFile) -> list[list[WrittenTest]]:
    groups = _split([tests_in(file)], _outline, WrittenTest.sketch)
    if not groups:
        return []
    keys = statement_keys((test for group in groups for test in group), file)
    context_of = context.reader()
    return _split(
        groups, lambda t: tuple(map(keys.get, t.steps)), lambda t: context_of(t.declaration)
    )


def _copies(copies: list[Declaration], first: WrittenTest) -> Iterator[Suspect | Doubt]:
    original, body = first.declaration, first.body
    limit = shared_state.order_in(body.file).independent_until(original, copies[-1].node.start_byte)
    is_python = body.file.language == "python"
    doubt = lookalikes.doubt_about_group(original, body, len(copies) + 1) if is_python else None
    for copy in copies:
        if copy.node.start_byte <= limit and (suspect := _copy(copy, original, body)):
            reason = doubt or (lookalikes.doubt_about_copy(copy, original) if is_python else None)
            yield Doubt(suspect.node, reason) if reason else suspect


def _split(groups: list[list[_Item]], *keys: Callable[[_Item], Hashable]) -> list[list[_Item]]:
    """Into those that agree on every key. A later, dearer key is asked only of those left."""
    for key in keys:
        refined: list[list[_Item]] = []
        for group in groups:
            by_key: dict[Hashable, list[_Item]] = {}
            for item in group:
                by_key.setdefault(key(item), []).append(item)
            refined += [alike for alike in by_key.values() if len(alike) > 1]
        groups = refined
    return groups


def _outline(test: WrittenTest) -> Hashable:
    body = test.body
    last = body.checks[-1].name if body.checks else ""
    return len(body.steps), len(body.checks), body.is_async, last


def _does_something(body: Function) -> bool:
    """Placeholders are all alike, and are no copies."""
    return any(
        any(check.is_real for check in step.checks)
        or not (
            step.checks
            or flow.is_logging(step)
            or _skips(step)
            or step.kind in ("pass", "raise", "return")
        )
        for step in body.steps
    ) and not any(skip.target.function is body for skip in body.file.skips)


def _skips(step: Step) -> bool:
    call = flow.statement_call(step)
    return call is not None and "skip" in call.method


def _copy(copy: Declaration, original: Declaration, body: Function) -> Suspect | None:
    if body.file.language == "python" and copy.name == original.name:
        return None  # The later one replaces the earlier, which then never runs.
    if repeats.may_use_own_name(original, body) or repeats.is_meant(copy, original):
        return None
    has_snapshots = repeats.uses_snapshots(original, body)
    needs: Needs = (SameSnapshots(original.name, copy.name),) if has_snapshots else ()
    if copy.title == original.title:
        message = f"`{copy.title}` is written twice, with the same body"
        remedy = "Delete one of the two."
    else:
        message = (
            f"`{copy.title}` has the same body as `{original.title}`, so its title is untested"
        )
        remedy = "Make it test what its title says, or delete it."
    related = ((original.title_node, "the same body"),)
    return Suspect("same-body", copy.title_node, message, remedy, related, needs)


def _repeated_rows(table: Table, file: SourceFile) -> Iterator[Suspect]:
    def sketch(row: Row) -> Hashable:
        return tuple(file.sketch(*value.node.byte_range) for value in row.values)

    def form(row: Row) -> Hashable:
        return tuple(value.form for value in row.values)

    body = table.target.function
    for first, *later in _split([table.rows], sketch, form):
        if repeats.is_about_repeating(table.target) or (body and shared_state.keeps_state(body)):
            return
        if len(later) + 1 == len(table.rows) > 2 or not _is_fixed(first):
            continue
        for row in later:
            yield Suspect(
                "repeated-row",
                row.node,
                f"this row of `{table.target.title}` repeats an earlier one",
                "Give it the case that it was meant to have, or delete it.",
                ((first.node, "the same values"),),
            )


def _is_fixed(row: Row) -> bool:
    """Equal code gives equal values."""
    calls = [
        p for value in row.values for p in value.walk() if p.shape in ("call", "new", "assign")
    ]
    return not any(map(_may_differ, calls))


def _may_differ(call: Expr) -> bool:
    if call.step.function.file.language != "python" or call.shape != "call":
        return not call.args or bool(_DIFFERS_EACH_TIME.match(call.base.name))
    callee = call.base
    return (
        not (call.args or call.fields)
        or bool(_DIFFERS_EACH_TIME.match(callee.name))
        or bool(_MAKES_A_NEW_VALUE.search(callee.origin or callee.text))
    )
