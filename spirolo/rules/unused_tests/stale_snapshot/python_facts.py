"""How many syrupy snapshots each test of a Python file can take, and the ids of its rows."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from spirolo.model.patterns import lazy_regex
from spirolo.rules.unused_tests.stale_snapshot.facts import HOLE, MANY, Facts, Owner, runs_once

if TYPE_CHECKING:
    from spirolo.model.declarations import Declaration
    from spirolo.model.expressions import Expr
    from spirolo.model.source import SourceFile

FIXTURE = "snapshot"
_RUNS_IT_ONCE = lazy_regex(r"pytest\.mark\.(?!flaky|repeat)|.*\b(?:patch|freeze_time)\b")
_SKIPS = lazy_regex(rb"skip|xfail", re.IGNORECASE)
_PLAIN_ID = lazy_regex(r"[ -\[\]-~]{1,99}")
_PLAIN_NUMBER = lazy_regex(r"0|[1-9]\d*")


def gather(file: SourceFile) -> Facts | None:
    if not file.contains(FIXTURE.encode()):
        return None
    skipped = {skip.target for skip in file.skips}
    owners: dict[str, Owner] = {}
    for test in file.tests:
        owner = _owner(file, test, skipped)
        # Of two definitions, a condition may choose either.
        owners[test.name] = Owner(test.name, owner.line) if test.name in owners else owner
    return Facts(list(owners.values()))


def _owner(file: SourceFile, test: Declaration, skipped: set[Declaration]) -> Owner:
    may_be_skipped = not skipped.isdisjoint(test.lineage()) or bool(
        _SKIPS.search(file.source, test.node.start_byte, test.title_node.start_byte)
    )
    tables = tuple(ids for mark in test.modifiers if (ids := _ids(mark)))
    line = file.line_of(test.title_node.start_byte)
    return Owner(test.name, line, _takes(file, test), may_be_skipped, tables)


def _takes(file: SourceFile, test: Declaration) -> dict[str, int] | None:
    """Under the empty hint, the count of all its snapshots: a named one uses up a number too."""
    function = test.function
    if function is None or not all(_RUNS_IT_ONCE.match(m.origin or "") for m in test.modifiers):
        return None
    if any("snap" in name and name != FIXTURE for name in function.parameter_names):
        return None
    body = function.body.node
    is_named = file.source.find(FIXTURE.encode(), *body.byte_range) >= 0
    mentions = file.mentions(FIXTURE, body) if is_named else 0
    if not mentions:
        return {}
    uses = [
        (use, runs_once(step, test))
        for step in function.steps
        for value in step.values
        if (use := _compared(value))
    ]
    if len(uses) != mentions:
        return None
    total = len(uses) if all(once for _, once in uses) else MANY
    names = [use.fields["name"].string for use, _ in uses if "name" in use.fields]
    if any(name is None or not _PLAIN_ID.fullmatch(name) for name in names):
        return None
    takes = {name: 1 for name in names if name}
    return takes | {"": total} if len(names) < len(uses) else takes


def _compared(value: Expr) -> Expr | None:
    """The `snapshot` or `snapshot(...)` that the expression compares something with."""
    if value.shape == "compare" and value.operator == "==":
        sides = value.parts
    elif value.method == "assert_match" and value.receiver:
        sides = [value.receiver]
    else:
        return None
    for side in sides:
        root = side.base if side.shape == "call" else side
        if root.shape == "name" and root.name == FIXTURE and not side.args:
            return side
    return None


def _ids(mark: Expr) -> tuple[str, ...]:
    if mark.method != "parametrize" or len(mark.args) != 2:
        return ()
    names, rows = mark.args
    if "ids" in mark.fields:
        given = mark.fields["ids"]
        is_listed = given.shape in ("list", "tuple") and rows.shape in ("list", "tuple")
        ids = [_row_id(row, [label]) for row, label in zip(rows.parts, given.parts, strict=False)]
        ids = ids if is_listed and len(given.parts) == len(rows.parts) else []
    elif rows.shape in ("list", "tuple") and (width := _width(names)):
        ids = [_row_id(row, _values(row, width)) for row in rows.parts]
    else:
        return ()
    return tuple(ids) if all(each.strip(f"-{HOLE}") for each in ids) else ()


def _width(names: Expr) -> int:
    """A row is a bare value only for one name with no comma. Zero if it is unknown."""
    if names.string is not None:
        return 0 if names.string.rstrip().endswith(",") else names.string.count(",") + 1
    return len(names.parts) + 1 if names.shape in ("list", "tuple") else 0


def _values(row: Expr, width: int) -> list[Expr]:
    if row.method == "param":
        return row.args
    if width == 1:
        return [row]
    return row.parts if row.shape in ("list", "tuple") else []


def _row_id(row: Expr, values: list[Expr]) -> str:
    if row.method == "param" and "id" in row.fields:
        values = [row.fields["id"]]
    elif row.shape in ("name", "member", "spread") or (
        row.shape == "call" and row.method != "param"
    ):
        return HOLE  # It may be a `pytest.param` with an id of its own.
    if len(values) == 1 and values[0].shape == "null":
        return HOLE  # As a label, it asks for the usual id.
    return "-".join(map(_value_id, values))


def _value_id(value: Expr) -> str:
    if value.shape in ("true", "false", "null") or _PLAIN_NUMBER.fullmatch(value.text):
        return value.text
    return value.string if value.string and _PLAIN_ID.fullmatch(value.string) else HOLE
