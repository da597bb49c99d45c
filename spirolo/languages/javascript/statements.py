"""Builds the statement tree of a JavaScript file in one walk.

Callbacks and checks stand anywhere in an expression, so this walk enters them too.
"""

from __future__ import annotations

from operator import attrgetter

from msgspec import Struct
from tree_sitter import Node

from spirolo.languages.javascript import scopes
from spirolo.languages.javascript.expressions import FUNCTIONS, PREFIXES, expression
from spirolo.languages.trees import children, field, named_children, text
from spirolo.model.expressions import Expr
from spirolo.model.source import SourceFile
from spirolo.model.statements import Binding, Block, BlockRole, Function, Step, StepKind

_DEFINITIONS = (
    "function_declaration", "generator_function_declaration", "class_declaration",
    "abstract_class_declaration",
)  # fmt: skip
_KINDS: dict[str, StepKind] = {
    "expression_statement": "expression",
    "lexical_declaration": "assign",
    "variable_declaration": "assign",
    "return_statement": "return",
    "throw_statement": "raise",
    "break_statement": "jump",
    "continue_statement": "jump",
    "import_statement": "import",
    "export_statement": "other",
    **dict.fromkeys(("type_alias_declaration", "interface_declaration"), "other"),
    **dict.fromkeys(("enum_declaration", "ambient_declaration", "function_signature"), "other"),
    "if_statement": "if",
    "try_statement": "try",
    "switch_statement": "switch",
    "statement_block": "block",
    "labeled_statement": "block",
    "ERROR": "block",
    **dict.fromkeys(("for_statement", "for_in_statement", "while_statement"), "loop"),
    "do_statement": "loop",
    **dict.fromkeys(_DEFINITIONS, "define"),
}
_LEAVES = frozenset(
    {
        "identifier", "string", "number", "true", "false", "null", "undefined", "regex", "comment",
        "property_identifier", "shorthand_property_identifier", "this", "jsx_text",
        "jsx_closing_element", "string_fragment", "type_annotation", "type_arguments",
    }
)  # fmt: skip
_LINKS = frozenset({"call_expression", "member_expression", "subscript_expression"})
_CLASSES = frozenset({"class", "class_declaration", "abstract_class_declaration"})
_WRITES = frozenset(
    {"assignment_expression", "augmented_assignment_expression", "update_expression"}
)
_BULKY = frozenset({"object", "array", "jsx_element", "jsx_self_closing_element"})
_CHECKING_LINKS = frozenset({b"expect", b"should", b"assert"})


class Chain(Struct, frozen=True):
    """A whole run of members and calls, such as `expect(a).not.toBe(b)`."""

    node: Node
    step: Step
    root: str
    last: str
    has_checking_link: bool

    @property
    def expr(self) -> Expr:
        return expression(self.node, self.step, prefix_taken=True)


