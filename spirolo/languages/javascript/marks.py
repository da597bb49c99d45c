"""Reads the skips, focuses and tables of JavaScript declarations."""

from __future__ import annotations

from spirolo.languages.javascript.declarers import Declarer
from spirolo.model.declarations import Declaration, Row, Skip, Table
from spirolo.model.expressions import Expr
from spirolo.model.source import SourceFile

SKIP_CALLS = frozenset({"skip", "fixme"})
_CONDITIONS = {"skipIf": True, "runIf": False}


def read_declared(file: SourceFile, target: Declaration, declarer: Declarer, call: Expr) -> None:
    """What the modifiers and the options of a declaration say."""
    if declarer.has("todo"):
        return
    for modifier in declarer.modifiers:
        name, given = modifier.name, modifier.call.args if modifier.call else []
        if name in ("skip", "fixme", "only"):
            file.skips.append(Skip("focus" if name == "only" else "skip", _head(call), target))
        elif name in _CONDITIONS and given:
            file.skips.append(Skip("skip", _head(call), target, given[0], _CONDITIONS[name]))
        elif name in ("each", "for") and given:
            file.tables.append(Table(target, _rows(given[0])))
    for arg in call.args[1:]:
        if arg.shape == "dict":
            _read_options(file, target, arg)


def _read_options(file: SourceFile, target: Declaration, options: Expr) -> None:
    for option, value in options.fields.items():
        if option == "skip":
            file.skips.append(Skip("skip", value, target, value))
        elif option == "only" and value.truth:
            file.skips.append(Skip("focus", value, target))


def read_call(file: SourceFile, target: Declaration, declarer: Declarer | None, call: Expr) -> None:
    """One of `SKIP_CALLS`, such as `this.skip()` or `test.skip()`, in a test, suite or hook."""
    step = call.step
    if step.block.owner or step.kind == "assign":
        return
    if step.value is None or step.value.unawaited().node != call.node:
        return
    takes_rows = any(table.target is target for table in file.tables)
    if not (declarer.role == "test" if declarer else _is_on_context(call) and not takes_rows):
        return
    if any(s.checks or s.kind == "return" for earlier in step.earlier for s in earlier.walk()):
        return
    condition = next(
        (arg for arg in call.args[:1] if arg.shape not in ("string", "template")), None
    )
    if condition is None or (not condition.function and not _is_a_reason(condition, call)):
        file.skips.append(Skip("skip", call, target, condition))


def _head(call: Expr) -> Expr:
    """The `it.skip.each` of `it.skip.each(rows)(title, body)`."""
    callee = call.base
    return callee.base if callee.method in ("each", "for") else callee


def _is_on_context(call: Expr) -> bool:
    holder = call.receiver or call.base
    binding = holder.binding
    if holder.name == "this":
        return True
    own = (call.step.function.body.bindings or {}).get(holder.name)
    expected_path = ("0",) if call.receiver else ("0", "skip")
    return binding is not None and binding is own and binding.path == expected_path


def _is_a_reason(argument: Expr, call: Expr) -> bool:
    return argument.resolved().shape in ("string", "template") and len(call.args) == 1


def _rows(table: Expr) -> list[Row]:
    table = table.resolved()
    if table.shape == "list":
        return [Row(item.node, [item]) for item in table.parts]
    if table.shape != "template":
        return []
    cells = [part for part in table.parts if part.node.type != "escape_sequence"]
    width = table.text[1:].strip().partition("\n")[0].count("|") + 1
    if len(cells) % width:
        return []
    return [Row(cells[i].node, cells[i : i + width]) for i in range(0, len(cells), width)]
