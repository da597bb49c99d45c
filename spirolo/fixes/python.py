"""The mechanical fixes for Python."""

from __future__ import annotations

import re

from tree_sitter import Node

from spirolo.fixes import python_syntax as syntax
from spirolo.fixes.editor import Editor, around, is_async
from spirolo.fixes.text import Edit, Text
from spirolo.languages import trees
from spirolo.languages.python import grammar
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
    "comparison_operator", "boolean_operator", "not_operator", "conditional_expression", "lambda",
)  # fmt: skip
_SCOPES = ("function_definition", "lambda", "class_definition", "generator_expression")
_FALSY = lazy_regex(
    r"False|None|(?i:[-+]?(0[box])?[0._]+(e[-+]?\d+)?j?)|\w?(''|\"\")"
    r"|[\[({](\s|\\\n|#.*\n)*[\])}]"
)
_END_OF_THE_CODE = lazy_regex(r"[ \t\f]*(#|$)", re.MULTILINE)


class PythonEditor(Editor):
    def __init__(self, text: Text) -> None:
        super().__init__(text, grammar.parse(text.raw)[1])
        self._is_valid: dict[Node, bool] = {}

    def _edits_at(self, node: Node, finding: Finding) -> list[Edit]:
        if self._root.has_error or not self._is_in_valid_code(node):
            return []
        match finding.kind:
            case "misspelt-mock-check" | "uncalled-check":
                return self._mock_check(node)
            case "expected-as-message":
                return self._equality(node)
            case "constant-condition" if node.type == "tuple":
                return self._tuple(node)
            case "dropped-comparison" if syntax.is_statement(node):
                return [self._before(syntax.with_parentheses(node), "assert ")]
            case "returned-verdict" if node.type == "return_statement":
                return self._returned(node)
            case "dropped-promise" if syntax.is_statement(node):
                return self._awaited(node)
            case "settled-by-type" if finding.help == AWAIT_THE_SUBJECT:
                return self._awaited(node)
            case "after-raise":
                return self._moved_out(node)
        return []

    def _is_in_valid_code(self, node: Node) -> bool:
        """Only its function is asked about: the rest may have the syntax of a later Python."""
        code = [self._root, *around(node, "function_definition")][-1]
        if code not in self._is_valid:
            self._is_valid[code] = syntax.is_valid(self._source(code))
        return self._is_valid[code]

    def _mock_check(self, node: Node) -> list[Edit]:
        """`assert spy.called_once()` becomes `spy.assert_called_once()`."""
        written, is_called = syntax.member_name(node), node.type == "call"
        if written is None:
            return []
        name = _DECORATION.sub("", trees.text(written)).replace("never_", "not_")
        if name in _TAKE_NOTHING:
            is_clear = not (is_called and syntax.arguments(node))
        else:
            is_clear = name in _TAKE_ARGUMENTS and is_called
        if not is_clear or (unwrapped := self._out_of_its_check(node)) is None:
            return []
        return [*unwrapped, self._replaced(written, f"assert_{name}{'' if is_called else '()'}")]

    def _out_of_its_check(self, node: Node) -> list[Edit] | None:
        """The real check gives None, so it must stand alone. A message stays, as a comment."""
        if syntax.is_statement(node):
            return []
        check, kept = syntax.truth_check_of(node), syntax.with_parentheses(node)
        if check is None or check.condition != kept:
            return None
        if check.is_call and not syntax.is_statement(check.node):
            return None
        start, end = self._start(check.node), self._end(check.node)
        first, last = self._start(kept), self._end(kept)
        plain = self._text.plain
        remark = f"  # {' '.join(self._source(check.message).split())}" if check.message else ""
        loses_a_comment = (plain[start:first] + plain[last:end]).count("#") > remark.count("#")
        if loses_a_comment or (remark and not _END_OF_THE_CODE.match(plain, end)):
            return None
        if check.is_call and "\n" in self._source(kept):
            return [Edit(start, first, "("), Edit(last, end, ")" + remark)]
        return [Edit(start, first, ""), Edit(last, end, remark)]

    def _equality(self, expected: Node) -> list[Edit]:
        """The check asks for a true value, so one that expects a false value would ask less."""
        check = syntax.truth_check_of(expected)
        if check is None or _FALSY.fullmatch(self._source(expected)):
            return []
        if name := syntax.member_name(check.node):
            return [self._replaced(name, "assertEqual")]
        if check.condition.type in _LOOSER_THAN_A_COMPARISON:
            return []
        return [self._operator_for(comma, "==") for comma in syntax.commas(check.node)]

    def _tuple(self, node: Node) -> list[Edit]:
        """`assert (condition, "message")`, `assert (condition,)`, or several comparisons."""
        check = syntax.truth_check_of(node)
        items, commas = trees.children(node), syntax.commas(node)
        if check is None or check.condition != node or any(map(syntax.is_spread, items)):
            return []
        between = commas[: len(items) - 1]
        no_last_comma = [self._replaced(comma, "") for comma in commas[len(between) :]]
        if not between or all(map(syntax.is_comparison, items)):
            return [*no_last_comma, *(self._operator_for(comma, "and") for comma in between)]
        is_a_message = syntax.is_text(items[1]) or syntax.is_comparison(items[0])
        if len(items) != 2 or check.message or not is_a_message:
            return []
        if check.is_call:
            parentheses = [self._replaced(node.children[side], "") for side in (0, -1)]
            is_followed_by_a_comma = syntax.commas(trees.field(check.node, "arguments"))
            return parentheses + no_last_comma if is_followed_by_a_comma else parentheses
        if "\n" in self._source(node) or any(map(syntax.is_assignment, items)):
            return [*no_last_comma, self._replaced(between[0], "), (")]
        start, end = self._start(node), self._end(node)
        space = "" if self._text.plain[start - 1].isspace() else " "
        return [Edit(start, self._start(items[0]), space), Edit(self._end(items[1]), end, "")]

    def _operator_for(self, comma: Node, operator: str) -> Edit:
        is_spaced = self._text.plain[self._end(comma)] in " \t\f\n\\#"
        return self._replaced(comma, f" {operator}" if is_spaced else f" {operator} ")

    def _returned(self, statement: Node) -> list[Edit]:
        """Only the test's last statement: elsewhere, `return` also ends the test."""
        function = next(around(statement, "function_definition"), None)
        if function is None or trees.children(trees.field(function, "body"))[-1] != statement:
            return []
        if syntax.without_parentheses(trees.children(statement)[0]).type == "false":
            return []
        return [self._replaced(statement.children[0], "assert")]

    def _awaited(self, node: Node) -> list[Edit]:
        scope = next(around(node, *_SCOPES), None)
        can_await = scope and is_async(scope) and node.type in ("call", "identifier")
        return [self._before(node, "await ")] if can_await else []

    def _moved_out(self, check: Node) -> list[Edit]:
        """The checks that close the block lose the indentation that it gave them."""
        text, block = self._text, next(around(check, "block"), None)
        raises = self._raises_closed_by(block) if block else None
        if not (block and raises):
            return []
        moved = [each for each in trees.children(block) if each.end_byte > check.start_byte]
        first, last = self._line(moved[0]), text.line_of(self._end(moved[-1]))
        inner, outer = text.indentation(first), text.indentation(self._line(raises))
        lines = [self._line(each) for each in moved if self._starts_a_line(each)]
        if not self._starts_a_line(moved[0]) or any(text.indentation(n) != inner for n in lines):
            return []
        while text.lines[first - 2].startswith(f"{inner}#"):
            first -= 1
        quoted = {
            line + 1
            for string in syntax.strings_in(block)
            for line in range(self._line(string), text.line_of(self._end(string)))
        }
        offsets = (text.offset(line, 1) for line in range(first, last + 1) if line not in quoted)
        return [Edit(o, o + len(inner), outer) for o in offsets if text.plain.startswith(inner, o)]

    def _raises_closed_by(self, block: Node) -> Node | None:
        """The `with` that requires an error, if nothing in it follows the block."""
        owner = block.parent
        while owner and owner.type == "with_statement":
            if "raises" in trees.text(trees.children(owner)[0]).lower():
                return owner
            outer = owner.parent
            owner = outer.parent if outer and trees.children(outer)[-1] == owner else None
        return None

    def _starts_a_line(self, statement: Node) -> bool:
        text, line = self._text, self._line(statement)
        is_first = self._start(statement) == text.offset(line, 1) + len(text.indentation(line))
        return is_first and not text.lines[line - 2].endswith("\\")
