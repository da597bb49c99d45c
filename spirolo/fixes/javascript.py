"""The mechanical fixes for JavaScript and TypeScript."""

from __future__ import annotations

import re
from collections.abc import Iterator

from tree_sitter import Node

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


class JavaScriptEditor:
    def __init__(self, text: Text, path: str) -> None:
        self._text = text
        # A byte that is not UTF-8 stays one character.
        self._source, self._root = grammar.parse(text.plain.encode(errors="replace"), path)

    def edits_for(self, finding: Finding) -> list[Edit]:
        start, end = (
            len(self._text.plain[:offset].encode(errors="replace"))
            for offset in self._text.range_of(finding.span)
        )
        node = self._root.named_descendant_for_byte_range(start, end)
        if node is None or (node.start_byte, node.end_byte) != (start, end):
            return []
        match finding.kind:
            case "focus":
                return self._unfocused(node)
            case "uncalled-check":
                is_clear = bool(_TAKES_NOTHING.fullmatch(_last_name(node)) and _statement_of(node))
                return [self._after(node, "()")] if is_clear else []
            case "expected-as-message":
                return self._equality(node)
            case "dropped-comparison":
                return self._asserted(node) if _statement_of(node) else []
            case "dropped-promise" | "unawaited-web-check":
                call = _started_by(node) if finding.related else node
                return self._awaited(call) if call and _statement_of(call) else []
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
                return [Edit(self._offset(inner.end_byte), self._offset(head.end_byte), "")]
            head = inner
        name = trees.text(head)
        return [self._replaced(head, _FOCUSED[name])] if name in _FOCUSED else []

    def _equality(self, expected: Node) -> list[Edit]:
        """The check asks for a true value, so one that expects a false value would ask less."""
        call = next(_around(expected, "call_expression"), None)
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
        styles = (style for style in _STYLES if style[0].search(self._text.plain))
        _, opening, closing = next(styles, (None, "", ""))
        return [self._before(verdict, opening), self._after(verdict, closing)] if opening else []

    def _awaited(self, promise: Node) -> list[Edit]:
        """A test's own function can be made async, unless it may take a `done` callback."""
        function = next(_around(promise, *_FUNCTIONS), None)
        if function is None:
            return []
        edits = [self._before(promise, "await ")]
        if any(child.type == "async" for child in function.children):
            return edits
        call = function.parent.parent if function.parent else None
        is_a_test = (
            call and call.type == "call_expression" and _DECLARES_A_TEST.match(trees.text(call))
        )
        parameters = function.child_by_field_name("parameters")
        may_take_done = parameters is None or not re.match(r"\(\s*[){]", trees.text(parameters))
        if not is_a_test or may_take_done or function.child_by_field_name("return_type"):
            return []
        return [self._before(function, "async "), *edits]

    def _moved_out(self, check: Node) -> list[Edit]:
        """The checks that close the callback go behind the statement that requires the error."""
        first = next(_around(check, "expression_statement"), None)
        block = first.parent if first else None
        outer = next(_around(block, "expression_statement"), None) if block else None
        callback = block.parent if block else None
        if not (first and block and outer and callback) or first.prev_sibling is None:
            return []
        text = self._text
        start, end = self._offset(first.start_byte), self._offset(block.children[-2].end_byte)
        line, moved = text.line_of(start), text.plain[start:end]
        kept_end = self._offset(first.prev_sibling.end_byte)
        own_names = {name for child in block.children for name in _declared_in(child)}
        function = next(_around(outer, *_FUNCTIONS), None)
        if (
            callback.type not in _FUNCTIONS
            or next(_around(callback, *_FUNCTIONS), None) != function
            or (outer.parent and outer.parent.type != "statement_block")
            or own_names & {*re.findall(r"[\w$]+", moved)}
            or re.search(r"`|\\\n|\b(await|this)\b", moved)
        ):
            return []
        indentation = text.indentation(text.line_of(self._offset(outer.start_byte)))
        moved = moved.replace(f"\n{text.indentation(line)}", f"\n{indentation}")
        return [Edit(kept_end, end, ""), self._after(outer, f"\n{indentation}{moved}")]

    def _offset(self, byte: int) -> int:
        return len(self._source[:byte].decode())

    def _replaced(self, node: Node, text: str) -> Edit:
        return Edit(self._offset(node.start_byte), self._offset(node.end_byte), text)

    def _before(self, node: Node, text: str) -> Edit:
        return Edit(start := self._offset(node.start_byte), start, text)

    def _after(self, node: Node, text: str) -> Edit:
        return Edit(end := self._offset(node.end_byte), end, text)


def _around(node: Node, *types: str) -> Iterator[Node]:
    while outer := node.parent:
        if outer.type in types:
            yield outer
        node = outer


def _statement_of(node: Node) -> Node | None:
    """If the node is all that its statement holds."""
    return node.parent if node.parent and node.parent.type == "expression_statement" else None


def _last_name(node: Node) -> str:
    return trees.text(trees.field(node, "property") if node.type == "member_expression" else node)


def _started_by(check: Node) -> Node | None:
    """The whole expression that starts the callback around a check, if it gives a promise."""
    callback = next(_around(check, *_FUNCTIONS), None)
    call = next(_around(callback, "call_expression"), None) if callback else None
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