class Reader:
    """An outline leaves out the bodies of functions."""

    def __init__(self, file: SourceFile, *, outline: bool) -> None:
        self.file = file
        self._chains: list[Chain] = []
        self._outline = outline
        self._unread: list[Function] = []
        self._writes: list[tuple[Node, Node | None, Step]] = []

    def read_module(self) -> list[Chain]:
        """Gives the file's chains, in source order."""
        self._fill(self.file.module.body, self.file.root.named_children)
        while self._unread:
            self._read_body(self._unread.pop())
        for target, value, step in self._writes:
            scopes.record_write(target, value, step)
        return sorted(self._chains, key=attrgetter("node.start_byte"))

    def _fill(self, block: Block, nodes: list[Node]) -> None:
        for node in nodes:
            statement, kind = node, _KINDS.get(node.type)
            if kind == "other" and node.type == "export_statement":
                statement = node.child_by_field_name("declaration") or node
                kind = _KINDS.get(statement.type)
            if kind:
                self._read_statement(self._add(kind, node, block), statement)

    def _add(self, kind: StepKind, node: Node, block: Block) -> Step:
        step = Step(kind, node, block, block.function, len(block.steps))
        block.steps.append(step)
        block.function.steps.append(step)
        return step

    def _read_statement(self, step: Step, node: Node) -> None:
        kind = step.kind
        if kind in ("expression", "return", "raise"):
            step.heads = children(node)
            if kind == "expression" and step.heads and step.heads[0].type in _WRITES:
                step.kind = "assign"
        elif kind == "assign":
            step.heads = children(node)
            scopes.declare_variables(node, step)
        elif kind == "import":
            scopes.declare_imports(step)
        elif kind == "define":
            function = self._function(node, step)
            scopes.declare(
                step.block, Binding(function.name, "definition", step, function=function)
            )
        elif kind == "other":
            step.heads = (
                node.children_by_field_name("value") if node.type == "export_statement" else ()
            )
        else:
            self._read_compound(step, node)
        self._scan(list(step.heads), step)

    def _read_compound(self, step: Step, node: Node) -> None:
        blocks: list[Block] = []
        step.blocks = blocks
        if step.kind == "if":
            self._read_if(step, node, blocks)
        elif step.kind == "loop":
            self._read_loop(step, node, blocks)
        elif step.kind == "try":
            blocks.append(self._block("body", field(node, "body"), step))
            if handler := node.child_by_field_name("handler"):
                blocks.append(self._handler(handler, step))
            if finalizer := node.child_by_field_name("finalizer"):
                blocks.append(self._block("finally", field(finalizer, "body"), step))
        elif step.kind == "switch":
            step.heads = [field(node, "value")]
            for case in children(field(node, "body")):
                blocks.append(Block("branch", case, step, step.function))
                self._fill(blocks[-1], case.children_by_field_name("body"))
        else:
            blocks.append(Block("body", node, step, step.function))
            self._fill(blocks[-1], node.named_children)

    def _read_if(self, step: Step, node: Node, blocks: list[Block]) -> None:
        step.heads = conditions = []
        while node.type == "if_statement":
            conditions.append(field(node, "condition"))
            blocks.append(self._block("branch", field(node, "consequence"), step))
            alternative = node.child_by_field_name("alternative")
            if alternative is None:
                return
            node = alternative.children[-1]
        blocks.append(self._block("else", node, step))

    def _read_loop(self, step: Step, node: Node, blocks: list[Block]) -> None:
        names = ("right", "condition", "increment")
        step.heads = [head for name in names for head in node.children_by_field_name(name)]
        body = self._block("body", field(node, "body"), step)
        blocks.append(body)
        targets = node.children_by_field_name("left")
        for initializer in node.children_by_field_name("initializer"):
            declarators = (p for p in initializer.named_children if p.type == "variable_declarator")
            targets += [field(declarator, "name") for declarator in declarators]
        for target in targets:
            if node.type == "for_in_statement" and node.child_by_field_name("kind") is None:
                self._writes.append((target, None, step))
                continue
            for name, _ in scopes.pattern_names(target):
                scopes.declare(body, Binding(name, "value", step))

    def _handler(self, clause: Node, step: Step) -> Block:
        block = self._block("handler", field(clause, "body"), step)
        block.node = clause
        for parameter in clause.children_by_field_name("parameter"):
            for name, _ in scopes.pattern_names(parameter):
                block.caught_as = name
                scopes.declare(block, Binding(name, "value", step))
        return block

    def _block(self, role: BlockRole, node: Node, step: Step) -> Block:
        block = Block(role, node, step, step.function)
        self._fill(block, named_children(node) if node.type == "statement_block" else [node])
        return block

    def _function(self, node: Node, step: Step, call: Node | None = None) -> Function:
        name = node.child_by_field_name("name")
        kind = node.type
        function = Function(
            self.file,
            "class" if kind in _CLASSES else "function",
            text(name) if name else "",
            node,
            step,
        )
        function.passed_to_node = call
        function.body.node = field(node, "body")
        if kind == "method_definition":
            function.is_async = any(child.type == "async" for child in node.children)
        else:
            function.is_async = node.child(0).type == "async"
        if name and kind == "function_expression":
            scopes.declare(function.body, Binding(function.name, "definition", function=function))
        step.function.children.append(function)
        self.file.functions.append(function)
        self._unread.append(function)
        return function

    def _read_body(self, function: Function) -> None:
        node, body = function.node, function.body.node
        if function.kind == "class":
            self._scan(body.named_children, self._add("other", body, function.body))
            return
        if self._outline:
            return
        function.parameters = node.child_by_field_name("parameters") or node.child_by_field_name(
            "parameter"
        )
        scopes.declare_parameters(function)
        if body.type == "statement_block":
            self._fill(function.body, named_children(body))
        else:
            step = self._add("return", body, function.body)
            step.heads = [body]
            self._scan([body], step)

    def _scan(self, pending: list[Node], step: Step) -> None:
        """Find the functions, chains and assignments in a statement's expressions."""
        source = self.file.source
        while pending:
            node = pending.pop()
            kind = node.type
            if kind in _LEAVES:
                continue
            if kind in _LINKS:
                self._scan_chain(node, kind, step, pending)
            elif kind in FUNCTIONS or kind in _CLASSES:
                self._function(node, step)
            elif kind in _BULKY and source.find(b"(", node.start_byte, node.end_byte) < 0:
                pending += node.named_children if b"=>" in (node.text or b"") else ()
            else:
                if kind in _WRITES:
                    value = field(node, "right") if kind == "assignment_expression" else None
                    self._writes.append((node.named_children[0], value, step))
                pending += named_children(node)

    def _scan_chain(self, top: Node, kind: str, step: Step, pending: list[Node]) -> None:
        node = top
        names: list[bytes | None] = []
        while kind in _LINKS or kind in PREFIXES or kind == "non_null_expression":
            if kind == "member_expression":
                names.append(field(node, "property").text)
            elif kind == "subscript_expression":
                pending.append(field(node, "index"))
            elif kind == "call_expression":
                for argument in named_children(field(node, "arguments")):
                    if (argument_kind := argument.type) in FUNCTIONS:
                        self._function(argument, step, node)
                    elif argument_kind not in _LEAVES:
                        pending.append(argument)
            node = node.children[-1] if kind in PREFIXES else node.child(0)
            kind = node.type
        root = text(node) if kind in ("identifier", "this") else ""
        if not root:
            pending.append(node)
        last = (names[0] or b"").decode() if names else root
        self._chains.append(Chain(top, step, root, last, not _CHECKING_LINKS.isdisjoint(names)))
