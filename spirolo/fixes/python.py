"""The mechanical fixes for Python."""

from __future__ import annotations

from collections.abc import Sequence

import libcst as cst
from libcst import matchers

from spirolo.fixes.python_tree import PythonTree
from spirolo.fixes.text import Edit, Text
from spirolo.model.analysis import Finding
from spirolo.model.patterns import lazy_regex
from spirolo.rules.weak_tests.vacuous_assertion.settled import AWAIT_THE_SUBJECT

_TAKE_NOTHING = frozenset(
    {"called", "called_once", "not_called", "awaited", "awaited_once", "not_awaited"}
)
_TAKE_ARGUMENTS = frozenset(
    {
        "called_with", "called_once_with", "any_call", "has_calls",
        "awaited_with", "awaited_once_with", "any_await", "has_awaits",
    }
)  # fmt: skip
_DECORATION = lazy_regex(r"^assert_|^(was|is|has|have)_(been_)?(?=(not_)?called)|_args$")
_LOOSER_THAN_A_COMPARISON = (
    cst.Comparison, cst.BooleanOperation, cst.UnaryOperation, cst.IfExp, cst.Lambda, cst.NamedExpr,
)  # fmt: skip
_FALSY = lazy_regex(r"False|None|[-+]?[0._]+|\w?(''|\"\")|[\[({]\s*[\])}]")


