"""Python files, through libcst."""

from __future__ import annotations

import libcst as cst
from libcst.metadata import MetadataWrapper, PositionProvider

from spirolo.calibration.editing.document import CannotEditError, Document, Edit, Piece, Role

_ROLES: dict[type[cst.CSTNode], Role] = {
    cst.FunctionDef: "function",
    cst.Lambda: "function",
    cst.IndentedBlock: "block",
    cst.SimpleStatementSuite: "block",
    cst.Try: "try",
    cst.Call: "call",
    cst.Attribute: "member",
    cst.Name: "name",
    cst.Comparison: "compare",
    cst.List: "list",
    cst.Tuple: "list",
    **dict.fromkeys((cst.SimpleString, cst.ConcatenatedString, cst.FormattedString), "literal"),
    **dict.fromkeys((cst.Integer, cst.Float), "literal"),
}
_STATEMENTS = (cst.BaseSmallStatement, cst.BaseCompoundStatement)


class PythonDocument(Document):
    is_python = True

    def __init__(self, text: str) -> None:
        super().__init__(text)
        wrapper = MetadataWrapper(_parse(text), unsafe_skip_copy=True)
        self._positions = wrapper.resolve(PositionProvider)
        self.root = Piece("block", 0, len(text))
        self._add_children(wrapper.module, self.root)

    def body_of(self, test: Piece) -> Piece:
        return test.children[-1]

    def title_of(self, test: Piece) -> Piece:
        names = (child for child in test.children if child.role == "name")
        return next(n for n in names if self.text[: n.start].rstrip().endswith("def"))

    def switched_off(self, test: Piece) -> Edit:
        title = self.title_of(test)
        return title.replaced(f"_off_{self.source(title)}")

    def failure(self, message: str) -> str:
        return f"raise AssertionError({message!r})"

    def before(self, statement: Piece, code: str) -> list[Edit]:
        start = statement.start
        indent = self.indent_at(start)
        starts_its_line = self.text[: start - len(indent)].endswith("\n") or start == 0
        return [Edit(start, start, code + (f"\n{indent}" if starts_its_line else "; "))]

    def at_start(self, block: Piece, code: str) -> list[Edit]:
        if block is self.root:  # `from __future__` must stay first.
            return [Edit(len(self.text), len(self.text), f"\n{code}\n")]
        return self.before(block.children[0], code)

    def decorated(self, test: Piece, decorator: str) -> Edit:
        """Below the test's other decorators."""
        title = self.title_of(test)
        line = self.text.rfind("\n", 0, title.start) + 1
        return Edit(line, line, f"{self.indent_at(title.start)}@{decorator}\n")

    def finished(self, text: str) -> str:
        _parse(text)
        return text

    def _add_children(self, node: cst.CSTNode, parent: Piece) -> None:
        for child in node.children:
            if isinstance(node, cst.Arg) and child is node.keyword:
                continue
            if isinstance(child, (cst.BaseExpression, cst.BaseSuite, *_STATEMENTS)):
                where = self._positions[child]
                start, end = (self.offset(p.line, p.column + 1) for p in (where.start, where.end))
                piece = Piece(
                    _role(child, parent), start, end, isinstance(child, _STATEMENTS), parent
                )
                parent.children.append(piece)
                self._add_children(child, piece)
                if getattr(child, "decorators", None):
                    piece.start = self.text.rfind("@", 0, piece.children[0].start)
            else:
                self._add_children(child, parent)


def _role(node: cst.CSTNode, parent: Piece) -> Role:
    if isinstance(node, cst.FunctionDef) and node.name.value.startswith("test"):
        is_nested = any(piece.role in ("test", "function") for piece in parent.outward())
        is_fixture = any("fixture" in cst.Module([]).code_for_node(d) for d in node.decorators)
        return "function" if is_nested or is_fixture else "test"
    if isinstance(node, cst.BooleanOperation):
        return "or" if isinstance(node.operator, cst.Or) else "and"
    if isinstance(node, cst.UnaryOperation) and isinstance(node.operator, cst.Not):
        return "not"
    if isinstance(node, cst.Name) and node.value in ("True", "False", "None"):
        return "literal"
    return _ROLES.get(type(node), "other")


def _parse(text: str) -> cst.Module:
    try:
        return cst.parse_module(text)
    except cst.ParserSyntaxError as error:
        raise CannotEditError(f"line {error.raw_line} does not parse") from error
