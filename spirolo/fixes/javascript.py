"""The mechanical fixes for JavaScript and TypeScript."""

from __future__ import annotations

import re
from functools import cached_property

from tree_sitter import Node

from spirolo.fixes.editor import Editor, around, is_async
from spirolo.fixes.text import Edit, Text
from spirolo.languages import trees
from spirolo.languages.javascript import grammar
from spirolo.model.analysis import Finding
from spirolo.model.patterns import lazy_regex
from spirolo.rules.weak_tests.vacuous_assertion.settled import AWAIT_THE_SUBJECT

_TAKES_NOTHING = lazy_regex(
    r"to(Be(Null|Defined|Undefined|Truthy|Falsy|NaN|Called(Once)?|InTheDocument|Visible|Hidden"
    r"|Disabled|Enabled|Checked|Empty(DOMElement)?|Required|Valid|Invalid|Focused|Attached)"
    r"|Have(BeenCalled(Once)?|Returned|Focus)|Throw(Error)?)|throws?"
)
_FUNCTIONS = ("arrow_function", "function_expression", "function_declaration", "method_definition")
_SCALARS = ("number", "string", "true")
_FALSY = lazy_regex(r"""false|undefined|-?[0._]+n?|''|\"\"""")
_DECLARES_A_TEST = lazy_regex(r"f?(it|test|specify)\b(?!\.(describe|step))")
_WORTH_AWAITING = ("then", "catch", "act", "step")
_FOCUSED = {"fit": "it", "fdescribe": "describe"}
# How the file writes a check, and that style's check for truth.
_STYLES = (
    (lazy_regex(r"\)\s*\.to[A-Z]"), "expect(", ").toBeTruthy()"),
    (lazy_regex(r"\bexpect\(.*\)\s*\.to\."), "expect(", ").to.be.ok"),
    (lazy_regex(r"(import|const|var|let) (\* as )?assert\b"), "assert.ok(", ")"),
)


class JavaScriptEditor(Editor):
    def __init__(self, text: Text, path: str) -> None:
        # A byte that is not UTF-8 stays one character.
        super().__init__(text, grammar.parse(text.plain.encode(errors="replace"), path)[1])

    def _edits_at(self, node: Node, finding: Finding) -> list[Edit]:
        match finding.kind:
            case "focus":
                return self._unfocused(node)
            case "uncalled-check":
                is_clear = _TAKES_NOTHING.fullmatch(_last_name(node)) and _is_statement(node)
                return [self._after(node, "()")] if is_clear else []
            case "expected-as-message":
                return self._equality(node)
            case "dropped-comparison":
                return self._asserted(node) if _is_statement(node) else []
            case "dropped-promise" | "unawaited-web-check":
                call = _started_by(node) if finding.related else node
                return self._awaited(call) if call and _is_statement(call) else []
            case "settled-by-type":
                is_clear = finding.help == AWAIT_THE_SUBJECT and node.type != "ternary_expression"
                return self._awaited(node) if is_clear else []
            case "after-raise":
                return self._moved_out(node)
        return []

    def _unfocused(self, head: Node) -> list[Edit]:
        while head.type in ("member_expression", "call_expression"):
            inner = trees.children(head)[0]
            if head.type == "member_expression" and _last_name(head) == "only":
                return [Edit(self._end(inner), self._end(head), "")]
            head = inner
        name = trees.text(head)
        return [self._replaced(head, _FOCUSED[name])] if name in _FOCUSED else []

    def _equality(self, expected: Node) -> list[Edit]:
        """The check asks for a true value, so one that expects a false value would ask less."""
        call = next(around(expected, "call_expression"), None)
        if call is None or _FALSY.fullmatch(trees.text(expected)):
            return []
        callee = trees.field(call, "function")
        check = "strictEqual" if expected.type in _SCALARS else "deepStrictEqual"
        if trees.text(callee) == "assert":
            return [self._after(callee, f".{check}")]
        if re.search(r"\bassert\.(ok|isOk)$", trees.text(callee)):
            return [self._replaced(trees.field(callee, "property"), check)]
        return []

    def _asserted(self, verdict: Node) -> list[Edit]:
        opening, closing = self._check_for_truth
        return [self._before(verdict, opening), self._after(verdict, closing)] if opening else []

    @cached_property
    def _check_for_truth(self) -> tuple[str, str]:
        found = ((start, end) for sign, start, end in _STYLES if sign.search(self._text.plain))
        return next(found, ("", ""))

    def _awaited(self, promise: Node) -> list[Edit]:
        """A test's own function can be made async, unless it may take a `done` callback."""
        function = next(around(promise, *_FUNCTIONS), None)
        if function is None:
            return []
        edits = [self._before(promise, "await ")]
        if is_async(function):
            return edits
        call = function.parent.parent if function.parent else None
        callee = trees.field(call, "function") if call and call.type == "call_expression" else None
        is_a_test = callee and _DECLARES_A_TEST.match(trees.text(callee))
        parameters = function.child_by_field_name("parameters")
        may_take_done = parameters is None or not re.match(r"\(\s*[){]", trees.text(parameters))
        if not is_a_test or may_take_done or function.child_by_field_name("return_type"):
            return []
        return [self._before(function, "async "), *edits]

    def _moved_out(self, check: Node) -> list[Edit]:
        """The checks that close the callback go behind the statement that requires the error."""
        first = next(around(check, "expression_statement"), None)
        block = first.parent if first else None
        outer = next(around(block, "expression_statement"), None) if block else None
        callback = block.parent if block else None
        if not (first and block and outer and callback) or first.prev_sibling is None:
            return []
        text = self._text
        kept_end, end = self._end(first.prev_sibling), self._end(block.children[-2])
        moved = text.plain[self._start(first) : end]
        own_names = {name for child in block.children for name in _declared_in(child)}
        function = next(around(outer, *_FUNCTIONS), None)
        if (
            callback.type not in _FUNCTIONS
            or next(around(callback, *_FUNCTIONS), None) != function
            or (outer.parent and outer.parent.type != "statement_block")
            or own_names & {*re.findall(r"[\w$]+", moved)}
            or re.search(r"`|\\\n|\b(await|this)\b", moved)
        ):
            return []
        indentation = text.indentation(self._line(outer))
        moved = moved.replace(f"\n{text.indentation(self._line(first))}", f"\n{indentation}")
        return [Edit(kept_end, end, ""), self._after(outer, f"\n{indentation}{moved}")]


def _is_statement(node: Node) -> bool:
    """It is all that its statement holds."""
    return node.parent is not None and node.parent.type == "expression_statement"


def _last_name(node: Node) -> str:
    return trees.text(trees.field(node, "property") if node.type == "member_expression" else node)


def _started_by(check: Node) -> Node | None:
    """The whole expression that starts the callback around a check, if it gives a promise."""
    callback = next(around(check, *_FUNCTIONS), None)
    call = next(around(callback, "call_expression"), None) if callback else None
    if call is None or _last_name(trees.field(call, "function")) not in _WORTH_AWAITING:
        return None
    while call.parent and call.parent.type in ("member_expression", "call_expression"):
        call = call.parent
    return call


def _declared_in(statement: Node) -> list[str]:
    """Every word of its names and patterns."""
    if not statement.type.endswith("_declaration"):
        return []
    names = (n.child_by_field_name("name") for n in (statement, *trees.children(statement)))
    return [word for name in names if name for word in re.findall(r"[\w$]+", trees.text(name))]
