"""JavaScript and TypeScript files, through tree-sitter."""

from __future__ import annotations

import json
import re
from itertools import accumulate

import tree_sitter_typescript
from tree_sitter import Language, Node, Parser

from spirolo.calibration.editing.document import CannotEditError, Document, Edit, Piece, Role

_ROLES: dict[str, Role] = {
    **dict.fromkeys(("arrow_function", "function_expression", "function_declaration"), "function"),
    "statement_block": "block",
    "try_statement": "try",
    "call_expression": "call",
    "member_expression": "member",
    "identifier": "name",
    "array": "list",
    **dict.fromkeys(("string", "template_string", "number", "regex"), "literal"),
    **dict.fromkeys(("true", "false", "null", "undefined"), "literal"),
}
_OPERATORS: dict[str, Role] = {
    "||": "or",
    "&&": "and",
    "!": "not",
    **dict.fromkeys(("==", "===", "!=", "!==", "<", "<=", ">", ">=", "instanceof"), "compare"),
}
_LOOKED_THROUGH = frozenset({"arguments", "parenthesized_expression"})
_LEFT_OUT = frozenset({"comment", "type_arguments", "optional_chain"})
_TEST_CALLEE = re.compile(r"[xf]?(it|test|specify)\b(?!\.(describe|step|before|after|use|extend))")


class JavaScriptDocument(Document):
    is_python = False

    def __init__(self, text: str, path: str) -> None:
        super().__init__(text)
        grammars = tree_sitter_typescript
        is_plain = path.endswith((".ts", ".mts", ".cts"))
        self._is_typed = is_plain or path.endswith(".tsx")
        self._parser = Parser(
            Language(grammars.language_typescript() if is_plain else grammars.language_tsx())
        )
        tree = self._parser.parse(text.encode()).root_node
        self._had_error = tree.has_error
        sizes = accumulate((len(char.encode()) for char in text), initial=0)
        self._offsets = {byte: index for index, byte in enumerate(sizes)}
        self.root = Piece("block", 0, len(text))
        self._add_children(tree, self.root)

    def body_of(self, test: Piece) -> Piece:
        return next(c for c in reversed(test.children) if c.role == "function").children[-1]

    def title_of(self, test: Piece) -> Piece:
        return test.children[1]

    def switched_off(self, test: Piece) -> Edit:
        return test.replaced(
            f'{self.declarer_of(test)}.skip("switched off {test.start}", () => {{}})'
        )

    def failure(self, message: str) -> str:
        # Under a condition, so that no compiler takes the code after it for unreachable.
        return f"if (Date) {{ throw new Error({json.dumps(message)}); }}"

    def before(self, statement: Piece, code: str) -> list[Edit]:
        return [statement.prefixed(f"{code}\n")]

    def at_start(self, block: Piece, code: str) -> list[Edit]:
        if block is self.root:
            return self.before(block.children[0], code)
        if block.role == "block":
            return [Edit(block.start + 1, block.start + 1, f" {code}\n")]
        return self.enclosed(block, code, "")

    def enclosed(self, body: Piece, opening: str, closing: str) -> list[Edit]:
        """Put code before and after a function's body, which may be an expression."""
        function = body.parent or body
        start = body.start if body.role == "block" else self.text.rindex("=>", 0, body.start) + 2
        returning, returned = ("", "") if body.role == "block" else ("return (", ");")
        return [
            Edit(start, start, f"{{ {opening} {returning}"),
            function.suffixed(f"{returned} {closing} }}"),
        ]

    def finished(self, text: str) -> str:
        tree = self._parser.parse(text.encode()).root_node
        if tree.has_error and not self._had_error:
            raise CannotEditError("the edited file does not parse")
        first = next((node for node in tree.children if node.type != "comment"), None)
        if not self._is_typed or first is None:
            return text
        # A wrong value is often of the wrong type too.
        raw = text.encode()
        return (raw[: first.start_byte] + b"// @ts-nocheck\n" + raw[first.start_byte :]).decode()

    def _add_children(self, node: Node, parent: Piece) -> None:
        for child in node.named_children:
            kind = child.type
            if kind in _LOOKED_THROUGH:
                self._add_children(child, parent)
            elif kind not in _LEFT_OUT:
                operator = child.child_by_field_name("operator")
                role = _OPERATORS.get(operator.type) if operator else _ROLES.get(kind)
                start, end = self._offsets[child.start_byte], self._offsets[child.end_byte]
                is_statement = kind.endswith(("_statement", "_declaration"))
                piece = Piece(role or "other", start, end, is_statement, parent)
                parent.children.append(piece)
                self._add_children(child, piece)
                if role == "call" and self._declares_a_test(piece):
                    piece.role = "test"

    def _declares_a_test(self, call: Piece) -> bool:
        has_body = any(child.role == "function" for child in call.children[2:])
        return has_body and _TEST_CALLEE.match(self.text, call.start) is not None