class PythonEditor:
    def __init__(self, text: Text) -> None:
        self._text = text
        self._tree = PythonTree(text)

    def edits_for(self, finding: Finding) -> list[Edit]:
        node = self._tree.at(finding.span)
        match finding.kind:
            case "misspelt-mock-check" | "uncalled-check":
                return self._mock_check(node)
            case "expected-as-message":
                return self._equality(node)
            case "constant-condition":
                return self._tuple(node) if isinstance(node, cst.Tuple) else []
            case "dropped-comparison":
                return [self._tree.before(node, "assert ")] if self._is_statement(node) else []
            case "returned-verdict":
                return self._returned(node) if isinstance(node, cst.Return) else []
            case "dropped-promise":
                return self._awaited(node) if self._is_statement(node) else []
            case "settled-by-type":
                return self._awaited(node) if finding.help == AWAIT_THE_SUBJECT else []
            case "after-raise":
                return self._moved_out(node)
        return []

    def _is_statement(self, node: cst.CSTNode) -> bool:
        return isinstance(self._tree.parent(node), cst.Expr)

    def _mock_check(self, node: cst.CSTNode) -> list[Edit]:
        """`assert spy.called_once()` becomes `spy.assert_called_once()`."""
        member, given = (node.func, node.args) if isinstance(node, cst.Call) else (node, None)
        if not isinstance(member, cst.Attribute):
            return []
        name = _DECORATION.sub("", member.attr.value).replace("never_", "not_")
        is_clear = (name in _TAKE_NOTHING and not given) or (
            name in _TAKE_ARGUMENTS and given is not None
        )
        if not is_clear or (unwrapped := self._out_of_its_check(node)) is None:
            return []
        called = f"assert_{name}{'()' if given is None else ''}"
        return [*unwrapped, self._tree.replaced(member.attr, called)]

    def _out_of_its_check(self, node: cst.CSTNode) -> list[Edit] | None:
        """The real check gives None, so it must stand alone. A message stays, as a comment."""
        tree, holder = self._tree, self._tree.parent(node)
        if isinstance(holder, cst.Expr):
            return []
        check = tree.parent(holder) if isinstance(holder, cst.Arg) else holder
        if isinstance(check, cst.Assert):
            message = check.msg
        elif isinstance(check, cst.Call) and _is_assert_true(check) and self._is_statement(check):
            message = check.args[1].value if check.args[1:] else None
        else:
            return None
        (start, end), (first, last) = tree.range_of(check), tree.outer_range(node)
        remark = f"  # {' '.join(tree.source(message).split())}" if message else ""
        ends_its_line = not self._text.plain[end:].partition("\n")[0].strip().startswith(";")
        dropped = self._text.plain[start:first] + self._text.plain[last:end]
        if (remark and not ends_its_line) or dropped.count("#") > remark.count("#"):
            return None
        if "\n" in tree.source(node) and isinstance(check, cst.Call):
            return [Edit(start, first, "("), Edit(last, end, ")" + remark)]
        return [Edit(start, first, ""), Edit(last, end, remark)]

    def _equality(self, expected: cst.CSTNode) -> list[Edit]:
        """The check asks for a true value, so one that expects a false value would ask less."""
        tree, holder = self._tree, self._tree.parent(expected)
        if _FALSY.fullmatch(self._text.plain[slice(*tree.outer_range(expected))]):
            return []
        if isinstance(holder, cst.Assert) and isinstance(holder.comma, cst.Comma):
            if isinstance(holder.test, _LOOSER_THAN_A_COMPARISON) and not holder.test.lpar:
                return []
            is_spaced = not holder.comma.whitespace_after.empty
            return [tree.replaced(holder.comma, " ==" if is_spaced else " == ")]
        call = tree.parent(holder) if isinstance(holder, cst.Arg) and not holder.keyword else None
        if isinstance(call, cst.Call) and isinstance(call.func, cst.Attribute):
            return [tree.replaced(call.func.attr, "assertEqual")] if _is_assert_true(call) else []
        return []

    def _tuple(self, node: cst.Tuple) -> list[Edit]:
        """`assert (condition, "message")`, `assert (condition,)`, or several comparisons."""
        tree, holder, items = self._tree, self._tree.parent(node), node.elements
        check = tree.parent(holder) if isinstance(holder, cst.Arg) else holder
        is_call = isinstance(check, cst.Call) and _is_assert_true(check)
        if not (is_call or isinstance(check, cst.Assert)) or len(node.lpar) != 1:
            return []
        if any(isinstance(item, cst.StarredElement) for item in items):
            return []
        *commas, closing = (item.comma for item in items)
        edits = [tree.replaced(closing, "")] if isinstance(closing, cst.Comma) else []
        between = [comma for comma in commas if isinstance(comma, cst.Comma)]
        if not between or all(isinstance(item.value, cst.Comparison) for item in items):
            return [*edits, *(tree.replaced(comma, self._and(comma)) for comma in between)]
        has_a_message = check.msg if isinstance(check, cst.Assert) else len(_arguments(check)) > 1
        is_a_message = _is_text(items[1].value) or isinstance(items[0].value, cst.Comparison)
        if len(items) != 2 or has_a_message or not is_a_message:
            return []
        parentheses = [tree.replaced(node.lpar[0], ""), tree.replaced(node.rpar[0], "")]
        if is_call:
            return parentheses
        if "\n" in tree.source(node) or isinstance(items[0].value, cst.NamedExpr):
            return [*edits, tree.replaced(between[0], "), (")]
        start, _ = tree.outer_range(node)
        opening = "" if self._text.plain[start - 1].isspace() else " "
        return [*edits, tree.replaced(node.lpar[0], opening), parentheses[1]]

    @staticmethod
    def _and(comma: cst.Comma) -> str:
        return " and " if comma.whitespace_after.empty else " and"

    def _returned(self, node: cst.Return) -> list[Edit]:
        """Only the test's last statement: elsewhere, `return` also ends the test."""
        function = next(self._tree.around(node, cst.FunctionDef), None)
        is_last = function is not None and function.body.body[-1] is self._tree.parent(node)
        if not is_last or matchers.matches(node, matchers.Return(matchers.Name("False"))):
            return []
        start, _ = self._tree.range_of(node)
        return [Edit(start, start + len("return"), "assert")]

    def _awaited(self, node: cst.CSTNode) -> list[Edit]:
        function = next(self._tree.around(node, cst.FunctionDef, cst.Lambda), None)
        can_await = isinstance(function, cst.FunctionDef) and function.asynchronous
        is_whole = isinstance(node, cst.Call | cst.Name)
        return [self._tree.before(node, "await ")] if can_await and is_whole else []

    def _moved_out(self, node: cst.CSTNode) -> list[Edit]:
        """The checks that close the block lose the indentation that it gave them."""
        tree, text = self._tree, self._text
        statement = next(tree.around(node, cst.SimpleStatementLine), None)
        raises = next(filter(self._requires_an_error, tree.around(node, cst.With)), None)
        if raises is None or statement is None:
            return []
        (start, _), (opening, end) = tree.range_of(statement), tree.range_of(raises)
        if tree.range_of(node)[0] > tree.range_of(statement.body[0])[1]:
            return []  # It shares its line with the act.
        first = text.line_of(start)
        inner, outer = text.indentation(first), text.indentation(text.line_of(opening))
        while text.lines[first - 2].startswith(f"{inner}#"):
            first -= 1
        strings = matchers.findall(raises, matchers.SimpleString() | matchers.FormattedString())
        quoted = [range(*tree.range_of(string)) for string in strings]
        offsets = (text.offset(line, 1) for line in range(first, text.line_of(end) + 1))
        return [
            Edit(offset, offset + len(inner), outer)
            for offset in offsets
            if text.plain.startswith(inner, offset) and not any(offset in r for r in quoted)
        ]

    def _requires_an_error(self, block: cst.With) -> bool:
        return any("raises" in self._tree.source(item.item).lower() for item in block.items)


def _is_assert_true(call: cst.Call) -> bool:
    is_plain = not any(argument.star for argument in call.args) and len(call.args) <= 2
    return is_plain and matchers.matches(
        call.func, matchers.Attribute(attr=matchers.Name("assertTrue"))
    )


def _arguments(check: cst.CSTNode | None) -> Sequence[cst.Arg]:
    return check.args if isinstance(check, cst.Call) else ()


def _is_text(value: cst.BaseExpression) -> bool:
    """A string, or one that is being filled in."""
    while isinstance(value, cst.BinaryOperation | cst.Call | cst.Attribute):
        if isinstance(value, cst.BinaryOperation):
            value = value.left
        else:
            value = value.func if isinstance(value, cst.Call) else value.value
    return isinstance(value, cst.BaseString)
